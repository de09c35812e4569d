//! Reading extended attributes.

use std::fs::File;
use std::io;

use tacita_platform::at::{self, Errno, Result};

use crate::entry::Extended;

/// For one entry, so that a listing's page stays small enough to read.
const MOST_BYTES: usize = 16 << 20;

pub(crate) fn of_open(file: &File) -> io::Result<Vec<Extended>> {
    read(fetch(|| at::flistxattr_query(file), |names| at::flistxattr(file, names)), |name| {
        fetch(|| at::fgetxattr_query(file, name), |value| at::fgetxattr(file, name, value))
    })
}

#[cfg(target_os = "linux")]
pub(super) fn of_path(path: &str) -> io::Result<Vec<Extended>> {
    read(fetch(|| at::listxattr_query(path), |names| at::listxattr(path, names)), |name| {
        fetch(|| at::getxattr_query(path, name), |value| at::getxattr(path, name, value))
    })
}

/// Sorted by name.
fn read(
    names: Result<Vec<u8>>,
    get: impl Fn(&[u8]) -> Result<Vec<u8>>,
) -> io::Result<Vec<Extended>> {
    let names = match names {
        Err(Errno::NOTSUP) => return Ok(Vec::new()),
        names => names?,
    };
    let (mut all, mut bytes) = (Vec::new(), 0);
    for name in names.split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
        let value = match get(name) {
            Err(Errno::NODATA) => continue,
            value => value?,
        };
        bytes += value.len();
        if bytes > MOST_BYTES {
            return Err(io::Error::other("its extended attributes are over 16 MiB"));
        }
        all.push(Extended { name: name.to_owned(), value });
    }
    all.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(all)
}

fn fetch(
    size: impl Fn() -> Result<usize>,
    fill: impl Fn(&mut [u8]) -> Result<usize>,
) -> Result<Vec<u8>> {
    loop {
        let mut buffer = vec![0; size()?];
        if buffer.is_empty() {
            return Ok(buffer);
        }
        match fill(&mut buffer) {
            // It grew between the two calls.
            Err(Errno::RANGE) => continue,
            length => buffer.truncate(length?),
        }
        return Ok(buffer);
    }
}
