//! Whether a symbol is defined.

use pawl_index::{File, Index, paths};
use pawl_syntax::Language;
use rayon::prelude::*;

use super::Outcome;

/// `symbol` is `total`, `Cart.total` or `cart.py::Cart.total`, and the path may lack its start.
pub(super) fn judge(index: &Index, symbol: &str) -> Outcome {
    let (path, name) = match symbol.split_once("::") {
        Some((path, name)) if path.contains('.') => (Some(path), name),
        _ => (None, symbol),
    };
    let files = places(index, path, name);
    let dotted = name.replace("::", ".");
    let is_it = |found: &str| found == name || ends_with(found, &dotted, '.');
    let word =
        name.rsplit(|it: char| !it.is_alphanumeric()).find(|it| !it.is_empty()).unwrap_or_default();
    let suspects =
        || files.par_iter().map(File::reopened).filter(|file| file.text().contains(word));
    if suspects().any(|file| file.symbols().iter().any(|it| is_it(&it.name))) {
        return Outcome::Kept;
    }
    if let Some(file) = suspects()
        .find_first(|file| file.language().is_some_and(Language::is_code) && file.root().is_none())
    {
        return Outcome::Unknown(format!("`{}` cannot be parsed", file.path()));
    }
    let defined = files.first().filter(|_| path.is_some()).map(File::symbols).unwrap_or_default();
    Outcome::Broken(match (path, pawl_core::nearest(&dotted, defined.iter().map(|it| &*it.name))) {
        (Some(path), _) if files.is_empty() => format!("there is no `{path}`"),
        (_, Some(near)) => format!("it is not; the closest is `{near}`"),
        _ => "it is not".to_owned(),
    })
}

/// The files that may define it. Neither a test's double nor a heading or key of the same name
/// keeps a promise about code, so a bare name is looked for only in the product's code and tables.
fn places<'a>(index: &'a Index, path: Option<&str>, name: &str) -> Vec<File<'a>> {
    if let Some(file) = path.and_then(|path| index.file(path)) {
        return vec![file];
    }
    let is_test = name.to_lowercase().starts_with("test");
    let is_meant = |file: &File<'_>| match path {
        Some(path) => ends_with(file.path(), path, '/'),
        None => {
            (file.language().is_some_and(Language::is_code)
                || matches!(paths::extension(file.path()), "sql" | "prisma"))
                && !paths::is_vendored(file.path())
                && (is_test || !paths::is_test(file.path()))
        }
    };
    index.files("").filter(is_meant).collect()
}

fn ends_with(whole: &str, end: &str, separator: char) -> bool {
    whole.strip_suffix(end).is_some_and(|start| start.is_empty() || start.ends_with(separator))
}
