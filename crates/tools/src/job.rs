//! A tool, and the project that uses it.

use std::collections::BTreeMap;
use std::fmt;

use pawl_core::{Gate, ToolConfig};
use pawl_index::{Index, paths};

use crate::adapters::{TOOLS, custom};
use crate::{Folder, Tool};

#[derive(Clone)]
pub struct Job {
    pub tool: &'static Tool,
    /// The tool's name, or that of its entry in the configuration.
    pub name: String,
    pub gate: Gate,
    /// The project's folder, from the repository's root.
    pub folder: String,
    pub config: Option<ToolConfig>,
}

impl Job {
    /// The jobs of `gate` for `paths`, each with those of the paths that are in its project.
    ///
    /// A path belongs to the nearest project above it that uses the tool. An entry in `tools` with a
    /// command is a job of its own, and replaces a built-in tool of its name.
    pub fn find<'p>(
        index: &Index,
        gate: Gate,
        tools: &BTreeMap<String, ToolConfig>,
        paths: &[&'p str],
    ) -> Vec<(Self, Vec<&'p str>)> {
        let mut jobs = Vec::new();
        for &tool in TOOLS.iter().filter(|tool| tool.gate == gate) {
            let config = tools.get(tool.name);
            if config.is_some_and(|it| !it.enabled || it.run.is_some() && it.gate == Some(gate)) {
                continue;
            }
            let mut is_used = BTreeMap::new();
            let mut projects: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for &path in paths
                .iter()
                .filter(|path| gate == Gate::Tests || tool.reads(path) || tool.is_setting(path))
            {
                let uses = |folder: &&'p str| {
                    *is_used
                        .entry(*folder)
                        .or_insert_with(|| (tool.is_used)(&Folder { index, path: folder }))
                };
                if let Some(folder) = paths::folders(path)
                    .filter(|folder| !paths::is_fixture(&format!("{folder}/")))
                    .find(uses)
                {
                    projects.entry(folder).or_default().push(path);
                }
            }
            let job = |folder: &str| Self {
                tool,
                name: tool.name.to_owned(),
                gate,
                folder: folder.to_owned(),
                config: config.cloned(),
            };
            jobs.extend(projects.into_iter().map(|(folder, paths)| (job(folder), paths)));
        }
        for (name, config) in
            tools.iter().filter(|(_, it)| it.enabled && it.run.is_some() && it.gate == Some(gate))
        {
            let folder =
                config.dir.as_deref().and_then(|dir| paths::join("", dir)).unwrap_or_default();
            let is_wanted = custom::filter(config);
            let paths: Vec<_> = paths
                .iter()
                .copied()
                .filter(|path| paths::folders(path).any(|it| it == folder) && is_wanted(path))
                .collect();
            let job = Self {
                tool: custom::tool(config),
                name: name.clone(),
                gate,
                folder,
                config: Some(config.clone()),
            };
            jobs.extend((!paths.is_empty()).then_some((job, paths)));
        }
        jobs
    }

    /// Whether the project in `index` uses this tool too.
    pub fn applies_to(&self, index: &Index) -> bool {
        let exists = !index.snapshot().below(&self.folder).is_empty();
        exists && (self.tool.is_used)(&Folder { index, path: &self.folder })
    }
}

/// `` `ruff` ``, or `` `ruff` in `backend` ``.
impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.name)?;
        if self.folder.is_empty() { Ok(()) } else { write!(f, " in `{}`", self.folder) }
    }
}
