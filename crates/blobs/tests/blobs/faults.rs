//! Kills, failing syncs and a full disk, made by the kernel in a rerun of each test.

use std::path::PathBuf;
use std::process::{Command, Output};
use std::{env, fs, thread};

use tacita_blobs::{BlobError, inventory};
use tacita_store::{Class, Progress, StoreError};

use crate::support::{Device, noise};

const CHILD_HOME: &str = "TACITA_TEST_FOLDER";

/// Runs the calling test again under `wrapper`. There [`child_home`] gives the home of `device`.
fn rerun(device: &Device, wrapper: &[&str]) -> Output {
    let test = thread::current().name().unwrap().to_owned();
    let mut command = Command::new(wrapper[0]);
    command.args(&wrapper[1..]).arg(env::current_exe().unwrap());
    command.args(["--exact", &test, "--include-ignored", "--nocapture"]);
    command.env(CHILD_HOME, device.store.home().path()).output().unwrap()
}

/// strace counts each thread's calls apart.
fn rerun_with(device: &Device, calls: &str, fault: &str) -> Output {
    let (trace, inject) = (format!("trace={calls}"), format!("inject={calls}:{fault}"));
    rerun(device, &["strace", "-f", "-o", "/dev/null", "-e", &trace, "-e", &inject])
}

fn child_home() -> Option<PathBuf> {
    env::var_os(CHILD_HOME).map(PathBuf::from)
}

fn assert_passed(output: Output) {
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && text.contains("1 passed"), "{text}");
}

#[test]
#[ignore = "needs strace"]
fn a_kill_at_any_step_loses_nothing_and_leaves_no_debris() {
    if let Some(home) = child_home() {
        // Leaves a sparse pack, so that the prune copies before it deletes.
        let device = Device::at(&home);
        let ([_, unused], _) = device.try_save([&noise(1, 99), &noise(2, 9999)]).unwrap();
        device.forget(&unused);
        assert!(device.prune().bytes_freed > 0);
        return;
    }
    let device = Device::new();
    let (acknowledged, _) = device.save(b"acknowledged");
    let mut kills = 0;
    for calls in ["fsync,fdatasync", "/^rename", "/^unlink"] {
        for call in 1.. {
            let output = rerun_with(&device, calls, &format!("signal=KILL:when={call}"));
            assert!(device.check().is_sound() && device.holds(&acknowledged, b"acknowledged"));
            let ([kept, unused], _) = device.try_save([&noise(1, 99), &noise(2, 9999)]).unwrap();
            assert!(device.drafts().is_empty());

            device.forget(&kept);
            device.forget(&unused);
            device.prune();
            assert_eq!(inventory(&device.store, device.space).unwrap().live.len(), 1);
            assert_eq!(device.packs().len(), 1, "{calls} {call}");
            if output.status.code().is_some() {
                assert_passed(output);
                break;
            }
            kills += 1;
        }
    }
    assert!(kills >= 10, "only {kills} runs were killed");
}

#[test]
#[ignore = "needs strace"]
fn a_failed_sync_is_final_though_the_next_would_pass() {
    let Some(home) = child_home() else {
        let device = Device::new();
        device.save(b"before");
        assert_passed(rerun_with(&device, "fsync", "error=EIO:when=1"));
        assert!(device.packs().len() == 1 && device.drafts().is_empty());
        return assert_eq!(device.save(b"during").1, 4096);
    };
    let device = Device::at(&home);
    let (blobs, progress) = (device.blobs(), Progress::default());
    let writer = blobs.writer(&progress).unwrap();
    writer.put_bytes(b"during").unwrap();
    for _ in 0..3 {
        let error = writer.flush().unwrap_err();
        assert!(error.class() == Class::Unavailable && error.to_string().contains("draft-"));
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn a_full_disk_loses_nothing_and_gets_its_room_back() {
    let Some(home) = child_home() else {
        return assert_passed(rerun(&Device::new(), &["unshare", "-Urm"]));
    };
    let mut mount = Command::new("mount");
    mount.args(["-t", "tmpfs", "-o", "size=6m", "none"]).arg(&home);
    assert!(mount.status().unwrap().success());
    let (device, kept) = (Device::at(&home.join("home")), noise(1, 1 << 20));
    let ([content, sparse], _) = device.try_save([&kept, &noise(2, 1 << 20)]).unwrap();

    let too_much = device.try_save([&noise(3, 8 << 20)]).unwrap_err();
    assert_eq!(too_much.to_string(), StoreError::DiskFull.to_string());
    assert!(device.drafts().is_empty());
    let (unused, _) = device.save(&noise(4, 200_000));
    device.forget(&sparse);
    device.forget(&unused);

    // Room for the records, but not for the copy out of the sparse pack.
    let filler = fs::File::create(home.join("filler")).unwrap();
    assert!(std::io::Write::write_all(&mut &filler, &vec![1; 6 << 20]).is_err());
    filler.set_len(filler.metadata().unwrap().len() - 200_000).unwrap();
    assert!(matches!(device.try_prune(), Err(BlobError::Store(StoreError::DiskFull))));
    assert!(device.packs().len() == 1 && device.holds(&content, &kept));

    filler.set_len(0).unwrap();
    assert!(device.prune().bytes_freed > 900_000);
    assert!(device.holds(&content, &kept) && device.check().is_sound());
}
