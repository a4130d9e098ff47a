//! Gate `stubs`: no placeholder stands in for working code.

pub(crate) mod elisions;
pub(crate) mod empty_tests;
pub(crate) mod placeholders;
