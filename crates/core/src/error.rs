//! Why an operation gave no result.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What failed, why, and what to try.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Error {
    pub code: Code,
    pub message: String,
    pub cause: Option<String>,
    pub hint: Option<String>,
}

/// The kind of an [`Error`], for programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    /// The call names something that does not exist, or asks for something impossible.
    Usage,
    /// A file that people write cannot be read.
    InvalidFile,
    NoRepository,
    /// Only a person may do this, and none was there.
    NeedsPerson,
    Git,
    Io,
    /// A bug in Pawl.
    Internal,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), cause: None, hint: None }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Code::Usage, message)
    }

    /// A failure to `verb` the file at `path`.
    pub fn io(verb: &str, path: &std::path::Path, cause: impl fmt::Display) -> Self {
        Self::new(Code::Io, format!("cannot {verb} `{}`", path.display())).cause(cause)
    }

    /// A name that is not among `known`. The hint offers the nearest that is, else `otherwise`.
    pub fn unknown(what: &str, name: &str, known: &[impl AsRef<str>], otherwise: &str) -> Self {
        let hint = nearest(name, known.iter().map(AsRef::as_ref))
            .map_or_else(|| otherwise.to_owned(), |near| format!("did you mean `{near}`?"));
        Self::usage(format!("there is no {what} `{name}`")).hint(hint)
    }

    pub fn cause(self, cause: impl fmt::Display) -> Self {
        Self { cause: Some(cause.to_string()), ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.cause.iter().try_for_each(|cause| write!(f, ": {cause}"))?;
        self.hint.iter().try_for_each(|hint| write!(f, " ({hint})"))
    }
}

impl std::error::Error for Error {}

/// The candidate that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates.into_iter().map(|other| (strsim::jaro_winkler(name, other), other));
    let close = scored.filter(|(score, _)| *score >= 0.85);
    close.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1))).map(|(_, other)| other)
}
