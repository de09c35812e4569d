//! The ways in which a value can be written.

use std::fmt;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use zeroize::Zeroizing;

/// How a secret was written where it was found. It follows the `|` in a placeholder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Form {
    /// The whole value, byte for byte.
    Plain,
    /// Base64 in either alphabet, alone or among other bytes.
    Base64,
    /// Hexadecimal digits, with or without separators, or a dump.
    Hex,
    /// Percent-encoded.
    Url,
    /// With backslash escapes, as in JSON or Python's `repr`.
    Json,
    /// With HTML or XML entities.
    Html,
    /// Quoted for a shell.
    Shell,
    /// UTF-16 in either byte order.
    Utf16,
    /// Broken up by line wraps or colour codes.
    Wrapped,
    /// Some of the value.
    Part,
    /// The password inside a URL or a connection string.
    Password,
    /// The path of a file that holds the value. Scrubbing never gives this form.
    File,
}

impl Form {
    pub(crate) const ALL: [Self; 12] = [
        Self::Plain,
        Self::Base64,
        Self::Hex,
        Self::Url,
        Self::Json,
        Self::Html,
        Self::Shell,
        Self::Utf16,
        Self::Wrapped,
        Self::Part,
        Self::Password,
        Self::File,
    ];

    /// Writes `value` in this form, or gives `None` if the form has no single right spelling for it.
    pub fn encode(self, value: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
        match self {
            Self::Plain => Some(Zeroizing::new(value.to_vec())),
            Self::Base64 => Some(Zeroizing::new(STANDARD.encode(value).into_bytes())),
            Self::Hex => Some(escape(value, |byte, out| out.extend(hex_digits(byte)))),
            Self::Url => Some(escape(value, percent)),
            Self::Json => str::from_utf8(value).is_ok().then(|| escape(value, backslash)),
            Self::Html => Some(escape(value, entity)),
            Self::Password => {
                crate::values::password(value).map(|password| Zeroizing::new(password.to_vec()))
            }
            Self::Shell | Self::Utf16 | Self::Wrapped | Self::Part | Self::File => None,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Base64 => "base64",
            Self::Hex => "hex",
            Self::Url => "url",
            Self::Json => "json",
            Self::Html => "html",
            Self::Shell => "shell",
            Self::Utf16 => "utf16",
            Self::Wrapped => "wrapped",
            Self::Part => "part",
            Self::Password => "password",
            Self::File => "file",
        }
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

fn escape(value: &[u8], write: impl Fn(u8, &mut Vec<u8>)) -> Zeroizing<Vec<u8>> {
    // Room for the longest escape, since growing would leave a copy behind.
    let mut out = Zeroizing::new(Vec::with_capacity(value.len() * 6));
    value.iter().for_each(|&byte| write(byte, &mut out));
    out
}

pub(crate) fn hex_digits(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 15].map(|nibble| b"0123456789abcdef"[usize::from(nibble)])
}

fn percent(byte: u8, out: &mut Vec<u8>) {
    if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
        out.push(byte);
    } else {
        out.push(b'%');
        out.extend(hex_digits(byte).map(|digit| digit.to_ascii_uppercase()));
    }
}

fn backslash(byte: u8, out: &mut Vec<u8>) {
    match byte {
        b'"' | b'\\' => out.extend([b'\\', byte]),
        b'\n' => out.extend(b"\\n"),
        b'\r' => out.extend(b"\\r"),
        b'\t' => out.extend(b"\\t"),
        0x08 => out.extend(b"\\b"),
        0x0c => out.extend(b"\\f"),
        ..0x20 => out.extend(b"\\u00".iter().copied().chain(hex_digits(byte))),
        _ => out.push(byte),
    }
}

fn entity(byte: u8, out: &mut Vec<u8>) {
    match byte {
        b'&' => out.extend(b"&amp;"),
        b'<' => out.extend(b"&lt;"),
        b'>' => out.extend(b"&gt;"),
        b'"' => out.extend(b"&quot;"),
        b'\'' => out.extend(b"&#x27;"),
        _ => out.push(byte),
    }
}
