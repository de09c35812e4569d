//! One device's drive.

use std::fs;

use tacita_blobs::Blobs;
use tacita_drive::{DriveError, DrivePath, Existing, Fence, Item, Scope, Sources, Taken};
use tacita_store::{Progress, SpaceKind};

use crate::support::{Device, path};

#[test]
fn a_path_never_leads_out_and_hides_nothing() {
    assert_eq!(path("/a//./b c/").as_str(), "a/b c");
    let pieces = ["/", "/", ".", "..", "a", "\0", "\n", "\u{1b}", "\u{202e}", "é", "\\", " "];
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..5_000 {
        let text =
            String::from_iter((0..random.usize(..7)).map(|_| random.choice(pieces).unwrap()));
        let Ok(parsed) = text.parse::<DrivePath>() else { continue };
        let mut components = std::path::Path::new(parsed.as_str()).components();
        assert!(components.all(|it| matches!(it, std::path::Component::Normal(_))), "{text:?}");
        assert!(!parsed.as_str().contains(['\0', '\n', '\u{1b}', '\u{202e}']));
        assert_eq!(path(parsed.as_str()), parsed);
        accepted += 1;
    }
    assert!(accepted > 1_000);
    assert!(matches!("n".repeat(256).parse::<DrivePath>(), Err(DriveError::LongPath)));
}

#[test]
fn a_file_and_a_folder_never_share_a_path() {
    let device = Device::new();
    device.save("a/b", "1");
    device.save("a b", "2");
    assert!(matches!(device.save("a", "x").skipped[..], [DriveError::IsFolder(_)]));
    assert!(matches!(device.save("a/b/c", "x").skipped[..], [DriveError::Taken(_)]));
    let rename = |from, to| device.drive().rename(&path(from), None, &path(to));
    assert!(matches!(rename("a b", "a/b"), Err(DriveError::Taken(_))));
    assert!(matches!(rename("a", "a/deeper"), Err(DriveError::IntoItself(_))));
    rename("a b", "a").unwrap();
    rename("a", "A").unwrap();
    assert_eq!(device.files(), ["A/a b=2", "A/b=1"]);
    assert!(device.conflicts().is_empty());
}

#[test]
fn names_that_a_disk_may_fold_are_both_kept_and_reported() {
    let device = Device::new();
    for (at, name) in ["caf\u{e9}", "cafe\u{301}", "Docs/a", "docs/b", "STRASSE", "straße", "x"]
        .iter()
        .enumerate()
    {
        device.save(name, at.to_string());
    }
    assert_eq!(device.files().len(), 7);
    let reported = Vec::from_iter(device.drive().conflicts().unwrap().into_keys());
    assert_eq!(
        reported,
        ["Docs", "STRASSE", "cafe\u{301}", "caf\u{e9}", "docs", "straße"].map(path)
    );
}

#[test]
fn a_large_folder_is_listed_and_purged() {
    let (device, progress) = (Device::new(), Progress::default());
    fs::create_dir(device.disk("many")).unwrap();
    for number in 0..1_000 {
        fs::write(device.disk(&format!("many/{number:05}")), "").unwrap();
    }
    let (drive, fence) = (device.drive(), Fence::default());
    let sources = Sources::tree(&device.disk("many"), &path("many"), &fence, &progress).unwrap();
    drive.save(sources, &fence, Taken::NewVersion, &progress).unwrap();
    assert_eq!(drive.list(&path("many"), Scope::Folder).unwrap().len(), 1_000);
    let top = drive.list(&path(""), Scope::Folder).unwrap();
    assert!(matches!(&top[..], [only] if matches!(only.item, Item::Folder { files: 1_000 })));
    assert_eq!(drive.purge(&path("many")).unwrap(), 1_000);
    assert!(drive.revisions().unwrap().is_empty());
}

#[test]
fn a_prune_keeps_removed_files_and_frees_purged_ones() {
    let (mut device, progress) = (Device::new(), Progress::default());
    let noise = || Vec::from_iter(std::iter::repeat_with(|| fastrand::u8(..)).take(200_000));
    let (old, new) = (noise(), noise());
    device.save("file", &old);
    device.save("file", &new);
    device.drive().remove(&path("file"), None).unwrap();
    let prune = |device: &Device| {
        let space = device.store.space(SpaceKind::Drive, "agent").unwrap();
        let blobs = Blobs::open(&device.store, space).unwrap();
        let pruned =
            blobs.prune(&|_, marker| tacita_drive::mark(&device.store, space, marker), &progress);
        pruned.unwrap().bytes_freed
    };
    assert_eq!(prune(&device), 0);

    let drive = device.drive();
    let first = drive.versions(&path("file")).unwrap().pop().unwrap();
    drive
        .fetch(&first, &device.disk("out"), &Fence::default(), Existing::Refuse, &progress)
        .unwrap();
    assert!(fs::read(device.disk("out")).unwrap() == old);
    drive.purge(&path("file")).unwrap();
    assert!(prune(&device) >= 400_000);
    device.restart();
    assert!(device.drive().revisions().unwrap().is_empty());
}
