//! `map`: what a newcomer to the repository should read first, within a budget of tokens.

mod rank;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use pawl_core::{Error, Result, count};
use pawl_index::{Index, SymbolKind, paths};
use pawl_routes::{Route, Table};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::rank::Ranked;
use crate::{Workspace, routes, symbols};

/// Tokenizers get three to four bytes of code into a token, so this errs on the side of the budget.
const BYTES_PER_TOKEN: usize = 3;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Request {
    /// The most that the map may take.
    pub tokens: usize,
    /// Files, folders or names, whose surroundings then rank highest.
    pub focus: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Map {
    /// The map itself, as Markdown. The other fields have the same as data.
    pub text: String,
    /// An upper estimate for `text`.
    pub tokens: usize,
    pub frameworks: Vec<String>,
    pub routes: Vec<String>,
    pub models: Vec<String>,
    pub guards: Vec<String>,
    /// Their ids, the highest ranked first.
    pub symbols: Vec<String>,
}

impl Default for Request {
    fn default() -> Self {
        Self { tokens: 2_000, focus: Vec::new() }
    }
}

pub fn run(workspace: &Workspace, request: &Request) -> Result<Map> {
    if request.tokens < 50 {
        return Err(Error::usage("no map fits in fewer than 50 tokens"));
    }
    workspace.read(|index| {
        let (ranked, table) =
            (rank::symbols(symbols::written(index)?, &request.focus), routes::in_code(index)?);
        let matches_nothing =
            |it: &&String| !ranked.iter().any(|symbol| symbol.matches(it)) && !is_path(index, it);
        if let Some(stray) = request.focus.iter().find(matches_nothing) {
            let names: Vec<_> =
                ranked.iter().flat_map(|it| [it.symbol.short_name(), it.path]).collect();
            return Err(Error::unknown(
                "file or symbol",
                stray,
                &names,
                "`pawl symbols` lists them",
            ));
        }
        Ok(draw(&table, &ranked, request))
    })
}

fn is_path(index: &Index, path: &str) -> bool {
    paths::join("", path).is_some_and(|path| {
        index.file(&path).is_some() || !index.snapshot().below(&path).is_empty()
    })
}

fn draw(table: &Table, ranked: &[Ranked<'_>], request: &Request) -> Map {
    let budget = request.tokens.saturating_mul(BYTES_PER_TOKEN);
    let mut served: Vec<_> = table.routes.iter().filter(|it| it.mounted).collect();
    served.sort_by_key(|route| {
        !request.focus.iter().any(|it| route.file.starts_with(it.trim_start_matches("./")))
    });
    let distinct = |names: &mut dyn Iterator<Item = String>| {
        let mut seen = BTreeSet::new();
        names.filter(|it| seen.insert(it.clone())).collect::<Vec<_>>()
    };
    let entry_points = table.routers.iter().filter(|it| it.is_entry_point);
    let frameworks =
        distinct(&mut entry_points.map(|it| format!("{} ({})", it.framework, it.file)));
    let guards = distinct(
        &mut served.iter().filter(|it| it.auth == Some(true)).flat_map(|it| it.guards.clone()),
    );
    let models = distinct(
        &mut ranked
            .iter()
            .filter(|it| is_model(it) && !paths::is_test(it.path))
            .map(|it| it.symbol.name.clone()),
    );

    // The blueprint may take half, so that a large API leaves room for symbols.
    let mut text = String::new();
    let frameworks = section(&mut text, "Frameworks", ", ", frameworks, budget / 16);
    let guards = section(&mut text, "Guards", ", ", guards, budget / 16);
    let models = section(&mut text, "Models", ", ", models, budget / 12);
    let routes = section(
        &mut text,
        "Routes",
        "\n",
        served.iter().map(|it| describe(it)).collect(),
        budget / 4,
    );
    let symbols = outline(&mut text, ranked, budget);
    Map {
        tokens: text.len().div_ceil(BYTES_PER_TOKEN),
        text,
        frameworks,
        routes,
        models,
        guards,
        symbols,
    }
}

/// Writes as many of `entries` as fit in `room`, and returns those.
fn section(
    text: &mut String,
    title: &str,
    separator: &str,
    mut entries: Vec<String>,
    room: usize,
) -> Vec<String> {
    let (all, mut size) = (entries.len(), title.len() + 24);
    entries.retain(|entry| {
        size += entry.len() + separator.len();
        size <= room
    });
    if !entries.is_empty() {
        let more = if entries.len() < all {
            format!("{separator}… {} more", all - entries.len())
        } else {
            String::new()
        };
        _ = write!(text, "## {title}\n{}{more}\n\n", entries.join(separator));
    }
    entries
}

/// Writes the highest ranked symbols under their files, until `text` is `budget` long.
fn outline(text: &mut String, ranked: &[Ranked<'_>], budget: usize) -> Vec<String> {
    let is_code = |it: &&Ranked<'_>| {
        matches!(it.symbol.kind, SymbolKind::Function | SymbolKind::Type | SymbolKind::Variable)
    };
    let line = |it: &Ranked<'_>| {
        let holder = it
            .symbol
            .name
            .rsplit_once('.')
            .map(|(holder, _)| format!("{holder}: "))
            .unwrap_or_default();
        format!(
            "  {holder}{}\n",
            if it.symbol.signature.is_empty() { &it.symbol.name } else { &it.symbol.signature }
        )
    };
    let (mut files, mut shown, mut size) =
        (BTreeMap::<&str, Vec<&Ranked<'_>>>::new(), Vec::new(), text.len() + 48);
    for symbol in ranked.iter().filter(is_code) {
        size += line(symbol).len()
            + if files.contains_key(symbol.path) { 0 } else { symbol.path.len() + 1 };
        if size > budget {
            break;
        }
        files.entry(symbol.path).or_default().push(symbol);
        shown.push(symbol);
    }
    *text += "## Symbols\n";
    // Files come in the order of their best symbol.
    for first in &shown {
        let Some(mut symbols) = files.remove(first.path) else { continue };
        symbols.sort_by_key(|it| it.symbol.line);
        _ = write!(text, "{}\n{}", first.path, symbols.into_iter().map(line).collect::<String>());
    }
    let left = ranked.iter().filter(is_code).count() - shown.len();
    _ = (left > 0).then(|| writeln!(text, "… {} left out", count(left, "symbol")));
    shown.iter().map(|it| format!("{}::{}", it.path, it.symbol.name)).collect()
}

fn describe(route: &Route) -> String {
    let handler = route
        .handler
        .as_ref()
        .filter(|it| !it.name.is_empty())
        .map(|it| format!(" -> {}", it.name))
        .unwrap_or_default();
    format!("{route}{handler}{}", if route.auth == Some(true) { " (guarded)" } else { "" })
}

fn is_model(Ranked { symbol, path, .. }: &Ranked<'_>) -> bool {
    let has_base = ["BaseModel", "SQLModel", "Model)", "Serializer)", "Schema)", "(Base)"]
        .iter()
        .any(|it| symbol.signature.contains(it));
    let is_among_models = path
        .split(['/', '.'])
        .any(|part| matches!(part, "model" | "models" | "entity" | "entities" | "schemas"));
    symbol.kind == SymbolKind::Table
        || symbol.kind == SymbolKind::Type
            && !symbol.name.contains('.')
            && (has_base || is_among_models)
}
