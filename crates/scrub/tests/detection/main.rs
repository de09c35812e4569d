//! The detector, through its public interface.

mod corpus;
mod forms;
mod settings;
mod streams;
mod values;

use fastrand::Rng;
use tacita_scrub::{Detector, Hit};

use crate::corpus::Score;
use crate::values::Values;

fn make(name: &str) -> String {
    Values(Rng::with_seed(7)).make(name)
}

fn scan(text: impl AsRef<[u8]>) -> Vec<Hit> {
    Detector::default().scan(text.as_ref())
}

fn spans(hits: &[Hit]) -> Vec<std::ops::Range<usize>> {
    hits.iter().map(|hit| hit.span.start as usize..hit.span.end as usize).collect()
}

/// Checks that exactly the `«slots»` of `template` are found.
#[track_caller]
fn assert_exact(template: &str) {
    for seed in 0..4 {
        let file = corpus::fill(template, &mut Values(Rng::with_seed(seed)));
        assert_eq!(spans(&scan(&file.text)), file.secrets, "{}", file.text);
    }
}

#[test]
fn the_corpus_is_found_with_few_false_alarms() {
    let files: Vec<_> = (0..10).flat_map(corpus::generate).collect();
    let score = Score::of(&Detector::default(), &files);
    assert!(score.recall() >= 0.97, "{:#?}", score.missed);
    assert!(score.precision() >= 0.995, "{:#?}", score.false_alarms);
}

#[test]
fn every_rule_finds_its_samples_anywhere() {
    let mut rng = Rng::with_seed(1);
    let surroundings = [
        ("", ""),
        ("use ", ", then"),
        ("\"", "\""),
        (r"one\n", r"\ntwo"),
        ("x%20", "%20y"),
        ("a\x1b[1m", "\x1b[0m"),
    ];
    for (before, after) in surroundings {
        for (kind, token) in Detector::samples(|bound| rng.usize(..bound)) {
            let hits = scan(format!("{before}{token}{after}"));
            let found: Vec<_> =
                hits.iter().map(|hit| (&*hit.kind, hit.span.start, &hit.value[..])).collect();
            assert_eq!(found, [(kind, before.len() as u64, token.as_bytes())], "{before}{token}");
        }
    }
}

#[test]
fn a_wrong_checksum_does_not_hide_a_token() {
    assert_eq!(&*scan(format!("ghp_{}", make("alphanumeric:36")))[0].kind, "github");
}

#[test]
fn a_token_may_be_longer_than_usual() {
    let token = format!("gsk_{}", make("alphanumeric:300"));
    assert_eq!(*scan(&token)[0].value, token.as_bytes());
}

#[test]
fn a_header_keeps_its_scheme_and_its_quote() {
    assert_exact(r#"-H "Authorization: Bearer «alphanumeric:40»""#);
}

#[test]
fn code_is_not_masked_for_its_names() {
    assert_exact("token_budget = 4096\nsecret = load(path)\n");
}

#[test]
fn a_line_from_grep_is_read_like_the_file() {
    assert_exact("app.yaml:3:  TOKEN: «alphanumeric:32»\n");
}

#[test]
fn a_keyword_inside_a_longer_name_means_nothing() {
    assert_exact(r#"authorId = "‹hex:32›""#);
}

#[test]
fn a_token_needs_no_digit() {
    assert_exact(r#"api_token = "«letters:32»""#);
}

#[test]
fn a_key_that_is_cut_short_is_masked_as_far_as_it_goes() {
    let key = make("pem");
    let head = key.lines().take(2).collect::<Vec<_>>().join("\n");
    assert_eq!(*scan(format!("{head}\n$ exit\n"))[0].value, head.as_bytes());
}

#[test]
fn a_key_is_found_behind_line_numbers_and_between_quotes() {
    let key = make("pem");
    let numbered: String =
        key.lines().zip(1..).map(|(line, number)| format!("{number:>6}|{line}\n")).collect();
    let joined: String = key.lines().map(|line| format!("    \"{line}\\n\" +\n")).collect();
    for text in [numbered, joined] {
        let whole =
            text.find("-----").unwrap_or_default()..text.rfind("-----").unwrap_or_default() + 5;
        assert_eq!(spans(&scan(&text)), [whole], "{text}");
    }
}

#[test]
fn a_seed_phrase_is_found_as_a_list() {
    let phrase = make("seed");
    let words: Vec<_> = phrase.split(' ').collect();
    let numbered: String =
        words.iter().zip(1..).map(|(word, number)| format!("{number}. {word}\n")).collect();
    for text in [
        numbered,
        format!("{words:#?}"),
        format!("Seed:\n{}\n", words.join("\n")),
        phrase.to_uppercase(),
    ] {
        let hits = scan(&text);
        assert_eq!(
            hits.iter().map(|hit| &hit.value[..]).collect::<Vec<_>>(),
            [phrase.as_bytes()],
            "{text}"
        );
    }
}

#[test]
fn masked_text_holds_nothing_new() {
    for mut file in (0..4).flat_map(corpus::generate) {
        for hit in scan(&file.text).iter().rev() {
            let placeholder = format!("{{{{SECRET:{}_{}}}}}", hit.kind, make("hex:8"));
            file.text.replace_range(hit.span.start as usize..hit.span.end as usize, &placeholder);
        }
        assert_eq!(scan(&file.text), [], "{}", file.text);
    }
}

#[test]
fn only_random_values_are_strong() {
    assert!(scan(format!("password={}", make("alphanumeric:24")))[0].strong);
    assert!(!scan(format!("password=Winter{}!", make("number:4")))[0].strong);
}

#[test]
fn debug_output_holds_no_value() {
    let token = make("token");
    let (mut search, mut hits) = (Detector::default().search(), Vec::new());
    search.push(format!("{token} {token}").as_bytes(), &mut hits);
    let shown = format!("{search:?} {hits:?}");
    assert!(
        shown.contains("span") && !shown.contains(&token[8..16]) && !shown.contains("value"),
        "{shown}"
    );
}

#[test]
fn generated_code_and_password_hashes_are_left_alone() {
    assert_exact(
        "this._altKey=e?e.altKey:!1,t.mergeTokens=!1!==t.mergeTokens,n=8*!!e.metaKey|8*!!e.ctrlKey\n",
    );
    assert_exact("  propKey = propValue$249;\n--input-token:#‹hex:6›;\n/path?key2=value2#part1\n");
    assert_exact(r#"{"password": "md5$‹letters:8›$‹hex:32›", "ChangeToken": "‹uuid›"}"#);
}

#[test]
fn rarer_ways_to_set_a_value_are_followed() {
    for template in [
        "ENV['API_TOKEN'] ||= '«alphanumeric:32»'\n",
        "public string Password { get; set; } = \"«alphanumeric:16»\";\n",
        "std::string api_key{\"«hex:32»\"}; char password[32] = \"«alphanumeric:16»\";\n",
        "var pass string = \"«alphanumeric:16»\"\nsecret = '''«alphanumeric:24»'''\n",
        "password: &shared «alphanumeric:16»\nDB_PW=«alphanumeric:16»\n",
        "args:\n  - --password\n  - «alphanumeric:20»\n",
        "get(url, auth=(\"admin\", \"«alphanumeric:16»\"))\n",
        "req.Header.Set(\"X-Api-Key\", \"«uuid»\")\n",
        "<meta-data android:name=\"app.API_KEY\" android:value=\"«alphanumeric:32»\"/>\n",
    ] {
        assert_exact(template);
    }
    let number = make("number:2");
    assert_eq!(scan(format!("PASSWORD=Amber.Heron!{number}\n")).len(), 1);
    assert_eq!(scan(format!("The password is harbour{number}.\n")).len(), 1);
    assert_eq!(scan(format!("The password is amber{number}{number}.\n")).len(), 1);
    assert_eq!(
        scan(format!("password: {}\n", ["Amber", "Heron", "Velvet", "Plum"].join("-"))).len(),
        1
    );
    let escaped = scan(format!("<db password=\"Amber&amp;Heron{number}\"/>"));
    assert_eq!(*escaped[0].value, format!("Amber&Heron{number}").as_bytes());
}

#[test]
fn a_temporary_folder_is_no_password() {
    assert_exact("PWD=/tmp/tmp.‹letters:10›\nPWD=/var/folders/‹letters:30›/T\n");
    assert_exact("db_password=/run/‹letters:12›\n");
}

#[test]
fn names_that_only_resemble_credentials_are_left_alone() {
    assert_exact("SPEC CHECKSUMS:\n  FirebaseAuth: ‹hex:40›\ngpg --recv-keys ‹hex:40›\n");
    assert_exact("arn:aws:secretsmanager:eu-west-1:‹number:12›:secret:db-‹letters:6›42\n");
    assert_exact("hashed_password = \"‹hex:32›\"\nrender_pass = \"Lighting‹number:2›\"\n");
    assert_exact("password: sk-ant-api‹number:2›-...\n");
    assert_exact("<key>Digest</key>\n<string>‹base64:32›</string>\n");
    assert_exact("existingSecret: Postgres‹number:2›\npassword: \"#password-input-‹number:1›\"\n");
}

#[test]
fn colour_codes_are_seen_through_in_utf16() {
    let value = make("alphanumeric:24");
    for escape in ["\x1b", r"\u001b"] {
        let text = format!(
            "\u{feff}log {escape}[36mpassword{escape}[0m={escape}[32m{value}{escape}[0m\r\n"
        );
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<_> = text.encode_utf16().flat_map(order).collect();
            let whole = scan(&bytes);
            assert_eq!(*whole[0].value, value.as_bytes());
            assert_eq!(spans(&whole)[0].len(), 2 * value.len() - 1);

            let (mut search, mut hits) = (Detector::default().search(), Vec::new());
            for byte in bytes {
                search.push(&[byte], &mut hits);
            }
            search.finish(&mut hits);
            assert_eq!(spans(&hits), spans(&whole));
        }
    }
}

#[test]
fn a_share_is_found_however_it_is_laid_out_but_the_word_list_is_not() {
    let list = Vec::from_iter(tacita_scrub::SLIP39_WORDS.lines());
    for seed in 0..50 {
        let random = &mut Rng::with_seed(seed);
        let length = if random.bool() { 20 } else { 33 };
        let words = Vec::from_iter((0..length).map(|_| list[random.usize(..list.len())]));
        let rows = Vec::from_iter(words.chunks(6).map(|row| row.join(" "))).join("\r\n");
        let numbered = words.iter().zip(1..).map(|(word, number)| format!("{number}. {word}\n"));
        for text in [words.join(" "), rows.to_uppercase(), numbered.collect()] {
            let hits = scan(format!("Here it is:\n{text}\nIs it right?"));
            let found = Vec::from_iter(hits.iter().map(|hit| &hit.value[..]));
            assert_eq!(found, [words.join(" ").as_bytes()], "seed {seed}");
        }
    }
    assert!(scan(list.join("\n")).is_empty() && scan(list.join(" ")).is_empty());
}
