//! Variables, functions, classes and what TypeScript declares beside them.

use oxc_ast::ast::*;

use super::statement::type_only;
use super::{Lowering, span};
use crate::{Flags, Kind, Role, Span};

impl Lowering<'_> {
    /// `at` and `flags` are those of the whole statement, with any `export`.
    pub(super) fn declaration(&mut self, declaration: &Declaration, at: Span, mut flags: Flags) {
        flags.set(Flags::TYPE_ONLY, declaration.declare());
        match declaration {
            Declaration::VariableDeclaration(it) => self.variables(Role::Item, it, at, flags),
            Declaration::FunctionDeclaration(it) => self.function(Role::Item, it, at, flags),
            Declaration::ClassDeclaration(it) => self.class(Role::Item, it, at, flags),
            Declaration::TSInterfaceDeclaration(it) => self.interface(it, at, flags),
            Declaration::TSTypeAliasDeclaration(it) => {
                self.node(Role::Item, Kind::Assign, "=", at, |this| {
                    this.out.flag(flags | Flags::DECLARES | Flags::TYPE_ONLY);
                    this.out.leaf(Role::Target, Kind::Name, &it.id.name, span(&it.id));
                    this.type_parameters(it.type_parameters.as_deref());
                    this.ty(Role::Value, &it.type_annotation);
                });
            }
            Declaration::TSEnumDeclaration(it) => {
                self.node(Role::Item, Kind::Class, &it.id.name, at, |this| {
                    this.out.flag(flags);
                    for member in &it.body.members {
                        this.node(Role::Item, Kind::Assign, "=", span(member), |this| {
                            this.out.flag(Flags::DECLARES | Flags::STATIC);
                            this.out.leaf(
                                Role::Target,
                                Kind::Name,
                                &member.id.static_name(),
                                span(&member.id),
                            );
                            this.optional(Role::Value, member.initializer.as_ref());
                        });
                    }
                });
            }
            Declaration::TSNamespaceDeclaration(it) => self.namespace(it, at, flags),
            Declaration::TSExternalModuleDeclaration(it) => {
                self.ambient(&it.id.value, at, it.body.as_deref());
            }
            Declaration::TSGlobalDeclaration(it) => self.ambient("global", at, Some(&it.body)),
            Declaration::TSImportEqualsDeclaration(it) => self.import_equals(it, at, flags),
        }
    }

    pub(super) fn variables(
        &mut self,
        role: Role,
        declaration: &VariableDeclaration,
        whole: Span,
        flags: Flags,
    ) {
        for it in &declaration.declarations {
            let at = if declaration.declarations.len() == 1 { whole } else { span(it) };
            self.node(role, Kind::Assign, "=", at, |this| {
                this.out.flag(flags | Flags::DECLARES);
                this.pattern(Role::Target, &it.id);
                this.annotation(it.type_annotation.as_deref());
                this.optional(Role::Value, it.init.as_ref());
            });
        }
    }

    fn namespace(&mut self, namespace: &TSNamespaceDeclaration, at: Span, flags: Flags) {
        self.node(Role::Item, Kind::Class, &namespace.id.name, at, |this| {
            this.out.flag(flags | Flags::EXTENDS);
            match &namespace.body {
                TSNamespaceDeclarationBody::TSNamespaceDeclaration(it) => {
                    this.namespace(it, span(&**it), flags | Flags::EXPORTED);
                }
                TSNamespaceDeclarationBody::TSModuleBlock(it) => {
                    this.body(&it.directives, &it.body);
                }
            }
        });
    }

    /// `declare module "name"` or `declare global`.
    fn ambient(&mut self, name: &str, at: Span, block: Option<&TSModuleBlock>) {
        self.node(Role::Item, Kind::Class, name, at, |this| {
            this.out.flag(Flags::TYPE_ONLY | Flags::EXTENDS | Flags::EXTERNAL);
            if let Some(block) = block {
                this.body(&block.directives, &block.body);
            }
        });
    }

    fn import_equals(&mut self, import: &TSImportEqualsDeclaration, at: Span, flags: Flags) {
        let name = |this: &mut Self, role| {
            this.out.leaf(role, Kind::Name, &import.id.name, span(&import.id));
        };
        if let TSModuleReference::ExternalModuleReference(it) = &import.module_reference {
            return self.node(Role::Item, Kind::Import, &it.expression.value, at, |this| {
                this.out.flag(flags | type_only(import.import_kind));
                name(this, Role::Alias);
            });
        }
        self.node(Role::Item, Kind::Assign, "=", at, |this| {
            this.out.flag(flags | Flags::DECLARES);
            name(this, Role::Target);
            match &import.module_reference {
                TSModuleReference::QualifiedName(it) => this.qualified_name(Role::Value, it),
                other => this.word(Role::Value, Kind::Name, span(other)),
            }
        });
    }

    pub(super) fn function(&mut self, role: Role, function: &Function, at: Span, flags: Flags) {
        let name = function.id.as_ref().map_or("", |id| &id.name);
        self.node(role, Kind::Function, name, at, |this| this.function_parts(function, flags));
    }

    fn function_parts(&mut self, function: &Function, flags: Flags) {
        self.out.flag(flags);
        self.out.flag_if(function.r#async, Flags::ASYNC);
        self.type_parameters(function.type_parameters.as_deref());
        if let Some(receiver) = &function.this_param {
            self.node(Role::Receiver, Kind::Parameter, "this", span(&**receiver), |this| {
                this.annotation(receiver.type_annotation.as_deref());
            });
        }
        self.signature(None, &function.params, function.return_type.as_deref());
        if let Some(body) = &function.body {
            self.function_body(body);
        }
    }

    fn function_body(&mut self, body: &FunctionBody) {
        self.node(Role::Body, Kind::Block, "", span(body), |this| {
            this.body(&body.directives, &body.statements);
        });
    }

    pub(super) fn arrow(&mut self, role: Role, arrow: &ArrowFunctionExpression) {
        self.node(role, Kind::Function, "", span(arrow), |this| {
            this.out.flag_if(arrow.r#async, Flags::ASYNC);
            this.signature(
                arrow.type_parameters.as_deref(),
                &arrow.params,
                arrow.return_type.as_deref(),
            );
            match &arrow.body {
                ArrowFunctionBody::FunctionBody(body) => this.function_body(body),
                body => this.node(Role::Body, Kind::Block, "", span(body), |this| {
                    this.expression(Role::Item, body.to_expression());
                    this.out.flag_first_child(Flags::TAIL);
                }),
            }
        });
    }

    pub(super) fn signature(
        &mut self,
        generics: Option<&TSTypeParameterDeclaration>,
        parameters: &FormalParameters,
        returns: Option<&TSTypeAnnotation>,
    ) {
        self.type_parameters(generics);
        for it in &parameters.items {
            self.parameter(span(it), &it.decorators, &it.pattern, |this| {
                this.out.flag_if(it.optional, Flags::OPTIONAL);
                this.out.flag_if(it.accessibility.is_some() || it.readonly, Flags::DECLARES);
                this.annotation(it.type_annotation.as_deref());
                this.optional(Role::Value, it.initializer.as_deref());
            });
        }
        if let Some(it) = &parameters.rest {
            self.parameter(span(&**it), &it.decorators, &it.rest.argument, |this| {
                this.out.flag(Flags::VARIADIC);
                this.annotation(it.type_annotation.as_deref());
            });
        }
        self.annotation(returns);
    }

    fn parameter(
        &mut self,
        at: Span,
        decorators: &[Decorator],
        name: &BindingPattern,
        rest: impl FnOnce(&mut Self),
    ) {
        let label = match name {
            BindingPattern::BindingIdentifier(it) => it.name.as_str(),
            _ => "",
        };
        self.node(Role::Parameter, Kind::Parameter, label, decorated(at, decorators), |this| {
            this.decorators(decorators);
            if label.is_empty() {
                this.pattern(Role::Target, name);
            }
            rest(this);
        });
    }

    fn decorators(&mut self, decorators: &[Decorator]) {
        for decorator in decorators {
            self.expression(Role::Decorator, &decorator.expression);
        }
    }

    pub(super) fn class(&mut self, role: Role, class: &Class, at: Span, flags: Flags) {
        let name = class.id.as_ref().map_or("", |id| &id.name);
        self.node(role, Kind::Class, name, decorated(at, &class.decorators), |this| {
            this.out.flag(flags);
            this.decorators(&class.decorators);
            this.type_parameters(class.type_parameters.as_deref());
            if let Some(it) = &class.heritage {
                this.generic(
                    Role::Base,
                    span(&it.expression),
                    it.type_arguments.as_deref(),
                    |this, role| {
                        this.expression(role, &it.expression);
                    },
                );
            }
            for it in &class.implements {
                this.reference(Role::Base, &it.expression, it.type_arguments.as_deref());
            }
            class.body.body.iter().for_each(|element| this.class_element(element));
        });
    }

    fn class_element(&mut self, element: &ClassElement) {
        let at = span(element);
        let flags = if element.r#static() { Flags::STATIC } else { Flags::empty() };
        match element {
            ClassElement::StaticBlock(it) => self.block(Role::Item, at, &it.body),
            ClassElement::MethodDefinition(it) => {
                let name = self.key(&it.key);
                self.node(
                    Role::Item,
                    Kind::Function,
                    &name,
                    decorated(at, &it.decorators),
                    |this| {
                        this.out.flag_if(it.kind.is_accessor(), Flags::ACCESSOR);
                        this.decorators(&it.decorators);
                        this.computed_key(&name, &it.key);
                        this.function_parts(&it.value, flags);
                    },
                );
            }
            ClassElement::PropertyDefinition(it) => {
                self.field(at, &it.decorators, &it.key, |this| {
                    this.out.flag(flags);
                    this.out.flag_if(it.optional, Flags::OPTIONAL);
                    this.annotation(it.type_annotation.as_deref());
                    this.optional(Role::Value, it.value.as_ref());
                });
            }
            ClassElement::AccessorProperty(it) => self.field(at, &it.decorators, &it.key, |this| {
                this.out.flag(flags);
                this.annotation(it.type_annotation.as_deref());
                this.optional(Role::Value, it.value.as_ref());
            }),
            ClassElement::TSIndexSignature(it) => self.index_signature(it),
        }
    }

    pub(super) fn field(
        &mut self,
        at: Span,
        decorators: &[Decorator],
        key: &PropertyKey,
        rest: impl FnOnce(&mut Self),
    ) {
        self.node(Role::Item, Kind::Assign, "=", decorated(at, decorators), |this| {
            this.out.flag(Flags::DECLARES);
            this.decorators(decorators);
            let name = this.key(key);
            if name.is_empty() {
                this.computed_key(&name, key);
            } else {
                this.out.leaf(Role::Target, Kind::Name, &name, span(key));
            }
            rest(this);
        });
    }
}

/// Widens `at` to hold the decorators, which may stand before `export`.
fn decorated(at: Span, decorators: &[Decorator]) -> Span {
    Span {
        start: decorators.first().map_or(at.start, |first| at.start.min(first.span.start)),
        ..at
    }
}
