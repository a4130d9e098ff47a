//! `symbols`: the named things of the work tree.

use pawl_core::Result;
use pawl_index::{File, Index, paths};
pub use pawl_index::{Symbol, SymbolKind};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Workspace, routes};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Symbols {
    pub symbols: Vec<Located>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Located {
    /// As it is written elsewhere: `cart.py::total`, or `GET /menu`.
    pub id: String,
    pub file: String,
    #[serde(flatten)]
    pub symbol: Symbol,
}

/// Every symbol in order of file or, with a `search`, those whose id has all its words, the best first.
pub fn run(workspace: &Workspace, search: Option<&str>) -> Result<Symbols> {
    let mut symbols = workspace.read(all)?;
    if let Some(search) = search.map(str::to_lowercase) {
        symbols
            .retain(|it| search.split_whitespace().all(|word| it.id.to_lowercase().contains(word)));
        symbols.sort_by_cached_key(|Located { symbol, file, .. }| {
            let name = symbol.name.to_lowercase();
            (
                symbol.short_name().to_lowercase() != search && name != search,
                !name.contains(&search),
                paths::is_test(file),
            )
        });
    }
    Ok(Symbols { symbols })
}

fn all(index: &Index) -> Result<Vec<Located>> {
    let in_files = written(index)?.into_par_iter().flat_map_iter(|file| {
        let path = file.path();
        file.symbols().into_iter().map(move |symbol| Located {
            id: format!("{path}::{}", symbol.name),
            file: path.to_owned(),
            symbol,
        })
    });
    let mut symbols: Vec<_> = in_files.collect();
    symbols.extend(routes::in_code(index)?.routes.into_iter().map(|route| {
        let symbol = Symbol {
            name: route.to_string(),
            kind: SymbolKind::Route,
            line: route.line,
            end_line: route.line,
            signature: String::new(),
        };
        Located { id: route.to_string(), file: route.file, symbol }
    }));
    symbols.sort_by(|a, b| (&a.file, a.symbol.line).cmp(&(&b.file, b.symbol.line)));
    Ok(symbols)
}

/// The files that people write, as the repository's policy has it. None is read yet.
pub(crate) fn written(index: &Index) -> Result<Vec<File<'_>>> {
    let is_written = pawl_check::written_files(index)?;
    let files: Vec<_> = index.files("").filter(|file| !file.path().starts_with(".pawl/")).collect();
    Ok(files.into_par_iter().filter(|file| is_written(&file.reopened())).collect())
}
