//! Prints the detector's spelling table, learnt from the words in folders of source code and prose.
//!
//! `cargo run --release --example spelling -- FOLDER... > crates/scrub/src/detect/spelling.txt`

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::{env, fs, io};

/// The letters, after the mark for either edge of a word.
const SYMBOLS: &[u8; 27] = b"_abcdefghijklmnopqrstuvwxyz";
const EXTENSIONS: [&str; 6] = ["c", "h", "md", "py", "rs", "rst"];
/// A string of letters in fewer files than this may be a piece of random data.
const FEWEST_FILES: u32 = 4;
/// How much evidence a pair of letters needs to outweigh its last letter alone.
const SMOOTHING: f64 = 30.0;

fn main() -> io::Result<()> {
    let mut files_by_word = HashMap::new();
    for folder in env::args_os().skip(1) {
        count_words(Path::new(&folder), &mut files_by_word)?;
    }

    let mut triples = vec![[[0.0; 27]; 27]; 27];
    let mut pairs = [[0.1; 27]; 27];
    for (word, &files) in files_by_word.iter().filter(|(_, files)| **files >= FEWEST_FILES) {
        let weight = f64::from(files).sqrt();
        let (mut first, mut second) = (0, 0);
        for third in word.iter().map(|letter| usize::from(letter - b'a') + 1).chain([0]) {
            triples[first][second][third] += weight;
            pairs[second][third] += weight;
            (first, second) = (second, third);
        }
    }

    for (rows, first) in triples.iter().zip(SYMBOLS) {
        for ((row, fallback), second) in rows.iter().zip(&pairs).zip(SYMBOLS) {
            println!("{}{} {}", char::from(*first), char::from(*second), costs(row, fallback));
        }
    }
    Ok(())
}

/// The bits that each next symbol costs, as one hexadecimal digit each.
fn costs(counts: &[f64; 27], fallback: &[f64; 27]) -> String {
    let (total, fallback_total) = (counts.iter().sum::<f64>(), fallback.iter().sum::<f64>());
    let cost = |(count, fallback): (&f64, &f64)| {
        let chance = (count + SMOOTHING * fallback / fallback_total) / (total + SMOOTHING);
        format!("{:x}", (-chance.log2()).round().min(13.0) as u8)
    };
    counts.iter().zip(fallback).map(cost).collect()
}

fn count_words(folder: &Path, files_by_word: &mut HashMap<Vec<u8>, u32>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            count_words(&path, files_by_word)?;
        } else if path
            .extension()
            .is_some_and(|found| EXTENSIONS.iter().any(|known| found == *known))
        {
            let text = fs::read(&path)?;
            let words: HashSet<_> = text
                .split(|byte| !byte.is_ascii_alphanumeric())
                .filter(|word| word.len() >= 2 && word[0].is_ascii_alphabetic())
                .filter(|word| word[1..].iter().all(u8::is_ascii_lowercase))
                .map(<[u8]>::to_ascii_lowercase)
                .collect();
            for word in words {
                *files_by_word.entry(word).or_default() += 1;
            }
        }
    }
    Ok(())
}
