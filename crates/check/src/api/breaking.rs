//! Changes that break the clients of a route, or let more callers in.

use indexmap::IndexMap;
use pawl_core::{Gap, Gate, Rule, Severity};
use pawl_routes::{Cause, Field, Route};

use super::{Side, named};
use crate::change::Change;
use crate::table::Report;

pub(super) static ROUTE_REMOVED: Rule = Rule {
    gate: Gate::Api,
    name: "route-removed",
    severity: Severity::Review,
    summary: "A route that was served no longer is.",
    explanation: "\
Its handler is gone, its router is no longer mounted, or its method or path has changed, perhaps \
through a prefix in another file. Its clients now get 404 or 405.

Moving or renaming a handler passes, as does renaming a path's parameter or moving a prefix.",
    example: "\
--- app.py
 from fastapi import FastAPI
 app = FastAPI()
-@app.get(\"/orders\")
+@app.get(\"/v2/orders\")
 def orders():
     return []",
    help: "serve the old route beside the new one until no client needs it",
};

pub(super) static GUARD_DROPPED: Rule = Rule {
    gate: Gate::Api,
    name: "guard-dropped",
    severity: Severity::Review,
    summary: "A route has lost a guard.",
    explanation: "\
The guard was on the route, its router, a mount or the app, or it can no longer refuse anybody. \
Callers who were turned away now get through.

Moving a guard to another level passes, as does putting another guard in its place.",
    example: "\
--- app.py
 from flask import Flask
 from flask_login import login_required
 app = Flask(__name__)
 @app.post(\"/orders\")
-@login_required
 def order():
     return {}",
    help: "put the guard back",
};

pub(super) static STATUS_CHANGED: Rule = Rule {
    gate: Gate::Api,
    name: "status-changed",
    severity: Severity::Review,
    summary: "A route answers a success with another status.",
    explanation: "\
Clients that test for the old status take the new one for a failure.

A status that is not known on both sides is not compared.",
    example: "\
--- app.py
 from fastapi import FastAPI
 app = FastAPI()
-@app.post(\"/orders\", status_code=201)
+@app.post(\"/orders\")
 def order():
     return {}",
    help: "keep the status, or offer the new one on a new route",
};

pub(super) static FIELD_REMOVED: Rule = Rule {
    gate: Gate::Api,
    name: "response-field-removed",
    severity: Severity::Review,
    summary: "A response has lost a field.",
    explanation: "\
Clients that read the field now find nothing. Fields are those that a type or schema declares, \
nested ones included.

Adding a field passes.",
    example: "\
--- app.py
 from fastapi import FastAPI
 from pydantic import BaseModel
 app = FastAPI()
 class Order(BaseModel):
     id: int
-    total: int
 @app.get(\"/order\")
 def order() -> Order:
     return Order(id=1)",
    help: "keep sending the field until no client reads it",
};

pub(super) static FIELD_REQUIRED: Rule = Rule {
    gate: Gate::Api,
    name: "request-field-required",
    severity: Severity::Review,
    summary: "A request needs a field that it did not need before.",
    explanation: "\
Requests that were accepted are now refused. This holds for the body and for the query string.

A new field with a default passes, as does a required field inside a new optional object.",
    example: "\
--- app.py
 from fastapi import FastAPI
 from pydantic import BaseModel
 app = FastAPI()
 class Order(BaseModel):
     sku: str
+    depot: str
 @app.post(\"/orders\")
 def order(order: Order):
     return order",
    help: "give the field a default",
};

/// What happened to a route, in words that stand before and after its name.
#[derive(PartialEq, Eq, Hash)]
struct Break {
    rule: &'static str,
    before: String,
    after: &'static str,
}

pub(super) fn find(change: &Change<'_>, base: &Side<'_>, head: &Side<'_>) -> Report {
    // One cause, such as a prefix or a model, often breaks many routes, and is one finding.
    let mut breaks: IndexMap<Break, (&'static Rule, &Side<'_>, Vec<&Route>)> = IndexMap::new();
    let mut unknown: IndexMap<&str, Vec<&Route>> = IndexMap::new();
    for old in base.served().filter(|it| base.file(change, it).is_some()) {
        let mut add = |rule: &'static Rule, side, route, before, after| {
            breaks
                .entry(Break { rule: rule.name, before, after })
                .or_insert((rule, side, Vec::new()))
                .2
                .push(route);
        };
        match head.counterpart(old) {
            Some(new) => {
                if old.auth == Some(true) && new.auth.is_none() {
                    unknown.entry("the guard of").or_default().push(new);
                }
                for (rule, before) in differences(old, new) {
                    add(rule, head, new, before, "");
                }
            }
            None if may_be_hidden(change, base, head, old) => {
                unknown.entry("the path of").or_default().push(old);
            }
            None => match successors(change, base, head, old).first() {
                Some(new) if !new.mounted => {
                    add(&ROUTE_REMOVED, base, old, "this change unmounts".into(), "");
                }
                Some(new) if new.method != old.method => {
                    add(&ROUTE_REMOVED, base, old, "this change gives".into(), " another method");
                }
                Some(_) => {
                    add(&ROUTE_REMOVED, base, old, "this change moves".into(), " to another path");
                }
                None => add(&ROUTE_REMOVED, base, old, "this change removes".into(), ""),
            },
        }
    }
    let found =
        breaks.into_iter().filter_map(|(Break { before, after, .. }, (rule, side, routes))| {
            let all: Vec<_> =
                routes.iter().map(|it| format!("{} {}", it.method, it.shape())).collect();
            let candidate =
                side.flag(change, rule, routes[0], format!("{before} {}{after}", named(&routes)))?;
            Some(candidate.key(format!("{before} {}", all.join(" "))))
        });
    let gaps = unknown.into_iter().map(|(what, routes)| {
        let help = "write it so that it can be followed, or see `[routes]` in the configuration";
        Gap::new(
            Gate::Api,
            Some(&routes[0].file),
            format!("{what} {} can no longer be resolved", named(&routes)),
            help,
        )
    });
    Report { head: found.collect(), gaps: gaps.collect(), ..Report::default() }
}

/// The head's routes that have the handler of `old`, and that the base does not serve.
fn successors<'a>(
    change: &Change<'_>,
    base: &Side<'a>,
    head: &Side<'a>,
    old: &Route,
) -> Vec<&'a Route> {
    let (name, file) =
        (|it: &Route| it.handler.as_ref().map(|it| it.name.clone()), change.moved(&old.file));
    let last = |it: &Route| it.shape().rsplit('/').next().map(str::to_owned);
    let is_named = name(old).is_some_and(|it| !it.is_empty());
    let alike = head.table.routes.iter().filter(move |new| {
        new.file == file
            && name(new) == name(old)
            && (is_named
                || new.method == old.method && (!new.is_served() || last(new) == last(old)))
    });
    alike.filter(|new| !new.is_served() || base.counterpart(new).is_none()).collect()
}

/// Whether the head may still serve `old` in some way that the change has made unresolvable.
fn may_be_hidden(change: &Change<'_>, base: &Side<'_>, head: &Side<'_>, old: &Route) -> bool {
    let count = |side: &Side<'_>| {
        let all = side.table.unresolved.iter().filter(|it| it.cause != Cause::Router);
        all.filter(|it| it.prefix.as_ref().is_none_or(|prefix| old.path.starts_with(prefix)))
            .count()
    };
    // A router that nothing mounts is only doubtful while some mount is, and that may be old.
    let is_doubt_new = count(head) > count(base)
        || base.table.unresolved.is_empty() && !head.table.unresolved.is_empty();
    is_doubt_new
        && successors(change, base, head, old).iter().all(|it| it.mounted && !it.is_served())
}

/// Each way in which `new` breaks what `old` promised, in words that end before the route's name.
fn differences(old: &Route, new: &Route) -> Vec<(&'static Rule, String)> {
    let mut found = Vec::new();
    let is_subset = new.guards.iter().all(|it| old.guards.contains(it));
    if old.auth == Some(true)
        && (new.auth == Some(false) || new.auth == Some(true) && is_subset)
        && let Some(guard) = old.guards.iter().find(|it| !new.guards.contains(it))
    {
        found.push((&GUARD_DROPPED, format!("this change takes the guard `{guard}` off")));
    }
    if let Some((before, after)) =
        old.status.zip(new.status).filter(|(before, after)| before != after)
    {
        found.push((
            &STATUS_CHANGED,
            format!("this change makes {after}, not {before}, the status of"),
        ));
    }
    if let Some((before, after)) = old.response.as_ref().zip(new.response.as_ref()) {
        let gone =
            before.iter().filter(|it| get(after, &it.name).is_none() && is_in_sight(after, it));
        found.extend(listed(gone).map(|names| {
            (&FIELD_REMOVED, format!("this change takes {names} out of the response of"))
        }));
    }
    for (before, after, place) in
        [(&old.request, &new.request, "body"), (&old.query, &new.query, "query")]
    {
        let Some((before, after)) = before.as_ref().zip(after.as_ref()) else { continue };
        let needed = after.iter().filter(|it| {
            it.required
                && is_in_sight(before, it)
                && get(before, &it.name).is_none_or(|it| !it.required)
        });
        found.extend(listed(needed).map(|names| {
            (&FIELD_REQUIRED, format!("this change requires {names} in the {place} of"))
        }));
    }
    found
}

fn get<'f>(fields: &'f [Field], name: &str) -> Option<&'f Field> {
    fields.iter().find(|it| it.name == name)
}

/// Whether `fields` would list `field` if its object had it.
fn is_in_sight(fields: &[Field], field: &Field) -> bool {
    field
        .name
        .rsplit_once('.')
        .is_none_or(|(owner, _)| get(fields, owner).is_some_and(|it| it.is_expanded))
}

fn listed<'f>(fields: impl Iterator<Item = &'f Field>) -> Option<String> {
    let names: Vec<_> = fields.map(|it| format!("`{}`", it.name)).collect();
    (!names.is_empty()).then(|| names.join(", "))
}
