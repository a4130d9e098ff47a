//! The secrets that a tool can read here, and may print with nothing around them to tell by.

use std::fs;
use std::path::Path;

/// Masking anything shorter would garble ordinary words.
const MIN_LENGTH: usize = 8;

/// Those in the `.env` files of `folders`, and in the `variables` that are passed on.
pub(super) fn known(folders: [&Path; 2], variables: &[String]) -> Vec<String> {
    let entries = folders.into_iter().flat_map(fs::read_dir).flatten().flatten();
    let files = entries.filter(|it| it.file_name().as_encoded_bytes().starts_with(b".env"));
    let texts = files.filter_map(|file| fs::read_to_string(file.path()).ok());
    let passed =
        variables.iter().filter_map(|it| Some(format!("{it}={}", std::env::var(it).ok()?)));
    let mut values = Vec::new();
    for text in texts.chain(passed) {
        values.extend(
            pawl_secrets::scan(".env", &text).into_iter().map(|it| text[it.span].to_owned()),
        );
    }
    values.retain(|value| value.len() >= MIN_LENGTH);
    values
}
