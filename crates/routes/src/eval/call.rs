//! Calls: which run at once, how arguments bind, and what wraps what.

use pawl_core::words::listed;
use pawl_syntax::{Flags, Kind, Node, Role};

use super::value::{Level, Scope, State};
use super::{Call, Context, Definition, Evaluator, Site, Value, Work};
use crate::graph::Nature;
use crate::signs::{self, Family};

/// The most times that one function may be running.
const MAX_RECURSION: usize = 4;

/// Whether a function is short enough to run on the chance that it leads to set-up code.
pub(crate) fn is_small(function: Node<'_>) -> bool {
    function.child(Role::Body).is_some_and(|body| body.walk().nth(250).is_none())
}

/// A handler or router, and what was wrapped around it, outermost first.
pub(crate) struct Wrapped<'a> {
    pub(crate) inner: Value<'a>,
    pub(crate) wrappers: Vec<Value<'a>>,
}

impl<'a> Evaluator<'a> {
    /// Runs `call` if it may touch a router or is cheap, and else puts it off.
    pub(crate) fn call(&mut self, mut call: Call<'a>) -> Value<'a> {
        let is_urgent = self.is_urgent(&call);
        if is_urgent {
            call.callee = self.force(call.callee);
        }
        let call = self.keep_call(call);
        let is_due = match call.callee {
            Value::Later(_) => false,
            Value::Function(it)
                if is_urgent || it.is_set_up || call.callee.held_router(2).is_some() =>
            {
                true
            }
            Value::Function(it) => {
                let is_local = it.site.scope.level != Level::Module && it.owner.is_none();
                let is_near = is_local
                    || it.site.scope.module.is_set_up && it.site.family() != Family::Python;
                !self.context.is_idle && is_near && is_small(it.site.node)
            }
            Value::Class(it) => is_urgent || it.is_set_up,
            Value::External(name) => return self.call_external(name, call),
            Value::Method(&(Value::Str(_), _)) => !call.values().any(Value::is_later),
            _ => true,
        };
        let later = self.later(Work::Call(call));
        let Value::Later(record) = later else { return later };
        if !is_due {
            return later;
        }
        match self.run(call) {
            // A function that a call made is known by that call, as `requireRole("admin")` is.
            result @ Value::Function(made) if !made.is_set_up => {
                record.state.set(State::Done(result));
                later
            }
            result => result,
        }
    }

    /// Calls a function now, whatever it is.
    pub(crate) fn call_now(
        &mut self,
        callee: Value<'a>,
        arguments: Vec<Value<'a>>,
        site: Site<'a>,
    ) -> Value<'a> {
        self.run(self.keep_call(Call::new(callee, arguments, site)))
    }

    fn is_urgent(&mut self, call: &Call<'a>) -> bool {
        let (node, family) = (call.site.node, call.site.family());
        let name = signs::callee(node).map_or(node.label(), Node::label);
        let is_set_up = || {
            node.is(Kind::Call) && signs::is_set_up_call(node, family)
                || self.runs.names.contains(name)
                || name == "forEach"
                || matches!(call.at(0), Value::Function(callback) if callback.is_set_up)
                || matches!(name, "append" | "push" | "extend") && node.chain().len() == 2
                || matches!(call.callee.peek(), Value::Function(_))
                    && call.callee.origin().is_some()
        };
        !self.context.is_idle && call.callee.is_later() && is_set_up() || passes_router(call)
    }

    pub(super) fn run(&mut self, call: &'a Call<'a>) -> Value<'a> {
        let result = self.step(|this| this.dispatch(call)).unwrap_or(Value::Unknown);
        match default_of_setting(call) {
            Some(default) if matches!(result, Value::Unknown | Value::Call(_)) => {
                self.later(Work::Default(default))
            }
            _ => result,
        }
    }

    fn dispatch(&mut self, call: &'a Call<'a>) -> Value<'a> {
        let callee = self.force(call.callee);
        let call = if call.callee.is_later() {
            self.keep_call(Call { callee, ..call.clone() })
        } else {
            call
        };
        match callee {
            Value::Function(function) if call.site.node.has(Flags::NEW) => {
                self.construct(function, call)
            }
            Value::Function(function) => self.enter(function, call),
            Value::Class(class) => self.instantiate(class, call),
            Value::External(name) => self.run_external(name, call),
            Value::Method(&(receiver, name)) => self.call_method(receiver, name, call),
            Value::Call(first) => self.call_result(first, call),
            Value::Object(_) if let Some(callee) = self.defined_member(callee, "__call__") => {
                self.run(self.keep_call(Call { callee, ..call.clone() }))
            }
            _ => self.call_unknown(call),
        }
    }

    fn call_unknown(&mut self, call: &Call<'a>) -> Value<'a> {
        self.call_by_name(call, passes_router(call)).unwrap_or_else(|| {
            self.escape(&call.values().collect::<Vec<_>>(), true);
            Value::Unknown
        })
    }

    /// Notes that routers went to code that cannot be followed. A package is not expected to hand
    /// an app back to the repository's functions; `is_unknown` code may.
    pub(super) fn escape(&mut self, values: &[Value<'a>], is_unknown: bool) {
        for &value in values {
            let items =
                if let Value::List(items) = value { items.borrow().clone() } else { vec![value] };
            for id in items.into_iter().filter_map(|it| it.held_router(2)) {
                let router = &mut self.routers[id];
                router.has_escaped = true;
                if is_unknown
                    && router.nature != Nature::Router
                    && !self.doubts.contains(&router.framework.family)
                {
                    self.doubts.push(router.framework.family);
                }
            }
        }
    }

    fn call_method(&mut self, receiver: Value<'a>, name: &'a str, call: &'a Call<'a>) -> Value<'a> {
        if let Some(id) = receiver.router() {
            self.note_progress();
            if name == "then" {
                return self.call_now(call.at(0), vec![receiver], call.site);
            } else if matches!(name, "__init__" | "constructor") {
                return Value::Null;
            }
            if let Some(result) =
                (self.routers[id].framework.method)(self, id, receiver, name, call)
            {
                return result;
            }
            if name == crate::path::UNRESOLVED {
                self.unresolved(crate::table::Cause::Method, call.site);
            }
            self.escape(&call.arguments, false);
            // In Python it may be a decorator; elsewhere a router's methods chain.
            return if call.site.family() == Family::Python { Value::Call(call) } else { receiver };
        }
        match receiver {
            Value::Object(_) if name == "__init__" => {
                self.initialize_external(receiver, call);
                Value::Null
            }
            _ if let Some(result) = self.builtin(receiver, name, call) => result,
            Value::Call(_) | Value::Method(_) | Value::Class(_) | Value::Object(_) => {
                self.escape(&call.arguments, false);
                Value::Call(call)
            }
            _ => Value::Unknown,
        }
    }

    /// Calls what a call into a package gave.
    fn call_result(&mut self, first: &'a Call<'a>, call: &'a Call<'a>) -> Value<'a> {
        match first.callee {
            Value::Method(&(receiver, _))
                if receiver.router().is_some() && first.decorated.is_none() =>
            {
                self.run(self.keep_call(Call { decorated: Some(call.at(0)), ..first.clone() }));
                call.at(0)
            }
            Value::External("functools.partial") => {
                let arguments = [first.from(1), &call.arguments].concat();
                let keywords = [&first.keywords[..], &call.keywords].concat();
                self.run(
                    self.keep_call(Call {
                        keywords,
                        ..Call::new(first.at(0), arguments, call.site)
                    }),
                )
            }
            Value::External("functools.wraps") => call.at(0),
            Value::External("module.createRequire") => self.require(call),
            _ => {
                self.escape(&call.arguments, false);
                Value::Call(call)
            }
        }
    }

    /// JavaScript's `new` on a plain function.
    fn construct(&mut self, function: &'a Definition<'a>, call: &Call<'a>) -> Value<'a> {
        let object = self.object();
        object.fallbacks.borrow_mut().extend(function.fields.get("prototype"));
        self.enter(self.bind(function, Value::Object(object)), call).or(Value::Object(object))
    }

    /// The parameters that a caller fills.
    pub(crate) fn parameters(&self, function: &'a Definition<'a>) -> Vec<Node<'a>> {
        let takes_self = function.this.is_some()
            && matches!(function.site.family(), Family::Python | Family::Rust);
        function.site.node.all(Role::Parameter).skip(usize::from(takes_self)).collect()
    }

    pub(super) fn enter(&mut self, function: &'a Definition<'a>, call: &Call<'a>) -> Value<'a> {
        let site = function.site;
        let Some(node) = site.node.child(Role::Body) else { return Value::Unknown };
        if self.stack.iter().filter(|&&it| it == site.node).count() >= MAX_RECURSION {
            return Value::Unknown;
        }
        self.read(site);
        self.runs.call(site.key(), self.context.run);
        self.stack.push(site.node);
        let run = |this: &mut Self| {
            this.within(Context { is_idle: false, ..this.context }, |this| {
                let scope = this.method_scope(function);
                this.bind_arguments(function, call, scope);
                this.body(Site { node, scope })
            })
        };
        let holds_router = function.this.is_some_and(|it| it.held_router(1).is_some());
        let is_errand = !function.is_set_up && !holds_router && !passes_router(call);
        let result = if is_errand { self.errand(site, run) } else { self.in_full(run) };
        self.stack.pop();
        result
    }

    /// A new scope for the body of `function`, which knows what it is bound to.
    pub(crate) fn method_scope(&mut self, function: &'a Definition<'a>) -> &'a Scope<'a> {
        let site = function.site;
        let scope = self.scope(site.scope, Level::Function);
        let receiver = site.node.child(Role::Receiver);
        match (function.this, site.family()) {
            // An arrow function keeps the `this` of where it is written.
            (Some(_), Family::Script) if site.node.label().is_empty() && is_arrow(site) => {}
            (Some(this), family) => {
                let first = receiver.or(site.node.child(Role::Parameter)).map_or("", Node::label);
                scope.names.set(if family == Family::Script { "this" } else { first }, this);
                if let Some(class) = function.owner {
                    let parts = self.list(vec![this, Value::Class(class)]);
                    scope.names.set("super", self.method(parts, "super"));
                }
            }
            (None, _) => receiver
                .into_iter()
                .for_each(|it| self.bind_parameter(Site { node: it, scope }, Value::Unknown)),
        }
        scope
    }

    fn bind_arguments(
        &mut self,
        function: &'a Definition<'a>,
        call: &Call<'a>,
        scope: &'a Scope<'a>,
    ) {
        let parameters = self.parameters(function);
        if function.site.family() == Family::Script && !is_arrow(function.site) {
            scope.names.set("arguments", self.list(call.arguments.clone()));
        }
        let mut positional = call.arguments.iter().copied();
        for &node in &parameters {
            let site = Site { node, scope };
            let keyword = || call.keywords.iter().rfind(|it| it.0 == node.label()).map(|it| it.1);
            let given = match (node.has(Flags::VARIADIC), node.has(Flags::KEYWORD)) {
                (true, true) => {
                    let is_spare =
                        |it: &(&str, _)| parameters.iter().all(|other| other.label() != it.0);
                    Some(Value::Object(self.dict(call.keywords.iter().copied().filter(is_spare))))
                }
                (true, false) => Some(self.list(positional.by_ref().collect())),
                (false, true) => keyword(),
                (false, false) => positional.next().or_else(keyword),
            };
            let is_script = site.family() == Family::Script;
            let value = match given.filter(|it| !(is_script && it.is_null())) {
                None if is_script || node.value().is_some() => self.child(site, Role::Value),
                given => given.unwrap_or(Value::Unknown),
            };
            self.bind_parameter(site, value);
            if node.has(Flags::DECLARES) {
                let value = scope.names.get(node.label()).unwrap_or(value);
                self.set_member(
                    function.this.unwrap_or(Value::Unknown),
                    Value::Str(node.label()),
                    value,
                );
            }
        }
    }

    fn bind_parameter(&mut self, parameter: Site<'a>, value: Value<'a>) {
        let value = match (value, parameter.node.child(Role::Type)) {
            (Value::Unknown, Some(ty)) => self.later(Work::Instance(parameter.at(ty))),
            _ => value,
        };
        match parameter.node.child(Role::Target) {
            Some(pattern) => self.assign(parameter.at(pattern), value, true),
            None => _ = parameter.scope.names.set(parameter.node.label(), value),
        }
    }

    /// Looks through calls such as `login_required(view)` and `asyncHandler(fn)` without running
    /// them. A call with no function or router among its arguments is run.
    pub(crate) fn unwrap(&mut self, value: Value<'a>) -> Wrapped<'a> {
        let mut wrapped = Wrapped { inner: value, wrappers: Vec::new() };
        for _ in 0..16 {
            let value = self.definition_of(wrapped.inner);
            let Some((call, position)) =
                value.origin().and_then(|call| Some((call, self.wrapped_argument(call)?)))
            else {
                wrapped.inner = self.force(value);
                if wrapped.inner.origin().is_some() && value.is_later() {
                    continue;
                }
                break;
            };
            let inner = call.at(position);
            // A function that is given a router and gives one back has done its own mounting.
            if self.force(inner).router().is_some() && self.force(value).router().is_some() {
                wrapped.inner = self.force(value);
                break;
            }
            let mut rest = call.clone();
            rest.arguments.remove(position);
            wrapped.wrappers.push(if rest.values().count() > 0 {
                Value::Call(self.keep_call(rest))
            } else {
                call.callee
            });
            wrapped.inner = inner;
        }
        wrapped.inner = self.force(wrapped.inner);
        wrapped
    }

    /// Follows imports and members to the value as it was assigned, which may still be a call.
    pub(crate) fn definition_of(&mut self, mut value: Value<'a>) -> Value<'a> {
        for _ in 0..16 {
            match value {
                Value::Later(later) if !matches!(later.work, Work::Call(_)) => {
                    value = self.step(|this| this.perform(later.work)).unwrap_or(Value::Unknown);
                }
                _ => break,
            }
        }
        value
    }

    /// The position of the function or router that `call` wraps.
    fn wrapped_argument(&mut self, call: &'a Call<'a>) -> Option<usize> {
        if call.site.node.last_name() == "as_view" {
            return None;
        }
        call.arguments.iter().rposition(|&argument| {
            let found = self.definition_of(argument);
            let is_view = found.origin().is_some_and(|it| it.site.node.last_name() == "as_view");
            is_view
                || found.origin().is_some_and(|it| {
                    self.step(|this| this.wrapped_argument(it)).flatten().is_some()
                })
                || matches!(self.force(found), Value::Function(_))
                || self.force(found).router().is_some()
        })
    }
}

/// The path that a call such as `config.get("PREFIX", "/api")` falls back on.
fn default_of_setting<'a>(call: &Call<'a>) -> Option<Value<'a>> {
    let default = call.keyword("default").or(call.keyword("fallback")).or(call.at(1));
    let is_path = matches!((call.at(0), default), (Value::Str(_), Value::Str(it)) if it.is_empty() || it.starts_with('/'));
    let is_reader =
        || listed("get getenv env config str setting get_setting", call.site.node.last_name());
    (is_path && is_reader()).then_some(default)
}

fn passes_router(call: &Call<'_>) -> bool {
    call.values().any(|value| value.held_router(2).is_some())
}

fn is_arrow(function: Site<'_>) -> bool {
    let text = function.scope.module.file.text();
    let head = function.node.child(Role::Body).and_then(|it| text.get(..it.span().start as usize));
    head.is_some_and(|head| head.trim_end().trim_end_matches('(').trim_end().ends_with("=>"))
}
