//! A home and its export as format 1 wrote them. Never regenerate these files: if they stop
//! opening, so have people's homes. Their keys guard nothing else.

use std::fs;
use std::sync::Arc;

use tacita_audit::{Audit, Output, verify_export};
use tacita_store::{Home, Store, Verified};

#[test]
fn a_stored_home_and_export_still_verify() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("device.keys"), include_bytes!("format_1/device.keys")).unwrap();
    fs::write(folder.path().join("store.db"), include_bytes!("format_1/store.db")).unwrap();
    let store = Store::open(&Home::at(folder.path().into()), None).unwrap();
    assert_eq!(store.verify().unwrap(), Verified { logs: 1, records: 5 });

    let export = include_bytes!("format_1/export.jsonl");
    assert_eq!(verify_export(export.as_slice(), &store.owner()).unwrap().entries, 5);
    let audit = Audit::open(Arc::new(store)).unwrap();
    assert_eq!(audit.find(&Output::of(&[3])).unwrap().unwrap().index, 3);

    // Its database has been given the later tables by now.
    audit.record(crate::receipt_for(b"new")).unwrap();
    let store = Store::open(&Home::at(folder.path().into()), None).unwrap();
    store.set_note("note", &1).unwrap();
    assert_eq!(store.verify().unwrap().records, 6);
}
