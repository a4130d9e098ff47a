//! Python's expressions and patterns.

use ruff_python_ast::{self as ast, ArgOrKeyword, Expr, InterpolatedStringElement, Pattern};

use super::{Lowering, span};
use crate::{Flags, Kind, Role, Span};

/// The longest operand that two links of a comparison both hold. Repeating any operand would
/// double the tree at each level of nesting.
const MAX_SHARED_OPERAND: usize = 40;

impl Lowering<'_> {
    pub(super) fn optional(&mut self, role: Role, expression: Option<&Expr>) {
        if let Some(expression) = expression {
            self.expression(role, expression);
        }
    }

    pub(super) fn expressions(&mut self, role: Role, expressions: &[Expr]) {
        for expression in expressions {
            self.expression(role, expression);
        }
    }

    pub(super) fn list(&mut self, role: Role, at: Span, items: &[Expr]) {
        self.node(role, Kind::List, "", at, |this| this.expressions(Role::Item, items));
    }

    fn wrap(&mut self, role: Role, kind: Kind, label: &str, at: Span, value: &Expr) {
        self.node(role, kind, label, at, |this| this.expression(Role::Value, value));
    }

    pub(super) fn expression(&mut self, role: Role, mut expression: &Expr) {
        while let Expr::Await(it) = expression {
            expression = &it.value;
        }
        let at = span(expression);
        match expression {
            Expr::Name(it) => self.out.leaf(role, Kind::Name, &it.id, at),
            Expr::Attribute(it) => self.wrap(role, Kind::Member, &it.attr, at, &it.value),
            Expr::Call(it) => self.node(role, Kind::Call, "", at, |this| {
                this.expression(Role::Callee, &it.func);
                this.arguments(Role::Argument, &it.arguments);
            }),
            Expr::Subscript(it) => self.node(role, Kind::Index, "", at, |this| {
                this.expression(Role::Value, &it.value);
                match &*it.slice {
                    Expr::Tuple(tuple) if !tuple.parenthesized => {
                        this.expressions(Role::Argument, &tuple.elts);
                    }
                    index => this.expression(Role::Argument, index),
                }
            }),
            Expr::Slice(it) => self.node(role, Kind::Other, "slice", at, |this| {
                for bound in [&it.lower, &it.upper, &it.step] {
                    this.optional(Role::Item, bound.as_deref());
                }
            }),
            Expr::StringLiteral(it) => self.out.leaf(role, Kind::String, it.value.to_str(), at),
            Expr::BytesLiteral(it) => {
                let bytes: Vec<u8> = it.value.bytes().collect();
                self.out.leaf(role, Kind::String, &String::from_utf8_lossy(&bytes), at);
            }
            Expr::FString(it) => self.formatted(role, at, &it.value),
            Expr::TString(it) => self.node(role, Kind::Template, "", at, |this| {
                it.value.elements().for_each(|element| this.element(element));
            }),
            Expr::NumberLiteral(_) => self.out.leaf(role, Kind::Number, at.of(self.text), at),
            Expr::BooleanLiteral(it) => self.out.boolean(role, it.value, at),
            Expr::NoneLiteral(_) => self.out.leaf(role, Kind::Null, "", at),
            Expr::EllipsisLiteral(_) => self.out.leaf(role, Kind::Jump, "...", at),
            Expr::List(it) => self.list(role, at, &it.elts),
            Expr::Tuple(it) => self.list(role, at, &it.elts),
            Expr::Set(it) => self.list(role, at, &it.elts),
            Expr::Dict(it) => self.node(role, Kind::Map, "", at, |this| {
                it.items
                    .iter()
                    .for_each(|item| this.entry(Role::Item, item.key.as_ref(), &item.value));
            }),
            Expr::Starred(it) => self.wrap(role, Kind::Spread, "*", at, &it.value),
            Expr::BoolOp(it) => {
                self.chain(role, if it.op.is_and() { "&&" } else { "||" }, at, &it.values);
            }
            Expr::BinOp(it) => self.node(role, Kind::Binary, it.op.as_str(), at, |this| {
                this.expression(Role::Item, &it.left);
                this.expression(Role::Item, &it.right);
            }),
            Expr::Compare(it) => {
                self.comparison(role, at, it, it.ops.len().min(it.comparators.len()));
            }
            Expr::UnaryOp(it) => {
                let operator = if it.op.is_not() { "!" } else { it.op.as_str() };
                self.wrap(role, Kind::Unary, operator, at, &it.operand);
            }
            Expr::Named(it) => self.node(role, Kind::Assign, ":=", at, |this| {
                this.expression(Role::Target, &it.target);
                this.expression(Role::Value, &it.value);
            }),
            Expr::If(it) => self.node(role, Kind::If, "", at, |this| {
                this.expression(Role::Body, &it.body);
                this.expression(Role::Condition, &it.test);
                this.expression(Role::Else, &it.orelse);
            }),
            Expr::Lambda(it) => self.node(role, Kind::Function, "", at, |this| {
                if let Some(parameters) = &it.parameters {
                    this.parameters(parameters);
                }
                this.node(Role::Body, Kind::Block, "", span(&*it.body), |this| {
                    this.expression(Role::Item, &it.body);
                    this.out.flag_first_child(Flags::TAIL);
                });
            }),
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                self.node(role, Kind::Comprehension, "", at, |this| {
                    this.expression(Role::Value, elt);
                    this.clauses(generators);
                });
            }
            Expr::DictComp(it) => self.node(role, Kind::Comprehension, "", at, |this| {
                this.entry(Role::Value, it.key.as_deref(), &it.value);
                this.clauses(&it.generators);
            }),
            Expr::Yield(it) => self.node(role, Kind::Return, "yield", at, |this| {
                this.optional(Role::Value, it.value.as_deref());
            }),
            Expr::YieldFrom(it) => self.node(role, Kind::Return, "yield", at, |this| {
                this.wrap(Role::Value, Kind::Spread, "*", span(&*it.value), &it.value);
            }),
            Expr::Await(_) | Expr::IpyEscapeCommand(_) => {}
        }
    }

    pub(super) fn arguments(&mut self, role: Role, arguments: &ast::Arguments) {
        if arguments.keywords.len() > 1 {
            self.refuse_repeats(
                "keyword argument",
                arguments.keywords.iter().filter_map(|it| it.arg.as_ref()),
            );
        }
        for argument in arguments.iter_source_order() {
            match argument {
                ArgOrKeyword::Arg(value) => self.expression(role, value),
                ArgOrKeyword::Keyword(it) => match &it.arg {
                    Some(name) => self.wrap(role, Kind::Pair, name, span(it), &it.value),
                    None => self.wrap(role, Kind::Spread, "**", span(it), &it.value),
                },
            }
        }
    }

    fn entry(&mut self, role: Role, key: Option<&Expr>, value: &Expr) {
        let Some(key) = key else { return self.wrap(role, Kind::Spread, "**", span(value), value) };
        let at = Span { start: span(key).start, end: span(value).end };
        match key {
            Expr::StringLiteral(it) => self.wrap(role, Kind::Pair, it.value.to_str(), at, value),
            Expr::NumberLiteral(_) => {
                self.wrap(role, Kind::Pair, span(key).of(self.text), at, value);
            }
            _ => self.node(role, Kind::Pair, "", at, |this| {
                this.expression(Role::Target, key);
                this.expression(Role::Value, value);
            }),
        }
    }

    fn clauses(&mut self, clauses: &[ast::Comprehension]) {
        for clause in clauses {
            self.node(Role::Item, Kind::Loop, "for", span(clause), |this| {
                this.expression(Role::Target, &clause.target);
                this.expression(Role::Value, &clause.iter);
                this.expressions(Role::Condition, &clause.ifs);
            });
        }
    }

    /// `a and b and c`, as `(a && b) && c`.
    fn chain(&mut self, role: Role, operator: &str, at: Span, operands: &[Expr]) {
        match operands {
            [] => {}
            [only] => self.expression(role, only),
            [rest @ .., last] => self.node(role, Kind::Binary, operator, at, |this| {
                let end = rest.last().map_or(at.end, |it| span(it).end);
                this.chain(Role::Item, operator, Span { end, ..at }, rest);
                this.expression(Role::Item, last);
            }),
        }
    }

    /// The first `links` links of a chain of comparisons.
    fn comparison(&mut self, role: Role, at: Span, chain: &ast::ExprCompare, links: usize) {
        let Some(last) = links.checked_sub(1) else { return self.expression(role, &chain.left) };
        let (operator, right) = (chain.ops[last].as_str(), &chain.comparators[last]);
        if last == 0 {
            return self.node(role, Kind::Binary, operator, at, |this| {
                this.expression(Role::Item, &chain.left);
                this.expression(Role::Item, right);
            });
        }
        let left = &chain.comparators[last - 1];
        self.node(role, Kind::Binary, "&&", at, |this| {
            this.comparison(Role::Item, Span { end: span(left).end, ..at }, chain, last);
            this.node(
                Role::Item,
                Kind::Binary,
                operator,
                Span { start: span(left).start, ..at },
                |this| {
                    if span(left).range().len() <= MAX_SHARED_OPERAND {
                        this.expression(Role::Item, left);
                    } else {
                        this.out.leaf(Role::Item, Kind::Other, "operand", span(left));
                    }
                    this.expression(Role::Item, right);
                },
            );
        });
    }

    fn formatted(&mut self, role: Role, at: Span, string: &ast::FStringValue) {
        if string.elements().all(InterpolatedStringElement::is_literal) {
            let mut value = String::new();
            for part in string {
                match part {
                    ast::FStringPart::Literal(it) => value.push_str(&it.value),
                    ast::FStringPart::FString(it) => {
                        value.extend(it.elements.literals().map(|it| &*it.value));
                    }
                }
            }
            return self.out.leaf(role, Kind::String, &value, at);
        }
        self.node(role, Kind::Template, "", at, |this| {
            for part in string {
                match part {
                    ast::FStringPart::Literal(it) => {
                        this.out.leaf(Role::Item, Kind::String, &it.value, span(it));
                    }
                    ast::FStringPart::FString(it) => {
                        it.elements.iter().for_each(|it| this.element(it));
                    }
                }
            }
        });
    }

    fn element(&mut self, element: &InterpolatedStringElement) {
        match element {
            InterpolatedStringElement::Literal(it) => {
                self.out.leaf(Role::Item, Kind::String, &it.value, span(it));
            }
            InterpolatedStringElement::Interpolation(it) => {
                self.expression(Role::Item, &it.expression);
                if let Some(format) = &it.format_spec {
                    self.node(Role::Setup, Kind::Template, "", span(&**format), |this| {
                        format.elements.iter().for_each(|it| this.element(it));
                    });
                }
            }
        }
    }

    pub(super) fn pattern(&mut self, role: Role, pattern: &Pattern) {
        let at = span(pattern);
        let each = |this: &mut Self, role, patterns: &[Pattern]| {
            patterns.iter().for_each(|it| this.pattern(role, it));
        };
        match pattern {
            Pattern::MatchValue(it) => self.expression(role, &it.value),
            Pattern::MatchSingleton(it) => match it.value {
                ast::Singleton::None => self.out.leaf(role, Kind::Null, "", at),
                value => self.out.boolean(role, value == ast::Singleton::True, at),
            },
            Pattern::MatchSequence(it) => {
                self.node(role, Kind::List, "", at, |this| each(this, Role::Item, &it.patterns));
            }
            Pattern::MatchMapping(it) => self.node(role, Kind::Map, "", at, |this| {
                for (key, value) in it.keys.iter().zip(&it.patterns) {
                    this.node(
                        Role::Item,
                        Kind::Pair,
                        "",
                        Span { end: span(value).end, ..span(key) },
                        |this| {
                            this.expression(Role::Target, key);
                            this.pattern(Role::Value, value);
                        },
                    );
                }
                if let Some(rest) = &it.rest {
                    this.node(Role::Item, Kind::Spread, "**", span(rest), |this| {
                        this.name(Role::Value, rest);
                    });
                }
            }),
            Pattern::MatchClass(it) => self.node(role, Kind::Other, "class pattern", at, |this| {
                this.expression(Role::Item, &it.cls);
                each(this, Role::Item, &it.arguments.patterns);
                for keyword in &it.arguments.keywords {
                    this.node(Role::Item, Kind::Pair, &keyword.attr, span(keyword), |this| {
                        this.pattern(Role::Value, &keyword.pattern);
                    });
                }
            }),
            Pattern::MatchStar(it) => self.node(role, Kind::Spread, "*", at, |this| {
                this.out.leaf(Role::Value, Kind::Name, it.name.as_deref().unwrap_or("_"), at);
            }),
            Pattern::MatchAs(it) => match (&it.pattern, &it.name) {
                (Some(inner), Some(name)) => self.node(role, Kind::Assign, "=", at, |this| {
                    this.pattern(Role::Value, inner);
                    this.name(Role::Target, name);
                }),
                (_, name) => self.out.leaf(role, Kind::Name, name.as_deref().unwrap_or("_"), at),
            },
            Pattern::MatchOr(it) if role == Role::Target => each(self, role, &it.patterns),
            Pattern::MatchOr(it) => {
                self.node(role, Kind::Other, "|", at, |this| each(this, Role::Item, &it.patterns));
            }
        }
    }
}
