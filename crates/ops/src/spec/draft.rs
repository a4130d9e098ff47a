//! `spec from-code` and `spec from-openapi`. Both only add: a new draft, or endpoints to a draft
//! that they made before.

use std::collections::BTreeMap;
use std::path::Path;

use pawl_core::{Error, Result};
use pawl_index::paths;
use pawl_spec::{Code, Endpoint, FOLDER, Http, Problem, Spec, Status, draft, openapi};
use schemars::JsonSchema;
use serde::Serialize;

use super::log::{Action, Log};
use super::{Shelf, edited};
use crate::{Workspace, files, routes};

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Drafted {
    pub specs: Vec<Draft>,
    /// How many endpoints a spec already has.
    pub covered: usize,
    /// What could not be drafted.
    pub warnings: Vec<String>,
    pub dry_run: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Draft {
    pub id: String,
    pub path: String,
    /// If not, the endpoints are added to a draft that was there.
    pub is_new: bool,
    pub endpoints: Vec<String>,
    /// The whole file.
    pub text: String,
}

/// Drafts the routes that no spec has, one spec for each source file.
pub fn from_code(workspace: &Workspace, dry_run: bool) -> Result<Drafted> {
    let drafted = workspace.read(|index| {
        let (shelf, table) = (Shelf::read(workspace, index)?, routes::in_code(index)?);
        let (code, is_ignored) = (Code::new(index, &table), pawl_check::ignored(index)?);
        let mut drafted = Drafted { dry_run, ..Drafted::default() };
        let uncovered = code.uncovered(endpoints(shelf.all()?));
        drafted.covered = code.served().count() - uncovered.len();
        let mut by_file: BTreeMap<_, Vec<Http>> = BTreeMap::new();
        for route in uncovered.into_iter().filter(|route| !is_ignored(&route.file)) {
            let (drafts, http) = (by_file.entry(&route.file).or_default(), draft::of_route(route));
            // Several apps may mount one router, each in its own way.
            if drafts.iter().all(|it| it.endpoint != http.endpoint) {
                drafts.push(http);
            }
        }
        for (file, new) in by_file {
            let stem = file.strip_suffix(paths::extension(file)).unwrap_or(file);
            let summary = format!("The routes of {file}");
            drafted.add(
                workspace,
                &shelf,
                &draft::slug(stem),
                &summary,
                "pawl spec from-code",
                &new,
            )?;
        }
        let unresolved = table.unresolved.iter().filter(|it| !is_ignored(&it.file));
        drafted
            .warnings
            .extend(unresolved.map(|it| format!("{}:{}: {}", it.file, it.line, it.cause)));
        Ok(drafted)
    })?;
    drafted.save(workspace)
}

/// Drafts the operations of an OpenAPI or Swagger document that no spec has.
pub fn from_openapi(
    workspace: &Workspace,
    file: &Path,
    id: Option<&str>,
    prefix: Option<&str>,
    dry_run: bool,
) -> Result<Drafted> {
    let text = files::read_text(&workspace.dir().join(file))?;
    let text = text.ok_or_else(|| Error::io("read", file, "there is no such file"))?;
    let drafted = workspace.read(|index| {
        let mut api = openapi::import(&file.to_string_lossy(), &text, prefix)?;
        let shelf = Shelf::read(workspace, index)?;
        let known: Vec<_> = endpoints(shelf.all()?).collect();
        let total = api.endpoints.len();
        api.endpoints.retain(|http| !known.iter().any(|it| it.is_like(&http.endpoint)));
        let warnings = api
            .warnings
            .iter()
            .map(|Problem { path, line, message, .. }| format!("{path}:{line}: {message}"));
        let mut drafted = Drafted {
            covered: total - api.endpoints.len(),
            warnings: warnings.collect(),
            dry_run,
            specs: Vec::new(),
        };
        if !api.endpoints.is_empty() {
            let id = draft::slug(id.unwrap_or(&api.title));
            drafted.add(
                workspace,
                &shelf,
                &id,
                &api.title,
                "pawl spec from-openapi",
                &api.endpoints,
            )?;
        }
        Ok(drafted)
    })?;
    drafted.save(workspace)
}

/// Those of retired specs too, since a person has let them go.
fn endpoints(specs: &[Spec]) -> impl Iterator<Item = &Endpoint> {
    specs.iter().flat_map(Spec::endpoints)
}

impl Drafted {
    /// Adding to an active spec would activate what nobody approved, so those get a draft beside them.
    fn add(
        &mut self,
        workspace: &Workspace,
        shelf: &Shelf,
        name: &str,
        summary: &str,
        command: &str,
        new: &[Http],
    ) -> Result<()> {
        const MAX_NAME: usize = 120;
        let name = if name.is_empty() {
            "api"
        } else {
            &name[name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME))..]
        };
        let path_of = |id: &str| format!("{FOLDER}/{id}.spec.yaml");
        let holder =
            |id: &str| shelf.specs.iter().find(|spec| spec.id == id || spec.path == path_of(id));
        let is_open = |id: &String| {
            self.specs.iter().all(|draft| draft.id != *id)
                && holder(id).is_none_or(|spec| {
                    spec.id == *id && spec.status == Status::Draft && spec.is_generated
                })
        };
        let mut ids =
            (1..).map(|turn| if turn == 1 { name.to_owned() } else { format!("{name}-{turn}") });
        let id = ids.find(is_open).unwrap_or_default();
        let (path, text) = match holder(&id) {
            Some(spec) => {
                let entries: Vec<_> = new.iter().map(draft::entry).collect();
                (
                    spec.path.clone(),
                    edited(workspace, &spec.path, |editor| editor.append("endpoints", &entries))?,
                )
            }
            None => (path_of(&id), draft::text(&id, summary, command, new)),
        };
        let endpoints = new.iter().map(|http| http.endpoint.to_string()).collect();
        self.specs.push(Draft { is_new: holder(&id).is_none(), id, path, endpoints, text });
        Ok(())
    }

    fn save(self, workspace: &Workspace) -> Result<Self> {
        if self.dry_run || self.specs.is_empty() {
            return Ok(self);
        }
        let mut log = Log::read(workspace)?;
        for draft in &self.specs {
            let spec = Spec::parse(&draft.path, &draft.text)?;
            // The baseline is the first draft, so that later entries show all that came after it.
            if draft.is_new {
                log.add(Action::Draft, &spec, None, false)?;
            }
        }
        self.specs
            .iter()
            .try_for_each(|draft| files::write(&workspace.root().join(&draft.path), &draft.text))?;
        log.save(workspace)?;
        Ok(self)
    }
}
