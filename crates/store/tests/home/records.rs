use std::{fs, thread};

use tacita_store::{Class, NewRecord, SpaceKind, StoreError, Verified};

use crate::support::{Scratch, bodies, names_in, record};

#[test]
fn any_history_reads_back_as_it_was_written() {
    let scratch = Scratch::new();
    let mut store = scratch.init();
    let mut spaces =
        ["a", "b"].map(|name| (store.space(SpaceKind::Secrets, name).unwrap(), vec![]));
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..120 {
        let (space, written) = &mut spaces[rng.usize(..2)];
        match rng.u8(..20) {
            0 => store = scratch.open().unwrap(),
            1 | 2 => store.sign_heads().unwrap(),
            _ => {
                let batch: Vec<Vec<u8>> =
                    (0..rng.u8(..4)).map(|_| vec![rng.u8(..); rng.usize(..3000)]).collect();
                store.append(*space, batch.iter().map(record).collect()).unwrap();
                written.extend(batch);
            }
        }
    }
    for (space, written) in &spaces {
        assert_eq!(&bodies(&store, *space).unwrap(), written);
    }
    let records = spaces.iter().map(|(_, written)| written.len() as u64).sum();
    assert_eq!(store.verify().unwrap(), Verified { logs: 2, records });
}

#[test]
fn a_record_keeps_its_header_version_and_key() {
    let scratch = Scratch::new();
    let store = scratch.init();
    let space = store.space(SpaceKind::Secrets, "a").unwrap();
    let first = store.append(space, vec![record("old").indexed_by(b"key".to_vec())]).unwrap();
    let update = NewRecord::new("secret", "NAME", first.clone(), b"new".to_vec().into());
    let second = store.append(space, vec![update.indexed_by(b"key".to_vec()), record("")]).unwrap();

    let found = store.find(space, b"key").unwrap().unwrap();
    assert_eq!((found.version, found.author, found.position), (second[0], store.device(), 1));
    assert_eq!((&*found.kind, &*found.id, &found.replaces), ("secret", "NAME", &first));
    assert!(store.find(space, b"other").unwrap().is_none());
    let newest: Vec<_> =
        store.newest(store.logs(space)[0].id, 2).unwrap().iter().map(|r| r.version).collect();
    assert_eq!(newest, second);
}

#[test]
fn a_batch_with_an_oversized_record_stores_nothing() {
    let scratch = Scratch::new();
    let store = scratch.init();
    let space = store.space(SpaceKind::Secrets, "a").unwrap();
    let error = store.append(space, vec![record("fits"), record(vec![0; 33 << 20])]).unwrap_err();
    assert_eq!((error.class(), error.to_string().contains("32 MiB")), (Class::Invalid, true));
    assert_eq!(store.verify().unwrap().records, 0);
}

#[test]
fn two_stores_on_one_home_share_spaces_and_lose_nothing() {
    let scratch = Scratch::new();
    let stores = [scratch.init(), scratch.open().unwrap()];
    thread::scope(|scope| {
        for store in stores.iter().chain(&stores) {
            scope.spawn(|| {
                let space = store.space(SpaceKind::Settings, "shared").unwrap();
                for _ in 0..3 {
                    (0..10).for_each(|n| drop(store.append(space, vec![record([n])]).unwrap()));
                    store.sign_heads().unwrap();
                    store.verify().unwrap();
                }
            });
        }
    });
    assert_eq!(stores[0].verify().unwrap(), Verified { logs: 1, records: 120 });
    let late = stores[0].space(SpaceKind::Captured, "late").unwrap();
    assert_eq!(stores[1].spaces(SpaceKind::Captured)[0].id, late);
    assert_eq!(
        stores[0].space_key(late, "ids").unwrap(),
        stores[1].space_key(late, "ids").unwrap()
    );
}

#[test]
fn a_read_in_progress_holds_up_no_append_and_sees_none() {
    let scratch = Scratch::new();
    let store = scratch.init();
    let space = store.space(SpaceKind::Secrets, "a").unwrap();
    store.append(space, vec![record("a"), record("b")]).unwrap();
    let append = |_| store.append(space, vec![record("c")]).and_then(|_| store.sign_heads());
    store.read::<StoreError>(space, append).unwrap();
    assert_eq!(store.verify().unwrap().records, 4);
}

#[test]
fn the_disk_shows_no_name_value_or_length() {
    let scratch = Scratch::new();
    let store = scratch.init();
    let space = store.space(SpaceKind::Secrets, "readable project").unwrap();
    let new =
        |id: &str, body: &[u8]| NewRecord::new("readable kind", id, vec![], body.to_vec().into());
    let long = new("readable and much longer name", &b"readable".repeat(40));
    store.append(space, vec![new("a", b"b").indexed_by(b"readable".to_vec()), long]).unwrap();

    let copy = scratch.copy();
    for name in names_in(copy.home.path()) {
        let bytes = fs::read(copy.home.path().join(&name)).unwrap();
        let text = String::from_utf8_lossy(&bytes);
        assert!(
            ["readable", "laptop", "secrets"].iter().all(|word| !text.contains(word)),
            "{name}"
        );
    }
    let db = rusqlite::Connection::open(copy.home.database_path()).unwrap();
    let shapes = "SELECT count(DISTINCT length(header) || ' ' || length(body)) FROM records";
    assert_eq!(db.query_row(shapes, [], |row| row.get::<_, u64>(0)).unwrap(), 1);
}

#[test]
fn signed_records_do_not_depend_on_the_wal() {
    let scratch = Scratch::new();
    let store = scratch.init();
    let space = store.space(SpaceKind::Secrets, "a").unwrap();
    store.append(space, vec![record("kept")]).unwrap();
    store.sign_heads().unwrap();
    let crashed = scratch.copy();
    fs::remove_file(crashed.home.path().join("store.db-wal")).unwrap();
    assert_eq!(bodies(&crashed.open().unwrap(), space).unwrap(), [b"kept"]);
}
