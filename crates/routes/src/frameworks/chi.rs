//! chi.

use super::{Framework, is_http_method, net_http};
use crate::eval::{Call, Evaluator, Value};
use crate::graph::{Item, Mounting, Nature, RouterId};
use crate::path;
use crate::signs::Family;

pub(super) static FRAMEWORK: Framework = Framework {
    name: "chi",
    family: Family::Go,
    packages: &["go-chi/chi"],
    calls: "NewRouter NewMux MethodFunc",
    verbs: "Get Post Put Patch Delete Head Options Route Mount Group Use With Method",
    aliases: "ServeHTTP",
    types: &[
        ("chi", "NewRouter", Nature::Either),
        ("chi", "NewMux", Nature::Either),
        ("chi", "Router", Nature::Either),
        ("chi", "Mux", Nature::Either),
    ],
    call: |this, name, call| Some(FRAMEWORK.construct(this, name, call)?.1),
    method,
    ..Framework::BASE
};

fn method<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    router: Value<'a>,
    name: &'a str,
    call: &'a Call<'a>,
) -> Option<Value<'a>> {
    let path = |this: &mut Evaluator<'a>, position| {
        path::from_braces_or_colons(this.text(call.at(position)))
    };
    match name {
        "Use" => this.add(id, Item::Use, String::new(), &call.arguments, call.site),
        "With" => return Some(this.group(id, String::new(), &call.arguments, call.site).1),
        "Route" | "Group" => {
            let prefix = if name == "Route" { path(this, 0) } else { String::new() };
            let (inner, group) = this.group(id, prefix, &[], call.site);
            let function = this.force(*call.arguments.last()?);
            if function.is_opaque() {
                this.add(inner, Item::Unresolved, String::new(), &[], call.site);
            }
            this.call_now(function, vec![group], call.site);
            return Some(group);
        }
        "Mount" => {
            let prefix = path(this, 0);
            this.mount(id, prefix, call.at(1), &[], Mounting::Nested, call.site);
        }
        "Method" | "MethodFunc" => {
            let (method, path) = (this.text(call.at(0)), path(this, 1));
            net_http::handle(this, id, method, &path, call.at(2), call);
        }
        _ if is_http_method(name) || name.starts_with("Handle") => {
            let path = path(this, 0);
            net_http::handle(
                this,
                id,
                if is_http_method(name) { name } else { "all" },
                &path,
                call.at(1),
                call,
            );
        }
        _ => return None,
    }
    Some(router)
}
