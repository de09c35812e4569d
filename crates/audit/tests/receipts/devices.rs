use std::sync::Arc;

use tacita_audit::{Audit, AuditError, Output, verify_export};
use tacita_store::{Home, Incoming, NewKeystore, Store, StoreError};

use crate::{Device, receipt_for};

impl Device {
    fn restored(&self) -> Self {
        let (folder, kit) = (tempfile::tempdir().unwrap(), self.store.owner_seed(None).unwrap());
        let control = self.store.control_records().unwrap().into_iter().map(|(_, record)| record);
        let home = Home::at(folder.path().into());
        let store = Store::join(&home, NewKeystore::File, "b", &kit, control.collect());
        let store = Arc::new(store.unwrap());
        let audit = Audit::open(Arc::clone(&store)).unwrap();
        let device = Self { audit, store, owner: self.owner, _folder: folder };
        device.pull(self);
        device
    }

    fn pull(&self, other: &Self) {
        other.store.sign_heads().unwrap();
        for head in other.store.heads().unwrap() {
            let mut records = Vec::new();
            let keep = |bytes| {
                records.push(Ok::<_, StoreError>(bytes));
                Ok::<_, StoreError>(())
            };
            other.store.sealed_records(head.log, 0..head.size, keep).unwrap();
            let records = Box::new(records.into_iter());
            self.store.receive(vec![Incoming { head, first: 0, records }]).unwrap();
        }
    }
}

#[test]
fn a_restored_device_has_the_lost_ones_receipts() {
    let lost = Device::with_entries(3);
    let new = lost.restored();
    assert_eq!(verify_export(new.export().as_bytes(), &new.owner).unwrap().entries, 3);
    new.audit.record(receipt_for(&[9])).unwrap();

    let theirs = Some(lost.store.device().to_string());
    let newest = new.audit.newest(2).unwrap().into_iter().map(|entry| (entry.index, entry.device));
    assert_eq!(newest.collect::<Vec<_>>(), [(2, theirs.clone()), (0, None)]);
    assert_eq!(new.audit.find(&Output::of(&[1])).unwrap().unwrap().device, theirs);
    assert_eq!(new.audit.find_here(&Output::of(&[1])).unwrap(), None);
    assert_eq!((new.audit.len().unwrap(), new.audit.verify().unwrap().entries), (4, 4));
}

#[test]
fn no_run_of_lines_can_be_dropped_from_an_export_of_several_logs() {
    let lost = Device::with_entries(2);
    let new = lost.restored();
    new.audit.record(receipt_for(&[9])).unwrap();
    let export = new.export();
    let lines: Vec<_> = export.lines().collect();
    let verify = |text: String| verify_export(text.as_bytes(), &new.owner);
    assert_eq!((lines.len(), verify(export.clone()).unwrap().entries), (6, 3));

    for start in 0..lines.len() {
        for end in start + 1..=lines.len() {
            let rest = [&lines[..start], &lines[end..]].concat().join("\n");
            assert!(verify(rest.replace("\"logs\":2", "\"logs\":1")).is_err(), "{start}..{end}");
            assert!(verify(rest).is_err(), "{start}..{end}");
        }
    }
    let mut end: serde_json::Value = serde_json::from_str(lines[2]).unwrap();
    let stripped = export.replace(&end["checkpoint"].take().to_string(), "null");
    let reordered = [&lines[3..5], &lines[..3], &lines[5..]].concat().join("\n");
    let closed_early = format!("{}\n{}", lines[..3].join("\n"), lost.export());
    for altered in [stripped, reordered, closed_early] {
        assert!(matches!(verify(altered), Err(AuditError::Altered { .. })));
    }
}

#[test]
fn receipts_that_are_kept_aside_stay_out_of_an_export() {
    let lost = Device::with_entries(2);
    let new = lost.restored();
    new.store.revoke(lost.store.device(), None).unwrap();
    lost.audit.record(receipt_for(&[7])).unwrap();
    new.pull(&lost);
    assert_eq!(new.audit.find(&Output::of(&[7])).unwrap(), None);
    assert_eq!(verify_export(new.export().as_bytes(), &new.owner).unwrap().entries, 2);
}
