//! Reading specs. Whatever could be a promise is either read, refused or warned of.

mod mapping;
mod verification;

use pawl_index::{Index, paths};
use pawl_syntax::{Kind, Language, Node, Span};
use rayon::prelude::*;

use self::mapping::{Mapping, Reader, Result, slip_for};
use crate::keys::{self, FORMAT_VERSION};
use crate::yaml::Document;
use crate::{Approval, Cli, Goal, Problem, Review, Spec, Status, Verification};

pub const FOLDER: &str = ".pawl/specs";

/// Whether the file at `path`, which is below [`FOLDER`], must be a spec.
pub fn is_spec_path(path: &str) -> bool {
    pawl_core::words::listed("yaml yml", paths::extension(path))
}

/// Every spec of a snapshot, in order of path.
pub fn read_all(index: &Index) -> Vec<Result<Spec>> {
    let entries = index.snapshot().below(FOLDER).par_iter();
    entries
        .filter(|entry| is_spec_path(entry.path()))
        .map(|entry| Spec::read(index, entry.path()))
        .collect()
}

impl Spec {
    pub fn read(index: &Index, path: &str) -> Result<Self> {
        let file = index.file(path).ok_or_else(|| Problem {
            path: path.to_owned(),
            line: 1,
            message: "it is a link, and a check does not follow links".to_owned(),
            help: "put the spec itself there".to_owned(),
            span: Span::default(),
        })?;
        Self::parse(path, file.text())
    }

    /// Reads the text of the spec at `path`. Its spans are in `text` without a byte-order mark.
    pub fn parse(path: &str, text: &str) -> Result<Self> {
        let document = Document::parse(path, text.trim_start_matches('\u{feff}'), Language::Yaml)?;
        let root = document.root().ok_or_else(|| {
            document.problem(
                Span::default(),
                "it is empty",
                "write `task_id` and `local_goals`, or remove the file",
            )
        })?;
        let reader = Reader { document: &document, warnings: Default::default() };
        check_version(&reader, root)?;
        let top = reader.mapping(root, keys::SPEC)?;
        let goals = goals(&top)?;
        let id = top.text("task_id")?;
        if goals.is_empty() {
            let problem = reader.error(root, "it has no goals", "add `local_goals` or `endpoints`");
            id.as_ref().ok_or_else(|| problem.clone())?;
            reader.warnings.borrow_mut().push(problem);
        }
        Ok(Self {
            id: id.unwrap_or_else(|| paths::stem(path).to_owned()),
            path: path.to_owned(),
            summary: top.text("summary")?.unwrap_or_default(),
            status: status(&top)?,
            span: first_line(top.get("status").unwrap_or(root)),
            is_generated: root.get("generated").is_some_and(|it| it.label() == "true"),
            review: review(&top)?,
            approval: approval(&top)?,
            goals,
            warnings: reader.warnings.take(),
        })
    }
}

/// Comes first, since a newer format may have keys that this one would refuse.
fn check_version(reader: &Reader<'_>, root: Node<'_>) -> Result<()> {
    match root.get("format_version").filter(|it| it.label() != FORMAT_VERSION.to_string()) {
        Some(version) => {
            let message = format!(
                "it has format version {}, and this Pawl reads {FORMAT_VERSION}",
                version.label()
            );
            Err(reader.error(version, message, "upgrade Pawl"))
        }
        None => Ok(()),
    }
}

fn status(top: &Mapping<'_>) -> Result<Status> {
    let Some((node, status)) = top.get("status").zip(top.text("status")?) else {
        top.reader.warn(
            top.node,
            "it has no `status`, so it is a draft",
            "add `status: draft`, or approve it",
        );
        return Ok(Status::Draft);
    };
    match &*status.to_lowercase() {
        "draft" => Ok(Status::Draft),
        "active" | "approved" => Ok(Status::Active),
        "retired" => Ok(Status::Retired),
        _ => {
            let help = slip_for(&status, ["draft", "active", "retired"])
                .map_or("write `draft`, `active` or `retired`".to_owned(), |it| {
                    format!("did you mean `{it}`?")
                });
            Err(top.reader.error(node, format!("`{status}` is no status"), help))
        }
    }
}

fn review(top: &Mapping<'_>) -> Result<Review> {
    let Some(node) = top.get("reviewed").filter(|node| node.is(Kind::Map)) else {
        return Ok(Review::default());
    };
    let review = top.reader.mapping(node, keys::REVIEW)?;
    Ok(Review {
        approved: review.texts("approved_endpoints")?,
        skipped: review.texts("skipped_endpoints")?,
    })
}

fn approval(top: &Mapping<'_>) -> Result<Option<Approval>> {
    let Some(node) = top.get("approval") else { return Ok(None) };
    let approval = top.reader.mapping(node, keys::APPROVAL)?;
    Ok(Some(Approval {
        approved_by: approval.text("approved_by")?.unwrap_or_default(),
        approved_at: approval.text("approved_at")?.unwrap_or_default(),
        approved_commit: approval.text("approved_commit")?,
        hash: approval.text("hash")?,
    }))
}

fn goals(top: &Mapping<'_>) -> Result<Vec<Goal>> {
    let reader = top.reader;
    let mut goals: Vec<Goal> = Vec::new();
    for node in ["local_goals", "goals", "tasks"].into_iter().flat_map(|key| top.list(key)) {
        let goal = goal(reader, node, goals.len() + 1)?;
        if let Some(twin) = goals.iter().find(|it| it.id == goal.id) {
            reader.warn(
                node,
                format!("the goal on line {} is called `{}` too", twin.line, goal.id),
                "give each goal its own `id`",
            );
        }
        goals.push(goal);
    }
    for node in top.list("endpoints") {
        let http = verification::endpoint(reader, node)?;
        let description = node.get("description").map_or("", Node::label).to_owned();
        goals.push(new_goal(
            reader,
            node,
            http.endpoint.to_string(),
            description,
            vec![Verification::Http(Box::new(http))],
        ));
    }
    for node in top.list("global_verification") {
        let cli = Cli { command: reader.text(node)?.trim().to_owned(), ..Cli::default() };
        goals.push(new_goal(
            reader,
            node,
            cli.command.clone(),
            String::new(),
            vec![Verification::Cli(cli)],
        ));
    }
    Ok(goals)
}

fn goal<'d>(reader: &'d Reader<'d>, node: Node<'d>, number: usize) -> Result<Goal> {
    let numbered = || format!("L{number}");
    if node.is(Kind::String) {
        return Ok(new_goal(
            reader,
            node,
            numbered(),
            reader.text(node)?,
            vec![Verification::Waiting],
        ));
    }
    let goal = reader.mapping(node, keys::GOAL)?;
    let id = goal.text("id")?.unwrap_or_else(numbered);
    let description = goal.text("description")?.unwrap_or_else(|| id.clone());
    let written = goal.list("verification").into_iter();
    let mut verifications = written
        .map(|it| verification::read(reader, it, &description))
        .collect::<Result<Vec<_>>>()?;
    if !verifications.iter().any(|it| matches!(it, Verification::Http(_))) {
        verifications
            .extend(verification::of_blueprint(&goal.text("blueprint")?.unwrap_or_default()));
    }
    if verifications.is_empty() {
        verifications.push(Verification::Waiting);
    }
    Ok(new_goal(reader, node, id, description, verifications))
}

fn new_goal(
    reader: &Reader<'_>,
    node: Node<'_>,
    id: String,
    description: String,
    verifications: Vec<Verification>,
) -> Goal {
    let span = first_line(node);
    Goal { id, description, verifications, line: reader.document.line(span), span }
}

/// The part of `node` that a finding points at.
fn first_line(node: Node<'_>) -> Span {
    // The pairs inside an alias have the places of its anchor.
    let first = node.items().next().map(Node::span).filter(|&first| node.span().contains(first));
    first.unwrap_or(node.span())
}
