//! Which language a file is in, and which parser reads it.

use serde::{Deserialize, Serialize};

use crate::{TooDeep, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Language {
    Python,
    /// With JSX, as a module or a script.
    JavaScript,
    TypeScript,
    /// A `.d.ts` file, where nothing needs a body.
    Declarations,
    Tsx,
    Go,
    Rust,
    Json,
    /// JSON with comments and trailing commas.
    Jsonc,
    Yaml,
    Toml,
    Ini,
}

impl Language {
    /// The language of the file at `path`, going by its name.
    pub fn of(path: &str) -> Option<Self> {
        let path = path.to_ascii_lowercase();
        let name = path.rsplit('/').next()?;
        match name {
            ".eslintrc" | ".babelrc" | ".swcrc" | ".jshintrc" => return Some(Self::Jsonc),
            ".nycrc" | ".c8rc" => return Some(Self::Json),
            ".flake8" | ".coveragerc" | ".pylintrc" | "pylintrc" => return Some(Self::Ini),
            "pipfile" => return Some(Self::Toml),
            _ => {}
        }
        let (stem, extension) = name.rsplit_once('.')?;
        Some(match extension {
            "py" | "pyi" => Self::Python,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "ts" | "mts" | "cts" if stem.ends_with(".d") || stem.contains(".d.") => {
                Self::Declarations
            }
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "go" => Self::Go,
            "rs" => Self::Rust,
            "json" if allows_comments(&path, stem) => Self::Jsonc,
            "json" | "webmanifest" => Self::Json,
            "jsonc" | "code-workspace" | "code-snippets" => Self::Jsonc,
            "yaml" | "yml" => Self::Yaml,
            "toml" => Self::Toml,
            "ini" | "cfg" => Self::Ini,
            _ => return None,
        })
    }

    /// Whether this is JavaScript or any kind of TypeScript.
    pub fn is_script(self) -> bool {
        matches!(self, Self::JavaScript | Self::TypeScript | Self::Declarations | Self::Tsx)
    }

    /// Whether this is a programming language, and not a data format.
    pub fn is_code(self) -> bool {
        self.is_script() || matches!(self, Self::Python | Self::Go | Self::Rust)
    }

    pub(crate) fn parse(self, text: &str) -> Result<Tree, TooDeep> {
        match self {
            Self::Go => crate::go::parse(text),
            Self::Rust => crate::rust::parse(text),
            Self::Python => crate::python::parse(text),
            Self::JavaScript | Self::TypeScript | Self::Declarations | Self::Tsx => {
                crate::javascript::parse(self, text)
            }
            Self::Json | Self::Jsonc | Self::Yaml | Self::Toml | Self::Ini => {
                crate::data::parse(self, text)
            }
        }
    }
}

/// Whether the tool that reads this `.json` file accepts comments and trailing commas.
fn allows_comments(path: &str, stem: &str) -> bool {
    const NAMES: &str = "tsconfig jsconfig tslint tsdoc typedoc api-extractor devcontainer deno \
        turbo biome nx project rush angular eslintrc oxlintrc oxfmtrc babelrc babel swcrc jshintrc \
        mocharc markdownlint cspell dprint knip renovate renovaterc wrangler pyrightconfig \
        appsettings launchsettings global language-configuration color-theme opencode firebase";
    const FOLDERS: &str = ".vscode vscode .codesandbox .devcontainer .zed .cursor .gemini .rush tsconfig tsconfigs \
        typescript-config config-typescript snippets";
    let listed = |list: &str, word: &str| list.split(' ').any(|entry| entry == word);
    stem.contains("tsconfig")
        || stem.split('.').any(|part| listed(NAMES, part))
        || path.split('/').any(|folder| listed(FOLDERS, folder))
}
