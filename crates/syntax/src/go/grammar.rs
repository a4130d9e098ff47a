//! Runs the Go grammar, and tells real syntax errors from syntax that is newer than the grammar.

use std::ops::{ControlFlow, Range};

use memchr::memmem;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use crate::builder::Builder;

/// How many of the parser's progress reports may be spent on errors. Recovery can take quadratic time.
const MAX_RECOVERY: usize = 200;

/// The tree of `text`, or the offset at which its errors became too many to recover from.
pub(super) fn parse(text: &str) -> Result<Tree, usize> {
    // The grammar wants a line break after the last declaration.
    let mut source = [text.as_bytes(), b"\n"].concat();
    hide_method_type_parameters(&mut source);
    let first = run(&source);
    if first.as_ref().is_ok_and(|tree| !tree.root_node().has_error()) {
        return first;
    }
    if hide_new(&mut source, first.as_ref().ok()) { run(&source) } else { first }
}

fn run(source: &[u8]) -> Result<Tree, usize> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_go::LANGUAGE.into()).map_err(|_| 0_usize)?;
    let (mut recovery, mut first_error) = (0, None);
    let mut progress = |state: &ParseState| {
        if state.has_error() {
            recovery += 1;
            first_error.get_or_insert(state.current_byte_offset());
        }
        if recovery > MAX_RECOVERY { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    let mut read = |at: usize, _| source.get(at..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut read, None, Some(options));
    tree.ok_or(first_error.unwrap_or_default())
}

/// Blanks the `[T any]` of generic methods. Labels come from the real text, at the same offsets.
fn hide_method_type_parameters(source: &mut [u8]) {
    let receivers: Vec<_> = memmem::find_iter(source, b"\nfunc (").map(|at| at + 6).collect();
    for (index, &receiver) in receivers.iter().enumerate() {
        let end = receivers.get(index + 1).copied().unwrap_or(source.len());
        let method = &mut source[receiver..end];
        if let Some(range) = type_parameters(method) {
            method[range].fill(b' ');
        }
    }
}

fn type_parameters(method: &[u8]) -> Option<Range<usize>> {
    let name = balanced(method, b'(', b')')?;
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b' ' | b'_' | 128..);
    let start = name + method[name..].iter().position(|byte| !is_name(byte))?;
    let end = start + balanced(&method[start..], b'[', b']')?;
    (method.get(end) == Some(&b'(')).then_some(start..end)
}

/// The length of the bracketed text that `bytes` starts with.
fn balanced(bytes: &[u8], open: u8, close: u8) -> Option<usize> {
    let mut depth = 1;
    let end = bytes.strip_prefix(&[open])?.iter().position(|&byte| {
        depth += isize::from(byte == open) - isize::from(byte == close);
        depth == 0
    });
    Some(end? + 2)
}

/// The grammar lets `new` and `make` take only a type, but `new` takes a value too, and both can
/// be redefined. Renames them wherever they did not parse, and says whether there was such a place.
fn hide_new(source: &mut [u8], tree: Option<&Tree>) -> bool {
    let mut parsed = Vec::new();
    let is_sound_call = |node: &Node| node.kind() == "call_expression" && !node.has_error();
    if let Some(tree) = tree {
        walk(tree, |node| {
            parsed.extend(Some(node).filter(is_sound_call).map(|call| call.start_byte()));
            true
        });
    }
    let calls = memmem::find_iter(source, b"new(").chain(memmem::find_iter(source, b"make("));
    let takes_type = |at: usize| {
        let argument = source[at..].splitn(2, |&byte| byte == b'(').nth(1).unwrap_or_default();
        let is_make = source[at] == b'm';
        is_make && ["[", "map[", "chan", "<-"].iter().any(|it| argument.starts_with(it.as_bytes()))
    };
    let broken: Vec<_> =
        calls.filter(|at| parsed.binary_search(at).is_err() && !takes_type(*at)).collect();
    broken.iter().for_each(|&at| source[at] = b'_');
    !broken.is_empty()
}

/// Records the comments and errors of `tree`.
pub(super) fn report(tree: &Tree, text: &str, builder: &mut Builder) {
    walk(tree, |node| {
        let span = super::span(node, text);
        if node.is_missing() {
            builder.error(span, format!("expected `{}`", node.kind().escape_debug()));
        } else if node.is_error() {
            builder.error(span, "invalid syntax");
        } else if node.is_extra() {
            let length = span.of(text).trim_end_matches('\r').len();
            builder.comment((node.start_byte()..node.start_byte() + length).into());
        }
        !node.is_error()
    });
    // A missing terminator is a hidden node, which a walk does not visit.
    let root = tree.root_node();
    if root.has_error() && !builder.has_errors() {
        let mut innermost = root;
        walk(tree, |node| {
            let is_inner = node.has_error() && node.end_byte() <= innermost.end_byte();
            innermost = if is_inner { node } else { innermost };
            is_inner
        });
        builder.error(super::span(innermost, text), "expected a line break or `;`");
    }
}

/// Visits nodes in source order, going below those for which `visit` holds.
fn walk<'t>(tree: &'t Tree, mut visit: impl FnMut(Node<'t>) -> bool) {
    let mut cursor = tree.walk();
    loop {
        if visit(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}
