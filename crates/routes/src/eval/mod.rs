//! One bounded evaluator for the set-up code of every language.
//!
//! It runs the files that show signs of set-up code. What may touch a router runs at once; all
//! else becomes [`Value::Later`], and runs only if a path, a guard or a field turns out to need it.
//! Where a condition is not known, both branches run. Set-up functions that nothing was seen to
//! call then get a run of their own, which is taken back if a caller turns up.

mod assignment;
mod builtin;
mod call;
mod class;
mod expression;
mod import;
mod library;
mod member;
mod module;
mod operator;
mod resolve;
mod roots;
mod statement;
mod value;

use std::cell::{Cell, RefCell};

use pawl_index::Index;
use pawl_syntax::{Kind, Node};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use call::is_small;
pub(crate) use value::{Call, Definition, Heap, Object, Site, SiteKey, Value, Work};
use value::{Later, Level, Scope, State};

use crate::graph::Router;
use crate::path::UNRESOLVED;
use crate::signs::Family;
use crate::table::{Cause, Unresolved};

/// The most steps for one top-level statement, one uncalled function or one route's details.
const MAX_STEPS: usize = 400_000;
/// The most steps for a function that is run only for its value. Most that take more read settings
/// from outside, and would give nothing known.
const MAX_ERRAND_STEPS: usize = 3_000;
/// What opening a file counts for.
const STEPS_PER_FILE: usize = 300;
/// The most steps in all.
const MAX_TOTAL_STEPS: usize = 8_000_000;
/// How deep expressions, calls and imports may nest together.
const MAX_NESTING: usize = 600;
/// The longest string, in bytes, and the longest list that is built.
const MAX_LENGTH: usize = 4_096;

pub(crate) struct Evaluator<'a> {
    heap: &'a Heap<'a>,
    pub(crate) index: &'a Index,
    pub(crate) routers: Vec<Router<'a>>,
    /// The classes of set-up files.
    pub(crate) classes: Vec<&'a Definition<'a>>,
    pub(crate) unresolved: Vec<(Unresolved, usize)>,
    /// The languages in which an app may have reached code that was not followed.
    pub(crate) doubts: Vec<Family>,
    pub(crate) reads: Reads<'a>,
    pub(crate) context: Context,
    pub(crate) memos: crate::detail::Memos<'a>,
    modules: module::Modules<'a>,
    runs: roots::Runs<'a>,
    frame: statement::Frame<'a>,
    /// The functions that are running.
    stack: Vec<Node<'a>>,
    /// The variables that were assigned under an unknown condition, with what they held before.
    journal: Vec<(&'a Object<'a>, &'a str, Option<Value<'a>>)>,
    /// The functions that ran out of steps on an errand.
    overlong: FxHashSet<SiteKey<'a>>,
    nesting: usize,
    steps: usize,
    step_limit: usize,
    errand_limit: Option<usize>,
}

/// The circumstances of the code that is running.
#[derive(Clone, Copy, Default)]
pub(crate) struct Context {
    /// Zero for what surely runs; else the number of an uncalled function's run.
    pub(crate) run: usize,
    pub(crate) is_conditional: bool,
    /// Whether this is the top level of a file that was opened only for its definitions.
    is_idle: bool,
}

/// All that the result depends on.
#[derive(Default)]
pub(crate) struct Reads<'a> {
    /// Each file that was opened, and the outermost functions in it whose bodies were read.
    pub(crate) files: FxHashMap<&'a str, FxHashSet<&'a str>>,
    /// The top-level names that were looked for in each file, whether or not they were found.
    pub(crate) asked: FxHashSet<(&'a str, &'a str)>,
    /// The names and modules that were looked for, where more than one file could have them.
    pub(crate) names: FxHashSet<&'a str>,
    /// Whether any new file might matter, because a folder was listed or an import led nowhere.
    pub(crate) depends_on_listing: bool,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(heap: &'a Heap<'a>, index: &'a Index) -> Self {
        Self {
            heap,
            index,
            routers: Vec::new(),
            classes: Vec::new(),
            unresolved: Vec::new(),
            doubts: Vec::new(),
            reads: Reads::default(),
            context: Context::default(),
            memos: crate::detail::Memos::default(),
            modules: module::Modules::new(index),
            runs: roots::Runs::default(),
            frame: statement::Frame::default(),
            stack: Vec::new(),
            journal: Vec::new(),
            overlong: FxHashSet::default(),
            nesting: 0,
            steps: 0,
            step_limit: MAX_STEPS,
            errand_limit: None,
        }
    }

    pub(crate) fn keep(&self, text: &str) -> &'a str {
        if text.len() > MAX_LENGTH { UNRESOLVED } else { self.heap.text.alloc_str(text) }
    }

    pub(crate) fn string(&self, text: &str) -> Value<'a> {
        Value::Str(self.keep(text))
    }

    pub(crate) fn list(&self, items: Vec<Value<'a>>) -> Value<'a> {
        if items.len() > MAX_LENGTH {
            Value::Unknown
        } else {
            Value::List(self.heap.lists.alloc(RefCell::new(items)))
        }
    }

    pub(crate) fn object(&self) -> &'a Object<'a> {
        self.heap.objects.alloc(Object::default())
    }

    pub(crate) fn dict(
        &self,
        entries: impl IntoIterator<Item = (&'a str, Value<'a>)>,
    ) -> &'a Object<'a> {
        let object = self.object();
        object.fields.borrow_mut().extend(entries);
        object
    }

    pub(crate) fn keep_call(&self, call: Call<'a>) -> &'a Call<'a> {
        self.heap.calls.alloc(call)
    }

    fn method(&self, receiver: Value<'a>, name: &'a str) -> Value<'a> {
        Value::Method(self.heap.methods.alloc((receiver, name)))
    }

    fn later(&self, work: Work<'a>) -> Value<'a> {
        Value::Later(self.heap.laters.alloc(Later {
            work,
            state: Cell::new(State::Waiting),
            run: self.context.run,
        }))
    }

    fn scope(&self, parent: &'a Scope<'a>, level: Level) -> &'a Scope<'a> {
        self.heap.scopes.alloc(Scope {
            names: self.object(),
            parent: Some(parent),
            module: parent.module,
            level,
        })
    }

    pub(crate) fn unresolved(&mut self, cause: Cause, site: Site<'a>) {
        let note =
            Unresolved { file: site.path().to_owned(), line: site.line(), cause, prefix: None };
        self.unresolved.push((note, self.context.run));
    }

    /// Notes that the result depends on what `name` means at the top of a module.
    fn ask(&mut self, scope: &Scope<'a>, name: &'a str) {
        match scope.module.family {
            Family::Go => self.reads.names.insert(name),
            _ => self.reads.asked.insert((scope.module.file.path(), name)),
        };
    }

    /// Notes that the result depends on the body of `function`.
    pub(crate) fn read(&mut self, function: Site<'a>) {
        let outermost = function.node.ancestors().filter(|it| it.is(Kind::Function)).last();
        let name = outermost.unwrap_or(function.node).label();
        self.reads.files.entry(function.path()).or_default().insert(name);
    }

    /// Runs `work` with a fresh allowance of steps, and reports `site` if that ran out.
    pub(crate) fn bounded<T>(&mut self, site: Site<'a>, work: impl FnOnce(&mut Self) -> T) -> T {
        let (start, limit) = (self.steps, self.step_limit);
        self.step_limit = MAX_TOTAL_STEPS.min(start + MAX_STEPS);
        let result = self.in_full(work);
        if self.steps >= self.step_limit && start < MAX_TOTAL_STEPS {
            self.unresolved(Cause::Bound, site);
        }
        self.step_limit = MAX_TOTAL_STEPS.min(limit + (self.steps - start));
        result
    }

    /// Runs a function that is needed only for its value, and gives up early.
    fn errand(
        &mut self,
        function: Site<'a>,
        work: impl FnOnce(&mut Self) -> Value<'a>,
    ) -> Value<'a> {
        if self.overlong.contains(&function.key()) {
            return Value::Unknown;
        }
        // In a set-up file it may well go on to touch a router.
        let allowance = MAX_ERRAND_STEPS * if function.scope.module.is_set_up { 10 } else { 1 };
        let (outer, start) = (self.errand_limit, self.steps);
        let own = outer.unwrap_or(usize::MAX).min(start + allowance);
        self.errand_limit = Some(own);
        let (result, is_cut_short) = (work(self), self.is_spent());
        let extension = self.errand_limit.map_or(0, |limit| limit - own);
        self.errand_limit = outer.map(|limit| limit + extension);
        if is_cut_short && self.steps >= start + allowance {
            self.overlong.insert(function.key());
        }
        if is_cut_short { Value::Unknown } else { result }
    }

    /// Runs `work`, which must not be left half done, apart from any errand that led to it.
    fn in_full<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (start, limit) = (self.steps, self.errand_limit.take());
        let result = work(self);
        self.errand_limit = limit.map(|limit| limit + (self.steps - start));
        result
    }

    /// Gives the errand under way more steps, since it has led to something.
    pub(crate) fn note_progress(&mut self) {
        self.errand_limit = self.errand_limit.map(|limit| limit.max(self.steps + MAX_ERRAND_STEPS));
    }

    fn is_spent(&self) -> bool {
        self.steps >= self.step_limit.min(self.errand_limit.unwrap_or(usize::MAX))
    }

    /// Runs `work` one level deeper, unless a bound has been reached.
    pub(crate) fn step<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.is_spent() || self.nesting >= MAX_NESTING {
            return None;
        }
        self.steps += 1;
        self.nesting += 1;
        let result = work(self);
        self.nesting -= 1;
        Some(result)
    }

    fn within<T>(&mut self, context: Context, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = work(self);
        self.context = outer;
        result
    }

    /// Does the work that `value` has put off. The result is never [`Value::Later`].
    pub(crate) fn force(&mut self, value: Value<'a>) -> Value<'a> {
        let Value::Later(later) = value else { return value };
        // An import that is under way may be needed again, by the module that it runs.
        let is_import = matches!(later.work, Work::Import(..));
        match later.state.get() {
            State::Done(value) => return value,
            State::Running => return Value::Unknown,
            State::Waiting if is_import => {}
            State::Waiting => later.state.set(State::Running),
        }
        // What was put off belongs to its own time, and not to the branch that needs it first.
        let journal = self.journal.len();
        let result = self.within(Context { run: later.run, ..Context::default() }, |this| {
            this.step(|this| {
                let result = this.perform(later.work);
                this.force(result)
            })
        });
        self.journal.truncate(journal);
        let result = result.unwrap_or(Value::Unknown);
        // What was cut short may be needed again by somebody with steps to spare.
        later.state.set(if self.is_spent() { State::Waiting } else { State::Done(result) });
        result
    }

    fn perform(&mut self, work: Work<'a>) -> Value<'a> {
        match work {
            Work::Import(site, module, name) => self.import(site, module, name),
            Work::Expression(site) => self.evaluate(site),
            Work::Name(scope, name) => self.look_up(scope, name),
            Work::Instance(site) => self.instance_of_type(site),
            Work::Default(value) => value,
            Work::Member(value, name, site) => {
                let value = self.force(value);
                self.member(value, name, site)
            }
            Work::Index(value, key, site) => {
                let (value, key) = (self.force(value), self.force(key));
                self.index(value, key, site)
            }
            Work::Binary(operator, left, right) => {
                let (left, right) = (self.force(left), self.force(right));
                self.operate(operator, left, right)
            }
            Work::Choice(condition, then, otherwise) => self.decide(condition, then, otherwise),
            Work::Call(call) => self.run(call),
        }
    }

    /// A value as text: empty for null, and `{?}` for what is not known.
    pub(crate) fn text(&mut self, value: Value<'a>) -> &'a str {
        match self.force(value) {
            Value::Str(text) => text,
            Value::Null => "",
            Value::Int(number) => self.keep(&number.to_string()),
            Value::External(name) if let Some(method) = name.strip_prefix("http.Method") => method,
            _ => UNRESOLVED,
        }
    }

    /// What a loop over `value` would give. One unknown item stands for an unknown collection.
    pub(crate) fn items(&mut self, value: Value<'a>) -> Vec<Value<'a>> {
        match self.force(value) {
            Value::List(items) => items.borrow().clone(),
            Value::Null => Vec::new(),
            Value::Object(object) if object.is_plain() => {
                object.entries().iter().map(|it| Value::Str(it.0)).collect()
            }
            _ => vec![Value::Unknown],
        }
    }

    /// Both sides of a choice that stays open, unless they are text.
    fn undecided(&mut self, value: Value<'a>) -> Option<[Value<'a>; 2]> {
        let Value::Later(&Later { work: Work::Choice(condition, then, otherwise), .. }) = value
        else {
            return None;
        };
        let is_open = self.force(condition).truth().is_none();
        let mut is_thing = |it| {
            matches!(self.definition_of(it), Value::Class(_) | Value::Function(_) | Value::Later(_))
                && !matches!(self.force(it), Value::Str(_) | Value::Unknown)
        };
        (is_open && is_thing(then) && is_thing(otherwise)).then_some([then, otherwise])
    }

    /// The items of a list, at any depth, or else the value itself. Either side of a choice may be there.
    pub(crate) fn flatten(&mut self, values: &[Value<'a>]) -> Vec<Value<'a>> {
        let mut flat = Vec::new();
        for &value in values {
            if let Some(both) = self.undecided(value) {
                flat.extend(self.step(|this| this.flatten(&both)).unwrap_or_default());
                continue;
            }
            match self.force(value) {
                Value::List(items) => {
                    let items = items.borrow().clone();
                    flat.extend(self.step(|this| this.flatten(&items)).unwrap_or_default());
                }
                Value::Null => {}
                _ => flat.push(value),
            }
        }
        flat
    }

    /// A string, or each in a list of strings.
    pub(crate) fn texts(&mut self, value: Value<'a>) -> Vec<&'a str> {
        self.flatten(&[value]).into_iter().map(|item| self.text(item)).collect()
    }

    /// A number, or an HTTP status that a package names.
    pub(crate) fn number(&mut self, value: Value<'a>) -> Option<i64> {
        let name = match self.force(value) {
            Value::Int(number) => return Some(number),
            Value::External(name) => name,
            _ => crate::detail::name_of(value),
        };
        name.rsplit('.').find_map(crate::detail::status::named).map(i64::from)
    }

    /// A member of `value`, with all work done.
    pub(crate) fn get(&mut self, value: Value<'a>, name: &'a str) -> Value<'a> {
        let found = match self.force(value) {
            Value::Null => None,
            value if value.is_opaque() => Some(Value::Unknown),
            value => self.defined_member(value, name),
        };
        found.map_or(Value::Null, |found| self.force(found))
    }
}
