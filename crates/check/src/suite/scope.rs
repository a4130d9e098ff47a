//! What the names in a test file stand for, so that tests compare by meaning and not by spelling.

use pawl_syntax::{Kind, Node, Role};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::code::{enclosing_function, function_name};

/// How many names deep a value is followed.
const DEPTH: usize = 3;

pub(crate) struct Scope<'t> {
    /// The functions, classes and assignments of the file by name, in source order.
    definitions: FxHashMap<&'t str, Vec<Node<'t>>>,
}

/// What a piece of code mentions.
#[derive(Default)]
pub(crate) struct Words<'t> {
    /// Names that the file does not define, members and keys.
    pub(crate) names: FxHashSet<&'t str>,
    /// Strings and numbers.
    pub(crate) literals: FxHashSet<&'t str>,
}

impl<'t> Scope<'t> {
    pub(super) fn of(root: Node<'t>) -> Self {
        let mut definitions: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for node in root.walk() {
            match node.kind() {
                Kind::Function | Kind::Class if !node.label().is_empty() => {
                    definitions.entry(node.label()).or_default().push(node);
                }
                Kind::Assign if node.value().is_some() => {
                    let targets = node.all(Role::Target).flat_map(|target| {
                        target.walk_until(|it| {
                            !matches!(it.kind(), Kind::List | Kind::Map | Kind::Pair)
                        })
                    });
                    let names = targets.filter(|it| {
                        it.is(Kind::Name)
                            && it
                                .parent()
                                .is_some_and(|it| !matches!(it.kind(), Kind::Member | Kind::Index))
                    });
                    names.for_each(|name| definitions.entry(name.label()).or_default().push(node));
                }
                _ => {}
            }
        }
        Self { definitions }
    }

    /// What defines the name or `self.member` at `usage`: the nearest definition above it that it
    /// can see, or else one further down.
    fn definition(&self, usage: Node<'t>) -> Option<Node<'t>> {
        let is_own_member = usage.is(Kind::Member)
            && usage
                .value()
                .is_some_and(|it| matches!(it.label(), "self" | "this" | "cls" | "s" | "suite"));
        let all = self
            .definitions
            .get(usage.label())
            .filter(|_| usage.is(Kind::Name) || is_own_member)?;
        let (above, below) =
            all.split_at(all.partition_point(|it| it.span().start < usage.span().start));
        let is_visible = |it: &&Node<'t>| {
            !it.contains(usage)
                && enclosing_function(**it).is_none_or(|owner| owner.contains(usage))
        };
        // A common name has a definition in every test, and the search must not be quadratic.
        let near = above.iter().rev().take(32).chain(all.first());
        near.chain(below.iter().take(32).filter(|it| enclosing_function(**it).is_none()))
            .find(is_visible)
            .copied()
    }

    /// The expression that a variable holds, or `node` itself.
    pub(crate) fn resolve(&self, node: Node<'t>) -> Node<'t> {
        let value = |node: &Node<'t>| {
            let assign = self.definition(*node).filter(|it| it.is(Kind::Assign))?;
            assign
                .value()
                .filter(|_| assign.child(Role::Target).is_some_and(|it| it.is(Kind::Name)))
        };
        std::iter::successors(Some(node), value).take(DEPTH + 1).last().unwrap_or(node)
    }

    /// The function of this file that `call` calls.
    pub(crate) fn callee(&self, call: Node<'t>) -> Option<Node<'t>> {
        let definition = self.definition(call.child(Role::Callee)?)?;
        definition
            .value()
            .into_iter()
            .chain([definition])
            .find(|it| it.is(Kind::Function) && !function_name(*it).is_empty())
    }

    /// A fingerprint that renaming, extracting or inlining a variable does not change.
    pub(crate) fn hash(&self, node: Node<'t>) -> u64 {
        self.hash_within(node, &mut 400)
    }

    /// `fuel` bounds the work, since variables may hold each other many times over.
    fn hash_within(&self, node: Node<'t>, fuel: &mut usize) -> u64 {
        if *fuel == 0 {
            return node.fingerprint();
        }
        *fuel -= 1;
        let assign = self
            .definition(node)
            .filter(|it| it.is(Kind::Assign) && enclosing_function(*it).is_some());
        if let Some((target, value)) = assign.and_then(|it| it.child(Role::Target).zip(it.value()))
        {
            let place = target
                .find(Kind::Name)
                .position(|it| it.label() == node.label())
                .unwrap_or_default();
            return self.hash_within(value, fuel).wrapping_add(place as u64);
        }
        if let (Kind::Cast, Some(value)) = (node.kind(), node.value()) {
            return self.hash_within(value, fuel);
        }
        let own = xxh3_64_with_seed(node.label().as_bytes(), node.kind() as u64);
        let parts = node.children().filter(|child| child.role() != Role::Type);
        parts.fold(own, |hash, child| {
            xxh3_64_with_seed(&self.hash_within(child, fuel).to_le_bytes(), hash)
        })
    }

    /// What `nodes` mention, themselves or through the definitions in this file that they use.
    pub(crate) fn words(&self, nodes: impl IntoIterator<Item = Node<'t>>) -> Words<'t> {
        let mut words = Words::default();
        let mut level: Vec<_> = nodes.into_iter().collect();
        let mut seen = FxHashSet::default();
        for _ in 0..=DEPTH {
            let mut used = Vec::new();
            for node in level.iter().flat_map(|node| node.walk()) {
                let definition = match node.kind() {
                    // A parameter may name a fixture.
                    Kind::Parameter => self
                        .definitions
                        .get(node.label())
                        .and_then(|all| all.iter().find(|it| it.is(Kind::Function)).copied()),
                    _ => self.definition(node),
                };
                match (node.kind(), definition) {
                    (_, Some(definition)) => {
                        used.extend(seen.insert(definition.span()).then_some(definition));
                    }
                    (Kind::Name, _) if node.role() == Role::Target => {}
                    (Kind::Name | Kind::Member | Kind::Pair | Kind::Binding, _) => {
                        _ = words.names.insert(node.label());
                    }
                    (Kind::Import, _) => {
                        words.names.extend(node.label().rsplit(['.', '/', ':']).next());
                    }
                    (Kind::String | Kind::Number, _) => _ = words.literals.insert(node.label()),
                    _ => {}
                }
            }
            level = used;
        }
        words.names.remove("");
        words
    }
}
