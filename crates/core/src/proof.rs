//! Inclusion and consistency proofs of RFC 6962, section 2.1.
//!
//! A proof is the hashes of some ranges of leaves, and which ranges follows from the sizes alone.
//! Making and verifying share that plan. A log that keeps each [`Node`] proves in O(log n).

use std::ops::Range;

use crate::merkle::{Hash, join};
use crate::{Error, Prefix};

/// A perfect subtree: the `index`th run of 2^`level` leaves. Its hash never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    /// 0 for a leaf.
    pub level: u8,
    /// Its place among the nodes of its level.
    pub index: u64,
}

impl Node {
    /// The nodes that make up the [`Frontier`](crate::Frontier) of `size` leaves, largest first.
    pub fn peaks(size: u64) -> Vec<Self> {
        Self::covering(&(0..size))
    }

    fn covering(range: &Range<u64>) -> Vec<Self> {
        let (mut nodes, mut start) = (Vec::new(), range.start);
        while start < range.end {
            let level = (range.end - start).ilog2() as u8;
            nodes.push(Self { level, index: start >> level });
            start += 1 << level;
        }
        nodes
    }
}

/// The ranges of leaves whose hashes form one proof, from the bottom up.
#[derive(Debug)]
pub struct ProofPlan(Vec<Range<u64>>);

impl ProofPlan {
    /// For leaf `index` in a tree of `size`. `None` if there is no such leaf.
    pub fn inclusion(index: u64, size: u64) -> Option<Self> {
        (index < size).then(|| Self::descend(size, index, |tree| tree.end - tree.start == 1).0)
    }

    /// For the first `from` leaves of a tree of `to`. `None` unless 0 < `from` ≤ `to`.
    pub fn consistency(from: u64, to: u64) -> Option<Self> {
        (1..=to).contains(&from).then(|| {
            let (mut plan, last) = Self::descend(to, from - 1, |tree| tree.end == from);
            // The verifier has the earlier root, so a proof never repeats that.
            if last.start > 0 {
                plan.0.insert(0, last);
            }
            plan
        })
    }

    /// The nodes that [`assemble`](Self::assemble) asks for.
    pub fn nodes(&self) -> Vec<Node> {
        self.0.iter().flat_map(Node::covering).collect()
    }

    /// The proof. `None` if a node is missing.
    pub fn assemble(&self, hash_of: impl Fn(Node) -> Option<Hash>) -> Option<Vec<Hash>> {
        let hash_of_range = |range| {
            let peaks: Option<Vec<_>> = Node::covering(range).into_iter().map(&hash_of).collect();
            peaks?.into_iter().rev().reduce(join)
        };
        self.0.iter().map(hash_of_range).collect()
    }

    /// The siblings on the way from the root towards `leaf`, and the subtree where that ended.
    fn descend(size: u64, leaf: u64, arrived: impl Fn(&Range<u64>) -> bool) -> (Self, Range<u64>) {
        let (mut siblings, mut tree) = (Vec::new(), 0..size);
        while !arrived(&tree) {
            let middle = tree.start + (1 << (tree.end - tree.start - 1).ilog2());
            let (left, right) = (tree.start..middle, middle..tree.end);
            let (next, sibling) = if leaf < middle { (left, right) } else { (right, left) };
            siblings.push(sibling);
            tree = next;
        }
        siblings.reverse();
        (Self(siblings), tree)
    }

    fn fits(&self, proof: &[Hash]) -> bool {
        self.0.len() == proof.len()
    }
}

impl Prefix {
    /// Checks that this tree has the leaf hash `leaf` at `index`.
    pub fn verify_inclusion(&self, index: u64, leaf: Hash, proof: &[Hash]) -> Result<(), Error> {
        const WRONG: Error = Error::Altered("proof of inclusion");
        let plan =
            ProofPlan::inclusion(index, self.size).filter(|it| it.fits(proof)).ok_or(WRONG)?;
        let root = plan.0.iter().zip(proof).fold(leaf, |below, (range, sibling)| {
            if range.start > index { join(*sibling, below) } else { join(below, *sibling) }
        });
        if root == self.root { Ok(()) } else { Err(WRONG) }
    }

    /// Checks that this tree begins with `earlier`, which is not empty.
    pub fn verify_consistency(&self, earlier: &Self, proof: &[Hash]) -> Result<(), Error> {
        const WRONG: Error = Error::Altered("proof of consistency");
        let plan = ProofPlan::consistency(earlier.size, self.size);
        let plan = plan.filter(|it| it.fits(proof)).ok_or(WRONG)?;
        let mut steps = plan.0.iter().zip(proof).peekable();
        let shared = steps.next_if(|(range, _)| range.end == earlier.size);
        let mut old = shared.map_or(earlier.root, |(_, hash)| *hash);
        let mut new = old;
        for (range, sibling) in steps {
            if range.start >= earlier.size {
                new = join(*sibling, new);
            } else {
                (old, new) = (join(old, *sibling), join(new, *sibling));
            }
        }
        if (old, new) == (earlier.root, self.root) { Ok(()) } else { Err(WRONG) }
    }
}
