//! The code of a function that can have an effect.

use pawl_syntax::{Flags, Kind, Language, Node, Role};

/// `root` and all below it in source order, but for what never runs and errors that are never raised.
pub(super) fn nodes(root: Node<'_>) -> Vec<Node<'_>> {
    let (mut found, mut waiting) = (Vec::new(), vec![root]);
    let can_jump = root.find(Kind::Jump).any(|it| it.label() == "goto");
    while let Some(node) = waiting.pop() {
        found.push(node);
        let start = waiting.len();
        match node.kind() {
            Kind::Block if !can_jump => waiting.extend(statements(node)),
            Kind::If if let Some(holds) = node.child(Role::Condition).and_then(constant) => {
                waiting.extend(node.child(Role::Setup));
                waiting.extend(node.child(if holds { Role::Body } else { Role::Else }));
            }
            _ => waiting.extend(node.children()),
        }
        waiting[start..].reverse();
    }
    found
}

fn statements(block: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut has_left = false;
    block.children().filter(move |&it| {
        // A function may be used above its place.
        let runs = !has_left || it.is(Kind::Function);
        has_left |= it.is(Kind::Throw) || it.is(Kind::Return) && it.label() == "return";
        runs && !is_discarded(it, block)
    })
}

/// The truth of a condition that literals decide.
fn constant(condition: Node<'_>) -> Option<bool> {
    match (condition.kind(), condition.label()) {
        (Kind::Bool, label) => Some(label == "true"),
        (Kind::Number, "0") | (Kind::Null, _) => Some(false),
        (Kind::Unary, "!") => constant(condition.value()?).map(|it| !it),
        (Kind::Binary, operator @ ("&&" | "||")) => {
            let decisive = operator == "||";
            condition.items().filter_map(constant).find(|&it| it == decisive)
        }
        _ => None,
    }
}

/// Whether a statement of `block` makes an error that nothing takes.
fn is_discarded(statement: Node<'_>, block: Node<'_>) -> bool {
    let is_idle =
        |it: Node<'_>| it.parent().is_some_and(|it| it.is(Kind::Block)) && !it.has(Flags::TAIL);
    if !statement.is(Kind::Assign) {
        return is_idle(statement) && (statement.is(Kind::Name) || makes_error(statement));
    }
    let target = statement.child(Role::Target).filter(|it| it.is(Kind::Name));
    target.filter(|_| statement.value().is_some_and(makes_error)).is_some_and(|target| {
        let function = block.ancestors().filter(|it| it.is(Kind::Function)).last().unwrap_or(block);
        let uses = function.walk().filter(|&it| it != target && it.label() == target.label());
        uses.clone().next().is_some() && uses.into_iter().all(is_idle)
    })
}

fn makes_error(node: Node<'_>) -> bool {
    const ENDINGS: [&str; 5] = ["Exception", "Error", "Denied", "Unauthorized", "Forbidden"];
    let name = node.last_name();
    node.is(Kind::Call)
        && (node.has(Flags::NEW) || node.language() == Language::Python)
        && name.starts_with(char::is_uppercase)
        && ENDINGS.iter().any(|it| name.ends_with(it))
}
