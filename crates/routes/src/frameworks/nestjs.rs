//! NestJS.

use pawl_index::File;
use pawl_syntax::Role;

use super::{Framework, external_call, is_http_method};
use crate::detail::{self, Details, fields};
use crate::eval::{Call, Definition, Evaluator, Value};
use crate::graph::{Endpoint, Item, Mounting, Nature, RouterId};
use crate::path::{self, Join};
use crate::signs::Family;

pub(super) static FRAMEWORK: Framework = Framework {
    name: "nestjs",
    family: Family::Script,
    packages: &["@nestjs/"],
    calls: "Controller setGlobalPrefix useGlobalGuards enableVersioning",
    verbs: "create",
    types: &[("@nestjs/common", "INestApplication", Nature::App)],
    matches_in_order: true,
    call,
    method,
    finish,
    describe,
    ..Framework::BASE
};

/// The app keeps what it is told until every class is known.
fn call<'a>(this: &mut Evaluator<'a>, name: &'a str, call: &'a Call<'a>) -> Option<Value<'a>> {
    let (id, app) = (name == "@nestjs/core.NestFactory.create")
        .then(|| this.create(&FRAMEWORK, Nature::App, call.site))?;
    this.routers[id].settings.push(("module", call));
    Some(app)
}

fn method<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    app: Value<'a>,
    name: &'a str,
    call: &'a Call<'a>,
) -> Option<Value<'a>> {
    match name {
        "setGlobalPrefix" | "enableVersioning" => this.routers[id].settings.push((name, call)),
        "useGlobalGuards" => this.wrap(id, &call.arguments),
        _ => return Some(Value::Unknown),
    }
    Some(app)
}

/// What an app says about the paths of its controllers.
#[derive(Default)]
struct Layout<'a> {
    prefix: &'a str,
    /// The paths that do not take the prefix.
    excluded: Vec<String>,
    /// What stands before a version in a path, and the default versions.
    versioning: Option<(&'a str, Value<'a>)>,
    /// The prefix that `RouterModule` gives each module.
    modules: Vec<(Value<'a>, String)>,
}

fn finish<'a>(this: &mut Evaluator<'a>, _: &[&'a File<'a>]) {
    let mut served = Vec::new();
    for id in 0..this.routers.len() {
        let router = &this.routers[id];
        let Some(root) = router.setting("module").filter(|_| this.stands(router.run)) else {
            continue;
        };
        let (mut layout, mut controllers) = (layout(this, id), Vec::new());
        add_module(this, id, root.at(0), &mut layout, &mut Vec::new(), &mut controllers);
        for (module, class) in controllers {
            let prefix = layout
                .modules
                .iter()
                .find(|it| it.0.equals(module) == Some(true))
                .map_or("", |it| &it.1);
            let controller = add_controller(this, class, prefix, &layout);
            if let Some(controller) = controller {
                this.add(
                    id,
                    Item::Mount(controller, Mounting::Nested),
                    String::new(),
                    &[],
                    class.site,
                );
            }
            served.push(class.site.key());
        }
    }
    for class in this.classes.clone() {
        if class.site.family() == Family::Script && !served.contains(&class.site.key()) {
            add_controller(this, class, "", &Layout::default());
        }
    }
}

fn layout<'a>(this: &mut Evaluator<'a>, id: RouterId) -> Layout<'a> {
    let mut layout = Layout::default();
    if let Some(call) = this.routers[id].setting("setGlobalPrefix") {
        layout.prefix = this.text(call.at(0));
        let excluded = this.get(call.at(1), "exclude");
        for item in this.items(excluded) {
            let path =
                if let Value::Object(_) = this.force(item) { this.get(item, "path") } else { item };
            layout.excluded.push(Join::NoTrailingSlash.finish(&path::from_colons(this.text(path))));
        }
    }
    if let Some(call) = this.routers[id].setting("enableVersioning") {
        let [kind, prefix, default] =
            ["type", "prefix", "defaultVersion"].map(|key| this.get(call.at(0), key));
        let prefix = if let Value::Bool(false) = prefix {
            ""
        } else {
            this.text(prefix.or(Value::Str("v")))
        };
        layout.versioning = (!matches!(kind, Value::External(name) if !name.ends_with("URI")))
            .then_some((prefix, default));
    }
    layout
}

/// Collects the controllers of a module and of those that it imports, each with its module.
fn add_module<'a>(
    this: &mut Evaluator<'a>,
    app: RouterId,
    module: Value<'a>,
    layout: &mut Layout<'a>,
    seen: &mut Vec<Value<'a>>,
    found: &mut Vec<(Value<'a>, &'a Definition<'a>)>,
) {
    let (module, site) = (this.force(module), this.routers[app].site);
    if seen.len() > 2_000 || seen.iter().any(|it| it.equals(module) == Some(true)) {
        return;
    }
    seen.push(module);
    let options = match (module, external_call(this, module)) {
        (Value::Class(class), _) => {
            decorator(this, class, "Module").map_or(Value::Null, |it| it.at(0))
        }
        (Value::Object(_), _) => module,
        (_, Some(("forwardRef", call))) => {
            let module = this.call_now(call.at(0), Vec::new(), call.site);
            return add_module(this, app, module, layout, seen, found);
        }
        (_, Some((_, call))) if matches!(call.callee, Value::External(name) if name.contains("RouterModule")) =>
        {
            return add_prefixes(this, call.at(0), "", layout);
        }
        (Value::Unknown, _) => return this.add(app, Item::Unresolved, String::new(), &[], site),
        _ => return,
    };
    let [controllers, providers, imports, own] =
        ["controllers", "providers", "imports", "module"].map(|key| this.get(options, key));
    for controller in this.flatten(&[controllers]) {
        match this.force(controller) {
            Value::Class(class) => found.push((module, class)),
            other => this.mount(app, String::new(), other, &[], Mounting::Nested, site),
        }
    }
    // Opening every provider's file would cost much, and a guard is provided by a literal.
    let providers = if let Value::List(it) = providers { it.borrow().clone() } else { Vec::new() };
    for provider in providers.into_iter().filter(|it| matches!(it, Value::Object(_))) {
        if matches!(this.get(provider, "provide"), Value::External(name) if name.ends_with("APP_GUARD"))
        {
            let guard = this
                .get(provider, "useClass")
                .or(this.get(provider, "useExisting"))
                .or(Value::Unknown);
            this.wrap(app, &[guard]);
        }
    }
    this.flatten(&[own, imports])
        .into_iter()
        .for_each(|it| add_module(this, app, it, layout, seen, found));
}

fn add_prefixes<'a>(
    this: &mut Evaluator<'a>,
    routes: Value<'a>,
    above: &str,
    layout: &mut Layout<'a>,
) {
    for route in
        this.flatten(&[routes]).into_iter().take(2_000_usize.saturating_sub(layout.modules.len()))
    {
        let route = this.force(route);
        let [path, module, children] =
            ["path", "module", "children"].map(|key| this.get(route, key));
        let prefix = Join::OneSlash.apply(above, this.text(path));
        layout.modules.push((module.or(route), prefix.clone()));
        add_prefixes(this, children, &prefix, layout);
    }
}

/// A definition's decorators, with those that `applyDecorators` joins taken apart.
fn decorators<'a>(
    this: &mut Evaluator<'a>,
    definition: &Definition<'a>,
) -> Vec<(&'a str, &'a Call<'a>)> {
    let (mut waiting, mut found) = (definition.decorators.borrow().clone(), Vec::new());
    while let Some(decorator) = waiting.pop().filter(|_| found.len() + waiting.len() < 200) {
        found.extend(
            decorator
                .origin()
                .filter(|_| decorator.is_later())
                .map(|call| (call.site.node.last_name(), call)),
        );
        match external_call(this, decorator) {
            Some(("applyDecorators", call)) => waiting.extend(&call.arguments),
            other => found.extend(other),
        }
    }
    found
}

fn decorator<'a>(
    this: &mut Evaluator<'a>,
    definition: &Definition<'a>,
    name: &str,
) -> Option<&'a Call<'a>> {
    decorators(this, definition).into_iter().rfind(|it| it.0 == name).map(|it| it.1)
}

fn add_controller<'a>(
    this: &mut Evaluator<'a>,
    class: &'a Definition<'a>,
    module: &str,
    layout: &Layout<'a>,
) -> Option<RouterId> {
    let controller = decorator(this, class, "Controller")?;
    let argument = this.force(controller.at(0));
    let is_options = matches!(argument, Value::Object(_));
    let [prefixes, version] = if is_options {
        ["path", "version"].map(|key| this.get(argument, key))
    } else {
        [argument, Value::Null]
    };
    let prefixes = this.texts(prefixes.or(Value::Str("")));
    let (id, _) = this.create(&FRAMEWORK, Nature::Router, class.site);
    this.routers[id].variable = Some(class.name());
    for (handler, name, call) in handlers(this, class) {
        let version = decorator(this, handler, "Version").map_or(version, |it| it.at(0));
        let own = this.texts(call.at(0).or(Value::Str("")));
        for version in versions(this, version, layout) {
            for (prefix, path) in
                prefixes.iter().flat_map(|prefix| own.iter().map(move |path| (prefix, path)))
            {
                let join = |parts: &[&str]| {
                    path::from_colons(
                        &parts.iter().fold(String::new(), |all, it| Join::OneSlash.apply(&all, it)),
                    )
                };
                let bare = Join::NoTrailingSlash.finish(&join(&[module, prefix, path]));
                let is_excluded = layout.excluded.iter().any(|it| path::covers(it, &bare));
                let path = join(&[
                    if is_excluded { "" } else { layout.prefix },
                    &version,
                    module,
                    prefix,
                    path,
                ]);
                let endpoint = Endpoint {
                    class: Value::Class(class),
                    ..Endpoint::new(Value::Function(handler), call)
                };
                this.route(id, &[name], &path, endpoint, &[]);
            }
        }
    }
    Some(id)
}

/// Each method that declares a route, with its HTTP method and the decorator that says so.
fn handlers<'a>(
    this: &mut Evaluator<'a>,
    class: &'a Definition<'a>,
) -> Vec<(&'a Definition<'a>, &'a str, &'a Call<'a>)> {
    let (mut found, mut seen) = (Vec::new(), Vec::new());
    for ancestor in this.ancestry(class) {
        let Value::Class(ancestor) = ancestor else { continue };
        for (name, member) in ancestor.fields.entries() {
            let (Value::Function(handler), false) = (member, seen.contains(&name)) else {
                continue;
            };
            seen.push(name);
            let declarations = decorators(this, handler)
                .into_iter()
                .filter(|it| matches!(it.1.callee, Value::External(_)));
            let methods = declarations
                .map(|(name, call)| (handler, if name == "Sse" { "Get" } else { name }, call));
            found.extend(methods.filter(|it| is_http_method(it.1) || it.1 == "All"));
        }
    }
    found
}

/// The segment that each version adds to a path.
fn versions<'a>(this: &mut Evaluator<'a>, own: Value<'a>, layout: &Layout<'a>) -> Vec<String> {
    let Some((prefix, default)) = layout.versioning else { return vec![String::new()] };
    let versions =
        this.flatten(&[own.or(default).or(Value::External("VERSION_NEUTRAL"))]).into_iter();
    let segments = versions.map(|version| match this.force(version) {
        Value::External(name) if name.ends_with("VERSION_NEUTRAL") => String::new(),
        version => [prefix, this.text(version)].concat(),
    });
    segments.collect()
}

fn describe<'a>(this: &mut Evaluator<'a>, endpoint: Endpoint<'a>, details: &mut Details<'a>) {
    let (Value::Class(class), Some(handler)) = (endpoint.class, details.handler) else { return };
    details.status = Some(if endpoint.method == "POST" { 201 } else { 200 });
    // Decorators only describe; guards are what `UseGuards` names.
    details.layers.truncate(details.layers.len() - handler.decorators.borrow().len());
    let mut guards = Vec::new();
    for (name, call) in [decorators(this, class), decorators(this, handler)].concat() {
        match name {
            "UseGuards" => guards.extend(this.flatten(&call.arguments)),
            "HttpCode" => {
                details.status = this.number(call.at(0)).and_then(|it| it.try_into().ok());
            }
            "Redirect" => details.status = None,
            "SetMetadata" => details.is_public |= detail::guard::waives(this.text(call.at(0))),
            "Throttle" => {
                details.rate_limit = Some(detail::limit::from_options(this, &call.arguments));
            }
            _ => details.is_public |= detail::guard::waives(name),
        }
    }
    // A global guard is expected to honour such a mark.
    if details.is_public {
        details.layers.clear();
    }
    details.layers.extend(guards);
    let typed = |name| {
        let mut parameters = handler.site.node.all(Role::Parameter);
        let found = parameters.find(|it| {
            it.all(Role::Decorator)
                .any(|it| it.last_name() == name && it.arguments().all(|it| it.as_str().is_none()))
        });
        Some(handler.site.at(found?.child(Role::Type)?))
    };
    details.request = typed("Body").and_then(|ty| fields::of_type(this, ty));
    details.query = typed("Query").and_then(|ty| fields::of_type(this, ty));
    details.response = handler
        .site
        .node
        .child(Role::Type)
        .and_then(|ty| fields::of_type(this, handler.site.at(ty)));
}
