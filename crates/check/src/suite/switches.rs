//! The many ways to keep a test from running, or from counting.

use pawl_index::File;
use pawl_syntax::{Kind, Language, Node, Role, Span};

use super::discovery::declaration;
use super::{Scope, Suite, Test, exclusions, is_failure};
use crate::code::{self, constant, mentions, operands};

#[derive(Clone, Copy)]
pub(crate) struct Skip {
    pub(crate) kind: SkipKind,
    pub(crate) span: Span,
}

/// From the least to the most that is lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SkipKind {
    /// Where the platform or the installed packages rule the test out.
    Platform,
    /// Under any other condition.
    Sometimes,
    /// The test runs, and may or must fail.
    Inverted,
    Always,
}

impl<'t> Test<'t> {
    /// The strongest switch on this test or on what surrounds it.
    pub(crate) fn skip(&self, suite: &Suite<'t>) -> Option<Skip> {
        let holders = [self.node].into_iter().chain(self.groups.iter().map(|&(_, group)| group));
        let reader = Reader { scope: &suite.scope, file: suite.file };
        let around = holders.flat_map(|holder| reader.on(holder));
        let within = self.body().into_iter().flat_map(|body| reader.statements(body));
        let guards = self.node.ancestors().filter(|it| it.is(Kind::If)).filter_map(|guard| {
            let is_run = constant(guard.child(Role::Condition)?)?
                == guard.child(Role::Body)?.contains(self.node);
            (!is_run).then_some(Skip { kind: SkipKind::Always, span: guard.span() })
        });
        around.chain(within).chain(guards).chain(build_tag(suite.file)).max_by_key(|skip| skip.kind)
    }

    /// The `.only` on this test or on a group around it.
    pub(crate) fn focus(&self) -> Option<Node<'t>> {
        let mut holders =
            [self.node].into_iter().chain(self.groups.iter().map(|&(_, group)| group));
        holders.find(|&call| {
            let is_word = |word: &&str| {
                matches!(*word, "only" | "fit" | "fdescribe" | "FIt" | "FDescribe" | "FContext")
            };
            declaration(call).is_some()
                && (call.chain().iter().any(is_word)
                    || option(call, "only").and_then(constant) == Some(true))
        })
    }
}

struct Reader<'a, 't> {
    scope: &'a Scope<'t>,
    file: &'t File<'t>,
}

impl<'t> Reader<'_, 't> {
    /// The switches on a test, class, module or `describe` block.
    fn on(&self, holder: Node<'t>) -> Vec<Skip> {
        let mut marks: Vec<_> = holder.all(Role::Decorator).collect();
        let mut skips = Vec::from_iter(exclusions::uncollected(holder));
        if holder.is(Kind::Call) {
            skips.extend(self.modifiers(holder));
            let body = holder
                .arguments()
                .find(|it| it.is(Kind::Function))
                .and_then(|it| it.child(Role::Body));
            skips.extend(body.into_iter().flat_map(|body| self.statements(body)));
        } else if !holder.is(Kind::Function) {
            skips.extend(self.statements(holder));
            for item in holder.items() {
                match (
                    item.child(Role::Target).map_or(item.label(), Node::label),
                    item.value(),
                    item.child(Role::Body),
                ) {
                    ("pytestmark", Some(value), _) => marks.push(value),
                    ("__test__", Some(value), _) if constant(value) == Some(false) => {
                        skips.push(Skip { kind: SkipKind::Always, span: item.span() });
                    }
                    ("setUp" | "setUpClass" | "setup_method", _, Some(body)) => {
                        skips.extend(self.statements(body));
                    }
                    _ => {}
                }
            }
        }
        // A mark may be held in a variable, or lie in the table of a parametrized test.
        let marks = marks
            .into_iter()
            .flat_map(|mark| self.scope.resolve(mark).walk().map(move |it| (mark, it)));
        let marks = marks.filter(|(_, it)| it.role() != Role::Callee && !it.is(Kind::Pair));
        skips.extend(marks.filter_map(|(written, mark)| {
            Some(Skip { kind: self.mark(mark)?, span: written.span() })
        }));
        skips
    }

    /// What a Python decorator or a Rust attribute does.
    fn mark(&self, mark: Node<'t>) -> Option<SkipKind> {
        let condition = mark.arguments().next().or_else(|| mark.get("condition"));
        match (mark.language(), mark.last_name(), condition) {
            (Language::Python, "skip", _) => Some(SkipKind::Always),
            (Language::Python, "skipif" | "skipIf" | "xfail", Some(condition)) => {
                self.when(condition, true)
            }
            (Language::Python, "skipUnless", Some(condition)) => self.when(condition, false),
            (Language::Python, "xfail" | "expectedFailure", None) => Some(SkipKind::Inverted),
            (Language::Python, "parametrize", _) => {
                let rows = mark.arguments().nth(1).or_else(|| mark.get("argvalues"))?;
                (rows.is(Kind::List) && rows.items().next().is_none()).then_some(SkipKind::Always)
            }
            (Language::Rust, "ignore", _) if mark.role() == Role::Decorator => {
                Some(SkipKind::Always)
            }
            (Language::Rust, "should_panic", _) => Some(SkipKind::Inverted),
            (Language::Rust, "cfg_attr", Some(condition))
                if mark.children().any(|it| it.label() == "ignore") =>
            {
                self.when(condition, true)
            }
            (Language::Rust, "cfg", Some(_)) if mark.walk().any(is_never_configured) => {
                Some(SkipKind::Always)
            }
            (Language::Rust, "cfg", _) => exclusions::feature_gate(mark, self.file),
            _ => None,
        }
    }

    /// What `it.skip(…)`, `it.skipIf(…)(…)`, `xit(…)` or `{ skip: true }` does.
    fn modifiers(&self, call: Node<'t>) -> Option<Skip> {
        let callee = call.child(Role::Callee)?;
        let by_name =
            callee.walk_until(|it| it.role() == Role::Argument).filter_map(|part| {
                match (part.kind(), part.last_name()) {
                    (Kind::Member, "skip" | "todo" | "fixme" | "ignore") => Some(SkipKind::Always),
                    (
                        Kind::Name,
                        "xit" | "xtest" | "xdescribe" | "xcontext" | "XIt" | "PIt" | "XDescribe"
                        | "PDescribe" | "XContext",
                    ) => Some(SkipKind::Always),
                    (Kind::Member, "failing" | "fails" | "fail") => Some(SkipKind::Inverted),
                    (Kind::Call, name @ ("skipIf" | "runIf")) => {
                        self.when(part.arguments().next()?, name == "skipIf")
                    }
                    _ => None,
                }
            });
        let by_option = ["skip", "todo", "ignore"]
            .into_iter()
            .filter_map(|name| self.when(option(call, name)?, true));
        let is_pending = call.arguments().count() == 1;
        let kind = by_name.chain(by_option).chain(is_pending.then_some(SkipKind::Always)).max()?;
        Some(Skip { kind, span: callee.span() })
    }

    /// The statements of `body` that end the test early, and those within its subtests.
    fn statements(&self, body: Node<'t>) -> Vec<Skip> {
        let is_apart =
            |it: Node<'t>| it.is(Kind::Class) || it.is(Kind::Function) && !is_subtest(it);
        let exits = body.walk_until(is_apart).filter_map(|exit| {
            let kind = exit_kind(exit, body)?;
            let guards =
                exit.ancestors().take_while(|&above| above != body).filter_map(|above| match above
                    .kind()
                {
                    Kind::If => Some(self.when(
                        above.child(Role::Condition)?,
                        above.child(Role::Body)?.contains(exit),
                    )),
                    Kind::Catch
                        if above
                            .child(Role::Type)
                            .is_some_and(|it| mentions(it.last_name(), &["import", "module"])) =>
                    {
                        Some(Some(SkipKind::Platform))
                    }
                    Kind::Catch | Kind::Case | Kind::Loop => Some(Some(SkipKind::Sometimes)),
                    _ => None,
                });
            let own = exit.arguments().next().filter(|it| {
                exit.language().is_script() && !matches!(it.kind(), Kind::String | Kind::Template)
            });
            let kind = guards
                .chain(own.map(|condition| self.when(condition, true)))
                .fold(Some(kind), Option::min)?;
            Some(Skip { kind, span: exit.span() })
        });
        exits.collect()
    }

    /// How much is lost by a skip that applies when `condition` is `holds`; `None` if it never does.
    fn when(&self, condition: Node<'t>, holds: bool) -> Option<SkipKind> {
        const RARE: &[&str] =
            &["win", "nt\"", "nt'", "mac", "darwin", "pypy", "wasm", "bsd", "emscripten"];
        const COMMON: &[&str] = &["linux", "posix", "unix"];
        let resolved = self.scope.resolve(condition);
        if let Some(value) =
            constant(resolved).or_else(|| is_any_python_3(resolved).then_some(true))
        {
            return (value == holds).then_some(SkipKind::Always);
        }
        let text = [condition, resolved].map(|it| it.span().of(self.file.text())).join(" ");
        let applies_there = holds
            != (resolved.label().starts_with('!')
                || resolved.label().starts_with("not")
                || resolved.last_name() == "not");
        let is_limit = if mentions(&text, RARE) {
            applies_there
        } else if mentions(&text, COMMON) {
            !applies_there
        } else {
            is_about_the_machine(&text) || text.contains("is None")
        };
        Some(if is_limit { SkipKind::Platform } else { SkipKind::Sometimes })
    }
}

/// Whether a condition asks what is installed or supported where the test runs.
pub(crate) fn is_about_the_machine(condition: &str) -> bool {
    const SIGNS: &[&str] = &[
        "version",
        "python",
        "py3",
        "has_",
        "have_",
        "available",
        "installed",
        "find_spec",
        "which(",
        "lookpath",
        "short()",
        "hasattr",
        "typeof",
        "support",
        "getuid",
        "geteuid",
        "miri",
        "feature",
        "target_",
        "goarch",
        "goos",
        "platform",
        "os.name",
        "windows",
        "bun",
        "deno",
        "browser",
        "missing",
        "runtime.",
    ];
    mentions(condition, SIGNS)
}

/// What `exit` does, if it ends the test that `body` belongs to before its assertions.
fn exit_kind(exit: Node<'_>, body: Node<'_>) -> Option<SkipKind> {
    match exit.kind() {
        Kind::Throw if exit.value()?.last_name() == "SkipTest" => Some(SkipKind::Always),
        // A `return` that reports a failure first, or is the last statement, skips nothing.
        Kind::Return
            if exit.label() == "return"
                && body.is(Kind::Block)
                && exit.value().is_none_or(|it| it.is(Kind::Null) || it.last_name() == "Ok") =>
        {
            let block = exit.parent()?;
            let is_guard = block == body
                || block.parent().is_some_and(|it| it.is(Kind::If) && it.parent() == Some(body));
            let is_alone = block == body || !block.walk().any(is_failure);
            let skips_checks =
                body.walk().any(|it| it.span().start > exit.span().end && is_failure(it));
            (is_guard && is_alone && skips_checks).then_some(SkipKind::Always)
        }
        Kind::Call if declaration(exit).is_none() && exit.role() == Role::Item => {
            match exit.chain()[..] {
                ["pytest", "importorskip"] => Some(SkipKind::Platform),
                ["pytest", "xfail"] | ["test", "fail"] => Some(SkipKind::Inverted),
                ["skip" | "Skip" | "pending"]
                | [
                    "pytest" | "this" | "t" | "ctx" | "context" | "test",
                    "skip" | "todo" | "fixme",
                ] => Some(SkipKind::Always),
                [_, .., "skipTest" | "Skip" | "Skipf" | "SkipNow"] => Some(SkipKind::Always),
                _ => None,
            }
        }
        _ => None,
    }
}

fn is_subtest(function: Node<'_>) -> bool {
    function.parent().is_some_and(|call| {
        matches!(call.last_name(), "Run" | "beforeEach" | "before" | "beforeAll")
    })
}

/// `sys.version_info >= (3, 0)` and the like, which only look like conditions.
fn is_any_python_3(condition: Node<'_>) -> bool {
    let Some((left, right)) =
        operands(condition).filter(|(left, _)| left.chain().contains(&"version_info"))
    else {
        return false;
    };
    let version: Vec<_> = right.walk().filter_map(code::number).collect();
    match condition.label() {
        ">" | ">=" => {
            left.last_name() != "minor" && !version.is_empty() && version < vec![3.0, 9.0]
        }
        "<" | "<=" => left.last_name() != "minor" && version >= vec![4.0],
        _ => false,
    }
}

/// Rust's `any()` and `false`.
fn is_never_configured(node: Node<'_>) -> bool {
    node.is(Kind::Call) && node.last_name() == "any" && node.all(Role::Argument).next().is_none()
        || node.role() == Role::Argument && node.label().eq_ignore_ascii_case("false")
}

/// A Go build constraint that nobody sets.
fn build_tag(file: &File<'_>) -> Option<Skip> {
    let mut comments =
        (file.language() == Some(Language::Go)).then(|| code::comments(file).take(8))?;
    let (span, tags) = comments.find_map(|(span, text)| {
        Some((span, text.strip_prefix("go:build").or(text.strip_prefix("+build"))?))
    })?;
    let is_off = matches!(
        tags.trim(),
        "ignore" | "never" | "skip" | "disabled" | "false" | "broken" | "exclude"
    );
    Some(Skip { kind: if is_off { SkipKind::Always } else { SkipKind::Platform }, span })
}

fn option<'t>(call: Node<'t>, name: &str) -> Option<Node<'t>> {
    call.arguments().filter(|it| it.is(Kind::Map)).find_map(|options| options.get(name))
}
