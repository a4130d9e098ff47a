//! TypeScript's types, in the shapes of the expressions that they resemble.
//!
//! `T[]` is `Array<T>`, a union is a `Binary`, and an object type is a `Class` with no name.

use oxc_ast::ast::*;

use super::{Lowering, span};
use crate::{Flags, Kind, Role, Span};

type TypeArguments<'r, 'a> = Option<&'r TSTypeParameterInstantiation<'a>>;

impl Lowering<'_> {
    pub(super) fn annotation(&mut self, annotation: Option<&TSTypeAnnotation>) {
        self.optional_ty(Role::Type, annotation.map(|it| &it.type_annotation));
    }

    fn optional_ty(&mut self, role: Role, ty: Option<&TSType>) {
        if let Some(ty) = ty {
            self.ty(role, ty);
        }
    }

    pub(super) fn type_arguments(&mut self, role: Role, arguments: TypeArguments) {
        arguments.into_iter().flat_map(|it| &it.params).for_each(|it| self.ty(role, it));
    }

    pub(super) fn type_parameters(&mut self, parameters: Option<&TSTypeParameterDeclaration>) {
        parameters.into_iter().flat_map(|it| &it.params).for_each(|it| self.type_parameter(it));
    }

    fn type_parameter(&mut self, parameter: &TSTypeParameter) {
        self.node(Role::Setup, Kind::Parameter, &parameter.name.name, span(parameter), |this| {
            this.optional_ty(Role::Type, parameter.constraint.as_ref());
            this.optional_ty(Role::Value, parameter.default.as_ref());
        });
    }

    /// What `base` writes, inside an `Index` if there are type arguments.
    pub(super) fn generic(
        &mut self,
        role: Role,
        at: Span,
        arguments: TypeArguments,
        base: impl FnOnce(&mut Self, Role),
    ) {
        let Some(list) = arguments else { return base(self, role) };
        self.node(role, Kind::Index, "", Span { end: list.span.end, ..at }, |this| {
            base(this, Role::Value);
            this.type_arguments(Role::Argument, arguments);
        });
    }

    pub(super) fn reference(&mut self, role: Role, name: &TSTypeName, arguments: TypeArguments) {
        self.generic(role, span(name), arguments, |this, role| match name {
            TSTypeName::QualifiedName(it) => this.qualified_name(role, it),
            _ => this.word(role, Kind::Name, span(name)),
        });
    }

    pub(super) fn qualified_name(&mut self, role: Role, name: &TSQualifiedName) {
        self.node(role, Kind::Member, &name.right.name, span(name), |this| {
            this.reference(Role::Value, &name.left, None);
        });
    }

    pub(super) fn ty(&mut self, role: Role, ty: &TSType) {
        let at = span(ty);
        match ty {
            TSType::TSTypeReference(it) => {
                self.reference(role, &it.type_name, it.type_arguments.as_deref());
            }
            TSType::TSNullKeyword(_) | TSType::TSUndefinedKeyword(_) => {
                self.out.leaf(role, Kind::Null, "", at);
            }
            TSType::TSArrayType(it) => self.node(role, Kind::Index, "", at, |this| {
                this.out.leaf(Role::Value, Kind::Name, "Array", Span { end: at.start, ..at });
                this.ty(Role::Argument, &it.element_type);
            }),
            TSType::TSIndexedAccessType(it) => self.node(role, Kind::Index, "", at, |this| {
                this.ty(Role::Value, &it.object_type);
                this.ty(Role::Argument, &it.index_type);
            }),
            TSType::TSUnionType(it) => self.combination(role, "|", &it.types),
            TSType::TSIntersectionType(it) => self.combination(role, "&", &it.types),
            TSType::TSConditionalType(it) => {
                self.node(role, Kind::Other, "conditional type", at, |this| {
                    for part in [&it.check_type, &it.extends_type, &it.true_type, &it.false_type] {
                        this.ty(Role::Item, part);
                    }
                });
            }
            TSType::TSFunctionType(it) => self.node(role, Kind::Function, "", at, |this| {
                this.out.flag(Flags::TYPE_ONLY);
                this.signature(it.type_parameters.as_deref(), &it.params, Some(&it.return_type));
            }),
            TSType::TSConstructorType(it) => self.node(role, Kind::Function, "", at, |this| {
                this.out.flag(Flags::TYPE_ONLY);
                this.signature(it.type_parameters.as_deref(), &it.params, Some(&it.return_type));
            }),
            TSType::TSImportType(it) => self.import_type(role, it),
            TSType::TSInferType(it) => {
                self.node(role, Kind::Other, "infer", at, |this| {
                    this.type_parameter(&it.type_parameter);
                });
            }
            TSType::TSLiteralType(it) => match &it.literal {
                TSLiteral::BooleanLiteral(it) => self.out.boolean(role, it.value, at),
                TSLiteral::StringLiteral(it) => self.string(role, it),
                TSLiteral::TemplateLiteral(it) => self.template_literal(role, it),
                _ => self.word(role, Kind::Number, at),
            },
            TSType::TSMappedType(it) => self.node(role, Kind::Other, "mapped type", at, |this| {
                this.ty(Role::Item, &it.constraint);
                this.optional_ty(Role::Item, it.name_type.as_ref());
                this.optional_ty(Role::Type, it.type_annotation.as_ref());
            }),
            TSType::TSNamedTupleMember(it) => {
                self.node(role, Kind::Pair, &it.label.name, at, |this| {
                    this.tuple_element(Role::Value, &it.element_type);
                });
            }
            TSType::TSTemplateLiteralType(it) => {
                self.template(role, at, &it.quasis, &it.types, Self::ty);
            }
            TSType::TSTupleType(it) => self.node(role, Kind::List, "", at, |this| {
                it.element_types.iter().for_each(|it| this.tuple_element(Role::Item, it));
            }),
            TSType::TSTypeLiteral(it) => self.node(role, Kind::Class, "", at, |this| {
                this.out.flag(Flags::TYPE_ONLY);
                it.members.iter().for_each(|member| this.type_member(member));
            }),
            TSType::TSTypeOperatorType(it) => {
                self.prefixed(role, it.operator.to_str(), at, &it.type_annotation);
            }
            TSType::JSDocNullableType(it) => self.prefixed(role, "?", at, &it.type_annotation),
            TSType::JSDocNonNullableType(it) => self.prefixed(role, "!", at, &it.type_annotation),
            TSType::TSParenthesizedType(it) => self.ty(role, &it.type_annotation),
            TSType::TSTypePredicate(it) => self.node(role, Kind::Other, "predicate", at, |this| {
                this.word(Role::Item, Kind::Name, span(&it.parameter_name));
                this.annotation(it.type_annotation.as_deref());
            }),
            TSType::TSTypeQuery(it) => {
                self.node(role, Kind::Unary, "typeof", at, |this| match &it.expr_name {
                    TSTypeQueryExprName::TSImportType(it) => this.import_type(Role::Value, it),
                    name => this.reference(
                        Role::Value,
                        name.to_ts_type_name(),
                        it.type_arguments.as_deref(),
                    ),
                });
            }
            // What is left are keywords, such as `any`.
            _ => self.word(role, Kind::Name, at),
        }
    }

    fn prefixed(&mut self, role: Role, operator: &str, at: Span, ty: &TSType) {
        self.node(role, Kind::Unary, operator, at, |this| this.ty(Role::Value, ty));
    }

    /// A union or intersection. It is split in the middle, since real ones have thousands of parts.
    fn combination(&mut self, role: Role, operator: &str, parts: &[TSType]) {
        let [first, .., last] = parts else { return self.optional_ty(role, parts.first()) };
        let (left, right) = parts.split_at(parts.len().div_ceil(2));
        self.node(
            role,
            Kind::Binary,
            operator,
            Span { end: span(last).end, ..span(first) },
            |this| {
                this.combination(Role::Item, operator, left);
                this.combination(Role::Item, operator, right);
            },
        );
    }

    fn tuple_element(&mut self, role: Role, element: &TSTupleElement) {
        match element {
            TSTupleElement::TSOptionalType(it) => {
                self.prefixed(role, "?", span(element), &it.type_annotation);
            }
            TSTupleElement::TSRestType(it) => {
                self.node(role, Kind::Spread, "...", span(element), |this| {
                    this.ty(Role::Value, &it.type_annotation);
                });
            }
            _ => self.ty(role, element.to_ts_type()),
        }
    }

    fn import_type(&mut self, role: Role, import: &TSImportType) {
        self.generic(role, span(import), import.type_arguments.as_deref(), |this, role| {
            this.imported(role, import, import.qualifier.as_ref());
        });
    }

    fn imported(
        &mut self,
        role: Role,
        import: &TSImportType,
        qualifier: Option<&TSImportTypeQualifier>,
    ) {
        let at = span(import);
        let (name, rest) = match qualifier {
            Some(TSImportTypeQualifier::Identifier(it)) => (&it.name, None),
            Some(TSImportTypeQualifier::QualifiedName(it)) => (&it.right.name, Some(&it.left)),
            None => {
                return self.node(role, Kind::Call, "", at, |this| {
                    this.out.flag(Flags::TYPE_ONLY);
                    this.keyword(Role::Callee, "import", at);
                    this.string(Role::Argument, &import.source);
                });
            }
        };
        self.node(role, Kind::Member, name, at, |this| this.imported(Role::Value, import, rest));
    }

    pub(super) fn interface(&mut self, interface: &TSInterfaceDeclaration, at: Span, flags: Flags) {
        self.node(Role::Item, Kind::Class, &interface.id.name, at, |this| {
            this.out.flag(flags | Flags::TYPE_ONLY);
            this.type_parameters(interface.type_parameters.as_deref());
            for base in &interface.extends {
                this.reference(Role::Base, &base.type_name, base.type_arguments.as_deref());
            }
            interface.body.body.iter().for_each(|member| this.type_member(member));
        });
    }

    fn type_member(&mut self, member: &TSSignature) {
        let (name, generics, parameters, returns) = match member {
            TSSignature::TSIndexSignature(it) => return self.index_signature(it),
            TSSignature::TSPropertySignature(it) => {
                return self.field(span(member), &[], &it.key, |this| {
                    this.out.flag_if(it.optional, Flags::OPTIONAL);
                    this.annotation(it.type_annotation.as_deref());
                });
            }
            TSSignature::TSMethodSignature(it) => {
                (self.key(&it.key), &it.type_parameters, &it.params, &it.return_type)
            }
            TSSignature::TSCallSignatureDeclaration(it) => {
                ("".into(), &it.type_parameters, &it.params, &it.return_type)
            }
            TSSignature::TSConstructSignatureDeclaration(it) => {
                ("new".into(), &it.type_parameters, &it.params, &it.return_type)
            }
        };
        self.node(Role::Item, Kind::Function, &name, span(member), |this| {
            this.out.flag(Flags::TYPE_ONLY);
            this.signature(generics.as_deref(), parameters, returns.as_deref());
        });
    }

    pub(super) fn index_signature(&mut self, signature: &TSIndexSignature) {
        self.node(Role::Item, Kind::Other, "index signature", span(signature), |this| {
            this.ty(Role::Item, &signature.parameter.type_annotation.type_annotation);
            this.annotation(Some(&signature.type_annotation));
        });
    }
}
