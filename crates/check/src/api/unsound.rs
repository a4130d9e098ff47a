//! Routes that are wrong in themselves: open, unreachable, or at odds with their handler.

use pawl_core::words::contains_any;
use pawl_core::{Gate, Rule, Severity};
use pawl_index::{Ecosystem, Mention, Resolution, Resolver, paths};
use pawl_routes::Route;
use pawl_syntax::{Kind, Role};

use super::{Side, named};
use crate::candidate::Candidate;
use crate::change::Change;
use crate::table::Report;

pub(super) static UNGUARDED_MUTATION: Rule = Rule {
    gate: Gate::Api,
    name: "unguarded-mutation",
    severity: Severity::Review,
    summary: "A new route changes something with no guard, where its siblings have one.",
    explanation: "\
Its siblings are the routes that its file had before or, in a new file, those of its app. Anybody \
can call the new one.

Routes that are public by nature pass, such as logging in, signing up or a webhook. So does one \
that says it is public, and one whose handler checks the caller itself.",
    example: "\
--- app.py
 from flask import Flask
 from flask_login import login_required
 app = Flask(__name__)
 @app.post(\"/orders\")
 @login_required
 def order():
     return {}
+@app.delete(\"/orders\")
+def clear():
+    return {}",
    help: "give the route its siblings' guard",
};

pub(super) static ROUTER_UNMOUNTED: Rule = Rule {
    gate: Gate::Api,
    name: "router-unmounted",
    severity: Severity::Review,
    summary: "New routes lie on a router that no app mounts.",
    explanation: "\
The code looks finished, but every request for it gets 404.

A router that is handed to code that cannot be followed passes, as does one in a library with no app. One that other code imports is a warning.",
    example: "\
--- app.py
 from fastapi import FastAPI
 app = FastAPI()
--- refunds.py
+from fastapi import APIRouter
+router = APIRouter()
+@router.get(\"/refunds\")
+def refunds():
+    return []",
    help: "mount the router on the app",
};

pub(super) static ROUTE_SHADOWED: Rule = Rule {
    gate: Gate::Api,
    name: "route-shadowed",
    severity: Severity::Error,
    summary: "An earlier route takes every request for this one.",
    explanation: "\
FastAPI, Django, Express, Hono and NestJS take the first route that matches, so the handler never runs.

A parameter that is limited to some values shadows nothing, nor does a handler that passes requests on.",
    example: "\
--- app.py
 from fastapi import FastAPI
 app = FastAPI()
 @app.get(\"/orders/{number}\")
 def order(number: int):
     return {}
+@app.get(\"/orders/summary\")
+def summary():
+    return {}",
    help: "declare the more exact route first",
};

pub(super) static PARAMETER_UNTAKEN: Rule = Rule {
    gate: Gate::Api,
    name: "parameter-untaken",
    severity: Severity::Review,
    summary: "A route's handler does not take a parameter of its path.",
    explanation: "\
Flask and Django then fail on every request. FastAPI drops the value, and looks for the handler's \
own parameter in the query string.

A handler that takes any keyword, or the request, passes. So does a new FastAPI route that only ignores a parameter.",
    example: "\
--- app.py
 from flask import Flask
 app = Flask(__name__)
 @app.get(\"/orders/<number>\")
-def order(number):
+def order(order_id):
     return {}",
    help: "give the parameter one name in the path and in the handler",
};

/// Parts of the paths that callers use before they can be known, or that prove themselves.
const PUBLIC_BY_NATURE: &str = "login logout signin signout signup register token password forgot reset \
    recover verify confirm activate auth sso saml session magic otp webhook hook callback health ping \
    public contact subscribe waitlist newsletter csp";

pub(super) fn find(change: &Change<'_>, base: &Side<'_>, head: &Side<'_>) -> Report {
    let mut report = Report {
        head: faults(change, head, base),
        base: faults(change, base, base),
        ..Report::default()
    };
    report.head.extend(unguarded(change, base, head));
    report.head.extend(unmounted(change, base, head));
    report
}

fn faults(change: &Change<'_>, side: &Side<'_>, base: &Side<'_>) -> Vec<Candidate> {
    let mut found = Vec::new();
    for route in side.table.routes.iter().filter(|it| it.is_served()) {
        if let Some(earlier) = route
            .shadowed_by
            .map(|it| &side.table.routes[it])
            .filter(|it| it.handler != route.handler)
        {
            let message = format!("`{route}` is never reached, since `{earlier}` comes first");
            found.extend(side.flag(change, &ROUTE_SHADOWED, route, message));
        }
        let is_harmless = || {
            let was_taken =
                base.counterpart(route).is_some_and(|it| it.untaken_parameters.is_empty());
            route.framework == "fastapi"
                && !was_taken
                && route.query.iter().flatten().all(|it| !it.required)
        };
        let untaken = match &*route.framework {
            "express" => renamed_parameter(side, base, route),
            _ => route.untaken_parameters.first().filter(|_| !is_harmless()),
        };
        if let Some(name) = untaken {
            found.extend(side.flag(
                change,
                &PARAMETER_UNTAKEN,
                route,
                format!("the handler of `{route}` does not take `{name}`"),
            ));
        }
    }
    found
}

/// The parameter that has a new name in the path of an Express route, but not in its handler.
fn renamed_parameter<'r>(side: &Side<'_>, base: &Side<'_>, route: &'r Route) -> Option<&'r String> {
    route.untaken_parameters.first()?;
    let old = base.counterpart(route).filter(|it| it.untaken_parameters.is_empty())?;
    let name =
        route.untaken_parameters.iter().find(|it| !old.path.contains(&format!("{{{it}}}")))?;
    // Middleware may put the value under its old name.
    let file = side.index.file(&route.file)?;
    let mut targets = file.root()?.walk().filter(|it| it.role() == Role::Target);
    (!targets.any(|it| it.chain().contains(&"params"))).then_some(name)
}

/// Whether the base declares `route` too, wherever it is served.
fn is_old(change: &Change<'_>, base: &Side<'_>, route: &Route) -> bool {
    let name =
        |it: &'_ Route| it.handler.as_ref().map(|it| it.name.clone()).filter(|it| !it.is_empty());
    base.table.routes.iter().any(|old| {
        old.method == route.method
            && change.moved(&old.file) == route.file
            && (name(route).is_some() && name(old) == name(route)
                || old.shape().ends_with(route.shape().trim_end_matches('/')))
            || !route.mounted
                && !old.mounted
                && old.method == route.method
                && old.path == route.path
    })
}

fn unguarded(change: &Change<'_>, base: &Side<'_>, head: &Side<'_>) -> Vec<Candidate> {
    let is_public = |it: &Route| {
        it.public
            || contains_any(
                &it.shape().to_lowercase().replace(['-', '_'], "").replace("author", ""),
                PUBLIC_BY_NATURE,
            )
    };
    let is_open = |it: &&Route| it.is_mutation() && it.auth == Some(false) && !is_public(it);
    let new = head
        .served()
        .filter(is_open)
        .filter(|it| base.counterpart(it).is_none() && !is_old(change, base, it));
    let found = new.filter(|it| !checks_caller(head, it)).filter_map(|route| {
        let others =
            || head.served().filter(|it| it.app == route.app && *it != route && !is_public(it));
        let is_known = |it: &&Route| it.auth == Some(true) || base.counterpart(it).is_some();
        let near: Vec<_> = others()
            .filter(is_known)
            .filter(|it| it.file == route.file && it.router == route.router)
            .collect();
        let mut siblings = if near.is_empty() { others().filter(is_known).collect() } else { near };
        if siblings.iter().any(|it| it.is_mutation()) {
            siblings.retain(|it| it.is_mutation());
        }
        let guarded: Vec<_> = siblings.iter().filter(|it| it.auth == Some(true)).collect();
        let guard =
            guarded.first()?.guards.first().filter(|_| guarded.len() * 10 >= siblings.len() * 9)?;
        head.flag(
            change,
            &UNGUARDED_MUTATION,
            route,
            format!("`{route}` has no guard, though its siblings have `{guard}`"),
        )
    });
    found.collect()
}

/// Whether the handler of `route` turns callers away itself.
fn checks_caller(side: &Side<'_>, route: &Route) -> bool {
    let Some((handler, file)) =
        route.handler.as_ref().and_then(|it| Some((it, side.index.file(&it.file)?)))
    else {
        return false;
    };
    let mut functions = file.root().into_iter().flat_map(|root| root.find(Kind::Function));
    functions
        .any(|it| file.line_at(it.span().start) == handler.line && pawl_routes::checks_caller(it))
}

/// Whether code that holds no router imports the file at `path`, and so may hand its router on.
fn may_be_plugged_in(side: &Side<'_>, path: &str) -> bool {
    let resolver = Resolver::new(side.index);
    let is_index = |path: &str| matches!(paths::stem(path), "__init__" | "index" | "mod");
    let word = Mention::word(if is_index(path) {
        paths::name(paths::folder(path))
    } else {
        paths::stem(path)
    });
    let sources = Ecosystem::of_source(path).map(|it| resolver.mentions(it)).unwrap_or_default();
    let mut users = sources.iter().filter(|it| it.1.has(word)).map(|it| it.0.path());
    // An index only passes names on, and what it passes them to was followed.
    users.any(|user| {
        let is_followed = is_index(user) || paths::is_test(user) || side.table.routers.iter().any(|it| it.file == user);
        let imports = side.index.file(user).filter(|_| !is_followed).map(|it| it.imports()).unwrap_or_default();
        let is_target = |it: &Resolution<'_>| matches!(it, Resolution::Files(files) if files.iter().any(|it| it.path() == path));
        imports.iter().any(|it| is_target(&resolver.resolve_import(user, it)))
    })
}

/// One finding for each file's new routes that nothing serves.
fn unmounted(change: &Change<'_>, base: &Side<'_>, head: &Side<'_>) -> Vec<Candidate> {
    let was_unserved = |route: &Route| {
        base.table.routes.iter().any(|it| !it.mounted && change.moved(&it.file) == route.file)
    };
    let new: Vec<_> = head
        .table
        .routes
        .iter()
        .filter(|it| !it.mounted && !was_unserved(it) && !is_old(change, base, it))
        .collect();
    let found = new.chunk_by(|a, b| a.file == b.file).filter_map(|routes| {
        let variable = routes[0].router.and_then(|it| head.table.routers[it].variable.as_ref());
        let router = variable.map_or("the router".to_owned(), |it| format!("`{it}`"));
        let message = format!("no app mounts {router}, so nothing serves {}", named(routes));
        let candidate = head.flag(change, &ROUTER_UNMOUNTED, routes[0], message)?;
        Some(if may_be_plugged_in(head, &routes[0].file) {
            candidate.at_most(Severity::Warning)
        } else {
            candidate
        })
    });
    found.collect()
}
