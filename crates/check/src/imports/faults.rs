//! Judges one import.
//!
//! Some absences are faults by themselves. Others could be made good by a build or an installer, and
//! are faults only if the base had what the head lacks.

use pawl_core::{Rule, Severity};
use pawl_git::Entry;
use pawl_index::{
    Ecosystem, File, Guard, Import, Presence, Resolution, Resolver, Style, Use, paths, words_of,
};
use pawl_syntax::Span;

use super::declared::{Declarations, Standing};
use super::distributions;
use super::rules::{MISSING_MODULE, MISSING_NAME, UNDECLARED_PACKAGE};
use crate::candidate::Candidate;
use crate::change::Change;

pub(super) struct Fault {
    pub(super) candidate: Candidate,
    /// See [`topic`].
    pub(super) topic: String,
    /// Whether other files of the base have the same fault, and evidently live with it.
    pub(super) is_habit: bool,
}

/// The part of an import that stays the same when its file moves.
pub(super) fn topic(import: &Import) -> &str {
    let is_relative = import.module.starts_with('.');
    if is_relative { import.module.trim_start_matches(['.', '/']) } else { &import.module }
}

pub(super) struct Judge<'r, 'a> {
    change: &'r Change<'a>,
    base: Declarations<'r, 'a>,
    head: Declarations<'r, 'a>,
}

/// An import, in a file of one side.
struct Site<'s, 'a> {
    side: &'s Declarations<'s, 'a>,
    file: &'s File<'a>,
    import: &'s Import,
    /// The base and the file's path there, if this site is in the head.
    past: Option<(&'s Declarations<'s, 'a>, &'s str)>,
    change: &'s Change<'a>,
}

impl<'r, 'a> Judge<'r, 'a> {
    pub(super) fn new(
        change: &'r Change<'a>,
        base: &'r Resolver<'a>,
        head: &'r Resolver<'a>,
    ) -> Self {
        Self { change, base: Declarations::new(base), head: Declarations::new(head) }
    }

    /// The faults of `import` and of some of its `uses`.
    pub(super) fn head(
        &self,
        file: &File<'a>,
        old_path: &str,
        import: &Import,
        uses: &[&Use],
    ) -> Vec<Fault> {
        Site {
            side: &self.head,
            file,
            import,
            past: Some((&self.base, old_path)),
            change: self.change,
        }
        .faults(uses)
    }

    pub(super) fn base(&self, file: &File<'a>, import: &Import) -> Vec<Candidate> {
        let site = Site { side: &self.base, file, import, past: None, change: self.change };
        site.faults(&Vec::from_iter(&import.uses))
            .into_iter()
            .map(|fault| fault.candidate)
            .collect()
    }
}

impl<'a> Site<'_, 'a> {
    fn faults(&self, uses: &[&Use]) -> Vec<Fault> {
        if self.import.guard == Guard::Optional {
            return Vec::new();
        }
        // The `import a.b` that binds `a` speaks for it.
        let is_echo =
            self.import.style == Style::Path && self.ecosystem() == Some(Ecosystem::Python);
        let fault = match self.side.resolver.resolve_import(self.file.path(), self.import) {
            Resolution::Files(files) => {
                return uses.iter().filter_map(|it| self.name(&files, it)).collect();
            }
            _ if is_echo => None,
            Resolution::Missing => self.module(self.is_firm(self.import.span)),
            Resolution::Unseen => self.module(false),
            Resolution::Package(name) => self.package(&name),
            Resolution::Builtin | Resolution::Unknown => None,
        };
        fault.into_iter().collect()
    }

    fn ecosystem(&self) -> Option<Ecosystem> {
        Ecosystem::of_source(self.file.path())
    }

    /// Whether the code expects what is at `span` to be there, whatever the circumstances.
    fn is_firm(&self, span: Span) -> bool {
        let line = self.file.line_span(span.start);
        let above = self.file.line_span(line.start.saturating_sub(1)).of(self.file.text());
        let is_excused =
            ["@ts-expect-error", "@ts-ignore", "no-unresolved"].iter().any(|it| above.contains(it));
        self.import.guard < Guard::Conditional && !is_excused
    }

    /// Whether a Python import starts at a folder of the repository that no known package is named like.
    /// With no `__init__.py`, an installed package of that name would win.
    fn is_in_own_folder(&self) -> bool {
        let top = self.import.module.split('.').next().unwrap_or_default();
        self.ecosystem() == Some(Ecosystem::Python)
            && matches!(self.side.resolver.resolve(self.file.path(), top), Resolution::Files(_))
            && !distributions::is_well_known(top)
    }

    /// The files that this import meant in the base.
    fn old_files(&self) -> Option<Vec<&'a Entry>> {
        let (base, path) = self.past?;
        match base.resolver.resolve_import(path, self.import) {
            Resolution::Files(files) => Some(files),
            _ => None,
        }
    }

    fn module(&self, is_sure: bool) -> Option<Fault> {
        let module = self.import.module.trim_start_matches("::");
        let old = self.old_files();
        if !is_sure && old.is_none() {
            return None;
        }
        let message = match (self.import.style, &old) {
            (Style::Declaration, _) => format!("there is no file for `mod {module}`"),
            (_, Some(_)) => format!("after this change there is no module `{module}`"),
            (_, None) => format!("there is no module `{module}`"),
        };
        let mut fault = self.fault(&MISSING_MODULE, self.import.span, message, topic(self.import));
        if let Some(old) =
            old.iter().flatten().map(|it| it.path()).find(|it| self.change.moved(it) != *it)
        {
            let help = format!("`{old}` moved to `{}`: update the import", self.change.moved(old));
            fault.candidate = fault.candidate.help(help);
        }
        Some(fault)
    }

    fn name(&self, files: &[&'a Entry], it: &Use) -> Option<Fault> {
        let presence = self.side.resolver.presence(self.file.path(), self.import, files, &it.name);
        if matches!(presence, Presence::Present | Presence::Unknown) {
            return None;
        }
        let was_present = self.past.zip(self.old_files()).is_some_and(|((base, path), files)| {
            base.resolver.presence(path, self.import, &files, &it.name) == Presence::Present
        });
        let is_sure = presence != Presence::Unseen || files.is_empty() && self.is_in_own_folder();
        if !(was_present || is_sure && self.is_firm(it.span)) {
            return None;
        }
        let depth = if let Presence::Missing(parts) = presence { parts } else { 1 };
        let parts: Vec<_> = it.name.split('.').take(depth).collect();
        let (name, through) = parts.split_last()?;
        let owner = self.owner(through);
        let message = match (presence, was_present) {
            (Presence::Private, true) => {
                format!("after this change {owner} does not export `{name}`")
            }
            (Presence::Private, false) => format!("{owner} does not export `{name}`"),
            (_, true) => format!("after this change {owner} has no `{name}`"),
            (_, false) => format!("{owner} has no `{name}`"),
        };
        let key = format!("{} {}", topic(self.import), parts.join("."));
        let mut fault = self.fault(&MISSING_NAME, it.span, message, &key);
        if let Some(near) = self.nearest(files, name).filter(|_| through.is_empty()) {
            fault.candidate = fault.candidate.help(format!("did you mean `{near}`?"));
        }
        Some(fault)
    }

    /// How a message names the module that is reached from this import `through` some submodules.
    fn owner(&self, through: &[&str]) -> String {
        let module = &self.import.module;
        match (self.import.style, self.ecosystem()) {
            (Style::Free, Some(Ecosystem::Go)) => "this package".into(),
            (Style::Free, _) => "what this file imports with `*`".into(),
            _ if through.is_empty() => format!("`{module}`"),
            _ => format!(
                "`{module}{}{}`",
                if module.ends_with('.') { "" } else { "." },
                through.join(".")
            ),
        }
    }

    /// The name of the module that is most like `name`, if any is alike.
    fn nearest(&self, files: &[&'a Entry], name: &str) -> Option<String> {
        let [file] = files else { return None };
        let exports = self.side.resolver.exports(file);
        let names = exports.names.iter().filter(|it| it.is_exported && it.name != name);
        let scored = names.map(|it| (strsim::jaro_winkler(name, &it.name), &it.name));
        scored.filter(|it| it.0 > 0.88).max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1.clone())
    }

    fn package(&self, name: &str) -> Option<Fault> {
        let standing = self.side.standing(self.file, self.import, name);
        if matches!(standing, Standing::Declared | Standing::Excused) {
            return None;
        }
        let is_own =
            matches!(standing, Standing::Ungoverned | Standing::Possible | Standing::Undeclared)
                && self.is_in_own_folder();
        if let Some(fault) = self.module(is_own && self.is_firm(self.import.span)) {
            return Some(fault);
        }
        let was_declared = self.past.is_some_and(|(base, _)| {
            base.standing(self.file, self.import, name) == Standing::Declared
        });
        let is_sure = match standing {
            Standing::Declared | Standing::Excused | Standing::Ungoverned => return None,
            _ if self.import.guard != Guard::None && self.ecosystem() != Some(Ecosystem::Cargo) => {
                return None;
            }
            _ if !was_declared && !self.is_firm(self.import.span) => return None,
            Standing::Typed if self.import.style == Style::Types => return None,
            Standing::Locked(lock) => {
                was_declared && self.change.base.snapshot().get(lock.path()) == Some(lock)
            }
            Standing::Nearby => false,
            Standing::Possible => was_declared,
            Standing::Typed | Standing::Undeclared => {
                was_declared || !is_peripheral(self.file.path())
            }
        };
        let message = match was_declared {
            true => format!("`{name}` is still imported, and this change removes its dependency"),
            false if standing == Standing::Nearby => {
                format!("only another project or a script asks for `{name}`")
            }
            false => format!("no manifest declares `{name}`"),
        };
        let mut fault = self.fault(&UNDECLARED_PACKAGE, self.import.span, message, name);
        fault.is_habit = !was_declared
            && self.past.is_some_and(|(base, _)| base.is_habit(self.file.path(), name));
        if !is_sure {
            fault.candidate = fault.candidate.at_most(Severity::Warning);
        }
        Some(fault)
    }

    fn fault(&self, rule: &'static Rule, span: Span, message: String, key: &str) -> Fault {
        let candidate = Candidate::new(rule, self.file, span, message).key(key).movable();
        Fault { candidate, topic: topic(self.import).into(), is_habit: false }
    }
}

/// Whether the file is commonly run with tools and packages that its reader installs by hand.
fn is_peripheral(path: &str) -> bool {
    const WORDS: &[&str] = &[
        "bench",
        "benchmark",
        "benchmarks",
        "ci",
        "contrib",
        "cookbook",
        "demo",
        "demos",
        "doc",
        "docs",
        "example",
        "examples",
        "github",
        "hack",
        "notebooks",
        "playground",
        "samples",
        "scripts",
        "tools",
    ];
    let is_interpreted =
        matches!(Ecosystem::of_source(path), Some(Ecosystem::Python | Ecosystem::Npm));
    let folders =
        paths::folder(path).split('/').take_while(|it| !matches!(*it, "src" | "app")).take(3);
    let is_tooling = matches!(
        paths::name(path),
        "setup.py" | "noxfile.py" | "fabfile.py" | "locustfile.py" | "hatch_build.py"
    );
    is_interpreted
        && (is_tooling
            || folders
                .flat_map(words_of)
                .flat_map(|it| it.split('_'))
                .any(|word| WORDS.contains(&word)))
}
