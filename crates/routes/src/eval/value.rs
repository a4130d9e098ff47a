//! The evaluator's values. All live in one [`Heap`], so they are `Copy` and may form cycles.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use indexmap::IndexMap;
use pawl_index::File;
use pawl_syntax::{Node, Span};
use rustc_hash::FxBuildHasher;
use typed_arena::Arena;

use crate::graph::RouterId;
use crate::path::UNRESOLVED;
use crate::signs::Family;

#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Unknown,
    Null,
    Bool(bool),
    Int(i64),
    /// Any part may be `{?}`.
    Str(&'a str),
    Regex(&'a str),
    List(&'a RefCell<Vec<Value<'a>>>),
    /// A dict, an instance or a router.
    Object(&'a Object<'a>),
    Function(&'a Definition<'a>),
    Class(&'a Definition<'a>),
    Module(&'a Scope<'a>),
    /// A Python package with no `__init__.py`.
    Folder(&'a str),
    /// A name from a package or from the language, with dots: `fastapi.APIRouter`, `len`.
    External(&'a str),
    /// A member that the repository does not define, such as a router's `get`.
    Method(&'a (Value<'a>, &'a str)),
    /// What a call into a package gave. Only the call is known.
    Call(&'a Call<'a>),
    /// Work that is put off until its result is needed. A condition takes it as unknown.
    Later(&'a Later<'a>),
}

#[derive(Default)]
pub(crate) struct Object<'a> {
    pub(crate) fields: RefCell<IndexMap<&'a str, Value<'a>, FxBuildHasher>>,
    /// Where else to look for a field: star imports, a prototype, a spread of something unknown.
    pub(crate) fallbacks: RefCell<Vec<Value<'a>>>,
    pub(crate) is_being_searched: Cell<bool>,
    pub(crate) class: Cell<Option<&'a Definition<'a>>>,
    pub(crate) router: Cell<Option<RouterId>>,
}

/// A function or a class.
#[derive(Clone)]
pub(crate) struct Definition<'a> {
    pub(crate) site: Site<'a>,
    pub(crate) is_set_up: bool,
    /// A class's members, or the properties of a JavaScript function.
    pub(crate) fields: &'a Object<'a>,
    /// Innermost first.
    pub(crate) decorators: RefCell<Vec<Value<'a>>>,
    /// What a method is bound to.
    pub(crate) this: Option<Value<'a>>,
    /// The class that a method is written in.
    pub(crate) owner: Option<&'a Definition<'a>>,
    /// A class's bases, once its body has run.
    pub(crate) bases: RefCell<Option<Vec<Value<'a>>>>,
    /// A class's latest instance, and the run that made it.
    pub(crate) instance: Cell<Option<(Value<'a>, usize)>>,
}

pub(crate) struct Scope<'a> {
    pub(crate) names: &'a Object<'a>,
    pub(crate) parent: Option<&'a Scope<'a>>,
    pub(crate) module: &'a Module<'a>,
    pub(crate) level: Level,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Level {
    Module,
    Class,
    Function,
    Block,
}

pub(crate) struct Module<'a> {
    pub(crate) file: &'a File<'a>,
    pub(crate) family: Family,
    pub(crate) is_set_up: bool,
    /// The top-level statements that have not started yet.
    pub(crate) waiting: RefCell<VecDeque<Node<'a>>>,
    /// JavaScript's `module`.
    pub(crate) record: &'a Object<'a>,
}

/// A node, and the scope that gives its names a meaning.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(crate) node: Node<'a>,
    pub(crate) scope: &'a Scope<'a>,
}

/// Tells one piece of code from all others.
pub(crate) type SiteKey<'a> = (&'a str, Span);

#[derive(Clone)]
pub(crate) struct Call<'a> {
    pub(crate) callee: Value<'a>,
    pub(crate) arguments: Vec<Value<'a>>,
    pub(crate) keywords: Vec<(&'a str, Value<'a>)>,
    /// The function that this call's result was applied to, as in `@app.get("/")`.
    pub(crate) decorated: Option<Value<'a>>,
    pub(crate) site: Site<'a>,
}

pub(crate) struct Later<'a> {
    pub(crate) work: Work<'a>,
    pub(crate) state: Cell<State<'a>>,
    pub(crate) run: usize,
}

#[derive(Clone, Copy)]
pub(crate) enum State<'a> {
    Waiting,
    Running,
    Done(Value<'a>),
}

#[derive(Clone, Copy)]
pub(crate) enum Work<'a> {
    /// A module as it is written, and the name to take from it, if any.
    Import(Site<'a>, &'a str, Option<&'a str>),
    Expression(Site<'a>),
    /// A variable, as it is when it is needed.
    Name(&'a Scope<'a>, &'a str),
    /// Any value of the type at this site.
    Instance(Site<'a>),
    /// A default, which may be otherwise at run time.
    Default(Value<'a>),
    Member(Value<'a>, &'a str, Site<'a>),
    Index(Value<'a>, Value<'a>, Site<'a>),
    Binary(&'a str, Value<'a>, Value<'a>),
    /// The second value if the first holds, and else the third.
    Choice(Value<'a>, Value<'a>, Value<'a>),
    Call(&'a Call<'a>),
}

#[derive(Default)]
pub(crate) struct Heap<'a> {
    pub(super) text: Arena<u8>,
    pub(super) lists: Arena<RefCell<Vec<Value<'a>>>>,
    pub(super) objects: Arena<Object<'a>>,
    pub(super) definitions: Arena<Definition<'a>>,
    pub(super) scopes: Arena<Scope<'a>>,
    pub(super) modules: Arena<Module<'a>>,
    pub(super) methods: Arena<(Value<'a>, &'a str)>,
    pub(super) calls: Arena<Call<'a>>,
    pub(super) laters: Arena<Later<'a>>,
    pub(super) files: Arena<File<'a>>,
}

impl<'a> Value<'a> {
    /// Whether it holds as a condition, if that is known without further work.
    pub(crate) fn truth(self) -> Option<bool> {
        match self {
            Self::Null => Some(false),
            Self::Bool(value) => Some(value),
            Self::Int(value) => Some(value != 0),
            Self::Str(UNRESOLVED) => None,
            Self::Str(text) => Some(!text.is_empty()),
            // The languages differ on empty collections, and both branches are safe to run.
            Self::List(items) => (!items.borrow().is_empty()).then_some(true),
            Self::Object(it) if it.is_plain() && it.fields.borrow().is_empty() => None,
            _ if self.is_opaque() => None,
            _ => Some(true),
        }
    }

    /// Whether this might be anything.
    pub(crate) fn is_opaque(self) -> bool {
        matches!(
            self,
            Self::Unknown | Self::External(_) | Self::Method(_) | Self::Call(_) | Self::Later(_)
        )
    }

    pub(crate) fn is_null(self) -> bool {
        matches!(self, Self::Null)
    }

    pub(crate) fn is_later(self) -> bool {
        matches!(self, Self::Later(_))
    }

    pub(crate) fn or(self, other: Self) -> Self {
        if self.is_null() { other } else { self }
    }

    pub(crate) fn router(self) -> Option<RouterId> {
        if let Self::Object(object) = self { object.router.get() } else { None }
    }

    /// The result of work that has been done, or else this value.
    pub(crate) fn peek(self) -> Self {
        match self {
            Self::Later(later) if let State::Done(value) = later.state.get() => value,
            _ => self,
        }
    }

    /// The call that this value came from, whether or not that has run.
    pub(crate) fn origin(self) -> Option<&'a Call<'a>> {
        match self {
            Self::Call(call) | Self::Later(&Later { work: Work::Call(call), .. }) => Some(call),
            _ => None,
        }
    }

    /// Some router that this is, or holds at most `depth` levels down.
    pub(crate) fn held_router(self, depth: usize) -> Option<RouterId> {
        // Routers lie in small structures, and this is asked of every argument.
        const BREADTH: usize = 40;
        let value = self.peek();
        let below = |item: &Self| item.held_router(depth - 1);
        value.router().or_else(|| match value {
            _ if depth == 0 => None,
            Self::List(items) => items.borrow().iter().take(BREADTH).find_map(below),
            Self::Object(object) => object.fields.borrow().values().take(BREADTH).find_map(below),
            Self::Function(function) => below(&function.this?),
            _ => self.origin()?.arguments.iter().find_map(below),
        })
    }

    /// Whether the two are equal, if that is known.
    pub(crate) fn equals(self, other: Self) -> Option<bool> {
        let is_vague =
            |it: Self| it.is_opaque() || matches!(it, Self::Str(text) if text.contains(UNRESOLVED));
        Some(match (self, other) {
            (Self::Str(_), Self::Null) | (Self::Null, Self::Str(_)) => false,
            _ if is_vague(self) || is_vague(other) => return None,
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Str(a), Self::Str(b)) => a == b,
            (Self::Object(a), Self::Object(b)) if std::ptr::eq(a, b) => true,
            (Self::List(a), Self::List(b)) if std::ptr::eq(a, b) => true,
            (Self::Object(a), Self::Object(_)) if a.router.get().is_none() => return None,
            (Self::List(_), Self::List(_)) => return None,
            (Self::Function(a), Self::Function(b)) | (Self::Class(a), Self::Class(b)) => {
                a.site.node == b.site.node
            }
            _ => false,
        })
    }
}

impl<'a> Object<'a> {
    pub(crate) fn get(&self, name: &str) -> Option<Value<'a>> {
        self.fields.borrow().get(name).copied()
    }

    pub(crate) fn set(&self, name: &'a str, value: Value<'a>) -> Option<Value<'a>> {
        self.fields.borrow_mut().insert(name, value)
    }

    pub(crate) fn entries(&self) -> Vec<(&'a str, Value<'a>)> {
        self.fields.borrow().iter().map(|(&name, &value)| (name, value)).collect()
    }

    /// Whether this is a dict or an object literal.
    pub(crate) fn is_plain(&self) -> bool {
        self.class.get().is_none() && self.router.get().is_none()
    }
}

impl<'a> Definition<'a> {
    pub(crate) fn name(&self) -> &'a str {
        self.site.node.label()
    }
}

impl<'a> Scope<'a> {
    /// This scope, its parent, and so on.
    pub(crate) fn outward(&'a self) -> impl Iterator<Item = &'a Self> {
        std::iter::successors(Some(self), |scope| scope.parent)
    }
}

impl<'a> Site<'a> {
    pub(crate) fn at(self, node: Node<'a>) -> Self {
        Self { node, ..self }
    }

    pub(crate) fn family(self) -> Family {
        self.scope.module.family
    }

    pub(crate) fn path(self) -> &'a str {
        self.scope.module.file.path()
    }

    pub(crate) fn key(self) -> SiteKey<'a> {
        (self.path(), self.node.span())
    }

    /// For a call of a method, the line of its name, since a chain of calls has one start.
    pub(crate) fn line(self) -> u32 {
        let callee = crate::signs::callee(self.node);
        let offset = callee.map_or(self.node.span().start, |it| it.span().end.saturating_sub(1));
        self.scope.module.file.line_at(offset)
    }
}

impl<'a> Call<'a> {
    pub(crate) fn new(callee: Value<'a>, arguments: Vec<Value<'a>>, site: Site<'a>) -> Self {
        Self { callee, arguments, keywords: Vec::new(), decorated: None, site }
    }

    /// A positional argument; null if there is none.
    pub(crate) fn at(&self, position: usize) -> Value<'a> {
        self.arguments.get(position).copied().unwrap_or(Value::Null)
    }

    pub(crate) fn from(&self, position: usize) -> &[Value<'a>] {
        self.arguments.get(position..).unwrap_or_default()
    }

    /// A keyword argument; null if there is none.
    pub(crate) fn keyword(&self, name: &str) -> Value<'a> {
        self.keywords.iter().rfind(|(key, _)| *key == name).map_or(Value::Null, |&(_, value)| value)
    }

    /// An argument that may be given either way.
    pub(crate) fn argument(&self, position: usize, name: &str) -> Value<'a> {
        self.at(position).or(self.keyword(name))
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = Value<'a>> {
        self.arguments.iter().copied().chain(self.keywords.iter().map(|&(_, value)| value))
    }
}
