//! Finding the words in a page that may have been retyped, rewrapped or scanned.
//!
//! No layout is relied on. Any 33 words in a row that pass the 30-bit checksum are a share, whatever stands around them.

use tacita_core::OwnerSeed;
use zeroize::Zeroizing;

use crate::slip39::{self, Share, checksum_holds, words};
use crate::{Fault, Place, RecoveryError};

/// The size in bytes above which a file is refused.
pub const LARGEST_FILE: usize = 64 << 10;

/// The length of a share of 256 bits.
const WORDS: usize = 33;

/// Prose does not have this many listed words close together.
const FEWEST_MEANT: usize = 6;

/// The shares in one file, which for a kit is one.
pub fn read_shares(file: &[u8]) -> Result<Vec<Share>, RecoveryError> {
    if file.len() > LARGEST_FILE {
        return Err(RecoveryError::TooLarge);
    }
    let text = Zeroizing::new(encoding_rs::UTF_8.decode(file).0.into_owned());
    let tokens = tokens(&text);
    let shares: Vec<_> = tokens
        .windows(WORDS)
        .filter_map(|run| Share::from_indexes(&indexes(run).ok()?).ok())
        .collect();
    if shares.is_empty() { Err(diagnose(likeliest_run(&tokens)).into()) } else { Ok(shares) }
}

/// The owner's seed, from a kit or from enough shares.
pub fn seed(shares: &[Share]) -> Result<OwnerSeed, RecoveryError> {
    let secret = slip39::combine(shares, b"")?;
    Ok(OwnerSeed::from_bytes(secret[..].try_into().map_err(|_| RecoveryError::SecretLength)?))
}

/// A run of letters. Numbers and punctuation only part them.
struct Token {
    index: Option<Zeroizing<u16>>,
    line: usize,
}

fn tokens(text: &str) -> Vec<Token> {
    let of_line = |(text, line): (&str, usize)| {
        let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        Vec::from_iter(
            words.map(|word| Token { index: words::index(word).map(Zeroizing::new), line }),
        )
    };
    text.lines().zip(1..).flat_map(of_line).collect()
}

fn indexes(run: &[Token]) -> Result<Zeroizing<Vec<u16>>, Fault> {
    let mut indexes = Zeroizing::new(Vec::with_capacity(run.len()));
    for (at, token) in run.iter().enumerate() {
        indexes.push(**token.index.as_ref().ok_or_else(|| Fault::Unlisted(place(run, at)))?);
    }
    Ok(indexes)
}

/// The stretch in which listed words most outnumber others, with a mistyped word at either end.
fn likeliest_run(tokens: &[Token]) -> &[Token] {
    let (mut best, mut best_score, mut start, mut score) = (0..0, 0, 0, 0);
    for (at, token) in tokens.iter().enumerate() {
        if score <= 0 {
            (start, score) = (at, 0);
        }
        score += if token.index.is_some() { 1 } else { -1 };
        if score > best_score {
            (best, best_score) = (start..at + 1, score);
        }
    }
    if best.len() < FEWEST_MEANT {
        return &[];
    }
    while best.len() < WORDS
        && best.start > 0
        && tokens[best.start - 1].line == tokens[best.start].line
    {
        best.start -= 1;
    }
    while best.len() < WORDS
        && tokens.get(best.end).is_some_and(|next| next.line == tokens[best.end - 1].line)
    {
        best.end += 1;
    }
    &tokens[best]
}

/// Points at a mistake and never mends it, as the standard asks: a guess could pass the checksum and still be wrong.
fn diagnose(run: &[Token]) -> Fault {
    let indexes = match indexes(run) {
        Ok(indexes) if indexes.is_empty() => return Fault::Absent,
        Ok(indexes) if indexes.len() != WORDS => return Fault::Count(indexes.len()),
        Ok(indexes) if checksum_holds(&indexes) => return Fault::Malformed,
        Ok(indexes) => indexes,
        Err(unlisted) => return unlisted,
    };
    let holds_after = |change: &dyn Fn(&mut [u16])| {
        let mut changed = indexes.clone();
        change(&mut changed);
        checksum_holds(&changed)
    };
    let is_swapped = |at: &usize| holds_after(&|words| words.swap(*at, at + 1));
    let is_wrong = |at: &usize| (0..1024).any(|other| holds_after(&|words| words[*at] = other));
    ((0..WORDS - 1).find(is_swapped).map(|at| Fault::Swapped(place(run, at))))
        .or_else(|| (0..WORDS).find(is_wrong).map(|at| Fault::Wrong(place(run, at))))
        .unwrap_or(Fault::Checksum)
}

fn place(run: &[Token], at: usize) -> Place {
    Place { word: at + 1, line: run[at].line }
}
