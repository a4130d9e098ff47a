//! Gate `tamper`: tests and checks are as strong as before.

pub(crate) mod policy;
