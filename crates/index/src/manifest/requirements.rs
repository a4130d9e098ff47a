//! pip's requirements files, and the requirement lines that other Python manifests share with them.

use pawl_syntax::Span;

use super::{Manifest, Source, lines};

pub(super) fn read(text: &str) -> Manifest {
    let mut manifest = Manifest { is_complete: true, ..Manifest::default() };
    for (offset, line) in lines(text) {
        let start = offset + line.len() - line.trim_start().len();
        let line = line.trim();
        add_line(&mut manifest, line, (start..start + line.len()).into());
    }
    manifest
}

/// Adds a requirement, or one of pip's options.
pub(super) fn add_line(manifest: &mut Manifest, line: &str, span: Span) {
    let Some(option) = line.strip_prefix('-') else { return add(manifest, line, span) };
    let (name, value) = match option.strip_prefix('-') {
        Some(long) => long.split_once([' ', '\t', '=']).unwrap_or((long, "")),
        None => option.split_at_checked(1).unwrap_or_default(),
    };
    let value = value.split_whitespace().next().unwrap_or_default();
    match name {
        "r" | "requirement" if value.contains(':') => manifest.is_complete = false,
        "r" | "requirement" => manifest.includes.push(value.to_owned()),
        "e" | "editable" => add(manifest, value, span),
        "i" | "f" | "index-url" | "extra-index-url" | "find-links" => {
            manifest.has_own_registry = true;
        }
        _ => {}
    }
}

/// Adds a requirement such as `name[extra]>=1; marker` or `name @ address`, or a bare address.
pub(super) fn add(manifest: &mut Manifest, requirement: &str, span: Span) {
    let requirement = requirement.trim();
    let (name, rest) = split_name(requirement);
    let is_address = requirement.starts_with(['.', '/'])
        || rest.starts_with(['+', ':', '/'])
        || name.ends_with(".whl")
        || name.ends_with(".tar.gz");
    let rest = rest.trim_start();
    if is_address {
        let name = name_in_address(requirement.split_whitespace().next().unwrap_or_default());
        if !name.is_empty() {
            manifest.depend(name, span, Source::Elsewhere);
        }
    } else if name.starts_with(char::is_alphanumeric)
        && (rest.is_empty()
            || rest.starts_with(['[', '(', '<', '>', '=', '!', '~', ';', '@', '#', '\\', '-']))
    {
        let has_address = rest.split([';', '#']).next().is_some_and(|it| it.contains('@'));
        manifest.depend(
            name,
            span,
            if has_address { Source::Elsewhere } else { Source::Registry(String::new()) },
        );
    }
}

pub(super) fn split_name(text: &str) -> (&str, &str) {
    let is_name = |it: char| it.is_ascii_alphanumeric() || matches!(it, '-' | '_' | '.');
    text.split_at(text.find(|it| !is_name(it)).unwrap_or(text.len()))
}

/// The `#egg=` of an address, or else the last part of its path without any version.
fn name_in_address(address: &str) -> &str {
    if let Some((_, egg)) = address.split_once("egg=") {
        return split_name(egg).0;
    }
    let path = address
        .split_once("://")
        .map_or(address, |(_, rest)| rest.split_once('/').map_or("", |it| it.1));
    let path = path.split(['@', '#', '?']).next().unwrap_or_default().trim_end_matches('/');
    let name = split_name(path.rsplit('/').next().unwrap_or_default())
        .0
        .split('.')
        .next()
        .unwrap_or_default();
    name.trim_end_matches(|it: char| it.is_ascii_digit()).strip_suffix('-').unwrap_or(name)
}
