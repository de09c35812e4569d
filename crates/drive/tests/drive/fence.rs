//! What a fence judges is the file that gets opened.

use std::os::unix::fs::symlink;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, io, thread};

use tacita_drive::{DriveError, Fence};

#[test]
fn a_swap_between_check_and_open_never_yields_a_closed_file() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().canonicalize().unwrap().join(name);
    for (name, text) in [("closed", "private"), ("open", "public")] {
        fs::create_dir(at(name)).unwrap();
        fs::write(at(name).join("file"), text).unwrap();
    }
    symlink(at("closed"), at("link")).unwrap();
    symlink(at("closed/file"), at("file link")).unwrap();
    let mut fence = Fence::wary();
    fence.close(&at("closed"), "it is closed");

    let is_over = AtomicBool::new(false);
    let stand_in = |other: &str, place: &str| {
        for (from, to) in [(place, "aside"), (other, place), (place, other), ("aside", place)] {
            fs::rename(at(from), at(to)).unwrap();
        }
    };
    let (mut texts, mut refusals) = (Vec::new(), 0);
    thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                stand_in("link", "open");
                stand_in("closed", "open");
                stand_in("file link", "open/file");
            }
        });
        while texts.len() < 300 || refusals < 300 {
            match fence.file(&at("open/file")) {
                Ok(file) => texts.push(io::read_to_string(file).unwrap()),
                Err(error) => {
                    refusals += usize::from(matches!(
                        error,
                        DriveError::Refused { .. } | DriveError::Link(_)
                    ))
                }
            }
        }
        is_over.store(true, Ordering::Relaxed);
    });
    assert!(texts.iter().all(|text| text == "public"));
}
