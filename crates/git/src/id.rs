//! Git's names for content.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};
use sha2::Sha256;

/// The hash function of a repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Format {
    Sha1,
    Sha256,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ObjectId {
    bytes: [u8; 32],
    format: Format,
}

impl Format {
    /// The id that git gives an object of `kind` with this content.
    pub(crate) fn hash(self, kind: &str, content: &[u8]) -> ObjectId {
        fn digest<D: Digest>(header: &str, content: &[u8], out: &mut [u8]) {
            let digest = D::new().chain_update(header).chain_update(content).finalize();
            out[..digest.len()].copy_from_slice(&digest);
        }
        let header = format!("{kind} {}\0", content.len());
        let mut bytes = [0; 32];
        match self {
            Self::Sha1 => digest::<Sha1>(&header, content, &mut bytes),
            Self::Sha256 => digest::<Sha256>(&header, content, &mut bytes),
        }
        ObjectId { bytes, format: self }
    }

    pub(crate) fn empty_tree(self) -> ObjectId {
        self.hash("tree", &[])
    }
}

impl ObjectId {
    /// Reads a full id. All zeros, which is how git writes "none" or "unknown", gives `None`.
    pub(crate) fn parse(hex: &[u8]) -> Option<Self> {
        let format = match hex.len() {
            40 => Format::Sha1,
            64 => Format::Sha256,
            _ => return None,
        };
        // Git writes only `0-9a-f`, and a listing has thousands of ids, so this has no branches.
        let digit = |byte: u8| (byte & 0xf) + 9 * (byte >> 6 & 1);
        let mut bytes = [0; 32];
        for (byte, pair) in bytes.iter_mut().zip(hex.chunks_exact(2)) {
            *byte = digit(pair[0]) << 4 | digit(pair[1]);
        }
        (bytes != [0; 32]).then_some(Self { bytes, format })
    }

    pub fn as_bytes(&self) -> &[u8] {
        match self.format {
            Format::Sha1 => &self.bytes[..20],
            Format::Sha256 => &self.bytes,
        }
    }

    /// Whether this is the id of a blob with `content`.
    pub(crate) fn names(self, content: &[u8]) -> bool {
        self.format.hash("blob", content) == self
    }
}

/// Hexadecimal. A precision, as in `{:.10}`, abbreviates it.
impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = self.as_bytes().iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
        f.pad(&digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect::<String>())
    }
}

impl fmt::Debug for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
