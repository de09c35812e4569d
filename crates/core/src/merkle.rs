//! The Merkle tree of RFC 6962, kept as just enough to extend it and to give its root.

use sha2::{Digest, Sha256};

use crate::{Error, Node, Version};

pub(crate) type Hash = [u8; 32];

/// The right edge of a tree: the root of one perfect subtree for each bit set in its size.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frontier {
    size: u64,
    /// Largest subtree first.
    peaks: Vec<Hash>,
}

impl Frontier {
    /// Reads what [`peaks`](Self::peaks) gave for a tree of `size` leaves.
    pub fn from_peaks(size: u64, bytes: &[u8]) -> Result<Self, Error> {
        match bytes.as_chunks() {
            (peaks, []) if peaks.len() == size.count_ones() as usize => {
                Ok(Self { size, peaks: peaks.to_vec() })
            }
            _ => Err(Error::Malformed("log's frontier")),
        }
    }

    /// The subtrees' roots, largest first.
    pub fn peaks(&self) -> &[u8] {
        self.peaks.as_flattened()
    }

    /// The number of leaves.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Adds a leaf.
    pub fn push(&mut self, leaf: Version) {
        // As in binary addition, each trailing one carries: two equal subtrees become one.
        let kept = self.peaks.len() - self.size.trailing_ones() as usize;
        let merged = self.peaks.drain(kept..).rfold(*leaf.as_bytes(), join);
        self.peaks.push(merged);
        self.size += 1;
    }

    /// Adds a leaf, and returns the nodes that it completes, itself first. Proofs are made of them.
    pub fn grow(&mut self, leaf: [u8; 32]) -> Vec<(Node, [u8; 32])> {
        let (mut node, mut hash) = (Node { level: 0, index: self.size }, leaf);
        let mut completed = vec![(node, hash)];
        for peak in self.peaks.iter().rev().take(self.size.trailing_ones() as usize) {
            (node, hash) =
                (Node { level: node.level + 1, index: node.index / 2 }, join(hash, *peak));
            completed.push((node, hash));
        }
        self.push(Version::from_bytes(leaf));
        completed
    }

    /// The tree's root hash.
    pub fn root(&self) -> [u8; 32] {
        self.peaks.iter().rev().copied().reduce(join).unwrap_or_else(|| Sha256::digest([]).into())
    }
}

pub(crate) fn leaf_hash(entry: &[u8]) -> Hash {
    Sha256::new_with_prefix([0]).chain_update(entry).finalize().into()
}

/// The right child comes first, because trees are folded from the right.
pub(crate) fn join(right: Hash, left: Hash) -> Hash {
    Sha256::new_with_prefix([1]).chain_update(left).chain_update(right).finalize().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The recursive definition in section 2.1 of the RFC.
    fn tree_hash(leaves: &[Hash]) -> Hash {
        match leaves {
            [] => Sha256::digest([]).into(),
            [leaf] => *leaf,
            _ => {
                let (left, right) = leaves.split_at(leaves.len().next_power_of_two() / 2);
                Sha256::digest([&[1][..], &tree_hash(left), &tree_hash(right)].concat()).into()
            }
        }
    }

    #[test]
    fn a_stored_frontier_gives_the_rfcs_root_at_every_size() {
        let (mut tree, mut leaves) = (Frontier::default(), Vec::new());
        for size in 0..130_u64 {
            assert_eq!(tree.root(), tree_hash(&leaves), "size {size}");
            tree = Frontier::from_peaks(size, tree.peaks()).unwrap();
            let leaf = leaf_hash(&size.to_be_bytes());
            leaves.push(leaf);
            tree.push(Version::from_bytes(leaf));
        }
    }

    #[test]
    fn peaks_must_fit_the_size() {
        for (size, bytes) in [(0, 32), (1, 0), (1, 33), (3, 32), (4, 64)] {
            assert!(Frontier::from_peaks(size, &vec![0; bytes]).is_err(), "{size}, {bytes}");
        }
    }
}
