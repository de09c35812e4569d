//! Writes secrets as a `.env` file that the importer, python-dotenv and most shells read back.

use zeroize::Zeroizing;

use crate::{Label, State, VaultError};

/// One line for each secret, under its bare name.
pub fn to_dotenv<'a>(
    secrets: impl Iterator<Item = (&'a Label, &'a State)>,
) -> Result<Zeroizing<Vec<u8>>, VaultError> {
    let mut file = Zeroizing::new(String::new());
    for (label, state) in secrets {
        let value =
            str::from_utf8(state.value.expose()).map_err(|_| VaultError::NotText(label.clone()))?;
        file.push_str(label.name.as_str());
        file.push('=');
        quote(value, &mut file);
        file.push('\n');
    }
    Ok(Zeroizing::new(std::mem::take(&mut *file).into_bytes()))
}

fn quote(value: &str, file: &mut String) {
    // Every reader agrees on single quotes, as long as nothing in them needs an escape.
    if !value.contains(['\'', '\\', '\r']) {
        file.extend(["'", value, "'"]);
        return;
    }
    file.push('"');
    for character in value.chars() {
        match character {
            '"' | '\\' => file.extend(['\\', character]),
            '\r' => file.push_str("\\r"),
            _ => file.push(character),
        }
    }
    file.push('"');
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn an_export_imports_unchanged(value in "[ -~\t\r\n\u{e9}\u{2028}'\"\\\\]{0,24}") {
            let state = State { value: value.clone().into_bytes().into(), masked: true, hosts: vec![], placements: vec![], ask: false, source: None };
            let file = to_dotenv([(&"K".parse().unwrap(), &state)].into_iter()).unwrap();
            let read = crate::import::dotenv(&file).unwrap();
            prop_assert_eq!(read.len(), 1);
            prop_assert_eq!(read[0].value.as_slice(), value.as_bytes());
        }
    }
}
