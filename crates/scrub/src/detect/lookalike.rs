//! Values that sit where a secret would, and are none.

use super::alphabet::{Alphabet, BASE58, DIGITS, HEX, LETTERS, URL};
use super::language::{self, contains, is_one_of, parts};

const IDENTIFIER: Alphabet = LETTERS.and("_");
const PATH: Alphabet = URL.and("./\\:~@");
/// What starts so is a path, however random its folders are, as temporary ones tend to be.
const ROOTS: [&str; 10] = [
    "/Users/",
    "/etc/",
    "/home/",
    "/mnt/",
    "/opt/",
    "/private/",
    "/run/",
    "/srv/",
    "/tmp/",
    "/var/",
];

/// How public keys, digests, ciphertext and the identifiers of well-known services start.
#[rustfmt::skip]
const OPEN_PREFIXES: &[&str] = &[
    "pk_live_", "pk_test_", "pk.eyJ", "phc_", "sb_publishable_", "age1", "xpub", "ypub", "zpub", "tpub", "bc1", "ssh-",
    "ecdsa-", "AAAAB3Nz", "AAAAC3Nz", "AAAAE2Vj", "AAAAGnNr", "AAAAI", "MIIBIjAN", "MIICIjAN", "MIGfMA0", "MFkwEw", "MCowBQ", "-----",
    "LS0tLS1", "sha1-", "sha1=", "sha256", "sha384", "sha512", "SHA256:", "md5:", "md5$", "sha1$", "NACL[", "h1:", "pbkdf2", "scrypt:", "argon2", "bcrypt",
    "SCRAM-", "{SHA", "{SSHA", "{bcrypt}", "{cipher}", "ENC[", "ENC(", "encrypted:", "vault:", "AQICAH", "$ANSIBLE",
    "arn:", "urn:", "npm:", "data:", "msg_", "toolu_", "call_", "cus_", "req_", "evt_", "price_", "prod_", "acct_", "sub_",
    "pi_", "ch_", "tok_", "chatcmpl-",
];

/// Words with which people ask for a value, or say that there is none.
#[rustfmt::skip]
const STAND_IN_WORDS: &[&str] = &[
    "your", "yours", "here", "change", "replace", "insert", "enter", "todo", "fixme", "tbd", "fake", "mock", "foo",
    "foobar", "hidden", "masked", "removed", "invalid", "wrong", "unset", "none", "null", "undefined", "goes", "xxx",
    "xxxx", "xxxxx",
];

#[rustfmt::skip]
const EXTENSIONS: &[&str] = &[
    "asc", "bin", "cfg", "com", "conf", "crt", "css", "csv", "dat", "db", "der", "enc", "env", "gif", "go", "gpg", "gz",
    "html", "ini", "io", "jks", "jpeg", "jpg", "js", "json", "key", "local", "log", "md", "net", "org", "p12", "p8",
    "parquet", "pdf", "pem", "pfx", "php", "png", "pub", "py", "rb", "rs", "sh", "svg", "toml", "ts", "txt", "xml",
    "yaml", "yml", "zip",
];

pub(super) fn is_lookalike(value: &[u8]) -> bool {
    is_open(value)
        || is_version(value)
        || is_pattern(value)
        || is_reference(value)
        || is_location(value)
        || is_stand_in(value)
}

fn is_open(value: &[u8]) -> bool {
    let is_address = value.len() == 42 && value.starts_with(b"0x");
    let is_crypt_hash = matches!(value, [b'$', b'1'..=b'7' | b'a' | b'p' | b's' | b'y', rest @ ..]
        if rest.len() >= 24 && rest.iter().filter(|&&byte| byte == b'$').count() >= 2);
    let is_mysql_hash = value.len() == 41 && value[0] == b'*' && is_hex(&value[1..]);

    let is_sealed = value.len() > 500 && value.starts_with(b"Ag");
    let is_colour =
        matches!(value, [b'#', digits @ ..] if matches!(digits.len(), 6 | 8) && is_hex(digits));
    is_address
        || is_colour
        || is_sealed
        || is_crypt_hash
        || is_mysql_hash
        || OPEN_PREFIXES.iter().any(|prefix| value.starts_with(prefix.as_bytes()))
}

fn is_version(value: &[u8]) -> bool {
    let start = value.iter().take_while(|byte| b"^~<>=v".contains(byte)).count();
    let mut fields = value[start..].split(|&byte| byte == b'.');
    let is_number = |field: &[u8]| !field.is_empty() && DIGITS.spells(field);
    fields.next().is_some_and(is_number) && fields.next().is_some_and(is_number)
}

/// A regular expression, a keyboard shortcut or a CSS selector.
fn is_pattern(value: &[u8]) -> bool {
    if let [b'#', name @ ..] = value
        && name.contains(&b'-')
        && URL.spells(name)
        && !name.iter().any(u8::is_ascii_uppercase)
    {
        return true;
    }
    let marks = [
        "a-z", "[0-9", "0-9]", r"\d", r"\w+", r"\s*", r"\s+", "(?:", "(?=", "(?p<", "ctrl+",
        "shift+", "cmd+",
    ];
    !URL.spells(value) && marks.iter().any(|mark| contains(value, mark))
}

pub(super) fn is_stand_in(value: &[u8]) -> bool {
    let is_elided = ["...", "\u{2026}", "***", "\u{2022}"].iter().any(|mark| contains(value, mark));
    // A short word turns up by chance in a long random value.
    let words = || value.split(|byte| !byte.is_ascii_alphanumeric());
    let asks = words().any(|word| word.len() > 3 && is_one_of(word, STAND_IN_WORDS))
        || parts(value).any(|part| is_one_of(part, STAND_IN_WORDS))
            && language::randomness(value) < 30.0;
    let has_filler_tail =
        words().next_back().is_some_and(|tail| tail.len() >= 12 && language::is_filler(tail));
    is_elided || asks || has_filler_tail || language::is_filler(value)
}

/// A variable, a template or a format string.
fn is_reference(value: &[u8]) -> bool {
    let is_name = |text: &[u8]| IDENTIFIER.spells(text) && language::randomness(text) < 20.0;
    let name_after = |at: usize| {
        &value[at..at + value[at..].iter().take_while(|&&byte| IDENTIFIER.has(byte)).count()]
    };
    let is_whole = match value {
        [b'<', .., b'>']
        | [b'[', .., b']']
        | [b'{', .., b'}']
        | [b'(', .., b')']
        | [b'_', b'_', .., b'_', b'_'] => true,
        [b'%', name @ .., b'%'] | [b'@', name @ .., b'@'] => is_name(name),
        [b'$' | b'@' | b':' | b'&' | b'*' | b'!' | b'%', ..] => {
            let name = name_after(1);
            is_name(name) && value.get(1 + name.len()).is_none_or(|next| b"-.:/[(".contains(next))
        }
        _ => false,
    };
    let has_variable = memchr::memchr_iter(b'$', value).any(|at| {
        let name = name_after(at + 1);
        name.len() >= 4
            && !name.iter().any(u8::is_ascii_lowercase)
            && parts(name).any(language::is_long_word)
    });
    let is_template = [("${", "}"), ("$(", ")"), ("#{", "}"), ("%(", ")"), ("%{", "}")].iter().any(
        |(open, close)| {
            value.starts_with(open.as_bytes()) || contains(value, open) && contains(value, close)
        },
    );
    let has_field = value.split(|&byte| byte == b'{').skip(1).any(|rest| {
        rest.iter().position(|&byte| byte == b'}').is_some_and(|end| is_name(&rest[..end]))
    });
    is_whole
        || has_variable
        || is_template
        || has_field
        || ["{{", "<%", "{%"].iter().any(|open| contains(value, open))
}

/// A URL, a path, a host or a mail address.
fn is_location(value: &[u8]) -> bool {
    let extension =
        value.rsplit(|&byte| byte == b'.').next().filter(|last| last.len() < value.len());
    let has_extension =
        extension.is_some_and(|last| EXTENSIONS.iter().any(|known| known.as_bytes() == last));
    let is_folder = |folder: &&[u8]| {
        parts(folder)
            .next()
            .is_some_and(|word| language::is_long_word(word) && word.len() * 2 > folder.len())
    };
    let folders = || value.split(|byte| b"/\\".contains(byte));
    let is_path =
        folders().count() > 1 && folders().filter(is_folder).count() * 3 >= folders().count();
    let is_rooted = ROOTS.iter().any(|root| value.starts_with(root.as_bytes()));
    contains(value, "://") || PATH.spells(value) && (has_extension || is_path || is_rooted)
}

/// Whether a value without quotes is code.
pub(super) fn is_expression(value: &[u8]) -> bool {
    (starts_with_operand(value) || has_operator_and_field(value)) && !is_decorated(value)
}

/// `Amber.Heron!37`: capitalised words, a sign and a number, which is how no field is written.
fn is_decorated(value: &[u8]) -> bool {
    let is_title = |part: &[u8]| matches!(part, [b'A'..=b'Z', b'a'..=b'z', _, ..]);
    matches!(parts(value).collect::<Vec<_>>()[..],
        [first, b".", second, [b'!' | b'@' | b'#' | b'-' | b'_'], [b'0'..=b'9', _, ..]] if is_title(first) && is_title(second))
}

/// Minified code, such as `e?e.altKey:!1`.
fn has_operator_and_field(value: &[u8]) -> bool {
    let is_field = |text: &[u8]| {
        let words = parts(text).take_while(|part| part[0].is_ascii_alphabetic());
        text.first().is_some_and(u8::is_ascii_lowercase)
            && words.take(2).any(|word| word.len() >= 3 && language::randomness(word) < 2.0)
    };
    value.iter().any(|byte| b"?!|&*".contains(byte))
        && value.split(|&byte| byte == b'.').skip(1).any(is_field)
}

fn starts_with_operand(value: &[u8]) -> bool {
    let operand =
        value.iter().position(|&byte| LETTERS.has(byte)).filter(|&at| at <= 2).unwrap_or(0);
    let length = value[operand..].iter().take_while(|&&byte| IDENTIFIER.has(byte)).count();
    let (head, rest) = value[operand..].split_at(length);
    let is_word = head.len() >= 3 && language::randomness(head) < 12.0;
    let is_shapely = is_word || language::randomness(value) < 30.0;
    match rest {
        [b'(' | b'[' | b'<' | b'{', ..] => is_shapely || matches!(value.last(), Some(b')' | b']')),
        [b'.', next, ..]
        | [b'-', b'>', next, ..]
        | [b'?' | b'!', b'.', next, ..]
        | [b':', b':', next, ..] => (next.is_ascii_alphabetic() || *next == b'_') && is_shapely,
        [b'!' | b'=', b'=', _, ..] => is_word,
        // Bundlers number the names that clash.
        [b'$', number @ ..] if DIGITS.spells(number) && is_word => {
            head[0].is_ascii_lowercase() && parts(head).count() > 1
        }
        [b'=', next, ..] => *next != b'=' && is_word,
        _ => false,
    }
}

/// Hexadecimal, with or without `0x` or the dashes of a UUID.
pub(super) fn is_hex(value: &[u8]) -> bool {
    value
        .strip_prefix(b"0x")
        .unwrap_or(value)
        .iter()
        .all(|&byte| byte == b'-' || HEX.has(byte.to_ascii_lowercase()))
}

/// The address of a Solana account or token.
pub(super) fn is_base58_address(value: &[u8]) -> bool {
    (43..=44).contains(&value.len()) && BASE58.spells(value)
}
