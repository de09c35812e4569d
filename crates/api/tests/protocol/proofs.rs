//! Merkle proofs, made from stored nodes and checked against the frontier's root.

use std::collections::HashMap;

use tacita_core::{Frontier, Node, Prefix, ProofPlan};

type Hash = [u8; 32];

/// `proof` with each hash changed, with one less and with one more.
fn spoilt(proof: &[Hash]) -> Vec<Vec<Hash>> {
    let mut others = vec![[proof, &[[0; 32]]].concat()];
    for at in 0..proof.len() {
        others.push([&proof[..at], &[[0; 32]], &proof[at + 1..]].concat());
        others.push([&proof[..at], &proof[at + 1..]].concat());
    }
    others
}

#[test]
fn every_proof_of_a_small_tree_verifies_and_no_spoilt_one() {
    let (mut tree, mut nodes, mut heads) = (Frontier::default(), HashMap::new(), Vec::new());
    for size in 1..40_u64 {
        nodes.extend(tree.grow([size as u8; 32]));
        let peaks: Vec<_> = Node::peaks(size).iter().flat_map(|node| nodes[node]).collect();
        assert_eq!(peaks, tree.peaks());
        let head = Prefix::from(&tree);
        heads.push(head);
        let make = |plan: Option<ProofPlan>| plan?.assemble(|node| nodes.get(&node).copied());
        for (index, earlier) in (0..).zip(&heads) {
            let leaf = nodes[&Node { level: 0, index }];
            let proof = make(ProofPlan::inclusion(index, size)).unwrap();
            head.verify_inclusion(index, leaf, &proof).unwrap();
            assert!(head.verify_inclusion(index + 1, leaf, &proof).is_err());
            for other in spoilt(&proof) {
                assert!(head.verify_inclusion(index, leaf, &other).is_err());
            }
            let proof = make(ProofPlan::consistency(earlier.size, size)).unwrap();
            head.verify_consistency(earlier, &proof).unwrap();
            let forked = Prefix { root: [0; 32], ..*earlier };
            assert!(head.verify_consistency(&forked, &proof).is_err());
            for other in spoilt(&proof) {
                assert!(head.verify_consistency(earlier, &other).is_err());
            }
        }
    }
}

#[test]
fn the_largest_tree_needs_few_nodes() {
    for at in [1, 1 << 63, u64::MAX - 1] {
        assert!(ProofPlan::inclusion(at, u64::MAX).unwrap().nodes().len() <= 128);
        assert!(ProofPlan::consistency(at, u64::MAX).unwrap().nodes().len() <= 128);
    }
}
