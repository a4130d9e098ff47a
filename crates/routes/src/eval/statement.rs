//! Statements, and what happens to variables when a branch may or may not run.

use pawl_syntax::{Flags, Kind, Node, Role};

use super::value::Level;
use super::{Context, Evaluator, Object, Site, Value};
use crate::signs::Family;

/// How a statement ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Next,
    Continue,
    Break,
    /// By `return` or `throw`.
    Leave,
}

/// The function that is running.
#[derive(Default)]
pub(super) struct Frame<'a> {
    /// Each `return` that was reached, after the condition under which it was.
    pub(super) returns: Vec<(Value<'a>, Value<'a>)>,
    pub(super) yields: Vec<Value<'a>>,
    /// The value of the last block that had one.
    tail: Option<Value<'a>>,
}

/// A variable, and what it holds.
type Assigned<'a> = (&'a Object<'a>, &'a str, Value<'a>);

impl<'a> Evaluator<'a> {
    /// Runs a function's body, and gives what it returns.
    pub(super) fn body(&mut self, body: Site<'a>) -> Value<'a> {
        let outer = std::mem::take(&mut self.frame);
        let flow = self.statements(body);
        let Frame { mut returns, yields, tail } = std::mem::replace(&mut self.frame, outer);
        if !yields.is_empty() {
            return self.list(yields);
        }
        let last = match flow {
            Flow::Leave => returns.pop().map_or(Value::Unknown, |it| it.1),
            _ => tail.unwrap_or(Value::Null),
        };
        returns
            .into_iter()
            .rev()
            .fold(last, |rest, (condition, value)| self.choose(condition, value, rest))
    }

    /// A block, `if` or `match` in the place of an expression.
    pub(super) fn value_of_statement(&mut self, site: Site<'a>) -> Value<'a> {
        self.frame.tail = None;
        self.execute(site);
        self.frame.tail.take().unwrap_or(Value::Unknown)
    }

    fn statements(&mut self, block: Site<'a>) -> Flow {
        self.hoist(block);
        for node in block.node.items() {
            let site = block.at(node);
            if node.has(Flags::TAIL) && !node.is(Kind::Return) {
                let value = self.evaluate(site);
                self.frame.tail = Some(value);
                return Flow::Next;
            }
            let flow = self.execute(site);
            if flow != Flow::Next {
                return flow;
            }
        }
        self.frame.tail = None;
        Flow::Next
    }

    /// Defines the functions of a block, which in most languages may be used above their place.
    pub(super) fn hoist(&mut self, block: Site<'a>) {
        if block.family() != Family::Python {
            for node in
                block.node.items().filter(|it| it.is(Kind::Function) && !it.label().is_empty())
            {
                self.define(block.at(node));
            }
        }
    }

    pub(super) fn execute(&mut self, site: Site<'a>) -> Flow {
        self.step(|this| this.statement(site)).unwrap_or(Flow::Leave)
    }

    fn part(&mut self, site: Site<'a>, role: Role) -> Flow {
        site.node.child(role).map_or(Flow::Next, |node| self.execute(site.at(node)))
    }

    /// `site`, in a scope of its own where the language gives a block one.
    fn inner(&self, site: Site<'a>) -> Site<'a> {
        if site.family() == Family::Python {
            site
        } else {
            Site { scope: self.scope(site.scope, Level::Block), ..site }
        }
    }

    fn statement(&mut self, site: Site<'a>) -> Flow {
        let node = site.node;
        match node.kind() {
            Kind::Block => return self.statements(self.inner(site)),
            Kind::If => return self.conditional(self.inner(site)),
            Kind::Loop => return self.repeat(self.inner(site)),
            Kind::Match => return self.cases(self.inner(site)),
            Kind::Return if node.label() == "return" => {
                let value = self.child(site, Role::Value);
                self.frame.returns.push((Value::Bool(true), value));
                return Flow::Leave;
            }
            Kind::Throw => return Flow::Leave,
            Kind::Jump if node.label() == "continue" => return Flow::Continue,
            Kind::Jump if node.label() == "break" => return Flow::Break,
            // Set-up code catches what may be missing, and is read as if nothing were.
            Kind::Try => {
                let parts =
                    [Role::Body, Role::Else, Role::Finally].map(|role| self.part(site, role));
                return parts.into_iter().find(|&flow| flow != Flow::Next).unwrap_or(Flow::Next);
            }
            Kind::With => {
                node.all(Role::Value).for_each(|it| _ = self.evaluate(site.at(it)));
                return self.part(site, Role::Body);
            }
            Kind::Function if site.family() != Family::Python && !node.label().is_empty() => {}
            Kind::Function | Kind::Class | Kind::Module => self.define(site),
            Kind::Import => self.declare_import(site),
            Kind::Export => self.declare_export(site),
            Kind::Other if node.label() == "global" || node.label() == "nonlocal" => {
                node.items().for_each(|name| {
                    _ = site.scope.names.set(self.outer_mark(name.label()), Value::Null);
                });
            }
            _ => _ = self.evaluate(site),
        }
        Flow::Next
    }

    /// The key under which a Python scope notes that `name` is another scope's.
    fn outer_mark(&self, name: &str) -> &'a str {
        self.keep(&format!("outer {name}"))
    }

    fn conditional(&mut self, site: Site<'a>) -> Flow {
        self.part(site, Role::Setup);
        let condition = self.child(site, Role::Condition);
        match condition.truth() {
            Some(holds) => self.part(site, if holds { Role::Body } else { Role::Else }),
            None => self.fork(
                condition,
                |this| this.part(site, Role::Body),
                |this| this.part(site, Role::Else),
            ),
        }
    }

    fn cases(&mut self, site: Site<'a>) -> Flow {
        self.part(site, Role::Setup);
        let subject = self.child(site, Role::Value);
        self.first_case(site, subject, &site.node.items().collect::<Vec<_>>())
    }

    fn first_case(&mut self, site: Site<'a>, subject: Value<'a>, cases: &[Node<'a>]) -> Flow {
        let Some((&case, rest)) = cases.split_first() else { return Flow::Next };
        let mut matches = Value::Bool(case.child(Role::Target).is_none_or(|it| it.label() == "_"));
        for pattern in case.all(Role::Target) {
            let is_test = site.node.value().is_none();
            let pattern = self.evaluate(site.at(pattern));
            let is_equal = if is_test { pattern } else { self.binary("==", subject, pattern) };
            matches = if matches.truth() == Some(false) {
                is_equal
            } else {
                self.binary("||", matches, is_equal)
            };
        }
        let then = |this: &mut Self| {
            // An empty case of JavaScript falls through.
            let case = cases
                .iter()
                .find(|it| it.child(Role::Body).is_some_and(|body| body.items().next().is_some()));
            let flow = case.map_or(Flow::Next, |&case| this.part(site.at(case), Role::Body));
            if flow == Flow::Break { Flow::Next } else { flow }
        };
        let otherwise = |this: &mut Self| {
            this.step(|this| this.first_case(site, subject, rest)).unwrap_or(Flow::Next)
        };
        match matches.truth() {
            Some(true) => then(self),
            Some(false) => otherwise(self),
            None => self.fork(matches, then, otherwise),
        }
    }

    /// Runs both branches, and leaves in each variable a choice between what they assigned.
    fn fork(
        &mut self,
        condition: Value<'a>,
        then: impl FnOnce(&mut Self) -> Flow,
        otherwise: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let (first_flow, first, first_tail) = self.branch(condition, then);
        let opposite = self.binary("!", condition, Value::Null);
        let (second_flow, second, second_tail) = self.branch(opposite, otherwise);
        self.frame.tail = match (first_tail, second_tail) {
            (Some(a), Some(b)) => Some(self.choose(condition, a, b)),
            (a, b) => a.or(b),
        };
        let find = |list: &[Assigned<'a>], names, name| {
            list.iter().find(|it| std::ptr::eq(it.0, names) && it.1 == name).map(|it| it.2)
        };
        let only_second = second.iter().filter(|it| find(&first, it.0, it.1).is_none());
        for &(names, name, value) in first.iter().chain(only_second) {
            let after = |list, flow| {
                find(list, names, name).or(names.get(name)).filter(|_| flow == Flow::Next)
            };
            let merged = match (after(&first, first_flow), after(&second, second_flow)) {
                (Some(a), Some(b)) => self.choose(condition, a, b),
                (a, b) => a.or(b).unwrap_or(value),
            };
            self.store(names, name, merged);
        }
        match (first_flow, second_flow) {
            (Flow::Leave, flow) | (flow, Flow::Leave) => flow,
            (a, b) if a == b => a,
            _ => Flow::Next,
        }
    }

    /// Runs one branch, and takes back its assignments.
    fn branch(
        &mut self,
        condition: Value<'a>,
        run: impl FnOnce(&mut Self) -> Flow,
    ) -> (Flow, Vec<Assigned<'a>>, Option<Value<'a>>) {
        let (start, returns) = (self.journal.len(), self.frame.returns.len());
        let flow = self.within(Context { is_conditional: true, ..self.context }, run);
        for position in returns..self.frame.returns.len() {
            self.frame.returns[position].0 =
                self.binary("&&", condition, self.frame.returns[position].0);
        }
        let mut assigned: Vec<Assigned<'a>> = Vec::new();
        for (names, name, before) in self.journal.split_off(start).into_iter().rev() {
            self.steps += assigned.len() / 16;
            if !assigned.iter().any(|it| std::ptr::eq(it.0, names) && it.1 == name) {
                assigned.extend(names.get(name).map(|value| (names, name, value)));
            }
            if let Some(before) = before {
                names.set(name, before);
            }
        }
        (flow, assigned, self.frame.tail.take())
    }

    fn repeat(&mut self, site: Site<'a>) -> Flow {
        let Some(target) = site.node.child(Role::Target) else { return self.count(site) };
        let collection = self.child(site, Role::Value);
        if self.context.is_idle && collection.is_later() {
            return Flow::Next;
        }
        for item in self.loop_items(site, target, collection) {
            self.assign(site.at(target), item, true);
            let flow = match item {
                Value::Unknown => {
                    self.fork(item, |this| this.part(site, Role::Body), |_| Flow::Next)
                }
                _ => self.part(site, Role::Body),
            };
            match flow {
                Flow::Leave => return flow,
                Flow::Break => return Flow::Next,
                _ => {}
            }
        }
        Flow::Next
    }

    fn loop_items(
        &mut self,
        site: Site<'a>,
        target: Node<'a>,
        collection: Value<'a>,
    ) -> Vec<Value<'a>> {
        if site.family() != Family::Go && site.node.label() != "in" {
            return self.items(collection);
        }
        let pairs = self.pairs(collection).into_iter();
        pairs
            .map(
                |(key, value)| {
                    if target.is(Kind::List) { self.list(vec![key, value]) } else { key }
                },
            )
            .collect()
    }

    /// A loop with a condition runs while that is known to hold, and once if it is unknown.
    fn count(&mut self, site: Site<'a>) -> Flow {
        const MAX_TURNS: usize = 500;
        let (first, step) = (site.node.children().next(), site.node.all(Role::Setup).last());
        let start = first.filter(|it| it.role() == Role::Setup);
        start.into_iter().for_each(|it| _ = self.execute(site.at(it)));
        for _ in 0..MAX_TURNS {
            let condition = site.node.child(Role::Condition).filter(|it| !it.is(Kind::Bool));
            let condition = condition.map_or(Value::Unknown, |it| self.evaluate(site.at(it)));
            let condition = if start.is_some() && !self.context.is_idle {
                self.force(condition)
            } else {
                condition
            };
            let flow = match condition.truth() {
                Some(true) => self.part(site, Role::Body),
                Some(false) => Flow::Break,
                None => {
                    return self.fork(
                        Value::Unknown,
                        |this| this.part(site, Role::Body),
                        |_| Flow::Next,
                    );
                }
            };
            match flow {
                Flow::Leave => return flow,
                Flow::Break => break,
                _ => step
                    .filter(|_| step != start)
                    .into_iter()
                    .for_each(|it| _ = self.execute(site.at(it))),
            }
        }
        Flow::Next
    }
}
