//! Secrets behind an encoding.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use tacita_scrub::Form;

use crate::{assert_exact, make, scan};

#[track_caller]
fn assert_one(text: impl AsRef<[u8]>, value: &str, form: Form) {
    let hits = scan(text);
    let found: Vec<_> =
        hits.iter().map(|hit| (String::from_utf8_lossy(&hit.value), hit.form)).collect();
    assert_eq!(found, [(value.into(), form)]);
}

#[test]
fn utf16_is_read_in_both_byte_orders_and_on_the_right_line() {
    let token = make("token");
    let text = format!("\u{feff}# Größe\r\n$value = '{token}'\r\n");
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<_> = text.encode_utf16().flat_map(order).collect();
        assert_one(&bytes, &token, Form::Utf16);
        let span = &scan(&bytes)[0].span;
        assert_eq!(span.end - span.start, 2 * token.len() as u64 - 1);
        assert_eq!(bytes[..span.start as usize].iter().filter(|&&byte| byte == b'\n').count(), 1);
    }
}

#[test]
fn a_nul_between_variables_ends_a_value() {
    assert_exact("API_KEY=«alphanumeric:32»\0HOME=/root\0");
}

#[test]
fn colour_codes_hide_nothing() {
    let token = make("token");
    assert_one(
        format!("\x1b[01;31m\x1b[K{}\x1b[m\x1b[K{}\n", &token[..3], &token[3..]),
        &token,
        Form::Wrapped,
    );
    assert_exact("\x1b[34;1m\"api_key\"\x1b[0m: \x1b[32m\"«alphanumeric:32»\"\x1b[0m");
}

#[test]
fn base64_is_opened_at_every_offset_and_wrapped() {
    let token = make("token");
    for lead in ["", " ", "x ", "the service reads its settings from this file, and this is one: "]
    {
        let plain = format!("{lead}{token}\n");
        let encoded = STANDARD.encode(&plain);
        let wrapped: Vec<_> = encoded.as_bytes().chunks(76).collect();
        assert_one(&encoded, &token, Form::Base64);
        assert_one(wrapped.join(&b"\r\n"[..]), &token, Form::Base64);
        assert_one(format!("blob={}&", URL_SAFE_NO_PAD.encode(&plain)), &token, Form::Base64);
    }
}

#[test]
fn a_key_in_base64_is_covered_whole() {
    let key = make("pem");
    let encoded = STANDARD.encode(&key);
    let hits = scan(format!("client-key-data: {encoded}\n"));
    assert_eq!(
        (hits[0].span.end - hits[0].span.start, &hits[0].value[..]),
        (encoded.len() as u64, key.as_bytes())
    );
}

#[test]
fn escapes_are_undone_in_the_value() {
    let (left, right) = (make("alphanumeric:12"), make("hex:12"));
    assert_one(
        format!(r#"{{"secret": "{left}\/{right}"}}"#),
        &format!("{left}/{right}"),
        Form::Json,
    );
    assert_one(
        format!(r#"{{"password": "{left}\"{right}"}}"#),
        &format!("{left}\"{right}"),
        Form::Json,
    );
    assert_one(
        format!("amqp://app:{left}%40{right}@queue/"),
        &format!("{left}@{right}"),
        Form::Url,
    );
    assert_one(
        format!("<password>{left}&amp;{right}</password>"),
        &format!("{left}&{right}"),
        Form::Html,
    );
    assert_one(format!("PASSWORD={left}%40{right}"), &format!("{left}%40{right}"), Form::Plain);
}
