use super::assignments;
use crate::import::{Format, ImportError, LineFault, read};

const AWS: &str = "\
; two accounts
[default] # the usual one
aws_access_key_id = first-id
AWS_SECRET_ACCESS_KEY=first/secret+=  ; rotated in spring

[profile work]
  region = eu-west-1
  s3 =
    endpoint_url = http://localhost:9000
  aws_access_key_id: second-id
  aws_secret_access_key = \"second-secret\"
  aws_session_token = second-token
  output = json

[profile signed-in]
sso_session = office

[sso-session office]
sso_region = us-east-1
";

fn profile(name: &str) -> Format {
    Format::Aws { profile: Some(name.to_owned()) }
}

#[test]
fn json_scalars_become_text_in_the_order_written() {
    let file =
        "\u{feff} {\r\n\"Z\": \"a\\n\\u00e9\", \"N\": 1.50,\r\n\"B\": true, \"UNSET\": null}";
    assert_eq!(assignments(file, Format::Auto).unwrap(), ["Z=a\né", "N=1.50", "B=true"]);
    let lines: Vec<_> =
        read(file.as_bytes(), Format::Json).unwrap().iter().map(|v| v.line).collect();
    assert_eq!(lines, [2, 2, 3]);
}

#[test]
fn json_that_is_not_a_flat_object_is_refused() {
    for (file, error) in [
        ("{\"A\": 1,\n\"B\": {\"C\": 2}}", LineFault::Nested.at(2)),
        ("{\"A\": [1]}", LineFault::Nested.at(1)),
        ("{\"A\": 1,\n}", LineFault::NotJson.at(2)),
        ("// note\n{}", LineFault::NotJson.at(1)),
        ("{\"two words\": 1}", LineFault::BadName.at(1)),
        ("[\n  {\"A\": 1}\n]", ImportError::NotAnObject),
        (r#"{"type": "service_account", "project_id": "shop"}"#, ImportError::KeyFile),
    ] {
        assert_eq!(assignments(file, Format::Auto), Err(error), "{file}");
    }
    assert!(ImportError::KeyFile.next_step().contains("tacita secret set NAME < FILE"));
}

#[test]
fn an_aws_file_gives_its_default_profile() {
    assert_eq!(
        assignments(AWS, Format::Auto).unwrap(),
        ["AWS_ACCESS_KEY_ID=first-id", "AWS_SECRET_ACCESS_KEY=first/secret+="]
    );
}

#[test]
fn a_named_aws_profile_gives_its_own_settings_and_no_nested_ones() {
    assert_eq!(
        assignments(AWS, profile("work")).unwrap(),
        [
            "AWS_REGION=eu-west-1",
            "AWS_DEFAULT_REGION=eu-west-1",
            "AWS_ACCESS_KEY_ID=second-id",
            "AWS_SECRET_ACCESS_KEY=second-secret",
            "AWS_SESSION_TOKEN=second-token",
        ]
    );
}

#[test]
fn the_only_aws_profile_needs_no_naming() {
    let file = "[ci]\naws_access_key_id=id\naws_secret_access_key=key\n";
    assert_eq!(assignments(file, Format::Auto).unwrap().len(), 2);
}

#[test]
fn an_aws_profile_that_cannot_be_imported_is_explained() {
    let missing = assignments(AWS, profile("home")).unwrap_err();
    assert_eq!(missing.next_step(), "Choose one with --profile: default, signed-in, work.");
    assert_eq!(
        assignments(AWS, profile("signed-in")),
        Err(ImportError::NoAccessKey("signed-in".to_owned()))
    );
    assert_eq!(assignments("[a]\nstray words", Format::Auto), Err(LineFault::NotAwsSetting.at(2)));
    assert_eq!(assignments("region = x", profile("a")), Err(LineFault::NotAwsSetting.at(1)));
}
