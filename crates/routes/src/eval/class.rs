//! Definitions: functions, classes, their members and their instances.

use std::cell::{Cell, RefCell};

use pawl_syntax::{Flags, Kind, Node, Role};

use super::value::{Level, Scope};
use super::{Call, Context, Definition, Evaluator, Object, Site, Value, Work};
use crate::signs::{self, Family};

/// The most classes in one line of inheritance.
const MAX_ANCESTORS: usize = 64;

impl<'a> Evaluator<'a> {
    /// Runs the declaration of a function, a class or a Rust module.
    pub(super) fn define(&mut self, site: Site<'a>) {
        let (node, name) = (site.node, site.node.label());
        let receiver = node.child(Role::Receiver).and_then(|it| it.child(Role::Type));
        match site.family() {
            _ if node.is(Kind::Module) => self.declare_module(site),
            // Go and Rust write methods apart from their type.
            Family::Go if let Some(ty) = receiver => {
                self.define_method(ty.value().unwrap_or(ty).label(), site);
            }
            Family::Rust if node.has(Flags::EXTENDS) => {
                let scope = self.scope(site.scope, Level::Block);
                scope.names.set("Self", self.later(Work::Name(site.scope, name)));
                node.items()
                    .for_each(|member| self.define_method(name, Site { node: member, scope }));
            }
            _ => {
                let value = self.definition(site, None);
                self.set_variable(home(site.scope), name, value, true);
                if node.has(Flags::DEFAULT) {
                    self.export(site.scope, "default", name);
                } else if node.has(Flags::EXPORTED) {
                    self.export(site.scope, name, name);
                }
            }
        }
    }

    fn define_method(&mut self, class: &str, site: Site<'a>) {
        let name = site.node.child(Role::Target).unwrap_or(site.node).label();
        let value = match site.node.value() {
            Some(constant) => self.later(Work::Expression(site.at(constant))),
            None => self.definition(site, None),
        };
        self.modules
            .methods
            .entry(self.keep(&[class, ".", name].concat()))
            .or_default()
            .push((site, value));
    }

    pub(super) fn definition(
        &mut self,
        site: Site<'a>,
        owner: Option<&'a Definition<'a>>,
    ) -> Value<'a> {
        let (node, module) = (site.node, site.scope.module);
        let definition = &*self.heap.definitions.alloc(Definition {
            site,
            is_set_up: module.is_set_up && signs::is_set_up(node, module.family),
            fields: self.object(),
            decorators: RefCell::default(),
            this: None,
            owner,
            bases: RefCell::default(),
            instance: Cell::default(),
        });
        if node.is(Kind::Class) && module.is_set_up {
            self.classes.push(definition);
        }
        if node.is(Kind::Class) && definition.is_set_up {
            self.bases(definition);
        } else if definition.is_set_up {
            self.runs.define(definition, self.context.run);
        }
        let value = if node.is(Kind::Class) {
            Value::Class(definition)
        } else {
            Value::Function(definition)
        };
        let decorators: Vec<_> =
            node.all(Role::Decorator).filter(|_| module.family != Family::Rust).collect();
        decorators
            .into_iter()
            .rev()
            .fold(value, |value, decorator| self.decorate(value, site.at(decorator)))
    }

    /// Applies a decorator. The definition stays what it is, and notes what wraps it from here on.
    fn decorate(&mut self, value: Value<'a>, site: Site<'a>) -> Value<'a> {
        let decorator = self.evaluate(site);
        if site.family() == Family::Python && !self.context.is_idle {
            self.call(Call::new(decorator, vec![value], site));
        }
        let (Value::Function(inner) | Value::Class(inner)) = value else { return value };
        let is_function = matches!(value, Value::Function(_));
        let outer = if is_function { self.heap.definitions.alloc(inner.clone()) } else { inner };
        outer.decorators.borrow_mut().push(decorator);
        if is_function { Value::Function(outer) } else { value }
    }

    /// A class's bases. The first call runs its body.
    pub(crate) fn bases(&mut self, class: &'a Definition<'a>) -> Vec<Value<'a>> {
        if let Some(bases) = &*class.bases.borrow() {
            return bases.clone();
        }
        let site = class.site;
        let bases: Vec<_> =
            site.node.all(Role::Base).map(|it| self.later(Work::Expression(site.at(it)))).collect();
        class.bases.replace(Some(bases.clone()));
        let scope = Scope {
            names: class.fields,
            parent: Some(site.scope),
            level: Level::Class,
            ..*site.scope
        };
        let scope = &*self.heap.scopes.alloc(scope);
        let context = Context { is_idle: !class.is_set_up, is_conditional: false, ..self.context };
        self.within(context, |this| {
            this.bounded(site, |this| {
                site.node.items().for_each(|node| this.define_member(class, Site { node, scope }));
            });
        });
        bases
    }

    fn define_member(&mut self, class: &'a Definition<'a>, site: Site<'a>) {
        let node = site.node;
        let is_python = site.family() == Family::Python;
        match node.kind() {
            // A signature, or a setter, would hide the method or getter of its name.
            Kind::Function if node.child(Role::Body).is_none() => {}
            Kind::Function
                if node.has(Flags::ACCESSOR) && node.child(Role::Parameter).is_some() => {}
            Kind::Function if has_decorator(node, "setter") => {}
            Kind::Function => {
                _ = class.fields.set(node.label(), self.definition(site, Some(class)));
            }
            Kind::Assign
                if !is_python
                    && !node.has(Flags::STATIC)
                    && !class.site.node.has(Flags::EXTENDS) => {}
            Kind::Assign if !is_python => {
                let scope = self.scope(site.scope, Level::Block);
                scope.names.set("this", Value::Class(class));
                let value = node.value().map_or(Value::Unknown, |node| {
                    self.later(Work::Expression(Site { node, scope }))
                });
                node.all(Role::Target).for_each(|name| _ = class.fields.set(name.label(), value));
            }
            _ => _ = self.execute(site),
        }
    }

    /// A class and all that it inherits from, nearest first. Those of packages are external names.
    pub(crate) fn ancestry(&mut self, class: &'a Definition<'a>) -> Vec<Value<'a>> {
        let (mut line, mut waiting) = (Vec::new(), vec![Value::Class(class)]);
        for _ in 0..MAX_ANCESTORS {
            let Some(next) = waiting.pop() else { break };
            let next = self.force(next);
            if let Value::Class(class) = next {
                // A base that two classes share comes after both.
                line.retain(|&it: &Value<'a>| it.equals(next) != Some(true));
                let bases = self.bases(class).into_iter().zip(class.site.node.all(Role::Base));
                let bases: Vec<_> =
                    bases.filter(|(_, node)| !node.is(Kind::Pair)).map(|it| it.0).collect();
                waiting.extend(bases.into_iter().rev());
            }
            line.push(next);
        }
        line
    }

    /// The member `name` of `class` or its bases, as `owner` sees it.
    pub(super) fn class_member(
        &mut self,
        class: &'a Definition<'a>,
        owner: Value<'a>,
        name: &'a str,
    ) -> Option<Value<'a>> {
        let found =
            self.own_member(class, name).or_else(|| self.inherited_member(class, class, name))?;
        Some(self.as_seen_by(found, owner, class))
    }

    fn own_member(&mut self, class: &'a Definition<'a>, name: &'a str) -> Option<Value<'a>> {
        self.bases(class);
        if matches!(class.site.family(), Family::Python | Family::Script) {
            return class.fields.get(name);
        }
        self.reads.names.extend([class.name(), name]);
        let methods = self.modules.methods.get(&*[class.name(), ".", name].concat())?;
        let folder = |site: Site<'a>| pawl_index::paths::folder(site.path());
        let near = methods.iter().find(|it| it.0.path() == class.site.path());
        near.or(methods.iter().find(|it| folder(it.0) == folder(class.site))).map(|it| it.1)
    }

    /// The member that the ancestors of `class` give it, from after `start`.
    pub(super) fn inherited_member(
        &mut self,
        class: &'a Definition<'a>,
        start: &'a Definition<'a>,
        name: &'a str,
    ) -> Option<Value<'a>> {
        let is_start = |it: &Value<'a>| it.equals(Value::Class(start)) == Some(true);
        let mut later = self.ancestry(class).into_iter().skip_while(|it| !is_start(it)).skip(1);
        later.find_map(
            |it| if let Value::Class(base) = it { self.own_member(base, name) } else { None },
        )
    }

    pub(super) fn as_seen_by(
        &mut self,
        member: Value<'a>,
        owner: Value<'a>,
        class: &'a Definition<'a>,
    ) -> Value<'a> {
        let Value::Function(function) = member else { return member };
        let (bound, node) = (self.bound_member(function, owner, class), function.site.node);
        let is_property = node.has(Flags::ACCESSOR)
            || node.all(Role::Decorator).any(|it| it.last_name().ends_with("property"));
        if is_property { self.read_property(bound) } else { Value::Function(bound) }
    }

    pub(super) fn bound_member(
        &self,
        function: &'a Definition<'a>,
        owner: Value<'a>,
        class: &'a Definition<'a>,
    ) -> &'a Definition<'a> {
        let node = function.site.node;
        match (function.site.family(), owner) {
            _ if has_decorator(node, "staticmethod") => function,
            _ if has_decorator(node, "classmethod") || has_decorator(node, "classonlymethod") => {
                self.bind(function, Value::Class(class))
            }
            (Family::Python | Family::Rust | Family::Go, Value::Class(_)) => function,
            _ => self.bind(function, owner),
        }
    }

    pub(super) fn bind(&self, function: &'a Definition<'a>, this: Value<'a>) -> &'a Definition<'a> {
        self.heap.definitions.alloc(Definition { this: Some(this), ..function.clone() })
    }

    pub(super) fn constructor(&mut self, class: &'a Definition<'a>) -> Option<&'a Definition<'a>> {
        let name = if class.site.family() == Family::Python { "__init__" } else { "constructor" };
        match self.own_member(class, name).or_else(|| self.inherited_member(class, class, name)) {
            Some(Value::Function(constructor)) => Some(constructor),
            _ => None,
        }
    }

    pub(super) fn instantiate(&mut self, class: &'a Definition<'a>, call: &Call<'a>) -> Value<'a> {
        let object = self.object();
        let instance = Value::Object(object);
        object.class.set(Some(class));
        class.instance.set(Some((instance, self.context.run)));
        let ancestry = self.ancestry(class).into_iter().rev();
        let classes: Vec<_> = ancestry
            .filter_map(|it| if let Value::Class(it) = it { Some(it) } else { None })
            .collect();
        let constructor = self.constructor(class);
        if constructor.is_none() {
            self.initialize_external(instance, call);
            // A dataclass, a model or a tuple takes its fields as arguments.
            let names = classes.iter().flat_map(|it| field_names(it.site.node));
            let fields =
                names.zip(call.arguments.iter().copied()).chain(call.keywords.iter().copied());
            object.fields.borrow_mut().extend(fields.filter(|_| object.router.get().is_none()));
        }
        if class.site.family() == Family::Script {
            classes.iter().for_each(|it| self.initialize_fields(it, object));
        }
        if let Some(constructor) = constructor {
            self.enter(self.bind(constructor, instance), call);
        } else if let Some(hook @ Value::Function(_)) =
            self.class_member(class, instance, "__post_init__")
        {
            self.call(Call::new(hook, Vec::new(), call.site));
        }
        instance
    }

    fn initialize_fields(&mut self, class: &'a Definition<'a>, object: &'a Object<'a>) {
        let scope = self.scope(class.site.scope, Level::Function);
        scope.names.set("this", Value::Object(object));
        for field in
            class.site.node.items().filter(|it| it.is(Kind::Assign) && !it.has(Flags::STATIC))
        {
            if let (Some(name), Some(node)) = (field.child(Role::Target), field.value()) {
                let value = self.evaluate(Site { node, scope });
                self.set_member(Value::Object(object), Value::Str(name.label()), value);
            }
        }
    }

    /// Runs the constructor of a package's class that `instance` inherits from. If that is a
    /// router's, the instance becomes that router.
    pub(super) fn initialize_external(&mut self, instance: Value<'a>, call: &Call<'a>) {
        let Value::Object(object) = instance else { return };
        for base in object.class.get().map(|class| self.ancestry(class)).unwrap_or_default() {
            if let (Value::External(name), None) = (base, object.router.get()) {
                let call = self.keep_call(Call { callee: base, ..call.clone() });
                object.router.set(self.call_framework(name, call).and_then(Value::router));
            }
        }
    }

    /// An instance of which only the class is known.
    pub(super) fn blank_instance(&mut self, class: &'a Definition<'a>) -> Value<'a> {
        let object = self.object();
        object.class.set(Some(class));
        object.fallbacks.borrow_mut().push(Value::Unknown);
        Value::Object(object)
    }

    pub(super) fn instance_of_type(&mut self, ty: Site<'a>) -> Value<'a> {
        match self.resolve(ty) {
            // Which type stands behind an interface is not known.
            Value::Class(class) if !class.site.node.has(Flags::TYPE_ONLY) => {
                self.blank_instance(class)
            }
            _ => Value::Unknown,
        }
    }

    /// What a Go variable of this type holds before it is assigned.
    pub(super) fn zero(&mut self, ty: Site<'a>) -> Value<'a> {
        match ty.node.label() {
            "slice" => self.list(Vec::new()),
            _ => self.later(Work::Instance(ty)),
        }
    }

    /// A field that `object` has by its type alone, or through a struct that Go embeds.
    pub(super) fn declared_field(
        &mut self,
        class: &'a Definition<'a>,
        object: &'a Object<'a>,
        name: &'a str,
    ) -> Option<Value<'a>> {
        let site = class.site;
        let is_named =
            |it: &Node<'a>| it.child(Role::Target).is_some_and(|target| target.label() == name);
        if let Some(ty) = site.node.items().find(is_named).and_then(|it| it.child(Role::Type)) {
            let is_blank = !object.fallbacks.borrow().is_empty();
            let router = is_blank.then(|| self.assumed_router(site.at(ty))).flatten();
            let value = router.unwrap_or_else(|| self.zero(site.at(ty)));
            object.set(name, value);
            return Some(value);
        }
        let mut embedded = site.node.all(Role::Base).filter(|_| site.family() == Family::Go);
        embedded.find_map(|base| {
            let inner = object.get(base.label())?;
            let inner = self.force(inner);
            let found = self.step(|this| this.defined_member(inner, name))?;
            found.or(inner.router().map(|_| self.method(inner, name)))
        })
    }
}

/// Where a top-level name goes. The files of a Go package share their names, but not their imports.
pub(super) fn home<'a>(scope: &'a Scope<'a>) -> &'a Scope<'a> {
    scope.parent.filter(|_| scope.level == Level::Module).unwrap_or(scope)
}

fn has_decorator(function: Node<'_>, name: &str) -> bool {
    function.all(Role::Decorator).any(|it| it.last_name() == name)
}

/// The names of the fields that a class declares with a type, in order.
pub(super) fn field_names(class: Node<'_>) -> impl Iterator<Item = &str> {
    let fields = class.items().filter(|it| it.is(Kind::Assign) && it.child(Role::Type).is_some());
    fields.flat_map(|it| it.all(Role::Target)).flat_map(|it| it.find(Kind::Name)).map(Node::label)
}
