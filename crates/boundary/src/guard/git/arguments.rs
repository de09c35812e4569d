//! A git command line, split into what the guard needs.

use std::path::PathBuf;

use crate::guard::scope::{Scope, resolve};
use crate::shell::Word;

/// Long options whose value may be the next word.
const VALUED: &[&str] = &[
    "--author",
    "--chmod",
    "--cleanup",
    "--date",
    "--exec",
    "--file",
    "--fixup",
    "--message",
    "--push-option",
    "--receive-pack",
    "--reedit-message",
    "--repo",
    "--reuse-message",
    "--source",
    "--squash",
    "--template",
    "--trailer",
];

pub(super) struct Arguments {
    pub(super) folder: PathBuf,
    /// `--git-dir` and `--work-tree`, if given.
    pub(super) location: Vec<String>,
    pub(super) command: String,
    /// Without their values. `-am` is here as `-a` and `-m`.
    options: Vec<String>,
    pub(super) operands: Vec<String>,
    /// Some operand is known only at run time.
    pub(super) computed: bool,
}

impl Arguments {
    /// Reads the words after `git`.
    pub(super) fn read(words: &[Word], scope: &Scope) -> Option<Self> {
        let mut words = words.iter();
        let mut folder = scope.folder.clone();
        let mut location = Vec::new();
        let command = loop {
            let text = scope.text(words.next()?);
            match text.split('=').next()? {
                "-C" => folder.extend(scope.expand(words.next()?).first()),
                "-c" | "--namespace" if !text.contains('=') => _ = words.next(),
                "--git-dir" | "--work-tree" if text.contains('=') => location.push(text),
                "--git-dir" | "--work-tree" => {
                    location.push(format!("{text}={}", scope.expand(words.next()?).first()?));
                }
                option if option.starts_with('-') => {}
                _ => break text,
            }
        };
        let valued_letters = match command.as_str() {
            "commit" => "CFcmt",
            "push" => "o",
            "restore" => "s",
            _ => "",
        };

        let (mut options, mut operands) = (Vec::new(), Vec::new());
        while let Some(word) = words.next() {
            let text = scope.text(word);
            if text == "--" {
                operands.extend(words.by_ref());
            } else if text.starts_with("--") {
                if VALUED.contains(&text.as_str()) {
                    words.next();
                }
                options.extend(text.split('=').next().map(str::to_owned));
            } else if let Some(letters) = text.strip_prefix('-') {
                let valued = letters.find(|letter| valued_letters.contains(letter));
                if valued.is_some_and(|at| at + 1 == letters.len()) {
                    words.next();
                }
                let letters = letters[..valued.unwrap_or(letters.len())].chars();
                options.extend(letters.map(|letter| format!("-{letter}")));
            } else {
                operands.push(word);
            }
        }
        let operands: Vec<Vec<String>> =
            operands.into_iter().map(|word| scope.expand(word)).collect();
        let computed = operands.iter().any(Vec::is_empty);
        Some(Self {
            folder: resolve(&folder),
            location,
            command,
            options,
            operands: operands.concat(),
            computed,
        })
    }

    pub(super) fn has(&self, wanted: &[&str]) -> bool {
        self.options.iter().any(|option| wanted.contains(&option.as_str()))
    }
}
