//! Turns a file's bytes into text, in the encodings that Hermes accepts for `.env`.

use encoding_rs::Encoding;
use zeroize::Zeroizing;

use super::{ImportError, MAX_FILE};

/// Returns the text without its byte order mark, and with every line ending in LF.
pub(super) fn decode(bytes: &[u8]) -> Result<Zeroizing<String>, ImportError> {
    if bytes.len() as u64 > MAX_FILE {
        return Err(ImportError::TooLarge);
    }
    let decoded = match Encoding::for_bom(bytes) {
        Some((encoding, mark)) => encoding
            .decode_without_bom_handling_and_without_replacement(&bytes[mark..])
            .ok_or(ImportError::NotText)?,
        None => str::from_utf8(bytes)
            .map_or_else(|_| encoding_rs::mem::decode_latin1(bytes), Into::into),
    };
    let decoded = Zeroizing::new(decoded.into_owned());
    if decoded.contains('\0') {
        return Err(ImportError::NotText);
    }
    Ok(with_lf_line_ends(&decoded))
}

fn with_lf_line_ends(text: &str) -> Zeroizing<String> {
    // Sized at once, because a buffer that grows leaves copies behind that nothing wipes.
    let mut result = Zeroizing::new(String::with_capacity(text.len()));
    let mut rest = text;
    while let Some((line, after)) = rest.split_once('\r') {
        result.push_str(line);
        result.push('\n');
        rest = after.strip_prefix('\n').unwrap_or(after);
    }
    result.push_str(rest);
    result
}
