//! `hook agent`: what Pawl answers when a coding agent starts, acts, has acted, or wants to stop.
//!
//! Agents differ only in how they spell an [`Event`] and a [`Reply`], which is for the front end.

mod conversation;
mod guard;
mod protected;
mod shell;

use std::path::PathBuf;
use std::sync::Arc;

use pawl_core::{Code, Result, Status, Verdict};

use self::conversation::Conversation;
use crate::check::{self, Caller, Request};
use crate::{Workspace, brief};

/// How often in a row an agent is sent back.
pub const MAX_BLOCKS: u32 = 3;

#[derive(Clone, Debug)]
pub enum Event {
    Start,
    /// The agent is about to run these commands, or write these files.
    Before {
        commands: Vec<String>,
        paths: Vec<PathBuf>,
    },
    After,
    Stop,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    /// There is nothing to say.
    Proceed,
    /// The action must not happen, for this reason.
    Refuse(String),
    /// Words for the agent, which goes on.
    Inform(String),
    /// The agent must not stop yet.
    SendBack(String),
    /// Words for the person. The agent may go on, or stop.
    Warn(String),
}

/// Answers an event of the conversation `id`, whose agent works in `dir`.
///
/// A fault of Pawl's own neither holds the agent nor passes in silence, so this cannot fail.
pub fn answer(dir: &std::path::Path, id: &str, event: &Event) -> Reply {
    // The guard needs no repository, and must not wait for one.
    if let Event::Before { commands, paths } = event
        && let Some(reason) = guard::objection(dir, commands, paths)
    {
        return Reply::Refuse(reason);
    }
    match (Workspace::open(dir).and_then(|workspace| converse(&workspace, id, event)), event) {
        (Ok(reply), _) => reply,
        (Err(error), _) if error.code == Code::NoRepository => Reply::Proceed,
        (Err(_), Event::Start | Event::Before { .. }) => Reply::Proceed,
        (Err(error), Event::After) => Reply::Inform(format!(
            "Pawl could not check that edit: {}",
            crate::redact(&error.to_string())
        )),
        (Err(error), Event::Stop) => Reply::Warn(format!(
            "Pawl could not check this work, so it is NOT verified: {}",
            crate::redact(&error.to_string())
        )),
    }
}

fn converse(workspace: &Workspace, id: &str, event: &Event) -> Result<Reply> {
    let mut conversation = Conversation::open(workspace, id)?;
    // A conversation with no name cannot be resumed, so each start is that of a new one.
    if id.is_empty() && matches!(event, Event::Start) {
        conversation.forget();
    }
    let reply = match event {
        // Not every agent says when it starts, but none edits before it says so.
        Event::Start | Event::Before { .. } => {
            conversation.begin(workspace).map(|()| Reply::Proceed)?
        }
        Event::After => after_edit(&judge(workspace, &conversation, true)?, &mut conversation),
        Event::Stop => on_stop(&judge(workspace, &conversation, false)?, &mut conversation),
    };
    match (conversation.save(), reply) {
        // With no count, nothing would end the sending back.
        (Err(_), Reply::SendBack(words)) => Ok(Reply::Warn(words)),
        (_, reply) => Ok(reply),
    }
}

fn judge(workspace: &Workspace, conversation: &Conversation, fast: bool) -> Result<Verdict> {
    let request = Request { fast, ..Request::default() };
    check::since(workspace, &request, conversation.start(workspace), &Caller::agent(Arc::default()))
}

fn after_edit(verdict: &Verdict, conversation: &mut Conversation) -> Reply {
    let mut news = verdict.clone();
    news.findings.retain(|it| !conversation.state.heard.contains(&it.id));
    news.unverified.retain(|it| !conversation.state.heard.contains(&it.id));
    // What was mended is forgotten, so that it is news if it comes back. So is what did not fit.
    let (words, told) = brief::of(&news);
    let present: Vec<_> = verdict
        .findings
        .iter()
        .map(|it| it.id)
        .chain(verdict.unverified.iter().map(|it| it.id))
        .collect();
    conversation.state.heard.retain(|id| present.contains(id));
    conversation.state.heard.extend(&told);
    if told.is_empty() {
        Reply::Proceed
    } else {
        Reply::Inform(format!("Pawl found this in your change so far:\n\n{words}"))
    }
}

fn on_stop(verdict: &Verdict, conversation: &mut Conversation) -> Reply {
    let state = &mut conversation.state;
    let mut blocking = verdict.clone();
    blocking.findings.retain(|it| it.blocks(false));
    let (words, _) = brief::of(&blocking);
    let blocks = std::mem::take(&mut state.blocks);
    match verdict.verdict {
        Status::Fail if blocks < MAX_BLOCKS && state.let_go.as_ref() != Some(&verdict.head) => {
            state.blocks = blocks + 1;
            Reply::SendBack(format!(
                "The work is not done: it fails Pawl's check (attempt {} of {MAX_BLOCKS}).\n\n{words}\n\n\
                 Mend the cause, and do not weaken a test or a check. If a finding is wrong, or you \
                 cannot mend it, tell the person so plainly: only they can allow it.",
                state.blocks,
            ))
        }
        Status::Fail => {
            state.let_go = Some(verdict.head.clone());
            Reply::Warn(format!(
                "Pawl: this work does NOT pass, and the agent did not mend it.\n\n{words}"
            ))
        }
        Status::Unverified => Reply::Warn(format!("Pawl: this work is NOT verified.\n\n{words}")),
        Status::Pass | Status::Skipped => match &verdict.allowed[..] {
            [] => Reply::Proceed,
            allowed => {
                let lines = allowed.iter().map(|it| {
                    format!(
                        "\n- {} ({}: {})",
                        it.allowance.message, it.allowance.approved_by, it.allowance.reason
                    )
                });
                Reply::Warn(format!(
                    "Pawl: this work passes only because these were allowed:{}",
                    lines.collect::<String>()
                ))
            }
        },
    }
}
