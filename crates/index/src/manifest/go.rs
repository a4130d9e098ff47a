//! go.mod and go.work, which share one syntax.

use super::{Manifest, Source, lines};

pub(super) fn read(text: &str) -> Manifest {
    let mut manifest = Manifest::default();
    let mut block = None;
    for (offset, line) in lines(text) {
        let code = line.split("//").next().unwrap_or_default();
        let span = (offset..offset + code.trim_end().len()).into();
        let words =
            code.split([' ', '\t', '\n', '\r', '(', '"', '`']).filter(|word| !word.is_empty());
        let words: Vec<_> = block.into_iter().chain(words).collect();
        match words[..] {
            [_, ")"] => block = None,
            [verb] if code.contains('(') => block = Some(verb),
            ["module", name, ..] => manifest.name = Some(name.into()),
            ["use", folder, ..] => manifest.includes.push(folder.into()),
            ["require", name, ..] => manifest.depend(name, span, Source::Registry(String::new())),
            ["replace", name, .., "=>", folder] => {
                manifest.aliases.push((name.into(), vec![folder.into()]));
            }
            _ => {}
        }
    }
    manifest.is_complete = manifest.name.is_some();
    manifest
}
