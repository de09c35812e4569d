//! BIP-39 seed phrases and SLIP-39 shares.

use std::iter::successors;
use std::ops::Range;
use std::sync::LazyLock;

use bip39::{Language, Mnemonic};
use zeroize::Zeroizing;

use super::alphabet::{Alphabet, DIGITS, LETTERS};
use super::language::contains;
use super::probe::{Candidate, Grip, Pass, Probe};
use crate::Form;

/// The 1,024 words of SLIP-39, one a line, by SatoshiLabs under the MIT licence in `slip39.LICENSE`.
pub const SLIP39_WORDS: &str = include_str!("slip39.txt");

const LENGTHS: [usize; 5] = [24, 21, 18, 15, 12];
const FEWEST_WORDS: usize = 12;
const LONGEST_SHARE: usize = 33;
/// The longest share, and a few words of the sentence around it that happen to be on a list.
const MOST_WORDS: usize = 39;
const LONGEST_WORD: usize = 8;
const LETTER: Alphabet = LETTERS.without("0123456789");
/// What may part two words: spaces, quotes, commas, numbering and the bars of a table.
const GAP: Alphabet = DIGITS.and(" \t\r\n,\"'.)|-");
const LONGEST_GAP: usize = 19;
const LABELS: [&str; 5] = ["mnemonic", "seed", "phrase", "recovery", "wallet"];

/// One bit for the hash of each word on either list, to pass over other words quickly.
static FILTER: LazyLock<Vec<u64>> = LazyLock::new(|| {
    let mut filter = vec![0; 1 << 11];
    let words = Language::English.word_list().iter().copied().chain(SLIP39_WORDS.lines());
    for hash in words.map(|word| hash(word.as_bytes(), word.len())) {
        filter[hash / 64] |= 1 << (hash % 64);
    }
    filter
});

static SHARE_WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| SLIP39_WORDS.lines().collect());

pub(super) fn find(pass: &mut Pass<'_>, from: usize) -> usize {
    let text = pass.text;
    let mut done = from;
    for word in &pass.leads.words {
        let word = without_escape(text, word.clone());
        if word.start >= done && may_be_listed(text, &word) && is_in_long_chain(text, done, &word) {
            done = read_chains(pass, done, word.start);
        }
    }
    // The last words may yet grow into a phrase.
    let gap = text.iter().rev().take(LONGEST_GAP).take_while(|&&byte| GAP.has(byte)).count();
    match text
        .len()
        .checked_sub(gap + 1)
        .filter(|&last| LETTER.has(text[last]))
        .and_then(|last| word_near(text, last))
    {
        Some(word) if word.start >= done => read_chains(pass, done, word.start),
        _ => text.len(),
    };
    text.len()
}

/// The word at `at`, or else the one after the gap there.
fn word_near(text: &[u8], at: usize) -> Option<Range<usize>> {
    let is_letter = |byte: &&u8| LETTER.has(**byte);
    let inside =
        at + text[at..].iter().take(LONGEST_GAP).take_while(|&&byte| GAP.has(byte)).count();
    let start =
        inside - text[..inside].iter().rev().take(LONGEST_WORD + 1).take_while(is_letter).count();
    let end = inside + text[inside..].iter().take(LONGEST_WORD + 1).take_while(is_letter).count();
    Some(without_escape(text, start..end)).filter(|word| (1..=LONGEST_WORD).contains(&word.len()))
}

/// The `n` of `\n` is no part of the word.
fn without_escape(text: &[u8], word: Range<usize>) -> Range<usize> {
    word.start + usize::from(text[..word.start].ends_with(b"\\"))..word.end
}

/// The starts of the listed words that lead up to the one at `start`, nearest first, back to `floor`.
fn listed_before(text: &[u8], floor: usize, start: usize) -> impl Iterator<Item = usize> {
    let previous = move |&at: &usize| {
        let gap = text[floor..at].iter().rev().take(LONGEST_GAP).take_while(|&&byte| GAP.has(byte));
        let gap = gap.count();
        let last = (at - gap).checked_sub(1).filter(|&last| gap > 0 && LETTER.has(text[last]))?;
        let word = word_near(text, last)?;
        (word.start >= floor && may_be_listed(text, &word)).then_some(word.start)
    };
    successors(Some(start), previous).skip(1)
}

/// Prose is full of listed words, but has few in a row. Counting them is much cheaper than examining them.
fn is_in_long_chain(text: &[u8], floor: usize, word: &Range<usize>) -> bool {
    let next = |&end: &usize| {
        let word = word_near(text, end)?;
        (word.start > end && may_be_listed(text, &word)).then_some(word.end)
    };
    let mut chain = successors(Some(word.end), next).chain(listed_before(text, floor, word.start));
    chain.nth(FEWEST_WORDS - 1).is_some()
}

/// Examines the listed words around the one at `start`, back to `floor`, and returns their end.
fn read_chains(pass: &mut Pass<'_>, floor: usize, start: usize) -> usize {
    let mut at = listed_before(pass.text, floor, start).last().unwrap_or(start);
    while at <= start {
        at = pass.examine(at, |probe| examine(probe, at));
    }
    at.min(pass.text.len())
}

/// Examines the chain of listed words that starts at `start`, and returns where the next may.
fn examine(probe: &mut Probe<'_>, start: usize) -> usize {
    probe.claim(start, Grip::Loose);
    let mut words: Vec<Range<usize>> = Vec::new();
    let mut at = start;
    while words.len() < MOST_WORDS {
        let end = probe.run(at, &LETTER, LONGEST_WORD + 1);
        if !may_be_listed(probe.slice(at..end), &(0..end - at)) {
            if words.is_empty() {
                probe.release();
                return probe.run(end, &GAP, LONGEST_GAP).max(at + 1);
            }
            break;
        }
        words.push(at..end);
        let line_end =
            (end..end + LONGEST_GAP).find(|&at| probe.at(at) == b'\n' || !GAP.has(probe.at(at)));
        if let Some(line_end) = line_end.filter(|&at| probe.at(at) == b'\n')
            && !continues_on_next_line(probe, &words)
        {
            at = line_end + 1;
            break;
        }
        at = probe.run(end, &GAP, LONGEST_GAP);
    }
    if words.len() >= 4 {
        probe.tighten();
    }
    if let Some(phrase) = phrase(probe, &words).or_else(|| share(probe, &words)) {
        let span = phrase[0].start..phrase[phrase.len() - 1].end;
        let value = Zeroizing::new(spell(probe, phrase).as_bytes().to_vec());
        let form =
            if probe.slice(span.clone()) == &value[..] { Form::Plain } else { Form::Wrapped };
        probe.report(Candidate { span, kind: "seed_phrase".into(), value, form, strong: true });
    }
    at
}

/// Many a line ends in a listed word or two, and must not wait for the next.
fn continues_on_next_line(probe: &Probe<'_>, words: &[Range<usize>]) -> bool {
    let lead = probe.line_behind(words[0].start, 16);
    let is_numbered = matches!(lead.trim_ascii(), b"1." | b"1)" | b"1" | b"01.");
    let is_quoted = matches!(lead.trim_ascii(), b"\"" | b"'");
    let is_list = GAP.spells(lead) && (is_numbered || is_labelled(probe, words[0].start));
    let is_whole_share = || share(probe, words).is_some_and(|share| share.len() >= LONGEST_SHARE);
    (words.len() >= 3 || is_list || is_quoted) && !is_valid(probe, words) && !is_whole_share()
}

/// The part of a chain that is a phrase. Where several parts would pass, it covers them all.
fn phrase<'a>(probe: &Probe<'_>, words: &'a [Range<usize>]) -> Option<&'a [Range<usize>]> {
    if !(FEWEST_WORDS..MOST_WORDS).contains(&words.len()) || is_word_list(probe, words) {
        return None;
    }
    let windows = LENGTHS.iter().filter(|&&length| length + 4 >= words.len());
    let valid = windows
        .flat_map(|&length| (length..=words.len()).map(move |end| end - length..end))
        .filter(|window| is_valid(probe, &words[window.clone()]))
        .reduce(|all, window| all.start.min(window.start)..all.end.max(window.end));
    // A mistyped phrase gives the real one away, but without its checksum it needs a label.
    let is_mistyped = LENGTHS.contains(&words.len()) && is_labelled(probe, words[0].start);
    if is_mistyped { Some(words) } else { valid.map(|window| &words[window]) }
}

/// The part of a chain that is a share, or much of one. That list has none of the words that join a sentence, so no
/// checksum is needed.
fn share<'a>(probe: &Probe<'_>, words: &'a [Range<usize>]) -> Option<&'a [Range<usize>]> {
    if words.len() < FEWEST_WORDS {
        return None;
    }
    let is_foreign = |word: &Range<usize>| {
        let letters = || probe.slice(word.clone()).iter().map(u8::to_ascii_lowercase);
        SHARE_WORDS.binary_search_by(|listed| listed.bytes().cmp(letters())).is_err()
    };
    let first = words.windows(FEWEST_WORDS).position(|run| !run.iter().any(is_foreign))?;
    let share = &words[first..=words.iter().rposition(|word| !is_foreign(word))?];
    (!is_word_list(probe, share)).then_some(share)
}

/// Whether the words are in alphabetical order, or repeat as in a stand-in.
fn is_word_list(probe: &Probe<'_>, words: &[Range<usize>]) -> bool {
    let word = |at: usize| probe.slice(words[at].clone());
    let rises = (1..words.len()).filter(|&at| word(at - 1) <= word(at)).count();
    let repeats =
        (1..words.len()).filter(|&at| (0..at).any(|earlier| word(earlier) == word(at))).count();
    rises + 2 >= words.len() || repeats * 3 > words.len()
}

fn is_labelled(probe: &Probe<'_>, start: usize) -> bool {
    LABELS.iter().any(|label| contains(probe.behind(start, 48), label))
}

fn is_valid(probe: &Probe<'_>, words: &[Range<usize>]) -> bool {
    LENGTHS.contains(&words.len())
        && Mnemonic::parse_in_normalized(Language::English, &spell(probe, words)).is_ok()
}

fn spell(probe: &Probe<'_>, words: &[Range<usize>]) -> Zeroizing<String> {
    let mut phrase = Zeroizing::new(String::with_capacity(words.len() * (LONGEST_WORD + 1)));
    for word in words {
        phrase.extend(
            probe.slice(word.clone()).iter().map(|letter| char::from(letter.to_ascii_lowercase())),
        );
        phrase.push(' ');
    }
    phrase.pop();
    phrase
}

/// Wrong for about one other word in 50.
fn may_be_listed(text: &[u8], word: &Range<usize>) -> bool {
    (3..=LONGEST_WORD).contains(&word.len()) && {
        let hash = hash(&text[word.start..], word.len());
        FILTER[hash / 64] >> (hash % 64) & 1 == 1
    }
}

/// Of the first `len` letters of `text`, in any case. Loading eight and dropping some spares a loop.
fn hash(text: &[u8], len: usize) -> usize {
    let pad = || std::array::from_fn(|at| text.get(at).copied().unwrap_or(0));
    let letters = u64::from_le_bytes(text.first_chunk().copied().unwrap_or_else(pad));
    let packed = letters & 0x1f1f_1f1f_1f1f_1f1f >> (8 * (LONGEST_WORD - len));
    (packed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 47) as usize
}
