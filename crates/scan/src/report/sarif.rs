//! A report as SARIF 2.1.0, for code-scanning services. It has no snippets, which would hold values.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Finding, Report, Skipped};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

impl Report {
    /// The report as a SARIF log of one run.
    pub fn to_sarif(&self) -> Value {
        let kinds: BTreeSet<_> =
            self.findings.iter().map(|finding| finding.kind.as_str()).collect();
        json!({
            "$schema": SCHEMA,
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {
                    "name": "tacita",
                    "version": env!("CARGO_PKG_VERSION"),
                    "rules": Value::from_iter(kinds.into_iter().map(rule)),
                }},
                "invocations": [{
                    "executionSuccessful": true,
                    "toolExecutionNotifications": Value::from_iter(self.skipped.iter().map(notification)),
                }],
                "columnKind": "unicodeCodePoints",
                "results": Value::from_iter(self.findings.iter().map(result)),
            }],
        })
    }
}

fn rule(kind: &str) -> Value {
    json!({
        "id": kind,
        "shortDescription": {"text": format!("Secret in a file: {kind}")},
        "help": {"text": "Revoke the secret, and keep its successor out of the repository."},
        "properties": {"tags": ["security"]},
    })
}

fn result(finding: &Finding) -> Value {
    json!({
        "ruleId": finding.kind,
        "level": "error",
        "message": {"text": format!("Found a secret: {}.", finding.description())},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri(&finding.path)},
            "region": {"startLine": finding.line, "startColumn": finding.column},
        }}],
        "partialFingerprints": {"tacita/v1": finding.fingerprint},
    })
}

fn notification(skipped: &Skipped) -> Value {
    json!({
        "level": "warning",
        "message": {"text": skipped.to_string()},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri(&skipped.path)}}}],
    })
}

fn uri(path: &str) -> String {
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    format!("{scheme}{}", utf8_percent_encode(path.trim_start_matches("./"), ESCAPED_IN_PATHS))
}
