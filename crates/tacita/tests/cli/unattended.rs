//! An unattended bot survives an upgrade and a reboot.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use crate::support::{Sandbox, TACITA, eventually, finish, letters};

/// A home with a passphrase, which only commands with this prefix can open.
fn locked_home() -> (Sandbox, &'static str) {
    let sandbox = Sandbox::empty();
    sandbox.write("unlock", letters(20));
    let unlocked = "export TACITA_UNLOCK_FILE=$PWD/unlock;";
    sandbox.bash(&format!("{unlocked} tacita init --keystore passphrase")).ok();
    (sandbox, unlocked)
}

fn install_copy(sandbox: &Sandbox, name: &str) {
    sandbox.bash(&format!("cp '{TACITA}' {name}.new && mv {name}.new {name}")).ok();
}

/// The program that the daemon runs, and whether it took over. Its command line says both.
fn successor(sandbox: &Sandbox, pid: &str) -> Option<String> {
    let line = fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap();
    let program = line.strip_suffix("\0daemon\0serve\0--successor\0")?;
    Some(program.replace(sandbox.path("").to_str().unwrap(), ""))
}

#[test]
fn a_replaced_binary_takes_over_unlocked_and_refreshes_the_plugin() {
    let (sandbox, unlocked) = locked_home();
    install_copy(&sandbox, "bot");
    let started =
        format!("{unlocked} ./bot hermes install --no-proxy >&2; ./bot daemon start --json");
    let pid = sandbox.bash(&started).ok().json()["pid"].to_string();
    let value = sandbox.store("KEY");
    let manifest = sandbox.root().join("user/.hermes/plugins/tacita/plugin.yaml");
    let current = fs::read(&manifest).unwrap();
    fs::write(&manifest, "name: tacita\nversion: 0.0.1\n").unwrap();

    install_copy(&sandbox, "bot");
    eventually("the plugin is refreshed", || fs::read(&manifest).is_ok_and(|now| now == current));
    assert_eq!(successor(&sandbox, &pid).as_deref(), Some("bot"));
    assert_eq!(sandbox.scrub(&value), "{{SECRET:KEY}}");
    sandbox.tacita(["audit", "verify"]).ok();
}

#[test]
fn a_newer_binary_elsewhere_waits_for_open_streams_and_a_broken_one_never_takes_over() {
    let (sandbox, unlocked) = locked_home();
    install_copy(&sandbox, "old");
    let pid = sandbox.bash(&format!("{unlocked} ./old daemon start --json")).ok().json()["pid"]
        .to_string();
    let value = sandbox.store("KEY");
    sandbox.bash("head -c 999 old > old.new && chmod +x old.new && mv old.new old && sleep 1").ok();

    let output = fs::File::create(sandbox.path("output")).unwrap();
    let mut stream =
        sandbox.command(TACITA).arg("scrub").stdin(Stdio::piped()).stdout(output).spawn().unwrap();
    let mut input = stream.stdin.take().unwrap();
    input.write_all(b"open\n").unwrap();
    eventually("the stream flows", || sandbox.read("output") == "open\n");
    install_copy(&sandbox, "new");
    sandbox.bash("./new status").ok();
    assert_eq!(successor(&sandbox, &pid), None);

    input.write_all(value.as_bytes()).unwrap();
    drop(input);
    assert!(stream.wait().unwrap().success());
    assert_eq!(sandbox.read("output"), "open\n{{SECRET:KEY}}");
    sandbox.bash("./new secret list").ok().says("KEY");
    eventually("it takes over", || successor(&sandbox, &pid).as_deref() == Some("new"));
}

#[test]
fn a_service_needs_a_way_to_unlock_and_never_holds_the_passphrase() {
    let (sandbox, unlocked) = locked_home();
    sandbox.tacita(["service", "install"]).exits(2).says("TACITA_UNLOCK_FILE");
    sandbox
        .bash(
            "cp unlock $TACITA_HOME; TACITA_UNLOCK_FILE=$TACITA_HOME/unlock tacita service install",
        )
        .exits(2)
        .says("out of the home");
    sandbox
        .bash(&format!("{unlocked} tacita service print"))
        .ok()
        .says("work/unlock")
        .hides(&sandbox.read("unlock"));
}

#[test]
fn the_property_list_keeps_odd_paths_as_text() {
    let sandbox = Sandbox::empty();
    let home = sandbox.path("a <b> & \"c\"");
    let tacita = |arguments: &[&str]| {
        finish(sandbox.command(TACITA).env("TACITA_HOME", &home).args(arguments), "").ok()
    };
    tacita(&["init", "--keystore", "file"]);
    let reader = "import plistlib, sys; print(plistlib.loads(sys.stdin.buffer.read())['EnvironmentVariables']['TACITA_HOME'])";
    let read = finish(
        sandbox.command("python3").args(["-c", reader]),
        tacita(&["service", "print", "launchd"]).bytes,
    );
    assert_eq!(read.ok().stdout.trim_end(), home.to_str().unwrap());
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs systemd-analyze"]
fn systemd_reads_odd_paths_as_text() {
    let sandbox = Sandbox::empty();
    let check = r#"export TACITA_HOME="$PWD/a %h \$b \"c\" \\n" XDG_RUNTIME_DIR=$TMPDIR SYSTEMD_LOG_LEVEL=debug
        tacita init --keystore file && tacita service print > tacita.service &&
        systemd-analyze --user verify tacita.service"#;
    sandbox.bash(check).ok().says(r#"work/a %h $b "c" \n"#).says("tacita daemon serve");
}
