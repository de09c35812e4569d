//! Receipts in a real home, and their exports.

#![cfg(test)]

mod devices;
mod export;
mod format_1;
mod log;

use std::sync::Arc;

use tacita_audit::{Audit, Event, Output, Receipt};
use tacita_store::{Fingerprint, Home, NewKeystore, Store};
use tempfile::TempDir;

struct Device {
    audit: Audit,
    store: Arc<Store>,
    owner: Fingerprint,
    _folder: TempDir,
}

impl Device {
    /// A new home whose entry `n` is for the one-byte output `n`.
    fn with_entries(count: u8) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::init(&Home::at(folder.path().into()), NewKeystore::File, "a").unwrap();
        let (owner, store) = (store.owner(), Arc::new(store));
        let audit = Audit::open(Arc::clone(&store)).unwrap();
        (0..count).for_each(|n| audit.record(receipt_for(&[n])).unwrap());
        Self { audit, store, owner, _folder: folder }
    }

    fn export(&self) -> String {
        let mut export = Vec::new();
        self.audit.export(&mut export).unwrap();
        String::from_utf8(export).unwrap()
    }
}

fn receipt_for(output: &[u8]) -> Receipt {
    Receipt {
        tool: Some("terminal".to_owned()),
        path: Some("/srv/caf\u{e9}\n\"\u{1f511}\"".to_owned()),
        masked: [("API_KEY".to_owned(), 2)].into(),
        output: Some(Output::of(output)),
        exit: Some(-1),
        ..Receipt::new(Event::ToolResult)
    }
}
