//! SLIP-0039: a secret is encrypted, split into groups, and each group's part is split among its members.
//!
//! Every valid set is read. Sets are written with one group, and as extendable. No branch or memory address here depends
//! on the bytes of a valid share's value.

mod cipher;
mod shamir;
mod share;
pub(crate) mod words;

use std::collections::BTreeMap;

use zeroize::Zeroizing;

use self::shamir::Point;
use self::share::Set;
pub use self::share::Share;
pub(crate) use self::share::checksum_holds;
use crate::RecoveryError;

/// How many shares a group can have.
pub const MOST_SHARES: usize = 16;
const SHORTEST_SECRET: usize = 16;

/// Bytes that are wiped on drop.
pub type Secret = Zeroizing<Vec<u8>>;

/// Splits `secret` into `count` shares, of which any `threshold` give it back.
pub fn split(
    secret: &[u8],
    passphrase: &[u8],
    threshold: usize,
    count: usize,
) -> Result<Vec<Share>, RecoveryError> {
    if secret.len() < SHORTEST_SECRET || !secret.len().is_multiple_of(2) {
        return Err(RecoveryError::SecretLength);
    }
    // The standard rules out one of several, which would be copies that look like shares.
    let least = if count == 1 { 1 } else { 2 };
    if count > MOST_SHARES || !(least..=count).contains(&threshold) {
        return Err(RecoveryError::Scheme { threshold, count });
    }
    let set = Set {
        identifier: (getrandom::u32().map_err(|_| RecoveryError::NoRandomness)? >> 17) as u16,
        extendable: true,
        // Stretching guards a passphrase, and Tacita's is empty.
        exponent: 0,
        group_threshold: 1,
        group_count: 1,
    };
    let threshold = threshold as u8;
    let points = shamir::split(&cipher::encrypt(secret, passphrase, set), threshold, count as u8)?;
    Ok(points.into_iter().map(|point| Share { set, group: 0, threshold, point }).collect())
}

/// The secret behind `shares`, which may repeat and be more than enough. A wrong passphrase gives another secret.
pub fn combine(shares: &[Share], passphrase: &[u8]) -> Result<Secret, RecoveryError> {
    let first = shares.first().ok_or(RecoveryError::TooFewShares { given: 0, needed: 1 })?;
    let mut groups = BTreeMap::<u8, Group>::new();
    for share in shares {
        if share.set != first.set || share.point.y.len() != first.point.y.len() {
            return Err(RecoveryError::Mixed);
        }
        let empty = Group { threshold: share.threshold, members: Vec::new() };
        groups.entry(share.group).or_insert(empty).admit(share)?;
    }

    let needed = usize::from(first.set.group_threshold);
    let (complete, short): (Vec<_>, Vec<_>) =
        groups.into_iter().partition(|(_, group)| group.members.len() >= group.threshold.into());
    if complete.len() < needed {
        return Err(match short.first() {
            Some((_, group)) if needed == 1 => RecoveryError::TooFewShares {
                given: group.members.len(),
                needed: group.threshold.into(),
            },
            _ => RecoveryError::TooFewGroups { given: complete.len(), needed },
        });
    }
    let parts = (complete.iter())
        .map(|(x, group)| Ok(Point { x: *x, y: shamir::recover(&group.members, group.threshold)? }))
        .collect::<Result<Vec<_>, RecoveryError>>()?;
    let encrypted = shamir::recover(&parts, first.set.group_threshold)?;
    Ok(cipher::decrypt(&encrypted, passphrase, first.set))
}

struct Group {
    threshold: u8,
    members: Vec<Point>,
}

impl Group {
    fn admit(&mut self, share: &Share) -> Result<(), RecoveryError> {
        let known = self.members.iter().find(|member| member.x == share.point.x);
        if share.threshold != self.threshold
            || known.is_some_and(|known| !shamir::same(&known.y, &share.point.y))
        {
            return Err(RecoveryError::Mixed);
        }
        if known.is_none() {
            self.members.push(share.point.clone());
        }
        Ok(())
    }
}
