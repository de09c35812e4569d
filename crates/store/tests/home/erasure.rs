use std::fs;

use tacita_store::{Mended, SealedRecord, SpaceKind, StoreError};

use crate::fleet::Device;
use crate::support::{names_in, record};

/// Whether any file of the home holds a piece of the record's sealed body.
fn holds(device: &Device, wire: &[u8]) -> bool {
    let body = SealedRecord::from_bytes(wire).unwrap().body;
    // Closing a file would drop this process's SQLite locks on it, so a copy is read.
    let copy = device.scratch.copy();
    let pieces: Vec<_> = body.chunks_exact(32).step_by(8).map(hex::encode).collect();
    names_in(copy.home.path()).iter().any(|name| {
        let file = hex::encode(fs::read(copy.home.path().join(name)).unwrap());
        pieces.iter().any(|piece| file.contains(piece))
    })
}

#[test]
fn an_erased_body_leaves_no_trace_here_or_on_other_devices() {
    let (laptop, kit, space) = Device::first();
    let doomed = [laptop.write(space, "small"), laptop.write(space, &"large".repeat(1000))];
    laptop.write(space, "kept");
    let (desk, before) = (laptop.restored(&kit), laptop.copies(space).remove(0));
    assert!(holds(&laptop, &before.records[0]));

    desk.erase(space, &doomed).unwrap();
    laptop.pull(&desk);
    for device in [&laptop, &desk] {
        assert!(!holds(device, &before.records[0]) && !holds(device, &before.records[1]));
        assert_eq!(device.mend(before.from(0)).unwrap(), Mended::default());
        assert_eq!(device.texts(space), ["gone", "kept"]);
        assert_eq!(device.erased(before.head.log).unwrap(), [0, 1]);
        device.verify().unwrap();
    }
}

#[test]
fn a_tombstone_works_whichever_arrives_first() {
    let (laptop, kit, space) = Device::first();
    let desk = laptop.restored(&kit);
    let (left, right) = (laptop.write(space, "left"), desk.write(space, "right"));
    let with_body = laptop.copies(space);
    laptop.pull(&desk);
    desk.pull(&laptop);
    laptop.erase(space, &[right]).unwrap();
    desk.erase(space, &[left]).unwrap();
    let tombstone = desk.copies(space).into_iter().find(|copy| copy.head.author == desk.device());

    let late = laptop.joined(&kit);
    late.take(&[tombstone.unwrap()]).unwrap();
    late.take(&with_body).unwrap();
    assert_eq!(late.texts(space), ["gone", "right"]);
    // Now each log lacks a body whose tombstone is in the other.
    laptop.pull(&desk);
    assert_eq!(laptop.restored(&kit).texts(space), ["gone", "gone"]);
}

#[test]
fn a_tombstone_reaches_neither_receipts_nor_another_space() {
    let (laptop, _, space) = Device::first();
    let audit = laptop.space(SpaceKind::Audit, "a").unwrap();
    let receipt = laptop.write(audit, "receipt");
    assert!(matches!(laptop.erase(audit, &[receipt]), Err(StoreError::Forbidden(_))));
    let other = laptop.space(SpaceKind::Memory, "other").unwrap();
    let card = laptop.append(other, vec![record("card").indexed_by(vec![1])]).unwrap();
    laptop.erase(space, &card).unwrap();
    assert!(laptop.find(other, &[1]).unwrap().is_some());
    laptop.erase(other, &card).unwrap();
    assert!(laptop.find(other, &[1]).unwrap().is_none());
}

#[test]
fn a_record_from_before_the_upgrade_can_be_erased() {
    let (laptop, _, space) = Device::first();
    let old = laptop.write(space, "old");
    let scratch = laptop.scratch.copy();
    scratch.sql(
        "DROP TABLE received; DROP TABLE versions; DROP TABLE tombstones; DROP TABLE notes;
         DROP TABLE bundles; DROP INDEX records_erased; PRAGMA user_version = 1",
    );
    let upgraded = Device::open(scratch);
    upgraded.erase(space, &[old]).unwrap();
    assert_eq!(upgraded.texts(space), ["gone"]);
    upgraded.verify().unwrap();
}
