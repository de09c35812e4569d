use std::fs;

use tacita_store::Class;

use crate::support::Scratch;

#[test]
fn notes_last_and_show_nothing() {
    let scratch = Scratch::new();
    let store = scratch.init();
    for (key, value) in [("remotes", "earlier"), ("remotes", "bucket-name"), ("other", "gone")] {
        store.set_note(key, value).unwrap();
    }
    store.remove_note("other").unwrap();
    drop(store);
    let file = fs::read(scratch.home.database_path()).unwrap();
    let text = String::from_utf8_lossy(&file);
    assert!(!text.contains("remotes") && !text.contains("bucket-name"));

    let store = scratch.open().unwrap();
    assert_eq!(store.note::<String>("remotes").unwrap().unwrap(), "bucket-name");
    assert_eq!(store.note::<String>("other").unwrap(), None);
    assert!(!store.note::<u8>("remotes").unwrap_err().to_string().contains("bucket-name"));
    store.verify().unwrap();
}

#[test]
fn a_note_that_was_changed_dropped_or_put_back_is_noticed() {
    let original = Scratch::new();
    let store = original.init();
    store.set_note("a", &1).unwrap();
    let earlier = original.copy();
    store.set_note("a", &2).unwrap();
    store.set_note("b", &3).unwrap();
    let put_back = format!(
        "ATTACH '{}' AS earlier; REPLACE INTO notes SELECT * FROM earlier.notes WHERE name != zeroblob(32)",
        earlier.home.database_path().display()
    );
    for change in [
        "UPDATE notes SET sealed = randomblob(length(sealed))",
        "UPDATE notes SET sealed = (SELECT max(sealed) FROM notes)",
        "DELETE FROM notes WHERE name = (SELECT max(name) FROM notes)",
        "DELETE FROM notes",
        &put_back,
    ] {
        let scratch = original.copy();
        scratch.sql(change);
        let store = scratch.open().unwrap();
        store.set_note("c", &4).unwrap();
        assert_eq!(store.verify().map_err(|error| error.class()), Err(Class::Damaged), "{change}");
        store.mend_indexes().unwrap();
        assert!(store.verify().is_ok() && store.note("c").unwrap() == Some(4), "{change}");
    }
}
