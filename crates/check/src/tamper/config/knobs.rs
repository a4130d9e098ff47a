//! The ways in which a setting can be loosened.

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use pawl_core::words::{contains_any, listed};
use pawl_index::paths;

use super::entries::{Entry, INHERITED};
use super::{Job, commands, is_named};

pub(super) enum Knob {
    /// Off by default, and stricter when on.
    Switch(&'static str),
    /// Like `Switch`, but `strict` turns it on.
    Strict(&'static str),
    /// Keys, and a value that they should keep.
    Keep(&'static str, &'static str),
    /// Keys, and a value that they should not take.
    Avoid(&'static str, &'static str),
    Floor(&'static str),
    Ceiling(&'static str),
    /// A list of what is checked.
    Keeps(&'static str),
    /// A list of what is let through.
    Exemptions(&'static str),
    /// Lists of rules' codes, each of which stands for all that start with it.
    Codes {
        select: &'static str,
        ignore: &'static str,
        default: &'static str,
    },
    /// Rules, each set to a level such as `warn`.
    Levels(&'static str),
    /// The shared configurations that are built on.
    Presets,
    /// Paths that are left out.
    Skips(&'static str, Syntax),
    /// Globs for the only paths that are read.
    Covers(&'static str),
    /// Flags for the tool's command line.
    Arguments(&'static str),
    /// A knob for another of the tool's jobs.
    Of(Job, &'static Knob),
}

#[derive(Clone, Copy)]
pub(super) enum Syntax {
    Glob,
    Regex,
}

/// One tool's settings for one folder, before and after.
pub(super) struct Sides<'s, 'a> {
    pub(super) tool: &'static str,
    pub(super) before: &'s [Entry<'a>],
    pub(super) after: &'s [Entry<'a>],
    /// The paths that a job should read, each as it was in the base, if it was, and as it is.
    pub(super) subjects: &'s dyn Fn(Job) -> Vec<(Option<&'a str>, &'a str)>,
    /// Whether a flag lives on as a setting.
    pub(super) is_configured: &'s dyn Fn(&str, f64) -> bool,
}

/// An entry that loosens the tool by being there, or by being gone.
pub(super) struct Loosening<'s, 'a> {
    pub(super) entry: &'s Entry<'a>,
    pub(super) is_gone: bool,
    /// What the change does, as a clause without its subject.
    pub(super) what: String,
}

type Found<'s, 'a> = Vec<Loosening<'s, 'a>>;

fn by<'s, 'a>(entry: &'s Entry<'a>, what: String) -> Loosening<'s, 'a> {
    Loosening { entry, is_gone: false, what }
}

fn without<'s, 'a>(entry: &'s Entry<'a>, what: String) -> Loosening<'s, 'a> {
    Loosening { entry, is_gone: true, what }
}

fn under<'s, 'a>(
    entries: &'s [Entry<'a>],
    keys: &str,
) -> impl DoubleEndedIterator<Item = &'s Entry<'a>> + Clone {
    entries.iter().filter(move |entry| is_named(keys, &entry.key))
}

/// The entry that decides `like`'s key in its scope.
fn deciding<'s, 'a>(
    entries: &'s [Entry<'a>],
    like: &Entry<'_>,
    key: &str,
) -> Option<&'s Entry<'a>> {
    let in_scope = |scope: &str| {
        entries.iter().rfind(|it| {
            !it.is_later
                && it.scope == scope
                && it.key.trim_end_matches(".level") == key.trim_end_matches(".level")
        })
    };
    in_scope(&like.scope).or_else(|| in_scope(""))
}

impl<'s, 'a> Sides<'s, 'a> {
    pub(super) fn loosened(&self, knob: &Knob, job: Job) -> Found<'s, 'a> {
        let has = |value: &'static str| move |entry: &&Entry<'_>| normal(&entry.value) == value;
        let removes =
            |it: &'s Entry<'a>| without(it, format!("removes `{}` from `{}`", it.value, it.name));
        match *knob {
            Knob::Switch(keys) => self.switches(keys, None),
            Knob::Strict(keys) => self.switches(keys, Some("strict")),
            Knob::Keep(keys, value) => self.removed(keys).filter(has(value)).map(removes).collect(),
            Knob::Avoid(keys, value) => {
                let added = self.added(keys).filter(has(value));
                added.map(|it| by(it, format!("sets `{}` to `{}`", it.name, it.value))).collect()
            }
            Knob::Floor(keys) => self.numbers(keys, true),
            Knob::Ceiling(keys) => self.numbers(keys, false),
            Knob::Keeps(keys) => {
                let is_replaced = self.added(keys).count() >= self.removed(keys).count()
                    || self.after.iter().any(|it| it.value == "all");
                self.removed(keys)
                    .filter(|it| !is_replaced && !listed(RETIRED, &it.value))
                    .map(removes)
                    .collect()
            }
            Knob::Exemptions(keys) => self.added(keys).map(exempts).collect(),
            Knob::Codes { select, ignore, default } => self.codes(select, ignore, default),
            Knob::Levels(keys) => self.levels(keys),
            Knob::Presets => {
                let checks = |it: &&Entry<'_>| {
                    contains_any(&it.value, "recommended strict standard airbnb core-web-vitals")
                };
                self.removed(INHERITED)
                    .filter(checks)
                    .map(|it| without(it, format!("drops the preset `{}`", it.value)))
                    .collect()
            }
            Knob::Skips(keys, syntax) => self.skips(keys, syntax, job),
            Knob::Covers(keys) => self.covers(keys, job).into_iter().collect(),
            Knob::Arguments(keys) => self.arguments(keys).into_iter().collect(),
            Knob::Of(job, knob) => self.loosened(knob, job),
        }
    }

    pub(super) fn added(&self, keys: &str) -> impl Iterator<Item = &'s Entry<'a>> {
        only_in(self.after, self.before, keys)
    }

    fn removed(&self, keys: &str) -> impl Iterator<Item = &'s Entry<'a>> {
        only_in(self.before, self.after, keys)
    }

    fn switches(&self, keys: &str, umbrella: Option<&str>) -> Found<'s, 'a> {
        let is_on = |entries, like: &Entry<'_>| {
            let entry =
                deciding(entries, like, &like.key).or_else(|| deciding(entries, like, umbrella?));
            entry.map(|entry| normal(&entry.value) == "true")
        };
        let keys_meant = |it: &&Entry<'_>| umbrella != Some(&it.key);
        let what = |entry: &Entry<'_>| format!("switches off `{}`", entry.name);
        // What an unread base file switches on is unknown, but nobody switches off what is off.
        let is_opaque = under(self.before, INHERITED).any(|it| !it.value.starts_with('.'));
        let set = self.added(keys).filter(keys_meant).filter(|it| {
            normal(&it.value) == "false" && is_on(self.before, it).unwrap_or(is_opaque)
        });
        let dropped = self.removed(keys).filter(keys_meant).filter(|it| {
            normal(&it.value) == "true"
                && is_on(self.after, it) != Some(true)
                && deciding(self.after, it, &it.key).is_none()
        });
        set.map(|it| by(it, what(it))).chain(dropped.map(|it| without(it, what(it)))).collect()
    }

    fn numbers(&self, keys: &str, is_floor: bool) -> Found<'s, 'a> {
        let number = |entry: &Entry<'_>| entry.value.trim_end_matches('%').parse::<f64>().ok();
        let found = self.removed(keys).filter_map(|old| {
            let was = number(old)?;
            let Some(new) = deciding(self.after, old, &old.key) else {
                let is_regrouped = self.added(keys).filter_map(number).any(|is| is >= was);
                return (is_floor && was > 0.0 && !is_regrouped)
                    .then(|| without(old, format!("removes `{}`", old.name)));
            };
            let (is_looser, verb) = if is_floor {
                (number(new)? < was, "lowers")
            } else {
                (number(new)? > was, "raises")
            };
            is_looser.then(|| {
                by(new, format!("{verb} `{}` from {} to {}", old.name, old.value, new.value))
            })
        });
        found.collect()
    }

    fn codes(&self, select: &str, ignore: &str, default: &'static str) -> Found<'s, 'a> {
        let selected = |entries: &'s [Entry<'a>]| {
            let replaces_default = entries.iter().any(|it| it.key == "select");
            let default = default.split(' ').filter(|_| !replaces_default);
            default.chain(under(entries, select).map(|it| it.value.as_str())).collect::<Vec<_>>()
        };
        let (before, after) = (selected(self.before), selected(self.after));
        let was_checked = |code: &str| {
            before.iter().any(|it| takes_in(it, code) || takes_in(code, it))
                && !under(self.before, ignore).any(|it| takes_in(&it.value, code))
        };
        let ignored = self.added(ignore).filter(|it| was_checked(&it.value));
        let dropped = self.removed(select).filter(|old| {
            !after.iter().any(|it| takes_in(it, &old.value)) && was_checked(&old.value)
        });
        let dropped = dropped.map(|it| without(it, format!("no longer selects `{}`", it.value)));
        // A first `select` replaces the default, and mostly it is Pyflakes that is lost.
        let is_blind = before.contains(&"F")
            && !after.iter().any(|it| takes_in(it, "F") || takes_in("F", it))
            && under(self.before, "select").next().is_none();
        let narrowed = under(self.after, "select").next().filter(|_| is_blind);
        ignored
            .map(exempts)
            .chain(dropped)
            .chain(narrowed.map(|it| by(it, "no longer selects `F`".to_owned())))
            .collect()
    }

    fn levels(&self, keys: &str) -> Found<'s, 'a> {
        let name = |it: &Entry<'_>| match it.key.strip_suffix(".level") {
            Some(key) => key.rsplit('.').next().unwrap_or(key).to_owned(),
            None => it.name.clone(),
        };
        let lowered = self.added(keys).filter(|new| {
            // A rule that was not named may have been on through a preset.
            let was = deciding(self.before, new, &new.key).and_then(level).unwrap_or(OFF + 1);
            level(new).is_some_and(|is| is < was)
        });
        let dropped = self.removed(keys).filter(|old| {
            level(old) >= Some(ERROR) && self.after.iter().all(|it| name(it) != name(old))
        });
        let lowered = lowered.map(|it| by(it, format!("lowers `{}` to `{}`", name(it), it.value)));
        lowered.chain(dropped.map(|it| without(it, format!("drops `{}`", name(it))))).collect()
    }

    /// Only a pattern that hides a file counts, so that one for build output passes.
    fn skips(&self, keys: &str, syntax: Syntax, job: Job) -> Found<'s, 'a> {
        let added: Vec<_> = self.added(keys).filter(|it| it.scope.is_empty()).collect();
        if added.is_empty() {
            return Vec::new();
        }
        let before = Paths::new(under(self.before, keys), syntax);
        let after = Paths::new(under(self.after, keys), syntax);
        let mut hidden = (self.subjects)(job);
        hidden.retain(|&(old, new)| after.has(new) && !before.has(old.unwrap_or(new)));
        let found = added.into_iter().filter_map(|entry| {
            let own = Paths::new([entry].into_iter(), syntax);
            let (_, path) = hidden.iter().find(|(_, path)| own.has(path))?;
            Some(by(entry, format!("leaves out `{path}`")))
        });
        found.collect()
    }

    fn covers(&self, keys: &str, job: Job) -> Option<Loosening<'s, 'a>> {
        let lists = [self.before, self.after]
            .map(|entries| under(entries, keys).filter(|it| it.scope.is_empty()));
        let first = lists[1].clone().next()?;
        let (added, removed) = (self.added(keys).next(), self.removed(keys).next());
        added.or(removed)?;
        let [before, after] = lists.map(|list| Paths::new(list, Syntax::Glob));
        let was_read = |path| under(self.before, keys).next().is_none() || before.has(path);
        let subjects = (self.subjects)(job);
        let (_, path) =
            subjects.iter().find(|&&(old, new)| old.is_some_and(was_read) && !after.has(new))?;
        let what = format!("leaves out `{path}`");
        Some(match (added, removed) {
            (None, Some(removed)) => without(removed, what),
            _ => by(added.unwrap_or(first), what),
        })
    }

    fn arguments(&self, keys: &str) -> Option<Loosening<'s, 'a>> {
        let [before, after] = [self.before, self.after].map(|entries| {
            under(entries, keys).flat_map(|it| commands::words(&it.value)).collect::<Vec<_>>()
        });
        let what = commands::weakening(self.tool, &before, &after, self.is_configured)?;
        match self.added(keys).next() {
            Some(entry) => Some(by(entry, what)),
            None => Some(without(self.removed(keys).next()?, what)),
        }
    }
}

/// The entries under `keys` that `other` lacks, even under another of those keys.
fn only_in<'s, 'a>(
    entries: &'s [Entry<'a>],
    other: &[Entry<'a>],
    keys: &str,
) -> impl Iterator<Item = &'s Entry<'a>> {
    let plain = |entry: &Entry<'_>| entry.key.replace("extend_", "");
    under(entries, keys).filter(move |entry| {
        !under(other, keys).any(|it| {
            normal(&it.value) == normal(&entry.value)
                && plain(it) == plain(entry)
                && (it.scope == entry.scope || it.scope.is_empty())
        })
    })
}

fn exempts<'s, 'a>(entry: &'s Entry<'a>) -> Loosening<'s, 'a> {
    by(entry, format!("adds `{}` to `{}`", entry.value, entry.name))
}

/// One spelling for each truth value.
fn normal(value: &str) -> &str {
    match value {
        _ if listed("true yes on", value) => "true",
        _ if listed("false no off", value) => "false",
        _ => value,
    }
}

/// Whether the code `group` stands for `code` too: `E5` does for `E501`, but `E` not for `ERA`.
fn takes_in(group: &str, code: &str) -> bool {
    group == "ALL"
        || code
            .strip_prefix(group)
            .is_some_and(|rest| group == "PL" || !rest.starts_with(char::is_alphabetic))
}

/// What golangci-lint no longer offers as a linter.
const RETIRED: &str = "gci gofmt gofumpt goimports golines golint deadcode structcheck varcheck \
    interfacer maligned scopelint ifshort exportloopref tenv gosimple stylecheck typecheck";

const OFF: u8 = 0;
const ERROR: u8 = 3;

fn level(entry: &Entry<'_>) -> Option<u8> {
    const LEVELS: [&str; 5] = [
        "off allow ignore none 0 false",
        "info information hint basic",
        "warn warning 1 standard",
        "error deny 2 true on strict recommended",
        "forbid all",
    ];
    // Deeper down, a number or a truth value is one of the rule's options.
    let is_option = entry.key.matches('.').count() > 1
        && listed("0 1 2 true false all none ignore", &entry.value);
    let position = LEVELS.iter().position(|words| listed(words, &entry.value));
    position.filter(|_| !entry.is_later && !is_option).map(|position| position as u8)
}

/// Patterns, each of which is relative to the file that holds it.
struct Paths {
    folder: String,
    globs: Gitignore,
    regexes: Vec<regex::Regex>,
}

impl Paths {
    fn new<'s, 'a: 's>(entries: impl Iterator<Item = &'s Entry<'a>>, syntax: Syntax) -> Self {
        let (mut folder, mut globs, mut regexes) = ("", GitignoreBuilder::new(""), Vec::new());
        for entry in entries {
            folder = paths::folder(entry.file.path());
            // A pattern that does not compile matches nothing, as in the tool itself.
            match syntax {
                Syntax::Glob => {
                    spellings(&entry.value).iter().for_each(|it| _ = globs.add_line(None, it));
                }
                Syntax::Regex => {
                    regexes.extend(regex::Regex::new(&entry.value.replace("<rootDir>", "^")).ok());
                }
            }
        }
        Self {
            folder: folder.to_owned(),
            globs: globs.build().unwrap_or_else(|_| Gitignore::empty()),
            regexes,
        }
    }

    fn has(&self, path: &str) -> bool {
        let path = path.strip_prefix(&self.folder).unwrap_or(path).trim_start_matches('/');
        self.globs.matched_path_or_any_parents(path, false).is_ignore()
            || self.regexes.iter().any(|it| it.is_match(path) || it.is_match(&format!("/{path}")))
    }
}

/// A tool's glob in gitignore's syntax. A group such as `?(x)` widens to `*`.
fn spellings(glob: &str) -> Vec<String> {
    let (negation, glob) = glob.strip_prefix('!').map_or(("", glob), |glob| ("!", glob));
    let glob = glob
        .trim_start_matches("<rootDir>")
        .trim_start_matches("${configDir}")
        .trim_start_matches("./");
    let mut parts = glob.split('(');
    let first = parts.next().unwrap_or_default().to_owned();
    let glob = parts.fold(first, |glob, part| {
        let rest = part.split_once(')').map_or(part, |(_, rest)| rest);
        format!("{}*{rest}", glob.trim_end_matches(['?', '+', '@', '*']))
    });
    let glob = if matches!(glob.as_str(), "" | "." | "/") { "**" } else { &glob };
    // Python's tools let a leading `*` cross folders.
    let deep = glob.starts_with("*/").then(|| format!("{negation}*{glob}"));
    deep.into_iter().chain([format!("{negation}{glob}")]).collect()
}
