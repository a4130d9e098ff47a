//! LCOV and Cobertura.

use crate::Coverage;

pub(crate) fn read(text: &str) -> Option<Coverage> {
    if text.trim_start().starts_with('<') { cobertura(text.trim_start()) } else { lcov(text) }
}

/// Counts a line as run if any part of the report says so.
pub(crate) fn mark(coverage: &mut Coverage, path: &str, line: u32, hits: &str) {
    *coverage.entry(path.to_owned()).or_default().entry(line).or_default() |= hits != "0";
}

fn lcov(text: &str) -> Option<Coverage> {
    let (mut coverage, mut path) = (Coverage::new(), None);
    for line in text.lines().map(str::trim) {
        if let Some(file) = line.strip_prefix("SF:") {
            path = Some(file);
        } else if let Some(data) = line.strip_prefix("DA:") {
            let mut fields = data.split(',');
            mark(&mut coverage, path?, fields.next()?.parse().ok()?, fields.next()?);
        }
    }
    path.map(|_| coverage)
}

fn cobertura(xml: &str) -> Option<Coverage> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(xml, options).ok()?;
    let named = |name| document.descendants().filter(move |node| node.has_tag_name(name));
    let sources: Vec<_> = named("source").filter_map(|node| node.text()).map(str::trim).collect();
    let mut coverage = Coverage::new();
    for class in named("class") {
        let name = class.attribute("filename")?;
        let mut paths = sources.iter().map(|source| std::path::Path::new(source).join(name));
        let path = paths.find(|it| it.is_file()).unwrap_or_else(|| name.into());
        for line in class.descendants().filter(|node| node.has_tag_name("line")) {
            let number = line.attribute("number")?.parse().ok()?;
            mark(&mut coverage, &path.to_string_lossy(), number, line.attribute("hits")?);
        }
    }
    document.root_element().has_tag_name("coverage").then_some(coverage)
}
