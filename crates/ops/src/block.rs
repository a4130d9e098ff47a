//! Lines between two marker comments, which can be added to a file and taken out without a trace.

use std::ops::Range;

use pawl_syntax::{Kind, Node};

pub(crate) struct Block<'a> {
    /// Tells apart several blocks in one file.
    pub(crate) owner: Option<&'a str>,
    pub(crate) is_markdown: bool,
}

impl Block<'_> {
    /// `text` with the block at `offset`, which starts a line or ends the text.
    pub(crate) fn inserted(&self, text: &str, offset: usize, indent: usize, body: &str) -> String {
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let [start, end] = self.markers();
        let lines = [&*start].into_iter().chain(body.lines()).chain([&*end]);
        let block =
            lines.map(|line| format!("{:indent$}{line}", "")).collect::<Vec<_>>().join(newline);
        let (before, after) = text.split_at(offset);
        if before.is_empty() || before.ends_with('\n') {
            format!("{before}{block}{newline}{after}")
        } else {
            format!("{before}{newline}{block}")
        }
    }

    pub(crate) fn removed(&self, text: &str) -> String {
        let Some(Range { start, end }) = self.find(text) else { return text.to_owned() };
        let mut before = &text[..start];
        // A block that ends the text without a line end took the one before it instead.
        if !text[..end].ends_with('\n') {
            before = before.strip_suffix("\r\n").or(before.strip_suffix('\n')).unwrap_or(before);
        }
        format!("{before}{}", &text[end..])
    }

    pub(crate) fn body<'t>(&self, text: &'t str) -> Option<&'t str> {
        self.find(text).map(|range| &text[range])
    }

    fn find(&self, text: &str) -> Option<Range<usize>> {
        let [start, end] = self.markers();
        let mut lines = text.split_inclusive('\n').scan(0, |offset, line| {
            *offset += line.len();
            Some((*offset - line.len()..*offset, line.trim()))
        });
        let (first, _) = lines.find(|(_, line)| *line == start)?;
        let (last, _) = lines.find(|(_, line)| *line == end)?;
        Some(first.start..last.end)
    }

    fn markers(&self) -> [String; 2] {
        let owner =
            self.owner.map(|owner| format!(" for {}", owner.escape_debug())).unwrap_or_default();
        match self.is_markdown {
            true => [format!("<!-- pawl{owner} -->"), format!("<!-- /pawl{owner} -->")],
            false => [format!("# >>> pawl{owner}"), format!("# <<< pawl{owner}")],
        }
    }
}

/// Where the first entry of a block-style map or list starts its line, and how far it is indented.
pub(crate) fn first_line(yaml: &str, parent: Node<'_>) -> Option<(usize, usize)> {
    let start = parent.items().next()?.span().start as usize;
    let offset = yaml[..start].rfind('\n').map_or(0, |end| end + 1);
    let lead = &yaml[offset..start];
    let marker = if parent.is(Kind::List) { "-" } else { "" };
    (lead.trim() == marker).then(|| (offset, lead.len() - lead.trim_start().len()))
}
