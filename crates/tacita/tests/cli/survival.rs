//! Damage, full disks, kills, and what the home gives away.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::support::{Sandbox, TACITA, finish, letters};

fn database(sandbox: &Sandbox) -> std::path::PathBuf {
    tacita_store::Home::at(sandbox.home()).database_path()
}

#[test]
fn a_damaged_record_stops_scrubbing_until_the_file_is_put_back() {
    let sandbox = Sandbox::new();
    let value = letters(200_000);
    sandbox.pipe(["secret", "set", "KEY"], &value).ok();
    sandbox.tacita(["daemon", "stop"]).ok();
    let intact = fs::read(database(&sandbox)).unwrap();
    // The large record fills most of the file.
    let mut damaged = intact.clone();
    damaged[intact.len() * 3 / 4 + 100] ^= 1;
    fs::write(database(&sandbox), &damaged).unwrap();

    sandbox.pipe(["scrub"], &value).exits(1).says("damaged").hides(&value[..16]);
    sandbox.tacita(["status"]).exits(1).says("needs you");
    sandbox.tacita(["doctor"]).exits(1).says("damaged");
    fs::write(database(&sandbox), intact).unwrap();
    assert_eq!(sandbox.scrub(&value), "{{SECRET:KEY}}");
}

#[test]
fn a_cut_log_of_receipts_stops_the_work_but_lets_the_owner_take_the_secrets() {
    let sandbox = Sandbox::new();
    let value = sandbox.store("KEY");
    sandbox.scrub("receipted");
    sandbox.tacita(["daemon", "stop"]).ok();
    let cut = "import sqlite3, sys; sqlite3.connect(sys.argv[1], isolation_level=None)\
        .execute('DELETE FROM records WHERE tag IS NOT NULL')";
    finish(sandbox.command("python3").args(["-c", cut]).arg(database(&sandbox)), "").ok();

    sandbox.tacita(["audit", "verify"]).exits(1);
    sandbox.pipe(["scrub"], "unreceipted").exits(1);
    sandbox.tacita(["secret", "export", "--out", "rescued"]).ok();
    assert!(sandbox.read("rescued").contains(&value));
}

#[test]
fn a_full_disk_refuses_the_change_and_keeps_the_vault() {
    let sandbox = Sandbox::empty();
    let value = letters(40);
    sandbox.write("first", &value);
    sandbox.write("large", letters(300_000));
    let script = "mkdir small && mount -t tmpfs -o size=4m none small && export TACITA_HOME=$PWD/small/home
        tacita init --keystore file && tacita secret set KEY < first || exit
        cat /dev/zero > small/filler
        tacita secret set KEY < large; echo status $?
        tacita daemon stop; rm small/filler
        tacita secret reveal KEY --out kept && tacita doctor && tacita secret set OTHER < large && tacita daemon stop";
    finish(sandbox.command("unshare").args(["-Urm", "bash", "-c", script]), "")
        .ok()
        .says("status 3")
        .says("is full");
    assert_eq!(sandbox.read("kept"), value);
}

#[test]
fn a_kill_at_any_moment_leaves_a_home_that_opens_with_all_or_none_of_an_import() {
    let sandbox = Sandbox::new();
    let mut random = fastrand::Rng::with_seed(2);
    for round in 0..12 {
        sandbox.write(
            ".env",
            (0..200)
                .map(|number| format!("R{round}_{number}={}\n", letters(30)))
                .collect::<String>(),
        );
        let daemon = sandbox.tacita(["daemon", "start", "--json"]).ok().json()["pid"].to_string();
        let mut import = sandbox
            .command(TACITA)
            .args(["secret", "import", ".env"])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(Duration::from_millis(random.u64(0..80)));
        sandbox.bash(&format!("kill -KILL {daemon}")).ok();
        let acknowledged = import.wait().unwrap().success();

        let stored =
            sandbox.tacita(["secret", "list"]).ok().stdout.matches(&format!(":R{round}_")).count();
        assert!(
            stored == 200 || (stored == 0 && !acknowledged),
            "{stored} of 200 in round {round}"
        );
    }
    sandbox.tacita(["doctor"]).ok();
}

#[test]
fn a_killed_init_can_be_repeated() {
    for delay in [0, 2, 5, 10, 20, 40] {
        let sandbox = Sandbox::empty();
        let mut init = sandbox
            .command(TACITA)
            .args(["init", "--keystore", "file"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(Duration::from_millis(delay));
        init.kill().unwrap();
        init.wait().unwrap();
        sandbox.bash("tacita init --keystore file; tacita doctor").ok();
    }
}

#[test]
fn no_value_name_or_folder_is_readable_in_the_home_or_in_arguments() {
    let sandbox = Sandbox::new();
    let (name, project, token) = (
        format!("N{}", letters(12)),
        format!("p{}", letters(12)),
        format!("glpat-{}", letters(20)),
    );
    sandbox.tacita(["project", "link", &project]).ok();
    let value = sandbox.store(&name);
    sandbox.pipe(["scrub", "--capture"], format!("{value} {token}")).ok();
    sandbox
        .tacita([
            "run",
            "--shell",
            &format!(": '{{{{SECRET:{name}}}}}'; cat /proc/[0-9]*/cmdline > arguments; true"),
        ])
        .ok();

    let files = [sandbox.home(), sandbox.root().join("tmp")]
        .into_iter()
        .flat_map(|folder| fs::read_dir(folder).unwrap());
    let on_disk: Vec<u8> =
        files.filter_map(|file| fs::read(file.unwrap().path()).ok()).flatten().collect();
    let holds = |bytes: &[u8], text: &str| {
        let shifted = (0..3).map(|skip| BASE64_STANDARD.encode(&text[skip..skip + 9]).into_bytes());
        let wide = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        shifted
            .chain([text.into(), hex::encode(text).into(), wide])
            .any(|form| bytes.windows(form.len()).any(|window| window == form))
    };
    for private in
        [&value, &token, &name, &project, sandbox.path("").to_str().unwrap().trim_end_matches('/')]
    {
        assert!(!holds(&on_disk, private), "{private}");
    }
    let arguments = fs::read(sandbox.path("arguments")).unwrap();
    assert!(holds(&arguments, &name) && !holds(&arguments, &value));
}
