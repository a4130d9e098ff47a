//! Fastify, with `fastify-plugin` and `@fastify/autoload`.

use pawl_index::paths;

use super::{Framework, is_http_method};
use crate::detail::{self, Details, schema};
use crate::eval::{Call, Evaluator, Value};
use crate::graph::{Endpoint, Item, Nature, RouterId};
use crate::path::{self, Join};
use crate::signs::Family;

pub(super) static FRAMEWORK: Framework = Framework {
    name: "fastify",
    family: Family::Script,
    packages: &["fastify"],
    calls: "fastify Fastify",
    verbs: "get post put patch delete head options all route register addHook",
    types: &[
        ("fastify", "", Nature::App),
        ("fastify", "fastify", Nature::App),
        ("fastify", "FastifyInstance", Nature::Router),
    ],
    call: |this, name, call| Some(FRAMEWORK.construct(this, name, call)?.1),
    method,
    describe,
    ..Framework::BASE
};

const HOOKS: [&str; 4] = ["onRequest", "preParsing", "preValidation", "preHandler"];

fn method<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    instance: Value<'a>,
    name: &'a str,
    call: &'a Call<'a>,
) -> Option<Value<'a>> {
    match name {
        "route" => {
            let options = call.at(0);
            let (url, methods) = (
                this.get(options, "url").or(this.get(options, "path")),
                this.get(options, "method"),
            );
            add(this, id, methods, url, options, Value::Null, call);
        }
        _ if is_http_method(name) || name == "all" => match call.from(1) {
            &[only] if !matches!(this.force(only), Value::Object(_)) => {
                add(this, id, Value::Str(name), call.at(0), Value::Null, only, call);
            }
            _ => add(this, id, Value::Str(name), call.at(0), call.at(1), call.at(2), call),
        },
        "register" => register(this, id, instance, call.at(0), call.at(1), call),
        "addHook" if HOOKS.contains(&this.text(call.at(0))) => this.wrap(id, &[call.at(1)]),
        "decorate" => {
            // What one plugin adds, every other may use.
            let name = this.text(call.at(0));
            decorations(this, instance)?.set(name, call.at(1));
        }
        "after" | "ready" => _ = this.call_now(call.at(0), Vec::new(), call.site),
        // These make a hook of other hooks.
        "auth" | "authenticate" | "rateLimit" => return Some(Value::Call(call)),
        _ => return None,
    }
    Some(instance)
}

/// The object that an instance shares with those of its plugins.
fn decorations<'a>(
    this: &Evaluator<'a>,
    instance: Value<'a>,
) -> Option<&'a crate::eval::Object<'a>> {
    let Value::Object(instance) = instance else { return None };
    let mut fallbacks = instance.fallbacks.borrow_mut();
    if fallbacks.is_empty() {
        fallbacks.push(Value::Object(this.object()));
    }
    if let Value::Object(shared) = fallbacks[0] { Some(shared) } else { None }
}

fn add<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    methods: Value<'a>,
    url: Value<'a>,
    options: Value<'a>,
    handler: Value<'a>,
    call: &'a Call<'a>,
) {
    let (methods, path) = (this.texts(methods), path::from_colons(this.text(url)));
    let hooks = HOOKS.map(|hook| hook_of(this, options, hook));
    let (layers, handler) = (this.flatten(&hooks), handler.or(this.get(options, "handler")));
    this.route(
        id,
        &methods,
        &path,
        Endpoint { class: options, ..Endpoint::new(handler, call) },
        &layers,
    );
}

/// A hook as it is written, so that a guard keeps its name.
fn hook_of<'a>(this: &mut Evaluator<'a>, options: Value<'a>, hook: &'a str) -> Value<'a> {
    let options = this.force(options);
    this.defined_member(options, hook).unwrap_or(Value::Null)
}

fn register<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    instance: Value<'a>,
    plugin: Value<'a>,
    options: Value<'a>,
    call: &'a Call<'a>,
) {
    let plugin = this.force(plugin);
    let mut plugin =
        if let Value::Object(_) = plugin { this.get(plugin, "default") } else { plugin };
    let is_shared = plugin.origin().is_some_and(
        |it| matches!(it.callee, Value::External(name) if name.starts_with("fastify-plugin")),
    );
    if let Some(wrapper) = plugin.origin().filter(|_| is_shared) {
        plugin = this.force(wrapper.at(0));
    }
    let prefix =
        if this.force(options).is_opaque() { Value::Null } else { this.get(options, "prefix") };
    let prefix = path::from_colons(this.text(prefix));
    match plugin {
        Value::External(name) if name.contains("fastify") && name.contains("autoload") => {
            autoload(this, id, instance, options, call);
        }
        Value::External(name) if name.contains("bearer-auth") => this.wrap(id, &[plugin]),
        Value::Function(_) => {
            let inner =
                if is_shared { instance } else { child(this, id, instance, prefix, call).1 };
            this.call_now(
                plugin,
                vec![inner, options.or(Value::Object(this.object())), Value::External("done")],
                call.site,
            );
        }
        Value::Unknown => this.add(id, Item::Unresolved, prefix, &[], call.site),
        _ => {}
    }
}

fn child<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    instance: Value<'a>,
    prefix: String,
    call: &'a Call<'a>,
) -> (RouterId, Value<'a>) {
    let (id, inner) = this.group(id, prefix, &[], call.site);
    if let (Value::Object(object), Some(shared)) = (inner, decorations(this, instance)) {
        object.fallbacks.borrow_mut().push(Value::Object(shared));
    }
    (id, inner)
}

/// Registers each file of a folder, below a prefix made of the folders on the way to it.
fn autoload<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    instance: Value<'a>,
    options: Value<'a>,
    call: &'a Call<'a>,
) {
    let (folder, shared) = (this.get(options, "dir"), this.get(options, "options"));
    let Some(root) = this.folder_on_disk(folder) else {
        return this.add(id, Item::Unresolved, String::new(), &[], call.site);
    };
    let prefix = if shared.is_opaque() { Value::Null } else { this.get(shared, "prefix") };
    let prefix = if matches!(prefix, Value::Unknown) { "" } else { this.text(prefix) };
    let files = this.index.files(&root).map(|it| it.path());
    let files: Vec<_> =
        files.filter(|it| Family::of(it) == Some(Family::Script) && !paths::is_test(it)).collect();
    let is_hooks = |path: &str| paths::name(path).to_lowercase().contains("autohooks.");
    for &file in files.iter().filter(|it| !is_hooks(it)) {
        let folder = paths::folder(file);
        if paths::stem(file) != "index"
            && files.iter().any(|it| paths::folder(it) == folder && paths::stem(it) == "index")
        {
            continue;
        }
        let module = this.module_value(file);
        let own = this.defined_member(module, "autoPrefix").map_or("", |it| this.text(it));
        let below = folder[root.len()..].trim_start_matches('/').replace("/_", "/:");
        let path = [&below, own]
            .iter()
            .fold(prefix.to_owned(), |path, part| Join::OneSlash.apply(&path, part));
        let hooks: Vec<_> =
            files.iter().filter(|it| is_hooks(it) && file.starts_with(paths::folder(it))).collect();
        let is_plain = path.is_empty() && hooks.is_empty();
        let (id, instance) = if is_plain {
            (id, instance)
        } else {
            child(this, id, instance, path::from_colons(&path), call)
        };
        for hooks in hooks {
            let module = this.module_value(hooks);
            let function = this.member(module, "default", call.site);
            let function = this.unwrap(function).inner;
            this.call_now(function, vec![instance], call.site);
        }
        register(this, id, instance, module, Value::Null, call);
    }
}

fn describe<'a>(this: &mut Evaluator<'a>, endpoint: Endpoint<'a>, details: &mut Details<'a>) {
    detail::read_handler(this, endpoint, details);
    let (schemas, config) =
        (this.get(endpoint.class, "schema"), this.get(endpoint.class, "config"));
    let [body, query, responses] =
        ["body", "querystring", "response"].map(|part| this.get(schemas, part));
    details.request = schema::fields(this, body).or(details.request.take());
    details.query = schema::fields(this, query);
    let mut responses = this.pairs(responses).into_iter();
    let success =
        responses.find(|it| matches!(it.0, Value::Str(status) if status.starts_with('2')));
    details.response = success.and_then(|it| schema::fields(this, it.1));
    if let limit @ Value::Object(_) = this.get(config, "rateLimit") {
        details.rate_limit = Some(detail::limit::from_options(this, &[limit]));
    }
}
