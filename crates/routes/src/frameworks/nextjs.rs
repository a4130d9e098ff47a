//! Next.js: route handlers below `app`, and API routes below `pages/api`.

use pawl_index::{File, paths};
use pawl_syntax::{Kind, Node};

use super::Framework;
use crate::detail::{self, Details};
use crate::eval::{Call, Evaluator, Site, Value};
use crate::graph::{Endpoint, Nature, RouterId};
use crate::signs::Family;

pub(super) static FRAMEWORK: Framework = Framework {
    name: "nextjs",
    family: Family::Script,
    owns: |file| place(file).is_some(),
    finish,
    describe,
    ..Framework::BASE
};

/// The folder of the project that `file` declares routes in, and the part of its path that is a URL.
fn place<'a>(file: &File<'a>) -> Option<(&'a str, &'a str)> {
    let path = file.path();
    let is_handler = file.name().rsplit_once('.').is_some_and(|it| it.0 == "route");
    if !is_handler && !path.contains("pages/api/") {
        return None;
    }
    let (project, manifest) = paths::folders(path)
        .find_map(|it| Some((it, file.index().file(&paths::join(it, "package.json")?)?)))?;
    let inside = path[project.len()..].trim_start_matches('/');
    let inside = inside.strip_prefix("src/").unwrap_or(inside);
    let url = match inside.strip_prefix("app/") {
        Some(rest) => Some(paths::folder(rest))
            .filter(|it| is_handler && !it.split('/').any(|it| it.starts_with('_'))),
        None => inside
            .strip_prefix("pages/")
            .filter(|it| it.starts_with("api/"))?
            .rsplit_once('.')
            .map(|it| it.0.trim_end_matches("/index")),
    };
    manifest.text().contains("\"next\"").then_some((project, url?))
}

fn finish<'a>(this: &mut Evaluator<'a>, files: &[&'a File<'a>]) {
    let mut apps: Vec<(&str, RouterId)> = Vec::new();
    for file in files {
        let Some(((project, url), top)) = place(file).zip(this.top(file.path())) else { continue };
        let app = apps
            .iter()
            .find(|it| it.0 == project)
            .map(|it| it.1)
            .unwrap_or_else(|| create_app(this, project, top));
        apps.push((project, app));
        let exports = this.module_value(file.path());
        let is_handler = file.name().starts_with("route.");
        let names: &[&str] = if is_handler {
            &["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]
        } else {
            &["default"]
        };
        for &name in names {
            let Some(handler) = this.defined_member(exports, name) else { continue };
            let is_export = |it: &Node<'_>| {
                it.label() == name
                    && matches!(
                        it.kind(),
                        Kind::Function | Kind::Name | Kind::Binding | Kind::Export
                    )
            };
            let call = this.keep_call(Call::new(
                handler,
                Vec::new(),
                top.at(top.node.walk().find(is_export).unwrap_or(top.node)),
            ));
            this.route(
                app,
                &[if is_handler { name } else { "all" }],
                &path_of(url),
                Endpoint::new(handler, call),
                &[],
            );
        }
    }
}

fn create_app<'a>(this: &mut Evaluator<'a>, project: &str, site: Site<'a>) -> RouterId {
    let (id, _) = this.create(&FRAMEWORK, Nature::App, site);
    this.reads.names.extend(["middleware", "proxy", "next"]);
    let find = |names: &[&str]| {
        let candidates = names
            .iter()
            .flat_map(|name| ["ts", "js", "mjs"].map(|ending| format!("{name}.{ending}")));
        candidates.filter_map(|name| this.index.file(&paths::join(project, &name)?)).next()
    };
    let (middleware, config) =
        (find(&["middleware", "src/middleware", "proxy", "src/proxy"]), find(&["next.config"]));
    // Middleware chooses its paths itself, so nothing sure follows from it.
    if middleware.is_some() {
        this.wrap(id, &[Value::Unknown]);
    }
    if let Some(top) = config.and_then(|it| this.top(it.path())) {
        let base = top
            .node
            .find(Kind::Map)
            .find_map(|it| it.get("basePath"))
            .map(|it| this.resolve(top.at(it)));
        this.routers[id].prefix =
            base.filter(|it| !it.is_opaque()).map_or("", |it| this.text(it)).to_owned();
    }
    id
}

fn path_of(url: &str) -> String {
    let segments = url.split('/').filter(|it| !it.starts_with(['(', '@'])).map(|segment| {
        match segment.strip_prefix('[') {
            Some(name) => format!(
                "{{{}{}}}",
                name.trim_matches(['[', ']', '.']),
                if name.contains("...") { "*" } else { "" }
            ),
            None => segment.replace("%5F", "_"),
        }
    });
    format!("/{}", segments.collect::<Vec<_>>().join("/"))
}

/// There is no place for middleware on one route, so a handler is its own guard.
fn describe<'a>(this: &mut Evaluator<'a>, endpoint: Endpoint<'a>, details: &mut Details<'a>) {
    detail::read_handler(this, endpoint, details);
    details.layers.extend(details.handler.map(Value::Function));
}
