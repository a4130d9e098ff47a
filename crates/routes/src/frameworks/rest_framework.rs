//! Django REST framework: its routers, permissions and serializers.

use super::django::{self, add_action, external_ancestors};
use super::{Framework, external_call, is_one_of};
use crate::detail::{Details, serializer};
use crate::eval::{Call, Evaluator, Value};
use crate::graph::{Endpoint, Mounting, Nature, RouterId};
use crate::path::{self, Join};

pub(super) static FRAMEWORK: Framework = Framework {
    name: "django",
    packages: &["rest_framework"],
    calls: "DefaultRouter SimpleRouter",
    verbs: "register",
    aliases: "urls registry",
    types: &[
        ("rest_framework", "DefaultRouter", Nature::Router),
        ("rest_framework", "SimpleRouter", Nature::Router),
        ("rest_framework_nested", "DefaultRouter", Nature::Router),
        ("rest_framework_nested", "SimpleRouter", Nature::Router),
        ("rest_framework_nested", "NestedDefaultRouter", Nature::Router),
        ("rest_framework_nested", "NestedSimpleRouter", Nature::Router),
    ],
    join: Join::Verbatim,
    matches_in_order: true,
    call,
    method,
    describe: django::describe,
    ..Framework::BASE
};

/// Each standard action: its HTTP method, its name, and the classes that have it.
const LIST_ACTIONS: &[(&str, &str, &str)] = &[
    ("get", "list", "ModelViewSet ReadOnlyModelViewSet ListModelMixin"),
    ("post", "create", "ModelViewSet CreateModelMixin"),
];
const DETAIL_ACTIONS: &[(&str, &str, &str)] = &[
    ("get", "retrieve", "ModelViewSet ReadOnlyModelViewSet RetrieveModelMixin"),
    ("put", "update", "ModelViewSet UpdateModelMixin"),
    ("patch", "partial_update", "ModelViewSet UpdateModelMixin"),
    ("delete", "destroy", "ModelViewSet DestroyModelMixin"),
];

fn call<'a>(this: &mut Evaluator<'a>, name: &'a str, call: &'a Call<'a>) -> Option<Value<'a>> {
    let (id, router) = FRAMEWORK.construct(this, name, call)?;
    if name.contains("Nested") {
        let parent = this.force(call.argument(0, "parent_router")).router();
        let above =
            parent.map_or(path::UNRESOLVED.to_owned(), |it| this.routers[it].prefix.clone());
        let (prefix, lookup) =
            (this.text(call.argument(1, "parent_prefix")), this.text(call.keyword("lookup")));
        this.routers[id].prefix = format!("{above}{}/{{{lookup}_pk}}/", path::from_regex(prefix));
    }
    if let Value::Object(object) = router {
        object.set("trailing_slash", call.keyword("trailing_slash"));
    }
    Some(router)
}

fn method<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    router: Value<'a>,
    name: &'a str,
    call: &'a Call<'a>,
) -> Option<Value<'a>> {
    match name {
        "register" => register(this, id, router, call),
        "extend" => this.mount(id, String::new(), call.at(0), &[], Mounting::Nested, call.site),
        "get_urls" => return Some(router),
        _ => return None,
    }
    Some(Value::Null)
}

fn register<'a>(this: &mut Evaluator<'a>, id: RouterId, router: Value<'a>, call: &'a Call<'a>) {
    let prefix = this.text(call.argument(0, "prefix"));
    let prefix = if prefix.contains('<') && !prefix.contains("(?") {
        path::from_angles(prefix)
    } else {
        path::from_regex(prefix)
    };
    let class = this.force(call.argument(1, "viewset"));
    if !matches!(class, Value::Class(_)) {
        return this.mount(id, prefix, class, &[], Mounting::Nested, call.site);
    }
    let has_slash =
        !matches!(this.get(router, "trailing_slash"), Value::Bool(false) | Value::Str(""));
    let url = |parts: &[&str]| {
        let parts: Vec<_> = parts.iter().copied().filter(|it| !it.is_empty()).collect();
        parts.join("/") + if has_slash && !parts.is_empty() { "/" } else { "" }
    };
    let lookup = this
        .get(class, "lookup_url_kwarg")
        .or(this.get(class, "lookup_field"))
        .or(Value::Str("pk"));
    let mark = if this.get(class, "lookup_value_regex").is_null() { "" } else { "!" };
    let lookup = format!("{{{}{mark}}}", this.text(lookup).replace(path::UNRESOLVED, "pk"));
    let (packaged, extras) = (external_ancestors(this, class), extra_actions(this, class));
    let list = |this: &mut Evaluator<'a>, actions: &[(&str, &'a str, &str)], lookup: &str| {
        for &(method, name, classes) in actions {
            if packaged.iter().any(|it| is_one_of(classes, it))
                || this.defined_member(class, name).is_some()
            {
                add_action(this, id, &url(&[&prefix, lookup]), class, (method, name), &[], call);
            }
        }
    };
    let extra = |this: &mut Evaluator<'a>, lookup: &str| {
        for &(name, action, mapped) in &extras {
            if (this.force(action.argument(1, "detail")).truth() == Some(true)) != lookup.is_empty()
            {
                let path = path::from_regex(
                    this.text(action.keyword("url_path").or(Value::Str(action_name(action, name)))),
                );
                let methods = mapped.map_or_else(
                    || this.texts(action.argument(0, "methods").or(Value::Str("get"))),
                    |it| vec![it],
                );
                for method in methods {
                    add_action(
                        this,
                        id,
                        &url(&[&prefix, lookup, &path]),
                        class,
                        (method, name),
                        &[],
                        call,
                    );
                }
            }
        }
    };
    list(this, LIST_ACTIONS, "");
    extra(this, "");
    list(this, DETAIL_ACTIONS, &lookup);
    extra(this, &lookup);
}

/// The name of the method that `action` decorates.
fn action_name<'a>(action: &Call<'a>, fallback: &'a str) -> &'a str {
    action.site.node.parent().map_or(fallback, |it| it.label())
}

/// Each method with `@action` or `@other.mapping.post`: its name, the action, and that HTTP method.
fn extra_actions<'a>(
    this: &mut Evaluator<'a>,
    class: Value<'a>,
) -> Vec<(&'a str, &'a Call<'a>, Option<&'a str>)> {
    let Value::Class(definition) = class else { return Vec::new() };
    let mut names = Vec::new();
    for ancestor in this.ancestry(definition) {
        if let Value::Class(it) = ancestor {
            names.extend(
                it.fields.entries().into_iter().filter(|it| matches!(it.1, Value::Function(_))),
            );
        }
    }
    names.sort_by_key(|it| it.0);
    names.dedup_by_key(|it| it.0);
    let action_of = |method: Value<'a>| {
        let Value::Function(function) = method else { return None };
        function
            .decorators
            .borrow()
            .iter()
            .find_map(|it| it.origin().filter(|it| it.site.node.last_name() == "action"))
    };
    let actions = names.into_iter().filter_map(|(name, method)| {
        let Value::Function(function) = method else { return None };
        let mapped = function.decorators.borrow().iter().find_map(|it| match *it {
            Value::Method(&(Value::Method(&(other, "mapping")), method)) => {
                Some((action_of(other)?, Some(method)))
            }
            _ => None,
        });
        let (action, method) = action_of(method).map(|it| (it, None)).or(mapped)?;
        Some((name, action, method))
    });
    actions.collect()
}

/// Adds what the framework's views declare, if the endpoint is one.
pub(super) fn describe<'a>(
    this: &mut Evaluator<'a>,
    endpoint: Endpoint<'a>,
    details: &mut Details<'a>,
) {
    let class = endpoint.class;
    let decorators = details.handler.map(|it| it.decorators.borrow().clone()).unwrap_or_default();
    let decorators: Vec<_> =
        decorators.into_iter().filter_map(|it| external_call(this, it)).collect();
    let decorator = |name| decorators.iter().find(|it| it.0 == name).map(|it| it.1);
    let packaged = external_ancestors(this, class);
    let is_generic = |name: &&str| name.ends_with("APIView") || name.ends_with("ViewSet");
    if !packaged.iter().any(is_generic) && decorator("api_view").is_none() {
        return;
    }
    let declared = |this: &mut Evaluator<'a>, name| {
        let own = decorator("action").map_or(Value::Null, |it| it.keyword(name));
        own.or(decorator(name).map_or(Value::Null, |it| it.at(0))).or(this.get(class, name))
    };
    let permissions = match declared(this, "permission_classes") {
        _ if this.defined_member(class, "get_permissions").is_some() => Value::Unknown,
        Value::Null => default_permissions(this),
        declared => declared,
    };
    let permissions = this.flatten(&[permissions]);
    details.is_public |= permissions.is_empty() && !declared(this, "permission_classes").is_null();
    details.layers.extend(permissions);
    let throttles = declared(this, "throttle_classes");
    details.layers.extend(this.flatten(&[throttles]));

    let Value::External(action) = endpoint.handler else { return };
    details.status = match action {
        "create" => Some(201),
        "post" => packaged.iter().any(|it| it.contains("Create")).then_some(201),
        "destroy" | "delete" => Some(204),
        _ => Some(200),
    };
    if this.defined_member(class, "get_serializer_class").is_none() && endpoint.method != "DELETE" {
        let serializer = this.get(class, "serializer_class");
        details.response = serializer::fields(this, serializer, false);
        if matches!(endpoint.method, "POST" | "PUT") {
            details.request = serializer::fields(this, serializer, true);
        }
    }
}

fn default_permissions<'a>(this: &mut Evaluator<'a>) -> Value<'a> {
    let settings = this.django_setting("REST_FRAMEWORK");
    let settings = this.force(settings);
    let names = if settings.is_opaque() {
        Value::Null
    } else {
        this.get(settings, "DEFAULT_PERMISSION_CLASSES")
    };
    let classes = this.texts(names).into_iter().map(Value::External).collect();
    this.list(classes)
}
