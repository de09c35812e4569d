//! Prints the detector's recall and precision on the generated corpus.
//!
//! `cargo run --release --example corpus [FOLDER]` also writes the files, and `labels.tsv`, to FOLDER.

#[path = "../tests/detection/corpus.rs"]
mod corpus;
#[path = "../tests/detection/values.rs"]
mod values;

use std::path::Path;
use std::{env, fs, io};

use tacita_scrub::Detector;

use crate::corpus::{File, Score};

/// Other seeds than the tests use.
const SEEDS: std::ops::Range<u64> = 1000..1100;

fn main() -> io::Result<()> {
    let files: Vec<_> = SEEDS.flat_map(corpus::generate).collect();
    let score = Score::of(&Detector::default(), &files);
    score.missed.iter().for_each(|line| eprintln!("missed {line}"));
    score.false_alarms.iter().for_each(|line| eprintln!("false alarm {line}"));
    println!(
        "{} files, {} secrets: recall {:.1}%, precision {:.1}%",
        files.len(),
        score.found + score.missed.len(),
        100.0 * score.recall(),
        100.0 * score.precision()
    );
    env::args_os().nth(1).map_or(Ok(()), |folder| write(&files, Path::new(&folder)))
}

fn write(files: &[File], folder: &Path) -> io::Result<()> {
    let mut labels = String::from("path\tline\tstart\tend\n");
    for (number, file) in files.iter().enumerate() {
        let name = format!("{number}/{}", file.path);
        let path = folder.join(&name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, &file.text)?;
        for secret in &file.secrets {
            labels +=
                &format!("{name}\t{}\t{}\t{}\n", file.line(secret.start), secret.start, secret.end);
        }
    }
    fs::write(folder.join("labels.tsv"), labels)
}
