//! Where evaluation starts: set-up files, and then the set-up functions that nothing called.

use pawl_index::File;
use pawl_syntax::{Flags, Node, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Call, Context, Definition, Evaluator, Site, SiteKey, Value, Work};
use crate::graph::Nature;
use crate::signs::Family;

#[derive(Default)]
pub(super) struct Runs<'a> {
    /// Set-up functions, each with the run that defined it.
    defined: Vec<(&'a Definition<'a>, usize)>,
    /// The names of `defined`.
    pub(super) names: FxHashSet<&'a str>,
    /// The latest run that called each function.
    called: FxHashMap<SiteKey<'a>, usize>,
    /// The run that stands in for each function's unseen caller.
    assumed: FxHashMap<SiteKey<'a>, usize>,
    /// For each run after the first: the run that it stems from, and whether it was taken back.
    all: Vec<(usize, bool)>,
}

impl<'a> Runs<'a> {
    fn lineage(&self, run: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(run), |&run| Some(self.all[run.checked_sub(1)?].0))
            .filter(|&run| run > 0)
    }

    fn stands(&self, run: usize) -> bool {
        self.lineage(run).all(|run| !self.all[run - 1].1)
    }

    fn was_called(&self, function: &Definition<'a>) -> bool {
        self.called.get(&function.site.key()).is_some_and(|&run| self.stands(run))
    }

    pub(super) fn define(&mut self, function: &'a Definition<'a>, run: usize) {
        self.defined.push((function, run));
        self.names.extend(Some(function.name()).filter(|name| !name.is_empty()));
    }

    /// Notes a call, which takes back any other run that stood in for it.
    pub(super) fn call(&mut self, key: SiteKey<'a>, run: usize) {
        if self.called.get(&key) != Some(&0) {
            self.called.insert(key, run);
        }
        if let Some(&assumed) = self.assumed.get(&key)
            && self.lineage(run).all(|run| run != assumed)
        {
            self.all[assumed - 1].1 = true;
        }
    }
}

impl<'a> Evaluator<'a> {
    /// Runs `roots`, and all the set-up code that they define.
    pub(crate) fn run_all(&mut self, roots: Vec<File<'a>>) {
        let roots: Vec<&'a File<'a>> = self.heap.files.alloc_extend(roots).iter().collect();
        self.modules.files.extend(roots.iter().map(|&file| (file.path(), file)));
        for file in &roots {
            self.open(file.path());
        }
        let mut done = 0;
        while done < self.runs.defined.len() {
            let mut batch = self.runs.defined[done..].to_vec();
            done += batch.len();
            // Likely callers go first, so that few runs have to be taken back.
            batch.sort_by_key(|(it, _)| {
                (it.name() != "main", it.owner.is_some(), required(it.site.node).count())
            });
            for (function, parent) in batch {
                if self.runs.stands(parent) && !self.runs.was_called(function) {
                    self.run_uncalled(function, parent);
                }
            }
        }
        for framework in crate::frameworks::FRAMEWORKS {
            let own = roots.iter().filter(|file| Family::of(file.path()) == Some(framework.family));
            (framework.finish)(self, &own.copied().collect::<Vec<_>>());
        }
    }

    /// Runs the top level of one set-up file. `None` if that leaves set-up functions uncalled.
    pub(crate) fn run_alone(&mut self, file: File<'a>) -> Option<()> {
        let file = &*self.heap.files.alloc(file);
        self.modules.files.insert(file.path(), file);
        self.open(file.path())?;
        let mut own = self.runs.defined.iter().filter(|it| it.0.site.path() == file.path());
        own.all(|it| self.runs.was_called(it.0)).then_some(())
    }

    /// Whether what `run` did still counts.
    pub(crate) fn stands(&self, run: usize) -> bool {
        self.runs.stands(run)
    }

    /// A handler runs for a request, so it is no set-up function whatever it calls.
    pub(crate) fn note_handler(&mut self, handler: Value<'a>) {
        if let Value::Function(function) = handler {
            self.runs.called.entry(function.site.key()).or_insert(0);
        }
    }

    fn run_uncalled(&mut self, function: &'a Definition<'a>, parent: usize) {
        // A program's `main` needs no caller.
        let is_main = function.name() == "main"
            && matches!(function.site.family(), Family::Go | Family::Rust);
        self.runs.all.push((parent, false));
        let run = if is_main { 0 } else { self.runs.all.len() };
        if !is_main {
            self.runs.assumed.insert(function.site.key(), run);
        }
        self.within(Context { run, ..Context::default() }, |this| {
            this.bounded(function.site, |this| {
                let bound = this.with_assumed_receiver(function);
                if !this.runs.was_called(function) {
                    let call = this.assumed_call(bound);
                    this.enter(bound, &call);
                }
            });
        });
    }

    fn with_assumed_receiver(&mut self, function: &'a Definition<'a>) -> &'a Definition<'a> {
        let Some(class) = function.owner else { return function };
        let instance = class.instance.get().filter(|&(_, run)| self.stands(run));
        let instance = instance.map(|it| it.0).unwrap_or_else(|| match self.constructor(class) {
            Some(constructor) => {
                self.runs.assumed.entry(constructor.site.key()).or_insert(self.context.run);
                let call = self.assumed_call(self.bind(constructor, Value::Unknown));
                self.instantiate(class, &call)
            }
            None => self.blank_instance(class),
        });
        self.bound_member(function, instance, class)
    }

    /// A call that passes what the parameters' types, names and defaults suggest.
    fn assumed_call(&mut self, function: &'a Definition<'a>) -> Call<'a> {
        let site = function.site;
        let mut call = Call::new(Value::Function(function), Vec::new(), site);
        for parameter in self.parameters(function).into_iter().filter(|it| !it.has(Flags::VARIADIC))
        {
            let value = self.assumed_argument(site.at(parameter));
            if parameter.has(Flags::KEYWORD) {
                call.keywords.push((parameter.label(), value));
            } else {
                call.arguments.push(value);
            }
        }
        call
    }

    fn assumed_argument(&mut self, parameter: Site<'a>) -> Value<'a> {
        if let Some(default) = parameter.node.value() {
            return self.later(Work::Expression(parameter.at(default)));
        }
        let ty = parameter.node.child(Role::Type);
        let typed = ty.and_then(|ty| self.assumed_router(parameter.at(ty)));
        typed.or_else(|| self.router_by_name(parameter)).unwrap_or(Value::Unknown)
    }

    /// A router for a parameter or field that has a router's type.
    pub(super) fn assumed_router(&mut self, ty: Site<'a>) -> Option<Value<'a>> {
        let Value::External(name) = self.evaluate(ty) else { return None };
        let (framework, nature) =
            ty.family().frameworks().find_map(|it| Some((it, it.nature_of(name)?)))?;
        let (id, router) = self.create(framework, nature, ty);
        self.routers[id].is_assumed = true;
        Some(router)
    }

    /// A router for an untyped parameter, of the framework that the repository was seen to use.
    fn router_by_name(&mut self, parameter: Site<'a>) -> Option<Value<'a>> {
        let mut frameworks = parameter.family().frameworks();
        let in_use =
            self.routers.iter().map(|it| it.framework).find(|it| it.family == parameter.family());
        let (framework, nature) = match parameter.node.label() {
            "fastify" => (frameworks.find(|it| it.name == "fastify")?, Nature::Router),
            "app" | "application" => (in_use?, Nature::App),
            "router" | "blueprint" | "bp" => (in_use?, Nature::Router),
            _ => return None,
        };
        let (id, router) = self.create(framework, nature, parameter);
        self.routers[id].is_assumed = true;
        Some(router)
    }

    /// Calls a method of an unknown object, going by its name: those of an interface, or of a
    /// class that the configuration chooses. `None` if no set-up method fits.
    pub(super) fn call_by_name(
        &mut self,
        call: &Call<'a>,
        passes_router: bool,
    ) -> Option<Value<'a>> {
        let (name, family) = (call.site.node.last_name(), call.site.family());
        if !self.runs.names.contains(name) || family.is_verb(name) && !passes_router {
            return None;
        }
        let is_method = |it: &Definition<'a>| {
            it.owner.is_some() || it.site.node.child(Role::Receiver).is_some()
        };
        let all = self.runs.defined.iter().map(|it| it.0);
        let mut fits: Vec<_> = all
            .filter(|it| it.name() == name && it.site.family() == family && is_method(it))
            .collect();
        if passes_router && fits.len() > 1 {
            // Those that have a real caller are served where that puts them.
            fits.retain(|it| {
                self.runs.assumed.contains_key(&it.site.key()) || !self.runs.was_called(it)
            });
        } else if fits.len() > 1 {
            return None;
        }
        let mut result = None;
        for function in fits {
            let bound = self.with_assumed_receiver(function);
            result = Some(self.enter(bound, call));
        }
        result
    }
}

fn required(function: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    function.all(Role::Parameter).filter(|it| it.value().is_none() && !it.has(Flags::VARIADIC))
}
