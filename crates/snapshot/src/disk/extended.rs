//! Reading extended attributes.

use std::fs::File;
use std::io;

use rustix::fs;
use rustix::io::{Errno, Result};

use crate::entry::Extended;

/// For one entry, so that a listing's page stays small enough to read.
const MOST_BYTES: usize = 16 << 20;

pub(crate) fn of_open(file: &File) -> io::Result<Vec<Extended>> {
    read(|names| fs::flistxattr(file, names), |name, value| fs::fgetxattr(file, name, value))
}

/// By name. `list` and `get` fill a buffer, or say how long it must be if it is empty.
pub(super) fn read(
    list: impl Fn(&mut [u8]) -> Result<usize>,
    get: impl Fn(&[u8], &mut [u8]) -> Result<usize>,
) -> io::Result<Vec<Extended>> {
    let names = match fetch(list) {
        Err(Errno::NOTSUP) => return Ok(Vec::new()),
        names => names?,
    };
    let (mut all, mut bytes) = (Vec::new(), 0);
    for name in names.split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
        let value = match fetch(|value| get(name, value)) {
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

fn fetch(call: impl Fn(&mut [u8]) -> Result<usize>) -> Result<Vec<u8>> {
    loop {
        let mut buffer = vec![0; call(&mut [])?];
        if buffer.is_empty() {
            return Ok(buffer);
        }
        match call(&mut buffer) {
            // It grew between the two calls.
            Err(Errno::RANGE) => continue,
            length => buffer.truncate(length?),
        }
        return Ok(buffer);
    }
}
