//! Recovery kits and shares: any file, a share that was retyped badly, and words whose checksum was made to hold.

use std::sync::LazyLock;

use tacita_recovery::slip39::{self, Share};
use tacita_recovery::{Fault, find_seed, read_shares, seed};
use tacita_scrub::SLIP39_WORDS;

use crate::input::{Input, field};

const SECRET: [u8; 32] = [7; 32];

static WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| SLIP39_WORDS.lines().collect());
/// Two of a set in which two are enough.
static PAIR: LazyLock<Vec<Share>> =
    LazyLock::new(|| slip39::split(&SECRET, b"", 2, 2).expect("splits"));

pub(crate) fn check(bytes: &[u8]) {
    let mut input = Input(bytes);
    match input.below(4) {
        0 => drop(read(input.0)),
        1 => retyped(&mut input),
        2 => laid_out(&mut input),
        _ => forged(&mut input),
    }
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let share = |x: u8| field([&[0, 1, 0, 16, 0, 0, 0, x << 4 | 1][..], &[0; 26]].concat());
    vec![
        [&[0], PAIR[0].words().as_bytes()].concat(),
        vec![1, 0, 0, 20, 1, b'x'],
        [vec![2], field("\r\n 1. "), vec![1], field(", ")].concat(),
        [vec![3], share(0), share(1)].concat(),
        [vec![3], field([0; 60])].concat(),
    ]
}

fn read(file: &[u8]) -> Vec<Share> {
    if let Ok(text) = str::from_utf8(file) {
        assert!(find_seed(text).is_none_or(|at| text.is_char_boundary(at)));
    }
    let shares = read_shares(file).unwrap_or_default();
    for words in shares.iter().map(Share::words) {
        assert_eq!(words.parse::<Share>().ok().map(|again| again.words()).as_ref(), Some(&words));
        assert!(find_seed(&words).is_some(), "a share would pass unnoticed");
    }
    shares
}

/// Whatever is done to a share, it never leads to another seed.
fn retyped(input: &mut Input<'_>) {
    let mut shares = read(&input.edit(PAIR[0].words().as_bytes()));
    if shares.iter().any(|share| share.words() != PAIR[0].words()) {
        shares.extend(read(PAIR[1].words().as_bytes()));
        assert!(seed(&shares).ok().is_none_or(|seed| *seed.expose() == SECRET));
    }
}

/// Case, numbering and punctuation make no difference.
fn laid_out(input: &mut Input<'_>) {
    let mut page = String::new();
    for word in PAIR[0].words().split(' ') {
        page.push(' ');
        page.extend(String::from_utf8_lossy(input.field()).chars().filter(|c| !c.is_alphabetic()));
        page += &if input.below(2) == 0 { word.to_owned() } else { word.to_uppercase() };
    }
    let found: Vec<_> = read(page.as_bytes()).iter().map(Share::words).collect();
    assert_eq!(found, [PAIR[0].words()]);
}

/// Any header and value, under a good checksum.
fn forged(input: &mut Input<'_>) {
    let mut shares = Vec::new();
    while !input.is_empty() && shares.len() < 20 {
        let (pairs, _) = input.field().as_chunks();
        let mut indexes: Vec<_> =
            pairs.iter().map(|pair| u16::from_be_bytes(*pair) % 1024).collect();
        if let Some(second) = indexes.get_mut(1) {
            // Each step of the exponent doubles the stretching, up to minutes.
            *second &= !15;
        }
        indexes.extend(checksum(&indexes));
        let words = Vec::from_iter(indexes.iter().map(|at| WORDS[usize::from(*at)])).join(" ");
        read(words.as_bytes());
        match words.parse::<Share>() {
            Ok(share) => {
                assert_eq!(*share.words(), words, "a share has one spelling");
                shares.push(share);
            }
            Err(fault) => assert!(!matches!(fault, Fault::Checksum), "the checksum is not RS1024"),
        }
    }
    let forwards = slip39::combine(&shares, b"").ok();
    shares.reverse();
    assert_eq!(slip39::combine(&shares, b"").ok(), forwards, "the order of shares matters");
}

/// RS1024, as SLIP-39 defines it: the remainder by (x - a)(x - a²)(x - a³) over GF(1024).
fn checksum(indexes: &[u16]) -> [u16; 3] {
    let times = |a: u16, b: u16| {
        (0..10)
            .rev()
            .fold(0, |sum: u16, bit| (sum << 1) ^ ((sum >> 9) * 0x409) ^ ((b >> bit & 1) * a))
    };
    let is_extendable = indexes.get(1).is_some_and(|word| word & 16 != 0);
    let label = if is_extendable { "shamir_extendable" } else { "shamir" };
    let symbols = label.bytes().map(u16::from).chain(indexes.iter().copied()).chain([0; 3]);
    let [a, b, c] = symbols.fold([0, 0, 1], |[top, b, c], symbol| {
        [b ^ times(top, 14), c ^ times(top, 56), symbol ^ times(top, 64)]
    });
    [a, b, c ^ 1]
}
