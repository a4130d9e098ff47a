//! What an import names, in the evaluator's terms.

use pawl_index::{Import, Resolution, Style, paths};
use pawl_syntax::{Kind, Node};

use super::{Evaluator, Later, Site, Value, Work};
use crate::signs::Family;

#[derive(Clone, Copy)]
pub(super) enum Target<'a> {
    /// For a Go package, its first file.
    File(&'a str),
    /// A Python package that is only a folder.
    Folder(&'a str),
    /// Something from outside, by the name that frameworks know it by.
    Package(&'a str),
    Missing,
}

impl<'a> Evaluator<'a> {
    pub(super) fn target(&mut self, site: Site<'a>, module: &'a str) -> Target<'a> {
        let key = (site.path(), module);
        if let Some(&target) = self.modules.targets.get(&key) {
            return target;
        }
        self.reads.names.extend(module.split(['.', '/', ':']));
        let target = match self.modules.resolver.resolve(site.path(), module) {
            Resolution::Files(files) => {
                match files.iter().find(|it| Family::of(it.path()).is_some()) {
                    Some(file) => Target::File(file.path()),
                    None if site.family() == Family::Python => self.folder(site.path(), module),
                    None => Target::Missing,
                }
            }
            _ if module.starts_with(['.', '~', '#']) || module.starts_with("@/") => Target::Missing,
            _ if site.family() == Family::Go => Target::Package(go_package_name(module)),
            _ => Target::Package(module.trim_start_matches("node:")),
        };
        // An alias may lead to a file of any name.
        self.reads.depends_on_listing |=
            matches!(target, Target::Missing) && !module.starts_with('.');
        self.modules.targets.insert(key, target);
        target
    }

    /// The file and the name under which `value` is defined or imported, if that is known without
    /// opening anything.
    pub(crate) fn source_of(&mut self, value: Value<'a>) -> Option<(&'a str, &'a str)> {
        match value {
            Value::Function(it) if it.site.node.parent()?.parent().is_none() => {
                Some((it.site.path(), it.name()))
            }
            Value::Later(&Later { work: Work::Import(site, module, Some(name)), .. }) => {
                match self.target(site, module) {
                    Target::File(path) => Some((path, name)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn folder(&self, importer: &'a str, module: &str) -> Target<'a> {
        let name = module.trim_start_matches('.');
        let relative =
            "../".repeat((module.len() - name.len()).saturating_sub(1)) + &name.replace('.', "/");
        let starts = paths::folders(importer).flat_map(|it| [it.to_owned(), format!("{it}/src")]);
        let mut places =
            starts.filter_map(|start| paths::join(start.trim_start_matches('/'), &relative));
        let found = places.find(|it| !self.index.snapshot().below(it).is_empty());
        found.map_or(Target::Missing, |folder| Target::Folder(self.keep(&folder)))
    }

    /// The file of Rust's `mod name;`.
    pub(super) fn declared_file(&mut self, site: Site<'a>) -> Option<&'a str> {
        let inline =
            site.node.ancestors().filter(|it| it.is(Kind::Module) && it.parent().is_some());
        let mut scope: Vec<_> = inline.map(Node::label).collect();
        scope.reverse();
        let module = site.node.label().into();
        let import = Import {
            module,
            style: Style::Declaration,
            scope: scope.join("::"),
            ..Import::default()
        };
        match self.modules.resolver.resolve_import(site.path(), &import) {
            Resolution::Files(files) => Some(files.first()?.path()),
            _ => None,
        }
    }
}

/// `chi` for `github.com/go-chi/chi/v5`.
pub(super) fn go_package_name(path: &str) -> &str {
    let is_version = |part: &&str| {
        part.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok_and(|it| it > 1))
    };
    path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path)
}
