//! What a remote holds after much use.

use tacita_blobs::Blobs;
use tacita_store::Progress;
use tacita_sync::Repair;

use crate::support::{Device, Shelf, record, set, sound};

#[test]
fn small_syncs_do_not_pile_up_and_one_with_nothing_new_reads_nothing() {
    let (device, shelf) = (Device::new(), Shelf::new("r"));
    for round in 0..24 {
        device.append((0..12).map(|number| record(&format!("{round} {number}"))).collect());
        device.sync(&shelf);
        assert!(shelf.named("/logs/").len() <= 5 && shelf.named("/witness/").len() == 1);
    }
    let idle = device.sync(&shelf);
    assert_eq!((idle.bytes_sent, idle.bytes_received), (0, 0));
    let late = device.joined(&shelf);
    sound(late.pull(&shelf));
    assert_eq!(late.bodies().len(), 288);
}

#[test]
fn a_long_log_is_cut_into_segments_and_resumes_from_those_that_arrived() {
    let (device, shelf) = (Device::new(), Shelf::new("r"));
    device.append(vec![record(&"x".repeat(8 << 20)), record("last")]);
    let whole = device.copied().sync(&shelf).bytes_sent;
    for name in [shelf.named("-head-"), shelf.named("/witness/")].concat() {
        std::fs::remove_file(shelf.path(&name)).unwrap();
    }
    assert!(device.sync(&shelf).bytes_sent < whole / 100);
    assert_eq!(shelf.named("/logs/").len(), 2);
}

#[test]
fn an_erased_body_leaves_the_remote_and_nothing_brings_it_back() {
    let (first, shelf) = (Device::new(), Shelf::new("r"));
    let doomed = first.write(&"x".repeat(200_000));
    first.sync(&shelf);
    first.write("kept");
    first.sync(&shelf);
    let (second, unaware, before) = (first.joined(&shelf), first.joined(&shelf), shelf.files());
    second.sync(&shelf);
    sound(unaware.pull(&shelf));
    let holds_it = || shelf.files().values().any(|bytes| bytes.len() > 200_000);
    assert!(holds_it());

    second.append(vec![record("tombstone").erasing(vec![doomed])]);
    second.sync(&shelf);
    assert!(!holds_it());
    shelf.add(&before);
    sound(unaware.check(&shelf, Repair::Mend));
    first.sync(&shelf);
    assert!(!holds_it());
    let late = first.joined(&shelf);
    sound(late.pull(&shelf));
    for device in [first, second, unaware, late] {
        assert_eq!(device.bodies(), set(["kept", "tombstone"]));
    }
}

#[test]
fn a_pack_leaves_the_remote_only_once_every_writer_has_agreed() {
    let (first, shelf) = (Device::new(), Shelf::new("r"));
    let content = first.save(&[7; 5000]);
    first.sync(&shelf);
    let second = first.joined(&shelf);
    second.sync(&shelf);
    first.sync(&shelf);
    let blobs = |device| Blobs::open(device, first.files_space()).unwrap();
    blobs(&first.store).prune(&|_, _| Ok(()), &Progress::default()).unwrap();
    first.sync(&shelf);
    assert_eq!(shelf.named("/packs/").len(), 1);
    assert_eq!(second.load(&content), [7; 5000]);

    for device in [&second, &first, &second] {
        device.sync(&shelf);
        blobs(&device.store).settle(&|_, _| Ok(())).unwrap();
        device.sync(&shelf);
    }
    assert_eq!(shelf.named("/packs/").len(), 0);
    sound(first.check(&shelf, Repair::No));
}

#[test]
fn one_sync_sends_a_new_pack_and_drops_the_one_that_was_pruned() {
    let (device, shelf) = (Device::new(), Shelf::new("r"));
    device.save(&[7; 5000]);
    device.sync(&shelf);
    let before = shelf.named("/packs/");
    let blobs = Blobs::open(&device.store, device.files_space()).unwrap();
    blobs.prune(&|_, _| Ok(()), &Progress::default()).unwrap();
    device.save(&[8; 5000]);
    device.sync(&shelf);
    let after = shelf.named("/packs/");
    assert!(after.len() == 1 && after != before);
}
