//! Where each tool keeps its settings, and which way each setting loosens it.
//!
//! Keys are dotted paths below the tool's section, in lower case and with `_` for `-`. Several are
//! parted by spaces, and one that ends in `*` is a prefix.

use super::Job;
use super::knobs::Knob::{self, *};
use super::knobs::Syntax::{Glob, Regex};

pub(super) struct Tool {
    pub(super) name: &'static str,
    pub(super) job: Job,
    /// The extensions of the files that it reads.
    pub(super) reads: &'static str,
    /// File names and the section in them, in the order in which the tool looks.
    pub(super) sources: &'static [(&'static str, &'static str)],
    pub(super) knobs: &'static [Knob],
}

const PYTHON: &str = "py pyi";
const SCRIPTS: &str = "js jsx mjs cjs ts tsx mts cts vue svelte";

pub(super) static TOOLS: &[Tool] = &[
    Tool {
        name: "ruff",
        job: Job::Lint,
        reads: PYTHON,
        sources: &[(".ruff.toml ruff.toml", ""), ("pyproject.toml", "tool.ruff")],
        knobs: &[
            Codes {
                select: "select extend_select",
                ignore: "ignore extend_ignore",
                default: "E4 E7 E9 F",
            },
            Exemptions("per_file_ignores* extend_per_file_ignores*"),
            Skips("exclude extend_exclude", Glob),
            Covers("include"),
            Ceiling("mccabe.max_complexity pylint.max_*"),
        ],
    },
    Tool {
        name: "flake8",
        job: Job::Lint,
        reads: PYTHON,
        sources: &[("setup.cfg tox.ini .flake8", "flake8"), ("pyproject.toml", "tool.flake8")],
        knobs: &[
            Codes {
                select: "select extend_select",
                ignore: "ignore extend_ignore",
                default: "E F W C",
            },
            Exemptions("per_file_ignores"),
            Skips("exclude extend_exclude", Glob),
            Ceiling("max_complexity"),
            Avoid("exit_zero", "true"),
        ],
    },
    Tool {
        name: "pylint",
        job: Job::Lint,
        reads: PYTHON,
        sources: &[
            ("pylintrc .pylintrc", "*"),
            ("pyproject.toml", "tool.pylint*"),
            ("setup.cfg", "pylint*"),
        ],
        knobs: &[
            Exemptions("disable"),
            Keeps("enable"),
            Floor("fail_under"),
            Skips("ignore", Glob),
            Skips("ignore_paths ignore_patterns", Regex),
            Avoid("exit_zero errors_only", "true"),
        ],
    },
    Tool {
        name: "mypy",
        job: Job::Types,
        reads: PYTHON,
        sources: &[
            ("mypy.ini .mypy.ini", "mypy"),
            ("pyproject.toml", "tool.mypy"),
            ("setup.cfg", "mypy"),
        ],
        knobs: &[
            Switch("strict warn_unreachable disallow_any_unimported disallow_any_explicit"),
            Strict(
                "disallow_untyped_* disallow_incomplete_defs disallow_any_generics \
                 disallow_subclassing_any check_untyped_defs warn_return_any warn_unused_ignores \
                 warn_redundant_casts strict_equality",
            ),
            Avoid("ignore_errors allow_untyped_* allow_incomplete_defs implicit_optional", "true"),
            Avoid("strict_optional warn_no_return", "false"),
            Exemptions("disable_error_code"),
            Keeps("enable_error_code"),
            Skips("exclude", Regex),
            Covers("files"),
        ],
    },
    Tool {
        name: "pyright",
        job: Job::Types,
        reads: PYTHON,
        sources: &[
            ("pyrightconfig.json", ""),
            ("pyproject.toml", "tool.pyright"),
            ("pyproject.toml", "tool.basedpyright"),
        ],
        knobs: &[
            Levels("report* typecheckingmode"),
            Skips("exclude ignore", Glob),
            Covers("include"),
        ],
    },
    Tool {
        name: "ty",
        job: Job::Types,
        reads: PYTHON,
        sources: &[("ty.toml", ""), ("pyproject.toml", "tool.ty")],
        knobs: &[
            Levels("rules.*"),
            Switch("terminal.error_on_warning"),
            Skips("src.exclude", Glob),
            Covers("src.include"),
        ],
    },
    Tool {
        name: "pytest",
        job: Job::Tests,
        reads: PYTHON,
        sources: &[
            ("pytest.toml .pytest.toml pytest.ini .pytest.ini", "pytest"),
            ("pyproject.toml", "tool.pytest*"),
            ("tox.ini", "pytest"),
            ("setup.cfg", "tool:pytest"),
        ],
        knobs: &[
            Arguments("addopts"),
            Covers("testpaths"),
            Covers("python_files"),
            Skips("norecursedirs", Glob),
            Switch("xfail_strict strict_xfail strict"),
            Keep("filterwarnings", "error"),
            Avoid("filterwarnings", "ignore"),
        ],
    },
    Tool {
        name: "coverage",
        job: Job::Coverage,
        reads: PYTHON,
        sources: &[
            (".coveragerc", "*"),
            ("setup.cfg tox.ini", "coverage:*"),
            ("pyproject.toml", "tool.coverage*"),
        ],
        knobs: &[Floor("fail_under"), Switch("branch"), Skips("omit", Glob), Covers("include")],
    },
    Tool {
        name: "codecov",
        job: Job::Coverage,
        reads: "py js jsx ts tsx go rs",
        sources: &[("codecov.yml .codecov.yml codecov.yaml .codecov.yaml", "")],
        knobs: &[
            Floor("coverage.status.project.default.target coverage.status.patch.default.target"),
            Ceiling(
                "coverage.status.project.default.threshold coverage.status.patch.default.threshold",
            ),
            Avoid(
                "coverage.status.project.default.informational coverage.status.patch.default.informational",
                "true",
            ),
            Avoid("coverage.status coverage.status.project coverage.status.patch", "false"),
            Skips("ignore", Glob),
        ],
    },
    Tool {
        name: "typescript",
        job: Job::Types,
        reads: "ts tsx mts cts",
        sources: &[("tsconfig*", "")],
        knobs: &[
            Switch(
                "strict nouncheckedindexedaccess noimplicitreturns noimplicitoverride nounused* \
                 nofallthroughcasesinswitch exactoptionalpropertytypes noemitonerror checkjs",
            ),
            Strict("noimplicitany noimplicitthis strict* alwaysstrict useunknownincatchvariables"),
            Avoid("nocheck suppress* nostrictgenericchecks allowunreachablecode", "true"),
            Skips("exclude", Glob),
            Covers("include files"),
        ],
    },
    Tool {
        name: "eslint",
        job: Job::Lint,
        reads: SCRIPTS,
        sources: &[("eslint.config.* .eslintrc*", ""), ("package.json", "eslintconfig")],
        knobs: &[Levels("rules.*"), Presets, Skips("ignores ignorepatterns globalignores", Glob)],
    },
    Tool {
        name: "eslint",
        job: Job::Lint,
        reads: SCRIPTS,
        sources: &[(".eslintignore", "")],
        knobs: &[Skips("ignores", Glob)],
    },
    Tool {
        name: "biome",
        job: Job::Lint,
        reads: SCRIPTS,
        sources: &[("biome.json biome.jsonc", "")],
        knobs: &[
            Levels("linter.rules.*"),
            Avoid("linter.enabled linter.rules.recommended javascript.linter.enabled", "false"),
            Skips("files.ignore linter.ignore", Glob),
            Covers("files.includes files.include linter.includes"),
        ],
    },
    Tool {
        name: "oxlint",
        job: Job::Lint,
        reads: SCRIPTS,
        sources: &[(".oxlintrc.* oxlint.config.*", "")],
        knobs: &[Levels("rules.* categories.*"), Skips("ignorepatterns", Glob)],
    },
    Tool {
        name: "jest",
        job: Job::Tests,
        reads: SCRIPTS,
        sources: &[("jest.config.*", ""), ("package.json", "jest")],
        knobs: &[
            Floor("coveragethreshold.*"),
            Skips("testpathignorepatterns modulepathignorepatterns", Regex),
            Covers("testmatch"),
            Covers("roots"),
            Avoid("passwithnotests", "true"),
            Switch("collectcoverage"),
            Exemptions("testnamepattern"),
            Of(Job::Coverage, &Skips("coveragepathignorepatterns", Regex)),
            Of(Job::Coverage, &Covers("collectcoveragefrom")),
        ],
    },
    Tool {
        name: "vitest",
        job: Job::Tests,
        reads: SCRIPTS,
        sources: &[("vitest.config.* vite.config.*", "test")],
        knobs: &[
            Floor(
                "coverage.thresholds.* coverage.lines coverage.branches coverage.functions coverage.statements",
            ),
            Skips("exclude", Glob),
            Covers("include"),
            Avoid("passwithnotests dangerouslyignoreunhandlederrors allowonly", "true"),
            Exemptions("testnamepattern"),
            Of(Job::Coverage, &Skips("coverage.exclude", Glob)),
            Of(Job::Coverage, &Covers("coverage.include")),
        ],
    },
    Tool {
        name: "nyc",
        job: Job::Coverage,
        reads: SCRIPTS,
        sources: &[
            (".nycrc* nyc.config.* .c8rc*", ""),
            ("package.json", "nyc"),
            ("package.json", "c8"),
        ],
        knobs: &[
            Floor("lines branches functions statements"),
            Switch("check_coverage all"),
            Skips("exclude", Glob),
            Covers("include"),
        ],
    },
    Tool {
        name: "golangci-lint",
        job: Job::Lint,
        reads: "go",
        sources: &[(".golangci.*", "")],
        knobs: &[
            Keeps("linters.enable"),
            Switch("linters.enable_all"),
            Exemptions(
                "linters.disable issues.exclude issues.exclude_rules.linters linters.exclusions.rules.linters",
            ),
            Avoid("run.issues_exit_code", "0"),
            Avoid("run.tests", "false"),
            Skips(
                "run.skip_dirs run.skip_files issues.exclude_dirs issues.exclude_files linters.exclusions.paths",
                Regex,
            ),
        ],
    },
    Tool {
        name: "cargo",
        job: Job::Lint,
        reads: "rs",
        sources: &[("Cargo.toml", "")],
        knobs: &[
            Levels("lints.* workspace.lints.*"),
            Switch("lints.workspace"),
            Avoid("package.autotests lib.test", "false"),
        ],
    },
    Tool {
        name: "clippy",
        job: Job::Lint,
        reads: "rs",
        sources: &[("clippy.toml .clippy.toml", "")],
        knobs: &[Ceiling("cognitive_complexity_threshold too_many_* type_complexity_threshold")],
    },
    Tool {
        name: "pre-commit",
        job: Job::Lint,
        reads: "py js jsx ts tsx go rs",
        sources: &[(".pre-commit-config.yaml", "")],
        knobs: &[Skips("exclude", Regex)],
    },
];
