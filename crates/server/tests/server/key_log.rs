//! The public log of keys.

use std::collections::BTreeSet;

use http::Method;
use tacita_api::Code;
use tacita_api::keylog::KeyEntry;
use tacita_api::messages::{Base64, Consistency, Entries, Inclusions, LogKey};
use tacita_core::{Frontier, Grant, KeyLogHead, Prefix, PublicKeys, Rights, Role, SpaceKind};

use crate::cluster::{Cluster, race};
use crate::parties::Owner;
use crate::samples::new_space;

fn hashes(proof: Vec<Base64>) -> Vec<[u8; 32]> {
    proof.into_iter().map(|hash| hash.0.try_into().unwrap()).collect()
}

pub(crate) fn the_key_log_has_no_gap_and_proves_every_entry(cluster: &Cluster) {
    let get = |target: &str| cluster.unsigned(Method::GET, &format!("/v1/log/{target}"), &[]);
    let [key, same] = [(); 2].map(|()| get("key").json::<LogKey>());
    assert_eq!(key, same);
    let server = PublicKeys::from_bundle(&key.key.0).unwrap();
    let head = || {
        KeyLogHead::verify(&String::from_utf8(get("checkpoint").ok()).unwrap(), &server).unwrap()
    };
    assert_eq!(head().size, 0);

    // The first account has more entries than a page of proofs.
    let accounts = race(4, |index| {
        let (mut owner, mut seen) = (Owner::with_account(cluster, None), Vec::new());
        let agent = owner.admit(Rights::READ, new_space(), None);
        for _ in 0..if index == 0 { 16 } else { 1 } {
            // Each is examined before the others are stored.
            let grant =
                Grant::on_spaces(agent.keys.public(), Role::Reader, Vec::new(), Rights::READ);
            let grants = [1, 2, 3, 4].map(|until| grant.clone().until(Some(until)));
            let grants = grants.map(|it| owner.authority.grant(&owner.device.keys, &it).unwrap());
            race(4, |it| owner.device.put_control(&grants[it]).ok());
            owner.authority.accept_all(&grants);
            seen.push(head());
        }
        owner.revoke(&agent);
        // Neither an epoch nor a record that comes again is logged.
        owner.issue(owner.authority.new_space(&owner.device.keys, SpaceKind::Drive, "d").unwrap());
        owner.device.put_control(&owner.chain[1]).ok();
        (KeyEntry::all(&owner.authority), seen)
    });
    let newest = head();
    assert_eq!(KeyLogHead::verify(&cluster.admin.checkpoint().unwrap(), &server), Ok(newest));

    let (mut tree, mut logged) = (Frontier::default(), Vec::new());
    while tree.size() < newest.size {
        let page: Entries = get(&format!("entries?start={}&limit=25", tree.size())).json();
        assert!((1..=25).contains(&page.entries.len()));
        for entry in page.entries {
            logged.push(KeyEntry::from_bytes(&entry.0).unwrap());
            tree.grow(logged[logged.len() - 1].leaf());
        }
    }
    assert_eq!(Prefix::from(&tree), newest);
    assert_eq!(logged.len(), accounts.iter().map(|(entries, _)| entries.len()).sum::<usize>());

    for (entries, seen) in accounts {
        let (mut proved, mut next) = (BTreeSet::new(), Some(0));
        while let Some(start) = next {
            let query =
                format!("accounts/{}?size={}&start={start}", entries[0].account, newest.size);
            let page: Inclusions = get(&query).json();
            for it in page.entries {
                let entry = KeyEntry::from_bytes(&it.entry.0).unwrap();
                newest.verify_inclusion(it.index, entry.leaf(), &hashes(it.proof)).unwrap();
                assert!(proved.insert(entry));
            }
            next = page.next;
        }
        assert_eq!(proved, entries.into_iter().collect());
        for earlier in seen {
            let it: Consistency =
                get(&format!("consistency?from={}&to={}", earlier.size, newest.size)).json();
            newest.verify_consistency(&earlier, &hashes(it.proof)).unwrap();
        }
    }

    let (account, beyond) = (logged[0].account, newest.size + 1);
    get(&format!("consistency?from=1&to={beyond}")).refused(Code::BeyondLog);
    get(&format!("accounts/{account}?size={}", u64::MAX)).refused(Code::BeyondLog);
    get("consistency?from=2&to=1").refused(Code::Malformed);
    assert_eq!(get(&format!("entries?start={}", u64::MAX)).json::<Entries>().entries, []);
}
