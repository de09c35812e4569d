//! Everyday slips on the command line, across commands.

use std::fs;
use std::os::unix::fs::{FileTypeExt, symlink};

use serde_json::json;

use crate::support::{Sandbox, from_powershell};

#[test]
fn a_stored_value_in_the_wrong_place_is_not_printed_back() {
    let sandbox = Sandbox::new();
    // Nothing in its shape gives it away.
    let value: String = std::iter::repeat_with(fastrand::lowercase).take(24).collect();
    sandbox.pipe(["secret", "set", "KEY"], &value).ok();
    let setting = format!("X={value}");
    for (arguments, status) in [
        (&["run", "--", &setting, "true"][..], 127),
        (&["audit", "check", &value, "--json"], 2),
        (&["secret", "import", &setting], 2),
        (&["scan", &value], 2),
    ] {
        sandbox.tacita(arguments).exits(status).hides(&value).says("{{SECRET:KEY}}");
    }
}

#[test]
fn a_dash_is_never_taken_for_a_file_to_write() {
    let sandbox = Sandbox::new();
    sandbox.store("KEY");
    for command in [
        "secret reveal KEY --out -",
        "secret export --out -",
        "audit export --out -",
        "memory export --out -",
        "recovery kit --out -",
        "drive fetch notes --to -",
        "snapshot restore latest --to -",
    ] {
        sandbox.tacita(command.split(' ')).exits(2).says("standard output");
    }
    assert!(!sandbox.path("-").exists());
}

#[test]
fn an_output_follows_a_link_and_replaces_nothing_but_a_file() {
    let sandbox = Sandbox::new();
    sandbox.tacita(["memory", "add", "The office is in Lyon."]).ok();
    sandbox.bash("tacita server admin invite --data data && mkfifo pipe").ok();
    symlink("published", sandbox.path("link")).unwrap();
    for command in ["audit export", "memory export", "server admin checkpoint --data data"] {
        let write = |out| sandbox.tacita(command.split(' ').chain(["--yes", "--out", out]));
        sandbox.write("published", "stale");
        write("link").ok();
        assert!(sandbox.path("link").is_symlink() && sandbox.read("published") != "stale");
        write("pipe").exits(2).says("not a regular file");
        assert!(sandbox.path("pipe").metadata().unwrap().file_type().is_fifo());
    }
    sandbox.tacita(["memory", "export", "--out", "published"]).exits(2).says("--yes");
}

#[test]
fn a_command_line_that_does_not_parse_still_gives_json() {
    let sandbox = Sandbox::empty();
    let refusal = sandbox.tacita(["memory", "recall", "a", "-k", "0", "--json"]).exits(2).json();
    assert_eq!(refusal["error"]["kind"], "usage");
    let refusal = sandbox.tacita(["--json", "audit", "export"]).exits(2).json();
    assert!(refusal["error"]["message"].as_str().unwrap().ends_with("--out <FILE>"));
    assert_eq!(sandbox.tacita(["run", "--bad", "--", "ls", "--json"]).exits(2).stdout, "");
    sandbox.tacita(["status", "--help", "--json"]).ok().hides("\"error\"");
}

#[test]
fn a_choice_from_a_list_takes_any_letter_case() {
    let sandbox = Sandbox::new();
    sandbox.tacita(["connect", "Claude-Code", "--no-proxy"]).ok().says("Claude Code");
    sandbox.tacita(["completions", "Bash"]).ok();
}

#[test]
fn a_relative_remote_outlasts_the_folder_that_it_was_typed_in() {
    let sandbox = Sandbox::new();
    sandbox.bash("mkdir old && cd old && tacita remote add usb ../backup && tacita sync").ok();
    fs::rename(sandbox.path("old"), sandbox.path("new")).unwrap();
    sandbox.tacita(["sync", "usb"]).ok();

    // Nor does a folder that happens to have its name stand in for it.
    sandbox.bash("mkdir usb && tacita recovery kit --out kit && tacita sync").ok();
    sandbox.tacita(["recovery", "drill", "--kit", "kit", "--remote", "usb"]).ok();
}

#[test]
fn an_import_tells_of_dropped_tags_and_a_batch_reads_utf_16() {
    let sandbox = Sandbox::new();
    let cards = [("alpha", ["a", "b", "c", "d"]), ("beta", ["a", "b", "c", "A"])]
        .map(|(text, tags)| json!({ "text": text, "tags": tags }).to_string());
    let imported = sandbox.pipe(["memory", "import", "-", "--json"], cards.join("\n")).ok();
    assert_eq!(imported.says("1 card had over 3 tags").json()["lost_tags"], 1);

    let questions = "{\"query\": \"alpha\"}\n{\"query\": \"beta\"}\n";
    let batch = ["memory", "recall", "--batch"];
    let clean = sandbox.pipe(batch, questions).ok().says("beta").stdout;
    assert_eq!(sandbox.pipe(batch, from_powershell(questions)).ok().stdout, clean);
}

#[test]
fn a_named_baseline_is_written_even_with_no_findings() {
    let sandbox = Sandbox::empty();
    sandbox.tacita(["scan", "--write-baseline", "--baseline", "accepted"]).ok();
    sandbox.tacita(["scan", "--baseline", "accepted"]).ok();
}
