//! Expressions.

use pawl_syntax::{Kind, Node, Role};

use super::value::{Level, Scope};
use super::{Call, Evaluator, Object, Site, Value, Work};
use crate::signs::Family;

impl<'a> Evaluator<'a> {
    pub(crate) fn evaluate(&mut self, site: Site<'a>) -> Value<'a> {
        self.step(|this| this.expression(site)).unwrap_or(Value::Unknown)
    }

    /// The value of the child that plays `role`; null if there is none.
    pub(crate) fn child(&mut self, site: Site<'a>, role: Role) -> Value<'a> {
        site.node.child(role).map_or(Value::Null, |node| self.evaluate(site.at(node)))
    }

    /// The value at `site`, with all work done.
    pub(crate) fn resolve(&mut self, site: Site<'a>) -> Value<'a> {
        let value = self.evaluate(site);
        self.force(value)
    }

    fn expression(&mut self, site: Site<'a>) -> Value<'a> {
        let node = site.node;
        match node.kind() {
            Kind::Name => self.look_up(site.scope, node.label()),
            Kind::String => Value::Str(node.label()),
            Kind::Number => {
                node.label().replace('_', "").parse().map_or(Value::Unknown, Value::Int)
            }
            Kind::Bool => Value::Bool(node.label() == "true"),
            Kind::Null => Value::Null,
            Kind::Template => node.items().fold(Value::Str(""), |text, part| {
                let part = self.evaluate(site.at(part));
                self.binary("+", text, part)
            }),
            Kind::Member => {
                let owner = self.child(site, Role::Value);
                self.member(owner, node.label(), site)
            }
            Kind::Index => self.subscript(site),
            Kind::Call => {
                let call = self.call_at(site);
                self.call(call)
            }
            Kind::List => self.list_literal(site),
            Kind::Map => self.map_literal(site),
            Kind::Function | Kind::Class => self.definition(site, None),
            Kind::Assign => self.assignment(site),
            Kind::Binary => self.operation(site),
            Kind::Unary => self.unary(site),
            Kind::If if node.child(Role::Body).is_some_and(|it| !it.is(Kind::Block)) => {
                self.ternary(site)
            }
            Kind::If | Kind::Block | Kind::Match | Kind::Loop => self.value_of_statement(site),
            Kind::Cast | Kind::Spread => self.child(site, Role::Value),
            Kind::Comprehension if self.context.is_idle => self.later(Work::Expression(site)),
            Kind::Comprehension => self.comprehension(site),
            Kind::Return => self.yielded(site),
            Kind::Other if node.label() == "regex" => {
                let literal = node.items().next().map_or("", Node::label);
                Value::Regex(
                    literal.rsplit_once('/').and_then(|it| it.0.get(1..)).unwrap_or_default(),
                )
            }
            Kind::Other if node.label() == "," => {
                node.items().fold(Value::Null, |_, it| self.evaluate(site.at(it)))
            }
            _ => Value::Unknown,
        }
    }

    fn yielded(&mut self, site: Site<'a>) -> Value<'a> {
        let values = self.spread(site, Role::Value);
        // Compilers write `yield` for `await`.
        if site.family() != Family::Python {
            return values.first().copied().unwrap_or(Value::Null);
        }
        self.frame.yields.extend(values);
        Value::Unknown
    }

    fn subscript(&mut self, site: Site<'a>) -> Value<'a> {
        let owner = self.child(site, Role::Value);
        match (owner, site.node.child(Role::Argument)) {
            // `Annotated[int, Depends(f)]` keeps its parts, as a call would.
            (Value::External(name), _) if name.ends_with("Annotated") => {
                let parts = site
                    .node
                    .all(Role::Argument)
                    .map(|it| self.later(Work::Expression(site.at(it))));
                Value::Call(self.keep_call(Call::new(owner, parts.collect(), site)))
            }
            (Value::External(name), _) if name.contains("env") || name.contains("settings") => {
                Value::Unknown
            }
            (Value::External(_) | Value::Class(_) | Value::Function(_), _)
                if site.family() != Family::Script =>
            {
                owner
            }
            (Value::External(_) | Value::Class(_), _)
                if matches!(site.node.role(), Role::Type | Role::Base) =>
            {
                owner
            }
            (_, Some(key)) => {
                let key = self.evaluate(site.at(key));
                self.index(owner, key, site)
            }
            _ => Value::Unknown,
        }
    }

    /// The callee and the arguments of the call at `site`.
    pub(crate) fn call_at(&mut self, site: Site<'a>) -> Call<'a> {
        let callee = self.child(site, Role::Callee);
        let mut call = Call::new(callee, self.spread(site, Role::Argument), site);
        for node in site.node.all(Role::Argument) {
            if node.is(Kind::Pair) {
                call.keywords.push((node.label(), self.child(site.at(node), Role::Value)));
            } else if is_keyword_spread(node)
                && let Value::Object(object) = self.resolve(site.at(node))
            {
                call.keywords.extend(object.entries());
            }
        }
        call
    }

    /// The values of the children that play `role`, with spreads unpacked and keywords left out.
    fn spread(&mut self, site: Site<'a>, role: Role) -> Vec<Value<'a>> {
        let mut values = Vec::new();
        for node in site.node.all(role).filter(|&it| !it.is(Kind::Pair) && !is_keyword_spread(it)) {
            let value = self.evaluate(site.at(node));
            if node.is(Kind::Spread) {
                values.extend(self.items(value));
            } else {
                values.push(value);
            }
        }
        values
    }

    /// Whether a literal would have to open other files that nobody may need.
    fn may_wait(&self, literal: Node<'a>) -> bool {
        self.context.is_idle
            && literal.items().any(|it| it.is(Kind::Spread) || it.child(Role::Target).is_some())
    }

    fn list_literal(&mut self, site: Site<'a>) -> Value<'a> {
        if self.may_wait(site.node) {
            return self.later(Work::Expression(site));
        }
        let items = self.spread(site, Role::Item);
        // Go may give a struct's fields in order.
        if let Some(class) = self.class_of_literal(site) {
            let object = self.dict(super::class::field_names(class.site.node).zip(items));
            object.class.set(Some(class));
            return Value::Object(object);
        }
        self.list(items)
    }

    fn class_of_literal(&mut self, literal: Site<'a>) -> Option<&'a super::Definition<'a>> {
        // Go leaves out the type of each element in `[]T{{…}}`.
        let outer = || {
            literal.node.parent().filter(|it| it.is(Kind::List))?.child(Role::Type)?.items().last()
        };
        let ty = literal.node.child(Role::Type).or_else(outer)?;
        if let Value::Class(class) = self.resolve(literal.at(ty)) { Some(class) } else { None }
    }

    fn map_literal(&mut self, site: Site<'a>) -> Value<'a> {
        if self.may_wait(site.node) {
            return self.later(Work::Expression(site));
        }
        let object = self.object();
        site.node.items().for_each(|item| self.add_entry(object, site.at(item)));
        object.class.set(self.class_of_literal(site));
        if let Value::External(name) = self.child(site, Role::Type) {
            // A literal of a package's type is much like a call into that package.
            let keywords = object.entries();
            let call = Call { keywords, ..Call::new(Value::External(name), Vec::new(), site) };
            return self.call(call);
        }
        Value::Object(object)
    }

    fn add_entry(&mut self, object: &'a Object<'a>, entry: Site<'a>) {
        let value = self.child(entry, Role::Value);
        if entry.node.is(Kind::Spread) {
            return self.copy_fields(object, value);
        }
        let key = entry.node.child(Role::Target).map(|key| self.resolve(entry.at(key)));
        self.set_member(
            Value::Object(object),
            key.unwrap_or(Value::Str(entry.node.label())),
            value,
        );
    }

    pub(super) fn copy_fields(&mut self, object: &'a Object<'a>, source: Value<'a>) {
        match self.force(source) {
            Value::Object(source) => {
                let (entries, fallbacks) = (source.entries(), source.fallbacks.borrow().clone());
                self.steps += entries.len() + fallbacks.len();
                object.fields.borrow_mut().extend(entries);
                object.fallbacks.borrow_mut().extend(fallbacks);
            }
            source if source.is_opaque() => object.fallbacks.borrow_mut().push(Value::Unknown),
            _ => {}
        }
    }

    fn comprehension(&mut self, site: Site<'a>) -> Value<'a> {
        let scope = self.scope(site.scope, Level::Block);
        let Some(element) = site.node.value() else { return Value::Unknown };
        let clauses: Vec<_> = site.node.items().collect();
        let (object, mut items) = (self.object(), Vec::new());
        self.each_turn(scope, &clauses, &mut |this| match element.kind() {
            Kind::Pair => this.add_entry(object, Site { node: element, scope }),
            _ => items.push(this.evaluate(Site { node: element, scope })),
        });
        if element.is(Kind::Pair) { Value::Object(object) } else { self.list(items) }
    }

    fn each_turn(
        &mut self,
        scope: &'a Scope<'a>,
        clauses: &[Node<'a>],
        turn: &mut dyn FnMut(&mut Self),
    ) {
        let Some((&node, rest)) = clauses.split_first() else { return turn(self) };
        let clause = Site { node, scope };
        let collection = self.child(clause, Role::Value);
        for item in self.items(collection) {
            node.all(Role::Target).for_each(|target| self.assign(clause.at(target), item, true));
            if node
                .all(Role::Condition)
                .all(|it| self.resolve(clause.at(it)).truth() != Some(false))
            {
                self.step(|this| this.each_turn(scope, rest, turn));
            }
        }
    }

    fn operation(&mut self, site: Site<'a>) -> Value<'a> {
        let (operator, mut operands) = (site.node.label(), site.node.items());
        let mut next = |this: &mut Self| {
            operands.next().map_or(Value::Unknown, |it| this.evaluate(site.at(it)))
        };
        let left = next(self);
        match (operator, left.truth()) {
            ("&&", Some(false)) | ("||", Some(true)) => left,
            ("&&" | "||", Some(_)) => next(self),
            _ => {
                let right = next(self);
                self.either(operator, left, right)
            }
        }
    }

    fn ternary(&mut self, site: Site<'a>) -> Value<'a> {
        let condition = self.child(site, Role::Condition);
        match condition.truth() {
            Some(holds) => self.child(site, if holds { Role::Body } else { Role::Else }),
            None => {
                let (then, otherwise) =
                    (self.child(site, Role::Body), self.child(site, Role::Else));
                self.choose(condition, then, otherwise)
            }
        }
    }

    fn unary(&mut self, site: Site<'a>) -> Value<'a> {
        let operand = self.child(site, Role::Value);
        match site.node.label() {
            operator @ ("!" | "typeof") => self.binary(operator, operand, Value::Null),
            "-" => self.binary("-", Value::Int(0), operand),
            operator @ ("++" | "--") => {
                let next = self.binary(&operator[1..], operand, Value::Int(1));
                site.node
                    .value()
                    .into_iter()
                    .for_each(|target| self.assign(site.at(target), next, false));
                operand
            }
            "&" | "*" => operand,
            "void" => Value::Null,
            _ => Value::Unknown,
        }
    }
}

fn is_keyword_spread(node: Node<'_>) -> bool {
    node.is(Kind::Spread) && node.label() == "**"
}
