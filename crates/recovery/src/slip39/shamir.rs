//! Shamir's scheme over GF(256), byte by byte, with the digest by which SLIP-39 notices a wrong share.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use zeroize::Zeroizing;

use super::Secret;
use crate::RecoveryError;

const SECRET_X: u8 = 255;
const DIGEST_X: u8 = 254;
const DIGEST_LENGTH: usize = 4;

/// The value at `x` of one polynomial for each byte of the secret.
#[derive(Clone)]
pub(super) struct Point {
    pub(super) x: u8,
    pub(super) y: Secret,
}

pub(super) fn split(secret: &[u8], threshold: u8, count: u8) -> Result<Vec<Point>, RecoveryError> {
    let mut fixed = vec![Point { x: SECRET_X, y: Zeroizing::new(secret.to_vec()) }];
    if threshold > 1 {
        let mut y = random(secret.len())?;
        let (digest, key) = y.split_at_mut(DIGEST_LENGTH);
        digest.copy_from_slice(&mac(key, secret).finalize().as_bytes()[..DIGEST_LENGTH]);
        fixed.push(Point { x: DIGEST_X, y });
        for x in 0..threshold - 2 {
            fixed.push(Point { x, y: random(secret.len())? });
        }
    }
    Ok((0..count).map(|x| Point { x, y: interpolate(&fixed, x) }).collect())
}

/// `points` are at least `threshold`, of one length, and differ in `x`. All take part, so a wrong one is noticed.
pub(super) fn recover(points: &[Point], threshold: u8) -> Result<Secret, RecoveryError> {
    let secret = interpolate(points, SECRET_X);
    let holds = if threshold == 1 {
        points.iter().all(|point| same(&point.y, &secret))
    } else {
        let y = interpolate(points, DIGEST_X);
        let (digest, key) = y.split_at(DIGEST_LENGTH);
        mac(key, &secret).verify_truncated_left(digest).is_ok()
    };
    holds.then_some(secret).ok_or(RecoveryError::Digest)
}

/// Compares values of one length without stopping at the first difference.
pub(super) fn same(a: &[u8], b: &[u8]) -> bool {
    a.iter().zip(b).fold(0, |difference, (a, b)| difference | (a ^ b)) == 0
}

/// Lagrange's formula. The weights depend on the indexes alone, which are public.
fn interpolate(points: &[Point], x: u8) -> Secret {
    let mut sum = Zeroizing::new(vec![0; points[0].y.len()]);
    for point in points {
        let others = points.iter().filter(|other| other.x != point.x);
        let weight = others.fold(1, |weight, other| {
            multiply(weight, multiply(x ^ other.x, invert(point.x ^ other.x)))
        });
        sum.iter_mut().zip(point.y.iter()).for_each(|(sum, y)| *sum ^= multiply(*y, weight));
    }
    sum
}

/// Shift and add modulo x⁸ + x⁴ + x³ + x + 1, with masks where a table or a branch would show in the cache.
fn multiply(mut a: u8, b: u8) -> u8 {
    let mut product = 0;
    for bit in 0..8 {
        product ^= a & (b >> bit & 1).wrapping_neg();
        a = a << 1 ^ 0x1b & (a >> 7).wrapping_neg();
    }
    product
}

/// a²⁵⁴, since a²⁵⁵ is 1.
fn invert(a: u8) -> u8 {
    let squares = std::iter::successors(Some(a), |power| Some(multiply(*power, *power)));
    squares.skip(1).take(7).fold(1, multiply)
}

fn mac(key: &[u8], secret: &[u8]) -> Hmac<Sha256> {
    Hmac::new_from_slice(key).expect("HMAC takes a key of any length").chain_update(secret)
}

fn random(length: usize) -> Result<Secret, RecoveryError> {
    let mut bytes = Zeroizing::new(vec![0; length]);
    getrandom::fill(&mut bytes).map_err(|_| RecoveryError::NoRandomness)?;
    Ok(bytes)
}
