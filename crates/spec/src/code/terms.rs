//! Whether a route is as it was promised.

use pawl_routes::{Field, RateLimit, Route, Table};

use super::Outcome::{self, Broken, Kept, Moot, NeedsRun, Unknown};
use super::routes::{Fit, Routes, place};
use crate::{Endpoint, Term};

pub(super) fn judge(
    routes: &Routes<'_>,
    endpoint: &Endpoint,
    term: &Term,
    before: Option<&Routes<'_>>,
) -> Outcome {
    if matches!(term, Term::Behaviour(_)) {
        return NeedsRun;
    }
    let (fit, found) = routes.find(endpoint, before);
    let outcomes = found.iter().map(|route| match of_route(routes.table, route, fit, term) {
        Broken(instead) => Broken(format!("{instead} ({})", place(route))),
        other => other,
    });
    // Where several apps serve the path and the spec names none, one that keeps the promise will do.
    let best = outcomes.min_by_key(|outcome| match outcome {
        Kept => 0,
        Unknown(_) => 1,
        _ => 2,
    });
    best.unwrap_or_else(|| {
        if *term == Term::Served { routes.explain_absence(endpoint, before) } else { Moot }
    })
}

fn of_route(table: &Table, route: &Route, fit: Fit, term: &Term) -> Outcome {
    match term {
        Term::Served => match route.shadowed_by.and_then(|earlier| table.routes.get(earlier)) {
            Some(earlier) => Broken(format!("`{earlier}` takes its requests")),
            None if fit == Fit::Word => Unknown(format!(
                "only `{route}` fits it; if that is the route, write its parameter in the spec"
            )),
            None => Kept,
        },
        Term::Status(wanted) => match route.status {
            Some(status) if status == *wanted => Kept,
            // A handler can return a redirect whatever its route declares.
            Some(200) if *wanted >= 300 => {
                Unknown("its handler may or may not redirect".to_owned())
            }
            Some(status) => Broken(format!("it answers {status}")),
            None => Unknown("its status is known only at run time".to_owned()),
        },
        Term::Guard(wanted) => match route.auth {
            Some(auth) if auth == *wanted => Kept,
            Some(true) => Broken(format!("it has `{}`", route.guards.join("`, `"))),
            Some(false) => Broken("it has none".to_owned()),
            None if route.guards.is_empty() => {
                Unknown("what guards it is known only at run time".to_owned())
            }
            None => Unknown(format!("`{}` may or may not be one", route.guards.join("`, `"))),
        },
        Term::RateLimit(wanted) => match route.rate_limit {
            None => Broken("it has no limit".to_owned()),
            Some(limit) if limit == *wanted || *wanted == RateLimit::default() => Kept,
            Some(limit @ RateLimit { requests: Some(_), seconds: Some(_) }) => {
                Broken(format!("its limit is {limit}"))
            }
            Some(_) => Unknown("its limit is known only at run time".to_owned()),
        },
        Term::RequestField(name) => field(route.request.as_deref(), name, "request"),
        Term::ResponseField(name) => field(route.response.as_deref(), name, "response"),
        Term::Behaviour(_) => NeedsRun,
    }
}

fn field(fields: Option<&[Field]>, name: &str, body: &str) -> Outcome {
    let Some(fields) = fields else { return Unknown(format!("no type declares its {body}")) };
    let get = |name: &str| fields.iter().find(|field| field.name == name);
    if get(name).is_some() {
        return Kept;
    }
    let mut holders = name.rmatch_indices('.').map(|(dot, _)| get(&name[..dot]));
    match (holders.clone().flatten().next(), holders.next()) {
        (Some(holder), _) if !holder.is_expanded => {
            Unknown(format!("no type declares the fields of `{}`", holder.name))
        }
        (_, Some(None)) => Moot,
        _ => Broken(match pawl_core::nearest(name, fields.iter().map(|field| &*field.name)) {
            Some(near) => format!("its {body} has no such field; the closest is `{near}`"),
            None => format!("its {body} has no such field"),
        }),
    }
}
