use std::fs;

use tacita_store::{
    Cursor, NewKeystore, OwnerSeed, Passphrase, Rights, SpaceId, SpaceKind, Store, StoreError,
};

use crate::fleet::Device;
use crate::support::Scratch;

pub(crate) fn news(device: &Device, space: SpaceId, cursor: &mut Cursor) -> Vec<String> {
    let mut texts = Vec::new();
    device
        .read_since(space, cursor, |record| {
            texts.push(String::from_utf8(record.body.to_vec()).unwrap());
            Ok::<_, StoreError>(())
        })
        .unwrap();
    texts
}

#[test]
fn a_kit_older_than_the_data_opens_every_epoch() {
    let (laptop, kit, space) = Device::first();
    laptop.introduce().unwrap();
    laptop.write(space, "first");
    let (old_epoch, old_key) = laptop.sealing_key(space, "packs").unwrap();
    assert_eq!(laptop.rotate().unwrap(), 2);
    assert_ne!(laptop.sealing_key(space, "packs").unwrap().0, old_epoch);
    laptop.write(space, "second");

    let desk = Device::open(laptop.restored(&OwnerSeed::from_bytes(kit.expose())).scratch);
    assert_eq!(desk.texts(space), ["first", "second"]);
    assert_eq!(desk.space_key(space, "ids").unwrap(), laptop.space_key(space, "ids").unwrap());
    let sealed = old_key.seal(b"here", b"pack").unwrap();
    let key = desk.opening_key(space, old_epoch, "packs").unwrap();
    assert_eq!(*key.open(b"here", &sealed).unwrap(), b"pack");
    assert!(matches!(desk.owner_seed(None), Err(StoreError::SeedErased)));
    let members: Vec<_> = desk
        .members()
        .into_iter()
        .map(|m| (m.name.unwrap(), m.held_seed, m.is_this_device))
        .collect();
    assert_eq!(members, [("laptop".to_owned(), true, false), ("desk".to_owned(), false, true)]);
    desk.verify().unwrap();
}

#[test]
fn another_owners_kit_is_refused_before_any_write() {
    let (laptop, ..) = Device::first();
    let (scratch, kit) = (Scratch::new(), OwnerSeed::random().unwrap());
    let joined = Store::join(&scratch.home, NewKeystore::File, "desk", &kit, laptop.control());
    assert!(matches!(joined, Err(StoreError::OtherOwner)));
    assert!(!scratch.home.path().exists());
}

#[test]
fn the_seed_needs_the_passphrase_and_can_be_erased() {
    let (scratch, passphrase) = (Scratch::new(), Passphrase::new("two words"));
    let keystore = NewKeystore::Passphrase(passphrase.clone());
    let store = Store::init(&scratch.home, keystore, "laptop").unwrap();
    assert!(matches!(store.owner_seed(None), Err(StoreError::PassphraseNeeded)));
    assert_eq!(store.owner_seed(Some(&passphrase)).unwrap().fingerprint(), store.owner());

    let size = || fs::metadata(scratch.home.path().join("device.keys")).unwrap().len();
    let before = size();
    store.erase_owner_seed().unwrap();
    assert!(!store.holds_seed() && size() < before - 32);
    assert!(!Store::resume(&scratch.home, &store.handover().unwrap()).unwrap().holds_seed());
}

#[test]
fn a_space_made_while_a_device_joined_is_handed_over() {
    let (laptop, kit, _) = Device::first();
    let desk = laptop.joined(&kit);
    let late = laptop.space(SpaceKind::Drive, "late").unwrap();
    laptop.write(late, "file");
    desk.pull(&laptop);
    assert!(!desk.can_read(late));
    laptop.pull(&desk);
    desk.pull(&laptop);
    assert_eq!(desk.texts(late), ["file"]);
    let settled = laptop.control().len();
    laptop.pull(&desk);
    assert_eq!((laptop.control().len(), desk.control().len()), (settled, settled));
}

#[test]
fn epochs_made_at_once_are_both_read_and_then_merged() {
    let (laptop, kit, space) = Device::first();
    let desk = laptop.restored(&kit);
    for (device, text) in [(&laptop, "left"), (&desk, "right")] {
        device.rotate().unwrap();
        device.write(space, text);
    }
    laptop.pull(&desk);
    desk.pull(&laptop);
    let epoch = |device: &Device| device.sealing_key(space, "packs").unwrap().0;
    assert_eq!(epoch(&laptop), epoch(&desk));
    laptop.rotate().unwrap();
    // A later reader is handed the newest key alone, and finds both branches under it.
    let reader = laptop.agent(space, Rights::READ);
    reader.pull(&laptop);
    assert_eq!(reader.texts(space), ["left", "right"]);
}

#[test]
fn a_member_with_a_narrow_grant_does_only_that() {
    let (laptop, _, space) = Device::first();
    let other = laptop.space(SpaceKind::Secrets, "other").unwrap();
    let owners = laptop.write(space, "owner's");
    let agent = laptop.agent(space, Rights::READ | Rights::ADD);
    agent.pull(&laptop);
    assert_eq!(agent.all_spaces().len(), 1);
    assert!(!agent.can_read(other) && agent.verify().is_ok());

    let own = agent.write(space, "agent's");
    agent.replace(space, own).unwrap();
    for refused in [
        agent.replace(space, owners),
        agent.erase(space, &[own]),
        agent.space(SpaceKind::Drive, "new").map(drop),
        agent.rotate().map(drop),
        agent.revoke(laptop.device(), None),
        laptop.agent(space, Rights::READ).replace(space, own),
    ] {
        assert!(matches!(refused, Err(StoreError::Forbidden(_))), "{refused:?}");
    }
    laptop.pull(&agent);
    assert_eq!(laptop.texts(space), ["", "agent's", "owner's"]);
    assert_eq!((laptop.writers(space).len(), laptop.writers(other).len()), (2, 1));
}

#[test]
fn a_cursor_gives_each_record_once() {
    let (laptop, kit, space) = Device::first();
    let (desk, mut cursor) = (laptop.restored(&kit), Cursor::default());
    laptop.write(space, "one");
    assert_eq!(news(&laptop, space, &mut cursor), ["one"]);
    assert_eq!(news(&laptop, space, &mut cursor), [""; 0]);
    desk.write(space, "two");
    laptop.pull(&desk);
    let mut cursor = serde_json::from_slice(&serde_json::to_vec(&cursor).unwrap()).unwrap();
    assert!(!laptop.outdates(&cursor));
    assert_eq!(news(&laptop, space, &mut cursor), ["two"]);
}

#[test]
fn a_scratch_replica_takes_this_devices_own_logs() {
    let ((laptop, _, space), scratch) = (Device::first(), Scratch::new());
    laptop.write(space, "one");
    let replica = laptop.scratch(&scratch.home, laptop.control()).unwrap();
    assert_eq!(replica.receive(vec![laptop.copies(space)[0].from(0)]).unwrap(), 1);
    assert_eq!(replica.verify().unwrap().records, 1);
    assert!(scratch.open().is_err());
}
