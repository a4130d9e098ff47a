//! Specs: the files in which people say what must hold.
//!
//! A [`Spec`] is read into [`Goal`]s, and each goal comes apart into [`Promise`]s. A promise is the
//! unit of everything else: [`Code`] says whether one is kept, a spec is weakened when it loses
//! one, and an approval records their hash. Nothing here writes a file.

mod code;
pub mod draft;
mod edit;
mod endpoint;
mod fields;
mod keys;
mod model;
pub mod openapi;
mod prefixes;
mod promise;
mod read;
mod yaml;

pub use code::{Code, Outcome, package_of};
pub use edit::Editor;
pub use endpoint::{Endpoint, shape};
pub use keys::schema;
pub use model::{
    Approval, Cli, FileGoal, Goal, Http, Problem, Response, Review, Spec, Status, Verification,
};
pub use prefixes::{Repair, repair};
pub use promise::{FileTerm, Promise, Term};
pub use read::{FOLDER, is_spec_path, read_all};
