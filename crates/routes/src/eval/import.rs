//! Each language's imports and exports.

use pawl_index::paths;
use pawl_syntax::{Flags, Kind, Node, Role};

use super::class::home;
use super::resolve::{Target, go_package_name};
use super::value::{Level, Scope};
use super::{Call, Evaluator, Object, Site, Value, Work};
use crate::path::UNRESOLVED;
use crate::signs::Family;
use crate::table::Cause;

impl<'a> Evaluator<'a> {
    pub(super) fn declare_import(&mut self, site: Site<'a>) {
        let (node, module, family) = (site.node, site.node.label(), site.family());
        let names = if node.has(Flags::EXPORTED) && family == Family::Script {
            self.exports(site.scope)
        } else {
            None
        };
        let names = names.unwrap_or(site.scope.names);
        for binding in node.items() {
            let alias = binding.child(Role::Alias).map(Node::label);
            let (name, local) = match binding.label() {
                "*" => (None, alias),
                "self" if family == Family::Rust => (None, alias.or(module.rsplit("::").next())),
                name => (Some(name), alias.or(Some(name))),
            };
            let value = self.later(Work::Import(site, module, name));
            match local {
                Some(local) => _ = names.set(local, value),
                None => names.fallbacks.borrow_mut().push(value),
            }
        }
        let alias = node.child(Role::Alias).map(Node::label);
        let (local, module) = match (alias, family) {
            _ if node.items().next().is_some() => return,
            (Some("."), _) => {
                return names
                    .fallbacks
                    .borrow_mut()
                    .push(self.later(Work::Import(site, module, None)));
            }
            (Some(alias), _) => (alias, module),
            (None, Family::Python) => {
                module.split('.').next().map_or((module, module), |top| (top, top))
            }
            (None, Family::Go) => (go_package_name(module), module),
            (None, _) => return,
        };
        names.set(local, self.later(Work::Import(site, module, None)));
    }

    pub(super) fn declare_export(&mut self, site: Site<'a>) {
        for binding in site.node.items() {
            self.export(
                site.scope,
                binding.child(Role::Alias).unwrap_or(binding).label(),
                binding.label(),
            );
        }
        let value = self.child(site, Role::Value);
        match site.node.label() {
            "=" => _ = site.scope.module.record.set("exports", value),
            "default" => {
                self.exports(site.scope).into_iter().for_each(|it| _ = it.set("default", value));
            }
            _ => {}
        }
    }

    /// Exports the variable `local` from a JavaScript module.
    pub(super) fn export(&mut self, scope: &'a Scope<'a>, name: &'a str, local: &'a str) {
        if let Some(exports) = self.exports(scope).filter(|_| scope.level == Level::Module) {
            exports.set(name, self.later(Work::Name(scope, local)));
        }
    }

    fn exports(&self, scope: &'a Scope<'a>) -> Option<&'a Object<'a>> {
        match scope.module.record.get("exports") {
            Some(Value::Object(exports)) if scope.module.family == Family::Script => Some(exports),
            _ => None,
        }
    }

    /// Whether importing `module` opens no file that would not be run anyway.
    pub(super) fn is_at_hand(&mut self, site: Site<'a>, module: &'a str) -> bool {
        site.family() == Family::Rust
            || match self.target(site, module) {
                Target::File(path) if site.family() == Family::Go => {
                    self.modules.scopes.contains_key(path)
                }
                Target::File(path) => self.modules.files.contains_key(path),
                _ => true,
            }
    }

    pub(crate) fn import(
        &mut self,
        site: Site<'a>,
        module: &'a str,
        name: Option<&'a str>,
    ) -> Value<'a> {
        let whole = if site.family() == Family::Rust {
            self.rust_path(site, module)
        } else {
            match self.target(site, module) {
                Target::File(path) => self.module_value(path),
                Target::Folder(folder) => Value::Folder(folder),
                Target::Package(name) => Value::External(name),
                Target::Missing => Value::Unknown,
            }
        };
        let Some(name) = name else { return whole };
        match whole {
            // `from . import a`, in the package itself, is the file and not that very import.
            Value::Module(scope)
                if scope.module.file.path() == site.path() && site.family() == Family::Python =>
            {
                self.submodule(paths::folder(site.path()), name).unwrap_or(Value::Unknown)
            }
            _ => match self.member(whole, name, site) {
                Value::Null => Value::Unknown,
                value => value,
            },
        }
    }

    pub(crate) fn module_value(&mut self, path: &'a str) -> Value<'a> {
        let Some(scope) = self.open(path) else { return Value::Unknown };
        if scope.module.family != Family::Script {
            return Value::Module(home(scope));
        }
        self.resume(scope, |_| false);
        scope.module.record.get("exports").unwrap_or(Value::Unknown)
    }

    fn rust_path(&mut self, site: Site<'a>, path: &'a str) -> Value<'a> {
        if site.node.is(Kind::Module) {
            return self.declared_file(site).map_or(Value::Unknown, |file| self.module_value(file));
        }
        let mut segments = path.trim_start_matches("::").split("::");
        let first = segments.next().unwrap_or_default();
        // In `use a::a`, the first `a` is not the name that this binds.
        let is_rebound = site.node.walk().skip(1).any(|it| it.label() == first)
            || site.node.has(Flags::EXTERNAL);
        let start = if is_rebound && first != "self" {
            self.global(site.scope, first)
        } else {
            self.look_up(site.scope, first)
        };
        segments.fold(start, |module, name| {
            let module = self.force(module);
            self.member(module, name, site)
        })
    }

    /// `require`, `import()` and `import_module`.
    pub(super) fn require(&mut self, call: &Call<'a>) -> Value<'a> {
        let (site, mut module) = (call.site, self.text(call.at(0)));
        if module.contains(UNRESOLVED) {
            self.note_dynamic_import(site);
            return Value::Unknown;
        }
        // A path from `__dirname` starts with a slash, and is the repository's.
        if let Some(path) = module.strip_prefix('/') {
            let depth = paths::folder(site.path()).split('/').filter(|it| !it.is_empty()).count();
            module = self.keep(&format!("./{}{path}", "../".repeat(depth)));
        } else if module.starts_with('.') && site.family() == Family::Python {
            let package = self.text(call.argument(1, "package"));
            module = if package.contains(UNRESOLVED) {
                module
            } else {
                self.keep(&[package, module].concat())
            };
        }
        let import = self.later(Work::Import(site, module, None));
        self.settle(import)
    }

    fn note_dynamic_import(&mut self, site: Site<'a>) {
        if site.scope.module.is_set_up {
            self.unresolved(Cause::Import, site);
            self.doubts.push(site.family());
        }
    }
}
