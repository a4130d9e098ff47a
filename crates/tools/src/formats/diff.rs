//! A formatter's unified diff.

use crate::Diagnostic;

/// One diagnostic for each file, at the first line that would change.
pub(crate) fn read(diff: &str) -> Vec<Diagnostic> {
    let lines: Vec<_> = diff.lines().collect();
    let files = lines.windows(3).enumerate().filter_map(|(position, header)| {
        let path = header[1]
            .strip_prefix("+++ ")
            .filter(|_| header[0].starts_with("--- "))?
            .split('\t')
            .next()?;
        let start: u32 = header[2].strip_prefix("@@ -")?.split([',', ' ']).next()?.parse().ok()?;
        let context =
            lines[position + 3..].iter().take_while(|line| !line.starts_with(['-', '+'])).count();
        Some(unformatted(path, start + context as u32))
    });
    files.collect()
}

pub(crate) fn unformatted(path: &str, line: u32) -> Diagnostic {
    Diagnostic {
        path: path.to_owned(),
        line,
        message: "the file is not formatted".to_owned(),
        ..Diagnostic::default()
    }
}
