//! Matches the table of rules at one position.

use std::ops::Range;
use std::sync::LazyLock;

use super::alphabet::{Alphabet, BASE64, LETTERS};
use super::probe::{Candidate, Grip, Probe};
use super::rules::RULES;
use super::shape::{Piece, Rule};
use super::{language, sieve};
use crate::Form;

/// The most letters that may be joined to the front of a token. More are a blob of data.
const LONGEST_JOINED_WORD: usize = 24;
/// After reading this far in vain, nothing inside is tried, which keeps repeated prefixes linear.
const LONGEST_RETRY: usize = 256;
/// A word of this length that fits a rule so far is held back through a pause.
const SHORTEST_SUSPECT: usize = 12;

/// One bit for the hash of each three bytes with which a token can start.
static STARTS: LazyLock<[u64; 1 << 10]> = LazyLock::new(|| {
    let mut starts = [0; 1 << 10];
    for prefix in RULES.iter().flat_map(|rule| rule.prefixes).map(|prefix| prefix.as_bytes()) {
        for third in prefix.get(2).map_or(b'0'..=b'z', |&third| third..=third) {
            let hash = hash([prefix[0], prefix[1], third, 0]);
            starts[hash / 64] |= 1 << (hash % 64);
        }
    }
    starts
});

/// Every prefix with its rule, filed under its first byte.
static SHELVES: LazyLock<Vec<Vec<(&str, &Rule)>>> = LazyLock::new(|| {
    let mut shelves = vec![Vec::new(); 256];
    for rule in RULES {
        rule.prefixes
            .iter()
            .for_each(|prefix| shelves[usize::from(prefix.as_bytes()[0])].push((*prefix, rule)));
    }
    shelves
});

/// The first position in `range` at which `examine` is worth calling.
pub(super) fn next_prefix(text: &[u8], range: Range<usize>) -> Option<usize> {
    let starts = &*STARTS;
    let found = text.get(range.clone())?.array_windows().position(|&four| {
        let hash = hash(four);
        starts[hash / 64] >> (hash % 64) & 1 == 1
    });
    found.map(|offset| range.start + offset)
}

/// Of the first three bytes only. Four are quicker to load.
fn hash(bytes: [u8; 4]) -> usize {
    (u32::from_le_bytes(bytes).wrapping_mul(0x9e37_79b1 << 8) >> 16) as usize
}

/// Reports the token whose prefix is at `at`, if any, and returns where the next may start.
pub(super) fn examine(probe: &mut Probe<'_>, at: usize) -> usize {
    let second = probe.at(at + 1);
    let is_possible = |(prefix, _): &&(&str, _)| prefix.as_bytes()[1] == second;
    let mut next = at + 1;
    for &(prefix, rule) in SHELVES[usize::from(probe.at(at))].iter().filter(is_possible) {
        let Some(start) = start_of(probe, rule, prefix, at) else { continue };
        probe.claim(start, Grip::Loose);
        let mut reader = Reader { probe, at };
        if !reader.text(prefix) {
            continue;
        }
        let body = reader.at;
        if !is_wordlike(prefix) {
            probe.claim(start, Grip::Firm);
        }
        let mut reader = Reader { probe, at: body };
        let fits = rule.body.iter().all(|piece| reader.piece(piece));
        let end = reader.at;
        if end - at >= SHORTEST_SUSPECT {
            probe.tighten();
        }
        if fits && let Some(candidate) = judge(probe, rule, prefix, [start, body, end]) {
            probe.report(candidate);
            return end;
        }
        if end - at > LONGEST_RETRY {
            next = end;
        }
    }
    next
}

/// Where a token with its prefix at `at` would start, unless that is in the middle of something.
fn start_of(probe: &Probe<'_>, rule: &Rule, prefix: &str, at: usize) -> Option<usize> {
    if let Some(lead) = rule.lead {
        let start = probe.run_back(at, lead.alphabet, lead.most);
        return (at - start >= lead.fewest).then_some(start);
    }
    let is_unmistakable = prefix.len() >= 4 && prefix.ends_with(['_', '-']);
    let follows_word =
        || at - probe.run_back(at, &LETTERS, LONGEST_JOINED_WORD) < LONGEST_JOINED_WORD;
    (probe.starts_word(at) || is_unmistakable && follows_word()).then_some(at)
}

/// Whether ordinary words start like this, so that a prompt may end in it.
fn is_wordlike(prefix: &str) -> bool {
    prefix.len() < 4 && !prefix.ends_with(['-', '_'])
}

fn judge(
    probe: &Probe<'_>,
    rule: &Rule,
    prefix: &str,
    [start, body, end]: [usize; 3],
) -> Option<Candidate> {
    let (value, form) = probe.unescape(start..end, &[Form::Json, Form::Url]);
    let is_token = match rule.check {
        Some(check) if check.passes(&value) => true,
        Some(check) if check.is_required() => false,
        _ => {
            let is_cut_short = LETTERS.has(probe.at(end));
            let is_chance =
                LETTERS.spells(prefix.as_bytes()) && is_inside_base64(probe, start, end);
            !is_cut_short
                && sieve::is_dense(&value)
                && !is_chance
                && language::is_token_body(probe.slice(body..end))
        }
    };
    is_token.then(|| Candidate {
        span: start..end,
        kind: rule.kind.into(),
        value,
        form,
        strong: true,
    })
}

/// Any few letters turn up in enough base64, sooner or later just after a `+` or a `/`.
fn is_inside_base64(probe: &Probe<'_>, start: usize, end: usize) -> bool {
    const BLOB: usize = 64;
    let is_joined = |byte| matches!(byte, b'+' | b'/');
    is_joined(probe.before(start)) && start - probe.run_back(start, &BASE64, BLOB) == BLOB
        || is_joined(probe.at(end)) && probe.run(end, &BASE64, BLOB) - end == BLOB
}

/// Reads the pieces of a rule in turn. After a misfit, `at` is as far as it got.
struct Reader<'a, 'b> {
    probe: &'a Probe<'b>,
    at: usize,
}

impl Reader<'_, '_> {
    fn piece(&mut self, piece: &Piece) -> bool {
        match piece {
            Piece::Text(text) => return self.text(text),
            Piece::Run(run) => return self.run(run.alphabet, run.most) >= run.fewest,
            Piece::Fields(separator, alphabet) => {
                while self.probe.at(self.at) == *separator
                    && alphabet.has(self.probe.at(self.at + 1))
                {
                    self.at += 1;
                    self.run(alphabet, usize::MAX);
                }
            }
            Piece::Padding => self.at = self.probe.skip(self.at, b"=", 2),
        }
        true
    }

    fn text(&mut self, text: &str) -> bool {
        text.bytes().all(|expected| self.take(|byte| byte == expected))
    }

    fn run(&mut self, alphabet: &Alphabet, most: usize) -> usize {
        (0..most).take_while(|_| self.take(|byte| alphabet.has(byte))).count()
    }

    fn take(&mut self, fits: impl Fn(u8) -> bool) -> bool {
        let unit = self.probe.unit(self.at);
        let is_taken = fits(unit.byte);
        if is_taken {
            self.at = unit.end;
        }
        is_taken
    }
}
