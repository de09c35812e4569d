//! `init`, keystores, `status`, `doctor` and `quickstart`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Sandbox, TACITA, finish, from_powershell, letters};

#[test]
fn init_refuses_a_home_in_use() {
    let sandbox = Sandbox::new();
    let value = sandbox.store("KEY");
    sandbox.tacita(["init", "--keystore", "file"]).exits(2).says("in use");
    assert_eq!(sandbox.value_of("{{SECRET:KEY}}"), value);
}

#[test]
fn without_a_terminal_init_names_the_flag_and_picks_no_plain_file() {
    let sandbox = Sandbox::empty();
    sandbox.tacita(["init"]).exits(2).says("--keystore file");
    sandbox.tacita(["init", "--keystore", "keychain"]).exits(3);
    sandbox.tacita(["secret", "list"]).exits(3).says("tacita init");
    assert_eq!(sandbox.tacita(["status", "--json"]).exits(3).json()["state"], "needs you");
    sandbox.tacita(["daemon", "stop"]).ok();
}

#[test]
fn a_passphrase_is_needed_once_for_each_daemon() {
    let sandbox = Sandbox::empty();
    let with = |content: &[u8], arguments: &[&str]| {
        let file = sandbox.write("unlock", content);
        finish(sandbox.command(TACITA).env("TACITA_UNLOCK_FILE", file).args(arguments), "")
    };
    let (passphrase, wrong) = (format!("caf\u{e9} {}", letters(12)), letters(12));
    with(format!("{passphrase}\n").as_bytes(), &["init", "--keystore", "passphrase"]).ok();
    sandbox.tacita(["secret", "list"]).exits(3).says("TACITA_UNLOCK_FILE");
    with(wrong.as_bytes(), &["secret", "list"]).exits(3).says("passphrase").hides(&wrong);

    with(&from_powershell(&format!("{passphrase}\n")), &["daemon", "start"]).ok();
    let value = sandbox.store("KEY");
    sandbox.tacita(["daemon", "stop"]).ok();
    sandbox.pipe(["scrub"], &value).exits(3).hides(&value);
    sandbox.tacita(["status"]).exits(3).says("needs you").says("locked");
}

#[test]
fn status_labels_a_plain_key_file_and_the_kept_seed() {
    let sandbox = Sandbox::empty();
    sandbox.tacita(["init", "--keystore", "file", "--name", "attic"]).ok();
    sandbox.store("KEY");
    let status = sandbox
        .tacita(["status"])
        .ok()
        .says("plain file")
        .says("attic, which holds the owner's seed");
    assert!(status.stdout.starts_with("needs you: 1 secret,"), "{}", status.stdout);
}

#[test]
fn doctor_fails_on_a_home_that_others_can_open() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.tacita(["doctor", "--json"]).ok().json()["ok"], true);
    fs::set_permissions(sandbox.home(), fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.tacita(["doctor"]).exits(1).says("chmod 700");
}

#[test]
fn quickstart_shows_placeholders_and_leaves_nothing() {
    let sandbox = Sandbox::empty();
    let shown = sandbox
        .tacita(["quickstart"])
        .ok()
        .says("API_KEY={{SECRET:API_KEY}}")
        .says("{{SECRET:API_KEY|base64}}");
    shown.says("reads   40").says("REGION=eu-west-1").hides("glpat-");
    assert!(!sandbox.home().exists());
    assert_eq!(fs::read_dir(sandbox.root().join("tmp")).unwrap().count(), 0);
}

#[test]
fn each_command_that_help_shows_has_a_man_page_with_its_options_and_examples() {
    let sandbox = Sandbox::empty();
    let written = sandbox.tacita(["man", "--out", "man/man1", "--json"]).ok().json();
    let has = |name: &str| written["pages"].as_array().unwrap().iter().any(|page| page == name);
    assert!(has("tacita.1") && has("tacita-server-admin-invite.1"));
    assert!(!has("tacita-hook.1") && !has("tacita-help.1"));
    assert!(sandbox.read("man/man1/tacita-secret-set.1").contains(r"\-\-host"));
    assert!(
        sandbox.read("man/man1/tacita.1").contains(".SH EXAMPLES\n.PP\n.nf\ntacita quickstart")
    );
    sandbox.tacita(["man", "--out", "man/man1/tacita.1"]).exits(2).says("cannot write in");
}

#[test]
fn completions_load_in_bash() {
    Sandbox::empty()
        .bash("source <(tacita completions bash) && complete -p tacita")
        .ok()
        .says("_tacita");
}
