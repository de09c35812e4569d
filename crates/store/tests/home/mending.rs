use tacita_store::{Class, Cursor, Mended, StoreError};

use crate::devices::news;
use crate::fleet::Device;

#[test]
fn damage_to_any_table_is_found_and_mended_from_a_copy() {
    let (laptop, kit, space) = Device::first();
    let desk = laptop.restored(&kit);
    let doomed = laptop.write(space, "doomed");
    desk.write(space, "theirs");
    laptop.write(space, "ours");
    laptop.erase(space, &[doomed]).unwrap();
    laptop.pull(&desk);
    let spaces = laptop.all_spaces();
    let copies: Vec<_> = spaces.iter().flat_map(|(_, space)| laptop.copies(space.id)).collect();
    let expected = laptop.versions(space);
    for change in [
        "UPDATE records SET body = randomblob(length(body)) WHERE position = 0",
        "UPDATE records SET body = zeroblob(length(body))",
        "UPDATE records SET header = x'01' WHERE position = 2",
        "DELETE FROM records WHERE position = 1",
        "INSERT INTO records SELECT log, 9, tag, epoch, commitment, header, body FROM records LIMIT 1",
        "UPDATE tips SET size = size + 1",
        "DELETE FROM tips",
        "UPDATE heads SET note = note || ' '",
        "DELETE FROM versions",
        "UPDATE versions SET position = position + 1",
        "DELETE FROM tombstones",
        "INSERT INTO tombstones SELECT version, log, 0 FROM versions",
    ] {
        let scratch = laptop.scratch.copy();
        scratch.sql(change);
        let damaged = Device::open(scratch);
        assert_eq!(
            damaged.verify().map_err(|error| error.class()),
            Err(Class::Damaged),
            "{change}"
        );
        for copy in &copies {
            assert_eq!(damaged.mend(copy.from(0)).expect(change).lost, 0, "{change}");
        }
        damaged.mend_indexes().unwrap();
        damaged.verify().expect(change);
        assert_eq!(damaged.versions(space), expected, "{change}");
    }
    for change in ["DELETE FROM received", "INSERT OR IGNORE INTO received SELECT id FROM logs"] {
        let scratch = laptop.scratch.copy();
        scratch.sql(change);
        assert_eq!(scratch.open().unwrap_err().class(), Class::Damaged, "{change}");
    }
}

#[test]
fn records_past_the_copy_are_kept_or_counted_as_lost() {
    let (laptop, _, space) = Device::first();
    laptop.write(space, "synced");
    let copy = laptop.copies(space).remove(0);
    laptop.write(space, "unsent");
    laptop.write(space, "last");
    for (position, mended, texts) in [
        (0, Mended { replaced: 1, moved: 0, lost: 0 }, &["last", "synced", "unsent"][..]),
        (1, Mended { replaced: 0, moved: 1, lost: 1 }, &["last", "synced"]),
    ] {
        let scratch = laptop.scratch.copy();
        scratch.sql(&format!("UPDATE records SET body = x'01' WHERE position = {position}"));
        let damaged = Device::open(scratch);
        assert_eq!(damaged.damaged_logs().unwrap()[0].0, copy.head.log);
        assert_eq!(damaged.mend(copy.from(0)).unwrap(), mended);
        assert_eq!(damaged.texts(space), texts);
        damaged.write(space, "more");
        damaged.verify().unwrap();
    }
}

#[test]
fn a_copied_home_goes_on_in_a_new_log_and_loses_nothing() {
    let (laptop, _, space) = Device::first();
    laptop.write(space, "shared");
    let clone = Device::open(laptop.scratch.copy());
    laptop.write(space, "left");
    let moved = [clone.write(space, "right"), clone.write(space, "doomed")];
    let mut cursor = Cursor::default();
    news(&clone, space, &mut cursor);

    let theirs = laptop.copies(space).remove(0);
    for first in [0, 2] {
        let outcome = clone.receive(vec![theirs.from(first)]);
        assert!(matches!(outcome, Err(StoreError::Forked { own: true, .. })), "{outcome:?}");
    }
    assert_eq!(clone.mend(theirs.from(0)).unwrap(), Mended { replaced: 1, moved: 2, lost: 0 });
    assert!(clone.outdates(&cursor) && !clone.writes_to(theirs.head.log));

    laptop.pull(&clone);
    laptop.erase(space, &moved[1..]).unwrap();
    clone.write(space, "again");
    clone.pull(&laptop);
    laptop.pull(&clone);
    assert_eq!(laptop.texts(space), ["again", "gone", "left", "right", "shared"]);
    assert_eq!(laptop.versions(space), clone.versions(space));
    assert_eq!(laptop.versions(space)[&moved[0]], "right");
    assert!(laptop.verify().is_ok() && clone.verify().is_ok());
}

#[test]
fn a_home_put_back_from_a_backup_catches_up_with_its_own_log() {
    let (laptop, _, space) = Device::first();
    let backup = Device::open(laptop.scratch.copy());
    laptop.write(space, "one");
    backup.pull(&laptop);
    backup.write(space, "two");
    laptop.write(space, "three");
    laptop.pull(&backup);
    assert_eq!(laptop.texts(space), ["one", "three", "two"]);
}

#[test]
fn a_fork_in_anothers_log_is_refused() {
    let (laptop, kit, space) = Device::first();
    let desk = laptop.restored(&kit);
    let clone = Device::open(laptop.scratch.copy());
    laptop.write(space, "left");
    clone.write(space, "right");
    desk.pull(&laptop);
    let copies = clone.copies(space);
    assert!(matches!(desk.take(&copies), Err(StoreError::Forked { own: false, .. })));
    assert!(matches!(desk.mend(copies[0].from(0)), Err(StoreError::Forked { own: false, .. })));
    assert_eq!(desk.texts(space), ["left"]);
}
