//! Modules: running them, and finding their members.

use std::cell::RefCell;

use pawl_index::{File, Index, Resolver, paths};
use pawl_syntax::{Flags, Kind, Role};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::class::home;
use super::resolve::Target;
use super::value::{Level, Module, Scope};
use super::{Context, Evaluator, Site, Value, Work};
use crate::path::UNRESOLVED;
use crate::signs::{Family, Signs};
use crate::table::{Cause, Unresolved};

pub(super) struct Modules<'a> {
    pub(super) resolver: Resolver<'a>,
    /// The set-up files, which are parsed beforehand.
    pub(super) files: FxHashMap<&'a str, &'a File<'a>>,
    pub(super) targets: FxHashMap<(&'a str, &'a str), Target<'a>>,
    /// The methods of Go and Rust types, under `Type.name`.
    pub(super) methods: FxHashMap<&'a str, Vec<(Site<'a>, Value<'a>)>>,
    /// The modules that hold Django's settings.
    pub(super) settings: Vec<&'a Scope<'a>>,
    pub(super) scopes: FxHashMap<&'a str, Option<&'a Scope<'a>>>,
}

impl<'a> Modules<'a> {
    pub(super) fn new(index: &'a Index) -> Self {
        Self {
            resolver: Resolver::new(index),
            files: FxHashMap::default(),
            targets: FxHashMap::default(),
            methods: FxHashMap::default(),
            settings: Vec::new(),
            scopes: FxHashMap::default(),
        }
    }
}

impl<'a> Evaluator<'a> {
    /// The top of the file at `path`, which runs if it has not started to.
    pub(crate) fn top(&mut self, path: &'a str) -> Option<Site<'a>> {
        let scope = self.open(path)?;
        Some(Site { node: scope.module.file.root()?, scope })
    }

    pub(super) fn open(&mut self, path: &'a str) -> Option<&'a Scope<'a>> {
        if let Some(&scope) = self.modules.scopes.get(path) {
            return scope;
        }
        let is_go = Family::of(path)? == Family::Go;
        let files =
            if is_go { self.go_package(path) } else { self.file(path).into_iter().collect() };
        let mut package = None;
        let scopes: Vec<_> = files
            .into_iter()
            .filter_map(|file| self.load(file, is_go.then_some(&mut package)))
            .collect();
        scopes.into_iter().for_each(|scope| self.resume(scope, |_| false));
        *self.modules.scopes.entry(path).or_default()
    }

    fn file(&self, path: &str) -> Option<&'a File<'a>> {
        self.modules
            .files
            .get(path)
            .copied()
            .or_else(|| Some(self.heap.files.alloc(self.index.file(path)?)))
    }

    fn go_package(&self, path: &str) -> Vec<&'a File<'a>> {
        let folder = paths::folder(path);
        let all = self.index.files(folder).map(|it| it.path());
        let own = all.filter(|it| {
            paths::folder(it) == folder && it.ends_with(".go") && !it.ends_with("_test.go")
        });
        let files: Vec<_> = own.filter_map(|it| self.file(it)).collect();
        files.par_iter().for_each(|file| _ = file.tree());
        files
    }

    /// Makes the scope of a file, below that of its Go `package`.
    fn load(
        &mut self,
        file: &'a File<'a>,
        package: Option<&mut Option<&'a Scope<'a>>>,
    ) -> Option<&'a Scope<'a>> {
        let (path, family) = (file.path(), Family::of(file.path())?);
        self.reads.files.entry(path).or_default();
        self.steps += super::STEPS_PER_FILE;
        let Some(root) = file.root() else {
            let line = file
                .tree()
                .and_then(|it| it.errors().first())
                .map_or(1, |it| file.line_at(it.span.start));
            self.unresolved.push((
                Unresolved { file: path.to_owned(), line, cause: Cause::Syntax, prefix: None },
                0,
            ));
            self.modules.scopes.insert(path, None);
            return None;
        };
        let module = &*self.heap.modules.alloc(Module {
            file,
            family,
            is_set_up: self.modules.files.contains_key(path) || Signs::of(file, family).is_set_up,
            waiting: RefCell::new(root.items().collect()),
            record: self.dict([("exports", Value::Object(self.object()))]),
        });
        let top = |parent| {
            &*self.heap.scopes.alloc(Scope {
                names: self.object(),
                parent,
                module,
                level: Level::Module,
            })
        };
        let scope = top(package.map(|package| *package.get_or_insert_with(|| top(None))));
        self.modules.scopes.insert(path, Some(scope));
        let top = Site { node: root, scope };
        self.within(Context::default(), |this| this.bounded(top, |this| this.hoist(top)));
        Some(scope)
    }

    /// Runs the top-level statements that have not started, until `is_done`.
    ///
    /// Files are not entered in the application's order, so one that is in the middle of an import
    /// may be asked for a name that it defines further down.
    pub(super) fn resume(&mut self, scope: &'a Scope<'a>, is_done: impl Fn(&mut Self) -> bool) {
        let module = scope.module;
        let (journal, frame) = (self.journal.len(), std::mem::take(&mut self.frame));
        self.within(Context { is_idle: !module.is_set_up, ..Context::default() }, |this| {
            while !is_done(this) {
                let Some(node) = module.waiting.borrow_mut().pop_front() else { break };
                let site = Site { node, scope };
                this.bounded(site, |this| this.top_level(site));
            }
        });
        self.journal.truncate(journal);
        self.frame = frame;
        let is_settings =
            ["ROOT_URLCONF", "REST_FRAMEWORK"].iter().any(|name| scope.names.get(name).is_some());
        if is_settings && self.modules.settings.iter().all(|it| !std::ptr::eq(*it, scope)) {
            self.modules.settings.push(scope);
        }
    }

    fn top_level(&mut self, site: Site<'a>) {
        let node = site.node;
        if matches!(site.family(), Family::Python | Family::Script) || !node.is(Kind::Assign) {
            self.execute(site);
            return;
        }
        // In Go and Rust a constant may use what is declared below it.
        let value = match (node.value(), node.child(Role::Type)) {
            (Some(value), _) => self.later(Work::Expression(site.at(value))),
            (None, Some(ty)) => self.zero(site.at(ty)),
            (None, None) => Value::Unknown,
        };
        let scope = home(site.scope);
        node.all(Role::Target).for_each(|node| self.assign(Site { node, scope }, value, true));
    }

    /// Rust's `mod`.
    pub(super) fn declare_module(&mut self, site: Site<'a>) {
        let (node, name) = (site.node, site.node.label());
        if node.all(Role::Decorator).any(|it| it.walk().any(|word| word.label() == "test")) {
            return;
        }
        if node.has(Flags::EXTERNAL) {
            site.scope.names.set(name, self.later(Work::Import(site, name, None)));
            return;
        }
        let names = self.dict([("super", Value::Module(site.scope))]);
        let scope = &*self.heap.scopes.alloc(Scope {
            names,
            parent: None,
            level: Level::Module,
            ..*site.scope
        });
        site.scope.names.set(name, Value::Module(scope));
        self.hoist(Site { node, scope });
        node.items().for_each(|node| self.top_level(Site { node, scope }));
    }

    pub(super) fn module_member(
        &mut self,
        scope: &'a Scope<'a>,
        name: &'a str,
    ) -> Option<Value<'a>> {
        self.ask(scope, name);
        self.resume(scope, |_| scope.names.get(name).is_some());
        let file = scope.module.file;
        if let Some(value) = scope.names.get(name) {
            return Some(self.settle(value));
        }
        match (scope.module.family, name) {
            (Family::Rust, "super") => Some(self.global(scope, name)),
            _ if file.name() == "__init__.py"
                && let Some(module) = self.submodule(paths::folder(file.path()), name) =>
            {
                Some(module)
            }
            _ => self.in_fallbacks(scope.names, name),
        }
    }

    pub(super) fn submodule(&mut self, package: &str, name: &'a str) -> Option<Value<'a>> {
        self.reads.names.insert(name);
        let place = paths::join(package, name)?;
        match ["/__init__.py", ".py"]
            .iter()
            .find_map(|ending| self.index.file(&[&place, *ending].concat()))
        {
            Some(file) => Some(self.module_value(file.path())),
            None => (!self.index.snapshot().below(&place).is_empty())
                .then(|| Value::Folder(self.keep(&place))),
        }
    }

    /// The names that each module has without defining them. A path on disk starts with a slash.
    pub(super) fn special_name(&mut self, scope: &'a Scope<'a>, name: &str) -> Option<Value<'a>> {
        let (module, path) = (scope.module, scope.module.file.path());
        let folder = || self.string(&format!("/{}", paths::folder(path)));
        Some(match (module.family, name) {
            (Family::Script, "module") => Value::Object(module.record),
            (Family::Script, "exports") => module.record.get("exports")?,
            (Family::Script, "__dirname") => folder(),
            (Family::Script, "__filename") | (Family::Python, "__file__") => {
                self.string(&format!("/{path}"))
            }
            (Family::Python, "__path__") => self.list(vec![folder()]),
            (Family::Python, "__name__" | "__package__") => {
                let own = path.trim_end_matches(".py").trim_end_matches("/__init__");
                let own = if name == "__name__" { own } else { paths::folder(path) };
                let is_package =
                    |folder: &&str| self.index.file(&format!("{folder}/__init__.py")).is_some();
                let root = paths::folders(path).find(|it| !is_package(it)).unwrap_or_default();
                let dotted =
                    self.string(&own.get(root.len()..)?.trim_start_matches('/').replace('/', "."));
                // Any file may be the one that is run as `__main__`.
                self.later(Work::Default(dotted))
            }
            (Family::Rust, "self") => Value::Module(scope.outward().last()?),
            _ => return None,
        })
    }

    /// A name that no scope has: a Rust crate, or something of the language's own.
    pub(super) fn global(&mut self, scope: &'a Scope<'a>, name: &'a str) -> Value<'a> {
        if let (Family::Rust, Some(node)) = (scope.module.family, scope.module.file.root())
            && name.starts_with(char::is_lowercase)
            && let Target::File(path) = self.target(Site { node, scope }, name)
        {
            return self.module_value(path);
        }
        if name == "this" { Value::Unknown } else { Value::External(name) }
    }

    /// The repository's folder at a path on disk, for a caller that lists it.
    pub(crate) fn folder_on_disk(&mut self, path: Value<'a>) -> Option<String> {
        self.reads.depends_on_listing = true;
        paths::join("", self.text(path).strip_prefix('/').filter(|it| !it.contains(UNRESOLVED))?)
    }

    /// The names in a folder, given as a path on disk.
    pub(super) fn listing(&mut self, folder: Value<'a>) -> Option<Vec<&'a str>> {
        let folder = self.folder_on_disk(folder)?;
        let below =
            self.index.files(&folder).map(|it| it.path()[folder.len()..].trim_start_matches('/'));
        let mut names: Vec<_> = below.filter_map(|it| it.split('/').next()).collect();
        names.dedup();
        Some(names)
    }
}
