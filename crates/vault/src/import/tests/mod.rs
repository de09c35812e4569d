mod dotenv;
mod other_formats;
mod plain;

use super::{Format, ImportError, read};

const LETTERS_AND_DIGITS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

fn random(rng: &mut fastrand::Rng, alphabet: &str, length: usize) -> String {
    (0..length).map(|_| char::from(*rng.choice(alphabet.as_bytes()).unwrap())).collect()
}

/// Each variable as `NAME=value`.
fn assignments(file: impl AsRef<[u8]>, format: Format) -> Result<Vec<String>, ImportError> {
    let variables = read(file.as_ref(), format)?;
    Ok(variables
        .iter()
        .map(|v| format!("{}={}", v.name, str::from_utf8(&v.value).unwrap()))
        .collect())
}
