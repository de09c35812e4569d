use tacita_store::{Cursor, OwnerSeed, Rights, SpaceKind, StoreError};

use crate::devices::news;
use crate::fleet::Device;
use crate::support::record;

#[test]
fn a_revoked_device_reads_and_writes_nothing_new() {
    let (laptop, kit, space) = Device::first();
    let lost = laptop.restored(&kit);
    laptop.revoke(lost.device(), None).unwrap();
    laptop.write(space, "after");
    let (epoch, _) = laptop.sealing_key(space, "packs").unwrap();

    lost.accept_control(laptop.control()).unwrap();
    assert!(matches!(lost.take(&laptop.copies(space)), Err(StoreError::Rejected { .. })));
    assert!(lost.opening_key(space, epoch, "packs").is_err());
    for refused in [
        lost.check_standing(),
        lost.append(space, vec![record("late")]).map(drop),
        lost.sealing_key(space, "packs").map(drop),
        lost.revoke(laptop.device(), None),
    ] {
        assert!(matches!(refused, Err(StoreError::Revoked)), "{refused:?}");
    }
    assert_eq!(laptop.writers(space), [laptop.device()]);
}

#[test]
fn late_records_are_kept_aside_until_adopted() {
    let (laptop, kit, space) = Device::first();
    let (lost, desk) = (laptop.restored(&kit), laptop.restored(&kit));
    let early = lost.write(space, "early");
    laptop.pull(&lost);
    laptop.revoke(lost.device(), None).unwrap();
    lost.write(space, "late");
    let mut cursor = Cursor::default();
    desk.pull(&lost);
    assert_eq!(news(&desk, space, &mut cursor), ["early", "late"]);
    lost.erase(space, &[early]).unwrap();

    desk.pull(&laptop);
    assert!(desk.outdates(&cursor));
    laptop.pull(&desk);
    laptop.take(&lost.copies(space)).unwrap();
    assert_eq!(
        (desk.texts(space), laptop.texts(space)),
        (vec!["early".into()], vec!["early".into()])
    );
    assert_eq!(laptop.kept_aside(lost.device()).unwrap(), 2);

    assert_eq!(laptop.adopt(lost.device()).unwrap(), 2);
    desk.pull(&laptop);
    assert_eq!(desk.texts(space), ["gone", "late"]);
    assert!(desk.sees_revoked(&lost) && desk.verify().is_ok());
    assert_eq!(laptop.adopt(lost.device()).unwrap(), 0);
}

#[test]
fn what_a_revoked_admin_signs_afterwards_does_not_count() {
    let (laptop, kit, space) = Device::first();
    let (lost, desk) = (laptop.restored(&kit), laptop.restored(&kit));
    lost.pull(&laptop);
    let earlier = lost.agent(space, Rights::READ);
    laptop.pull(&lost);
    laptop.revoke(lost.device(), None).unwrap();

    let puppet = lost.agent(space, Rights::READ | Rights::ADD);
    puppet.write(space, "planted");
    lost.pull(&puppet);
    lost.space(SpaceKind::Drive, "planted").unwrap();
    lost.revoke(desk.device(), None).unwrap();
    laptop.accept_control(lost.control()).unwrap();
    laptop.take(&lost.copies(space)).unwrap();

    assert!(
        laptop.sees_revoked(&puppet)
            && !laptop.sees_revoked(&desk)
            && !laptop.sees_revoked(&earlier)
    );
    assert!(laptop.spaces(SpaceKind::Drive).is_empty() && laptop.texts(space).is_empty());
    let (epoch, _) = laptop.sealing_key(space, "packs").unwrap();
    for (member, reads) in [(&lost, false), (&puppet, false), (&earlier, true), (&desk, true)] {
        member.accept_control(laptop.control()).unwrap();
        assert_eq!(member.opening_key(space, epoch, "packs").is_ok(), reads);
    }
}

#[test]
fn an_epoch_made_in_ignorance_of_a_revocation_is_not_used() {
    let (laptop, kit, space) = Device::first();
    let (lost, desk) = (laptop.restored(&kit), laptop.restored(&kit));
    laptop.revoke(lost.device(), None).unwrap();
    let fresh = desk.space(SpaceKind::Drive, "fresh").unwrap();
    desk.rotate().unwrap();
    desk.pull(&laptop);
    let epochs = [space, fresh].map(|space| (space, desk.sealing_key(space, "packs").unwrap().0));
    lost.accept_control(desk.control()).unwrap();
    assert!(lost.can_read(fresh));
    assert!(epochs.iter().all(|(space, epoch)| lost.opening_key(*space, *epoch, "packs").is_err()));
}

#[test]
fn records_in_a_space_that_a_revoked_admin_made_late_are_not_lost() {
    let (laptop, kit, _) = Device::first();
    let (lost, desk) = (laptop.restored(&kit), laptop.restored(&kit));
    lost.pull(&laptop);
    let late = lost.space(SpaceKind::Drive, "files").unwrap();
    desk.pull(&lost);
    desk.write(late, "file");
    laptop.revoke(lost.device(), None).unwrap();
    laptop.pull(&desk);
    assert_eq!(
        (laptop.spaces(SpaceKind::Drive)[0].id, laptop.texts(late)),
        (late, vec!["file".into()])
    );
    assert_ne!(laptop.space(SpaceKind::Drive, "files").unwrap(), late);
}

#[test]
fn devices_that_revoke_each_other_both_lose_until_the_kit_decides() {
    let (laptop, kit, space) = Device::first();
    let (thief, desk) = (laptop.restored(&kit), laptop.restored(&kit));
    laptop.revoke(thief.device(), None).unwrap();
    thief.revoke(laptop.device(), None).unwrap();
    for (device, other) in [(&desk, &laptop), (&desk, &thief), (&laptop, &desk)] {
        device.accept_control(other.control()).unwrap();
    }
    assert_eq!(desk.members().iter().filter(|member| member.revoked && member.disputed).count(), 2);
    assert!(laptop.check_standing().is_err() && desk.check_standing().is_ok());
    desk.write(space, "meanwhile");

    let wrong = laptop.revoke(thief.device(), Some(&OwnerSeed::random().unwrap()));
    assert!(matches!(wrong, Err(StoreError::OtherOwner)));
    laptop.revoke(thief.device(), Some(&kit)).unwrap();
    laptop.write(space, "decided");
    desk.pull(&laptop);
    laptop.pull(&desk);
    assert!(desk.sees_revoked(&thief) && !desk.sees_revoked(&laptop));
    assert!(desk.members().iter().all(|member| !member.disputed));
    assert_eq!(laptop.texts(space), ["decided", "meanwhile"]);
}

#[test]
fn the_kit_undoes_a_thiefs_revocation() {
    let (laptop, kit, space) = Device::first();
    let thief = laptop.restored(&kit);
    thief.revoke(laptop.device(), None).unwrap();
    thief.write(space, "closed to the laptop");
    laptop.accept_control(thief.control()).unwrap();
    laptop.revoke(thief.device(), Some(&kit)).unwrap();
    laptop.write(space, "mine again");
    laptop.pull(&thief);
    assert_eq!(laptop.texts(space), ["mine again"]);
    assert_eq!(laptop.kept_aside(thief.device()).unwrap(), 1);
}
