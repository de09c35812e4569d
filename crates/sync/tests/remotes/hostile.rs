//! A remote that alters, withholds, swaps and injects.

use std::fs;

use tacita_store::{Progress, SpaceKind};
use tacita_sync::{FaultKind, Repair, SyncError};

use crate::support::{Device, Files, Shelf, record, set, sound, worst};

/// With a log in two segments, and two packs.
fn filled() -> (Device, Shelf) {
    let (device, shelf) = (Device::new(), Shelf::new("r"));
    device.append((0..60).map(|_| record("old")).collect());
    device.save(&[1; 2000]);
    device.sync(&shelf);
    device.write("new");
    device.save(&[2; 2000]);
    device.sync(&shelf);
    (device, shelf)
}

/// As anyone can: a control record's name takes no key.
fn as_control(bytes: Vec<u8>) -> Files {
    let digest = blake3::derive_key("tacita v1 remote object", &bytes);
    Files::from([(format!("control/{}", hex::encode(&digest[..20])), bytes)])
}

#[test]
fn any_changed_byte_and_any_lost_file_is_noticed_and_mended() {
    let (device, shelf) = filled();
    let mut random = fastrand::Rng::with_seed(5);
    for index in 0..shelf.files().len() {
        let name = || shelf.files().into_keys().nth(index).unwrap();
        shelf.rot(&name(), |length| [0, length - 1, random.usize(..length)][index % 3]);
        assert_eq!(worst(&device.check(&shelf, Repair::No)), FaultKind::Altered, "{}", name());
        assert_eq!(worst(&device.try_sync(&shelf)), FaultKind::Altered, "a sync forgot it");
        assert!(!sound(device.check(&shelf, Repair::Mend)).mended.is_empty());

        let lost = name();
        fs::remove_file(shelf.path(&lost)).unwrap();
        let damaged = shelf.files();
        assert!(worst(&device.try_sync(&shelf)) <= FaultKind::Lost, "{lost}");
        assert_eq!(shelf.files(), damaged, "a refused remote was written to");
        sound(device.check(&shelf, Repair::Mend));
    }
    let late = device.joined(&shelf);
    sound(late.pull(&shelf));
    assert_eq!(late.bodies(), set(["old", "new"]));
}

#[test]
fn a_sync_reads_back_what_it_sent_and_whatever_was_touched_since() {
    let (device, shelf) = filled();
    let mut noise = vec![0; 300_000];
    fastrand::Rng::with_seed(7).fill(&mut noise);
    device.save(&noise);
    assert!(device.sync(&shelf).bytes_received > 300_000);
    device.write("more");
    assert!(device.sync(&shelf).bytes_received < 300_000);

    let moved = Shelf::new("moved");
    moved.add(&shelf.files());
    moved.rot(&moved.named("/packs/")[0], |_| 0);
    assert_eq!(worst(&device.try_sync(&moved)), FaultKind::Altered, "trusted at first sight");
    for part in ["/packs/", "/logs/", "/witness/", "control/"] {
        shelf.rot(&shelf.named(part)[0], |length| length / 2);
        assert_eq!(worst(&device.try_sync(&shelf)), FaultKind::Altered, "{part}");
        sound(device.check(&shelf, Repair::Mend));
    }
}

#[test]
fn a_new_machine_notices_whatever_is_withheld_from_it_and_is_told_the_age() {
    let (device, shelf) = filled();
    let whole = shelf.files();
    let late = device.joined(&shelf);
    for name in [shelf.named("/logs/"), shelf.named("/packs/")].concat() {
        fs::remove_file(shelf.path(&name)).unwrap();
        assert_eq!(worst(&late.copied().pull(&shelf)), FaultKind::Incomplete, "{name}");
        shelf.add(&whole);
    }
    // The first epochs of the records' space, and of the witness's own.
    for kind in [SpaceKind::Memory, SpaceKind::Audit] {
        let space = device.store.spaces(kind)[0].id;
        let records = device.store.control_records().unwrap();
        let (_, epoch) = records.iter().find(|(id, _)| id.as_bytes() == space.as_bytes()).unwrap();
        let name = as_control(epoch.as_bytes().to_vec()).into_keys().next().unwrap();
        fs::remove_file(shelf.path(&name)).unwrap();
        assert_eq!(worst(&device.joined(&shelf).pull(&shelf)), FaultKind::Incomplete);
        shelf.add(&whole);
    }
    let newest = sound(late.pull(&shelf)).newest.unwrap();
    assert!(newest > jiff::Timestamp::now() - jiff::SignedDuration::from_hours(1));
}

#[test]
fn a_check_needs_no_memory_of_the_remote_to_miss_a_pack() {
    let ((device, shelf), moved) = (filled(), Shelf::new("moved"));
    moved.add(&shelf.files());
    fs::remove_file(moved.path(&moved.named("/packs/")[0])).unwrap();
    assert_eq!(worst(&device.check(&moved, Repair::No)), FaultKind::Lost);
}

#[test]
fn a_remote_that_went_backwards_is_refused_and_nothing_local_is_dropped() {
    let (device, shelf) = filled();
    let earlier = shelf.files();
    device.write("newest");
    device.sync(&shelf);
    shelf.reset(&earlier);
    assert_eq!(worst(&device.try_sync(&shelf)), FaultKind::WentBack);
    shelf.reset(&Files::new());
    assert_eq!(worst(&device.try_sync(&shelf)), FaultKind::Emptied);
    assert_eq!((shelf.files().len(), device.bodies().len()), (0, 3));
}

#[test]
fn substituted_keys_false_members_and_other_versions_are_not_taken() {
    let (device, shelf) = filled();
    let (stranger, theirs) = filled();
    let genuine = device.store.control_records().unwrap();
    // A stranger's grants and epochs as they are, and ours with a key, wrap or version changed.
    for (_, record) in stranger.store.control_records().unwrap() {
        shelf.add(&as_control(record.as_bytes().to_vec()));
    }
    for (_, record) in &genuine {
        let bytes = record.as_bytes();
        let changed = |at: usize, to: u8| [&bytes[..at], &[to], &bytes[at + 1..]].concat();
        let classical_only = bytes[..bytes.len() - 4627].to_vec();
        for forged in [changed(500, !bytes[500]), changed(0, 0), changed(0, 2), classical_only] {
            shelf.add(&as_control(forged));
        }
    }
    shelf.add(&theirs.files());

    assert_eq!(
        device.sync(&shelf).foreign_count as usize,
        theirs.files().len() + 4 * genuine.len()
    );
    assert_eq!(device.store.control_records().unwrap(), genuine);
    let late = device.joined(&shelf);
    sound(late.pull(&shelf));
    assert_eq!((late.store.members().len(), late.store.spaces(SpaceKind::Memory).len()), (2, 1));
}

#[test]
fn swapped_objects_are_refused_and_give_no_wrong_data() {
    let (device, shelf) = filled();
    let whole = shelf.files();
    let notes = device.store.spaces(SpaceKind::Memory)[0].id;
    for part in ["/packs/".to_owned(), format!("{notes}/logs/")] {
        let [one, other] = <[String; 2]>::try_from(shelf.named(&part)).unwrap();
        shelf.add(&Files::from([
            (one.clone(), whole[&other].clone()),
            (other, whole[&one].clone()),
        ]));
        assert_eq!(worst(&device.try_sync(&shelf)), FaultKind::Altered);
        let late = device.joined(&shelf);
        assert_eq!(worst(&late.pull(&shelf)), FaultKind::Incomplete);
        assert_eq!(late.bodies().len(), if part == "/packs/" { 2 } else { 0 });
        shelf.add(&whole);
    }
}

#[test]
fn injected_objects_are_reported_and_block_nothing() {
    let (device, shelf) = filled();
    let mut injected =
        Files::from([("notes.txt".to_owned(), vec![]), ("a/b/c/d/e/f".to_owned(), vec![1])]);
    for (name, bytes) in shelf.files() {
        let (stem, last) = name.split_at(name.len() - 1);
        let twin = format!("{stem}{}", if last == "0" { 1 } else { 0 });
        injected.extend([(format!("{name} (conflicted copy)"), bytes.clone()), (twin, bytes)]);
    }
    shelf.add(&injected);
    device.write("later");
    assert_eq!(device.sync(&shelf).foreign_count as usize, injected.len());
    sound(device.check(&shelf, Repair::Mend));
    assert!(injected.keys().all(|name| shelf.path(name).exists()));
    let late = device.joined(&shelf);
    sound(late.pull(&shelf));
    assert_eq!(late.bodies(), set(["old", "new", "later"]));
}

#[test]
fn another_owners_remote_is_refused_before_any_write() {
    let ((_, shelf), stranger) = (filled(), Device::new());
    stranger.write("mine");
    let (before, progress) = (shelf.files(), Progress::default());
    let (store, remote) = (&stranger.store, &shelf.remote);
    for refusal in [
        tacita_sync::claim(store, remote, &progress),
        tacita_sync::anchor(store, remote, &progress),
        tacita_sync::sync(store, remote, &progress).map(drop),
        tacita_sync::check(store, remote, Repair::AcceptLoss, &progress).map(drop),
    ] {
        assert!(matches!(refusal, Err(SyncError::OtherOwner(_))), "{refusal:?}");
    }
    assert_eq!(shelf.files(), before);
}
