use jiff::{SignedDuration, Timestamp};
use tacita_memory::import::Incoming;
use tacita_memory::{Actor, Card, Filter, Memory, RESTORABLE_DAYS, Search, Trust};
use tacita_store::{SpaceKind, Store, StoreError};

use crate::{Device, agent, screen};

/// Everything that can still be decrypted.
fn bodies(store: &Store) -> String {
    let mut bodies = String::new();
    for space in store.spaces(SpaceKind::Memory) {
        let collect = |record: tacita_store::Record| {
            bodies += &String::from_utf8_lossy(&record.body);
            Ok::<_, StoreError>(())
        };
        store.read(space.id, collect).unwrap();
    }
    bodies
}

#[test]
fn forgetting_erases_each_version_on_each_shelf() {
    let mut device = Device::new();
    let first = device.add(&agent(), "cabin at Orta", None);
    device.add(&Actor::owner(), "cabin at Orta", None);
    let second = device.add(&agent(), "cabin at Iseo", Some(first));
    device.add(&agent(), "bees", None);
    assert_eq!(bodies(&device.store).matches("cabin").count(), 3);

    device.memory.forget(&device.store, &[second]).unwrap();
    let left = bodies(&device.store);
    assert!(!left.contains("cabin") && left.contains("bees"), "{left}");
    device.store.verify().unwrap();
}

#[test]
fn a_forgotten_card_is_not_recalled_whenever_it_was_indexed() {
    let (mut device, owner) = (Device::new(), Actor::owner());
    let screen = screen();
    let card = |n| screen.admit(Card::new(format!("hive {n} has bees"), Trust::Operator)).unwrap();
    let cards = (0..600).map(card).map(Incoming::from).collect();
    let ids = device.memory.import(&device.store, &owner, cards).unwrap().ids;
    let recall = |memory: &mut Memory| {
        let search = Search { text: "7 8 9", limit: 9, filter: &Filter::default(), vector: None };
        let found = memory.recall(&owner, &search).unwrap();
        Vec::from_iter(found.iter().map(|it| it.card.text.clone()))
    };

    device.memory.forget(&device.store, &[ids[7]]).unwrap();
    assert_eq!(recall(&mut device.memory), ["hive 9 has bees", "hive 8 has bees"]);
    device.memory.forget(&device.store, &[ids[9]]).unwrap();
    assert_eq!(recall(&mut device.memory), ["hive 8 has bees"]);
    assert_eq!(recall(&mut Memory::load(&device.store).unwrap()), ["hive 8 has bees"]);
    assert!(!bodies(&device.store).contains("hive 7 "));
}

#[test]
fn what_an_agent_forgets_is_erased_in_time_unless_the_owner_wrote_it() {
    let mut device = Device::new();
    let stale = device.add(&agent(), "cabin at Orta", None);
    let ids = [
        device.add(&agent(), "cabin at Iseo", Some(stale)),
        device.add(&Actor::owner(), "bees", None),
    ];
    let Device { store, memory, .. } = &mut device;
    memory.set_aside(store, &agent(), &ids).unwrap();

    let in_days = |days: i64| Timestamp::now() + SignedDuration::from_hours(24 * days);
    let due = memory.erase_due(store, in_days(RESTORABLE_DAYS - 1)).unwrap().unwrap();
    assert_eq!(memory.withdrawn(&Filter::default()).len(), 3);
    assert_eq!(memory.erase_due(store, due).unwrap(), None);
    assert!(!bodies(store).contains("cabin"));
    assert!(memory.restore(store, ids[0]).is_err());
    memory.restore(store, ids[1]).unwrap();

    device.add(&agent(), "cabin at Iseo", None);
    device.memory = Memory::load(&device.store).unwrap();
    assert_eq!(device.texts(), ["bees", "cabin at Iseo"]);
}

#[test]
fn a_copy_for_a_new_owner_keeps_ids_corrections_and_forgettings() {
    let (mut old, mut new) = (Device::new(), Device::new());
    let nine = old.add(&Actor::owner(), "at 9", None);
    let ten = old.add(&agent(), "at 10", Some(nine));
    let [gone, back] = ["cabin", "bees"].map(|text| old.add(&agent(), text, None));
    old.memory.forget(&old.store, &[gone, back]).unwrap();
    old.add(&Actor::owner(), "bees", None);

    old.memory.copy_to(&new.store).unwrap();
    new.memory.catch_up(&new.store).unwrap();
    let mut texts = new.texts();
    texts.sort();
    assert_eq!(texts, ["at 10", "bees"]);
    assert_eq!(new.add(&agent(), "at 10", None), ten);
    let again = screen().admit(Card::new("cabin", Trust::Agent)).unwrap();
    assert!(new.memory.add(&new.store, &agent(), again, None).is_err());
    new.memory.restore(&new.store, nine).unwrap();
}
