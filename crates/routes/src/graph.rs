//! What evaluation builds: routers, and what was added to each, in order.
//!
//! A layer is whatever a request passes on its way to a handler: middleware, a dependency, a
//! decorator or a permission.

use std::collections::BTreeSet;

use crate::eval::{Call, Evaluator, Site, Value};
use crate::frameworks::Framework;
use crate::table::Cause;

pub(crate) type RouterId = usize;

/// A dependency, and what runs in its place.
pub(crate) type Override<'a> = (Value<'a>, Value<'a>);

pub(crate) struct Router<'a> {
    pub(crate) framework: &'static Framework,
    pub(crate) nature: Nature,
    pub(crate) site: Site<'a>,
    pub(crate) run: usize,
    pub(crate) variable: Option<&'a str>,
    pub(crate) prefix: String,
    /// What applies to all of its routes, whenever they were added.
    pub(crate) layers: Vec<Value<'a>>,
    pub(crate) entries: Vec<Entry<'a>>,
    /// Calls whose meaning depends on what is not known yet, each under a name.
    pub(crate) settings: Vec<(&'a str, &'a Call<'a>)>,
    pub(crate) overrides: Vec<Override<'a>>,
    /// Whether it was handed to code that cannot be followed.
    pub(crate) has_escaped: bool,
    /// Whether it stands for an argument that nobody was seen to pass.
    pub(crate) is_assumed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Nature {
    /// Requests start here, unless it is mounted.
    App,
    /// It serves nothing unless it is mounted.
    Router,
    /// An app if it is handed to a server, and a router if not.
    Either,
    /// A piece of a declaration, which nobody thinks of as a router.
    Part,
}

pub(crate) struct Entry<'a> {
    pub(crate) item: Item<'a>,
    pub(crate) path: String,
    pub(crate) layers: Vec<Value<'a>>,
    pub(crate) site: Site<'a>,
    pub(crate) run: usize,
    /// Whether it was added under a condition that may not hold.
    pub(crate) is_conditional: bool,
}

pub(crate) enum Item<'a> {
    Route(Endpoint<'a>),
    Mount(RouterId, Mounting),
    /// A mount of something unknown.
    Unresolved,
    /// Only layers, which apply to the entries after it.
    Use,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mounting {
    /// The router's own prefix follows that of the mount.
    Nested,
    /// The mount's prefix stands in place of the router's own.
    Replacing,
    /// An app of its own, which takes no dependencies from its parent.
    Apart,
}

#[derive(Clone, Copy)]
pub(crate) struct Endpoint<'a> {
    pub(crate) method: &'a str,
    pub(crate) handler: Value<'a>,
    /// The class that the handler is a method of, or the options that hold it.
    pub(crate) class: Value<'a>,
    /// The call that declares it.
    pub(crate) call: &'a Call<'a>,
}

impl<'a> Evaluator<'a> {
    /// Creates a router, and gives the value that stands for it.
    pub(crate) fn create(
        &mut self,
        framework: &'static Framework,
        nature: Nature,
        site: Site<'a>,
    ) -> (RouterId, Value<'a>) {
        self.note_progress();
        let id = self.routers.len();
        self.routers.push(Router {
            framework,
            nature,
            site,
            run: self.context.run,
            variable: None,
            prefix: String::new(),
            layers: Vec::new(),
            entries: Vec::new(),
            settings: Vec::new(),
            overrides: Vec::new(),
            has_escaped: false,
            is_assumed: false,
        });
        let object = self.object();
        object.router.set(Some(id));
        (id, Value::Object(object))
    }

    /// Creates a router that is mounted on `parent` from the start.
    pub(crate) fn group(
        &mut self,
        parent: RouterId,
        path: String,
        layers: &[Value<'a>],
        site: Site<'a>,
    ) -> (RouterId, Value<'a>) {
        let (id, value) = self.create(self.routers[parent].framework, Nature::Part, site);
        self.add(parent, Item::Mount(id, Mounting::Nested), path, layers, site);
        (id, value)
    }

    pub(crate) fn add(
        &mut self,
        router: RouterId,
        item: Item<'a>,
        path: String,
        values: &[Value<'a>],
        site: Site<'a>,
    ) {
        let (run, is_conditional) = (self.context.run, self.context.is_conditional);
        self.routers[router].entries.push(Entry {
            item,
            path,
            layers: values.to_vec(),
            site,
            run,
            is_conditional,
        });
    }

    /// Adds a route for each of `methods`, which may be in any case and say `all` for `ANY`.
    pub(crate) fn route(
        &mut self,
        router: RouterId,
        methods: &[&str],
        path: &str,
        endpoint: Endpoint<'a>,
        layers: &[Value<'a>],
    ) {
        self.note_handler(endpoint.handler);
        for method in methods {
            let method = match &*method.to_ascii_uppercase() {
                "ALL" | "*" => "ANY",
                method
                    if !method.is_empty() && method.bytes().all(|it| it.is_ascii_uppercase()) =>
                {
                    self.keep(method)
                }
                _ => {
                    self.unresolved(Cause::Method, endpoint.call.site);
                    continue;
                }
            };
            let item = Item::Route(Endpoint { method, ..endpoint });
            self.add(router, item, path.to_owned(), layers, endpoint.call.site);
        }
    }

    /// Adds a route whose last argument is its handler, with middleware before it.
    pub(crate) fn chain(
        &mut self,
        router: RouterId,
        methods: &[&str],
        path: &str,
        chain: &[Value<'a>],
        call: &'a Call<'a>,
    ) {
        let (&handler, layers) = chain.split_last().unwrap_or((&Value::Unknown, &[]));
        self.route(router, methods, path, Endpoint::new(handler, call), layers);
    }

    /// Mounts `target`. What a package provides is not the repository's, and is left out.
    pub(crate) fn mount(
        &mut self,
        router: RouterId,
        path: String,
        target: Value<'a>,
        layers: &[Value<'a>],
        how: Mounting,
        site: Site<'a>,
    ) {
        let wrapped = self.unwrap(target);
        let item = match wrapped.inner {
            // Code that reorders a router's routes hands them back to it.
            inner if inner.router() == Some(router) => return,
            inner if let Some(id) = inner.router() => Item::Mount(id, how),
            Value::Unknown => Item::Unresolved,
            _ => return,
        };
        self.add(router, item, path, &[layers, &wrapped.wrappers].concat(), site);
    }

    /// Puts layers before all of a router's routes.
    pub(crate) fn wrap(&mut self, router: RouterId, values: &[Value<'a>]) {
        self.routers[router].layers.extend(values);
    }
}

/// `starts`, and every router that is mounted on one of them at any depth.
pub(crate) fn reachable(routers: &[Router<'_>], mut starts: Vec<RouterId>) -> BTreeSet<RouterId> {
    let mut seen = BTreeSet::new();
    while let Some(id) = starts.pop() {
        if seen.insert(id) {
            starts.extend(routers[id].mounted());
        }
    }
    seen
}

impl<'a> Router<'a> {
    /// The routers that are mounted on this one.
    pub(crate) fn mounted(&self) -> impl Iterator<Item = RouterId> {
        self.entries
            .iter()
            .filter_map(|it| if let Item::Mount(id, _) = it.item { Some(id) } else { None })
    }

    pub(crate) fn setting(&self, name: &str) -> Option<&'a Call<'a>> {
        self.settings.iter().rfind(|it| it.0 == name).map(|it| it.1)
    }
}

impl<'a> Endpoint<'a> {
    pub(crate) fn new(handler: Value<'a>, call: &'a Call<'a>) -> Self {
        Self { method: "", handler, class: Value::Null, call }
    }
}
