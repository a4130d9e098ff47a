//! What a tool is: an operation, with the schemas of its input and output.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use pawl_core::{Code, Error, Result};
use pawl_ops::Workspace;
use pawl_ops::check::Caller;
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::person::Question;
use crate::schema;

const NAME_ONE: &str = "pass a repository's absolute path as `repo`";

pub(crate) struct Tool {
    pub(crate) name: &'static str,
    pub(crate) effect: Effect,
    description: &'static str,
    /// Of the input and the output. They are made only when a client lists the tools.
    schemas: fn() -> [JsonObject; 2],
    operation: Box<Operation>,
}

type Operation = dyn Fn(&Workspace, JsonObject, &Caller) -> Result<Step> + Send + Sync;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    Reads,
    /// It writes, and takes nothing away.
    Adds,
    Rewrites,
}

/// How far an operation comes by itself.
pub(crate) enum Step {
    Done(Value),
    Ask(Question),
}

/// Operations that write take turns, since several read a file and then replace it.
pub(crate) static WRITING: Mutex<()> = Mutex::new(());

impl Tool {
    pub(crate) fn new<I: DeserializeOwned + JsonSchema, O: Serialize + JsonSchema>(
        name: &'static str,
        effect: Effect,
        operation: impl Fn(&Workspace, &I, &Caller) -> Result<O> + Send + Sync + 'static,
        description: &'static str,
    ) -> Self {
        let operation = Box::new(move |workspace: &Workspace, arguments, caller: &Caller| {
            let input = parse(arguments)?;
            let _turn = (effect != Effect::Reads).then(|| WRITING.lock());
            Ok(Step::Done(json!(operation(workspace, &input, caller)?)))
        });
        Self { name, effect, description, schemas: schemas::<I, O>, operation }
    }

    /// A tool whose operation ends in a question for the person.
    pub(crate) fn asking<I: DeserializeOwned + JsonSchema, O: Serialize + JsonSchema + 'static>(
        name: &'static str,
        effect: Effect,
        operation: impl Fn(&Workspace, &I) -> Result<Question<O>> + Send + Sync + 'static,
        description: &'static str,
    ) -> Self {
        let operation = Box::new(move |workspace: &Workspace, arguments, _: &Caller| {
            operation(workspace, &parse(arguments)?)?.into_step(workspace)
        });
        Self { name, effect, description, schemas: schemas::<I, O>, operation }
    }

    /// Runs in `dir`, unless the arguments name a `repo`.
    pub(crate) fn run(
        &self,
        dir: &Path,
        mut arguments: JsonObject,
        caller: &Caller,
    ) -> Result<Step> {
        // Some models spell out every argument that they do not mean.
        arguments.retain(|_, value| !value.is_null() && value != "");
        let repo = arguments.remove("repo").map(serde_json::from_value::<PathBuf>);
        let workspace = match repo.transpose().map_err(wrong_arguments)? {
            Some(repo) => Workspace::open(&dir.join(repo)).map_err(|error| Error {
                hint: error.hint.or(Some(NAME_ONE.to_owned())),
                ..error
            })?,
            None => repository(dir)?,
        };
        (self.operation)(&workspace, arguments, caller)
    }

    pub(crate) fn describe(&self) -> rmcp::model::Tool {
        let [input, output] = (self.schemas)();
        let description = describe(self.name, self.effect, self.description, input);
        description.with_raw_output_schema(Arc::new(output))
    }
}

pub(crate) fn describe(
    name: &'static str,
    effect: Effect,
    description: &'static str,
    input: JsonObject,
) -> rmcp::model::Tool {
    let hints = ToolAnnotations::new().open_world(false);
    let hints = match effect {
        Effect::Reads => hints.read_only(true),
        _ => hints.destructive(effect == Effect::Rewrites).idempotent(true),
    };
    rmcp::model::Tool::new(name, description, input).with_annotations(hints)
}

/// A desktop client starts its servers in `/` or the home folder, which nobody means to have read.
pub(crate) fn repository(dir: &Path) -> Result<Workspace> {
    Some(Workspace::open(dir)?).filter(Workspace::is_repository).ok_or_else(|| {
        Error::new(Code::NoRepository, "the server was not started in a git repository")
            .hint(NAME_ONE)
    })
}

pub(crate) fn parse<I: DeserializeOwned>(arguments: JsonObject) -> Result<I> {
    serde_json::from_value(arguments.into()).map_err(wrong_arguments)
}

fn wrong_arguments(cause: serde_json::Error) -> Error {
    Error::usage("the arguments are wrong").cause(cause).hint("follow the tool's input schema")
}

fn schemas<I: JsonSchema, O: JsonSchema>() -> [JsonObject; 2] {
    let mut input = schema::input::<I>();
    input["properties"]["repo"] = json!({ "type": "string" });
    [input, schema::output::<O>()]
}
