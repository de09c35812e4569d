//! What the command line cannot show: other times, and other owners.

#![cfg(test)]

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;
use tacita_snapshot::{
    Created, OWNER, Plan, Retention, Snapshot, SnapshotError, Snapshots, Source,
};
use tacita_store::{Home, NewKeystore, Progress, Store};

fn store(folder: &Path, name: &str) -> Store {
    Store::init(&Home::at(folder.join(name)), NewKeystore::File, name).unwrap()
}

fn create(store: &Store, path: &Path, automatic: bool) -> Created {
    let plan = Plan {
        sources: vec![Source::new(path, Vec::new()).unwrap()],
        automatic,
        ..Plan::default()
    };
    Snapshots::open(store, OWNER).unwrap().create(plan, &Progress::default()).unwrap()
}

fn latest_files(store: &Store) -> BTreeMap<PathBuf, Vec<u8>> {
    let (snapshots, mut files) = (Snapshots::open(store, OWNER).unwrap(), BTreeMap::new());
    let latest = snapshots.find("latest").unwrap();
    let read = snapshots.each_file::<SnapshotError>(latest, &Progress::default(), |path, file| {
        file.read(files.entry(path.to_owned()).or_insert_with(Vec::new))
    });
    read.unwrap();
    files
}

#[test]
fn rules_keep_the_newest_of_each_period_and_the_newest_whole_snapshot() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("file"), "").unwrap();
    let model = create(&store(folder.path(), "home"), &folder.path().join("file"), false).snapshot;
    let times = [
        "2025-06-01T12",
        "2025-12-28T12",
        "2025-12-29T12",
        "2026-01-01T01",
        "2026-01-01T23",
        "2026-01-02T01",
    ];
    let mut all = times.map(|time| Snapshot {
        id: time.into(),
        time: format!("{time}:00Z").parse().unwrap(),
        ..model.clone()
    });
    let kept = |rules: Retention, all: &[Snapshot], hours| {
        let expired = rules.expired(all, &TimeZone::fixed(jiff::tz::offset(hours)));
        Vec::from_iter((0..all.len()).filter(|&n| expired.iter().all(|it| it.id != all[n].id)))
    };
    let none = Retention::default();
    assert_eq!(kept(none, &all, 0), [5]);
    assert_eq!(kept(Retention { daily: 2, ..none }, &all, 0), [4, 5]);
    assert_eq!(kept(Retention { daily: 2, ..none }, &all, 2), [3, 5]);
    assert_eq!(kept(Retention { weekly: 2, ..none }, &all, 0), [1, 5]);
    assert_eq!(kept(Retention { monthly: 3, hourly: 2, ..none }, &all, 0), [0, 2, 4, 5]);
    assert_eq!(kept(Retention { yearly: 9, last: 3, ..none }, &all, 0), [2, 3, 4, 5]);
    (all[4].skipped, all[5].skipped) = (1, 1);
    assert_eq!(kept(none, &all, 0), [3, 5]);
}

#[test]
fn an_automatic_snapshot_is_stored_only_after_a_change() {
    let folder = tempfile::tempdir().unwrap();
    let (store, file) = (store(folder.path(), "home"), folder.path().join("file"));
    fs::write(&file, "one").unwrap();
    assert_eq!([true, true, false].map(|it| create(&store, &file, it).is_new), [true, false, true]);
    fs::write(&file, "three").unwrap();
    assert!(create(&store, &file, true).is_new);
}

#[test]
fn snapshots_move_to_another_owner_with_their_ids() {
    let folder = tempfile::tempdir().unwrap();
    let (old, new, tree) =
        (store(folder.path(), "old"), store(folder.path(), "new"), folder.path().join("tree"));
    fs::create_dir(&tree).unwrap();
    fs::write(tree.join("small"), "small").unwrap();
    let first = create(&old, &tree, false).snapshot;
    let (sparse, mut noise) = (File::create(tree.join("sparse")).unwrap(), vec![0; 3 << 19]);
    fastrand::fill(&mut noise);
    sparse.set_len(4 << 20).unwrap();
    sparse.write_all_at(&noise, 1 << 20).unwrap();
    create(&old, &tree, false);

    let copy =
        || Snapshots::open(&old, OWNER).unwrap().copy_to(&new, &Progress::default()).unwrap();
    assert_eq!([copy(), copy()], [2, 0]);
    assert_eq!(Snapshots::open(&new, OWNER).unwrap().find(&first.id).unwrap().time, first.time);
    let expected = ["small", "sparse"]
        .map(|name| (Path::new("tree").join(name), fs::read(tree.join(name)).unwrap()));
    assert!(latest_files(&new) == BTreeMap::from(expected));
}
