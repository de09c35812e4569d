//! One vault on several devices.

#![cfg(test)]

use std::collections::BTreeSet;

use tacita_store::{Home, Incoming, NewKeystore, SpaceKind, Store, StoreError};
use tacita_vault::{Capture, Captures, Change, Edit, GLOBAL, Label, Vault, VaultError};
use tempfile::TempDir;

struct Device {
    store: Store,
    _folder: TempDir,
}

impl Device {
    fn pair() -> [Self; 2] {
        let folders = [tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap()];
        let [left, right] = folders.each_ref().map(|folder| Home::at(folder.path().into()));
        let left = Store::init(&left, NewKeystore::File, "left").unwrap();
        left.space(SpaceKind::Secrets, GLOBAL).unwrap();
        let control = left.control_records().unwrap().into_iter().map(|(_, record)| record);
        let kit = left.owner_seed(None).unwrap();
        let right =
            Store::join(&right, NewKeystore::File, "right", &kit, control.collect()).unwrap();
        let [first, second] = folders;
        let pair = [Self { store: left, _folder: first }, Self { store: right, _folder: second }];
        sync(&pair);
        pair
    }

    fn pull(&self, Self { store: other, .. }: &Self) {
        let control = other.control_records().unwrap().into_iter().map(|(_, record)| record);
        self.store.accept_control(control.collect()).unwrap();
        other.sign_heads().unwrap();
        for head in other.heads().unwrap() {
            let mut records = Vec::new();
            let keep = |bytes| {
                records.push(Ok::<_, StoreError>(bytes));
                Ok::<_, StoreError>(())
            };
            other.sealed_records(head.log, 0..head.size, keep).unwrap();
            let records = Box::new(records.into_iter());
            self.store.receive(vec![Incoming { head, first: 0, records }]).unwrap();
        }
    }

    fn vault(&self) -> Vault {
        Vault::load(&self.store).unwrap()
    }

    fn change(&self, plan: impl FnOnce(&Vault, &Label) -> Result<Change, VaultError>) {
        let mut vault = self.vault();
        let change = plan(&vault, &key()).unwrap();
        vault.commit(&self.store, change).unwrap();
        assert_eq!(summary(&vault), summary(&self.vault()));
    }

    fn set(&self, value: &str) {
        let value = Some(value.as_bytes().to_vec().into());
        self.change(|vault, label| vault.plan_edit(label, Edit { value, ..Edit::default() }));
    }
}

#[derive(Debug, PartialEq)]
struct Summary {
    current: Option<String>,
    masked: BTreeSet<String>,
    conflict: bool,
}

fn summary(vault: &Vault) -> Summary {
    let text = |value: &tacita_vault::Value| String::from_utf8(value.expose().to_vec()).unwrap();
    Summary {
        current: vault.present().next().map(|(_, state)| text(&state.value)),
        masked: vault.masked_values().map(|(_, value)| text(value)).collect(),
        conflict: vault.conflicts().next().is_some(),
    }
}

fn key() -> Label {
    "KEY".parse().unwrap()
}

/// Syncs both ways, and returns what the devices then agree on.
fn sync([left, right]: &[Device; 2]) -> Summary {
    left.pull(right);
    right.pull(left);
    let agreed = summary(&left.vault());
    assert_eq!(summary(&right.vault()), agreed);
    agreed
}

#[test]
fn edits_made_at_once_are_both_kept_until_a_set_settles_them() {
    let pair @ [left, right] = &Device::pair();
    left.set("first");
    sync(pair);
    right.set("second");
    assert!(!sync(pair).conflict);
    left.set("left");
    right.set("right");
    let Summary { current, masked, conflict } = sync(pair);
    assert!(conflict && masked.len() == 4);

    // Even the value in use settles it.
    right.set(current.as_ref().unwrap());
    assert_eq!(sync(pair), Summary { current, masked, conflict: false });
}

#[test]
fn equal_edits_are_no_conflict() {
    let pair = Device::pair();
    pair.iter().for_each(|device| device.set("same"));
    assert!(!sync(&pair).conflict);
}

#[test]
fn a_removal_or_an_unmasking_does_not_reach_a_value_that_it_had_not_seen() {
    for plan in [Vault::plan_removal, |vault: &Vault, label: &Label| vault.plan_mask(label, false)]
    {
        let pair @ [left, right] = &Device::pair();
        left.set("old");
        sync(pair);
        right.set("new");
        left.set("newer");
        left.change(plan);
        let Summary { current, masked, conflict } = sync(pair);
        assert!(conflict && masked.contains("new") && current.unwrap() == "new");
    }
}

#[test]
fn random_edits_converge_and_leave_every_value_masked() {
    let (pair, mut rng) = (Device::pair(), fastrand::Rng::with_seed(2));
    let mut values = BTreeSet::new();
    for step in 0..60 {
        let index = rng.usize(..2);
        match rng.u8(..8) {
            0 => pair[index].change(Vault::plan_removal),
            1 => pair[index].pull(&pair[1 - index]),
            2 => assert_eq!(sync(&pair).masked, values, "step {step}"),
            _ => {
                pair[index].set(&step.to_string());
                values.insert(step.to_string());
            }
        }
    }
    assert_eq!(sync(&pair).masked, values);
}

#[test]
fn a_drop_takes_only_the_captures_that_it_had_seen() {
    let pair @ [left, right] = &Device::pair();
    let captures = |device: &Device| {
        Captures::load_all(&device.store).unwrap().remove("agent").unwrap_or_default()
    };
    let keep = |device: &Device, label: &str| {
        let (time, value) = (jiff::Timestamp::UNIX_EPOCH, label.as_bytes().to_vec().into());
        let capture = Capture { time, kind: "token".to_owned(), value, strong: true };
        captures(device).keep(&device.store, "agent", [(label.to_owned(), capture)]).unwrap();
    };
    let forget =
        |label: &str| captures(left).forget(&left.store, "agent", vec![label.into()]).unwrap();
    for label in ["seen", "unseen"] {
        keep(left, label);
        keep(right, label);
    }
    forget("unseen");
    sync(pair);
    forget("seen");
    sync(pair);
    assert_eq!(captures(right).iter().map(|(label, _)| label).collect::<Vec<_>>(), ["unseen"]);
}

#[test]
fn values_that_take_turns_are_each_masked_once() {
    let [device, _] = Device::pair();
    ["red", "green", "blue"].repeat(3).into_iter().for_each(|value| device.set(value));
    let vault = device.vault();
    let masked: Vec<_> = vault.masked_values().map(|(_, value)| value.expose()).collect();
    assert_eq!(masked, ["blue", "green", "red"].map(str::as_bytes));
}
