//! The pages of the gate's rules.

use pawl_core::{Gate, Rule, Severity};

pub(super) static MISSING_MODULE: Rule = Rule {
    gate: Gate::Imports,
    name: "missing-module",
    severity: Severity::Error,
    summary: "A file imports a module of the repository that does not exist.",
    explanation: "\
The module was never written, its path is wrong, or the change moved or removed it. In the last case \
the finding is in the file that still imports it, even if the change did not touch that file. Source \
folders, namespace packages, workspaces, `paths` and `exports` are followed, as is Rust's `mod a;`.

A module that a build or an installer could provide passes: generated or ignored files, native \
extensions, assets and bundlers' aliases. So does an import whose failure the code handles.",
    example: "\
--- shop/__init__.py
--- shop/cart.py
+from shop.discounts import best_discount",
    help: "correct the import, or add the module",
};

pub(super) static MISSING_NAME: Rule = Rule {
    gate: Gate::Imports,
    name: "missing-name",
    severity: Severity::Error,
    summary: "A file uses a name that its module does not have, or does not export.",
    explanation: "\
The name was guessed, or the change removed, renamed or hid it and left a user behind. Imported names \
count, and so do `module.name`, Rust's paths, and the names that the files of a Go package share. \
Re-exports and star imports are followed.

A module that makes its names at run time passes: one with `__getattr__` or `globals()`, a computed \
`module.exports`, or a macro among its items. Methods and fields need types, and are not checked.",
    example: "\
--- src/dates.ts
-export const formatDay = (day: Date) => day.toISOString();
+export const formatDate = (day: Date) => day.toISOString();
--- src/label.ts
 import { formatDay } from \"./dates\";",
    help: "correct the name, or restore it in its module",
};

pub(super) static UNDECLARED_PACKAGE: Rule = Rule {
    gate: Gate::Imports,
    name: "undeclared-package",
    severity: Severity::Error,
    summary: "A file imports a package that no manifest declares.",
    explanation: "\
The code works only where the package happens to be installed. This also finds the imports that are \
left behind when a dependency is removed. Distributions whose modules have other names are known, such \
as `PyYAML` and `yaml`.

It passes if the project has no manifest, if the import is optional or only for types, or if a declared \
package is well known to bring the other along. It is a warning if only a lock file or another \
project's manifest has the package, in examples, documentation and scripts, and where a little-known \
distribution might provide the module. A package that the base already imports undeclared is debt.",
    example: "\
--- requirements.txt
 click>=8.1
--- rates.py
+import httpx",
    help: "declare the package, or use one that the project already has",
};
