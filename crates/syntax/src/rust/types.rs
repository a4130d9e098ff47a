//! Lowers Rust's paths, types and patterns, which all take the shape of expressions.

use syn::punctuated::Punctuated;
use syn::{
    AngleBracketedGenericArguments, GenericArgument, Pat, Path, PathArguments, PathSegment, QSelf,
    ReturnType, Token, Type, TypeParamBound,
};

use super::{Lowering, label};
use crate::{Kind, Role};

impl Lowering<'_> {
    /// Writes `a::b::c` as members. Generic arguments are the caller's to write.
    pub(super) fn path(&mut self, role: Role, qself: Option<&QSelf>, path: &Path) {
        let segments: Vec<_> = path.segments.iter().collect();
        self.segments(role, qself, &segments[qself.map_or(0, |it| it.position)..]);
    }

    fn segments(&mut self, role: Role, qself: Option<&QSelf>, segments: &[&PathSegment]) {
        match (segments, qself) {
            ([], None) => {}
            ([], Some(qself)) => {
                self.cover(qself.lt_token.span);
                self.ty(role, &qself.ty);
            }
            ([only], None) if only.ident == "None" => {
                self.leaf(role, Kind::Null, "None", only.ident.span());
            }
            ([only], None) => self.name(role, &only.ident),
            ([before @ .., last], _) => {
                self.node(role, Kind::Member, &label(&last.ident), last.ident.span(), |this| {
                    this.segments(Role::Value, qself, before);
                });
            }
        }
    }

    pub(super) fn type_path(&mut self, role: Role, qself: Option<&QSelf>, path: &Path) {
        let Some(generics) = generics(path) else { return self.path(role, qself, path) };
        self.node(role, Kind::Index, "", generics.gt_token.span, |this| {
            this.path(Role::Value, qself, path);
            this.generic_arguments(Role::Argument, generics);
        });
    }

    pub(super) fn generic_arguments(&mut self, role: Role, it: &AngleBracketedGenericArguments) {
        for argument in &it.args {
            match argument {
                GenericArgument::Type(ty) => self.ty(role, ty),
                GenericArgument::AssocType(it) => self.ty(role, &it.ty),
                GenericArgument::Const(value) => self.expression(role, value),
                _ => {}
            }
        }
    }

    pub(super) fn ty(&mut self, role: Role, ty: &Type) {
        match ty {
            Type::Path(it) => self.type_path(role, it.qself.as_ref(), &it.path),
            Type::Reference(it) => self.ty(role, &it.elem),
            Type::Ptr(it) => self.ty(role, &it.elem),
            Type::Paren(it) => self.ty(role, &it.elem),
            Type::Group(it) => self.ty(role, &it.elem),
            Type::Tuple(it) => {
                self.node(role, Kind::List, "", it.paren_token.span.join(), |this| {
                    it.elems.iter().for_each(|ty| this.ty(Role::Item, ty));
                });
            }
            Type::Slice(it) => {
                self.node(role, Kind::Other, "slice", it.bracket_token.span.join(), |this| {
                    this.ty(Role::Item, &it.elem);
                });
            }
            Type::Array(it) => {
                self.node(role, Kind::Other, "array", it.bracket_token.span.join(), |this| {
                    this.ty(Role::Item, &it.elem);
                    this.expression(Role::Item, &it.len);
                });
            }
            Type::FnPtr(it) => self.node(role, Kind::Other, "fn", it.fn_token.span, |this| {
                this.cover(it.paren_token.span.close());
                it.inputs.iter().for_each(|input| this.ty(Role::Item, &input.ty));
                this.return_type(&it.output);
            }),
            Type::ImplTrait(it) => {
                self.node(role, Kind::Other, "impl", it.impl_token.span, |this| {
                    this.bounds(Role::Item, &it.bounds);
                });
            }
            Type::TraitObject(it) => match it.dyn_token {
                Some(token) => self.node(role, Kind::Other, "dyn", token.span, |this| {
                    this.bounds(Role::Item, &it.bounds);
                }),
                None => self.bounds(role, &it.bounds),
            },
            Type::Infer(it) => self.leaf(role, Kind::Name, "_", it.underscore_token.span),
            Type::Never(it) => self.leaf(role, Kind::Name, "!", it.bang_token.span),
            Type::Macro(it) => self.macro_call(role, &[], &it.mac),
            Type::Verbatim(tokens) => self.verbatim(role, tokens),
            _ => {}
        }
    }

    pub(super) fn return_type(&mut self, output: &ReturnType) {
        if let ReturnType::Type(_, ty) = output {
            self.ty(Role::Type, ty);
        }
    }

    pub(super) fn bounds(&mut self, role: Role, bounds: &Punctuated<TypeParamBound, Token![+]>) {
        for bound in bounds {
            if let TypeParamBound::Trait(it) = bound {
                self.type_path(role, None, &it.path);
            }
        }
    }

    pub(super) fn pattern(&mut self, role: Role, pattern: &Pat) {
        match pattern {
            Pat::Ident(it) if it.ident == "None" => {
                self.leaf(role, Kind::Null, "None", it.ident.span());
            }
            Pat::Ident(it) => match &it.subpat {
                Some((at, inner)) => self.node(role, Kind::Binary, "@", at.span, |this| {
                    this.name(Role::Item, &it.ident);
                    this.pattern(Role::Item, inner);
                }),
                None => self.name(role, &it.ident),
            },
            Pat::Wild(it) => self.leaf(role, Kind::Name, "_", it.underscore_token.span),
            Pat::Rest(it) => self.leaf(role, Kind::Spread, "..", it.dot2_token.spans[0]),
            Pat::Lit(it) => self.literal(role, &it.lit),
            Pat::Path(it) => self.path(role, it.qself.as_ref(), &it.path),
            Pat::Range(it) => self.range(role, it),
            Pat::Const(it) => self.block(role, &it.block),
            Pat::Macro(it) => self.macro_call(role, &[], &it.mac),
            Pat::Paren(it) => self.pattern(role, &it.pat),
            Pat::Reference(it) => self.pattern(role, &it.pat),
            Pat::Or(it) => it.cases.iter().for_each(|case| self.pattern(role, case)),
            Pat::Type(it) => {
                self.pattern(role, &it.pat);
                self.ty(Role::Type, &it.ty);
            }
            Pat::Guard(it) => {
                self.pattern(role, &it.pat);
                self.expression(Role::Condition, &it.guard);
            }
            Pat::Tuple(it) => self.node(role, Kind::List, "", it.paren_token.span.join(), |this| {
                it.elems.iter().for_each(|item| this.pattern(Role::Item, item));
            }),
            Pat::Slice(it) => {
                self.node(role, Kind::List, "", it.bracket_token.span.join(), |this| {
                    it.elems.iter().for_each(|item| this.pattern(Role::Item, item));
                });
            }
            Pat::TupleStruct(it) => {
                self.node(role, Kind::Call, "", it.paren_token.span.close(), |this| {
                    this.path(Role::Callee, it.qself.as_ref(), &it.path);
                    it.elems.iter().for_each(|item| this.pattern(Role::Argument, item));
                });
            }
            Pat::Struct(it) => {
                self.node(role, Kind::Map, "", it.brace_token.span.close(), |this| {
                    this.type_path(Role::Type, it.qself.as_ref(), &it.path);
                    for field in &it.fields {
                        let (key, token) = member(&field.member);
                        this.node(Role::Item, Kind::Pair, &key, token, |this| {
                            this.pattern(Role::Value, &field.pat);
                        });
                    }
                });
            }
            Pat::Verbatim(tokens) => self.verbatim(role, tokens),
            _ => {}
        }
    }
}

/// The generic arguments at the end of `path`.
pub(super) fn generics(path: &Path) -> Option<&AngleBracketedGenericArguments> {
    match &path.segments.last()?.arguments {
        PathArguments::AngleBracketed(arguments) => Some(arguments),
        _ => None,
    }
}

/// The name or position of a field.
pub(super) fn member(member: &syn::Member) -> (String, proc_macro2::Span) {
    match member {
        syn::Member::Named(name) => (label(name), name.span()),
        syn::Member::Unnamed(index) => (index.index.to_string(), index.span),
    }
}
