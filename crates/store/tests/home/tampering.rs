use std::fs;

use tacita_store::{Class, Site, SpaceId, SpaceKind, Store, StoreError};

use crate::support::{Scratch, bodies, record};

/// A closed home with one log of six records, of which the head covers four.
fn history() -> (Scratch, SpaceId) {
    let scratch = Scratch::new();
    let store = scratch.init();
    let space = store.space(SpaceKind::Secrets, "a").unwrap();
    for n in 0..6 {
        store.append(space, vec![record([n]).indexed_by(vec![n])]).unwrap();
        if n == 3 {
            store.sign_heads().unwrap();
        }
    }
    (scratch, space)
}

fn site<T: std::fmt::Debug>(outcome: Result<T, StoreError>) -> Site {
    match outcome {
        Err(StoreError::Damaged { site, .. }) => site,
        other => panic!("not reported as damage: {other:?}"),
    }
}

#[test]
fn a_changed_record_is_named_by_its_position() {
    let (original, space) = history();
    let copy_of_first = "INSERT INTO records SELECT log, 6, tag, epoch, commitment, header, body
                         FROM records WHERE position = 0";
    let swap = "UPDATE records SET position = position + 100 WHERE position IN (1, 2);
                UPDATE records SET position = 103 - position WHERE position > 100";
    for (change, position) in [
        ("UPDATE records SET body = randomblob(length(body)) WHERE position = 2", 2),
        ("UPDATE records SET body = x'' WHERE position = 5", 5),
        ("UPDATE records SET header = body WHERE position = 0", 0),
        ("UPDATE records SET commitment = zeroblob(32) WHERE position = 4", 4),
        ("UPDATE records SET epoch = x'00' WHERE position = 1", 1),
        ("UPDATE records SET tag = NULL WHERE position = 3", 3),
        ("DELETE FROM records WHERE position = 2", 2),
        ("DELETE FROM records WHERE position = 5", 5),
        ("DELETE FROM records WHERE position >= 3", 3),
        ("DELETE FROM records", 0),
        (swap, 1),
        (copy_of_first, 6),
    ] {
        let scratch = original.copy();
        scratch.sql(change);
        let store = scratch.open().unwrap();
        for found in [site(store.verify()), site(bodies(&store, space))] {
            assert!(matches!(found, Site::Record(_, at) if at == position), "{change}: {found}");
        }
    }
}

#[test]
fn every_other_table_is_covered_too() {
    let (original, _) = history();
    for change in [
        "DELETE FROM records WHERE position > 3; UPDATE tips SET size = 4, peaks = substr(peaks, 1, 32)",
        "DELETE FROM tips",
        "DELETE FROM heads",
        "DELETE FROM heads; UPDATE tips SET signed = 0",
        "UPDATE heads SET note = replace(note, char(10) || '4' || char(10), char(10) || '3' || char(10))",
        "DELETE FROM logs; DELETE FROM tips; DELETE FROM heads; DELETE FROM records",
        "DELETE FROM control WHERE sequence = 3",
        "INSERT INTO control (record) SELECT record FROM control WHERE sequence = 2",
        "UPDATE logs SET author = zeroblob(32)",
        "DELETE FROM manifest",
        "INSERT INTO manifest SELECT mac FROM manifest",
        "INSERT INTO records SELECT zeroblob(16), position, tag, epoch, commitment, header, body FROM records",
        "INSERT INTO records SELECT log, -1, tag, epoch, commitment, header, body FROM records LIMIT 1",
        "DROP INDEX records_by_tag",
        "DROP TABLE records",
        "CREATE TRIGGER lose BEFORE INSERT ON records BEGIN SELECT raise(IGNORE); END",
    ] {
        let scratch = original.copy();
        scratch.sql(change);
        let outcome = scratch.open().and_then(|store| store.verify());
        assert_eq!(outcome.map_err(|error| error.class()), Err(Class::Damaged), "{change}");
    }
}

#[test]
fn a_cut_log_is_neither_extended_nor_signed_but_others_are() {
    let (original, space) = history();
    for cut in [
        "DELETE FROM records WHERE position = 5",
        "DELETE FROM records WHERE position = 5; UPDATE tips SET size = 5",
    ] {
        let scratch = original.copy();
        scratch.sql(cut);
        let store = scratch.open().unwrap();
        let before = site(store.verify());
        assert_eq!(site(store.append(space, vec![record("cover")])), before);

        let other = store.space(SpaceKind::Secrets, "b").unwrap();
        store.append(other, vec![record("fine")]).unwrap();
        assert_eq!(site(store.sign_heads()), before);
        assert_eq!(site(store.verify()), before);
        let db = rusqlite::Connection::open(scratch.home.database_path()).unwrap();
        let signed = db.query_row("SELECT sum(signed) FROM tips", [], |row| row.get::<_, u64>(0));
        assert_eq!(signed.unwrap(), 4 + 1);
    }
}

#[test]
fn a_record_from_a_copy_of_the_home_does_not_fit() {
    let (ours, space) = history();
    let theirs = ours.copy();
    ours.open().unwrap().append(space, vec![record("ours")]).unwrap();
    theirs.open().unwrap().append(space, vec![record("theirs")]).unwrap();
    ours.sql(&format!(
        "ATTACH '{}' AS theirs; DELETE FROM records; INSERT INTO records SELECT * FROM theirs.records",
        theirs.home.database_path().display()
    ));
    assert!(matches!(site(bodies(&ours.open().unwrap(), space)), Site::Log(_)));
}

#[test]
fn an_open_store_notices_a_rollback_or_a_replaced_file() {
    let (scratch, space) = history();
    let earlier = scratch.copy();
    let store = scratch.open().unwrap();
    store.append(space, vec![record("latest")]).unwrap();
    scratch.sql(&format!(
        "ATTACH '{}' AS earlier; DELETE FROM records WHERE position = 6;
         REPLACE INTO tips SELECT * FROM earlier.tips",
        earlier.home.database_path().display()
    ));
    assert!(matches!(site(store.append(space, vec![record("next")])), Site::Record(_, 6)));
    assert!(matches!(site(store.verify()), Site::Record(_, 6)));

    fs::rename(earlier.home.database_path(), scratch.home.database_path()).unwrap();
    assert_eq!(site(store.append(space, vec![record("lost")])), Site::Database);
}

#[test]
fn a_flipped_bit_is_refused_or_changes_nothing() {
    let (scratch, space) = history();
    let view = |store: &Store| {
        store.verify()?;
        let found = (0..6).map(|n| Ok(store.find(space, &[n])?.map(|record| record.version)));
        Ok::<_, StoreError>((bodies(store, space)?, found.collect::<Result<Vec<_>, StoreError>>()?))
    };
    let expected = view(&scratch.open().unwrap()).unwrap();
    let bytes = fs::read(scratch.home.database_path()).unwrap();
    let used: Vec<_> = (0..bytes.len()).filter(|&index| bytes[index] != 0).collect();

    let mut rng = fastrand::Rng::with_seed(3);
    let mut refused = 0;
    for round in 0..120 {
        // Half of the flips aim at the headers of SQLite's pages.
        let index = used[rng.usize(..used.len())];
        let index = if round % 2 == 0 { index } else { index / 4096 * 4096 + rng.usize(..24) };
        let mut flipped = bytes.clone();
        flipped[index] ^= 1 << rng.u8(..8);
        fs::write(scratch.home.database_path(), flipped).unwrap();
        match scratch.open().and_then(|store| view(&store)) {
            Ok(found) => assert_eq!(found, expected, "byte {index}"),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 60, "only {refused} flips met anything");
}
