//! `tacita hermes install` and `uninstall`. The tests in `integrations/hermes` run Hermes on the result.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, TACITA, finish};

const CONFIG: &str =
    "# Mine\r\nmodel:\r\n  default: small  # cheap\r\n\r\nplugins:\r\n  enabled: [notes]\r\n";

fn hermes(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    finish(sandbox.command(TACITA).env("HERMES_HOME", "hermes").arg("hermes").args(arguments), "")
}

#[test]
fn the_memory_provider_is_offered_selected_and_given_back() {
    let sandbox = Sandbox::new();
    for config in [CONFIG, "memory:\n  provider: ''\n", "memory:\n  provider: honcho  # mine\n"] {
        sandbox.write("hermes/config.yaml", config);
        hermes(&sandbox, &["install", "--no-proxy", "--yes"]).ok().says("--memory");
        assert!(!sandbox.read("hermes/config.yaml").contains("provider: tacita"));
        for changed in [true, false] {
            let report =
                hermes(&sandbox, &["install", "--memory", "--no-proxy", "--json"]).ok().json();
            assert_eq!((&report["changed"], &report["memory"]), (&json!(changed), &json!(true)));
        }
        assert!(sandbox.read("hermes/config.yaml").contains("provider: tacita"));
        hermes(&sandbox, &["uninstall"]).ok();
        assert_eq!(sandbox.read("hermes/config.yaml"), config);
    }
}

#[test]
fn installing_twice_and_uninstalling_leaves_the_home_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.write("hermes/config.yaml", CONFIG);

    hermes(&sandbox, &["install"]).ok().says("Restart Hermes");
    assert_eq!(
        hermes(&sandbox, &["install", "--no-proxy", "--json"]).ok().json()["changed"],
        false
    );

    assert!(
        sandbox
            .read("hermes/config.yaml")
            .contains("# cheap\r\n\r\nplugins:\r\n  enabled: [notes, tacita]")
    );
    assert!(sandbox.read("hermes/plugins/tacita/__init__.py").contains("def register("));
    let told: Value =
        serde_json::from_str(&sandbox.read("hermes/plugins/tacita/installed.json")).unwrap();
    assert_eq!(
        told,
        json!({"binary": Path::new(TACITA).canonicalize().unwrap(), "home": sandbox.home()})
    );

    hermes(&sandbox, &["uninstall"]).ok().says("Removed");
    hermes(&sandbox, &["uninstall"]).ok().says("not installed");
    assert_eq!(sandbox.read("hermes/config.yaml"), CONFIG);
    assert_eq!(fs::read_dir(sandbox.path("hermes")).unwrap().count(), 1);
}

#[test]
fn a_plugin_that_hermes_installed_is_set_up_and_its_files_are_left_to_hermes() {
    let sandbox = Sandbox::new();
    let doctor = |wanted: &str| {
        finish(sandbox.command(TACITA).env("HERMES_HOME", "hermes").arg("doctor"), "").says(wanted);
    };
    // Hermes's copy differs from Tacita's only in which of the two records it has.
    hermes(&sandbox, &["install", "--no-proxy"]).ok();
    fs::rename(sandbox.path("hermes/plugins"), sandbox.path("plugins")).unwrap();
    hermes(&sandbox, &["uninstall"]).ok();
    fs::rename(sandbox.path("plugins"), sandbox.path("hermes/plugins")).unwrap();
    fs::remove_file(sandbox.path("hermes/plugins/tacita/installed.json")).unwrap();
    sandbox.write("hermes/plugins/tacita/release.json", "{}");
    sandbox.write("hermes/config.yaml", CONFIG);
    doctor("not set up yet");

    for changed in [true, false] {
        let report = hermes(&sandbox, &["install", "--no-proxy", "--json"]).ok().json();
        assert_eq!([&report["changed"], &report["kept_by_hermes"]], [changed, true]);
    }
    doctor("installed and enabled");

    sandbox.write("hermes/plugins/tacita/link.py", "# another release's");
    hermes(&sandbox, &["install", "--no-proxy"]).ok().says("another release");
    sandbox.tacita(["daemon", "stop"]).ok();
    doctor("another release");
    hermes(&sandbox, &["uninstall"]).ok().says("hermes plugins remove tacita");
    assert_eq!(sandbox.read("hermes/config.yaml"), CONFIG);
    assert_eq!(sandbox.read("hermes/plugins/tacita/link.py"), "# another release's");
    assert_eq!(sandbox.read("hermes/plugins/tacita/release.json"), "{}");
}

#[test]
fn the_plugin_goes_to_the_active_profile_even_before_init() {
    let sandbox = Sandbox::empty();
    let root = sandbox.root().join("user/.hermes");
    fs::create_dir_all(root.join("profiles/work")).unwrap();
    fs::write(root.join("active_profile"), "work\n").unwrap();

    sandbox.tacita(["hermes", "install"]).ok().says("tacita init");

    assert!(root.join("profiles/work/plugins/tacita/plugin.yaml").exists());
    assert!(!root.join("plugins").exists());
}

#[test]
fn a_refusal_shows_the_lines_to_add_and_adding_them_is_enough() {
    let sandbox = Sandbox::empty();
    sandbox.write("hermes/config.yaml", "plugins:\n  enabled: &all [notes]\nalso: *all\n");
    hermes(&sandbox, &["install"]).exits(2).says("secrets:\n  tacita:\n    enabled: true");
    assert!(!sandbox.path("hermes/plugins").exists());

    let by_hand = "plugins:\n  enabled: &all [notes, tacita]\nalso: *all\nsecrets: {tacita: {enabled: true}}\n";
    sandbox.write("hermes/config.yaml", by_hand);
    hermes(&sandbox, &["install"]).ok();
    assert_eq!(sandbox.read("hermes/config.yaml"), by_hand);
}

#[test]
fn an_agent_cannot_remove_the_plugin() {
    let sandbox = Sandbox::empty();
    hermes(&sandbox, &["install"]).ok();
    hermes(&sandbox, &["uninstall", "--agent", "hermes"]).exits(3);
    assert!(sandbox.path("hermes/plugins/tacita/plugin.yaml").exists());
}
