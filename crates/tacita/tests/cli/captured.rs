//! Detected values: capture, the owner's decisions, and the detector's settings.

use crate::support::{Sandbox, letters};

/// Digits break up the letters: among thousands of tokens, one would otherwise read as words and pass.
fn token() -> String {
    let groups = (0..5).map(|_| format!("{}{}", letters(3), fastrand::u8(..10)));
    format!("glpat-{}", String::from_iter(groups))
}

fn capture(sandbox: &Sandbox, text: &str) -> String {
    sandbox.pipe(["scrub", "--capture"], text).ok().stdout
}

#[test]
fn a_captured_value_resolves_for_the_agent_that_met_it_alone() {
    let (sandbox, token) = (Sandbox::new(), token());
    let placeholder = sandbox.scrub(&token);
    let usage = format!("printf %s {placeholder} > received");
    sandbox.tacita(["run", "--shell", &usage]).exits(2);

    assert_eq!(
        sandbox.pipe(["--agent", "bot", "scrub", "--capture"], &token).ok().stdout,
        placeholder
    );
    sandbox.tacita(["daemon", "stop"]).ok();
    sandbox.tacita(["--agent", "other", "run", "--shell", &usage]).exits(2);
    sandbox.tacita(["--agent", "bot", "run", "--shell", &usage]).ok();
    assert_eq!(sandbox.read("received"), token);

    sandbox.tacita(["--agent", "bot", "run", "--shell", "env > variables"]).ok();
    assert!(!sandbox.read("variables").contains(&token));
    assert_ne!(Sandbox::new().scrub(&token), placeholder, "the hash is keyed by the home");
}

#[test]
fn the_owner_names_drops_and_allows() {
    let sandbox = Sandbox::new();
    let tokens = [token(), token(), token()];
    let [named, dropped, allowed] = tokens.each_ref().map(|token| capture(&sandbox, token));
    assert_eq!(
        sandbox.tacita(["captured", "list"]).ok().hides(&tokens[0]).stdout.lines().count(),
        3
    );

    sandbox.tacita(["captured", "name", &named, "GITLAB"]).ok();
    sandbox.tacita(["captured", "drop", &dropped]).ok();
    sandbox.tacita(["captured", "allow", &allowed]).ok();
    sandbox.tacita(["daemon", "stop"]).ok();

    assert_eq!(
        sandbox.scrub(&tokens.join(" ")),
        format!("{{{{SECRET:GITLAB}}}} {dropped} {}", tokens[2])
    );
    assert_eq!(sandbox.value_of(&named), tokens[0]);
    sandbox.tacita(["run", "--shell", &format!("echo {dropped}")]).exits(2);
}

#[test]
fn outside_text_cannot_fill_the_vault() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        let flood: String = (0..1500).map(|_| token() + "\n").collect();
        assert_eq!(capture(&sandbox, &flood).lines().find(|line| line.contains("glpat-")), None);
    }
    assert_eq!(sandbox.tacita(["status", "--json"]).json()["captured"], 1000);
    sandbox.tacita(["doctor"]).says("captured drop --all");
    sandbox.tacita(["captured", "drop", "--all"]).ok().says("1000");
}

#[test]
fn a_weak_capture_is_masked_only_where_it_was_found_or_given() {
    let sandbox = Sandbox::new();
    let word = format!("Welcome{}", fastrand::u32(2000..2030));
    let scrubbed = capture(&sandbox, &format!("postgres://app:{word}@db.internal/app"));
    let placeholder =
        scrubbed.strip_prefix("postgres://app:").unwrap().strip_suffix("@db.internal/app").unwrap();
    assert_eq!(sandbox.scrub(&format!("{word} to you")), format!("{word} to you"));
    assert_eq!(
        sandbox.tacita(["run", "--shell", &format!("echo {placeholder}")]).ok().stdout.trim(),
        placeholder
    );
}

#[test]
fn detection_follows_the_settings() {
    let sandbox = Sandbox::new();
    let (generic, own, token) =
        (format!("api_token = \"{}\"", letters(32)), format!("acme~{}", letters(12)), token());
    assert_ne!(sandbox.scrub(&generic), generic);
    assert_eq!(sandbox.pipe(["scrub", "--no-detect"], &token).ok().stdout, token);

    sandbox.tacita(["config", "set", "detect_generic", "off"]).ok();
    sandbox.tacita(["config", "set", "detect_rules", "acme=acme~[0-9A-Za-z]{12}"]).ok();
    sandbox.tacita(["config", "set", "detect_allow", "glpat-.*"]).ok();
    sandbox.tacita(["config", "set", "detect_rules", "acme=("]).exits(2);
    assert_eq!(sandbox.scrub(&format!("{generic} {token}")), format!("{generic} {token}"));
    assert!(sandbox.scrub(&own).starts_with("{{SECRET:acme_"));
}

#[test]
fn before_init_scrub_masks_by_shape() {
    let (sandbox, token) = (Sandbox::empty(), token());
    let scrubbed = sandbox.scrub(&format!("use {token}\n"));
    assert!(scrubbed.starts_with("use {{SECRET:"), "{scrubbed}");
    assert_eq!(sandbox.scrub(&format!("use {token}\n")), scrubbed);
    assert!(!sandbox.home().exists());
}
