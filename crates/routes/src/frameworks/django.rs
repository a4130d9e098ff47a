//! Django's URL patterns and views.

use pawl_index::File;

use super::{Framework, flask, is_one_of, rest_framework, split};
use crate::detail::{self, Details};
use crate::eval::{Call, Evaluator, Site, Value};
use crate::graph::{Endpoint, Mounting, Nature, RouterId};
use crate::path::{self, Join};

pub(super) static FRAMEWORK: Framework = Framework {
    name: "django",
    packages: &["django"],
    marks: &["urlpatterns", "ROOT_URLCONF", "REST_FRAMEWORK"],
    join: Join::Verbatim,
    matches_in_order: true,
    call,
    set,
    finish,
    describe,
    ..Framework::BASE
};

/// The methods that Django's and the REST framework's own classes answer.
const INHERITED: &[(&str, &str)] = &[
    (
        "get",
        "TemplateView DetailView ListView BaseDetailView BaseListView ArchiveIndexView ListAPIView RetrieveAPIView",
    ),
    (
        "get post put",
        "FormView CreateView UpdateView ProcessFormView BaseFormView BaseCreateView BaseUpdateView",
    ),
    ("get post put", "LoginView PasswordResetView PasswordResetConfirmView PasswordChangeView"),
    (
        "get",
        "PasswordResetDoneView PasswordResetCompleteView PasswordChangeDoneView JavaScriptCatalog FilterView",
    ),
    ("get post delete", "DeleteView BaseDeleteView"),
    ("post delete", "DeletionMixin"),
    ("get post put patch delete", "RedirectView"),
    (
        "post",
        "LogoutView CreateAPIView ObtainAuthToken TokenObtainPairView TokenRefreshView TokenVerifyView",
    ),
    ("get post", "ListCreateAPIView"),
    ("put patch", "UpdateAPIView"),
    ("delete", "DestroyAPIView"),
    ("get put patch", "RetrieveUpdateAPIView"),
    ("get delete", "RetrieveDestroyAPIView"),
    ("get put patch delete", "RetrieveUpdateDestroyAPIView"),
];

fn call<'a>(this: &mut Evaluator<'a>, name: &'a str, call: &'a Call<'a>) -> Option<Value<'a>> {
    let syntax = match split(name) {
        ("django", "path") => path::from_angles,
        ("django", "re_path" | "url") => path::from_regex,
        ("django", "include") => return Some(include(this, call.argument(0, "arg"), call.site)),
        ("django", "i18n_patterns") => {
            let (id, part) = this.create(&FRAMEWORK, Nature::Part, call.site);
            let is_bare = call.keyword("prefix_default_language").truth() == Some(false)
                && !call.keywords.is_empty();
            this.routers[id].prefix = if is_bare { "" } else { "{language!}/" }.into();
            add_patterns(this, id, &call.arguments, call.site);
            return Some(this.list(vec![part]));
        }
        ("rest_framework", "format_suffix_patterns") => return Some(call.at(0)),
        _ => return None,
    };
    let (id, part) = this.create(&FRAMEWORK, Nature::Part, call.site);
    let (path, view) = (syntax(this.text(call.argument(0, "route"))), call.argument(1, "view"));
    let wrapped = this.unwrap(view);
    match wrapped.inner {
        inner if inner.router().is_some() => {
            this.mount(id, path, view, &[], Mounting::Nested, call.site);
        }
        Value::List(_) => {
            let included = include(this, wrapped.inner, call.site);
            this.mount(id, path, included, &[], Mounting::Nested, call.site);
        }
        // Patterns that are not known, or those of a package, such as `admin.site.urls`.
        inner
            if inner.is_opaque()
                && call.site.node.arguments().nth(1).is_some_and(names_patterns) =>
        {
            this.mount(id, path, inner, &[], Mounting::Nested, call.site);
        }
        inner => match flask::view_class(this, inner).or(external_class(inner)) {
            Some(class) => add_class(this, id, &path, class, inner, &wrapped.wrappers, call),
            None => {
                let methods = function_methods(this, inner, &wrapped.wrappers);
                this.route(id, &methods, &path, Endpoint::new(view, call), &[]);
            }
        },
    }
    Some(part)
}

fn names_patterns(view: pawl_syntax::Node<'_>) -> bool {
    ["urls", "patterns", "include"].iter().any(|ending| view.last_name().ends_with(ending))
}

fn external_class(view: Value<'_>) -> Option<Value<'_>> {
    let Value::External(name) = view.origin()?.callee else { return None };
    name.strip_suffix(".as_view").map(Value::External)
}

/// Code that wraps the views of existing patterns assigns to their `callback`.
fn set<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    _: Value<'a>,
    name: &'a str,
    value: Value<'a>,
) -> bool {
    if let Some(call) = value.origin().filter(|_| name == "callback") {
        this.wrap(id, &[call.callee]);
    }
    name == "callback"
}

/// A router for a module's name, a module, a list of patterns, or a tuple that starts with one.
fn include<'a>(this: &mut Evaluator<'a>, target: Value<'a>, site: Site<'a>) -> Value<'a> {
    let mut target = this.force(target);
    if let Value::List(items) = target
        && let [first, Value::Str(_), ..] = items.borrow().clone()[..]
    {
        target = this.force(first);
    }
    match target {
        Value::Str(module) if !module.contains(path::UNRESOLVED) => {
            target = this.import(site, module, None);
        }
        Value::Str(_) => target = Value::Unknown,
        _ => {}
    }
    if let Value::Module(_) = target {
        target = this.get(target, "urlpatterns").or(Value::Unknown);
    }
    let (id, part) = this.create(&FRAMEWORK, Nature::Part, site);
    add_patterns(this, id, &[target], site);
    part
}

fn add_patterns<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    patterns: &[Value<'a>],
    site: Site<'a>,
) {
    for pattern in this.flatten(patterns) {
        this.mount(id, String::new(), pattern, &[], Mounting::Nested, site);
    }
}

fn function_methods<'a>(
    this: &mut Evaluator<'a>,
    view: Value<'a>,
    wrappers: &[Value<'a>],
) -> Vec<&'a str> {
    let own =
        if let Value::Function(it) = view { it.decorators.borrow().clone() } else { Vec::new() };
    let mut decorators = own.into_iter().chain(wrappers.iter().copied());
    let api_view =
        decorators.find_map(|it| it.origin().filter(|it| it.site.node.last_name() == "api_view"));
    api_view.map_or(vec!["all"], |call| {
        this.texts(call.argument(0, "http_method_names").or(Value::Str("GET")))
    })
}

fn add_class<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    path: &str,
    class: Value<'a>,
    view: Value<'a>,
    wrappers: &[Value<'a>],
    call: &'a Call<'a>,
) {
    // `ViewSet.as_view({"get": "list"})`.
    let actions = view.origin().map_or(Value::Null, |it| it.argument(0, "actions"));
    let mut methods: Vec<_> = this
        .pairs(actions)
        .into_iter()
        .map(|(method, name)| (this.text(method), this.text(name)))
        .collect();
    if methods.is_empty() {
        let packaged = external_ancestors(this, class);
        let is_inherited = |name| {
            INHERITED.iter().any(|it| {
                is_one_of(it.0, name) && packaged.iter().any(|class| is_one_of(it.1, class))
            })
        };
        let all = ["get", "post", "put", "patch", "delete"].into_iter();
        let is_defined =
            |this: &mut Evaluator<'a>, name| this.defined_member(class, name).is_some();
        methods = all
            .filter(|name| is_inherited(name) || is_defined(this, name))
            .map(|name| (name, name))
            .collect();
    }
    if methods.is_empty() {
        methods.push(("all", "dispatch"));
    }
    for (method, name) in methods {
        add_action(this, id, path, class, (method, name), wrappers, call);
    }
}

/// Adds the route by which an HTTP method reaches the class's method of some name, if it may.
pub(super) fn add_action<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    path: &str,
    class: Value<'a>,
    (method, name): (&str, &'a str),
    layers: &[Value<'a>],
    call: &'a Call<'a>,
) {
    let allowed = this.get(class, "http_method_names");
    let allowed = this.texts(allowed);
    if allowed.is_empty()
        || method == "all"
        || allowed.iter().any(|it| it.eq_ignore_ascii_case(method) || *it == path::UNRESOLVED)
    {
        let handler = this.defined_member(class, name).unwrap_or(Value::External(name));
        this.route(id, &[method], path, Endpoint { class, ..Endpoint::new(handler, call) }, layers);
    }
}

/// The names of the classes of packages that `class` is or inherits from.
pub(super) fn external_ancestors<'a>(this: &mut Evaluator<'a>, class: Value<'a>) -> Vec<&'a str> {
    let ancestry = if let Value::Class(it) = class { this.ancestry(it) } else { vec![class] };
    ancestry
        .into_iter()
        .filter_map(|it| if let Value::External(name) = it { Some(split(name).1) } else { None })
        .collect()
}

/// Serves the patterns that the settings name. A reusable app has no settings.
fn finish<'a>(this: &mut Evaluator<'a>, files: &[&'a File<'a>]) {
    let tops: Vec<_> = files.iter().filter_map(|file| this.top(file.path())).collect();
    let mut starts: Vec<Site<'a>> = Vec::new();
    for &top in &tops {
        let name = top.scope.names.get("ROOT_URLCONF").map(|name| this.text(name));
        if let Some(Value::Module(scope)) = name.map(|name| this.import(top, name, None))
            && starts.iter().all(|it| it.path() != scope.module.file.path())
        {
            starts.extend(this.top(scope.module.file.path()));
        }
    }
    if starts.is_empty() {
        starts.extend(likeliest_start(this, tops));
    }
    this.reads.names.extend(["ROOT_URLCONF", "urlpatterns"]);
    for top in starts {
        let (id, _) = this.create(&FRAMEWORK, Nature::App, top);
        this.routers[id].variable = Some("urlpatterns");
        let patterns = this.get(Value::Module(top.scope), "urlpatterns");
        let middleware = this.django_setting("MIDDLEWARE");
        let middleware =
            this.texts(middleware).into_iter().filter(|it| it.ends_with("LoginRequiredMiddleware"));
        this.wrap(id, &middleware.map(Value::External).collect::<Vec<_>>());
        add_patterns(this, id, &[patterns], top);
    }
}

fn patterns_of<'a>(this: &mut Evaluator<'a>, top: Site<'a>) -> Vec<RouterId> {
    let patterns = this.flatten(top.scope.names.get("urlpatterns").as_slice());
    patterns.into_iter().filter_map(|it| this.force(it).router()).collect()
}

/// Of the modules that are or include an outermost module of patterns, the one that reaches most.
fn likeliest_start<'a>(this: &mut Evaluator<'a>, mut tops: Vec<Site<'a>>) -> Option<Site<'a>> {
    tops.retain(|it| it.scope.names.get("urlpatterns").is_some());
    // Where the others belong is then not known.
    this.doubts.extend((tops.len() > 1).then_some(FRAMEWORK.family));
    let depth = |top: &Site<'_>| top.path().trim_end_matches("/__init__.py").matches('/').count();
    let least = tops.iter().map(depth).min()?;
    let outermost: Vec<_> =
        tops.iter().filter(|it| depth(it) == least).flat_map(|&it| patterns_of(this, it)).collect();
    let reaches = tops.into_iter().rev().map(|top| {
        let own = patterns_of(this, top);
        (top, crate::graph::reachable(&this.routers, own))
    });
    let fits = reaches.filter(|(top, reach)| {
        depth(top) == least || outermost.iter().any(|it| reach.contains(it))
    });
    fits.max_by_key(|it| it.1.len()).map(|it| it.0)
}

pub(super) fn describe<'a>(
    this: &mut Evaluator<'a>,
    endpoint: Endpoint<'a>,
    details: &mut Details<'a>,
) {
    detail::read_handler(this, endpoint, details);
    details.taken_parameters = details.keywords_taken();
    if let Value::Class(class) = endpoint.class {
        // A mixin guards a view by its name, or by what its `dispatch` does.
        for ancestor in this.ancestry(class) {
            match ancestor {
                Value::Class(it) => {
                    details.layers.extend(it.decorators.borrow().iter());
                    details.layers.extend(it.fields.get("dispatch"));
                }
                Value::External(name) if name.ends_with("Mixin") => details.layers.push(ancestor),
                _ => {}
            }
        }
    }
    rest_framework::describe(this, endpoint, details);
}
