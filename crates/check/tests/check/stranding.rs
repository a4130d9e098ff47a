//! The `imports` gate looks only at the files that a change may have stranded. This property holds it
//! to a check of every file: a change to a sound project has exactly the faults that its head has.

use std::collections::BTreeSet;

use libtest_mimic::Trial;
use pawl_check::Context;
use pawl_core::Gate;
use pawl_index::Cache;

type Files = Vec<(String, String)>;

const MODULES: usize = 5;

/// How a language spells a project. `M` stands for a module and `N` for a name.
struct Spelling {
    fixed: &'static [(&'static str, &'static str)],
    path: &'static str,
    opening: &'static str,
    definition: &'static str,
    /// Passes on every name of `M`.
    star: &'static str,
    users: &'static [&'static str],
    user_path: &'static str,
}

const SPELLINGS: &[Spelling] = &[
    Spelling {
        fixed: &[("app/__init__.py", "")],
        path: "app/M.py",
        opening: "",
        definition: "N = 1\n",
        star: "from .M import *\n",
        users: &["from app.M import N\n", "from app import M\nM.N\n", "import app.M as x\nx.N\n"],
        user_path: "use_N.py",
    },
    Spelling {
        fixed: &[],
        path: "src/M/index.ts",
        opening: "export {};\n",
        definition: "export const N = 1;\n",
        star: "export * from '../M';\n",
        users: &[
            "import { N } from './src/M';\n",
            "import * as x from './src/M/index.js';\nx.N();\n",
        ],
        user_path: "use_N.ts",
    },
    Spelling {
        fixed: &[("go.mod", "module example.com/app\n")],
        path: "M/file.go",
        opening: "package p\n",
        definition: "const N = 1\n",
        star: "",
        users: &["package use\nimport x \"example.com/app/M\"\nvar _ = x.N\n"],
        user_path: "use/N.go",
    },
    Spelling {
        fixed: &[
            ("Cargo.toml", "[package]\nname = \"app\"\nedition = \"2024\"\n"),
            ("src/lib.rs", "pub mod m0; pub mod m1; pub mod m2; pub mod m3; pub mod m4;\n"),
        ],
        path: "src/M.rs",
        opening: "",
        definition: "pub const N: u8 = 1;\n",
        star: "pub use crate::M::*;\n",
        users: &["use app::M::N;\n", "use app::M;\nconst X: u8 = M::N;\n"],
        user_path: "tests/N.rs",
    },
];

pub(crate) fn trial() -> Trial {
    Trial::test("stranding: a change has the faults of its head", || {
        let mut faults = 0;
        for (seed, spelling) in (0..120).zip(SPELLINGS.iter().cycle()) {
            let mut random = fastrand::Rng::with_seed(seed);
            let base = project(spelling, &mut random);
            let head = damaged(&base, spelling, &mut random);
            assert_eq!(places(Vec::new(), base.clone()), BTreeSet::new(), "seed {seed}");
            let expected = places(Vec::new(), head.clone());
            assert_eq!(places(base, head), expected, "seed {seed}");
            faults += expected.len();
        }
        assert!(faults > 60, "only {faults} faults were tried");
        Ok(())
    })
}

/// The modules come first. Each may pass on the names of the one before it.
fn project(spelling: &Spelling, random: &mut fastrand::Rng) -> Files {
    let fill = |text: &str, module: usize, name: &str| {
        text.replace('M', &format!("m{module}")).replace('N', name)
    };
    let (mut files, mut users, mut visible) = (Files::new(), Files::new(), Vec::new());
    for module in 0..MODULES {
        let mut text = spelling.opening.to_owned();
        if module > 0 && !spelling.star.is_empty() && random.bool() {
            text += &fill(spelling.star, module - 1, "");
        } else {
            visible.clear();
        }
        for name in ["A", "B"].map(|letter| format!("{letter}{module}")) {
            text += &fill(spelling.definition, module, &name);
            visible.push(name);
        }
        files.push((fill(spelling.path, module, ""), text));
        for name in &visible {
            let user = spelling.users[random.usize(..spelling.users.len())];
            let path = fill(spelling.user_path, module, &format!("{name}_{module}"));
            users.push((path, fill(user, module, name)));
        }
    }
    let fixed = spelling.fixed.iter().map(|&(path, text)| (path.to_owned(), text.to_owned()));
    files.into_iter().chain(users).chain(fixed).collect()
}

/// Removes a module, or a line of one.
fn damaged(base: &Files, spelling: &Spelling, random: &mut fastrand::Rng) -> Files {
    let mut head = base.clone();
    let module = random.usize(..MODULES);
    if random.u8(..4) == 0 {
        head.remove(module);
    } else {
        let mut lines: Vec<_> = base[module].1.split_inclusive('\n').collect();
        lines.remove(random.usize(spelling.opening.lines().count()..lines.len()));
        head[module].1 = lines.concat();
    }
    head
}

fn places(base: Files, head: Files) -> BTreeSet<(String, u32)> {
    let context = Context { fast: true, only: vec![Gate::Imports], ..Context::default() };
    let verdict = crate::case::check(&[base, head], Cache::default(), &context);
    verdict.findings.into_iter().map(|it| (it.path, it.line)).collect()
}
