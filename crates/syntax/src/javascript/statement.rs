//! Statements, imports and exports.

use oxc_ast::ast::*;

use super::{Lowering, span};
use crate::{Flags, Kind, Role, Span};

impl Lowering<'_> {
    pub(super) fn body(&mut self, directives: &[Directive], statements: &[Statement]) {
        for directive in directives {
            self.string(Role::Item, &directive.expression);
        }
        self.refuse_redeclarations(statements);
        for statement in statements {
            self.statement(statement);
        }
    }

    /// Reports a name that `const` or `let` declares twice in one block.
    fn refuse_redeclarations(&mut self, statements: &[Statement]) {
        let declarations = statements.iter().filter_map(|statement| match statement {
            Statement::ExportDeclaration(it) => Some(&it.declaration),
            _ => statement.as_declaration(),
        });
        let mut names: Vec<_> = declarations
            .filter_map(|declaration| match declaration {
                Declaration::VariableDeclaration(it) if !it.kind.is_var() => Some(&it.declarations),
                _ => None,
            })
            .flatten()
            .filter_map(|declarator| declarator.id.get_binding_identifier())
            .collect();
        names.sort_by_key(|name| name.name.as_str());
        for pair in names.windows(2).filter(|pair| pair[0].name.as_str() == pair[1].name.as_str()) {
            self.refuse(span(pair[1]), format!("`{}` has already been declared", pair[1].name));
        }
    }

    pub(super) fn block(&mut self, role: Role, at: Span, statements: &[Statement]) {
        self.node(role, Kind::Block, "", at, |this| this.body(&[], statements));
    }

    /// The body of a branch or loop, which is a block whether or not it has braces.
    fn branch(&mut self, role: Role, statement: &Statement) {
        match statement {
            Statement::BlockStatement(it) => self.block(role, span(statement), &it.body),
            _ => self.block(role, span(statement), std::slice::from_ref(statement)),
        }
    }

    fn statement(&mut self, mut statement: &Statement) {
        while let Statement::LabeledStatement(it) = statement {
            statement = &it.body;
        }
        let at = span(statement);
        let mut item = |kind, label: &str, children: &dyn Fn(&mut Self)| {
            self.node(Role::Item, kind, label, at, children);
        };
        match statement {
            Statement::ExpressionStatement(it) => self.expression(Role::Item, &it.expression),
            Statement::BlockStatement(it) => self.block(Role::Item, at, &it.body),
            Statement::BreakStatement(_) => item(Kind::Jump, "break", &|_| ()),
            Statement::ContinueStatement(_) => item(Kind::Jump, "continue", &|_| ()),
            Statement::DebuggerStatement(_) => item(Kind::Other, "debugger", &|_| ()),
            Statement::IfStatement(it) => self.conditional(Role::Item, it),
            Statement::DoWhileStatement(it) => item(Kind::Loop, "while", &|this| {
                this.branch(Role::Body, &it.body);
                this.expression(Role::Condition, &it.test);
            }),
            Statement::WhileStatement(it) => item(Kind::Loop, "while", &|this| {
                this.expression(Role::Condition, &it.test);
                this.branch(Role::Body, &it.body);
            }),
            Statement::ForInStatement(it) => {
                item(Kind::Loop, "in", &|this| this.each(&it.left, &it.right, &it.body));
            }
            Statement::ForOfStatement(it) => {
                item(Kind::Loop, "for", &|this| this.each(&it.left, &it.right, &it.body));
            }
            Statement::ForStatement(it) => item(Kind::Loop, "for", &|this| this.counting(it)),
            Statement::ReturnStatement(it) => {
                item(Kind::Return, "return", &|this| {
                    this.optional(Role::Value, it.argument.as_ref());
                });
            }
            Statement::ThrowStatement(it) => {
                item(Kind::Throw, "", &|this| this.expression(Role::Value, &it.argument));
            }
            Statement::SwitchStatement(it) => item(Kind::Match, "", &|this| this.switch(it)),
            Statement::TryStatement(it) => item(Kind::Try, "", &|this| this.attempt(it)),
            Statement::WithStatement(it) => item(Kind::With, "", &|this| {
                this.expression(Role::Value, &it.object);
                this.branch(Role::Body, &it.body);
            }),
            Statement::ImportDeclaration(it) => {
                item(Kind::Import, &it.source.value, &|this| this.import(it));
            }
            Statement::ExportAllDeclaration(it) => item(Kind::Import, &it.source.value, &|this| {
                this.out.flag(Flags::EXPORTED | type_only(it.export_kind));
                let alias = it.exported.as_ref().map(|name| (name.name().as_str(), span(name)));
                this.binding("*", at, Flags::empty(), alias);
            }),
            Statement::ExportFromDeclaration(it) => item(Kind::Import, &it.source.value, &|this| {
                this.out.flag(Flags::EXPORTED);
                this.exports(it.export_kind, &it.specifiers);
            }),
            Statement::ExportNamedDeclaration(it) => {
                item(Kind::Export, "", &|this| this.exports(it.export_kind, &it.specifiers));
            }
            Statement::TSExportAssignment(it) => {
                item(Kind::Export, "=", &|this| this.expression(Role::Value, &it.expression));
            }
            Statement::ExportDeclaration(it) => {
                self.declaration(&it.declaration, at, Flags::EXPORTED);
            }
            Statement::ExportDefaultDeclaration(it) => self.export_default(&it.declaration, at),
            _ => {
                if let Some(declaration) = statement.as_declaration() {
                    self.declaration(declaration, at, Flags::empty());
                }
            }
        }
    }

    fn conditional(&mut self, role: Role, statement: &IfStatement) {
        self.node(role, Kind::If, "", span(statement), |this| {
            this.expression(Role::Condition, &statement.test);
            this.branch(Role::Body, &statement.consequent);
            match &statement.alternate {
                Some(Statement::IfStatement(next)) => this.conditional(Role::Else, next),
                Some(other) => this.branch(Role::Else, other),
                None => {}
            }
        });
    }

    fn each(&mut self, target: &ForStatementLeft, collection: &Expression, body: &Statement) {
        match target {
            ForStatementLeft::VariableDeclaration(it) => {
                it.declarations.iter().for_each(|it| self.pattern(Role::Target, &it.id));
            }
            _ => self.target(Role::Target, target.to_assignment_target()),
        }
        self.expression(Role::Value, collection);
        self.branch(Role::Body, body);
    }

    fn counting(&mut self, statement: &ForStatement) {
        match &statement.init {
            Some(ForStatementInit::VariableDeclaration(it)) => {
                self.variables(Role::Setup, it, span(&**it), Flags::empty());
            }
            Some(init) => self.expression(Role::Setup, init.to_expression()),
            None => {}
        }
        self.optional(Role::Condition, statement.test.as_ref());
        self.optional(Role::Setup, statement.update.as_ref());
        self.branch(Role::Body, &statement.body);
    }

    fn switch(&mut self, statement: &SwitchStatement) {
        self.expression(Role::Value, &statement.discriminant);
        for case in &statement.cases {
            let at = span(case);
            self.node(Role::Item, Kind::Case, "", at, |this| {
                this.optional(Role::Target, case.test.as_ref());
                let start = case.consequent.first().map_or(at.end, |first| span(first).start);
                this.block(Role::Body, Span { start, ..at }, &case.consequent);
            });
        }
    }

    fn attempt(&mut self, statement: &TryStatement) {
        self.block(Role::Body, span(&*statement.block), &statement.block.body);
        if let Some(handler) = &statement.handler {
            self.node(Role::Item, Kind::Catch, "", span(&**handler), |this| {
                if let Some(parameter) = &handler.param {
                    this.pattern(Role::Target, &parameter.pattern);
                    this.annotation(parameter.type_annotation.as_deref());
                }
                this.block(Role::Body, span(&*handler.body), &handler.body.body);
            });
        }
        if let Some(finalizer) = &statement.finalizer {
            self.block(Role::Finally, span(&**finalizer), &finalizer.body);
        }
    }

    fn binding(&mut self, name: &str, at: Span, flags: Flags, alias: Option<(&str, Span)>) {
        self.node(Role::Item, Kind::Binding, name, at, |this| {
            this.out.flag(flags);
            if let Some((alias, at)) = alias.filter(|(alias, _)| *alias != name) {
                this.out.leaf(Role::Alias, Kind::Name, alias, at);
            }
        });
    }

    fn import(&mut self, import: &ImportDeclaration) {
        self.out.flag(type_only(import.import_kind));
        for specifier in import.specifiers.iter().flatten() {
            let (name, flags) = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(it) => {
                    (it.imported.name().as_str(), type_only(it.import_kind))
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => {
                    ("default", Flags::empty())
                }
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => ("*", Flags::empty()),
            };
            let local = specifier.local();
            self.binding(name, span(specifier), flags, Some((&local.name, span(local))));
        }
    }

    fn exports(&mut self, kind: ImportOrExportKind, specifiers: &[ExportSpecifier]) {
        self.out.flag(type_only(kind));
        for it in specifiers {
            let alias = (it.exported.name().as_str(), span(&it.exported));
            self.binding(&it.local.name(), span(it), type_only(it.export_kind), Some(alias));
        }
    }

    fn export_default(&mut self, exported: &ExportDefaultDeclarationKind, at: Span) {
        let flags = Flags::EXPORTED | Flags::DEFAULT;
        match exported {
            ExportDefaultDeclarationKind::FunctionDeclaration(it) => {
                self.function(Role::Item, it, at, flags);
            }
            ExportDefaultDeclarationKind::ClassDeclaration(it) => {
                self.class(Role::Item, it, at, flags);
            }
            ExportDefaultDeclarationKind::TSInterfaceDeclaration(it) => {
                self.interface(it, at, flags);
            }
            _ => self.wrap(Role::Item, Kind::Export, "default", at, exported.to_expression()),
        }
    }
}

pub(super) fn type_only(kind: ImportOrExportKind) -> Flags {
    if kind.is_type() { Flags::TYPE_ONLY } else { Flags::empty() }
}
