//! Promises about routes, from and to OpenAPI.

mod export;
mod import;

pub use export::export;
pub use import::{Api, import};

/// The operation of a route that takes every method, for which OpenAPI has no word.
const ANY_METHOD: &str = "x-any-method";
const RATE_LIMIT: &str = "x-rate-limit";
