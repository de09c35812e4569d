//! An archive: one folder, laid out as a prefix such as `/usr/local` is.

use std::fs;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::contents::Contents;
use crate::{Result, VERSION};

/// 1980, as in a wheel. Nothing records who packed it or when, so the same files make the same bytes.
const MODIFIED: u64 = 315_532_800;

pub(crate) fn write(contents: &Contents<'_>, level: Compression, folder: &Path) -> Result<PathBuf> {
    let top = format!("tacita-{VERSION}-{}", contents.target);
    let path = folder.join(format!("{top}.tar.gz"));
    let mut archive = tar::Builder::new(GzEncoder::new(fs::File::create_new(&path)?, level));
    for (name, file) in contents.placed(&format!("{top}/bin"), &format!("{top}/share")) {
        let mut header = tar::Header::new_ustar();
        header.set_entry_type(tar::EntryType::Regular);
        header.set_size(file.bytes.len() as u64);
        header.set_mode(file.mode);
        header.set_mtime(MODIFIED);
        header.set_uid(0);
        header.set_gid(0);
        archive.append_data(&mut header, name, file.bytes.as_slice())?;
    }
    archive.into_inner()?.finish()?.sync_all()?;
    Ok(path)
}
