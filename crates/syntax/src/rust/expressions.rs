//! Lowers Rust's statements and expressions.

use proc_macro2::Span as Token;
use syn::spanned::Spanned;
use syn::{Arm, Block, Expr, ExprCall, ExprRange, ExprStruct, Lit, Local, Stmt, UnOp};

use super::types::{generics, member};
use super::{Lowering, label, span};
use crate::{Flags, Kind, Role};

impl Lowering<'_> {
    pub(super) fn block(&mut self, role: Role, block: &Block) {
        self.node(role, Kind::Block, "", block.brace_token.span.join(), |this| {
            for (index, statement) in block.stmts.iter().enumerate() {
                let is_open = match statement {
                    Stmt::Expr(_, semicolon) => semicolon.is_none(),
                    Stmt::Macro(it) => it.semi_token.is_none(),
                    _ => false,
                };
                this.next_flags.set(Flags::TAIL, is_open && index + 1 == block.stmts.len());
                this.statement(Role::Item, statement);
            }
        });
    }

    pub(super) fn statement(&mut self, role: Role, statement: &Stmt) {
        match statement {
            Stmt::Local(local) => self.local(role, local),
            Stmt::Item(item) => self.item(role, item),
            Stmt::Expr(expression, _) => self.expression(role, expression),
            Stmt::Macro(it) => self.macro_call(role, &it.attrs, &it.mac),
        }
    }

    fn local(&mut self, role: Role, local: &Local) {
        self.node(role, Kind::Assign, "=", local.let_token.span, |this| {
            this.builder.flag(Flags::DECLARES);
            this.attributes(&local.attrs);
            this.pattern(Role::Target, &local.pat);
            if let Some(init) = &local.init {
                this.expression(Role::Value, &init.expr);
                init.diverge.iter().for_each(|(_, block)| this.expression(Role::Else, block));
            }
        });
    }

    /// Writes the body of a closure or an arm, which is always a block.
    fn body(&mut self, body: &Expr, before: Token) {
        match body {
            Expr::Block(it) => self.block(Role::Body, &it.block),
            _ => self.node(Role::Body, Kind::Block, "", before, |this| {
                this.next_flags = Flags::TAIL;
                this.expression(Role::Item, body);
            }),
        }
    }

    pub(super) fn expression(&mut self, role: Role, expression: &Expr) {
        match expression {
            Expr::Lit(it) => self.literal(role, &it.lit),
            Expr::Path(it) => self.path(role, it.qself.as_ref(), &it.path),
            Expr::Infer(it) => self.leaf(role, Kind::Name, "_", it.underscore_token.span),
            Expr::Call(it) => self.call(role, it),
            Expr::Macro(it) => self.macro_call(role, &it.attrs, &it.mac),
            Expr::Struct(it) => self.struct_literal(role, it),
            Expr::Range(it) => self.range(role, it),
            Expr::Verbatim(tokens) => self.verbatim(role, tokens),
            Expr::MethodCall(it) => {
                self.node(role, Kind::Call, "", it.paren_token.span.close(), |this| {
                    this.attributes(&it.attrs);
                    let (name, token) = (label(&it.method), it.method.span());
                    this.wrap(Role::Callee, Kind::Member, &name, token, Some(&it.receiver));
                    it.turbofish.iter().for_each(|it| this.generic_arguments(Role::Type, it));
                    it.args.iter().for_each(|it| this.expression(Role::Argument, it));
                });
            }
            Expr::Field(it) => {
                let (name, token) = member(&it.member);
                self.wrap(role, Kind::Member, &name, token, Some(&it.base));
            }
            Expr::Index(it) => {
                self.node(role, Kind::Index, "", it.bracket_token.span.close(), |this| {
                    this.expression(Role::Value, &it.expr);
                    this.expression(Role::Argument, &it.index);
                });
            }
            Expr::Array(it) => self.list(role, it.bracket_token.span.join(), &it.elems),
            Expr::Tuple(it) => self.list(role, it.paren_token.span.join(), &it.elems),
            Expr::Repeat(it) => {
                self.list(role, it.bracket_token.span.join(), [&*it.expr, &*it.len]);
            }
            Expr::Assign(it) => self.operation(role, &it.left, it.eq_token.span, &it.right),
            Expr::Binary(it) => self.operation(role, &it.left, it.op.span(), &it.right),
            Expr::Unary(it) => match it.op {
                UnOp::Not(token) => self.wrap(role, Kind::Unary, "!", token.span, Some(&it.expr)),
                UnOp::Neg(token) => self.wrap(role, Kind::Unary, "-", token.span, Some(&it.expr)),
                _ => self.through(role, it.op.span(), &it.expr),
            },
            Expr::Cast(it) => self.node(role, Kind::Cast, "", it.as_token.span, |this| {
                this.expression(Role::Value, &it.expr);
                this.ty(Role::Type, &it.ty);
            }),
            Expr::Await(it) => self.through(role, it.await_token.span, &it.base),
            Expr::Try(it) => self.through(role, it.question_token.span, &it.expr),
            Expr::Paren(it) => self.through(role, it.paren_token.span.join(), &it.expr),
            Expr::Group(it) => self.through(role, it.group_token.span, &it.expr),
            Expr::Reference(it) => self.through(role, it.and_token.span, &it.expr),
            Expr::RawAddr(it) => self.through(role, it.and_token.span, &it.expr),
            other => self.control(role, other),
        }
    }

    fn control(&mut self, role: Role, expression: &Expr) {
        match expression {
            Expr::Block(it) => self.block(role, &it.block),
            Expr::Unsafe(it) => self.block(role, &it.block),
            Expr::Const(it) => self.block(role, &it.block),
            Expr::TryBlock(it) => self.block(role, &it.block),
            Expr::Async(it) => {
                self.next_flags |= Flags::ASYNC;
                self.block(role, &it.block);
            }
            Expr::Return(it) => {
                self.wrap(role, Kind::Return, "return", it.return_token.span, it.expr.as_deref());
            }
            Expr::Yield(it) => {
                self.wrap(role, Kind::Return, "yield", it.yield_token.span, it.expr.as_deref());
            }
            Expr::Break(it) => {
                self.wrap(role, Kind::Jump, "break", it.break_token.span, it.expr.as_deref());
            }
            Expr::Continue(it) => self.leaf(role, Kind::Jump, "continue", it.continue_token.span),
            Expr::Let(it) => self.node(role, Kind::Assign, "=", it.let_token.span, |this| {
                this.builder.flag(Flags::DECLARES);
                this.pattern(Role::Target, &it.pat);
                this.expression(Role::Value, &it.expr);
            }),
            Expr::If(it) => self.node(role, Kind::If, "", it.if_token.span, |this| {
                this.expression(Role::Condition, &it.cond);
                this.block(Role::Body, &it.then_branch);
                it.else_branch.iter().for_each(|(_, branch)| this.expression(Role::Else, branch));
            }),
            Expr::ForLoop(it) => self.node(role, Kind::Loop, "for", it.for_token.span, |this| {
                this.pattern(Role::Target, &it.pat);
                this.expression(Role::Value, &it.expr);
                this.block(Role::Body, &it.body);
            }),
            Expr::While(it) => self.node(role, Kind::Loop, "while", it.while_token.span, |this| {
                this.expression(Role::Condition, &it.cond);
                this.block(Role::Body, &it.body);
            }),
            Expr::Loop(it) => self.node(role, Kind::Loop, "while", it.loop_token.span, |this| {
                this.block(Role::Body, &it.body);
            }),
            Expr::Match(it) => self.node(role, Kind::Match, "", it.match_token.span, |this| {
                this.cover(it.brace_token.span.close());
                this.expression(Role::Value, &it.expr);
                it.arms.iter().for_each(|arm| this.arm(arm));
            }),
            Expr::Closure(it) => {
                self.node(role, Kind::Function, "", it.inputs_begin.span, |this| {
                    if it.asyncness.is_some() {
                        this.builder.flag(Flags::ASYNC);
                    }
                    it.inputs.iter().for_each(|input| this.parameter(&[], input, None));
                    this.return_type(&it.output);
                    this.body(&it.body, it.inputs_end.span);
                });
            }
            _ => {}
        }
    }

    fn arm(&mut self, arm: &Arm) {
        let arrow = arm.fat_arrow_token.spans[1];
        self.node(Role::Item, Kind::Case, "", arrow, |this| {
            this.attributes(&arm.attrs);
            this.pattern(Role::Target, &arm.pat);
            this.body(&arm.body, arrow);
        });
    }

    /// Writes a node whose only child is its `Value`.
    pub(super) fn wrap(
        &mut self,
        role: Role,
        kind: Kind,
        label: &str,
        token: Token,
        value: Option<&Expr>,
    ) {
        self.node(role, kind, label, token, |this| {
            value.iter().for_each(|value| this.expression(Role::Value, value));
        });
    }

    /// Writes `inner` in the place of an expression that leaves no node.
    fn through(&mut self, role: Role, token: Token, inner: &Expr) {
        self.cover(token);
        self.expression(role, inner);
    }

    fn list<'e>(&mut self, role: Role, token: Token, items: impl IntoIterator<Item = &'e Expr>) {
        self.node(role, Kind::List, "", token, |this| {
            items.into_iter().for_each(|item| this.expression(Role::Item, item));
        });
    }

    fn operation(&mut self, role: Role, left: &Expr, token: Token, right: &Expr) {
        let operator = span(token).of(self.text);
        let assigns = operator.ends_with('=') && !matches!(operator, "==" | "!=" | "<=" | ">=");
        let (kind, first, second) = match assigns {
            true => (Kind::Assign, Role::Target, Role::Value),
            false => (Kind::Binary, Role::Item, Role::Item),
        };
        self.node(role, kind, operator, token, |this| {
            this.expression(first, left);
            this.expression(second, right);
        });
    }

    pub(super) fn range(&mut self, role: Role, range: &ExprRange) {
        let token = range.limits.span();
        let kind =
            if range.start.is_some() && range.end.is_some() { Kind::Binary } else { Kind::Other };
        self.node(role, kind, span(token).of(self.text), token, |this| {
            range.start.iter().chain(&range.end).for_each(|end| this.expression(Role::Item, end));
        });
    }

    fn call(&mut self, role: Role, call: &ExprCall) {
        self.node(role, Kind::Call, "", call.paren_token.span.close(), |this| {
            this.attributes(&call.attrs);
            this.expression(Role::Callee, &call.func);
            if let Expr::Path(callee) = &*call.func {
                generics(&callee.path).iter().for_each(|it| this.generic_arguments(Role::Type, it));
            }
            for argument in &call.args {
                // Attributes nest keyword arguments in calls, as in `all(feature = "a")`.
                if let Expr::Assign(pair) = argument
                    && let Expr::Path(key) = &*pair.left
                    && let Some(key) = key.path.get_ident()
                {
                    let value = Some(&*pair.right);
                    this.wrap(Role::Argument, Kind::Pair, &label(key), key.span(), value);
                } else {
                    this.expression(Role::Argument, argument);
                }
            }
        });
    }

    fn struct_literal(&mut self, role: Role, literal: &ExprStruct) {
        self.node(role, Kind::Map, "", literal.brace_token.span.close(), |this| {
            this.type_path(Role::Type, literal.qself.as_ref(), &literal.path);
            for field in &literal.fields {
                let (key, token) = member(&field.member);
                this.wrap(Role::Item, Kind::Pair, &key, token, Some(&field.expr));
            }
            if let Some(dots) = literal.dot2_token {
                this.wrap(Role::Item, Kind::Spread, "..", dots.spans[0], literal.rest.as_deref());
            }
        });
    }

    pub(super) fn literal(&mut self, role: Role, literal: &Lit) {
        let token = literal.span();
        let (kind, value) = match literal {
            Lit::Str(it) => (Kind::String, it.value()),
            Lit::ByteStr(it) => (Kind::String, String::from_utf8_lossy(&it.value()).into()),
            Lit::CStr(it) => (Kind::String, it.value().to_string_lossy().into()),
            Lit::Char(it) => (Kind::String, it.value().into()),
            Lit::Bool(it) => (Kind::Bool, it.value.to_string()),
            _ => (Kind::Number, span(token).of(self.text).into()),
        };
        self.leaf(role, kind, &value, token);
    }
}
