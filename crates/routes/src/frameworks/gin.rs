//! Gin.

use super::{Framework, is_http_method};
use crate::eval::{Call, Evaluator, Value};
use crate::graph::{Item, Nature, RouterId};
use crate::path::{self, Join};
use crate::signs::Family;

pub(super) static FRAMEWORK: Framework = Framework {
    name: "gin",
    family: Family::Go,
    packages: &["gin-gonic/gin"],
    calls: "GET POST PUT PATCH DELETE HEAD OPTIONS",
    verbs: "New Default Group Use Any Match Handle",
    aliases: "RouterGroup",
    types: &[
        ("gin", "New", Nature::App),
        ("gin", "Default", Nature::App),
        ("gin", "Engine", Nature::App),
        ("gin", "RouterGroup", Nature::Router),
        ("gin", "IRouter", Nature::Router),
        ("gin", "IRoutes", Nature::Router),
    ],
    join: Join::OneSlash,
    call: |this, name, call| {
        if name == "gin.HandlerFunc" {
            Some(call.at(0))
        } else {
            Some(FRAMEWORK.construct(this, name, call)?.1)
        }
    },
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
    let (methods, position) = match name {
        "Use" => {
            this.add(id, Item::Use, String::new(), &call.arguments, call.site);
            return Some(router);
        }
        "Group" => {
            let prefix = path::from_colons(this.text(call.at(0)));
            return Some(this.group(id, prefix, call.from(1), call.site).1);
        }
        "Handle" | "Match" => (this.texts(call.at(0)), 1),
        "Any" => (vec!["all"], 0),
        _ if is_http_method(name) => (vec![name], 0),
        _ => return None,
    };
    let path = path::from_colons(this.text(call.at(position)));
    this.chain(id, &methods, &path, call.from(position + 1), call);
    Some(router)
}
