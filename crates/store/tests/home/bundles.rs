//! Runs of 512 records are kept opened under one seal. That must change nothing but the speed.

use std::fs;
use std::ops::Range;

use tacita_store::{Class, Cursor, Rights, SpaceId, StoreError, Version};

use crate::fleet::Device;
use crate::support::{bodies, names_in, record};

fn write(device: &Device, space: SpaceId, numbers: Range<usize>) -> Vec<Version> {
    device.append(space, numbers.map(|number| record(number.to_string())).collect()).unwrap()
}

/// Each bundle's first position and bytes. A copy is opened, since closing a file would drop this
/// process's SQLite locks on it.
fn bundles(device: &Device) -> Vec<(u64, Vec<u8>)> {
    let copy = device.scratch.copy();
    let db = rusqlite::Connection::open(copy.home.database_path()).unwrap();
    let mut select = db.prepare("SELECT first, sealed FROM bundles ORDER BY first").unwrap();
    select.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect()
}

fn firsts(device: &Device) -> Vec<u64> {
    bundles(device).into_iter().map(|(first, _)| first).collect()
}

fn holds(device: &Device, sealed: &[u8]) -> bool {
    let copy = device.scratch.copy();
    let pieces: Vec<_> = sealed.rchunks_exact(32).step_by(500).map(hex::encode).collect();
    names_in(copy.home.path()).iter().any(|name| {
        let file = hex::encode(fs::read(copy.home.path().join(name)).unwrap());
        pieces.iter().any(|piece| file.contains(piece))
    })
}

fn altered(device: &Device, statements: &str) -> Device {
    let scratch = device.scratch.copy();
    scratch.sql(statements);
    Device::open(scratch)
}

#[test]
fn bundles_give_what_the_records_do_and_are_made_again() {
    let (laptop, kit, space) = Device::first();
    let (mut cursor, mut followed) = (Cursor::default(), Vec::new());
    let mut follow = || {
        let each = |record: tacita_store::Record| {
            assert_eq!(record.evidence.version(&record.body), record.version);
            assert_eq!(record.position, followed.len() as u64);
            followed.push(record.body.to_vec());
            Ok::<_, StoreError>(())
        };
        laptop.read_since(space, &mut cursor, each).unwrap();
    };
    let large = "large".repeat(5000);
    laptop.write(space, &large);
    write(&laptop, space, 1..511);
    follow();
    assert_eq!(firsts(&laptop), [0; 0]);
    write(&laptop, space, 511..600);
    follow();
    assert_eq!(firsts(&laptop), [0]);
    write(&laptop, space, 600..1030);
    let expected = [large].into_iter().chain((1..1030).map(|number| number.to_string()));
    let expected = Vec::from_iter(expected.map(String::into_bytes));
    assert_eq!(bodies(&laptop, space).unwrap(), expected);
    follow();
    assert_eq!((followed, firsts(&laptop)), (expected.clone(), vec![0, 512]));

    let desk = laptop.restored(&kit);
    let received = bundles(&desk);
    assert_eq!(bodies(&desk, space).unwrap(), expected);
    assert_eq!((received.len(), bundles(&desk)), (2, received));

    for change in [
        "UPDATE bundles SET sealed = iif(first = 0, x'00', randomblob(length(sealed)))",
        "UPDATE bundles SET first = first + 1; UPDATE bundles SET first = 513 - first",
        "DROP TABLE bundles; PRAGMA user_version = 2",
    ] {
        let device = altered(&laptop, change);
        assert_eq!(bodies(&device, space).unwrap(), expected, "{change}");
        // The second read is served by the new bundles, and only a check opens the rows.
        let device =
            altered(&device, "UPDATE records SET body = header WHERE position IN (9, 600)");
        assert_eq!(bodies(&device, space).unwrap(), expected, "{change}");
        assert_eq!(device.verify().unwrap_err().class(), Class::Damaged);
    }
}

#[test]
fn an_erasure_takes_its_bundle_with_it() {
    let (laptop, kit, space) = Device::first();
    let versions = write(&laptop, space, 0..1024);
    let desk = laptop.restored(&kit);
    let (_, stale) = bundles(&desk).remove(1);
    assert!(holds(&desk, &stale));

    // The erasure falls between this reader's opening of a run and its storing of the bundle.
    let erase_midway = |record: tacita_store::Record| match record.position {
        700 => laptop.erase(space, &versions[600..601]),
        _ => Ok(()),
    };
    laptop.read(space, erase_midway).unwrap();
    desk.pull(&laptop);
    assert_eq!([firsts(&laptop), firsts(&desk)], [[0], [0]]);
    assert!(!holds(&desk, &stale));

    let stale = hex::encode(stale);
    let put_back =
        altered(&desk, &format!("INSERT INTO bundles SELECT log, 512, x'{stale}' FROM bundles"));
    for device in [&desk, &desk, &put_back] {
        let texts = device.texts(space);
        assert!(texts.len() == 1024 && !texts.contains(&"600".to_owned()));
        assert_eq!(firsts(device), [0, 512]);
    }
}

#[test]
fn an_erasure_takes_the_bundle_of_a_damaged_row_too() {
    let (laptop, kit, space) = Device::first();
    let versions = write(&laptop, space, 0..512);
    let desk = laptop.restored(&kit);
    let desk = altered(&desk, "UPDATE records SET body = header WHERE position = 9");
    assert_eq!(firsts(&desk), [0]);
    laptop.erase(space, &versions[9..10]).unwrap();
    desk.receive(laptop.copies(space).iter().map(|copy| copy.from(512)).collect()).unwrap();
    assert_eq!(firsts(&desk), [0; 0]);
    assert_eq!(bodies(&desk, space).unwrap_err().class(), Class::Damaged);
}

#[test]
fn a_revocation_reaches_into_a_bundle() {
    let (laptop, _, space) = Device::first();
    let agent = laptop.agent(space, Rights::READ | Rights::ADD);
    write(&agent, space, 0..10);
    laptop.pull(&agent);
    laptop.revoke(agent.device(), None).unwrap();
    write(&agent, space, 10..520);
    laptop.pull(&agent);
    assert_eq!((laptop.texts(space).len(), firsts(&laptop)), (10, vec![0]));
    assert_eq!(laptop.texts(space).len(), 10);
}
