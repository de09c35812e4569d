//! The standard's four-round Feistel network, whose round function is PBKDF2.

use sha2::Sha256;
use zeroize::Zeroizing;

use super::{Secret, Set};

const ITERATIONS_PER_ROUND: u32 = 2500;

pub(super) fn encrypt(secret: &[u8], passphrase: &[u8], set: Set) -> Secret {
    feistel(secret, passphrase, set, [0, 1, 2, 3])
}

pub(super) fn decrypt(encrypted: &[u8], passphrase: &[u8], set: Set) -> Secret {
    feistel(encrypted, passphrase, set, [3, 2, 1, 0])
}

fn feistel(input: &[u8], passphrase: &[u8], set: Set, rounds: [u8; 4]) -> Secret {
    let salt_prefix = if set.extendable {
        vec![]
    } else {
        [b"shamir", &set.identifier.to_be_bytes()[..]].concat()
    };
    let mut halves = Zeroizing::new(input.to_vec());
    let (mut left, mut right) = halves.split_at_mut(input.len() / 2);
    let mut mask = Zeroizing::new(vec![0; left.len()]);
    for round in rounds {
        let password = Zeroizing::new([&[round], passphrase].concat());
        let salt = Zeroizing::new([&salt_prefix[..], right].concat());
        let iterations = ITERATIONS_PER_ROUND << set.exponent;
        pbkdf2::pbkdf2_hmac::<Sha256>(&password, &salt, iterations, &mut mask);
        left.iter_mut().zip(mask.iter()).for_each(|(byte, mask)| *byte ^= mask);
        (left, right) = (right, left);
    }
    Zeroizing::new([&*right, &*left].concat())
}
