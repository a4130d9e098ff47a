//! Gate `syntax`: files still parse, and say each thing once.

pub(crate) mod conflicts;
pub(crate) mod duplicates;
pub(crate) mod unparsable;
