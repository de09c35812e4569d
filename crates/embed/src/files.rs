//! The model's files, and their checksums.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::EmbedError;

/// Where the model is on Hugging Face.
pub const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";

/// All that [`Model::load`](crate::Model::load) needs.
pub const FILES: [ModelFile; 2] = [VOCABULARY, WEIGHTS];

pub(crate) const VOCABULARY: ModelFile = ModelFile {
    path: "vocab.txt",
    size: 231_508,
    sha256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
};

/// In 8 bits, which recall as well as 32 in a quarter of the memory.
pub(crate) const WEIGHTS: ModelFile = ModelFile {
    path: "onnx/model_quantized.onnx",
    size: 22_972_370,
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};

/// One file of the model.
#[derive(Clone, Copy)]
pub struct ModelFile {
    /// Within [`REPOSITORY`].
    pub path: &'static str,
    /// In bytes.
    pub size: u64,
    sha256: &'static str,
}

impl ModelFile {
    /// The last part of its path.
    pub fn name(&self) -> &'static str {
        self.path.rsplit_once('/').map_or(self.path, |(_, name)| name)
    }

    /// Its bytes from a folder, which may be flat or laid out as the repository is.
    pub fn read_in(&self, folder: &Path) -> Result<Vec<u8>, EmbedError> {
        let flat = folder.join(self.name());
        let path = if flat.exists() { flat } else { folder.join(self.path) };
        self.read(File::open(path).map_err(|cause| self.unreadable(cause))?)
    }

    /// Its bytes, if they are what `source` gives. A source without end is cut off.
    pub fn read(&self, source: impl Read) -> Result<Vec<u8>, EmbedError> {
        let mut bytes = Vec::with_capacity(self.size as usize);
        source
            .take(self.size + 1)
            .read_to_end(&mut bytes)
            .map_err(|cause| self.unreadable(cause))?;
        if hex::encode(Sha256::digest(&bytes)) != self.sha256 {
            return Err(EmbedError::WrongChecksum { name: self.name() });
        }
        Ok(bytes)
    }

    fn unreadable(&self, cause: std::io::Error) -> EmbedError {
        EmbedError::Unreadable { name: self.name(), cause }
    }
}
