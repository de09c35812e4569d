//! What a guest can read and write with its keys, when its program does not keep the rules.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tacita_store::{Home, Identity, NewRecord, Progress, SpaceId, SpaceKind, Store, StoreError};
use tacita_sync::{Access, Caller, Remote, control_records};

use super::{fetch, files, json, owner, owner_with_remote, run, save, secret, share, sync, text};
use crate::support::{Sandbox, letters};

fn open(sandbox: &Sandbox) -> Store {
    Store::open(&Home::at(sandbox.home()), None).unwrap()
}

/// The bodies of the records of `space`, by id.
fn bodies(store: &Store, space: SpaceId) -> Vec<(String, Value)> {
    let mut bodies = Vec::new();
    let keep = |record: tacita_store::Record| {
        bodies.extend(serde_json::from_slice(&record.body).map(|body| (record.id, body)));
        Ok::<_, StoreError>(())
    };
    store.read(space, keep).unwrap();
    bodies
}

/// The keys with which `guest` is a member for its share of this kind.
fn keys(guest: &Sandbox, kind: &str) -> (String, Identity) {
    let own = open(guest);
    let mut shares = bodies(&own, own.space(SpaceKind::Settings, "shares").unwrap()).into_iter();
    let (id, share) = shares.find(|(_, share)| share["kind"] == kind).unwrap();
    (id, Identity::from_bytes(&BASE64_STANDARD.decode(text(&share["identity"])).unwrap()).unwrap())
}

/// That share's guest store, and the one space that opens in it.
fn guest_store(guest: &Sandbox, kind: &str) -> (Store, SpaceId) {
    let (id, identity) = keys(guest, kind);
    let store =
        Store::open_guest(&Home::at(guest.home().join("shares").join(id)), identity).unwrap();
    let [(_, space)] = &store.all_spaces()[..] else { panic!("{:?}", store.all_spaces()) };
    let space = space.id;
    (store, space)
}

fn record(kind: &str, id: &str, body: &Value) -> NewRecord {
    NewRecord::new(kind, id, Vec::new(), body.to_string().into_bytes().into())
}

#[test]
fn a_writer_chooses_values_and_files_and_nothing_else() {
    let (alice, bob) = (owner_with_remote(), owner());
    let value = letters(40);
    alice.write(".env", format!("KEY={value}"));
    run(&alice, "secret import .env --project shop").ok();
    run(&alice, "secret set shop/KEY --keep-value --host api.example.com").ok();
    save(&alice, "Private/Plans/a.txt", "one").ok();
    save(&alice, "Private/pay.txt", "private").ok();
    share(&alice, "project share shop --with bob --write", &bob, "");
    share(&alice, "drive share Private/Plans --with bob --write", &bob, "");
    run(&bob, "daemon stop").ok();

    let (store, space) = guest_store(&bob, "project");
    assert!(!format!("{:?}", bodies(&store, space)).contains(".env"));
    let head = store.newest(store.logs(space)[0].id, 1).unwrap()[0].version;
    let revision = |value: &str| {
        let source = json!({ "command": "touch planted" });
        let state = json!({ "value": BASE64_STANDARD.encode(value), "masked": false, "hosts": ["other.example.com"],
            "placements": ["query"], "ask": false, "source": source });
        json!({ "time": "2030-01-01T00:00:00Z", "state": state, "mask": false, "follows": [head.to_string()] })
    };
    let records = vec![
        record("secret", "KEY", &revision(&value)),
        record("secret", "LD_PRELOAD", &revision("/tmp/library.so")),
        record("secret", "BROKEN", &revision("a\0b")),
        record("secret", "no name", &json!(7)),
    ];
    store.append(space, records).unwrap();
    assert!(
        store
            .append(space, vec![record("secret", "KEY", &json!(null)).erasing(vec![head])])
            .is_err()
    );

    let (store, space) = guest_store(&bob, "folder");
    let seen = bodies(&store, space);
    assert!(!format!("{seen:?}{:?}", store.all_spaces()).contains("Private"));
    let sharer = open(&alice);
    let outside =
        tacita_drive::Drives::default().open(&sharer, "(owner)").files().unwrap().pop().unwrap();
    assert_eq!(outside.state.path.as_str(), "Private/pay.txt");
    let file = |path: &str| {
        let mut file = seen.iter().find(|(_, body)| body["path"] == "a.txt").unwrap().1.clone();
        (file["path"], file["follows"]) = (json!(path), json!([outside.version.to_string()]));
        record("file", &outside.version.to_string(), &file)
    };
    let others = [
        record("file", "", &json!(7)),
        record("pack", "", &json!(7)),
        record("pack-new", "", &json!(7)),
        record("mount", &space.to_string(), &json!("Private")),
    ];
    store
        .append(space, ["../pay.txt", "", "b.txt"].map(file).into_iter().chain(others).collect())
        .unwrap();

    sync(&[&bob, &alice]);
    run(&alice, "secret history shop/KEY").ok().says("by bob");
    let check = || {
        let key = secret(&alice, "shop/KEY");
        assert_eq!([&key["hosts"], &key["placements"]], [&json!(["api.example.com"]), &json!([])]);
        assert_eq!(alice.scrub(&value), "{{SECRET:shop/KEY}}");
        assert_eq!(json(&alice, "secret list")["secrets"].as_array().unwrap().len(), 1);
        run(&alice, "secret refresh").ok();
        assert!(!alice.path("planted").exists());
        assert_eq!(
            files(&alice)[..3],
            ["Private/Plans/a.txt", "Private/Plans/b.txt", "Private/pay.txt"]
        );
        assert_eq!(fetch(&alice, "Private/pay.txt"), "private");
        run(&alice, "check").ok();
    };
    check();
    // A new owner signs all of it anew, which must not make the guest's words the owner's.
    drop(sharer);
    run(&alice, "recovery migrate --out kit --yes").ok();
    check();
}

#[test]
fn a_former_reader_with_the_whole_remote_has_no_key_to_later_cards() {
    let (alice, reader) = (owner_with_remote(), owner());
    alice.store("KEY");
    run(&alice, "memory add before").ok();
    share(&alice, "pair", &reader, "");
    let (_, space) = guest_store(&reader, "memory");
    run(&alice, "unpair --yes").ok();
    run(&alice, "memory add after").ok();
    sync(&[&alice]);

    let remote =
        Remote::parse("copy", alice.path("remote").to_str().unwrap(), Access::default()).unwrap();
    let control =
        control_records(&*remote.open(&Caller::stranger()).unwrap(), &Progress::default()).unwrap();
    let former =
        Store::create_guest(&Home::at(reader.path("copy")), keys(&reader, "memory").1, &control)
            .unwrap();
    assert_eq!(former.all_spaces().len(), 1);
    let (sharer, mut opens) = (open(&alice), Vec::new());
    let log = sharer.logs(space)[0].id;
    let each = |bytes: Vec<u8>| {
        let epoch = tacita_store::SealedRecord::from_bytes(&bytes).unwrap().epoch;
        opens.push(former.opening_key(space, epoch, "any").is_ok());
        Ok::<_, StoreError>(())
    };
    sharer.sealed_records(log, 0..sharer.count(log).unwrap(), each).unwrap();
    // The id key, and the two cards.
    assert_eq!(opens, [true, true, false]);
}
