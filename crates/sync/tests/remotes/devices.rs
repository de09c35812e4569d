//! Several homes, and copies of one.

use std::thread;

use tacita_sync::{FaultKind, Repair};

use crate::support::{Device, Shelf, set, sound, worst};

fn pair(shelf: &Shelf) -> (Device, Device) {
    let first = Device::new();
    first.write("start");
    first.files_space();
    first.sync(shelf);
    let second = first.joined(shelf);
    second.sync(shelf);
    first.sync(shelf);
    (first, second)
}

#[test]
fn devices_that_sync_at_once_lose_nothing_and_see_no_fault() {
    let shelves = [Shelf::new("one"), Shelf::new("two")];
    let devices = <[Device; 2]>::from(pair(&shelves[0]));
    let saved = thread::scope(|scope| {
        let work = |number: usize| {
            let (device, shelves) = (&devices[number], &shelves);
            scope.spawn(move || {
                let content = device.save(&[number as u8; 3000]);
                for round in 0..6 {
                    device.write(&format!("{number} {round}"));
                    // Each also carries the other's log from remote to remote.
                    device.sync(&shelves[round % 2]);
                }
                content
            })
        };
        [work(0), work(1)].map(|thread| thread.join().unwrap())
    });
    for device in devices.iter().chain(&devices) {
        shelves.iter().for_each(|shelf| drop(device.sync(shelf)));
    }
    let late = devices[0].joined(&shelves[1]);
    sound(late.pull(&shelves[1]));
    for device in devices.iter().chain([&late]) {
        assert_eq!(device.bodies().len(), 13);
    }
    assert_eq!(devices[0].bodies(), late.bodies());
    for (number, content) in saved.iter().enumerate() {
        assert_eq!(late.load(content), [number as u8; 3000]);
    }
    sound(devices[1].check(&shelves[0], Repair::No));
}

#[test]
fn a_copied_home_goes_on_in_a_new_log_on_every_remote() {
    let (original, shelves) = (Device::new(), [Shelf::new("one"), Shelf::new("two")]);
    original.write("shared");
    original.sync(&shelves[0]);
    let copy = original.copied();
    original.write("original");
    original.sync(&shelves[0]);
    copy.write("copy 1");
    copy.write("copy 2");
    copy.sync(&shelves[1]);

    assert_eq!(copy.sync(&shelves[0]).records_moved, 2);
    copy.sync(&shelves[1]);
    original.write("later");
    original.sync(&shelves[1]);
    copy.sync(&shelves[1]);
    let late = original.joined(&shelves[1]);
    sound(late.pull(&shelves[1]));
    for device in [&original, &copy, &late] {
        assert_eq!(device.bodies(), set(["shared", "original", "copy 1", "copy 2", "later"]));
    }
    sound(copy.check(&shelves[1], Repair::No));
}

#[test]
fn copies_that_wrote_one_log_in_the_same_instant_agree_on_a_branch() {
    let (original, shelf) = (Device::new(), Shelf::new("r"));
    original.write("shared");
    original.sync(&shelf);
    let (copy, before) = (original.copied(), shelf.files());
    original.write("original");
    original.sync(&shelf);
    let theirs = shelf.files();
    shelf.reset(&before);
    copy.write("copy");
    copy.sync(&shelf);
    shelf.add(&theirs);

    for device in [&original, &copy, &original, &copy] {
        device.sync(&shelf);
    }
    for device in [&original, &copy] {
        assert_eq!(device.bodies(), set(["shared", "original", "copy"]));
        sound(device.check(&shelf, Repair::No));
    }
}

#[test]
fn a_third_device_refuses_the_other_branch_until_the_owner_chooses() {
    let (one, two) = (Shelf::new("one"), Shelf::new("two"));
    let (original, third) = pair(&one);
    let copy = original.copied();
    original.write("original");
    original.sync(&one);
    third.sync(&one);
    copy.write("copy");
    copy.sync(&two);

    assert_eq!(worst(&third.try_sync(&two)), FaultKind::Forked);
    assert_eq!(worst(&third.check(&two, Repair::Mend)), FaultKind::Forked);
    assert_eq!(third.bodies(), set(["start", "original"]));
    sound(third.check(&two, Repair::AcceptLoss));
    copy.sync(&two);
    third.sync(&two);
    assert_eq!(third.bodies(), set(["start", "original", "copy"]));
}

#[test]
fn records_that_only_another_device_has_are_named_and_come_back_from_it() {
    let shelf = Shelf::new("r");
    let (first, second) = pair(&shelf);
    let before = shelf.files();
    first.write("only here");
    first.sync(&shelf);
    let new = shelf.named("/logs/").into_iter().find(|name| !before.contains_key(name));
    shelf.rot(&new.unwrap(), |length| length / 2);

    second.write("not held up");
    assert_eq!(worst(&second.try_sync(&shelf)), FaultKind::Incomplete);
    assert_eq!(worst(&second.check(&shelf, Repair::Mend)), FaultKind::Incomplete);
    sound(first.check(&shelf, Repair::Mend));
    second.sync(&shelf);
    assert_eq!(
        [first.bodies(), second.bodies()],
        [(); 2].map(|()| set(["start", "only here", "not held up"]))
    );
}

#[test]
fn a_revoked_device_is_told_so_and_writes_nothing() {
    let shelf = Shelf::new("r");
    let (first, second) = pair(&shelf);
    first.store.revoke(second.store.device(), None).unwrap();
    first.sync(&shelf);
    second.write("too late");
    let before = shelf.files();
    let refusal = tacita_sync::sync(&second.store, &shelf.remote, &Default::default()).unwrap_err();
    assert!(refusal.to_string().contains("revoked"), "{refusal}");
    assert_eq!(shelf.files(), before);
}
