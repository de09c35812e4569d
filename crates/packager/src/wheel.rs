//! A wheel with no Python in it: pip puts the binary itself among an environment's programs.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::Compression;
use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use crate::contents::{Contents, File};
use crate::{Result, VERSION};

/// The minor number of the oldest glibc that Rust builds for.
const OLDEST_GLIBC: u32 = 17;

/// `None` for a target that pip has no name for.
pub(crate) fn write(
    contents: &Contents<'_>,
    level: Compression,
    folder: &Path,
) -> Result<Option<PathBuf>> {
    let Some(platform) = platform(contents) else { return Ok(None) };
    let version = VERSION.replace('-', ".");
    let (name, tag) = (format!("tacita-{version}"), format!("py3-none-{platform}"));

    let about = [
        File::plain("METADATA", format!(include_str!("wheel.metadata"), version = version)),
        File::plain(
            "WHEEL",
            format!(
                "Wheel-Version: 1.0\nGenerator: tacita-packager\nRoot-Is-Purelib: false\nTag: {tag}\n"
            ),
        ),
    ];
    let mut files =
        contents.placed(&format!("{name}.data/scripts"), &format!("{name}.data/data/share"));
    files.extend(about.iter().map(|file| (format!("{name}.dist-info/{}", file.name), file)));
    let record = record(format!("{name}.dist-info/RECORD"), &files);
    files.push((record.name.clone(), &record));

    let path = folder.join(format!("{name}-{tag}.whl"));
    let mut wheel = ZipWriter::new(fs::File::create_new(&path)?);
    for (name, file) in files {
        wheel.start_file(name, options(level).unix_permissions(file.mode))?;
        wheel.write_all(&file.bytes)?;
    }
    wheel.finish()?.sync_all()?;
    Ok(Some(path))
}

fn options(level: Compression) -> SimpleFileOptions {
    let options =
        SimpleFileOptions::default().system(System::Unix).last_modified_time(DateTime::default());
    match level.level() {
        0 => options.compression_method(CompressionMethod::Stored),
        level => options
            .compression_method(CompressionMethod::Deflated)
            .compression_level(Some(level.into())),
    }
}

/// Lists each file with its hash, and last itself with none.
fn record(name: String, files: &[(String, &File)]) -> File {
    let rows = files.iter().map(|(path, File { bytes, .. })| {
        format!("{path},sha256={},{}\n", URL_SAFE_NO_PAD.encode(Sha256::digest(bytes)), bytes.len())
    });
    let text: String = rows.chain([format!("{name},,\n")]).collect();
    File::plain(name, text)
}

fn platform(contents: &Contents<'_>) -> Option<String> {
    Some(match contents.target.split_once('-')? {
        (processor @ ("x86_64" | "aarch64"), "unknown-linux-gnu") => {
            format!("manylinux_2_{}_{processor}", glibc_needed(&contents.binary.bytes))
        }
        (processor @ ("x86_64" | "aarch64"), "unknown-linux-musl") => {
            format!("musllinux_1_2_{processor}")
        }
        ("aarch64", "apple-darwin") => "macosx_11_0_arm64".to_owned(),
        ("x86_64", "apple-darwin") => "macosx_10_12_x86_64".to_owned(),
        ("aarch64", "pc-windows-msvc") => "win_arm64".to_owned(),
        ("x86_64", "pc-windows-msvc") => "win_amd64".to_owned(),
        _ => return None,
    })
}

/// The newest symbol version that the binary names, so that pip refuses it where it would not start.
fn glibc_needed(binary: &[u8]) -> u32 {
    const PREFIX: &[u8] = b"\0GLIBC_2.";
    let minors = memchr::memmem::find_iter(binary, PREFIX).filter_map(|at| {
        let digits = binary[at + PREFIX.len()..].split(|byte| !byte.is_ascii_digit()).next()?;
        str::from_utf8(digits).ok()?.parse().ok()
    });
    minors.fold(OLDEST_GLIBC, u32::max)
}
