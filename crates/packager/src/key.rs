//! The file that holds the release key's seed, in hex.

use std::fs;
use std::io::Write;
use std::path::Path;

use tacita_core::{PrivateKeys, PublisherSeed};
use tacita_platform::file;
use zeroize::Zeroizing;

use crate::{Result, cannot};

pub(crate) fn create(path: &Path) -> Result {
    let text = Zeroizing::new(hex::encode(PublisherSeed::random()?.expose()));
    file::create_private(path)
        .and_then(|mut file| writeln!(file, "{}", *text).and_then(|()| file.sync_all()))
        .map_err(cannot("create", path))?;
    Ok(())
}

pub(crate) fn read(path: &Path) -> Result<PrivateKeys> {
    let text = Zeroizing::new(fs::read(path).map_err(cannot("read", path))?);
    let mut seed = Zeroizing::new([0; 32]);
    hex::decode_to_slice(text.trim_ascii(), &mut *seed).map_err(|_| {
        format!("{} is no release key: `cargo xtask release-key FILE` makes one", path.display())
    })?;
    Ok(PublisherSeed::from_bytes(&seed).keys())
}
