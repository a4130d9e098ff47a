//! Tells set-up code from the rest, by the names that it calls.
//!
//! The same signs are read twice: in text, to choose the files that are parsed, and in a tree, to
//! choose the functions that are run. A false sign costs only time.

use std::sync::LazyLock;

use memchr::memmem;
use pawl_core::words::listed;
use pawl_index::{File, paths};
use pawl_syntax::{Kind, Language, Node, Role};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::frameworks::{FRAMEWORKS, Framework};

/// Languages whose files can import each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Family {
    Python,
    Script,
    Go,
    Rust,
}

impl Family {
    pub(crate) fn of(path: &str) -> Option<Self> {
        match Language::of(path)? {
            Language::Python if !path.ends_with(".pyi") => Some(Self::Python),
            Language::JavaScript | Language::TypeScript | Language::Tsx => Some(Self::Script),
            Language::Go => Some(Self::Go),
            Language::Rust => Some(Self::Rust),
            _ => None,
        }
    }

    pub(crate) fn frameworks(self) -> impl Iterator<Item = &'static Framework> {
        FRAMEWORKS.iter().copied().filter(move |framework| framework.family == self)
    }

    fn vocabulary(self) -> &'static Vocabulary {
        static VOCABULARIES: [LazyLock<Vocabulary>; 4] = [
            LazyLock::new(|| Vocabulary::of(Family::Python)),
            LazyLock::new(|| Vocabulary::of(Family::Script)),
            LazyLock::new(|| Vocabulary::of(Family::Go)),
            LazyLock::new(|| Vocabulary::of(Family::Rust)),
        ];
        &VOCABULARIES[self as usize]
    }

    /// Whether a router has a method of this name.
    pub(crate) fn is_verb(self, name: &str) -> bool {
        self.vocabulary().verbs.contains(name.as_bytes())
    }
}

struct Vocabulary {
    family: Family,
    calls: FxHashSet<&'static [u8]>,
    verbs: FxHashSet<&'static [u8]>,
}

impl Vocabulary {
    fn of(family: Family) -> Self {
        let words = |list: fn(&Framework) -> &'static str| {
            family
                .frameworks()
                .flat_map(|it| list(it).split_whitespace())
                .map(str::as_bytes)
                .collect()
        };
        Self { family, calls: words(|it| it.calls), verbs: words(|it| it.verbs) }
    }

    /// Whether a call of `name` is set-up code. For a verb, that depends on how it is called.
    fn knows(&self, name: &[u8], manner: impl FnOnce() -> Manner) -> bool {
        self.calls.contains(name)
            || self.verbs.contains(name) && {
                let Manner { is_decorator, has_path, is_on_router } = manner();
                let is_bare = is_on_router.is_none();
                let is_on_router = is_on_router == Some(true);
                // Python declares with decorators, and its other calls of these names are a client's.
                match self.family {
                    Family::Python
                        if name.starts_with(b"add_") || matches!(name, b"mount" | b"register") =>
                    {
                        is_on_router
                    }
                    Family::Python => {
                        is_decorator && !is_bare || has_path && (is_bare || is_on_router)
                    }
                    _ => has_path || is_on_router,
                }
            }
    }
}

struct Manner {
    is_decorator: bool,
    /// Whether the first argument is a string that starts with a slash.
    has_path: bool,
    /// Whether the receiver is named like a router, if there is one.
    is_on_router: Option<bool>,
}

/// Whether a variable of this name is likely to hold a router.
fn names_router(name: &[u8]) -> bool {
    const ENDINGS: &str =
        "app router routes server fastify express mux group blueprint bp NestFactory gin";
    ENDINGS.split(' ').any(|ending| {
        let start = name.len().checked_sub(ending.len());
        start.is_some_and(|start| name[start..].eq_ignore_ascii_case(ending.as_bytes()))
    })
}

/// What a file's text shows.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Signs {
    pub(crate) is_set_up: bool,
    pub(crate) names_framework: bool,
}

impl Signs {
    pub(crate) fn of(file: &File<'_>, family: Family) -> Self {
        if family.frameworks().any(|framework| (framework.owns)(file)) {
            return Self { is_set_up: true, names_framework: true };
        }
        let cache = file.index().reader().cache();
        cache.memo(("route signs", file.id(), family), || {
            Self::in_text(file.text().as_bytes(), family)
        })
    }

    fn in_text(text: &[u8], family: Family) -> Self {
        let has = |list: fn(&Framework) -> &'static [&'static str]| {
            family
                .frameworks()
                .flat_map(list)
                .any(|word| memmem::find(text, word.as_bytes()).is_some())
        };
        let is_set_up = has(|it| it.marks) || has_set_up_call(text, family.vocabulary());
        Self { is_set_up, names_framework: has(|it| it.packages) }
    }
}

fn has_set_up_call(text: &[u8], vocabulary: &Vocabulary) -> bool {
    memchr::memchr_iter(b'(', text).any(|at| {
        let (before, name) = split_last_word(without_suffixes(&text[..at]));
        vocabulary.knows(name, || {
            let line = before[before.len().saturating_sub(200)..]
                .rsplit(|&byte| byte == b'\n')
                .next()
                .unwrap_or_default();
            let argument = text[at + 1..].trim_ascii_start();
            let argument =
                argument.strip_prefix(b"f").or(argument.strip_prefix(b"[")).unwrap_or(argument);
            let receiver = before
                .strip_suffix(b".")
                .or(before.strip_suffix(b"::"))
                .map(|it| split_last_word(it.trim_ascii_end()).1);
            Manner {
                is_decorator: line.trim_ascii_start().starts_with(b"@"),
                has_path: matches!(argument, [b'"' | b'\'' | b'`', b'/', ..]),
                is_on_router: receiver.map(names_router),
            }
        })
    })
}

/// Drops what may stand between a name and its arguments: `<T>`, or the `)` of `(0, a.b)(c)`.
fn without_suffixes(text: &[u8]) -> &[u8] {
    let [rest @ .., last @ (b')' | b'>')] = text else { return text };
    let mut depth = 0;
    let start = text.iter().rev().take(300).position(|&byte| {
        depth += i32::from(byte == b'>') - i32::from(byte == b'<');
        depth == 0
    });
    start.filter(|_| *last == b'>').map_or(rest, |back| &rest[..rest.len() - back])
}

fn split_last_word(text: &[u8]) -> (&[u8], &[u8]) {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    text.split_at(text.iter().rposition(|byte| !is_word(byte)).map_or(0, |at| at + 1))
}

/// What `call` calls, without the `(0, f)` that compilers write.
pub(crate) fn callee(call: Node<'_>) -> Option<Node<'_>> {
    let callee = call.child(Role::Callee)?;
    if callee.is(Kind::Other) { callee.items().last() } else { Some(callee) }
}

pub(crate) fn is_set_up_call(call: Node<'_>, family: Family) -> bool {
    let Some(callee) = callee(call) else { return false };
    family.vocabulary().knows(callee.label().as_bytes(), || {
        let first = call.arguments().next().and_then(|it| it.walk().take(2).find_map(Node::as_str));
        Manner {
            is_decorator: call.role() == Role::Decorator,
            has_path: first.is_some_and(|path| path.starts_with('/')),
            is_on_router: callee.value().map(|it| names_router(it.last_name().as_bytes())),
        }
    })
}

/// Whether the body of a function, or a class, has set-up code.
pub(crate) fn is_set_up(definition: Node<'_>, family: Family) -> bool {
    let is_main = matches!(family, Family::Go | Family::Rust) && definition.label() == "main";
    let is_factory = listed("create_app make_app build_app createApp buildApp", definition.label());
    let is_router = definition
        .all(Role::Base)
        .any(|it| listed("Flask Quart Blueprint FastAPI APIRouter Starlette Hono", it.label()));
    let body = definition.child(Role::Body).unwrap_or(definition);
    is_main
        || is_factory
        || is_router
        || body.walk().any(|node| match node.kind() {
            Kind::Call => is_set_up_call(node, family),
            // `partial(app.register_blueprint, …)`.
            Kind::Member if node.role() == Role::Argument => {
                family == Family::Python
                    && family.vocabulary().calls.contains(node.label().as_bytes())
            }
            _ => false,
        })
}

/// Whether an application may start in this file. Tests and examples build apps that nobody serves.
pub(crate) fn may_be_root(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "example",
        "examples",
        "_examples",
        "samples",
        "benchmark",
        "benchmarks",
        "benches",
        "docs_src",
    ];
    // Below `app`, Next.js makes a folder's name part of a URL.
    let path =
        path.split_once("app/").filter(|_| paths::stem(path) == "route").map_or(path, |it| it.0);
    !(paths::is_test(path)
        || paths::is_vendored(path)
        || paths::is_below(path, FOLDERS)
        || path.starts_with("docs/")
        || paths::is_generated(path) && Family::of(path) == Some(Family::Script))
}
