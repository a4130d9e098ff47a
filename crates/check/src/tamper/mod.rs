//! Gate `tamper`: tests and checks are as strong as before.

pub(crate) mod config;
pub(crate) mod hooks;
pub(crate) mod policy;
pub(crate) mod special_cases;
pub(crate) mod suppressions;
pub(crate) mod tests;
