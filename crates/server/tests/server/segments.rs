//! What the server checks of a log, with no key.

use tacita_api::Code::{BadObject, Conflict, Forbidden, Unavailable};
use tacita_core::{Rights, Skimmed};

use crate::cluster::{Cluster, race};
use crate::parties::Owner;
use crate::samples::{Log, Object, new_space, noise, witness};

pub(crate) fn a_member_who_only_adds_cannot_undo_a_log(cluster: &Cluster) {
    let (mut owner, space) = (Owner::with_account(cluster, None), new_space());
    let [agent, colleague] = [(); 2].map(|()| owner.admit(Rights::READ | Rights::ADD, space, None));
    let (device, keys, log) = (&owner.device, &agent.keys, Log::new(space, 40));
    let folder = format!("{space}/logs/{}/", log.id);

    // As sync does it: continue, take in what came before, and remove that.
    let [first, second, merged] =
        [log.head(0..3, keys), log.head(3..5, keys), log.head(0..9, keys)];
    agent.put(&first).ok();
    agent.put(&second).ok();
    agent.delete(&first).refused(Forbidden);
    agent.put(&merged).ok();
    colleague.delete(&first).refused(Forbidden);
    for old in [&first, &second] {
        agent.delete(old).ok();
        assert_eq!(device.get(old).ok(), old.bytes);
    }
    agent.delete(&merged).refused(Forbidden);
    assert_eq!(agent.list(&folder), [&*merged.name]);
    assert_eq!(device.list(&folder).len(), 3);
    for old in [&first, &second] {
        device.delete(old).ok();
    }

    // No fork, whether longer, shorter or from the start, and no gap.
    for (shared, range) in [(8, 0..20), (0, 0..9), (2, 0..4), (4, 4..20), (8, 9..20), (9, 10..12)] {
        let fork = log.fork(shared, 20);
        agent.put(&fork.head(range.clone(), keys)).refused(Conflict);
        agent.put(&fork.part(range)).refused(Conflict);
    }
    // No erasing, but what the owner has erased may stay so.
    agent.put(&log.erasing(2).head(0..10, keys)).refused(Conflict);
    let erased = log.erasing(2).head(0..9, keys);
    device.put(&erased).ok();
    device.delete(&merged).ok();
    agent.put(&log.erasing(3).head(0..10, keys)).refused(Conflict);
    agent.put(&log.erasing(2).head(0..10, keys)).ok();

    // No writing in another's log, nor under its id in a space of one's own.
    colleague.put(&log.part(10..12)).refused(Forbidden);
    colleague.put(&log.head(10..12, &colleague.keys)).refused(Forbidden);
    let private = Log::new(new_space(), 1);
    device.put(&private.head(0..1, &device.keys)).ok();
    agent.put(&Log { id: private.id, ..Log::new(space, 1) }.head(0..1, keys)).refused(Forbidden);

    // A part that a killed sync left does not hold the log to its branch.
    let stranded = log.fork(10, 30).part(10..30);
    agent.put(&stranded).ok();
    agent.put(&log.part(10..15)).ok();
    agent.put(&log.head(15..35, keys)).ok();
    assert!(!device.list(&folder).contains(&stranded.name));

    // Of copies of one home that race, one continues the log.
    let heads = [(); 4].map(|()| log.fork(35, 37).head(35..37, keys));
    let mut codes = race(4, |it| agent.put(&heads[it]).code());
    codes.retain(|code| !matches!(code, Some(Conflict | Unavailable)));
    assert_eq!(codes, [None]);

    // A log that the owner brings from another remote is its author's, and the owner may repair it.
    let brought = Log::new(space, 6);
    device.put(&brought.part(0..2)).ok();
    device.put(&brought.head(2..4, keys)).ok();
    colleague.put(&brought.part(4..6)).refused(Forbidden);
    agent.put(&brought.head(4..6, keys)).ok();
    device.put(&brought.fork(2, 7).head(2..7, keys)).ok();

    // A witness goes only for a later one, and another's not for good.
    let [stand_in, older, newer] = [1, 2, 3].map(|sequence| witness(space, sequence));
    device.put(&stand_in).ok();
    agent.put(&stand_in).ok();
    agent.put(&older).ok();
    agent.delete(&older).refused(Forbidden);
    agent.put(&newer).ok();
    colleague.delete(&older).refused(Forbidden);
    agent.delete(&older).ok();
    agent.delete(&stand_in).ok();
    let folder = format!("{space}/witness/");
    assert_eq!(agent.list(&folder), [&*newer.name]);
    assert_eq!(device.list(&folder), [stand_in.name, newer.name]);
}

pub(crate) fn a_segment_must_be_what_its_name_says(cluster: &Cluster) {
    let (mut owner, space) = (Owner::with_account(cluster, None), new_space());
    let agent = owner.admit(Rights::READ | Rights::ADD, space, None);
    let (log, keys) = (Log::new(space, 3), &agent.keys);
    let sound = log.head(0..2, keys);
    let noted = |note| log.segment(0..2, Some(note));
    let mut wrong = vec![
        Object { bytes: log.head(0..2, keys).bytes, ..sound.clone() },
        sound.renamed("/0-2-", "/0-1-"),
        sound.renamed("/0-2-", "/0-9223372036854775807-"),
        sound.renamed("head-0", "head-1"),
        sound.renamed("head", "part"),
        sound.renamed(&format!("{:.16}", log.records[1].version()), &"1".repeat(16)),
        log.part(0..2).renamed("part", "head"),
        sound.with_bytes([&sound.bytes[..], &[0]].concat()),
        sound.with_bytes([&[2], &sound.bytes[1..]].concat()),
        sound.with_bytes([&[1, 0xff, 0xff, 0xff, 0xff], &sound.bytes[5..]].concat()),
        noted(log.note(3, keys)),
        noted(log.fork(1, 2).note(2, keys)),
        noted(Log { id: Log::new(space, 0).id, ..log.clone() }.note(2, keys)),
        noted(Log { space: new_space(), ..log.clone() }.note(2, keys)),
        noted(log.note(2, &owner.seed.keys())),
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..10 {
        let (mut changed, at) = (sound.bytes.clone(), random.usize(1..1700));
        changed[at] ^= 1 << random.u8(..8);
        wrong.extend([sound.with_bytes(changed), sound.with_bytes(sound.bytes[..at].to_vec())]);
    }
    for object in &wrong {
        for party in [&agent, &owner.device] {
            assert_eq!(party.put(object).code(), Some(BadObject), "{}", object.name);
        }
    }
    assert_eq!(agent.list(&format!("{space}/")), [""; 0]);
    agent.put(&sound).ok();
}

#[test]
fn skimming_a_record_agrees_with_reading_it() {
    let mut record = Log::new(new_space(), 1).records.remove(0);
    for length in [1, 23, 24, 255, 256, 4096, 4097, 65_535, 65_536] {
        record.header = noise(length - 1);
        record.body = [vec![1], noise(length - 1)].concat();
        for is_erased in [false, true] {
            let bytes = record.to_bytes();
            let skimmed = Skimmed::read(&mut &bytes[..]).unwrap();
            assert_eq!(skimmed, Skimmed { version: record.version(), is_erased });
            assert!(Skimmed::read(&mut &bytes[..bytes.len() - 1]).is_err());
            record.erase();
        }
    }
}
