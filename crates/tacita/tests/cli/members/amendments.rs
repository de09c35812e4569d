//! Terms that two devices change at once.

use std::collections::BTreeMap;

use tacita_core::{
    Accepted, Authority, DeviceSeed, Grant, Keyring, OwnerSeed, Past, Rights, Role, SpaceKind,
};

#[test]
fn a_renewal_does_not_undo_a_narrowing_that_it_has_not_seen() {
    let owner = OwnerSeed::random().unwrap();
    let [device, agent] = [(); 2].map(|()| DeviceSeed::random().unwrap().keys());
    let member = agent.public().fingerprint();
    let [root, grant] = Authority::found(&owner, device.public()).unwrap();
    let mut authority = Authority::new(&root, owner.fingerprint()).unwrap();
    authority.accept(&grant).unwrap();
    let space = authority.new_space(&device, SpaceKind::Secrets, "shop").unwrap();
    let Ok(Accepted::Epoch(space)) = authority.accept(&space) else { panic!("no space") };
    let reads = BTreeMap::from([(space, Rights::READ)]);
    let grant = Grant::on_each(agent.public(), Role::Agent, reads.clone()).until(Some(100));
    authority.accept(&authority.grant(&device, &grant).unwrap()).unwrap();
    authority.accept(&authority.hand_over_all(&device, member).unwrap().unwrap()).unwrap();

    let amend = |authority: &Authority, rights, expires| {
        authority.amend(&device, member, rights, Some(expires), Past::default()).unwrap()
    };
    let at_once = [amend(&authority, reads.clone(), 300), amend(&authority, BTreeMap::new(), 200)];
    assert!(authority.accept_all(&at_once).iter().all(|(_, outcome)| outcome.is_ok()));
    let terms = |authority: &Authority| {
        let access = authority.access(member).unwrap();
        (access.rights().unwrap(), access.expires().unwrap())
    };
    assert_eq!(terms(&authority), (BTreeMap::new(), 200));
    // No key that the agent has is sealed under any more.
    let mut keyring = Keyring::default();
    keyring.update(&authority, &device);
    assert!(keyring.space(space).unwrap().sealing_epoch().is_err());

    authority.accept(&amend(&authority, reads.clone(), 400)).unwrap();
    assert_eq!(terms(&authority), (reads, 400));
}
