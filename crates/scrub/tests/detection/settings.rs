//! Rules, allowances and the generic rule's switch.

use tacita_scrub::{CustomRule, Detector, DetectorConfig, RuleError, Threshold};

use crate::make;

fn kinds(config: &DetectorConfig, text: &str) -> Vec<String> {
    let detector = Detector::new(config).expect("the settings are valid");
    detector.scan(text.as_bytes()).iter().map(|hit| hit.kind.to_string()).collect()
}

fn with_rule(kind: &str, pattern: &str) -> DetectorConfig {
    DetectorConfig {
        rules: vec![CustomRule { kind: kind.into(), pattern: pattern.into() }],
        ..Default::default()
    }
}

#[test]
fn without_the_generic_rule_prefixes_and_positions_remain() {
    let key = make("alphanumeric:36");
    let text =
        format!("api_key={key}\nnpm_{key}\nredis://:{key}@cache\nAuthorization: Bearer {key}\n");
    assert_eq!(kinds(&DetectorConfig::default(), &text), ["key", "npm", "url_password", "bearer"]);
    assert_eq!(
        kinds(&DetectorConfig { generic: None, ..Default::default() }, &text),
        ["npm", "url_password", "bearer"]
    );
}

#[test]
fn a_higher_threshold_keeps_only_the_more_random() {
    let text =
        format!("password=Winter{}!\nsecret={}\n", make("number:4"), make("alphanumeric:48"));
    assert_eq!(kinds(&DetectorConfig::default(), &text), ["password", "secret"]);
    assert_eq!(
        kinds(&DetectorConfig { generic: Some(Threshold(50)), ..Default::default() }, &text),
        ["secret"]
    );
}

#[test]
fn a_rule_reports_its_group_but_never_a_placeholder() {
    let detector =
        Detector::new(&with_rule("door_code", r"^door (\S+)$")).expect("the rule is valid");
    let hits = detector.scan(b"door 4711\r\ndoor {{SECRET:door_code_0a1b2c3d}}\nback door 1\n");
    assert_eq!(
        hits.iter().map(|hit| (&*hit.kind, hit.span.clone())).collect::<Vec<_>>(),
        [("door_code", 5..9)]
    );
}

#[test]
fn a_rule_reaches_everywhere_in_a_long_line() {
    let text = "filler filler pin-123456 ".repeat(4000);
    assert_eq!(kinds(&with_rule("pin", r"pin-\d+"), &text).len(), 4000);
}

#[test]
fn an_allowance_must_match_the_whole_value() {
    let key = make("alphanumeric:32");
    let text = format!("api_key={key}");
    let allowing =
        |pattern: &str| DetectorConfig { allow: vec![pattern.into()], ..Default::default() };
    assert_eq!(kinds(&allowing(&key[..8]), &text), ["key"]);
    assert!(kinds(&allowing(&format!("{}.*", &key[..8])), &text).is_empty());
    assert!(
        kinds(&DetectorConfig { allow_values: vec![key.into()], ..Default::default() }, &text)
            .is_empty()
    );
}

#[test]
fn bad_settings_are_refused_without_quoting_the_pattern() {
    let refusal = |config| Detector::new(&config).expect_err("the settings are invalid");
    assert_eq!(refusal(with_rule("Door Code", "x")), RuleError::Kind("Door Code".into()));
    assert!(refusal(with_rule("door", "x*")).to_string().ends_with("it matches empty text"));
    let unclosed = refusal(DetectorConfig { allow: vec!["(private".into()], ..Default::default() });
    assert_eq!(unclosed.to_string(), "allowance 1 is not usable: unclosed group");
}
