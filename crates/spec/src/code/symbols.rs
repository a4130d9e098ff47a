//! Whether a symbol is defined.

use pawl_index::{File, Index, paths};
use pawl_syntax::{Kind, Node, Role};
use rayon::prelude::*;

use super::Outcome;

/// `symbol` is `total`, `Cart.total` or `cart.py::Cart.total`, and the path may lack its start.
pub(super) fn judge(index: &Index, symbol: &str) -> Outcome {
    let (path, name) = match symbol.split_once("::") {
        Some((path, name)) if path.contains('.') => (Some(path), name),
        _ => (None, symbol),
    };
    let name = name.replace("::", ".");
    let is_meant = |file: &File<'_>| match path {
        Some(path) if index.file(path).is_some() => file.path() == path,
        Some(path) => ends_with(file.path(), path, '/'),
        // A test's double does not keep a promise about the product.
        None => {
            file.language().is_some_and(|it| it.is_code())
                && !paths::is_vendored(file.path())
                && paths::is_test(file.path()) == name.to_lowercase().starts_with("test")
        }
    };
    let files: Vec<_> = index.files("").filter(is_meant).collect();
    let last = name.rsplit('.').next().unwrap_or_default();
    let suspects = files.par_iter().map(File::reopened).filter(|file| file.text().contains(last));
    let answers: Vec<_> = suspects
        .map(|file| {
            (
                file.path(),
                file.root().map(|root| definitions(root).any(|it| ends_with(&it, &name, '.'))),
            )
        })
        .collect();
    if answers.iter().any(|&(_, is_defined)| is_defined == Some(true)) {
        return Outcome::Kept;
    }
    if let Some((path, _)) = answers.iter().find(|(_, is_defined)| is_defined.is_none()) {
        return Outcome::Unknown(format!("`{path}` cannot be parsed"));
    }
    let root = files.first().filter(|_| path.is_some()).and_then(File::root);
    let defined: Vec<_> = root.into_iter().flat_map(definitions).collect();
    Outcome::Broken(match (path, pawl_core::nearest(&name, defined.iter().map(String::as_str))) {
        (Some(path), _) if files.is_empty() => format!("there is no `{path}`"),
        (_, Some(near)) => format!("it is not; the closest is `{near}`"),
        _ => "it is not".to_owned(),
    })
}

fn ends_with(whole: &str, end: &str, separator: char) -> bool {
    whole.strip_suffix(end).is_some_and(|start| start.is_empty() || start.ends_with(separator))
}

/// The functions, types, variables and keys outside any function, each after those that hold it.
fn definitions(root: Node<'_>) -> impl Iterator<Item = String> {
    root.walk_until(|node| node.is(Kind::Function) || node.is(Kind::Call)).flat_map(|node| {
        let mut holders: Vec<_> = node.ancestors().filter_map(|above| names(above).pop()).collect();
        holders.reverse();
        let receiver =
            node.child(Role::Receiver).and_then(|it| it.child(Role::Type)?.find(Kind::Name).next());
        holders.extend(receiver.map(Node::label));
        names(node).into_iter().map(move |name| [&holders[..], &[name]].concat().join("."))
    })
}

fn names(node: Node<'_>) -> Vec<&str> {
    match node.kind() {
        Kind::Function | Kind::Class | Kind::Pair if !node.label().is_empty() => vec![node.label()],
        Kind::Assign => {
            let targets = node.all(Role::Target).flat_map(|target| target.items().chain([target]));
            targets.map(Node::last_name).filter(|name| !name.is_empty()).collect()
        }
        _ => Vec::new(),
    }
}
