//! The mirror, on a clock that the tests turn.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

use jiff::tz::{TimeZone, offset};
use jiff::{SignedDuration, ZonedDateTime, civil};
use tacita_drive::{DriveError, Mirror, Policy, last_mirror};
use tacita_store::Progress;

use crate::support::{Device, path};

static PROGRESS: LazyLock<Progress> = LazyLock::new(Progress::default);

/// In March, ten hours ahead of UTC.
fn at(day: i8, hour: i8, minute: i8) -> ZonedDateTime {
    civil::date(2031, 3, day)
        .at(hour, minute, 0, 0)
        .to_zoned_datetime(TimeZone::fixed(offset(10)))
        .unwrap()
}

impl Device {
    fn mirror(&self) -> Mirror<'_> {
        let (settle, keep) = (SignedDuration::from_mins(30), SignedDuration::from_hours(9 * 24));
        let policy = Policy { root: path("Mirror"), settle, keep: Some(keep) };
        Mirror { drive: self.drive(), folder: self.disk("memories"), policy, progress: &PROGRESS }
    }

    fn note(&self, name: &str, text: impl AsRef<[u8]>, when: &ZonedDateTime) {
        fs::create_dir_all(self.disk("memories")).unwrap();
        let file = self.disk("memories").join(name);
        fs::write(&file, text).unwrap();
        File::open(file).unwrap().set_modified(when.timestamp().try_into().unwrap()).unwrap();
    }

    fn mirror_on(&self, day: i8) {
        self.note("MEMORY.md", format!("day {day}"), &at(day, 8, 0));
        assert!(self.saves(&at(day, 9, 0)));
    }

    fn saves(&self, now: &ZonedDateTime) -> bool {
        self.mirror().tick(now).unwrap().is_some_and(|captured| captured.saved)
    }

    fn points(&self) -> Vec<String> {
        self.mirror().points().unwrap().iter().map(|point| point.path.name().to_owned()).collect()
    }

    fn memory(&self) -> [Option<Vec<u8>>; 2] {
        ["MEMORY.md", "USER.md"].map(|name| fs::read(self.disk("memories").join(name)).ok())
    }

    fn restore(
        &self,
        name: &str,
        now: &ZonedDateTime,
    ) -> Result<tacita_drive::Restored, DriveError> {
        self.mirror().restore(self.mirror().find(name)?, now)
    }
}

#[test]
fn a_change_is_saved_once_it_has_rested_and_a_day_has_one_file() {
    let mut device = Device::new();
    assert!(!device.saves(&at(1, 7, 0)));
    device.note("MEMORY.md", "one", &at(1, 8, 0));
    assert!(!device.saves(&at(1, 8, 20)));
    device.note("USER.md", "two", &at(1, 8, 25));
    assert!(!device.saves(&at(1, 8, 54)));
    device.restart();
    assert!(device.saves(&at(1, 8, 55)));
    assert_eq!(last_mirror(&device.store).unwrap(), Some(at(1, 8, 55).timestamp()));

    device.note("MEMORY.md", "three", &at(1, 20, 0));
    assert!(device.saves(&at(1, 21, 0)));
    assert_eq!(device.points(), ["2031-03-01 desk.json"]);

    // Neither a quiet day, nor a change that was taken back, makes a point.
    assert!(!device.saves(&at(2, 12, 0)));
    device.note("MEMORY.md", "slip", &at(3, 8, 0));
    assert!(!device.saves(&at(3, 8, 1)));
    device.note("MEMORY.md", "three", &at(3, 8, 2));
    assert!(!device.saves(&at(3, 12, 0)));

    // A file's time that lies ahead does not put the copy off.
    device.note("MEMORY.md", "four", &at(28, 8, 0));
    assert!(!device.saves(&at(4, 8, 0)));
    device.restart();
    assert!(device.saves(&at(4, 8, 30)));
    assert_eq!(device.points(), ["2031-03-01 desk.json", "2031-03-04 desk.json"]);
}

#[test]
fn old_points_go_but_not_the_newest_nor_any_that_a_person_touched() {
    let device = Device::new();
    (1..=5).for_each(|day| device.mirror_on(day));
    let rename = |from, to| device.drive().rename(&path(from), None, &path(to)).unwrap();
    rename("Mirror/2031-03-01 desk.json", "Mirror/before the move.json");
    device.save("Mirror/2031-03-02 desk.json", "edited");
    device.save("Mirror/2020-01-01 desk.json", "not the mirror's");

    let keeping =
        Mirror { policy: Policy { keep: None, ..device.mirror().policy }, ..device.mirror() };
    keeping.tick(&at(12, 10, 0)).unwrap();
    assert_eq!(device.points().len(), 6);
    device.saves(&at(13, 8, 0));
    assert!(!device.points().contains(&"2031-03-03 desk.json".to_owned()));
    assert_eq!(device.points().len(), 5);
    device.saves(&at(31, 8, 0));
    let mut left = device.points();
    left.sort();
    let stay = [
        "2020-01-01 desk.json",
        "2031-03-02 desk.json",
        "2031-03-05 desk.json",
        "before the move.json",
    ];
    assert_eq!(left, stay);
    device.restore("before", &at(31, 9, 0)).unwrap();
    assert_eq!(device.memory()[0].as_deref(), Some(&b"day 1"[..]));
}

#[test]
fn a_lost_devices_last_point_outlasts_its_successors() {
    let desk = Device::new();
    (1..=2).for_each(|day| desk.mirror_on(day));
    let laptop = desk.sibling();
    laptop.exchange(&desk);
    [2, 20].into_iter().for_each(|day| laptop.mirror_on(day));
    assert_eq!(laptop.points(), ["2031-03-02 desk.json", "2031-03-20 laptop.json"]);

    // A move does not make it this device's.
    laptop
        .drive()
        .rename(&path("Mirror/2031-03-02 desk.json"), None, &path("Mirror/mine"))
        .unwrap();
    assert!(!laptop.mirror().find("mine").unwrap().made_here);
    assert!(laptop.mirror().find("latest").unwrap().made_here);
}

#[test]
fn a_restore_brings_back_both_files_exactly_and_can_be_undone() {
    let device = Device::new();
    device.note("MEMORY.md", b"caf\xe9\r\n\xc2\xa7\n", &at(1, 8, 0));
    let first = device.memory();
    device.saves(&at(1, 9, 0));
    device.note("MEMORY.md", "\u{feff}later", &at(2, 8, 0));
    device.note("USER.md", "", &at(2, 8, 0));
    let unsaved = device.memory();

    let undo = device.restore("2031-03-01", &at(2, 8, 5)).unwrap().undo.unwrap();
    assert_eq!(device.memory(), first);
    assert!(device.restore("latest", &at(2, 8, 5)).unwrap().undo.is_none());
    device.restore(&undo.version, &at(2, 8, 5)).unwrap();
    assert_eq!(device.memory(), unsaved);
    assert_eq!(device.points().len(), 3);

    for text in ["notes", r#"{"tacita_memory": 1, "MEMORY.md": "half"}"#] {
        device.save("Mirror/bad", text);
        assert!(matches!(device.restore("bad", &at(2, 9, 0)), Err(DriveError::NotAPoint { .. })));
    }
    assert_eq!(device.memory(), unsaved);
}

#[test]
fn a_restore_waits_for_hermes_and_its_undo_point_has_what_hermes_wrote() {
    let device = Device::new();
    device.mirror_on(1);
    let lock = File::create(device.disk("memories/USER.md.lock")).unwrap();
    lock.lock().unwrap();
    device.note("MEMORY.md", "changed", &at(2, 8, 0));
    let undo = thread::scope(|scope| {
        let restoring =
            scope.spawn(|| device.restore("latest", &at(2, 9, 0)).unwrap().undo.unwrap());
        let first = File::open(device.disk("memories/MEMORY.md.lock")).unwrap();
        while first
            .try_lock()
            .and_then(|()| first.unlock().map_err(fs::TryLockError::Error))
            .is_ok()
        {
            thread::sleep(Duration::from_millis(1));
        }
        assert_eq!(device.memory(), [Some(b"changed".to_vec()), None]);
        device.note("USER.md", "written under the lock", &at(2, 9, 0));
        drop(lock);
        restoring.join().unwrap()
    });
    assert_eq!(device.memory(), [Some(b"day 1".to_vec()), None]);
    device.restore(&undo.version, &at(2, 9, 1)).unwrap();
    assert_eq!(device.memory()[1].as_deref(), Some(&b"written under the lock"[..]));
}

#[test]
fn no_link_is_followed() {
    let device = Device::new();
    device.mirror_on(1);
    fs::write(device.disk("private"), "private").unwrap();
    symlink(device.disk("private"), device.disk("memories/USER.md")).unwrap();
    assert!(matches!(device.mirror().tick(&at(2, 9, 0)), Err(DriveError::LinkedMemory(_))));
    assert!(matches!(device.restore("latest", &at(2, 9, 0)), Err(DriveError::LinkedMemory(_))));

    fs::remove_file(device.disk("memories/USER.md")).unwrap();
    fs::rename(device.disk("memories"), device.disk("elsewhere")).unwrap();
    symlink(device.disk("elsewhere"), device.disk("memories")).unwrap();
    assert!(matches!(device.mirror().capture(&at(2, 9, 0)), Err(DriveError::LinkedMemory(_))));
    assert_eq!(device.points().len(), 1);
}
