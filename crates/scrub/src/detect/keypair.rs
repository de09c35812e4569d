//! Solana key files: 64 numbers, of which the second half is the public key of the first.

use ed25519_dalek::SigningKey;
use zeroize::Zeroizing;

use super::alphabet::{Alphabet, DIGITS};
use super::probe::{Candidate, Grip, Pass, Probe};

const LIST: Alphabet = DIGITS.and(", \t\r\n");
const LONGEST_GAP: usize = 24;

pub(super) fn find(pass: &mut Pass<'_>, from: usize) -> usize {
    let text = pass.text;
    let mut done = from;
    // The last byte is looked at too, because the list there may yet grow.
    for sample in pass.leads.numbers.iter().copied().chain(text.len().checked_sub(1)) {
        if sample < done || !LIST.has(text[sample]) {
            continue;
        }
        let start =
            sample - text[done..sample].iter().rev().take_while(|&&byte| LIST.has(byte)).count();
        if text[..start].ends_with(b"[") {
            pass.examine(start, |probe| examine(probe, start));
        }
        done = sample + text[sample..].iter().take_while(|&&byte| LIST.has(byte)).count();
    }
    text.len()
}

fn examine(probe: &mut Probe<'_>, after_bracket: usize) -> Option<()> {
    let skip_blanks = |probe: &Probe<'_>, at| probe.skip(at, b" \t\r\n", LONGEST_GAP);
    let start = skip_blanks(probe, after_bracket);
    probe.claim(start, Grip::Loose);
    let mut pair = Zeroizing::new([0; 64]);
    let mut end = start;
    for (index, byte) in pair.iter_mut().enumerate() {
        if index == 8 {
            probe.tighten();
        }
        let number = if index == 0 { start } else { skip_blanks(probe, probe.word(end, ",")?) };
        end = probe.run(number, &DIGITS, 4);
        *byte = str::from_utf8(probe.slice(number..end)).ok()?.parse().ok()?;
    }
    let candidate = Candidate::plain("solana_key", start..end, probe.slice(start..end));
    SigningKey::from_keypair_bytes(&pair).ok().map(|_| probe.report(candidate))
}
