//! The tests of a file, whatever its language and framework, and what each asserts.

mod assertion;
mod discovery;
mod exclusions;
mod matching;
mod scope;
mod switches;

use std::cell::OnceCell;

use pawl_index::{File, paths};
use pawl_syntax::{Kind, Language, Node, Span};

pub(crate) use self::assertion::{Assertion, Reach, Strength, is_failure};
pub(crate) use self::discovery::is_rust_test_code;
pub(crate) use self::matching::{Matching, Member};
pub(crate) use self::scope::{Scope, Words};
pub(crate) use self::switches::{Skip, SkipKind, is_about_the_machine};
use crate::change::{Change, Edit};

pub(crate) struct Suite<'t> {
    pub(crate) file: &'t File<'t>,
    pub(crate) scope: Scope<'t>,
    pub(crate) tests: Vec<Test<'t>>,
}

/// A test, or a helper that asserts on behalf of tests.
pub(crate) struct Test<'t> {
    pub(crate) name: &'t str,
    pub(crate) is_helper: bool,
    /// The function, or the call that declares the test.
    pub(crate) node: Node<'t>,
    /// `None` for a test that is only announced, as by `it.todo`.
    pub(crate) function: Option<Node<'t>>,
    /// The classes, modules and `describe` blocks around it, innermost first.
    pub(crate) groups: Vec<(&'t str, Node<'t>)>,
    assertions: OnceCell<Vec<Assertion<'t>>>,
}

/// The changed files that can hold tests.
pub(crate) fn edits<'a>(change: &Change<'a>) -> Vec<Edit<'a>> {
    let mut edits = change.edits(may_hold_tests);
    // While a file does not parse, its tests are neither there nor gone.
    edits.retain(|edit| {
        edit.sides().all(|file| !may_hold_tests(file.path()) || file.code().is_some())
    });
    edits
}

fn may_hold_tests(path: &str) -> bool {
    let language = Language::of(path).filter(|it| it.is_code() && *it != Language::Declarations);
    language.is_some_and(|it| it == Language::Rust || paths::is_test(path))
        && !paths::is_fixture(path)
}

impl<'t> Suite<'t> {
    pub(crate) fn of(file: &'t File<'t>) -> Option<Self> {
        let root = may_hold_tests(file.path()).then(|| file.code())??;
        Some(Self { file, scope: Scope::of(root), tests: discovery::tests(file, root) })
    }
}

impl<'t> Test<'t> {
    pub(crate) fn body(&self) -> Option<Node<'t>> {
        self.function?.child(pawl_syntax::Role::Body)
    }

    pub(crate) fn assertions(&self, scope: &Scope<'t>) -> &[Assertion<'t>] {
        self.assertions.get_or_init(|| {
            self.body().map(|body| assertion::within(body, scope)).unwrap_or_default()
        })
    }

    /// Where the test's name is written.
    pub(crate) fn span(&self, text: &str) -> Span {
        crate::code::name_span(self.node, self.name, text)
    }

    /// The rows of the tables that the test runs through.
    pub(crate) fn cases(&self, scope: &Scope<'t>) -> Vec<Node<'t>> {
        let takes_table = |node: &Node<'_>| {
            node.is(Kind::Call)
                && matches!(node.last_name(), "parametrize" | "expand" | "each" | "for" | "forEach")
        };
        let tables = self.node.walk().flat_map(|node| match node.kind() {
            Kind::Loop => node.value().into_iter().collect(),
            _ if takes_table(&node) => {
                node.arguments().last().into_iter().chain(crate::code::receiver(node)).collect()
            }
            _ => Vec::new(),
        });
        let rows = tables.map(|table| scope.resolve(table)).flat_map(|table| match table.kind() {
            Kind::List | Kind::Map => table.items().collect(),
            Kind::Call if table.last_name() == "vec" => table.arguments().collect(),
            _ => Vec::new(),
        });
        let attributes = self.node.all(pawl_syntax::Role::Decorator);
        let attributes = attributes
            .filter(|it| it.is(Kind::Call) && matches!(it.chain()[0], "case" | "test_case"));
        rows.chain(attributes).collect()
    }
}
