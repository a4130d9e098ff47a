//! `spec`: machines draft, people approve, and the gate `contract` enforces.

pub mod approve;
pub mod draft;
pub mod inspect;
pub mod log;
pub mod review;

use std::path::Path;

use pawl_core::{Code as ErrorCode, Error, Result};
use pawl_index::Index;
use pawl_spec::{Code, Editor, FOLDER};
pub use pawl_spec::{Problem, Spec, Status, schema};

use crate::{Workspace, files, routes};

/// The work tree's specs.
pub(crate) struct Shelf {
    pub(crate) specs: Vec<Spec>,
    pub(crate) unreadable: Vec<Problem>,
}

impl Shelf {
    pub(crate) fn read(workspace: &Workspace, index: &Index) -> Result<Self> {
        let on_disk =
            std::fs::read_dir(workspace.root().join(FOLDER)).into_iter().flatten().flatten();
        let mut paths = on_disk.map(|entry| format!("{FOLDER}/{}", entry.file_name().display()));
        let is_hidden = |path: &String| {
            pawl_spec::is_spec_path(path)
                && index.snapshot().get(path).is_none()
                && index.snapshot().below(path).is_empty()
        };
        if let Some(path) = paths.find(is_hidden) {
            return Err(Error::new(
                ErrorCode::InvalidFile,
                format!("git ignores `{path}`, so no check sees it"),
            )
            .hint("specs are committed; take them out of `.gitignore`"));
        }
        let mut shelf = Self { specs: Vec::new(), unreadable: Vec::new() };
        for spec in pawl_spec::read_all(index) {
            match spec {
                Ok(spec) => shelf.specs.push(spec),
                Err(problem) => shelf.unreadable.push(problem),
            }
        }
        Ok(shelf)
    }

    /// Every spec, for work that would go wrong if one were left out.
    fn all(&self) -> Result<&[Spec]> {
        self.unreadable.first().map_or(Ok(&self.specs), |problem| Err(problem.clone().into()))
    }

    /// The spec that an id, a file's name or a path means.
    fn find(&self, workspace: &Workspace, name: &str) -> Result<&Spec> {
        let name = from_root(workspace, name);
        Spec::find(self.specs.iter(), &name).or_else(|error| self.all().and(Err(error)))
    }
}

/// `name` as a path from the root, if it is a file's path from where Pawl was started.
pub(crate) fn from_root(workspace: &Workspace, name: &str) -> String {
    let [file, root] =
        [&workspace.dir().join(name), workspace.root()].map(|path| path.canonicalize().ok());
    let inside = file
        .as_deref()
        .filter(|file| file.is_file())
        .zip(root)
        .and_then(|(file, root)| file.strip_prefix(root).ok());
    let path = inside.and_then(Path::to_str).map(|path| path.replace('\\', "/"));
    path.filter(|path| path.starts_with(FOLDER)).unwrap_or_else(|| name.to_owned())
}

/// Runs `work` on the specs and the code as they now are on disk.
fn with_code<T: Send>(
    workspace: &Workspace,
    work: impl FnOnce(&Shelf, &Code<'_>) -> Result<T> + Send,
) -> Result<T> {
    workspace.read(|index| {
        work(&Shelf::read(workspace, index)?, &Code::new(index, &routes::in_code(index)?))
    })
}

/// The text of the spec at `path`, with its byte-order mark and line ends.
fn text(workspace: &Workspace, path: &str) -> Result<String> {
    let file = workspace.root().join(path);
    let bytes = files::read(&file)?.ok_or_else(|| Error::io("read", &file, "it is gone"))?;
    String::from_utf8(bytes)
        .map_err(|_| Error::io("edit", &file, "it is not UTF-8").hint("save it as UTF-8"))
}

/// The text of the spec at `path` after `edit`. Nothing is written.
fn edited(
    workspace: &Workspace,
    path: &str,
    edit: impl FnOnce(&mut Editor<'_>) -> Result<()>,
) -> Result<String> {
    let mut editor = Editor::new(path, &text(workspace, path)?);
    edit(&mut editor)?;
    Ok(editor.finish())
}

fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}
