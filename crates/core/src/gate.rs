//! The kinds of scrutiny.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Error;

macro_rules! gates {
    ($($variant:ident = $name:literal: $summary:literal,)*) => {
        /// One kind of scrutiny. Gates are listed in the order in which their findings are best fixed.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, JsonSchema)]
        pub enum Gate {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Gate {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary,)* }
            }
        }
    };
}

gates! {
    Syntax = "syntax": "Files still parse.",
    Secrets = "secrets": "No credential enters the repository.",
    Imports = "imports": "Whatever is imported exists and is declared.",
    Packages = "packages": "A new dependency is the package that was meant.",
    Tamper = "tamper": "Tests and checks are as strong as before.",
    Stubs = "stubs": "No placeholder stands in for working code.",
    Api = "api": "Routes stay served, guarded and as their clients know them.",
    Contract = "contract": "Code keeps what its specs promise.",
    Migrations = "migrations": "Migrations keep data and history.",
    Privacy = "privacy": "Credentials and personal data stay out of logs.",
    Instructions = "instructions": "Agents and compilers read what people see.",
    Patterns = "patterns": "The repository's own structural rules match nothing new.",
    Complexity = "complexity": "No function grows past what a reader can follow.",
    Build = "build": "The project compiles.",
    Types = "types": "The project's type checker finds nothing new.",
    Tests = "tests": "What passed still passes.",
    Proof = "proof": "No failure hides behind a change to the tests.",
    Goals = "goals": "The specs' commands and requests give what is promised.",
    Coverage = "coverage": "Tests run the lines that changed.",
    Lint = "lint": "The project's linters find nothing new.",
    Format = "format": "Changed files are formatted.",
    Sast = "sast": "The project's security rules match nothing new.",
    DeadCode = "dead-code": "Nothing is newly unused.",
    Vulnerabilities = "vulnerabilities": "No new dependency has a known vulnerability.",
}

impl Gate {
    /// Whether the gate runs no program. Those that do are listed last.
    pub fn is_built_in(self) -> bool {
        self < Self::Build
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Gate {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|gate| gate.name() == name.trim()).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|gate| gate.name()).collect();
            Error::unknown("gate", name, &names, &format!("the gates are {}", names.join(", ")))
        })
    }
}
