//! What only a person may decide. The client shows them a form, which the model cannot fill in.

use std::path::PathBuf;

use pawl_core::{Code, Error, Result};
use pawl_ops::{Workspace, redact};
use rmcp::model::{ElicitRequest, ElicitResult, ElicitationAction};
use serde::Serialize;
use serde_json::{Value, json};

use crate::tool::{Step, WRITING};

/// It holds the very proposal that its words describe, so a yes cannot reach anything else.
pub(crate) struct Question<O = Value> {
    /// `None` if nothing needs deciding after all.
    words: Option<String>,
    /// The arguments of the `pawl` command that does the same in a terminal.
    command: Vec<String>,
    root: PathBuf,
    /// The person's name, as git has it.
    user: Option<String>,
    decide: Box<Decide<O>>,
}

/// Carries out a proposal in a person's name.
type Decide<O> = dyn FnOnce(&Workspace, &str) -> Result<O> + Send;

impl<O: Serialize + 'static> Question<O> {
    pub(crate) fn new(
        workspace: &Workspace,
        words: Option<String>,
        command: Vec<String>,
        decide: impl FnOnce(&Workspace, &str) -> Result<O> + Send + 'static,
    ) -> Self {
        let (root, user) = (workspace.root().to_owned(), workspace.user().ok().flatten());
        Self { words, command, root, user, decide: Box::new(decide) }
    }

    pub(crate) fn into_step(self, workspace: &Workspace) -> Result<Step> {
        let Self { words, command, root, user, decide } = self;
        if words.is_none() {
            return Ok(Step::Done(json!(decide(workspace, "")?)));
        }
        let decide =
            Box::new(|workspace: &Workspace, name: &str| Ok(json!(decide(workspace, name)?)));
        Ok(Step::Ask(Question { words, command, root, user, decide }))
    }
}

impl Question {
    /// It has a box to tick, since some clients accept an empty form without showing it.
    pub(crate) fn form(&self) -> Result<ElicitRequest> {
        let mut fields =
            json!({ "approve": { "type": "boolean", "title": "I approve", "default": false } });
        if self.user.is_none() {
            fields["name"] = json!({ "type": "string", "title": "Your name" });
        }
        let required: Vec<_> = fields.as_object().into_iter().flat_map(|it| it.keys()).collect();
        let words = self.words.as_deref().unwrap_or_default();
        let message = format!("{words}\n\nIn {}", self.root.display());
        let form = json!({
            "mode": "form",
            "message": redact(&message),
            "requestedSchema": { "type": "object", "properties": fields, "required": required },
        });
        serde_json::from_value(form)
            .map(ElicitRequest::new)
            .map_err(|cause| Error::new(Code::Internal, "cannot make a form").cause(cause))
    }

    /// Carries out the proposal if `answer` is a clear yes.
    pub(crate) fn answer(self, answer: Option<ElicitResult>) -> Result<Value> {
        let Some(answer) = answer.filter(|it| it.action != ElicitationAction::Cancel) else {
            return Err(self.unanswered());
        };
        let content = answer.content.unwrap_or_default();
        if answer.action != ElicitationAction::Accept || content["approve"] != true {
            return Err(Error::new(Code::NeedsPerson, "it was not approved").hint(format!(
                "do not ask again; if the person never saw the form, they can run `{}`",
                self.command()
            )));
        }
        let name = self.user.as_deref().or(content["name"].as_str()).unwrap_or_default();
        let _turn = WRITING.lock();
        (self.decide)(&Workspace::open(&self.root)?, name)
    }

    pub(crate) fn unanswered(&self) -> Error {
        Error::new(Code::NeedsPerson, "only a person can decide this, and none has answered")
            .hint(format!("ask them to run `{}` in a terminal", self.command()))
    }

    fn command(&self) -> String {
        let root = self.root.to_string_lossy();
        let words =
            ["pawl", "-C", &root].into_iter().chain(self.command.iter().map(String::as_str));
        shlex::try_join(words).unwrap_or_default()
    }
}
