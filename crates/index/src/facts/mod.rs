//! What a file offers to other files, and what it takes from them.
//!
//! Facts follow from a file's content alone. They hold names and module specifiers and no other
//! literal, so that the cache never holds a secret.

mod bindings;
mod go;
mod python;
mod rust;
mod script;

use pawl_syntax::{Language, Span};
use serde::{Deserialize, Serialize};

use crate::File;

/// The names of a module.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Exports {
    /// Sorted by name. A name inside an inline Rust module has that module's path before it.
    pub names: Vec<Definition>,
    pub stars: Vec<Star>,

    /// It may have any name: it makes them at run time, or does not parse.
    pub is_dynamic: bool,
    /// It may have any submodule, because it changes how Python imports.
    pub has_dynamic_modules: bool,
    /// A generator or procedural macro may add names to it.
    pub is_generating: bool,
    /// The patterns of TypeScript's `declare module "name"`.
    pub ambient: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Definition {
    pub name: String,
    /// In Python, whether `import *` takes it.
    pub is_exported: bool,
    pub form: Form,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    Item,
    /// Taken from this module in Python, or from this path in Rust.
    Imported(String),
    /// Written in the input of a Rust macro, which may or may not define it. `*` stands for
    /// the names of a macro whose input says nothing, such as `include!`.
    InMacro,
    /// Rust's `extern crate`.
    Crate(String),
    /// Rust's `mod a { … }`.
    InlineModule,
    /// Rust's `mod a;`, with its `#[path]`.
    FileModule(Option<String>),
}

/// All the names of another module, taken at once.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Star {
    /// The inline Rust module that takes them.
    pub scope: String,
    /// Empty for a Rust macro, which could define any name.
    pub module: String,
}

/// A file's use of one module.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Import {
    /// As written.
    pub module: String,
    pub span: Span,
    pub style: Style,
    pub guard: Guard,
    /// The inline Rust module that it stands in.
    pub scope: String,
    pub uses: Vec<Use>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Style {
    /// A statement, `require` or `import()`.
    #[default]
    Statement,
    /// A statement that takes nothing that is surely needed at run time.
    Types,
    /// Only a way to its uses: a Rust path, or the `a` that Python's `import a.b` binds.
    Path,
    /// Rust's `mod a;`.
    Declaration,
    /// The names that the file uses and never binds, which its Go package or Python stars must have.
    Free,
}

/// How prepared a file is for an import to fail.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Guard {
    #[default]
    None,
    /// It is only for the type checker, so its package need not be installed.
    Typing,
    /// It runs only sometimes, or after a change to the search path.
    Conditional,
    /// Its failure is expected and handled.
    Optional,
}

/// A name taken from a module.
#[derive(Debug, Serialize, Deserialize)]
pub struct Use {
    /// In Python, with the members that follow it: `a.b.c`.
    pub name: String,
    pub span: Span,
}

impl Exports {
    /// Every definition of `name`.
    pub fn get(&self, name: &str) -> &[Definition] {
        let rest = &self.names[self.names.partition_point(|it| *it.name < *name)..];
        &rest[..rest.partition_point(|it| it.name == name)]
    }

    fn define(&mut self, name: &str, is_exported: bool, form: Form) {
        self.names.push(Definition { name: name.to_owned(), is_exported, form });
    }
}

impl Use {
    fn new(name: impl Into<String>, span: Span) -> Self {
        Self { name: name.into(), span }
    }
}

impl File<'_> {
    pub fn exports(&self) -> Exports {
        self.index().reader().cache().memo(("exports", self.id(), self.language()), || {
            let Some(root) = self.code() else {
                return Exports { is_dynamic: true, ..Exports::default() };
            };
            let mut exports = match root.language() {
                Language::Python => python::exports(root),
                Language::Go => go::exports(root, self.text()),
                Language::Rust => rust::exports(root),
                _ => script::exports(root, self.text()),
            };
            exports.names.sort_by(|a, b| a.name.cmp(&b.name));
            exports.names.dedup();
            exports
        })
    }

    /// Empty if the file does not parse.
    pub fn imports(&self) -> Vec<Import> {
        self.index().reader().cache().memo(("imports", self.id(), self.language()), || {
            let Some(root) = self.code() else { return Vec::new() };
            match root.language() {
                Language::Python => python::imports(root),
                Language::Go => go::imports(root),
                Language::Rust => rust::imports(root, self.text()),
                _ => script::imports(root),
            }
        })
    }
}
