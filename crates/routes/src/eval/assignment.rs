//! Assignments, and which scope a variable lives in.

use pawl_syntax::{Flags, Kind, Role};

use super::value::{Level, Scope};
use super::{Evaluator, Object, Site, Value, Work};
use crate::detail::dependency;
use crate::signs::Family;

impl<'a> Evaluator<'a> {
    pub(super) fn assignment(&mut self, site: Site<'a>) -> Value<'a> {
        let node = site.node;
        let mut value = match (node.value(), node.child(Role::Type)) {
            (Some(value), _) if node.has(Flags::TYPE_ONLY) => {
                self.later(Work::Expression(site.at(value)))
            }
            (Some(value), _) => self.evaluate(site.at(value)),
            (None, _) if site.family() == Family::Python => return Value::Null,
            (None, Some(ty)) if site.family() == Family::Go => self.zero(site.at(ty)),
            (None, _) => Value::Null,
        };
        // A pattern of `if let` may not match.
        let result = if node.role() == Role::Condition && node.has(Flags::DECLARES) {
            Value::Unknown
        } else {
            value
        };
        for target in node.all(Role::Target) {
            if let Some(operator) =
                node.label().strip_suffix('=').filter(|it| !matches!(*it, "" | ":"))
            {
                let old = self.evaluate(site.at(target));
                value = self.combine(operator, old, value);
            }
            self.assign(site.at(target), value, node.has(Flags::DECLARES));
            if node.has(Flags::EXPORTED) {
                target
                    .find(Kind::Name)
                    .for_each(|name| self.export(site.scope, name.label(), name.label()));
            }
        }
        result
    }

    /// Puts `value` into a name, a member or a pattern.
    pub(super) fn assign(&mut self, target: Site<'a>, value: Value<'a>, declares: bool) {
        let node = target.node;
        match node.kind() {
            Kind::Name => self.set_variable(target.scope, node.label(), value, declares),
            Kind::Member | Kind::Index => {
                let owner = self.child(target, Role::Value);
                let key = if node.is(Kind::Member) {
                    Value::Str(node.label())
                } else {
                    self.child(target, Role::Argument)
                };
                dependency::note_override(self, target, value);
                self.set_member(owner, key, value);
            }
            Kind::List => {
                for (position, item) in node.items().enumerate() {
                    let part = match value {
                        // A Go function from a package gives its result and an error as one value.
                        Value::Object(_) | Value::Call(_)
                            if position == 0 && target.family() == Family::Go =>
                        {
                            value
                        }
                        _ if item.is(Kind::Spread) => Value::Unknown,
                        _ => self.index(value, Value::Int(position as i64), target),
                    };
                    self.assign(target.at(item), part, declares);
                }
            }
            Kind::Map => {
                for item in node.items() {
                    let part = if item.is(Kind::Pair) {
                        self.member(value, item.label(), target)
                    } else {
                        value
                    };
                    item.value()
                        .into_iter()
                        .for_each(|inner| self.assign(target.at(inner), part, declares));
                }
            }
            Kind::Assign => {
                let default = self.child(target, Role::Value);
                let value = self.either("??", value, default);
                node.all(Role::Target)
                    .for_each(|inner| self.assign(target.at(inner), value, declares));
            }
            // Rust's `Some(x)`.
            Kind::Call => {
                node.arguments().for_each(|inner| self.assign(target.at(inner), value, declares));
            }
            Kind::Spread | Kind::Cast => {
                node.value().into_iter().for_each(|it| self.assign(target.at(it), value, declares));
            }
            _ => {}
        }
    }

    pub(super) fn set_variable(
        &mut self,
        scope: &'a Scope<'a>,
        name: &'a str,
        value: Value<'a>,
        declares: bool,
    ) {
        if let Some(id) = value.router() {
            self.routers[id].variable.get_or_insert(name);
        }
        let owner = || scope.outward().find(|it| it.names.get(name).is_some());
        let function = || scope.outward().find(|it| it.level != Level::Block);
        let home = match scope.module.family {
            Family::Python
                if scope.level == Level::Function
                    && scope.names.get(&format!("outer {name}")).is_some() =>
            {
                owner().or(scope.outward().last())
            }
            Family::Python => None,
            // `var` outlives its block, and doing the same for `let` is harmless if it hides nothing.
            Family::Script if declares => function().filter(|_| owner().is_none()),
            _ if declares => None,
            _ => owner(),
        };
        self.store(home.unwrap_or(scope).names, name, value);
    }

    pub(super) fn store(&mut self, names: &'a Object<'a>, name: &'a str, value: Value<'a>) {
        let before = names.set(name, value);
        if self.context.is_conditional {
            self.journal.push((names, name, before));
        }
    }
}
