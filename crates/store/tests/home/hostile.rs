//! What a remote, or a member that ignores its grant, can hand to a device.

use tacita_core::{Authority, Checkpoint, Header, Identity, Keyring, Place};
use tacita_store::{ControlRecord, Frontier, LogId, Rights, SealedRecord, StoreError};

use crate::fleet::{Device, LogCopy};

#[track_caller]
fn assert_rejected(outcome: Result<u64, StoreError>) {
    assert!(matches!(outcome, Err(StoreError::Rejected { .. })), "{outcome:?}");
}

#[test]
fn another_owners_records_are_reported_and_block_nothing() {
    let ((laptop, kit, space), (stranger, _, their_space)) = (Device::first(), Device::first());
    let desk = laptop.joined(&kit);
    laptop.pull(&desk);
    stranger.write(their_space, "injected");
    laptop.rotate().unwrap();
    laptop.write(space, "real");

    let mut records = stranger.control();
    records.extend([vec![], vec![2], vec![1; 9000]].map(ControlRecord::from_bytes));
    let junk = records.len();
    records.extend(laptop.control().into_iter().rev());
    let intake = desk.accept_control(records).unwrap();
    assert!(intake.refused.iter().map(|(index, _)| *index).eq(0..junk) && intake.added == 2);
    assert!(intake.refused.iter().any(|(_, cause)| cause.contains("format version 2")));
    assert_rejected(desk.take(&stranger.copies(their_space)));
    desk.take(&laptop.copies(space)).unwrap();
    assert_eq!((desk.texts(space), desk.members().len()), (vec!["real".into()], 2));
}

#[test]
fn an_altered_log_is_refused_whole() {
    let (laptop, kit, space) = Device::first();
    let desk = laptop.joined(&kit);
    for text in ["one", "two", "three"] {
        laptop.write(space, text);
    }
    let good = laptop.copies(space).remove(0);
    let changes: [fn(&mut LogCopy); 8] = [
        |copy| copy.records.swap(0, 1),
        |copy| drop(copy.records.pop()),
        |copy| copy.records.push(copy.records[0].clone()),
        |copy| copy.records[1][0] = 2,
        |copy| copy.head.note = copy.head.note.replace("\n3\n", "\n2\n"),
        |copy| copy.head.note = copy.head.note.replace("tacita/1/", "tacita/0/"),
        // The post-quantum signature is stripped.
        |copy| copy.head.note = format!("{}\n", &copy.head.note[..copy.head.note.len() - 6169]),
        // A body is withheld, as if it had been erased.
        |copy| {
            let mut record = SealedRecord::from_bytes(&copy.records[1]).unwrap();
            record.erase();
            copy.records[1] = record.to_bytes();
        },
    ];
    for change in changes {
        let mut copy = good.clone();
        change(&mut copy);
        assert_rejected(desk.take(&[copy]));
    }
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..40 {
        let mut copy = good.clone();
        let record = &mut copy.records[rng.usize(..3)];
        let index = rng.usize(..record.len());
        record[index] ^= 1 << rng.u8(..8);
        assert_rejected(desk.take(&[copy]));
    }
    assert_rejected(desk.receive(vec![good.from(1)]));
    assert!(desk.logs(space).is_empty());
    assert_eq!(desk.take(&[good]).unwrap(), 3);
}

#[test]
fn an_older_head_takes_nothing_away() {
    let (laptop, kit, space) = Device::first();
    laptop.write(space, "one");
    let old = laptop.copies(space);
    laptop.write(space, "two");
    let desk = laptop.restored(&kit);
    assert_eq!(desk.take(&old).unwrap(), 0);
    assert_eq!(desk.root_at(old[0].head.log, 1).unwrap(), Some(old[0].head.root));
    assert_eq!(desk.root_at(old[0].head.log, 3).unwrap(), None);
    assert_eq!(desk.texts(space), ["one", "two"]);
}

#[test]
fn withholding_a_revocation_wins_no_key() {
    let (laptop, kit, space) = Device::first();
    let (lost, desk) = (laptop.restored(&kit), laptop.restored(&kit));
    let before = laptop.control().len();
    laptop.revoke(lost.device(), None).unwrap();
    let (epoch, _) = laptop.sealing_key(space, "packs").unwrap();
    let mut censored = laptop.control();
    censored.remove(before);

    // To the desk the lost device looks like a reader who was overlooked.
    desk.accept_control(censored).unwrap();
    assert!(!desk.sees_revoked(&lost) && desk.opening_key(space, epoch, "packs").is_ok());
    desk.rotate().unwrap();
    lost.accept_control(desk.control()).unwrap();
    assert!(lost.opening_key(space, epoch, "packs").is_err());
}

#[test]
fn a_revoked_device_cannot_rewrite_what_still_counts() {
    let (laptop, kit, space) = Device::first();
    let lost = laptop.restored(&kit);
    lost.write(space, "one");
    let thief = Device::open(lost.scratch.copy());
    lost.write(space, "two");
    lost.write(space, "three");
    laptop.pull(&lost);
    laptop.revoke(lost.device(), None).unwrap();

    let desk = laptop.joined(&kit);
    assert_rejected(desk.mend(thief.copies(space)[0].from(0)).map(|mended| mended.replaced));
    for text in ["shorter", "as long", "longer"] {
        thief.write(space, text);
        assert_rejected(desk.take(&thief.copies(space)));
    }
    desk.pull(&laptop);
    assert_eq!(desk.texts(space), ["one", "three", "two"]);
}

#[test]
fn a_member_that_ignores_its_grant_gains_nothing() {
    let (laptop, _, space) = Device::first();
    let owners = laptop.write(space, "owner's");
    let forge = |member: &Device| {
        let keys = Identity::from_bytes(&member.handover().unwrap()).unwrap().seed.keys();
        let control = member.control();
        let (mut authority, mut keyring) =
            (Authority::new(&control[0], member.owner()).unwrap(), Keyring::default());
        authority.accept_all(&control);
        keyring.update(&authority, &keys);
        let (replaces, erases, formerly) = (vec![owners], Some(vec![owners]), Some(owners));
        let header = Header { replaces, erases, formerly, ..Header::default() };
        let (log, mut tree) = (LogId::random().unwrap(), Frontier::default());
        let place = Place { log, position: 0 };
        let record = SealedRecord::seal(keyring.space(space).unwrap(), place, &header, b"forged");
        let record = record.unwrap();
        tree.push(record.version());
        let mut copy = laptop.copies(space).remove(0);
        copy.head.note = Checkpoint::sign(&keys, space, log, &tree).unwrap();
        LogCopy { records: vec![record.to_bytes()], ..copy }
    };
    assert_rejected(laptop.take(&[forge(&laptop.agent(space, Rights::READ))]));

    laptop.take(&[forge(&laptop.agent(space, Rights::READ | Rights::ADD))]).unwrap();
    assert_eq!(laptop.texts(space), ["forged", "owner's"]);
    let mut replaced = Vec::new();
    let collect = |record: tacita_store::Record| {
        replaced.extend(record.replaces);
        Ok::<_, StoreError>(())
    };
    laptop.read(space, collect).unwrap();
    assert_eq!(replaced, []);
}
