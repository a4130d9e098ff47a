//! Which language a file is in, and which parser reads it.

use serde::{Deserialize, Serialize};

use crate::builder::Builder;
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
        let name = path.rsplit('/').next()?;
        let (stem, extension) = name.rsplit_once('.')?;
        Some(match extension {
            "py" | "pyi" => Self::Python,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "ts" | "mts" | "cts" if stem.ends_with(".d") => Self::Declarations,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "go" => Self::Go,
            "rs" => Self::Rust,
            "json" => Self::Json,
            "jsonc" => Self::Jsonc,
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
            _ => Builder::new(self, text, "").finish(),
        }
    }
}
