//! Two devices that change one drive without asking each other.

use std::collections::BTreeSet;

use tacita_drive::{DriveError, Drives};
use tacita_store::Progress;

use crate::support::{Device, path};

fn pair_with(names: &[&str]) -> (Device, Device) {
    let desk = Device::new();
    names.iter().for_each(|name| drop(desk.save(name, "old")));
    let laptop = desk.sibling();
    desk.exchange(&laptop);
    (desk, laptop)
}

fn rename(device: &Device, from: &str, to: &str) {
    device.drive().rename(&path(from), None, &path(to)).unwrap();
}

#[test]
fn every_disagreement_keeps_both_sides_until_the_owner_settles_it() {
    let (desk, laptop) = pair_with(&["edited", "mixed", "moved", "removed", "same"]);
    for (device, text) in [(&desk, "desk"), (&laptop, "laptop")] {
        device.save("edited", text);
        device.save("same", "new");
        rename(device, "moved", &format!("moved on {text}"));
    }
    desk.save("mixed", "desk");
    rename(&laptop, "mixed", "mixed up");
    desk.save("removed", "desk");
    laptop.drive().remove(&path("removed"), None).unwrap();
    desk.save("thing", "desk");
    laptop.save("thing/inside", "laptop");
    desk.exchange(&laptop);

    let files = [
        "edited=desk",
        "edited=laptop",
        "mixed up=old",
        "mixed=desk",
        "moved on desk=old",
        "moved on laptop=old",
        "removed=desk",
        "same=new",
        "thing/inside=laptop",
        "thing=desk",
    ];
    let conflicts = [
        "edited was changed on several devices at once",
        "mixed is also at mixed up, by another device's change",
        "mixed up is also at mixed, by another device's change",
        "moved on desk is also at moved on laptop, by another device's change",
        "moved on laptop is also at moved on desk, by another device's change",
        "removed was changed on one device and removed on another",
        "thing is both a file and a folder",
    ];
    let heir = Device::new();
    desk.drive().copy_to(&heir.drive(), &Progress::default()).unwrap();
    for device in [&desk, &laptop, &heir] {
        assert_eq!(device.files(), files);
        assert_eq!(device.conflicts(), conflicts);
        assert_eq!(device.drive().versions(&path("edited")).unwrap().len(), 3);
    }

    let drive = desk.drive();
    let Err(DriveError::Unsettled { versions, .. }) = drive.find(&path("edited"), None) else {
        panic!("one of the two was picked")
    };
    drive.rename(&path("edited"), Some(&versions[0]), &path("edited too")).unwrap();
    desk.save("mixed", "desk");
    drive.purge(&path("moved on desk")).unwrap();
    drive.remove(&path("removed"), None).unwrap();
    rename(&desk, "thing", "other thing");
    desk.exchange(&laptop);
    assert_eq!(laptop.conflicts(), [""; 0]);
    assert_eq!(laptop.files().len(), 8);
    assert_eq!(laptop.drive().versions(&path("moved on laptop")).unwrap().len(), 2);
}

#[test]
fn drives_that_began_apart_are_one() {
    let (desk, laptop) = pair_with(&[]);
    desk.save("a", "desk");
    laptop.save("b", "laptop");
    desk.exchange(&laptop);
    rename(&desk, "b", "B");
    laptop.save("a", "laptop");
    desk.exchange(&laptop);
    for device in [&desk, &laptop] {
        assert_eq!(device.files(), ["B=laptop", "a=laptop"]);
    }
    laptop.drive().purge(&path("a")).unwrap();
    desk.exchange(&laptop);
    assert_eq!(desk.files(), ["B=laptop"]);
}

#[test]
fn devices_converge_and_no_saved_content_is_lost() {
    let (desk, mut laptop) = pair_with(&["a"]);
    let (mut random, mut saved) = (fastrand::Rng::with_seed(7), BTreeSet::from([b"old".to_vec()]));
    for step in 0..60 {
        let device = if random.bool() { &desk } else { &laptop };
        let [one, other] =
            [(); 2].map(|()| random.choice(["a", "A", "b", "d/a", "d/b", "d"]).unwrap());
        // Refusals are part of the game.
        match random.u8(..12) {
            0..5 if device.save(one, step.to_string()).skipped.is_empty() => {
                saved.insert(step.to_string().into_bytes());
            }
            5..8 => drop(device.drive().rename(&path(one), None, &path(other))),
            8..10 => drop(device.drive().remove(&path(one), None)),
            10 => drop(device.drive().restore(&path(one), None)),
            11 => desk.exchange(&laptop),
            _ => {}
        }
    }
    desk.exchange(&laptop);
    assert_eq!((desk.files(), desk.conflicts()), (laptop.files(), laptop.conflicts()));
    laptop.drives = Drives::default();
    assert_eq!((desk.files(), desk.conflicts()), (laptop.files(), laptop.conflicts()));

    let drive = laptop.drive();
    let kept = BTreeSet::from_iter(drive.revisions().unwrap().iter().map(|revision| {
        let mut bytes = Vec::new();
        drive.read(revision, &mut bytes, &Progress::default()).unwrap();
        bytes
    }));
    assert_eq!(kept, saved);
}
