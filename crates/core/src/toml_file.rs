//! Reading the TOML files that people write.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::de::{DeTable, Deserializer};

use crate::{Code, Error, Result};

/// The newest format of every such file. A file that names no version has the first.
const VERSION: u32 = 1;

/// Reads the file at `path`, or says at which line and why it cannot.
pub fn parse_toml<T: DeserializeOwned>(path: &str, text: &str) -> Result<T> {
    let invalid = |offset: usize| {
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Error::new(Code::InvalidFile, format!("cannot read `{path}:{line}`"))
    };
    let refused = |error: toml::de::Error| {
        let offset = error.span().map_or(0, |span| span.start);
        invalid(offset).cause(error.message()).hint("mend or remove that line")
    };

    let mut table = DeTable::parse(text).map_err(refused)?;
    if let Some(version) = table.get_mut().remove("version") {
        let offset = version.span().start;
        let version = u32::deserialize(toml::de::ValueDeserializer::from(version));
        let version = version.map_err(refused)?;
        if version != VERSION {
            return Err(invalid(offset)
                .cause(format!("it has format version {version}, and this Pawl reads {VERSION}"))
                .hint("upgrade Pawl"));
        }
    }
    T::deserialize(Deserializer::from(table)).map_err(refused)
}
