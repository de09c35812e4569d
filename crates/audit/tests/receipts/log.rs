use tacita_audit::{Entry, Event, Output, OutputHasher, Receipt, verify_export};

use crate::{Device, receipt_for};

#[test]
fn the_newest_entries_come_oldest_first() {
    let device = Device::with_entries(5);
    let indexes =
        |limit| device.audit.newest(limit).unwrap().iter().map(|e| e.index).collect::<Vec<_>>();
    assert_eq!((indexes(0), indexes(2)), (vec![], vec![3, 4]));
    assert_eq!(indexes(usize::MAX), [0, 1, 2, 3, 4]);
    assert_eq!((device.audit.len().unwrap(), device.audit.verify().unwrap().entries), (5, 5));
}

#[test]
fn only_the_exact_output_is_found() {
    let device = Device::with_entries(5);
    device.audit.record(receipt_for(&[2])).unwrap();
    let entry = device.audit.find(&Output::of(&[2])).unwrap().unwrap();
    assert_eq!((entry.index, &entry.receipt), (5, &receipt_for(&[2])));
    assert_eq!(
        serde_json::from_slice::<Entry>(&serde_json::to_vec(&entry).unwrap()).unwrap(),
        entry
    );
    assert_eq!(device.audit.find(&Output::of(&[2, 0])).unwrap(), None);
    assert_eq!(device.audit.find(&Output { bytes: 9, ..Output::of(&[2]) }).unwrap(), None);
}

#[test]
fn hashing_in_pieces_changes_nothing() {
    let bytes: Vec<u8> = (0..=255).collect();
    let mut hasher = OutputHasher::default();
    bytes.chunks(7).for_each(|piece| hasher.update(piece));
    assert_eq!(hasher.finish(), Output::of(&bytes));
}

#[test]
fn the_largest_receipt_is_cut_short_and_still_exports() {
    let device = Device::with_entries(0);
    // Control characters grow sixfold in JSON.
    let names = || (0..1000).map(|n| format!("{n}{}", "\u{1}".repeat(400)));
    let receipt = Receipt {
        path: Some("\u{e9}".repeat(5000)),
        programs: names().collect(),
        secrets: names().collect(),
        masked: names().map(|name| (name, u64::MAX)).collect(),
        ..Receipt::new(Event::Command)
    };
    device.audit.record(receipt).unwrap();

    let stored = device.audit.newest(1).unwrap().remove(0).receipt;
    assert_eq!((stored.secrets.len(), stored.omitted), (256, Some(3 * 744)));
    assert!(stored.path.is_some_and(|path| path.len() <= 1024 && path.ends_with('…')));
    assert_eq!(verify_export(device.export().as_bytes(), &device.owner).unwrap().entries, 1);
}
