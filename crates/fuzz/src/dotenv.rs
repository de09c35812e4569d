//! The files that secrets are imported from: `.env` above all, and flat JSON and AWS profiles.

use tacita_vault::import::{self, Format, Variable};
use tacita_vault::{Label, State, to_dotenv};

use crate::input::Input;

pub(crate) fn check(bytes: &[u8]) {
    let mut input = Input(bytes);
    let profile = Some("work".to_owned());
    let formats = [Format::Dotenv, Format::Auto, Format::Json, Format::Aws { profile }];
    let (format, file) = (input.pick(&formats), input.0);
    let read = |file: &[u8]| import::read(file, format.clone()).ok().map(|it| listed(&it));

    let variables = read(file);
    let lines = 1 + file.iter().filter(|byte| b"\r\n".contains(byte)).count();
    for (at, (name, value, line)) in variables.iter().flatten().enumerate() {
        assert!(name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'));
        assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c)));
        assert!(variables.iter().flatten().take(at).all(|(earlier, ..)| earlier != name));
        assert!((1..=lines).contains(line), "line {line} of {lines}");
        import::is_plain_setting(name, value.as_bytes());
    }
    let Some(text) = str::from_utf8(file).ok().filter(|text| !text.contains('\0')) else { return };
    survives_an_export(text);

    // However an editor saves it, it says the same.
    if !text.contains(['\r', '\u{feff}']) {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(read(windows.as_bytes()), variables);
        let wide: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read(&wide), variables);
    }
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    [
        "\0# note\nexport A=one # two\nB='it\\'s\nlong'\n'C' = \"a\\n\\\"\"\nD\nA=\nPORT=80\n",
        "\x01URL=https://example.org/a?b=c\nDEBUG=true\n",
        "\x02{\"A\": \"one\\u00e9\",\n \"B\": 2, \"C\": null, \"D\": true}",
        "\x03[default]\nregion = x\n; note\n[profile work]\naws_access_key_id = a\ns3 =\n  b = c\n",
    ]
    .map(Vec::from)
    .into()
}

fn listed(variables: &[Variable]) -> Vec<(String, String, usize)> {
    let text = |value: &[u8]| String::from_utf8(value.to_vec()).expect("a value is UTF-8");
    variables.iter().map(|it| (it.name.clone(), text(&it.value), it.line)).collect()
}

/// Any value comes back from an export as it was, and leaves the next one alone.
fn survives_an_export(value: &str) {
    let state = State {
        value: Vec::from(value).into(),
        masked: true,
        hosts: Vec::new(),
        placements: Vec::new(),
        ask: false,
        source: None,
    };
    let labels = ["A", "B"].map(|name| name.parse::<Label>().expect("a name"));
    let file = to_dotenv(labels.iter().map(|label| (label, &state))).expect("text is exported");
    let read = listed(&import::dotenv(&file).expect("an export is read"));
    let read: Vec<_> =
        read.iter().map(|(name, value, _)| (name.as_str(), value.as_str())).collect();
    assert_eq!(read, [("A", value), ("B", value)]);
}
