//! Lowers Rust's items: functions, types, modules and `use` trees.

use proc_macro2::{Ident, Span as Token};
use syn::{
    Attribute, Block, Expr, Fields, FnArg, ForeignItem, ImplItem, Item, ItemImpl, ItemUse, Pat,
    Signature, TraitItem, Type, UseTree, Visibility,
};

use super::{Lowering, label, span};
use crate::{Flags, Kind, Role};

/// Each `Import` of a `use` tree repeats the path and attributes above it. This bounds the total.
pub(super) const MAX_COPIED: usize = 4 << 20;

/// What stands before every declaration: attributes, visibility, and a keyword or name.
#[derive(Clone, Copy)]
struct Head<'a>(&'a [Attribute], &'a Visibility, Token);

impl Lowering<'_> {
    pub(super) fn item(&mut self, role: Role, item: &Item) {
        match item {
            Item::Fn(it) => self.function(role, &it.attrs, &it.vis, &it.sig, Some(&it.block)),
            Item::Const(it) => {
                let head = Head(&it.attrs, &it.vis, it.const_token.span);
                self.variable(role, head, &it.ident, &it.ty, Some(&it.expr));
            }
            Item::Static(it) => {
                let head = Head(&it.attrs, &it.vis, it.static_token.span);
                self.variable(role, head, &it.ident, &it.ty, Some(&it.expr));
            }
            Item::Type(it) => {
                let head = Head(&it.attrs, &it.vis, it.type_token.span);
                self.alias(role, head, &it.ident, Some(&it.ty));
            }
            Item::TraitAlias(it) => {
                self.alias(role, Head(&it.attrs, &it.vis, it.trait_token.span), &it.ident, None);
            }
            Item::Struct(it) => {
                let head = Head(&it.attrs, &it.vis, it.struct_token.span);
                self.declaration(role, Kind::Class, &label(&it.ident), head, |this| {
                    this.cover(it.ident.span());
                    this.fields(&it.fields);
                });
            }
            Item::Union(it) => {
                let head = Head(&it.attrs, &it.vis, it.union_token.span);
                self.declaration(role, Kind::Class, &label(&it.ident), head, |this| {
                    this.fields(&Fields::Named(it.fields.clone()));
                });
            }
            Item::Enum(it) => {
                let head = Head(&it.attrs, &it.vis, it.enum_token.span);
                self.declaration(role, Kind::Class, &label(&it.ident), head, |this| {
                    this.cover(it.brace_token.span.close());
                    it.variants.iter().for_each(|variant| this.variant(variant));
                });
            }
            Item::Trait(it) => {
                let head = Head(&it.attrs, &it.vis, it.trait_token.span);
                self.declaration(role, Kind::Class, &label(&it.ident), head, |this| {
                    this.builder.flag(Flags::TYPE_ONLY);
                    this.cover(it.brace_token.span.close());
                    this.bounds(Role::Base, &it.supertraits);
                    it.items.iter().for_each(|item| this.trait_item(item));
                });
            }
            Item::Impl(it) => self.implementation(role, it),
            Item::Mod(it) => {
                let head = Head(&it.attrs, &it.vis, it.mod_token.span);
                self.declaration(role, Kind::Module, &label(&it.ident), head, |this| {
                    this.cover(it.ident.span());
                    let Some((braces, items)) = &it.content else {
                        return this.builder.flag(Flags::EXTERNAL);
                    };
                    this.cover(braces.span.close());
                    items.iter().for_each(|item| this.item(Role::Item, item));
                });
            }
            Item::ForeignMod(it) => {
                let head = Head(&it.attrs, &Visibility::Inherited, it.abi.extern_token.span);
                self.declaration(role, Kind::Other, "extern", head, |this| {
                    this.cover(it.brace_token.span.close());
                    it.items.iter().for_each(|item| this.foreign_item(item));
                });
            }
            Item::ExternCrate(it) => {
                let head = Head(&it.attrs, &it.vis, it.extern_token.span);
                self.declaration(role, Kind::Import, &label(&it.ident), head, |this| {
                    this.builder.flag(Flags::EXTERNAL);
                    this.cover(it.semi_token.span);
                    it.rename.iter().for_each(|(_, alias)| this.name(Role::Alias, alias));
                });
            }
            Item::Use(it) => {
                let root = if it.leading_colon.is_some() { "::" } else { "" };
                self.use_tree(role, it, root, &it.tree);
            }
            Item::Macro(it) => match &it.ident {
                Some(name) => {
                    let head = Head(&it.attrs, &Visibility::Inherited, it.mac.bang_token.span);
                    self.declaration(role, Kind::Other, "macro_rules", head, |this| {
                        it.mac.path.segments.iter().for_each(|word| this.cover(word.ident.span()));
                        this.name(Role::Target, name);
                        this.cover(it.mac.delimiter.span().close());
                        this.tokens(Role::Item, it.mac.tokens.clone());
                    });
                }
                None => self.macro_call(role, &it.attrs, &it.mac),
            },
            Item::Verbatim(tokens) => self.verbatim(role, tokens),
            _ => {}
        }
    }

    fn declaration(
        &mut self,
        role: Role,
        kind: Kind,
        label: &str,
        Head(attributes, visibility, token): Head,
        children: impl FnOnce(&mut Self),
    ) {
        self.node(role, kind, label, token, |this| {
            this.attributes(attributes);
            let public = match visibility {
                Visibility::Public(token) => Some(token),
                Visibility::Restricted(restricted) => Some(&restricted.pub_token),
                Visibility::Inherited => None,
            };
            if let Some(token) = public {
                this.builder.flag(Flags::EXPORTED);
                this.cover(token.span);
            }
            children(this);
        });
    }

    fn function(
        &mut self,
        role: Role,
        attributes: &[Attribute],
        visibility: &Visibility,
        signature: &Signature,
        body: Option<&Block>,
    ) {
        let head = Head(attributes, visibility, signature.fn_token.span);
        self.declaration(role, Kind::Function, &label(&signature.ident), head, |this| {
            signature.constness.iter().for_each(|token| this.cover(token.span));
            if let Some(token) = signature.asyncness {
                this.builder.flag(Flags::ASYNC);
                this.cover(token.span);
            }
            this.cover(signature.paren_token.span.close());
            for input in &signature.inputs {
                match input {
                    FnArg::Receiver(it) => {
                        this.leaf(Role::Parameter, Kind::Parameter, "self", it.self_token.span);
                    }
                    FnArg::Typed(it) => this.parameter(&it.attrs, &it.pat, Some(&it.ty)),
                }
            }
            this.return_type(&signature.output);
            body.iter().for_each(|body| this.block(Role::Body, body));
        });
    }

    pub(super) fn parameter(&mut self, attributes: &[Attribute], pattern: &Pat, ty: Option<&Type>) {
        let (name, token) = match pattern {
            Pat::Type(it) => return self.parameter(attributes, &it.pat, Some(&it.ty)),
            Pat::Ident(it) => (label(&it.ident), it.ident.span()),
            Pat::Wild(it) => ("_".into(), it.underscore_token.span),
            other => (String::new(), syn::spanned::Spanned::span(other)),
        };
        self.node(Role::Parameter, Kind::Parameter, &name, token, |this| {
            this.attributes(attributes);
            if name.is_empty() {
                this.pattern(Role::Target, pattern);
            }
            ty.iter().for_each(|ty| this.ty(Role::Type, ty));
        });
    }

    fn declare(&mut self, role: Role, head: Head, name: &Ident, rest: impl FnOnce(&mut Self)) {
        self.declaration(role, Kind::Assign, "=", head, |this| {
            this.builder.flag(Flags::DECLARES);
            this.name(Role::Target, name);
            rest(this);
        });
    }

    fn variable(&mut self, role: Role, head: Head, name: &Ident, ty: &Type, value: Option<&Expr>) {
        self.declare(role, head, name, |this| {
            this.ty(Role::Type, ty);
            value.iter().for_each(|value| this.expression(Role::Value, value));
        });
    }

    fn alias(&mut self, role: Role, head: Head, name: &Ident, ty: Option<&Type>) {
        self.declare(role, head, name, |this| {
            this.builder.flag(Flags::TYPE_ONLY);
            ty.iter().for_each(|ty| this.ty(Role::Value, ty));
        });
    }

    fn fields(&mut self, fields: &Fields) {
        match fields {
            Fields::Named(it) => self.cover(it.brace_token.span.join()),
            Fields::Unnamed(it) => self.cover(it.paren_token.span.join()),
            Fields::Unit => {}
        }
        for field in fields {
            match &field.ident {
                Some(name) => {
                    let head = Head(&field.attrs, &field.vis, name.span());
                    self.variable(Role::Item, head, name, &field.ty, None);
                }
                None => self.ty(Role::Item, &field.ty),
            }
        }
    }

    fn variant(&mut self, variant: &syn::Variant) {
        let name = &variant.ident;
        self.declare(
            Role::Item,
            Head(&variant.attrs, &Visibility::Inherited, name.span()),
            name,
            |this| {
                if !variant.fields.is_empty() {
                    this.node(Role::Type, Kind::Class, "", name.span(), |this| {
                        this.fields(&variant.fields);
                    });
                }
                variant
                    .discriminant
                    .iter()
                    .for_each(|(_, value)| this.expression(Role::Value, value));
            },
        );
    }

    fn implementation(&mut self, role: Role, it: &ItemImpl) {
        let head = Head(&it.attrs, &Visibility::Inherited, it.impl_token.span);
        self.declaration(role, Kind::Class, &type_name(&it.self_ty), head, |this| {
            this.builder.flag(Flags::EXTENDS);
            this.cover(it.brace_token.span.close());
            it.trait_.iter().for_each(|(path, _)| this.type_path(Role::Base, None, path));
            this.ty(Role::Type, &it.self_ty);
            it.items.iter().for_each(|item| this.impl_item(item));
        });
    }

    fn impl_item(&mut self, item: &ImplItem) {
        let role = Role::Item;
        match item {
            ImplItem::Fn(it) => self.function(role, &it.attrs, &it.vis, &it.sig, Some(&it.block)),
            ImplItem::Const(it) => {
                let head = Head(&it.attrs, &it.vis, it.const_token.span);
                self.variable(role, head, &it.ident, &it.ty, Some(&it.expr));
            }
            ImplItem::Type(it) => {
                let head = Head(&it.attrs, &it.vis, it.type_token.span);
                self.alias(role, head, &it.ident, Some(&it.ty));
            }
            ImplItem::Macro(it) => self.macro_call(role, &it.attrs, &it.mac),
            ImplItem::Verbatim(tokens) => self.verbatim(role, tokens),
            _ => {}
        }
    }

    fn trait_item(&mut self, item: &TraitItem) {
        let role = Role::Item;
        match item {
            TraitItem::Fn(it) => {
                self.function(
                    role,
                    &it.attrs,
                    &Visibility::Inherited,
                    &it.sig,
                    it.default.as_ref(),
                );
            }
            TraitItem::Const(it) => {
                let head = Head(&it.attrs, &Visibility::Inherited, it.const_token.span);
                self.variable(role, head, &it.ident, &it.ty, it.default.as_ref().map(|it| &it.1));
            }
            TraitItem::Type(it) => {
                let head = Head(&it.attrs, &Visibility::Inherited, it.type_token.span);
                self.alias(role, head, &it.ident, it.default.as_ref().map(|it| &it.1));
            }
            TraitItem::Macro(it) => self.macro_call(role, &it.attrs, &it.mac),
            TraitItem::Verbatim(tokens) => self.verbatim(role, tokens),
            _ => {}
        }
    }

    fn foreign_item(&mut self, item: &ForeignItem) {
        let role = Role::Item;
        match item {
            ForeignItem::Fn(it) => self.function(role, &it.attrs, &it.vis, &it.sig, None),
            ForeignItem::Static(it) => {
                let head = Head(&it.attrs, &it.vis, it.static_token.span);
                self.variable(role, head, &it.ident, &it.ty, None);
            }
            ForeignItem::Type(it) => {
                self.alias(role, Head(&it.attrs, &it.vis, it.type_token.span), &it.ident, None);
            }
            ForeignItem::Macro(it) => self.macro_call(role, &it.attrs, &it.mac),
            ForeignItem::Verbatim(tokens) => self.verbatim(role, tokens),
            _ => {}
        }
    }

    /// Writes one `Import` for the names that `tree` takes from `module`, then those of the
    /// modules below it.
    fn use_tree(&mut self, role: Role, item: &ItemUse, module: &str, tree: &UseTree) {
        let attributes = item.attrs.iter().map(|it| span(it.bracket_token.span.join()).range());
        self.copied += module.len() + attributes.map(|range| range.len()).sum::<usize>();
        let head = Head(&item.attrs, &item.vis, item.use_token.span);
        let is_root = matches!(module, "" | "::");
        let below = |name| format!("{module}{}{}", if is_root { "" } else { "::" }, label(name));
        let mut branches = Vec::new();
        flatten(tree, &mut branches);
        if !is_root && branches.iter().any(|branch| !matches!(branch, UseTree::Path(_))) {
            self.declaration(role, Kind::Import, module, head, |this| {
                this.cover(item.semi_token.span);
                branches.iter().for_each(|branch| this.binding(branch));
            });
        }
        for branch in branches {
            let (name, alias) = match branch {
                _ if self.copied > MAX_COPIED => return,
                UseTree::Path(it) => {
                    self.use_tree(role, item, &below(&it.ident), &it.tree);
                    continue;
                }
                UseTree::Name(it) if is_root => (&it.ident, None),
                UseTree::Rename(it) if is_root => (&it.ident, Some(&it.rename)),
                _ => continue,
            };
            self.copied += item.attrs.len();
            self.declaration(role, Kind::Import, &below(name), head, |this| {
                this.cover(item.semi_token.span);
                alias.iter().for_each(|alias| this.name(Role::Alias, alias));
            });
        }
    }

    fn binding(&mut self, branch: &UseTree) {
        let (name, token, alias) = match branch {
            UseTree::Name(it) => (label(&it.ident), it.ident.span(), None),
            UseTree::Rename(it) => (label(&it.ident), it.ident.span(), Some(&it.rename)),
            UseTree::Glob(it) => ("*".into(), it.star_token.span, None),
            UseTree::Path(_) | UseTree::Group(_) => return,
        };
        self.node(Role::Item, Kind::Binding, &name, token, |this| {
            alias.iter().for_each(|alias| this.name(Role::Alias, alias));
        });
    }
}

fn flatten<'a>(tree: &'a UseTree, branches: &mut Vec<&'a UseTree>) {
    match tree {
        UseTree::Group(group) => group.items.iter().for_each(|tree| flatten(tree, branches)),
        other => branches.push(other),
    }
}

fn type_name(ty: &Type) -> String {
    match ty {
        Type::Path(it) => it.path.segments.last().map(|it| label(&it.ident)).unwrap_or_default(),
        Type::Reference(it) => type_name(&it.elem),
        _ => String::new(),
    }
}
