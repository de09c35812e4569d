//! `tacita scan` on the files on disk.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, finish, letters};

pub(crate) fn token() -> String {
    format!("ghp_{}", letters(36))
}

pub(crate) fn scan(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    sandbox.tacita(["scan", "--format", "json"].iter().chain(arguments))
}

/// Each finding as `path:line`.
pub(crate) fn places(ran: &Ran) -> Vec<String> {
    let found =
        listed(ran, "findings", |it| format!("{}:{}", it["path"].as_str().unwrap(), it["line"]));
    assert_eq!(ran.status, i32::from(!found.is_empty()), "{}", ran.stderr);
    found
}

pub(crate) fn skipped(ran: &Ran) -> Vec<String> {
    listed(ran, "skipped", |it| {
        format!("{} {}", it["path"].as_str().unwrap(), it["reason"].as_str().unwrap())
    })
}

fn fingerprints(ran: &Ran) -> Vec<String> {
    listed(ran, "findings", |it| it["fingerprint"].as_str().unwrap().to_owned())
}

fn listed(ran: &Ran, field: &str, show: impl Fn(&Value) -> String) -> Vec<String> {
    ran.json()[field].as_array().unwrap().iter().map(show).collect()
}

#[test]
fn every_format_names_the_place_and_none_holds_the_value() {
    let (sandbox, token) = (Sandbox::empty(), token());
    sandbox.write("app/main.py", format!("import os\nclé = \"{token}\"\n"));
    sandbox.write(&format!("app/{token}.txt"), &token);

    for format in ["text", "json", "sarif"] {
        sandbox
            .tacita(["scan", "--format", format])
            .exits(1)
            .says("app/main.py")
            .hides(&token[4..12]);
    }
    sandbox.tacita(["scan"]).says("app/main.py:2:8: github\n").says("2 findings");
    assert_eq!(places(&scan(&sandbox, &["./app/main.py", "app/main.py"])), ["./app/main.py:2"]);
    assert!(!sandbox.home().exists());
}

#[test]
fn a_clean_folder_passes_and_a_missing_one_is_an_error() {
    let sandbox = Sandbox::empty();
    sandbox.write("notes.txt", "token_budget = 4096\n");
    assert_eq!(sandbox.tacita(["scan", "--json"]).ok().json()["findings"], json!([]));
    sandbox.tacita(["scan", "nowhere"]).exits(2).says("nowhere");
}

#[test]
fn stored_values_are_found_by_name_in_any_form() {
    let sandbox = Sandbox::new();
    let value = sandbox.store("DEPLOY");
    sandbox.write("notes.txt", format!("see {value}\n\n{}\n", hex::encode(&value)));

    let ran = scan(&sandbox, &[]).hides(&value);

    assert_eq!(places(&ran), ["notes.txt:1", "notes.txt:3"]);
    assert_eq!(listed(&ran, "findings", |it| it["name"].to_string()), [r#""DEPLOY""#; 2]);
}

#[test]
fn hidden_files_are_scanned_and_ignored_ones_are_not() {
    let sandbox = Sandbox::empty();
    for name in [".env", "build/out.js", "sub/a.log", "sub/keep.log"] {
        sandbox.write(name, token());
    }
    sandbox.write(".gitignore", "\u{feff}build/\r\n*.log\r\n");
    sandbox.write("sub/.gitignore", "!keep.log\n");

    assert_eq!(
        places(&scan(&sandbox, &[]).says("2 paths that git ignores")),
        [".env:1", "sub/keep.log:1"]
    );
    assert_eq!(places(&scan(&sandbox, &["--no-ignore"])).len(), 4);
    assert_eq!(places(&scan(&sandbox, &["build/out.js"])), ["build/out.js:1"]);
}

#[test]
fn a_file_saved_by_powershell_has_its_finding_on_the_right_line() {
    let sandbox = Sandbox::empty();
    let text = format!("\u{feff}上Ċ\r\n\r\nkey {}\r\n{} # tacita:allow\r\n", token(), token());
    sandbox.write("be.txt", Vec::from_iter(text.encode_utf16().flat_map(u16::to_be_bytes)));
    sandbox.write("le.txt", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    assert_eq!(
        sandbox.tacita(["scan"]).exits(1).stdout,
        "be.txt:3:5: github\nle.txt:3:5: github\n"
    );
}

#[test]
fn a_baseline_accepts_what_is_there_wherever_it_moves_and_nothing_new() {
    let (sandbox, old) =
        (Sandbox::empty(), format!("{}\nDB_PASSWORD=\"{}\"\n", token(), letters(16)));
    sandbox.write("app/settings.py", &old);
    sandbox.tacita(["scan", "--write-baseline"]).ok().says("2 findings");
    sandbox.bash("cd app && tacita scan").ok().says("0 findings, and 2 allowed");

    sandbox
        .write("app/settings.py", format!("MAIL_PASSWORD=\"{}\"\n{}\n{old}", letters(16), token()));
    sandbox.write("copy.py", &old);
    let new = ["app/settings.py:1", "app/settings.py:2", "copy.py:1", "copy.py:2"];
    assert_eq!(places(&scan(&sandbox, &[])), new);

    sandbox.write(".tacita-baseline", "<<<<<<< HEAD\n");
    sandbox.tacita(["scan"]).exits(2).says("line 1 of");
}

#[test]
fn a_fingerprint_is_the_same_everywhere_and_holds_nothing_of_a_short_password() {
    let (here, there, token) = (Sandbox::empty(), Sandbox::new(), token());
    for sandbox in [&here, &there] {
        sandbox.write("a.env", format!("{token}\nURL=postgres://app:{}@db/shop\n", letters(16)));
    }
    let first = fingerprints(&scan(&here, &[]));
    assert_eq!(first.len(), 2);
    assert_eq!(fingerprints(&scan(&there, &[])), first);
}

#[test]
fn a_project_adds_rules_and_allowances() {
    let (sandbox, sample) = (Sandbox::empty(), token());
    sandbox.write("a.txt", format!("{sample}\nbadge 04718253\npassword = \"{}\"\n", letters(24)));
    assert_eq!(places(&scan(&sandbox, &[])), ["a.txt:1", "a.txt:3"]);

    let rule = "[[rules]]\nkind = 'badge'\npattern = 'badge ([0-9]{8})'\n";
    sandbox.write(".tacita.toml", format!("generic = false\nallow = ['{sample}']\n{rule}"));
    assert_eq!(sandbox.tacita(["scan"]).exits(1).stdout, "a.txt:2:7: badge\n");

    sandbox.write(".tacita.toml", format!("\nallow = '{sample}'\n"));
    sandbox.tacita(["scan"]).exits(2).says("line 2 of").hides(&sample);
}

#[test]
fn fixing_ignores_whole_secret_files_and_never_code() {
    let (sandbox, token) = (Sandbox::new(), token());
    for name in ["main.py", ".env.example", "keys/my [1] token"] {
        sandbox.write(name, &token);
    }
    sandbox.write(".env", format!("PORT=80\nGITHUB={token}\n"));
    sandbox.write(".gitignore", "build/\r\n*.o");

    let hint = "tacita secret set NAME < 'keys/my [1] token'";
    sandbox.tacita(["scan", "--fix"]).exits(1).says("tacita secret import .env").says(hint);
    sandbox.tacita(["scan", "--fix", "--no-ignore", "--yes"]).exits(1).hides(&token);

    assert_eq!(
        sandbox.read(".gitignore"),
        "build/\r\n*.o\r\n/.env\r\n/keys/my\\ \\[1]\\ token\r\n"
    );
    assert_eq!(places(&scan(&sandbox, &[])), [".env.example:1", "main.py:1"]);
    assert_eq!(sandbox.value_of("{{SECRET:GITHUB}}"), token);
}

#[test]
fn odd_files_are_scanned_or_reported_and_none_hangs() {
    let sandbox = Sandbox::empty();
    let noise = Vec::from_iter(std::iter::repeat_with(|| fastrand::u8(0x80..)).take(1 << 20));
    sandbox.write("binary", [&noise[..], b"\0", token().as_bytes(), b"\0"].concat());
    sandbox.write("logs.gz", b"\x1f\x8b\x08\0");
    sandbox.write("two\nlines", token());
    sandbox.bash("mkdir sub; mkfifo pipe sub/.gitignore").ok();
    symlink(".", sandbox.path("loop")).unwrap();
    symlink("/dev/zero", sandbox.path(".gitignore")).unwrap();

    let ran = scan(&sandbox, &[]);

    assert_eq!(places(&ran), ["binary:1", "two\nlines:1"]);
    let odd = [
        ".gitignore link",
        "logs.gz archive",
        "loop link",
        "pipe not_a_file",
        "sub/.gitignore not_a_file",
    ];
    assert_eq!(skipped(&ran), odd);
    sandbox.tacita(["scan"]).says("two\\nlines:1:1").says("skipped pipe");
    assert_eq!(skipped(&scan(&sandbox, &["pipe"])), ["pipe not_a_file"]);
}

#[test]
fn columns_are_right_in_a_line_of_many_buffers() {
    let sandbox = Sandbox::empty();
    let mut file = File::create(sandbox.path("line")).unwrap();
    for _ in 0..3 {
        write!(file, "{} {} ", "é".repeat((1 << 19) - 10), token()).unwrap();
    }
    let columns = listed(&scan(&sandbox, &[]), "findings", |it| it["column"].to_string());
    assert_eq!(columns, ["524280", "1048600", "1572920"]);
}

#[test]
#[ignore = "needs user namespaces"]
fn an_unreadable_folder_is_reported() {
    let sandbox = Sandbox::empty();
    sandbox.write("open.txt", token());
    sandbox.write("shut/inside.txt", token());
    fs::set_permissions(sandbox.path("shut"), Permissions::from_mode(0o000)).unwrap();

    // In a user namespace of its own, even root is bound by permissions.
    let ran = sandbox.bash("unshare --user tacita scan --json");
    let named = sandbox.bash("unshare --user tacita scan shut");
    fs::set_permissions(sandbox.path("shut"), Permissions::from_mode(0o700)).unwrap();

    assert_eq!(places(&ran), ["open.txt:1"]);
    assert_eq!(skipped(&ran), ["shut unreadable"]);
    named.exits(2);
}

#[test]
#[ignore = "needs `cargo xtask tools`"]
fn sarif_is_valid_by_its_schema() {
    const VALIDATE: &str = "import json, sys, jsonschema\n\
                            jsonschema.validate(json.load(sys.stdin), json.load(open(sys.argv[1])))";
    let (sandbox, tools) =
        (Sandbox::empty(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/tools"));
    let validate = |sarif: &str| {
        let mut python = sandbox.command(tools.join("hermes/bin/python"));
        finish(python.args(["-c", VALIDATE]).arg(tools.join("sarif-schema.json")), sarif)
    };
    validate(&sandbox.tacita(["scan", "--format", "sarif"]).ok().stdout).ok();

    sandbox.write("a b/é#.txt", format!("\n {}", token()));
    symlink("a b", sandbox.path("link")).unwrap();
    let ran = sandbox.tacita(["scan", ".", "--format", "sarif"]).exits(1);

    validate(&ran.stdout).ok();
    validate(&ran.stdout.replace("\"error\"", "\"grave\"")).exits(1).says("ValidationError");
    assert_eq!(
        ran.json()["runs"][0]["results"][0]["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "a%20b/%C3%A9%23.txt"}, "region": {"startLine": 2, "startColumn": 2}})
    );
}
