//! The vocabulary of the shared tree.
//!
//! A node has a [`Kind`], a label, [`Flags`], and children that each play a [`Role`]. Each kind
//! below says what its label is and which roles it has. Parentheses, `await`, expression
//! statements, non-null assertions and Rust's `&`, `*` and `?` leave no node of their own.

use serde::{Deserialize, Serialize};

/// What a node is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// A file, or Rust's `mod`. Label: Go's package or Rust's module name. Has `Decorator`s and
    /// its statements as `Item`s; a data file has one `Item` for each document.
    Module,
    /// Statements, as `Item`s. The last expression of a Rust block is flagged `TAIL`.
    Block,
    /// One imported module. Label: the module as written (`..a.b`, `./x`, `a::b`). Has a
    /// `Binding` `Item` for each name taken, or an `Alias` when the module itself is renamed.
    /// Re-exports are flagged `EXPORTED`. `require` and `import()` stay calls.
    Import,
    /// JavaScript's exports that declare nothing: `export { a as b }` has `Binding` `Item`s, and
    /// `export default x` and `export = x` have a `Value` and the label `default` or `=`.
    Export,
    /// A name in an import or export. Label: the name at its source, `default` or `*`. May have
    /// an `Alias`, which is a `Name`.
    Binding,
    /// A function, method or closure. Label: its name, if it has one. Has `Decorator`s (Rust's
    /// attributes too), Go's `Receiver`, `Parameter`s, a return `Type` and, unless it is only a
    /// signature, a `Body` that is a `Block`. An expression body is a block of one `TAIL` item.
    Function,
    /// Label: the name; empty if it is a pattern, which is then its `Target`. May have
    /// `Decorator`s, a `Type` and a default `Value`. A type parameter of a Python or TypeScript
    /// declaration is one too, in the role `Setup`.
    Parameter,
    /// A class, struct, enum, trait, interface, namespace or `impl`. Label: its name; for an
    /// `impl`, the name of the type. Has `Decorator`s, `Base`s (for an `impl`, the trait) and its
    /// members as `Item`s. A field or variant is a declaring `Assign`. TypeScript's object type is
    /// one with no name, and its `declare module "a"` or `declare global` is flagged `EXTERNAL`.
    Class,
    /// An assignment, declaration or type alias. Label: the operator (`=`, `+=`, `:=`). Has
    /// `Target`s and may have `Decorator`s (Go's field tags too), a `Type` and a `Value`. Several
    /// names on one side are a `List`; an object pattern is a `Map`.
    Assign,
    /// May have a `Value`. Label: `return` or `yield`.
    Return,
    /// `raise` or `throw`. May have a `Value`.
    Throw,
    /// Python's `assert`. Has a `Condition` and may have a message as `Value`.
    Assert,
    /// `pass`, `break`, `continue`, `goto` or `...`, as the label says.
    Jump,
    /// A statement or an expression. Has Go's `Setup`, a `Condition`, a `Body` and may have an
    /// `Else`. In a statement, `Body` is a `Block` and `Else` is a `Block` or the next `If`.
    If,
    /// Label: `for`, `while`, or `in` for JavaScript's loop over keys. A loop over a collection
    /// has a `Target` and the collection as `Value`; others have `Setup`s and a `Condition`. Has a
    /// `Body`, and Python's `Else`.
    Loop,
    /// Has a `Body`, `Catch` `Item`s, and may have an `Else` and a `Finally`.
    Try,
    /// May have the caught `Type` and a `Target`. Has a `Body`.
    Catch,
    /// Has its context managers as `Value`s, where `a as b` is an `Assign`, and a `Body`.
    With,
    /// `match`, `switch` or `select`. May have a `Setup` and a `Value`. Has `Case` `Item`s.
    Match,
    /// Has its patterns as `Target`s, may have a `Condition`, and has a `Body` that is a `Block`.
    Case,

    /// An identifier, `this` and `super` included. Label: the name.
    Name,
    /// `a.b`, `a?.b` or `a::b`. Label: `b`. Has `a` as `Value`.
    Member,
    /// `a[b]` or the generic type `A<B>`. Has `a` as `Value` and each `b` as an `Argument`.
    Index,
    /// A call, `new`, tagged template, JSX element, Rust macro or attribute with arguments. Has a
    /// `Callee`, `Type` arguments and `Argument`s. A keyword argument is a `Pair`.
    Call,
    /// A string with no substitutions. Label: its value.
    String,
    /// A string with substitutions. Its `Item`s are `String`s and expressions, in order.
    Template,
    /// Label: the number as written.
    Number,
    /// Label: `true` or `false`.
    Bool,
    /// `None`, `null`, `undefined` or `nil`.
    Null,
    /// A list, tuple, set, array or slice. Has `Item`s, and Go's `Type`.
    List,
    /// A dict, object, map or struct literal. Has `Pair` and `Spread` `Item`s, and may have a
    /// `Type`. A method of an object is a `Pair` whose `Value` is a `Function`.
    Map,
    /// Label: the key, if it is a name or a literal; else the key is its `Target`, as is a variable
    /// that is a key in Python. Has a `Value`.
    Pair,
    /// `*a`, `**a`, `...a` or `..a`. Label: the operator. Has a `Value`.
    Spread,
    /// Label: the operator as written, but `&&` and `||` for Python's `and` and `or`. Has two
    /// `Item`s. A chain of comparisons becomes its links, joined by `&&`.
    Binary,
    /// Label: the operator or keyword (`typeof`, `del`, `defer`, `go`), with `!` for Python's
    /// `not`. Has a `Value`.
    Unary,
    /// `a as T`, `a satisfies T` or `a.(T)`. Label: TypeScript's keyword. Has a `Value` and a `Type`.
    Cast,
    /// Has the element as `Value`, then its clauses as `Item`s: `Loop`s with no `Body`.
    Comprehension,
    /// Anything else. Label: a short name for the construct. What it contains are its `Item`s.
    Other,
}

/// What a node is to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    Item,
    Alias,
    Argument,
    Base,
    Body,
    Callee,
    Condition,
    Decorator,
    Else,
    Finally,
    Parameter,
    Receiver,
    Setup,
    Target,
    Type,
    Value,
}

bitflags::bitflags! {
    /// What is true of a node beyond its kind.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        /// Declared with `export` or any `pub`.
        const EXPORTED = 1;
        /// Declared with `export default`.
        const DEFAULT = 1 << 1;
        /// An `Assign` that brings its targets into being: `const`, `let`, `var`, `:=`, a field.
        /// Also a constructor's `Parameter` that declares a field.
        const DECLARES = 1 << 2;
        /// Exists only for the type checker: an interface, trait, alias, `declare`, `import type`.
        const TYPE_ONLY = 1 << 3;
        /// A `Class` that adds to another declaration: Rust's `impl`, TypeScript's `namespace`.
        const EXTENDS = 1 << 4;
        /// A `Module` or `Class` whose body is elsewhere, as in `mod a;`.
        const EXTERNAL = 1 << 5;
        const ASYNC = 1 << 6;
        const STATIC = 1 << 7;
        /// A JavaScript getter or setter.
        const ACCESSOR = 1 << 8;
        /// A `Parameter` that takes the rest: `*args`, `**kwargs`, `...rest`.
        const VARIADIC = 1 << 9;
        /// A field, parameter or type marked `?`, or a pointer type in Go.
        const OPTIONAL = 1 << 10;
        /// A `Call` made with `new`.
        const NEW = 1 << 11;
        /// A `Call` of a Rust macro. The callee has no `!`.
        const MACRO = 1 << 12;
        /// The expression that gives its `Block` a value.
        const TAIL = 1 << 13;
        /// A Python `Parameter` that only a keyword can fill; with `VARIADIC`, `**kwargs`.
        const KEYWORD = 1 << 14;
        /// A `Call` that is a JSX element.
        const JSX = 1 << 15;
    }
}
