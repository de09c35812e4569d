//! Scrubs every string of a JSON value, including those of JSON held inside a string.

use std::ops::Range;
use std::sync::Arc;

use serde::de::IgnoredAny;
use serde_json::{Map, Value};
use tacita_scrub::{Finding, Scrubber, Values};

use super::intact::{self, Intact};

/// Layers of JSON inside strings that are decoded. Each doubles the backslashes, so few ever occur.
const MAX_LAYERS: usize = 8;
/// The longest value that is judged again beside its key.
const MAX_NAMED_VALUE: usize = 1024;

/// Scrubs the strings of one request or result, and keeps what it found for the one receipt.
pub(super) struct Masker {
    scrubber: Scrubber,
    findings: Vec<Finding>,
}

impl Masker {
    pub(super) fn new(scrubber: Scrubber) -> Self {
        Self { scrubber, findings: Vec::new() }
    }

    pub(super) fn into_findings(self) -> Vec<Finding> {
        self.findings
    }

    /// Scrubs `value` in place, and says whether that changed it.
    pub(super) fn value(&mut self, value: &mut Value, intact: Intact) -> bool {
        let before = self.findings.len();
        self.walk(value, intact);
        // A secret given away by its name in one string may stand bare in another.
        if let Some(values) = strong_values(&self.findings[before..]) {
            let mut again = Self::new(Scrubber::new(vec![Arc::new(values)]));
            again.walk(value, intact);
            self.findings.append(&mut again.findings);
        }
        self.findings.len() > before
    }

    /// Scrubs plain text. `None` means that it is unchanged.
    pub(super) fn text(&mut self, text: &str) -> Option<String> {
        let scrubbed = self.scrubber.scrub(text.as_bytes());
        if scrubbed.findings.is_empty() {
            return None;
        }
        self.findings.extend(scrubbed.findings);
        Some(String::from_utf8_lossy(scrubbed.text.as_bytes()).into_owned())
    }

    fn walk(&mut self, value: &mut Value, intact: Intact) {
        match value {
            Value::String(text) if !intact::is_media_url(text) => {
                if let Some(scrubbed) = self.envelope(text) {
                    *text = scrubbed;
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.walk(item, intact)),
            Value::Object(fields) => self.walk_fields(fields, intact),
            _ => {}
        }
    }

    fn walk_fields(&mut self, fields: &mut Map<String, Value>, intact: Intact) {
        let kept = intact.fields_of(fields);
        for (key, mut value) in std::mem::take(fields) {
            if !kept.contains(&key) {
                self.walk(&mut value, intact);
            }
            let mut key = self.text(&key).unwrap_or(key);
            while fields.contains_key(&key) {
                key.push(' '); // two keys came out as one placeholder
            }
            fields.insert(key, value);
        }
    }

    /// Tool results and arguments are JSON that only wraps the text which matters. That text is
    /// scrubbed decoded, so a placeholder names the form that the secret has in the file or output.
    fn envelope(&mut self, text: &str) -> Option<String> {
        let Some(end) = json_end(text) else { return self.content(text, 0) };
        let (json, rest) = text.split_at(end);
        match (self.literals(json, 0), self.content(rest, 0)) {
            (None, None) => None,
            (new_json, new_rest) => Some(
                [new_json.as_deref().unwrap_or(json), new_rest.as_deref().unwrap_or(rest)].concat(),
            ),
        }
    }

    /// Scrubs text as it stands, and then whatever further layers of escapes hide in it.
    fn content(&mut self, text: &str, layer: usize) -> Option<String> {
        let scrubbed = self.text(text);
        let text = scrubbed.as_deref().unwrap_or(text);
        if layer < MAX_LAYERS && text.contains('\\') && json_end(text).is_some() {
            return self.literals(text, layer + 1).or(scrubbed);
        }
        scrubbed
    }

    /// Rewrites only the strings and numbers that hold a secret: every other byte stays.
    fn literals(&mut self, json: &str, layer: usize) -> Option<String> {
        let (mut rewritten, mut copied) = (String::new(), 0);
        let mut key = None;
        for span in literal_spans(json) {
            let literal = &json[span.clone()];
            let is_key = json[span.end..].trim_start().starts_with(':');
            let scrubbed = match serde_json::from_str::<String>(literal) {
                Ok(text) => self
                    .content(&text, layer)
                    .or_else(|| self.named(key.filter(|_| !is_key)?, &text)),
                Err(_) => self.text(literal.trim_matches('"')), // a number, or half a surrogate pair
            };
            key = is_key.then_some(literal);
            if let Some(scrubbed) = scrubbed {
                rewritten.push_str(&json[copied..span.start]);
                rewritten.push_str(&Value::from(scrubbed).to_string());
                copied = span.end;
            }
        }
        (copied > 0).then(|| rewritten + &json[copied..])
    }

    /// Finds a value that only its key gives away, as in `"password": "…"`.
    fn named(&mut self, key: &str, value: &str) -> Option<String> {
        if value.len() > MAX_NAMED_VALUE || value.contains(['\n', '"', '\\']) {
            return None;
        }
        let opening = format!("{key}: \"");
        let scrubbed = self.text(&format!("{opening}{value}\""))?;
        Some(scrubbed.strip_prefix(&opening)?.strip_suffix('"')?.to_owned())
    }
}

fn strong_values(findings: &[Finding]) -> Option<Values> {
    let mut strong = findings
        .iter()
        .filter_map(|found| {
            Some((found.placeholder.label(), found.detected.as_ref().filter(|it| it.strong)?))
        })
        .map(|(label, detected)| (label, detected.value.as_slice()))
        .peekable();
    strong.peek().is_some().then(|| Values::compile(strong))
}

/// Where the JSON object or array that opens `text` ends. Hermes appends hints to some results.
pub(super) fn json_end(text: &str) -> Option<usize> {
    if !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}

/// The strings, with their quotes, and the numbers of a JSON text.
fn literal_spans(json: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = json.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at
            + bytes.get(at..)?.iter().position(|byte| matches!(byte, b'"' | b'-' | b'0'..=b'9'))?;
        at = start + 1;
        if bytes[start] == b'"' {
            while *bytes.get(at)? != b'"' {
                at += if bytes[at] == b'\\' { 2 } else { 1 };
            }
            at += 1;
        } else {
            at += bytes[at..]
                .iter()
                .take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-'))
                .count();
        }
        Some(start..at)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::testing::{random, scrubber};
    use super::*;

    fn scrubbed(secret: &str, mut value: Value) -> Value {
        Masker::new(scrubber(&[("KEY", secret)])).value(&mut value, Intact::MediaAndProtocol);
        value
    }

    #[test]
    fn keys_and_values_are_scrubbed_at_any_depth() {
        let secret = random(30);
        let value = scrubbed(
            &secret,
            json!({"a": [{&secret: [null, format!("x {secret}")], "{{SECRET:KEY}}": 1}]}),
        );
        assert_eq!(
            value,
            json!({"a": [{"{{SECRET:KEY}}": [null, "x {{SECRET:KEY}}"], "{{SECRET:KEY}} ": 1}]})
        );
    }

    #[test]
    fn an_envelope_keeps_every_other_byte() {
        let secret = format!("{}\"\n{}", random(12), random(12));
        let result = format!(
            "{{\"n\":  1.50, \"é\": \"\\u00e9\", \"output\": {}}}\n\n[Hint]",
            json!(secret)
        );
        let expected =
            "{\"n\":  1.50, \"é\": \"\\u00e9\", \"output\": \"{{SECRET:KEY}}\"}\n\n[Hint]";
        assert_eq!(scrubbed(&secret, json!(result)), expected);
    }

    #[test]
    fn json_nested_in_strings_is_scrubbed_and_stays_json() {
        let secret = ["\"", "\\", "/", "\n"].map(|sign| random(3) + sign).concat();
        let nest = |inner: &str| {
            (0..5).fold(json!(inner), |value, _| json!(json!({"in": value}).to_string()))
        };
        let mut value = scrubbed(&secret, nest(&secret));
        for _ in 0..5 {
            value = serde_json::from_str::<Value>(value.as_str().unwrap()).unwrap()["in"].take();
        }
        assert!(value.as_str().unwrap().starts_with("{{SECRET:KEY"), "{value}");
    }

    #[test]
    fn a_secret_number_becomes_a_string() {
        let pin = fastrand::u64(100_000_000_000..999_999_999_999).to_string();
        assert_eq!(
            scrubbed(&pin, json!(format!("{{\"pin\": {pin}}}"))),
            "{\"pin\": \"{{SECRET:KEY}}\"}"
        );
    }

    #[test]
    fn media_and_signed_thinking_are_left_intact() {
        let secret = random(32);
        let request = json!({"extra_headers": {"x-key": secret}, "messages": [
            {"type": "thinking", "thinking": secret, "signature": secret},
            {"type": "redacted_thinking", "data": secret},
            {"type": "reasoning", "encrypted_content": secret},
            {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": secret}},
            {"type": "image_url", "image_url": {"url": format!("data:image/png;base64,{secret}")}},
        ]});
        assert_eq!(scrubbed(&secret, request.clone()), request);
    }

    #[test]
    fn look_alikes_of_media_and_thinking_are_scrubbed() {
        let secret = random(32);
        let request = json!([
            {"type": "thinking", "thinking": secret},
            {"signature": secret},
            {"type": "base64", "media_type": "text/plain", "data": secret},
            format!("data:image/png;base64,AAAA and {secret}"),
            json!({"encrypted_content": secret}).to_string(),
        ]);
        assert!(!scrubbed(&secret, request).to_string().contains(&secret));
    }
}
