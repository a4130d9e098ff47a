//! The most downloaded packages of PyPI and npm in late 2026, most downloaded first.
//!
//! The lists stay text in the program and are searched as they are, so they cost nothing unused.

use memchr::memmem;
use pawl_index::Ecosystem;

fn list(ecosystem: Ecosystem) -> &'static str {
    match ecosystem {
        Ecosystem::Python => include_str!("pypi.txt"),
        Ecosystem::Npm => include_str!("npm.txt"),
        Ecosystem::Go | Ecosystem::Cargo => "",
    }
}

pub(crate) fn names(ecosystem: Ecosystem) -> impl Iterator<Item = &'static str> {
    list(ecosystem).lines()
}

/// How many packages are downloaded more than `name`, which is in its normal form.
pub(crate) fn rank(ecosystem: Ecosystem, name: &str) -> Option<usize> {
    let list = list(ecosystem).as_bytes();
    let line = format!("{name}\n");
    let start = memmem::find_iter(list, &line).find(|&at| at == 0 || list[at - 1] == b'\n')?;
    Some(memchr::memchr_iter(b'\n', &list[..start]).count())
}
