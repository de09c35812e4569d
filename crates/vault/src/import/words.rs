//! The vocabulary of configuration files, and a test for text that a person made up.

/// Values too common in output to mask, whatever their variable is called.
const COMMON: &str = "true false yes no on off null none enabled disabled enable disable always never \
    auto automatic manual default optional required require prefer preferred strict normal standard \
    production development staging testing preview sandbox release stable latest nightly canary \
    prod dev test local remote global public private internal external primary secondary replica \
    master main worker server client backend frontend service gateway cluster standalone docker \
    kubernetes localhost postgres postgresql mysql mariadb sqlite sqlite3 mongodb mongo redis valkey \
    memcached rabbitmq kafka elastic elasticsearch opensearch clickhouse cassandra dynamodb oracle \
    sqlserver mssql database memory filesystem storage session cookie cookies cache queue stream \
    trace debug info notice warn warning error errors critical fatal verbose silent quiet stdout \
    stderr console syslog json pretty simple compact single multiple daily weekly monthly hourly \
    seconds minutes hours days small medium large minimal maximum minimum active inactive readonly \
    secure insecure system native legacy modern classic custom common shared static dynamic random \
    openai anthropic claude gemini google ollama mistral openrouter deepseek amazon azure github \
    gitlab stripe twilio sendgrid mailgun mailpit mailhog smtp starttls discord telegram slack \
    python django laravel rails express spring nodejs ubuntu debian alpine linux windows darwin \
    chrome chromium firefox safari headless english french german spanish admin administrator root \
    user guest example sample password secret changeme unknown undefined bearer basic application \
    project website utf-8 utf8mb4 unicode";

const SECRET_ENDINGS: &str = "password passwords passwd passphrase passcode pass pwd secret secrets \
    token key keys credential credentials creds";
const SECRET_WORDS: &str = "pw psk pin otp totp auth authorization salt pepper seed mnemonic sig \
    signature hmac jwt pat cookie code bearer license licence";

const QUANTITY_WORDS: &str = "max min limit size bytes length count timeout ttl interval delay age \
    duration expiry expires expiration lifetime ms seconds secs port retries rate threshold window \
    tokens budget memory";

/// Words for a thing that leads to a secret or describes it, and is not the secret.
const POINTER_WORDS: &str = "url uri endpoint file filename path dir directory folder algorithm \
    header issuer audience provider method type driver backend domain host region scope scopes";
const LABEL_WORDS: &str = "urls origin origins hosts hostname server address addr base proxy name \
    title user username db database schema table bucket queue namespace prefix model engine env \
    environment stage mode level format encoding charset locale lang language tz timezone zone \
    location version branch tag image theme profile project service app root home editor shell \
    channel connection adapter platform strategy module from email";

const COMPASS: &str = "north south east west central northeast northwest southeast southwest";
const AREAS: &str = "us eu ap sa ca me af il mx cn gov uk europe asia australia africa northamerica \
    southamerica";
const TIME_ZONE_AREAS: &str = "Africa America Asia Atlantic Australia Etc Europe Indian Pacific US";

/// For each letter from `a`, the letters that often follow it in English and in names of software.
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxyz",
    "abeilorsuy",
    "acehiklorstuy",
    "abdegilmorsuvy",
    "abcdefgilmnopqrstuvwxy",
    "aefilorstu",
    "aeghilnorsu",
    "aeimortuy",
    "abcdefgklmnoprstvxz",
    "aeosu",
    "aeinsu",
    "adeilostuy",
    "abeilmopsuy",
    "acdefgiklnostuvy",
    "abcdefgiklmnoprstuvwxy",
    "aehiloprstuy",
    "lu",
    "acdefgiklmnoprstuvy",
    "acehiklmopqstuwy",
    "acehiloprstuwy",
    "abcdefgilmnprst",
    "aeio",
    "aehinors",
    "aceipt",
    "aeimnops",
    "aeiou",
];

const LONGEST_WORD: usize = 20;
/// How many letters and digits of a value may lie outside words, as `gpt`, `4o` and `8080` do.
const MOST_ODD_CHARACTERS: usize = 16;

pub(super) fn is_common_word(text: &str) -> bool {
    lists(COMMON, text)
}

pub(super) fn names_secret(word: &str) -> bool {
    let word = word.trim_end_matches(|c: char| c.is_ascii_digit());
    lists(SECRET_WORDS, word) || SECRET_ENDINGS.split(' ').any(|ending| word.ends_with(ending))
}

pub(super) fn names_quantity(word: &str) -> bool {
    lists(QUANTITY_WORDS, word)
}

pub(super) fn names_label(word: &str) -> bool {
    lists(LABEL_WORDS, word) || lists(POINTER_WORDS, word)
}

pub(super) fn ends_in_pointer(words: &[String]) -> bool {
    words.last().is_some_and(|word| lists(POINTER_WORDS, word))
}

/// A cloud region such as `eu-west-1` or `us-central1`, or a time zone.
pub(super) fn is_region(text: &str) -> bool {
    if let Some((area, _)) = text.split_once('/') {
        return lists(TIME_ZONE_AREAS, area) && reads_as_words(text);
    }
    let numbered = text.trim_end_matches(|c: char| c.is_ascii_digit());
    text.len() - numbered.len() <= 2
        && numbered.trim_end_matches('-').rsplit_once('-').is_some_and(|(areas, direction)| {
            lists(COMPASS, direction) && areas.split('-').all(|area| lists(AREAS, area))
        })
}

/// The lower-case words of a name in any case style.
pub(super) fn of_name(name: &str) -> Vec<String> {
    name.split(|c: char| !c.is_ascii_alphanumeric())
        .flat_map(humps)
        .map(str::to_ascii_lowercase)
        .collect()
}

/// Whether text is made of words, abbreviations and small numbers, with nothing random in it.
pub(super) fn reads_as_words(text: &str) -> bool {
    let mut odd = 0;
    for piece in text.split(|c| " ./\\:@-_?&=#~*+;[]".contains(c)) {
        match odd_characters(piece) {
            Some(count) => odd += count,
            None => return false,
        }
    }
    odd <= MOST_ODD_CHARACTERS
}

/// How many of a piece's characters are not part of a word; `None` if it could be random.
fn odd_characters(piece: &str) -> Option<usize> {
    if !piece.bytes().all(|b| b.is_ascii_alphanumeric()) {
        return None;
    }
    let letters = piece.trim_end_matches(|c: char| c.is_ascii_digit());
    let digits = piece.len() - letters.len();
    // A compound in one case has an unusual pair of letters where its parts meet.
    let in_words = if is_one_case(letters) {
        is_word(letters, (letters.len() / 6).min(2))
    } else {
        humps(letters)
            .all(|hump| hump[1..].bytes().all(|b| b.is_ascii_lowercase()) && is_word(hump, 0))
    };
    if digits <= 2 && letters.len() >= 3 && in_words {
        return Some(digits);
    }
    let number = letters.is_empty() && (digits <= 5 || digits == 8 && piece.starts_with("20"));
    let abbreviation = piece.len() <= 4 || digits == 0 && piece.len() == 5 && is_one_case(piece);
    (number || abbreviation).then_some(piece.len())
}

fn is_word(text: &str, joints: usize) -> bool {
    if !(2..=LONGEST_WORD).contains(&text.len()) {
        return false;
    }
    let word = text.to_ascii_lowercase();
    let usual = |pair: &[u8]| FOLLOWERS[usize::from(pair[0] - b'a')].as_bytes().contains(&pair[1]);
    is_common_word(&word)
        || word.matches(['a', 'e', 'i', 'o', 'u', 'y']).count() * 5 >= word.len()
            && word.bytes().all(|b| b.is_ascii_lowercase())
            && word.as_bytes().windows(2).filter(|pair| !usual(pair)).count() <= joints
}

fn is_one_case(text: &str) -> bool {
    text.bytes().all(|b| b.is_ascii_lowercase()) || text.bytes().all(|b| b.is_ascii_uppercase())
}

/// Splits ASCII `camelCase` before each capital that follows a small letter.
fn humps(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let starts_hump =
            |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
        let end = text.as_bytes().windows(2).position(starts_hump).map_or(text.len(), |at| at + 1);
        let (hump, rest) = text.split_at(end);
        text = rest;
        (!hump.is_empty()).then_some(hump)
    })
}

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}
