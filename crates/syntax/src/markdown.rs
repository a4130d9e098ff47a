//! The little that Pawl needs to know of Markdown.

use std::ops::Range;

/// The fenced blocks and code spans, whose text is shown as it is written.
pub fn code(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut open: Option<(usize, &str)> = None;
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let trimmed = line.trim_start();
        let fence = &trimmed[..trimmed.len() - trimmed.trim_start_matches(['`', '~']).len()];
        match open {
            Some((from, opening)) if fence.starts_with(opening) => {
                found.push(from..start + line.len());
                open = None;
            }
            Some(_) => {}
            None if fence.len() >= 3 => open = Some((start, fence)),
            None => {
                let ticks: Vec<_> = line.match_indices('`').map(|(at, _)| start + at).collect();
                found.extend(ticks.as_chunks().0.iter().map(|&[from, to]| from..to));
            }
        }
        start += line.len();
    }
    found
}
