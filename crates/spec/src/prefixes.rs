//! Repairing a spec whose paths lack the prefix that their router is mounted at.

use pawl_core::Result;
use pawl_routes::Route;
use serde_json::Value;

use crate::{Code, Editor, Endpoint, Spec, endpoint, shape};

/// In the order in which a spec's goals are read.
const LISTS: [&str; 4] = ["local_goals", "goals", "tasks", "endpoints"];

#[derive(Debug, Default)]
pub struct Repair {
    pub text: String,
    /// Each endpoint as it was, and its whole path.
    pub moved: Vec<(Endpoint, String)>,
    /// Entries of `endpoints` that name no path, such as the `GET env` of `os.environ.get("env")`.
    pub dropped: Vec<String>,
    /// Endpoints that stay as they were, with the routes that they may mean: none, or several.
    pub unmatched: Vec<(Endpoint, Vec<String>)>,
}

/// `text`, with each path made whole that is the end of exactly one route's.
pub fn repair(path: &str, text: &str, code: &Code<'_>) -> Result<Repair> {
    let spec = Spec::parse(path, text)?;
    let (mut editor, mut repair) = (Editor::new(path, text), Repair::default());
    let (document, mut goals) = (editor.value()?, spec.goals.iter());
    for key in LISTS {
        let old = crate::fields::list(&document[key]);
        let mut new = Vec::new();
        for (item, goal) in old.iter().zip(&mut goals) {
            let mut item = item.clone();
            if let Some(junk) = junk(&item).filter(|_| key == "endpoints")
                && goal.requests().all(|http| meant(&http.endpoint, code).is_empty())
            {
                repair.dropped.push(junk);
                continue;
            }
            goal.requests().for_each(|http| repair.complete(&mut item, &http.endpoint, code));
            new.push(item);
        }
        if new != old {
            editor.set(key, &new.into())?;
        }
    }
    if let Some(mut review) = document.get("reviewed").filter(|_| !repair.moved.is_empty()).cloned()
    {
        for (old, whole) in &repair.moved {
            let ids = review.as_object_mut().into_iter().flat_map(|lists| lists.values_mut());
            let ids = ids.filter_map(Value::as_array_mut).flatten();
            ids.filter(|id| **id == old.to_string())
                .for_each(|id| *id = format!("{} {whole}", old.method).into());
        }
        editor.set("reviewed", &review)?;
    }
    Ok(Repair { text: editor.finish(), ..repair })
}

impl Repair {
    fn complete(&mut self, item: &mut Value, endpoint: &Endpoint, code: &Code<'_>) {
        let routes = meant(endpoint, code);
        match &routes[..] {
            [route] if shape(&route.path) == endpoint.shape() => {}
            _ if endpoint.file.is_none() && !code.serving(endpoint).is_empty() => {}
            [route] if rewrite(item, endpoint, &route.path) => {
                self.moved.push((endpoint.clone(), route.path.clone()));
            }
            _ if !code.serving(endpoint).is_empty() => {}
            _ => {
                self.unmatched
                    .push((endpoint.clone(), routes.iter().map(ToString::to_string).collect()));
            }
        }
    }
}

/// The routes whose path ends with that of `endpoint`. Within one file, the shortest is meant: the
/// prefix is the same for all of them.
fn meant<'a>(endpoint: &Endpoint, code: &Code<'a>) -> Vec<&'a Route> {
    let ending = endpoint.shape();
    let fits =
        |route: &&Route| route.takes(&endpoint.method) && shape(&route.path).ends_with(&ending);
    let mut routes: Vec<_> = code.served().filter(fits).collect();
    let file = endpoint.file.as_deref().unwrap_or_default();
    let is_in_file =
        |route: &&Route| route.file == file || route.file.ends_with(&format!("/{file}"));
    if routes.iter().any(is_in_file) {
        let depth = |route: &&Route| shape(&route.path).matches('/').count();
        routes.retain(is_in_file);
        let least = routes.iter().map(depth).min();
        routes.retain(|route| Some(depth(route)) == least);
    } else if ending.split('/').all(|segment| matches!(segment, "" | "{}")) {
        // With neither a file nor a word to go by, any route would fit.
        routes.retain(|route| shape(&route.path) == ending);
    }
    routes.sort_by(|a, b| a.path.cmp(&b.path));
    routes.dedup_by(|a, b| a.path == b.path);
    routes
}

/// Puts `whole` in place of the path of `endpoint` wherever `item` has it, and says whether it did.
fn rewrite(item: &mut Value, endpoint: &Endpoint, whole: &str) -> bool {
    let has_other_method = (item.get("method").and_then(Value::as_str))
        .is_some_and(|method| !method.eq_ignore_ascii_case(&endpoint.method));
    let inner: Vec<_> = match item {
        Value::Object(_) if has_other_method => Vec::new(),
        Value::Object(map) => {
            const KEYS: &str = "verification http request url path route";
            let pairs = map.iter_mut().filter(|(key, _)| pawl_core::words::listed(KEYS, key));
            pairs.map(|(_, value)| value).collect()
        }
        Value::Array(items) => items.iter_mut().collect(),
        Value::String(text) => {
            let url = endpoint::split_method(text).map_or(text.trim(), |(_, url)| url);
            if endpoint::path_of(url) != endpoint.path {
                return false;
            }
            let from_path = endpoint::without_host(url);
            let before = text.trim().strip_suffix(from_path).unwrap_or_default();
            let query = from_path.find('?').map_or("", |start| &from_path[start..]);
            *text = format!("{before}{whole}{query}");
            return true;
        }
        _ => Vec::new(),
    };
    inner.into_iter().fold(false, |done, value| rewrite(value, endpoint, whole) | done)
}

fn junk(entry: &Value) -> Option<String> {
    let path = entry.get("path").or(entry.get("route"))?.as_str()?;
    let method = entry["method"].as_str().unwrap_or("GET");
    (!path.is_empty() && !path.contains('/')).then(|| format!("{method} {path}"))
}
