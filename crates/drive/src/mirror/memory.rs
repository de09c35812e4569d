//! An agent's memory at one moment, and the text of a restore point.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use zeroize::{Zeroize, ZeroizeOnDrop, Zeroizing};

/// The only files that the mirror reads or writes.
pub(super) const NAMES: [&str; 2] = ["MEMORY.md", "USER.md"];
/// Thousands of times what Hermes allows itself.
pub(super) const LARGEST_FILE: usize = 8 << 20;
/// JSON may take six bytes for one.
pub(super) const LARGEST_POINT: usize = NAMES.len() * 6 * LARGEST_FILE + 1024;

const FORMAT: u32 = 1;

/// The files in the order of [`NAMES`]. `None` is a file that does not exist.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Memory(pub(super) [Option<Bytes>; 2]);

/// Text where it can be, so that a person can read a point.
#[derive(Clone, PartialEq, Serialize, Deserialize, Zeroize, ZeroizeOnDrop)]
#[serde(untagged)]
pub(super) enum Bytes {
    Text(String),
    Other { base64: String },
}

/// Both names must be present, so that a slip in an edited point cannot pass for "remove the file".
#[derive(Serialize, Deserialize)]
struct Document {
    tacita_memory: u32,
    #[serde(rename = "MEMORY.md", deserialize_with = "Option::deserialize")]
    memory: Option<Bytes>,
    #[serde(rename = "USER.md", deserialize_with = "Option::deserialize")]
    user: Option<Bytes>,
}

impl Memory {
    pub(super) fn digest(&self) -> String {
        blake3::hash(&self.to_point()).to_string()
    }

    pub(super) fn to_point(&self) -> Zeroizing<Vec<u8>> {
        let [memory, user] = self.0.clone();
        let document = Document { tacita_memory: FORMAT, memory, user };
        let mut text = serde_json::to_vec_pretty(&document).expect("it holds only strings");
        text.push(b'\n');
        Zeroizing::new(text)
    }

    /// The error says why not, and quotes nothing.
    pub(super) fn from_point(bytes: &[u8]) -> Result<Self, String> {
        let (text, _, is_broken) = encoding_rs::UTF_8.decode(bytes);
        if is_broken {
            return Err("it is not Unicode text".to_owned());
        }
        let Document { tacita_memory, memory, user } = serde_json::from_str(&text)
            .map_err(|error| format!("line {} is not the JSON of one", error.line()))?;
        if tacita_memory != FORMAT {
            return Err(format!("it has format {tacita_memory}, which needs a newer Tacita"));
        }
        // Each content has one spelling, so that equal memories compare equal.
        let respell = |file: Option<Bytes>| match file.map(|it| it.decode()) {
            None => Ok(None),
            Some(Ok(bytes)) if bytes.len() <= LARGEST_FILE => Ok(Some(Bytes::of(&bytes))),
            Some(Ok(_)) => Err(format!("a file in it is over {} MiB", LARGEST_FILE >> 20)),
            Some(Err(_)) => Err("its base64 is broken".to_owned()),
        };
        Ok(Self([respell(memory)?, respell(user)?]))
    }
}

impl Bytes {
    pub(super) fn of(bytes: &[u8]) -> Self {
        match str::from_utf8(bytes) {
            Ok(text) => Self::Text(text.to_owned()),
            Err(_) => Self::Other { base64: STANDARD.encode(bytes) },
        }
    }

    pub(super) fn decode(&self) -> Result<Zeroizing<Vec<u8>>, base64::DecodeError> {
        match self {
            Self::Text(text) => Ok(text.as_bytes().to_vec()),
            Self::Other { base64 } => STANDARD.decode(base64),
        }
        .map(Zeroizing::new)
    }
}
