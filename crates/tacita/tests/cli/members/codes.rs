//! The code as text, and the request that it seals.

use serde_json::json;
use tacita_api::join::{CodeError, JoinCode, JoinRequest};
use tacita_core::{DeviceSeed, Fingerprint, Role};

use crate::support::Sandbox;

fn code(address: &str) -> JoinCode {
    JoinCode::new(Fingerprint::from_bytes([7; 32]), Role::Agent, 2_000_000_000, address).unwrap()
}

#[test]
fn a_code_survives_a_chat() {
    let mut random = fastrand::Rng::with_seed(1);
    for length in 0..40 {
        let code = code(&"é".repeat(length));
        let text = code.expose();
        let (prefix, rest) = text.split_at(JoinCode::PREFIX.len());
        let mut pasted = format!("\u{feff}Run `tacita enrol {prefix}");
        for letter in rest.chars() {
            let lookalike = match letter {
                '0' if random.bool() => 'O',
                '1' if random.bool() => 'l',
                _ if random.bool() => letter.to_ascii_uppercase(),
                _ => letter,
            };
            pasted.push(lookalike);
            pasted
                .push_str(["\r\n> ", " ", "-", "\u{200b}"].get(random.usize(..60)).unwrap_or(&""));
        }
        assert_eq!(JoinCode::parse(&(pasted + "`, thanks!")).unwrap().expose(), text);
    }
}

#[test]
fn any_slip_of_one_character_is_told_as_a_typo() {
    let text = code("https://tacita.example").expose();
    for at in JoinCode::PREFIX.len()..text.len() {
        let other = if &text[at..=at] == "x" { "y" } else { "x" };
        let (before, after) = (&text[..at], &text[at + 1..]);
        for slipped in
            [format!("{before}{other}{after}"), format!("{before}{after}"), before.into()]
        {
            let error = JoinCode::parse(&slipped).unwrap_err();
            assert!(matches!(error, CodeError::Typo | CodeError::CutShort), "{at}: {error}");
        }
    }
    assert_eq!(JoinCode::parse("hello").unwrap_err(), CodeError::Absent);
}

#[test]
fn no_text_makes_the_parser_panic() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..2_000 {
        let noise: String = (0..random.usize(..200)).map(|_| random.alphanumeric()).collect();
        assert!(JoinCode::parse(&format!("tacita100{noise}")).is_err());
    }
}

/// While the agent is busy, Hermes takes `/tacita setup CODE` for plain text.
#[test]
fn a_code_is_withheld_from_the_model() {
    let (machine, text) = (Sandbox::empty(), code("https://tacita.example").expose());
    let lines = text.as_bytes().chunks(40).map(|line| String::from_utf8_lossy(line).to_uppercase());
    for typed in [text.to_string(), lines.collect::<Vec<_>>().join("\r\n> ")] {
        let message = json!({"role": "user", "content": format!("/tacita setup {typed}")});
        let event =
            json!({"folder": "/", "event": {"request": {"request": {"messages": [message]}}}});
        let answer = machine.pipe(["hermes-plugin", "answer"], event.to_string()).ok();
        let answer = answer.says("withheld a code for joining").stdout.to_lowercase();
        assert!((10..90).all(|at| !answer.contains(&text[at..at + 8])), "{answer}");
    }
}

#[test]
fn a_request_opens_only_whole_and_with_its_own_code() {
    let (keys, own) = (DeviceSeed::random().unwrap().keys(), code("here"));
    let request = JoinRequest { keys: keys.public().clone(), machine: "shed".to_owned() };
    let mut sealed = request.seal(&own).unwrap();
    let opened = JoinRequest::open(&own, &sealed).unwrap();
    assert_eq!(
        (opened.keys.fingerprint(), &*opened.machine),
        (keys.public().fingerprint(), "shed")
    );
    assert!(JoinRequest::open(&code("here"), &sealed).is_err());
    sealed[500] ^= 1;
    assert!(JoinRequest::open(&own, &sealed).is_err());
}
