//! `tacita secret import`, and values that live in other managers.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{Sandbox, TACITA, finish, letters};

#[test]
fn settings_are_injected_but_not_masked() {
    let sandbox = Sandbox::new();
    let value = letters(32);
    sandbox.write(".env", format!("MODE=e\nEMPTY=\nPORT=8080\nexport KEY=\"{value}\" # live\n"));
    let report = sandbox.tacita(["secret", "import", ".env"]).ok().hides(&value).stdout;
    assert!(
        report.lines().any(|line| line.starts_with("MODE") && line.contains("not masked")),
        "{report}"
    );

    let shown = sandbox
        .tacita(["run", "--shell", r#"echo "release ready $MODE $PORT [${EMPTY-unset}] $KEY""#])
        .ok();
    assert_eq!(shown.stdout, "release ready e 8080 [] {{SECRET:KEY}}\n");
}

#[test]
fn changing_a_stored_value_needs_a_yes() {
    let sandbox = Sandbox::new();
    let (old, new) = (sandbox.store("KEY"), letters(32));
    sandbox.write(".env", format!("OTHER={}\nKEY={new}\n", letters(32)));
    sandbox.tacita(["secret", "import", ".env"]).exits(2).says("--yes").says("KEY").hides(&new);
    sandbox.tacita(["secret", "placeholder", "OTHER"]).exits(2);
    assert_eq!(sandbox.value_of("{{SECRET:KEY}}"), old);

    sandbox.tacita(["secret", "import", ".env", "--yes"]).ok();
    assert_eq!(sandbox.value_of("{{SECRET:KEY}}"), new);
    sandbox.tacita(["secret", "import", ".env"]).ok().says("unchanged");
    assert_eq!(sandbox.tacita(["secret", "history", "KEY"]).stdout.lines().count(), 2);
}

#[test]
fn a_file_that_cannot_be_read_stores_nothing() {
    let sandbox = Sandbox::new();
    let value = letters(32);
    let too_many: String = (0..=100_000).map(|number| format!("K{number}=1\n")).collect();
    let files = [
        (format!("A={value}\nB=\"{value}\n"), "line 2"),
        (format!("A={value}\n\n{value} and more\n"), "line 3"),
        (format!("A={value}\nB={}\n", "x".repeat((1 << 20) + 1)), "1 MiB"),
        (format!("A={value}\n{}", "\n".repeat(16 << 20)), "16 MiB"),
        (too_many, "100000"),
    ];
    for (content, cause) in files {
        sandbox.write("broken.env", content);
        sandbox.tacita(["secret", "import", "broken.env"]).exits(2).says(cause).hides(&value);
    }
    sandbox.tacita(["secret", "import", "missing.env"]).exits(2).says("missing.env");
    sandbox.tacita(["secret", "import", "."]).exits(2);
    assert_eq!(sandbox.tacita(["secret", "list", "--json"]).json(), json!({ "secrets": [] }));
}

#[test]
fn json_and_aws_profiles_come_through_a_pipe() {
    let sandbox = Sandbox::new();
    let (token, wanted) = (letters(32), letters(40));
    sandbox.pipe(["secret", "import", "-"], json!({ "TOKEN": token }).to_string()).ok();
    let profiles = format!(
        "[default]\naws_secret_access_key = {}\n[prod]\naws_access_key_id = id\naws_secret_access_key = {wanted}\n",
        letters(40)
    );
    sandbox.pipe(["secret", "import", "-", "--profile", "prod"], profiles).ok();
    assert_eq!(sandbox.value_of("{{SECRET:TOKEN}}"), token);
    assert_eq!(sandbox.value_of("{{SECRET:AWS_SECRET_ACCESS_KEY}}"), wanted);
}

#[test]
fn a_command_is_asked_again_at_each_refresh() {
    let sandbox = Sandbox::new();
    let (first, second) = (letters(32), letters(32));
    sandbox.write("managed", format!("{first}\n"));
    sandbox.tacita(["secret", "set", "KEY", "--from-command", "cat managed"]).ok();
    assert_eq!(sandbox.value_of("{{SECRET:KEY}}"), first);

    sandbox.write("managed", &second);
    assert_eq!(
        sandbox.tacita(["secret", "refresh", "--json"]).ok().json()["secrets"][0]["change"],
        "changed"
    );
    fs::remove_file(sandbox.path("managed")).unwrap();
    sandbox.tacita(["secret", "refresh", "KEY"]).exits(3).says("KEY is as it was");
    assert_eq!(sandbox.value_of("{{SECRET:KEY}}"), second);
}

/// The real `op` needs an account, so a script stands in for `op read --no-newline REFERENCE`.
#[test]
fn references_are_resolved_through_op() {
    let sandbox = Sandbox::new();
    let value = letters(32);
    sandbox.write(".env", "KEY=\"op://work/my api/credential\"\nPORT=80\n");
    let import = || {
        finish(
            sandbox
                .command(TACITA)
                .env("PATH", sandbox.path("bin"))
                .args(["secret", "import", ".env"]),
            "",
        )
    };
    import().exits(3).says("`op`");
    sandbox.tacita(["secret", "placeholder", "PORT"]).exits(2);

    let op = sandbox.write("bin/op", format!("#!/bin/sh\n[ \"$*\" = 'read --no-newline op://work/my api/credential' ] && printf {value}"));
    fs::set_permissions(op, fs::Permissions::from_mode(0o700)).unwrap();
    import().ok();
    assert_eq!(sandbox.value_of("{{SECRET:KEY}}"), value);
}

#[test]
fn doctor_names_files_that_hold_a_rotated_value() {
    let sandbox = Sandbox::new();
    let old = letters(32);
    sandbox.write("app.env", format!("KEY={old}\n"));
    sandbox.tacita(["secret", "import", "app.env"]).ok();
    sandbox.tacita(["doctor"]).ok().hides("app.env");
    let new = sandbox.store("KEY");
    sandbox.tacita(["doctor"]).says("app.env (KEY)").hides(&old);
    sandbox.write("app.env", format!("KEY={new}\n"));
    sandbox.tacita(["doctor"]).ok().hides("app.env");
}
