//! `tacita secret`

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{Sandbox, letters};

#[test]
fn a_stored_value_is_listed_usable_and_masked() {
    let sandbox = Sandbox::new();
    let value = letters(40);
    sandbox
        .pipe(["secret", "set", "KEY", "--host", "API.example.com:8443"], format!("{value}\n"))
        .ok()
        .hides(&value);

    let listed = sandbox.tacita(["secret", "list", "--json"]).ok().hides(&value).json();
    let expected = json!({ "name": "KEY", "placeholder": "{{SECRET:KEY}}", "masked": true, "hosts": ["api.example.com:8443"], "placements": [], "project": null, "ask": false });
    assert_eq!(listed, json!({ "secrets": [expected] }));
    assert_eq!(sandbox.tacita(["secret", "placeholder", "KEY"]).ok().stdout, "{{SECRET:KEY}}\n");
    assert_eq!(sandbox.value_of("{{SECRET:KEY}}"), value);
    assert_eq!(sandbox.scrub(&format!("a {value} b")), "a {{SECRET:KEY}} b");
}

#[test]
fn only_one_final_line_end_is_dropped() {
    let sandbox = Sandbox::new();
    let value = letters(20);
    for (typed, kept) in [("\r\n", ""), ("\n\n", "\n"), (" \n", " ")] {
        sandbox.pipe(["secret", "set", "KEY"], format!("{value}{typed}")).ok();
        assert_eq!(sandbox.value_of("{{SECRET:KEY}}"), format!("{value}{kept}"));
    }
}

#[test]
fn former_values_stay_masked_and_in_the_history() {
    let sandbox = Sandbox::new();
    let (first, second) = (sandbox.store("KEY"), sandbox.store("KEY"));
    sandbox.tacita(["secret", "rm", "KEY"]).ok();
    sandbox.tacita(["daemon", "stop"]).ok();

    assert_eq!(sandbox.scrub(&format!("{first} {second}")), "{{SECRET:KEY}} {{SECRET:KEY}}");
    assert_eq!(sandbox.tacita(["secret", "list", "--json"]).json(), json!({ "secrets": [] }));
    sandbox
        .tacita(["run", "--shell", "touch started {{SECRET:KEY}}"])
        .exits(2)
        .says("no secret named KEY");
    assert!(!sandbox.path("started").exists());

    let history = sandbox.tacita(["secret", "history", "KEY", "--json"]).ok().hides(&first).json();
    let changes: Vec<_> =
        history["versions"].as_array().unwrap().iter().map(|version| &version["change"]).collect();
    assert_eq!(changes, ["set", "changed", "removed"]);
    sandbox.tacita(["secret", "reveal", "KEY", "--version", "1", "--out", "old"]).ok();
    assert_eq!(sandbox.read("old"), first);
}

#[test]
fn a_new_value_keeps_the_restrictions() {
    let sandbox = Sandbox::new();
    sandbox.pipe(["secret", "set", "KEY", "--host", "example.com", "--ask"], letters(30)).ok();
    let value = sandbox.store("KEY");
    let listed = || sandbox.tacita(["secret", "list", "--json"]).json()["secrets"][0].clone();
    assert_eq!((&listed()["hosts"], &listed()["ask"]), (&json!(["example.com"]), &json!(true)));

    sandbox.tacita(["secret", "set", "KEY", "--keep-value", "--no-ask", "--no-hosts"]).ok();
    assert_eq!((&listed()["hosts"], &listed()["ask"]), (&json!([]), &json!(false)));
    assert_eq!(sandbox.value_of("{{SECRET:KEY}}"), value);
}

#[test]
fn a_secret_that_asks_goes_only_to_approved_programs() {
    let sandbox = Sandbox::new();
    sandbox.pipe(["secret", "set", "KEY", "--ask"], letters(30)).ok();
    sandbox.tacita(["run", "--", "printenv", "KEY"]).exits(1);
    sandbox.tacita(["run", "--only", "KEY", "--", "printenv", "KEY"]).exits(3).says("--yes");
    sandbox
        .tacita(["run", "--yes", "--only", "KEY", "--", "printenv", "KEY"])
        .ok()
        .says("{{SECRET:KEY}}");

    sandbox.tacita(["config", "set", "unattended_programs", "printenv"]).ok();
    sandbox.tacita(["run", "--only", "KEY", "--", "printenv", "KEY"]).ok();
    sandbox.tacita(["run", "--shell", "printenv KEY; cat {{SECRET:KEY}}"]).exits(3);
    let approvals: Vec<_> =
        sandbox.receipts().into_iter().filter(|entry| entry["event"] == "approval").collect();
    assert_eq!(approvals[0]["decision"], "requested");
    assert_eq!(approvals[0]["programs"], json!(["printenv"]));
}

#[test]
fn the_owner_rules_on_what_is_masked() {
    let sandbox = Sandbox::new();
    sandbox.write(".env", "STAGE=production\n");
    sandbox.tacita(["secret", "import", ".env"]).ok();
    sandbox.write(".env", "STAGE=development\n");
    sandbox.tacita(["secret", "import", ".env", "--yes"]).ok();
    assert_eq!(sandbox.scrub("production development"), "production development");

    sandbox.tacita(["secret", "mask", "STAGE"]).ok();
    assert_eq!(sandbox.scrub("production development"), "{{SECRET:STAGE}} {{SECRET:STAGE}}");
    sandbox.tacita(["secret", "unmask", "STAGE"]).ok();
    assert_eq!(sandbox.scrub("production development"), "production development");

    let value = letters(30);
    sandbox.write(".env", format!("STAGE={value}\n"));
    sandbox.tacita(["secret", "import", ".env", "--yes"]).ok();
    assert_eq!(sandbox.scrub(&format!("production {value}")), "production {{SECRET:STAGE}}");
}

#[test]
fn values_leave_only_to_a_terminal_or_a_new_private_file() {
    let sandbox = Sandbox::new();
    let value = sandbox.store("KEY");
    sandbox.tacita(["secret", "reveal", "KEY"]).exits(3).says("--out").hides(&value);
    sandbox.tacita(["secret", "export"]).exits(3).says("--out").hides(&value);
    sandbox.tacita(["--agent", "bot", "secret", "reveal", "KEY", "--out", "key"]).exits(3);
    assert!(!sandbox.path("key").exists());
    sandbox.bash("script -qec 'tacita secret reveal KEY' /dev/null").ok().says(&value);

    sandbox.tacita(["secret", "export", "--out", "copy.env"]).ok().hides(&value);
    assert_eq!(sandbox.read("copy.env"), format!("KEY='{value}'\n"));
    assert_eq!(sandbox.path("copy.env").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    sandbox.write("taken", "mine");
    sandbox.tacita(["secret", "reveal", "KEY", "--out", "taken"]).exits(2);
    assert_eq!(sandbox.read("taken"), "mine");
}

#[test]
fn a_value_typed_as_an_argument_is_refused_and_not_repeated() {
    let sandbox = Sandbox::new();
    let stored = format!("k{}", letters(30));
    sandbox.pipe(["secret", "set", "KEY"], &stored).ok();
    let typed = letters(30);
    let (assignment, flag, dashed) =
        (format!("NEW={typed}"), format!("--value={typed}"), format!("--{typed}"));
    let attempts: [&[&str]; 8] = [
        &["secret", "set", "NEW", &typed],
        &["secret", "set", &assignment],
        &["secret", "set", "NEW", &flag],
        &["secret", "set", "NEW", &dashed],
        &["secret", &typed],
        &["secret", "list", &typed],
        &["init", "--keystore", &typed],
        &["secret", "rm", &stored],
    ];
    for arguments in attempts {
        sandbox.pipe(arguments, "x").exits(2).hides(&typed).hides(&stored);
    }
}

#[test]
fn unusable_values_are_refused_and_change_nothing() {
    let sandbox = Sandbox::new();
    let value = sandbox.store("KEY");
    let oversized = letters((1 << 20) + 1);
    for (input, cause) in
        [("", "empty"), ("a\0b", "NUL"), ("{{SECRET:KEY}}", "placeholder"), (&oversized, "1 MiB")]
    {
        sandbox.pipe(["secret", "set", "KEY"], input).exits(2).says(cause);
    }
    sandbox.bash("yes | tacita secret set KEY").exits(2).says("1 MiB");
    assert_eq!(sandbox.value_of("{{SECRET:KEY}}"), value);

    let marked = format!("\u{feff}{}", letters(40));
    sandbox.pipe(["secret", "set", "MARKED"], &marked).ok().says("byte order mark");
    assert_eq!(sandbox.value_of("{{SECRET:MARKED}}"), marked);

    sandbox.pipe(["secret", "set", "LARGE"], format!("{}\r\n", &oversized[1..])).ok();
    assert_eq!(sandbox.scrub(&oversized[1..]), "{{SECRET:LARGE}}");
    assert_eq!(
        sandbox.tacita(["run", "--shell", "wc -c < {{SECRET:LARGE|file}}"]).ok().stdout.trim(),
        "1048576"
    );
}

#[test]
fn a_weak_value_is_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox
        .pipe(["secret", "set", "PIN"], fastrand::u32(1000..9999).to_string())
        .ok()
        .says("easy to guess");
    sandbox.pipe(["secret", "set", "KEY"], letters(40)).ok().hides("easy to guess");
}
