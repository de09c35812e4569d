//! Names and paths, to and from what other systems can read.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf, Prefix};

const DEVICES: [&str; 6] = ["AUX", "CON", "CONIN$", "CONOUT$", "NUL", "PRN"];

/// Bytes that are not UTF-8 become U+FFFD.
pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> OsString {
    String::from_utf8_lossy(&bytes.into()).into_owned().into()
}

/// False for what Windows would take as a path, a stream, a device or another name.
pub fn is_usable(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_uppercase();
    let stem = name.split('.').next().unwrap_or_default().trim_end_matches(' ');
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    let is_port = port.is_some_and(|it| it.chars().count() == 1 && it.contains(char::is_numeric));
    !(name.is_empty()
        || name.ends_with(['.', ' '])
        || name.contains(|c| c < ' ' || r#"<>:"/\|?*"#.contains(c))
        || DEVICES.contains(&stem)
        || is_port)
}

/// Joins with `/`, as stored paths are.
pub fn join(folder: &Path, name: &OsStr) -> PathBuf {
    let mut path = folder.as_os_str().to_owned();
    if !path.is_empty() {
        path.push("/");
    }
    path.push(name);
    path.into()
}

/// In any case, and with or without the `\\?\` that a real path begins with.
pub fn lies_in(path: &Path, folder: &Path) -> bool {
    folded(path).starts_with(&folded(folder))
}

fn folded(path: &Path) -> Vec<String> {
    let plain = |part: Component<'_>| match part {
        Component::Prefix(prefix) => match prefix.kind() {
            Prefix::Disk(letter) | Prefix::VerbatimDisk(letter) => format!("{}:", letter as char),
            Prefix::UNC(host, share) | Prefix::VerbatimUNC(host, share) => {
                format!(r"\\{}\{}", host.display(), share.display())
            }
            _ => prefix.as_os_str().display().to_string(),
        },
        other => other.as_os_str().display().to_string(),
    };
    path.components().map(|part| plain(part).to_uppercase()).collect()
}
