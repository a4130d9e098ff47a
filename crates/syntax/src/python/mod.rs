//! Lowers Python, as parsed by ruff. This file has the statements.

mod expression;
#[cfg(test)]
mod tests;

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{self as ast, AnyParameterRef, PySourceType, Stmt};
use ruff_python_parser::{Mode, lexer};
use ruff_text_size::Ranged;

use crate::builder::Builder;
use crate::depth::Gauge;
use crate::{Flags, Kind, Language, Role, Span, TooDeep, Tree};

/// A file shorter than this cannot nest deeply enough to matter, so it is not lexed twice.
const HARMLESS_LENGTH: usize = 100_000;

pub(crate) fn parse(text: &str) -> Result<Tree, TooDeep> {
    if text.len() > HARMLESS_LENGTH {
        check_depth(text)?;
    }
    let parsed = ruff_python_parser::parse_unchecked_source(text, PySourceType::Python);
    let mut out = Builder::new(Language::Python, text, "");
    for comment in parsed.tokens().iter().filter(|token| token.kind() == TokenKind::Comment) {
        out.comment(span(comment));
    }
    for error in parsed.errors() {
        out.error(span(&error.location), &error.error);
    }
    // After a parse error the statements may be misplaced, so their place proves nothing.
    let mut lowering =
        Lowering { out, text, place: Place::default(), is_sound: parsed.errors().is_empty() };
    lowering.statements(parsed.suite());
    lowering.out.finish()
}

fn check_depth(text: &str) -> Result<(), TooDeep> {
    let mut lexer = lexer::lex(text, Mode::Module);
    let mut gauge = Gauge::default();
    loop {
        match lexer.next_token() {
            TokenKind::EndOfFile => return Ok(()),
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => gauge.open(),
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => gauge.close(),
            TokenKind::Comma | TokenKind::Semi => gauge.separator(),
            TokenKind::Newline => gauge.end_statement(),
            TokenKind::Lambda => gauge.clause(),
            TokenKind::String | TokenKind::Comment | TokenKind::NonLogicalNewline => {}
            _ => gauge.operator(),
        }
        gauge.check()?;
    }
}

fn span(node: &impl Ranged) -> Span {
    Span { start: node.start().into(), end: node.end().into() }
}

/// What directly encloses the statement being lowered.
#[derive(Clone, Copy, Default)]
struct Place {
    in_function: bool,
    in_class: bool,
    in_loop: bool,
}

struct Lowering<'a> {
    out: Builder,
    text: &'a str,
    place: Place,
    is_sound: bool,
}

impl Lowering<'_> {
    fn node(
        &mut self,
        role: Role,
        kind: Kind,
        label: &str,
        at: Span,
        children: impl FnOnce(&mut Self),
    ) {
        self.out.open(role, kind, label, at);
        if !self.out.is_too_deep() {
            children(self);
        }
        self.out.close();
    }

    fn within(&mut self, place: Place, children: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.place, place);
        children(self);
        self.place = outer;
    }

    /// Reports an error that Python finds after parsing.
    fn refuse(&mut self, at: Span, message: impl ToString) {
        if self.is_sound {
            self.out.error(at, message);
        }
    }

    fn refuse_repeats<'n>(&mut self, what: &str, names: impl Iterator<Item = &'n ast::Identifier>) {
        let mut names: Vec<_> = names.collect();
        names.sort_by_key(|name| name.as_str());
        for pair in names.windows(2).filter(|pair| pair[0].id == pair[1].id) {
            self.refuse(span(pair[1]), format!("Repeated {what} `{}`", pair[1].id));
        }
    }

    fn name(&mut self, role: Role, name: &ast::Identifier) {
        self.out.leaf(role, Kind::Name, name, span(name));
    }

    fn statements(&mut self, body: &[Stmt]) {
        for statement in body {
            self.statement(statement);
        }
    }

    fn block(&mut self, role: Role, body: &[Stmt]) {
        if let (Some(first), Some(last)) = (body.first(), body.last()) {
            let at = Span { start: span(first).start, end: span(last).end };
            self.node(role, Kind::Block, "", at, |this| this.statements(body));
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        let at = span(statement);
        let mut item = |kind, label: &str, children: &dyn Fn(&mut Self)| {
            self.node(Role::Item, kind, label, at, children);
        };
        match statement {
            Stmt::FunctionDef(it) => item(Kind::Function, &it.name, &|this| this.function(it)),
            Stmt::ClassDef(it) => item(Kind::Class, &it.name, &|this| this.class(it)),
            Stmt::Return(it) => item(Kind::Return, "return", &|this| {
                if !this.place.in_function {
                    this.refuse(at, "`return` outside a function");
                }
                this.optional(Role::Value, it.value.as_deref());
            }),
            Stmt::Delete(it) => item(Kind::Unary, "del", &|this| match &it.targets[..] {
                [target] => this.expression(Role::Value, target),
                targets => this.list(Role::Value, at, targets),
            }),
            Stmt::TypeAlias(it) => item(Kind::Assign, "=", &|this| {
                this.out.flag(Flags::DECLARES | Flags::TYPE_ONLY);
                this.expression(Role::Target, &it.name);
                this.type_parameters(it.type_params.as_deref());
                this.expression(Role::Value, &it.value);
            }),
            Stmt::Assign(it) => item(Kind::Assign, "=", &|this| {
                this.out.flag_if(this.place.in_class, Flags::DECLARES);
                this.expressions(Role::Target, &it.targets);
                this.expression(Role::Value, &it.value);
            }),
            Stmt::AugAssign(it) => item(Kind::Assign, &format!("{}=", it.op.as_str()), &|this| {
                this.expression(Role::Target, &it.target);
                this.expression(Role::Value, &it.value);
            }),
            Stmt::AnnAssign(it) => item(Kind::Assign, "=", &|this| {
                this.out.flag_if(it.target.is_name_expr(), Flags::DECLARES);
                this.expression(Role::Target, &it.target);
                this.expression(Role::Type, &it.annotation);
                this.optional(Role::Value, it.value.as_deref());
            }),
            Stmt::For(it) => item(Kind::Loop, "for", &|this| {
                this.out.flag_if(it.is_async, Flags::ASYNC);
                this.expression(Role::Target, &it.target);
                this.expression(Role::Value, &it.iter);
                this.loop_body(&it.body, &it.orelse);
            }),
            Stmt::While(it) => item(Kind::Loop, "while", &|this| {
                this.expression(Role::Condition, &it.test);
                this.loop_body(&it.body, &it.orelse);
            }),
            Stmt::If(it) => item(Kind::If, "", &|this| {
                this.branches(&it.test, &it.body, &it.elif_else_clauses, at.end);
            }),
            Stmt::With(it) => item(Kind::With, "", &|this| this.with(it)),
            Stmt::Match(it) => item(Kind::Match, "", &|this| this.cases(it)),
            Stmt::Raise(it) => item(Kind::Throw, "", &|this| {
                this.optional(Role::Value, it.exc.as_deref());
                this.optional(Role::Item, it.cause.as_deref());
            }),
            Stmt::Try(it) => item(Kind::Try, "", &|this| this.attempt(it)),
            Stmt::Assert(it) => item(Kind::Assert, "", &|this| {
                this.expression(Role::Condition, &it.test);
                this.optional(Role::Value, it.msg.as_deref());
            }),
            Stmt::Import(it) => it.names.iter().for_each(|alias| {
                item(Kind::Import, &alias.name, &|this| this.alias(alias));
            }),
            Stmt::ImportFrom(it) => {
                let module =
                    ".".repeat(it.level as usize) + it.module.as_deref().unwrap_or_default();
                item(Kind::Import, &module, &|this| {
                    for alias in &it.names {
                        this.node(Role::Item, Kind::Binding, &alias.name, span(alias), |this| {
                            this.alias(alias);
                        });
                    }
                });
            }
            Stmt::Global(it) => item(Kind::Other, "global", &|this| this.names(&it.names)),
            Stmt::Nonlocal(it) => item(Kind::Other, "nonlocal", &|this| this.names(&it.names)),
            Stmt::Expr(it) => self.expression(Role::Item, &it.value),
            Stmt::Pass(_) => item(Kind::Jump, "pass", &|_| ()),
            Stmt::Break(_) => self.loop_jump("break", at),
            Stmt::Continue(_) => self.loop_jump("continue", at),
            Stmt::IpyEscapeCommand(_) => {}
        }
    }

    fn names(&mut self, names: &[ast::Identifier]) {
        names.iter().for_each(|name| self.name(Role::Item, name));
    }

    fn alias(&mut self, alias: &ast::Alias) {
        if let Some(name) = &alias.asname {
            self.name(Role::Alias, name);
        }
    }

    fn decorators(&mut self, decorators: &[ast::Decorator]) {
        for decorator in decorators {
            self.expression(Role::Decorator, &decorator.expression);
        }
    }

    fn function(&mut self, function: &ast::StmtFunctionDef) {
        self.out.flag_if(function.is_async, Flags::ASYNC);
        self.decorators(&function.decorator_list);
        self.type_parameters(function.type_params.as_deref());
        self.parameters(&function.parameters);
        self.optional(Role::Type, function.returns.as_deref());
        let place = Place { in_function: true, ..Place::default() };
        self.within(place, |this| this.block(Role::Body, &function.body));
    }

    fn parameters(&mut self, parameters: &ast::Parameters) {
        if parameters.len() > 1 {
            self.refuse_repeats("parameter", parameters.iter().map(AnyParameterRef::name));
        }
        let positional = parameters.posonlyargs.len()
            + parameters.args.len()
            + usize::from(parameters.vararg.is_some());
        for (index, parameter) in parameters.iter().enumerate() {
            self.node(
                Role::Parameter,
                Kind::Parameter,
                parameter.name(),
                span(&parameter),
                |this| {
                    this.out.flag_if(parameter.is_variadic(), Flags::VARIADIC);
                    this.out.flag_if(index >= positional, Flags::KEYWORD);
                    this.optional(Role::Type, parameter.annotation());
                    this.optional(Role::Value, parameter.default());
                },
            );
        }
    }

    fn type_parameters(&mut self, parameters: Option<&ast::TypeParams>) {
        for parameter in parameters.into_iter().flat_map(|it| &it.type_params) {
            self.node(Role::Setup, Kind::Parameter, parameter.name(), span(parameter), |this| {
                this.optional(
                    Role::Type,
                    parameter.as_type_var().and_then(|it| it.bound.as_deref()),
                );
                this.optional(Role::Value, parameter.default());
            });
        }
    }

    fn class(&mut self, class: &ast::StmtClassDef) {
        self.decorators(&class.decorator_list);
        self.type_parameters(class.type_params.as_deref());
        if let Some(bases) = &class.arguments {
            self.arguments(Role::Base, bases);
        }
        self.within(Place { in_class: true, ..Place::default() }, |this| {
            this.statements(&class.body);
        });
    }

    fn loop_body(&mut self, body: &[Stmt], otherwise: &[Stmt]) {
        self.within(Place { in_loop: true, ..self.place }, |this| this.block(Role::Body, body));
        self.block(Role::Else, otherwise);
    }

    fn loop_jump(&mut self, keyword: &str, at: Span) {
        if !self.place.in_loop {
            self.refuse(at, format!("`{keyword}` outside a loop"));
        }
        self.out.leaf(Role::Item, Kind::Jump, keyword, at);
    }

    fn branches(
        &mut self,
        test: &ast::Expr,
        body: &[Stmt],
        rest: &[ast::ElifElseClause],
        end: u32,
    ) {
        self.expression(Role::Condition, test);
        self.block(Role::Body, body);
        let Some((next, rest)) = rest.split_first() else { return };
        match &next.test {
            Some(test) => self.node(Role::Else, Kind::If, "", Span { end, ..span(next) }, |this| {
                this.branches(test, &next.body, rest, end);
            }),
            None => self.block(Role::Else, &next.body),
        }
    }

    fn with(&mut self, with: &ast::StmtWith) {
        self.out.flag_if(with.is_async, Flags::ASYNC);
        for item in &with.items {
            match &item.optional_vars {
                Some(target) => self.node(Role::Value, Kind::Assign, "=", span(item), |this| {
                    this.expression(Role::Value, &item.context_expr);
                    this.expression(Role::Target, target);
                }),
                None => self.expression(Role::Value, &item.context_expr),
            }
        }
        self.block(Role::Body, &with.body);
    }

    fn cases(&mut self, statement: &ast::StmtMatch) {
        self.expression(Role::Value, &statement.subject);
        for case in &statement.cases {
            self.node(Role::Item, Kind::Case, "", span(case), |this| {
                this.pattern(Role::Target, &case.pattern);
                this.optional(Role::Condition, case.guard.as_deref());
                this.block(Role::Body, &case.body);
            });
        }
    }

    fn attempt(&mut self, statement: &ast::StmtTry) {
        self.block(Role::Body, &statement.body);
        for ast::ExceptHandler::ExceptHandler(handler) in &statement.handlers {
            self.node(Role::Item, Kind::Catch, "", span(handler), |this| {
                this.optional(Role::Type, handler.type_.as_deref());
                if let Some(name) = &handler.name {
                    this.name(Role::Target, name);
                }
                this.block(Role::Body, &handler.body);
            });
        }
        self.block(Role::Else, &statement.orelse);
        self.block(Role::Finally, &statement.finalbody);
    }
}
