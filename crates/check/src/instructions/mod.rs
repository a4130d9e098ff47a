//! Gate `instructions`: agents and compilers read what people see.

pub(crate) mod bidi;
pub(crate) mod characters;
pub(crate) mod orders;

use pawl_core::words::{contains_any, listed};
use pawl_index::paths;

/// Whether a coding agent takes orders from the file at `path`.
fn is_for_agents(path: &str) -> bool {
    const STEMS: &str = "agents agent claude gemini qwen codex warp crush conventions skill \
        copilot-instructions llms llms-full";
    const NAMES: &str = ".cursorrules .windsurfrules .clinerules .roorules .roomodes .goosehints \
        .rules .continuerules .augment-guidelines .mcp.json";
    const FOLDERS: &str = ".claude .cursor .windsurf .clinerules .roo .kilocode .continue .codex \
        .gemini .agents .agent .amazonq .kiro .junie .augment .trae .opencode .openhands .qwen \
        .aiassistant .factory .devin .claude-plugin";
    const PROSE_FOLDERS: &str = "skills prompts instructions agents chatmodes commands rules";
    let path = path.to_ascii_lowercase();
    let is_prose = listed("md mdx txt", paths::extension(&path));
    let is_below = |list| paths::folder(&path).split('/').any(|folder| listed(list, folder));
    listed(NAMES, paths::name(&path))
        || path.ends_with(".mdc")
        || is_below(FOLDERS)
        || is_prose
            && (listed(STEMS, paths::stem(&path))
                || is_below(PROSE_FOLDERS)
                || contains_any(&path, ".instructions. .prompt. .chatmode. .agent."))
}
