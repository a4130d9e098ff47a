//! Rust's modules and paths, as far as they lead through modules. Associated items need types.

use pawl_git::Entry;
use rustc_hash::FxHashSet;

use super::crates::{Module, is_root, lineage, local_library, parent};
use super::{Presence, Resolution, Resolver};
use crate::{Definition, Form, Format, Import, Mention, Style, paths};

const BUILTIN: &[&str] =
    &["std", "core", "alloc", "proc_macro", "test", "clippy", "rustfmt", "kani"];

/// How many imports one path may lead through. Imports can form circles.
const MAX_STEPS: usize = 2_000;

/// Where a path has led.
#[derive(PartialEq, Eq)]
enum Place<'a> {
    Module(Module<'a>),
    /// Something that exists and is no module.
    Item,
    Private,
    End(Resolution<'a>),
}

pub(super) fn resolve<'a>(
    resolver: &Resolver<'a>,
    importer: &str,
    import: &Import,
) -> Resolution<'a> {
    let Some(mut walk) = Walk::new(resolver, importer, import) else { return Resolution::Unknown };

    let place = match import.style {
        Style::Declaration => walk.declared(&walk.from, &import.module),
        _ => walk.path(&import.module),
    };
    match place {
        Place::Module(module) => Resolution::Files(vec![module.file]),
        Place::Item => Resolution::Files(Vec::new()),
        Place::Private => Resolution::Missing,
        Place::End(end) => end,
    }
}

pub(super) fn presence(
    resolver: &Resolver<'_>,
    importer: &str,
    import: &Import,
    name: &str,
) -> Presence {
    let Some(mut walk) = Walk::new(resolver, importer, import) else { return Presence::Unknown };
    let Place::Module(module) = walk.path(&import.module) else {
        return Presence::Unknown;
    };
    match walk.member(&module, name) {
        Place::Module(_) | Place::Item => Presence::Present,
        _ if walk.is_exported_macro(&module, name) => Presence::Present,
        Place::Private => Presence::Private,
        Place::End(Resolution::Missing) => Presence::Missing(1),
        Place::End(Resolution::Unseen) => Presence::Unseen,
        Place::End(_) => Presence::Unknown,
    }
}

/// One path being followed.
struct Walk<'r, 'a> {
    resolver: &'r Resolver<'a>,
    /// The module that the path at hand is written in, which decides what is private.
    from: Module<'a>,
    /// The look-ups under way.
    open: FxHashSet<(&'a str, String)>,
    steps: usize,
    /// Whether the path is in code, and so may start at a name that a macro imported.
    is_bare: bool,
}

impl<'r, 'a> Walk<'r, 'a> {
    /// `None` if the file is in no crate's tree of modules, as far as can be seen.
    fn new(resolver: &'r Resolver<'a>, importer: &str, import: &Import) -> Option<Self> {
        let from = Module { file: resolver.file(importer)?, scope: import.scope.clone() };
        let walk = Self {
            resolver,
            from,
            open: FxHashSet::default(),
            steps: 0,
            is_bare: import.style == Style::Path,
        };
        walk.root(&walk.from).is_some().then_some(walk)
    }

    /// Takes `step` with the sight of `module`.
    fn within(
        &mut self,
        module: &Module<'a>,
        step: impl FnOnce(&mut Self) -> Place<'a>,
    ) -> Place<'a> {
        let outer = std::mem::replace(&mut self.from, module.clone());
        let place = step(self);
        self.from = outer;
        place
    }

    fn path(&mut self, path: &str) -> Place<'a> {
        let from = &self.from.clone();
        let unknown = || Place::End(Resolution::Unknown);
        let mut segments = path.trim_start_matches("::").split("::");
        let mut place = match segments.next().unwrap_or_default() {
            "crate" => self.root(from).map_or_else(unknown, Place::Module),
            "self" => Place::Module(from.clone()),
            "super" => parent(self.resolver, from).map_or_else(unknown, Place::Module),
            name if path.starts_with("::") => self.outer(from, name),
            name => match self.member(from, name) {
                Place::End(Resolution::Missing) | Place::Private => self.outer(from, name),
                // A crate that is declared is what the name means, whatever a star may bring.
                Place::End(doubt) => match self.outer(from, name) {
                    Place::End(Resolution::Package(_))
                        if doubt == Resolution::Unknown || self.is_bare && self.has_macro(from) =>
                    {
                        Place::End(Resolution::Unseen)
                    }
                    outer => outer,
                },
                found => found,
            },
        };
        for segment in segments {
            let Place::Module(module) = &place else { break };
            place = match segment {
                "super" => parent(self.resolver, module).map_or_else(unknown, Place::Module),
                _ => self.member(&module.clone(), segment),
            };
        }
        place
    }

    fn has_macro(&self, module: &Module<'a>) -> bool {
        let exports = self.resolver.exports(module.file);
        exports.stars.iter().any(|star| star.scope == module.scope && star.module.is_empty())
    }

    /// Looks `name` up among the crates, and where Rust 2015 would: at the top of the crate.
    fn outer(&mut self, from: &Module<'a>, name: &str) -> Place<'a> {
        if BUILTIN.contains(&name) || name.starts_with("rustc_") && !name.starts_with("rustc_hash")
        {
            return Place::End(Resolution::Builtin);
        }
        let resolver = self.resolver;
        let Some((root, package)) =
            self.root(from).zip(resolver.nearest(from.file.path(), Format::Cargo))
        else {
            return Place::End(Resolution::Unknown);
        };
        if let Some(library) = local_library(resolver, &package, name) {
            return Place::Module(Module::of(library));
        }
        let exports = resolver.exports(root.file);
        let is_visible = |it: &Definition| match &it.form {
            Form::Crate(original) => original != name,
            _ => package.manifest.is_loose,
        };
        if exports.get(name).iter().any(is_visible) {
            self.member(&root, name)
        } else {
            Place::End(Resolution::Package(name.into()))
        }
    }

    fn member(&mut self, module: &Module<'a>, name: &str) -> Place<'a> {
        self.steps += 1;
        let key = (module.file.path(), module.key(name));
        if self.steps > MAX_STEPS {
            return Place::End(Resolution::Unknown);
        }
        if !self.open.insert(key.clone()) {
            return Place::End(Resolution::Missing);
        }
        let place = self.search(module, name);
        self.open.remove(&key);
        place
    }

    fn search(&mut self, module: &Module<'a>, name: &str) -> Place<'a> {
        let exports = self.resolver.exports(module.file);
        let definitions = exports.get(&module.key(name));
        if !definitions.is_empty() && definitions.iter().all(|it| it.form == Form::InMacro) {
            return Place::End(Resolution::Unknown);
        }
        let is_inside = || lineage(self.resolver, &self.from).any(|it| it == *module);
        let is_reachable =
            definitions.iter().any(|it| it.is_exported) || !definitions.is_empty() && is_inside();
        if is_reachable {
            return self.defined(module, name, definitions);
        }
        let mut is_open = exports.is_dynamic || !exports.get(&module.key("*")).is_empty();
        let mut may_generate = exports.is_generating;
        for star in exports.stars.iter().filter(|star| star.scope == module.scope) {
            if star.module.is_empty() {
                may_generate = true;
                continue;
            }
            match self.within(module, |walk| walk.path(&star.module)) {
                Place::Module(source) => {
                    match self.within(module, |walk| walk.member(&source, name)) {
                        Place::End(Resolution::Missing) | Place::Private => {}
                        Place::End(Resolution::Unseen) => may_generate = true,
                        Place::End(_) => is_open = true,
                        found => return found,
                    }
                }
                // The first segment of a star's own path does not come from that star.
                _ => is_open |= star.module.split("::").next() != Some(name),
            }
        }
        match (is_open, may_generate) {
            (true, _) => Place::End(Resolution::Unknown),
            (_, true) => Place::End(Resolution::Unseen),
            _ if definitions.is_empty() => Place::End(Resolution::Missing),
            _ => Place::Private,
        }
    }

    /// Follows a name that exists. A fault further on belongs to the line that has it.
    fn defined(
        &mut self,
        module: &Module<'a>,
        name: &str,
        definitions: &[Definition],
    ) -> Place<'a> {
        let leading: Vec<_> = definitions
            .iter()
            .filter(|it| !matches!(it.form, Form::Item | Form::InMacro))
            .collect();
        let is_module =
            |it: &&&Definition| matches!(it.form, Form::InlineModule | Form::FileModule(_));
        let modules: Vec<_> = leading.iter().filter(is_module).collect();
        let place = match (&modules[..], &leading[..]) {
            ([_], _) if leading.len() == 1 || definitions.iter().any(|it| matches!(&it.form, Form::Imported(path) if path.ends_with(&format!("{name}::{name}")))) => self.declared(module, name),
            // In `use log::log`, what is imported is not the `log` that paths start with.
([], [Definition { form: Form::Imported(path), .. }]) if !path.starts_with(&format!("{name}::")) => self.within(module, |walk| walk.path(path)),
            // Several definitions are each for another configuration.
            _ => Place::Item,
        };
        if matches!(place, Place::Module(_)) { place } else { Place::Item }
    }

    /// The module that `mod name` declares in `module`.
    fn declared(&self, module: &Module<'a>, name: &str) -> Place<'a> {
        let resolver = self.resolver;
        let exports = resolver.exports(module.file);
        let explicit = match exports
            .get(&module.key(name))
            .iter()
            .map(|it| &it.form)
            .filter(|it| matches!(it, Form::InlineModule | Form::FileModule(_)))
            .collect::<Vec<_>>()[..]
        {
            [Form::InlineModule] => {
                return Place::Module(Module { file: module.file, scope: module.key(name) });
            }
            [Form::FileModule(None)] => None,
            [Form::FileModule(Some(path))] if !path.is_empty() && module.scope.is_empty() => {
                Some(path)
            }
            _ => return Place::End(Resolution::Unknown),
        };
        let file = module.file.path();
        let (stem, endings): (_, &[_]) = match explicit {
            Some(path) => (paths::join(paths::folder(file), path), &[""]),
            None => {
                let owns_folder = paths::name(file) == "mod.rs" || is_root(resolver, file);
                let folder =
                    if owns_folder { paths::folder(file) } else { file.trim_end_matches(".rs") };
                (paths::join(folder, &module.key(name).replace("::", "/")), &[".rs", "/mod.rs"])
            }
        };
        let Some(stem) = stem else { return Place::End(Resolution::Unknown) };
        match endings.iter().find_map(|ending| resolver.file(&format!("{stem}{ending}"))) {
            Some(file) => Place::Module(Module::of(file)),
            None if resolver.is_hidden(&stem, endings) => Place::End(Resolution::Unknown),
            None if !module.scope.is_empty() => Place::End(Resolution::Unseen),
            None => Place::End(Resolution::Missing),
        }
    }

    /// `#[macro_export]` puts a macro at the top of its crate, from whichever file.
    fn is_exported_macro(&self, module: &Module<'a>, name: &str) -> bool {
        let resolver = self.resolver;
        let words = [name, "macro_export"].map(Mention::word);
        let is_top = module.scope.is_empty() && is_root(resolver, module.file.path());

        let defines = |entry: &Entry| {
            resolver.index.open(entry).is_some_and(|file| {
                let mentions = file.mentions();
                words.iter().all(|&it| mentions.has(it))
                    && file.text().contains(&format!("macro_rules! {name}"))
            })
        };
        let files = resolver.index.snapshot().below(paths::folder(module.file.path()));
        is_top && files.iter().filter(|it| it.path().ends_with(".rs")).any(defines)
    }

    fn root(&self, module: &Module<'a>) -> Option<Module<'a>> {
        lineage(self.resolver, module).last().filter(|top| is_root(self.resolver, top.file.path()))
    }
}
