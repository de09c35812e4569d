//! What a name says about its value.

use super::alphabet::{Alphabet, LETTERS, URL};
use super::language::{self, is_one_of};
use super::probe::Probe;
use crate::placeholder::OPEN as OPEN_PLACEHOLDER;

const NAME: Alphabet = URL.and(".");
const ARN: Alphabet = URL.and(":");
const LONGEST: usize = 64;

/// The words that end a credential's name. Longer ones come before those that start them.
#[rustfmt::skip]
const NOUNS: [(&str, Noun); 22] = [
    ("keys", Noun::Key), ("key", Noun::Key), ("tokens", Noun::Token), ("token", Noun::Token),
    ("secrets", Noun::Secret), ("secret", Noun::Secret), ("credentials", Noun::Secret), ("credential", Noun::Secret),
    ("password", Noun::Password), ("passwd", Noun::Password), ("passphrase", Noun::Password),
    ("passcode", Noun::Password), ("pass", Noun::Password), ("pwd", Noun::Password), ("pw", Noun::Password),
    ("authorization", Noun::Auth), ("auth", Noun::Auth), ("bearer", Noun::Scheme), ("basic", Noun::Scheme),
    ("signature", Noun::Signature), ("sig", Noun::Signature), ("ciphertext", Noun::Ciphertext),
];

/// What may follow the noun without changing what it names.
#[rustfmt::skip]
const SUFFIXES: &[&str] = &[
    "b", "backup", "base", "bytes", "current", "data", "default", "dev", "development", "hex", "live", "local", "new",
    "old", "plain", "previous", "primary", "prod", "production", "raw", "sandbox", "secondary", "stage", "staging",
    "str", "string", "test", "text", "v", "val", "value",
];

/// Words before `key` or `token` that make it a credential, whatever its alphabet.
#[rustfmt::skip]
const PRIVATE: &[&str] = &[
    "access", "account", "admin", "aes", "api", "app", "application", "auth", "bearer", "bot", "client", "consumer",
    "crypto", "decryption", "deploy", "deployer", "enc", "encryption", "hmac", "jwt", "licence", "license", "master",
    "oauth", "preshared", "priv", "private", "refresh", "role", "secret", "security", "server", "service", "session",
    "shared", "sign", "signer", "signing", "subscription", "wallet", "webhook", "write",
];

/// Words before `key` or `token` that make it an identifier.
#[rustfmt::skip]
const OPEN: &[&str] = &[
    "bos", "cache", "cancellation", "change", "cls", "composite", "continuation", "continue", "correlation", "cursor", "dedup",
    "dedupe", "deduplication", "encrypted", "eos", "etag", "foreign", "gpg", "hashed", "hot", "idempotence",
    "idempotency", "kms", "lookup", "marker", "mask", "next", "object", "pad", "page", "pagination", "paging",
    "partition", "pgp", "prev", "range", "recv", "request", "resume", "row", "sep", "shard", "site", "socket", "sort", "sync", "trace",
    "translation", "unique", "unk", "verify", "verifying", "wrapped",
];

/// Words before `key` or `token` that name an identifier as often as a credential.
#[rustfmt::skip]
const UNDECIDED: &[&str] = &[
    "artifact", "blob", "bucket", "build", "commit", "content", "entity", "event", "experiment", "file", "flag",
    "group", "hash", "host", "image", "index", "issue", "item", "job", "lock", "map", "message", "meta", "node", "parent", "project",
    "query", "record", "resource", "routing", "state", "task", "version",
];

/// Words before `pass` that make it a step of some work.
#[rustfmt::skip]
const STEPS: &[&str] = &[
    "backward", "compiler", "depth", "final", "first", "forward", "last", "next", "optimization", "render", "second",
    "shader", "shadow", "third",
];

/// Words before `secret` that make its value a digest, or the name of the real thing.
const INDIRECT: &[&str] = &["existing", "hashed", "pull"];

/// Words that, anywhere in a name, say that its value is meant to be seen.
const PUBLIC: &[&str] =
    &["public", "pub", "publishable", "example", "sample", "dummy", "fake", "mock"];
/// Words that only happen to end in a noun.
#[rustfmt::skip]
pub(super) const COINCIDENCES: &[&str] = &[
    "bypass", "compass", "donkey", "hockey", "monkey", "oldpwd", "overpass", "surpass", "turkey", "whiskey",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Noun {
    Password,
    Secret,
    Key,
    Token,
    Auth,
    /// `Bearer` or `Basic`.
    Scheme,
    /// Of a signed URL.
    Signature,
    /// Of an Ethereum keystore.
    Ciphertext,
}

/// How much the words before the noun promise.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Promise {
    /// `key` or `token` alone.
    Vague,
    /// `STRIPE_KEY`.
    Qualified,
    /// `api_key`, `password`.
    Private,
}

pub(super) struct Name {
    pub(super) start: usize,
    pub(super) end: usize,
    pub(super) noun: Noun,
    noun_start: usize,
}

impl Name {
    /// Reads the name around the noun at `at`, if it ends with that noun.
    pub(super) fn read(probe: &Probe<'_>, at: usize) -> Option<Self> {
        let first = probe.at(at).to_ascii_lowercase();
        let (noun_end, noun) = NOUNS
            .iter()
            .filter(|(word, _)| word.as_bytes()[0] == first)
            .find_map(|&(word, noun)| Some((probe.word(at, word)?, noun)))?;
        if probe.at(noun_end).is_ascii_lowercase() || probe.behind(at, 2) == b"{{" {
            return None;
        }
        let end = probe.run(noun_end, &URL, LONGEST);
        let is_suffix = |part: &[u8]| !part[0].is_ascii_alphabetic() || is_one_of(part, SUFFIXES);
        if !language::parts(probe.slice(noun_end..end)).all(is_suffix) {
            return None;
        }
        let start = probe.run_back(at, &NAME, LONGEST);
        let start = (start + 1..=at.min(start + 5))
            .find(|&next| probe.follows_escape(next))
            .unwrap_or(start);
        let is_in_placeholder = probe.behind(start, OPEN_PLACEHOLDER.len()) == OPEN_PLACEHOLDER;
        // As in `"@scope/auth-token": …` and `host/owner/go-password v1…`.
        let is_path = probe.before(start) == b'/'
            && matches!(probe.at(end), b'"' | b' ')
            && probe.behind(start, 2) != b"//"
            && probe.behind(start, 2) != b" /";
        // As in `arn:aws:secretsmanager:…:secret:name`.
        let is_in_arn = probe.before(start) == b':'
            && language::contains(probe.slice(probe.run_back(start, &ARN, 96)..start), "arn:");
        let is_closing_tag = probe.behind(start, 2) == b"</";
        (!is_in_placeholder && !is_path && !is_in_arn && !is_closing_tag).then_some(Self {
            start,
            end,
            noun,
            noun_start: at,
        })
    }

    /// `None` if the name is that of something public.
    pub(super) fn promise(&self, probe: &Probe<'_>) -> Option<Promise> {
        let name = probe.slice(self.start..self.end);
        let words = |text| language::parts(text).filter(|part| part[0].is_ascii_alphabetic());
        let last_segment = name.rsplit(|&byte| byte == b'.').next().unwrap_or(name);
        if words(last_segment).any(|word| is_one_of(word, PUBLIC) || is_one_of(word, COINCIDENCES))
        {
            return None;
        }
        if !matches!(self.noun, Noun::Key | Noun::Token) {
            let qualifier =
                words(probe.slice(self.start..self.noun_start)).last().unwrap_or_default();
            let is_pass = probe.slice(self.noun_start..self.end).eq_ignore_ascii_case(b"pass");
            return match self.noun {
                Noun::Auth => Some(Promise::Qualified),
                Noun::Secret if is_one_of(qualifier, INDIRECT) => None,
                _ if is_one_of(qualifier, &["hashed"])
                    || is_pass && is_one_of(qualifier, STEPS) =>
                {
                    None
                }
                _ => Some(Promise::Private),
            };
        }

        // In prose the qualifier is a word of its own, as in `API key`.
        let is_alone = self.start == self.noun_start && probe.before(self.start) == b' ';
        let from = if is_alone { probe.run_back(self.start - 1, &LETTERS, 16) } else { self.start };
        let qualifier = words(probe.slice(from..self.noun_start)).last().unwrap_or_default();
        // `item.key = …` is code, while `payments.key=…` is a setting.
        let is_field = probe.before(self.noun_start) == b'.' && probe.at(self.end) != b'=';
        let ends_in = |word: &&str| {
            qualifier[qualifier.len().saturating_sub(word.len())..]
                .eq_ignore_ascii_case(word.as_bytes())
        };
        if is_one_of(qualifier, OPEN) || is_one_of(qualifier, PUBLIC) {
            None
        } else if is_one_of(qualifier, PRIVATE)
            || ["api", "access", "secret"].iter().any(ends_in)
            || self.is_parameter(probe)
        {
            Some(Promise::Private)
        } else if is_one_of(qualifier, UNDECIDED)
            || name.iter().any(u8::is_ascii_lowercase)
                && (is_alone || qualifier.is_empty() || is_field)
        {
            Some(Promise::Vague)
        } else {
            Some(Promise::Qualified)
        }
    }

    /// Whether this is a parameter in the query of a URL.
    pub(super) fn is_parameter(&self, probe: &Probe<'_>) -> bool {
        let marks: [&[u8]; 6] = [b"?", b"&", b"&amp;", b"%3F", b"%26", br"\u0026"];
        marks.iter().any(|mark| probe.behind(self.start, 6).ends_with(mark))
            && probe.one_of(self.end, b"=").is_some()
    }

    /// Whether this is a command's option.
    pub(super) fn is_option(&self, probe: &Probe<'_>) -> bool {
        probe.at(self.start) == b'-'
    }
}
