//! Names, members and indexes.

use pawl_syntax::Flags;

use super::value::{Level, Scope};
use super::{Call, Evaluator, Object, Site, Value, Work};
use crate::path::UNRESOLVED;
use crate::signs::Family;

impl<'a> Evaluator<'a> {
    /// The value of a variable. A name that nothing defines is the language's own.
    pub(super) fn look_up(&mut self, scope: &'a Scope<'a>, name: &'a str) -> Value<'a> {
        // A method does not see the names of its class.
        let visible =
            scope.outward().filter(|it| it.level != Level::Class || std::ptr::eq(*it, scope));
        let mut locals = visible.take_while(|it| it.level != Level::Module);
        if let Some(value) = locals.find_map(|it| it.names.get(name)) {
            return self.settle(value);
        }
        if scope.module.family == Family::Script && super::library::is_compiler_helper(name) {
            return Value::External(name);
        }
        self.ask(scope, name);
        let mut tops = scope.outward().filter(|it| it.level == Level::Module);
        let found =
            tops.find_map(|it| it.names.get(name)).or_else(|| self.special_name(scope, name));
        let found =
            found.or_else(|| scope.outward().find_map(|it| self.in_fallbacks(it.names, name)));
        match found {
            Some(value) => self.settle(value),
            None => self.global(scope, name),
        }
    }

    /// Does now what costs nothing to do: an import of a package, or of a file that runs anyway.
    pub(super) fn settle(&mut self, value: Value<'a>) -> Value<'a> {
        let Value::Later(later) = value else { return value };
        let settled = match later.work {
            Work::Import(site, module, name) if self.is_at_hand(site, module) => {
                self.step(|this| this.import(site, module, name))
            }
            Work::Name(scope, name) => self.step(|this| this.look_up(scope, name)),
            _ => None,
        };
        settled.unwrap_or(value)
    }

    pub(crate) fn member(&mut self, owner: Value<'a>, name: &'a str, site: Site<'a>) -> Value<'a> {
        let is_script = site.family() == Family::Script;
        match owner {
            Value::Later(_) => return self.later(Work::Member(owner, name, site)),
            Value::Unknown => return owner,
            // Whatever a class makes of itself here, the view answers with the class's methods.
            Value::Class(_) if name == "as_view" => return self.method(owner, name),
            // Reading from nothing fails at run time, unless it is written `?.`.
            Value::Null => return if is_script { owner } else { Value::Unknown },
            Value::External(_) if is_script && name == "default" => return owner,
            Value::External("django.conf.settings") => {
                let setting = self.django_setting(name);
                return self.later(Work::Default(setting));
            }
            Value::External("import.meta") if matches!(name, "url" | "filename" | "dirname") => {
                return self
                    .special_name(
                        site.scope,
                        if name == "dirname" { "__dirname" } else { "__filename" },
                    )
                    .unwrap_or(owner);
            }
            Value::External(package) => {
                return Value::External(self.keep(&[package, ".", name].concat()));
            }
            _ => {}
        }
        if let Some(found) = self.defined_member(owner, name) {
            return found;
        }
        match (owner, name) {
            (_, "default") if is_script => owner,
            (Value::List(items), "length") => Value::Int(items.borrow().len() as i64),
            // A member of an enum is its value.
            (Value::Str(_) | Value::Int(_), "value") => owner,
            (Value::Function(it) | Value::Class(it), "__name__" | "name") => Value::Str(it.name()),
            (Value::Function(it), "prototype") => {
                it.fields.set(name, Value::Object(self.object()));
                it.fields.get(name).unwrap_or(Value::Unknown)
            }
            (Value::Module(scope), "__name__" | "__path__" | "__file__") => {
                self.look_up(scope, name)
            }
            (Value::Module(_) | Value::Folder(_), _) => Value::Unknown,
            (Value::Object(object), _) if let Some(id) = object.router.get() => {
                let is_itself =
                    self.routers[id].framework.aliases.split(' ').any(|alias| alias == name);
                if is_itself { owner } else { self.method(owner, name) }
            }
            (Value::Object(object), _)
                if is_script
                    && object.is_plain()
                    && site.node.role() != pawl_syntax::Role::Callee =>
            {
                Value::Null
            }
            _ => self.method(owner, name),
        }
    }

    /// The member that the repository's own code gives `owner`, if any.
    pub(crate) fn defined_member(&mut self, owner: Value<'a>, name: &'a str) -> Option<Value<'a>> {
        let found = match owner {
            Value::Module(scope) => return self.module_member(scope, name),
            Value::Folder(folder) => return self.submodule(folder, name),
            Value::Class(class) => return self.class_member(class, owner, name),
            Value::Function(function) => function.fields.get(name)?,
            Value::Object(object) => match (object.get(name), object.class.get()) {
                (Some(found), _) => found,
                (None, Some(class)) if let Some(found) = self.class_member(class, owner, name) => {
                    return Some(found);
                }
                (None, Some(class))
                    if let Some(found) = self.declared_field(class, object, name) =>
                {
                    found
                }
                _ => self.in_fallbacks(object, name)?,
            },
            _ => return None,
        };
        Some(match self.settle(found) {
            Value::Function(it) if it.site.family() == Family::Script && it.this.is_none() => {
                let bound = self.bind(it, owner);
                if it.site.node.has(Flags::ACCESSOR) {
                    self.read_property(bound)
                } else {
                    Value::Function(bound)
                }
            }
            found => found,
        })
    }

    pub(super) fn read_property(&mut self, getter: &'a super::Definition<'a>) -> Value<'a> {
        self.call(Call::new(Value::Function(getter), Vec::new(), getter.site))
    }

    pub(super) fn in_fallbacks(
        &mut self,
        object: &'a Object<'a>,
        name: &'a str,
    ) -> Option<Value<'a>> {
        if object.fallbacks.borrow().is_empty() || object.is_being_searched.replace(true) {
            return None;
        }
        let fallbacks = object.fallbacks.borrow().clone();
        let mut is_open = false;
        let found = fallbacks.into_iter().rev().find_map(|fallback| match self.force(fallback) {
            Value::Unknown => {
                is_open |= matches!(fallback, Value::Unknown);
                None
            }
            // A star import of a package gives only the names that a framework knows.
            Value::External(package) => {
                let name = [package, ".", name].concat();
                crate::frameworks::is_known(&name).then(|| Value::External(self.keep(&name)))
            }
            fallback => self.step(|this| this.defined_member(fallback, name))?,
        });
        object.is_being_searched.set(false);
        // A router keeps its own methods, whatever else is stored in it.
        found.or((is_open && object.router.get().is_none()).then_some(Value::Unknown))
    }

    pub(super) fn index(&mut self, owner: Value<'a>, key: Value<'a>, site: Site<'a>) -> Value<'a> {
        match (owner, key) {
            (Value::Later(_), _) | (_, Value::Later(_)) => {
                // `router[method](…)` is about to be called.
                if owner.router().is_some() {
                    let key = self.force(key);
                    return self.index(owner, key, site);
                }
                self.later(Work::Index(owner, key, site))
            }
            (Value::List(items), Value::Int(position)) => {
                let items = items.borrow();
                let position = if position < 0 { position + items.len() as i64 } else { position };
                usize::try_from(position)
                    .ok()
                    .and_then(|it| items.get(it).copied())
                    .unwrap_or(Value::Unknown)
            }
            (Value::Object(_), Value::Int(number)) => {
                self.index(owner, self.string(&number.to_string()), site)
            }
            (_, Value::Str(name)) if name.contains(UNRESOLVED) => {
                self.index(owner, Value::Unknown, site)
            }
            (_, Value::Str(name)) if site.family() == Family::Script => {
                self.member(owner, name, site)
            }
            (Value::Object(_), Value::Str(name)) => {
                self.defined_member(owner, name).unwrap_or(Value::Unknown)
            }
            _ if owner.router().is_some() => self.method(owner, UNRESOLVED),
            _ => Value::Unknown,
        }
    }

    pub(super) fn set_member(&mut self, owner: Value<'a>, key: Value<'a>, value: Value<'a>) {
        let is_local = matches!(owner, Value::Later(it) if matches!(it.work, Work::Choice(..)));
        let is_needed = !self.context.is_idle && is_local || value.held_router(1).is_some();
        let owner = if is_needed { self.force(owner) } else { owner.peek() };
        let object = match owner {
            Value::Object(object) => object,
            Value::Function(it) | Value::Class(it) => it.fields,
            Value::Module(scope) => scope.names,
            _ => return self.escape(&[value], true),
        };
        let key = if self.context.is_idle { key } else { self.force(key) };
        let name = if key.is_later() { UNRESOLVED } else { self.text(key) };
        if name.contains(UNRESOLVED) {
            object.fallbacks.borrow_mut().push(Value::Unknown);
            // Under a key of its own, the value is still found by a loop over all.
            object.set(self.keep(&format!("{name}{}", object.fields.borrow().len())), value);
            return;
        }
        if let Some(id) = value.router() {
            self.routers[id].variable.get_or_insert(name);
        }
        match object.router.get() {
            Some(id) if (self.routers[id].framework.set)(self, id, owner, name, value) => {}
            _ => _ = object.set(name, value),
        }
    }

    /// The keys and values of an object, or the positions and items of a list.
    pub(crate) fn pairs(&mut self, collection: Value<'a>) -> Vec<(Value<'a>, Value<'a>)> {
        match self.force(collection) {
            Value::Object(object) => {
                let entries = object.entries().into_iter().filter(|it| it.0 != "__esModule");
                entries.map(|(name, value)| (Value::Str(name), self.settle(value))).collect()
            }
            Value::List(items) => {
                (0..).map(Value::Int).zip(items.borrow().iter().copied()).collect()
            }
            Value::Null => Vec::new(),
            _ => vec![(Value::Unknown, Value::Unknown)],
        }
    }

    /// A name in the project's Django settings, to be read when it is needed.
    pub(crate) fn django_setting(&mut self, name: &'a str) -> Value<'a> {
        self.reads.names.insert(name);
        let mut modules = self.modules.settings.iter();
        modules
            .find(|it| it.names.get(name).is_some())
            .map_or(Value::Unknown, |it| self.later(Work::Name(it, name)))
    }
}
