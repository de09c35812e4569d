//! Follows a script's folder and variables far enough to tell which paths its words name.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use glob::{MatchOptions, Pattern};

use crate::shell::{Piece, Word};

/// Bounds on what one word is expanded to.
const MAX_WORDS: usize = 1024;
const MAX_LENGTH: usize = 4096;
const MAX_WILD_FOLDERS: usize = 3;

#[derive(Clone)]
pub(super) struct Scope {
    pub(super) folder: PathBuf,
    /// Where `cd -` and `popd` lead.
    previous: PathBuf,
    /// A loop's variable has several values.
    variables: Rc<HashMap<String, Rc<[String]>>>,
}

impl Scope {
    pub(super) fn new(folder: &Path, user_home: Option<&Path>, tacita_home: &Path) -> Self {
        let mut scope =
            Self { folder: folder.into(), previous: folder.into(), variables: Rc::default() };
        for (name, path) in
            [("HOME", user_home), ("TACITA_HOME", Some(tacita_home)), ("PWD", Some(folder))]
        {
            scope.set(name, Vec::from_iter(path.map(|path| path.display().to_string())));
        }
        scope
    }

    /// With no values, the variable is unknown from here on.
    pub(super) fn set(&mut self, name: &str, values: Vec<String>) {
        Rc::make_mut(&mut self.variables).insert(name.to_owned(), values.into());
    }

    /// Follows `cd`. A target that is computed leaves the folder as it was.
    pub(super) fn change_folder(&mut self, target: Option<&Word>) {
        let target = match target.map(|word| self.expand(word).into_iter().next()) {
            None => self.locate(Path::new("~")),
            Some(Some(target)) if target == "-" => return self.go_back(),
            Some(Some(target)) => self.folder.join(target),
            Some(None) => return,
        };
        self.enter(resolve(&target));
    }

    pub(super) fn go_back(&mut self) {
        self.enter(self.previous.clone());
    }

    fn enter(&mut self, folder: PathBuf) {
        self.set("PWD", vec![folder.display().to_string()]);
        self.previous = std::mem::replace(&mut self.folder, folder);
    }

    /// Makes a path that may start with `~` absolute.
    pub(super) fn locate(&self, path: &Path) -> PathBuf {
        match (path.strip_prefix("~"), self.values("HOME").first()) {
            (Ok(below), Some(home)) => Path::new(home).join(below),
            _ => self.folder.join(path),
        }
    }

    /// The word with the variables that are known filled in, and all else as written.
    pub(super) fn text(&self, word: &Word) -> String {
        let texts = word.pieces.iter().map(|piece| {
            match (piece, piece.variable().map(|name| self.values(name))) {
                (_, Some([value, ..])) => value.as_str(),
                (Piece::Bare(text) | Piece::Quoted(text) | Piece::Expansion(text), _) => text,
            }
        });
        texts.collect()
    }

    /// The arguments that `word` becomes, or none if that is not known.
    pub(super) fn expand(&self, word: &Word) -> Vec<String> {
        if !word.is_pattern() {
            return self.substitute(word, str::to_owned);
        }
        let patterns = self.substitute(word, Pattern::escape).into_iter().flat_map(alternatives);
        patterns.flat_map(|pattern| self.matches(pattern)).take(MAX_WORDS).collect()
    }

    /// Fills in `~` and variables. All but the word's bare text goes through `protect`.
    pub(super) fn substitute(&self, word: &Word, protect: fn(&str) -> String) -> Vec<String> {
        let mut results = vec![String::new()];
        for (index, piece) in word.pieces.iter().enumerate() {
            let values =
                |name, suffix| self.values(name).iter().map(move |value| protect(value) + suffix);
            let endings: Vec<String> = match piece {
                Piece::Bare(text) if index == 0 && (text == "~" || text.starts_with("~/")) => {
                    values("HOME", &text[1..]).collect()
                }
                Piece::Bare(text) => vec![text.clone()],
                Piece::Quoted(text) => vec![protect(text)],
                Piece::Expansion(_) => values(piece.variable().unwrap_or_default(), "").collect(),
            };
            let longer = results
                .iter()
                .flat_map(|start| endings.iter().map(move |end| format!("{start}{end}")));
            results = longer.take(MAX_WORDS).filter(|result| result.len() <= MAX_LENGTH).collect();
        }
        results
    }

    fn values(&self, name: &str) -> &[String] {
        self.variables.get(name).map_or(&[], |values| values)
    }

    /// As in the shell, a pattern that matches nothing stands for itself.
    fn matches(&self, mut pattern: String) -> Vec<String> {
        // In bash `**` is `*` unless asked otherwise.
        while pattern.contains("**") {
            pattern = pattern.replace("**", "*");
        }
        let wild_folders = pattern.split('/').filter(|part| part.contains(['*', '?'])).count();
        if wild_folders > MAX_WILD_FOLDERS {
            return vec![pattern];
        }
        let absolute = Path::new(&Pattern::escape(&self.folder.to_string_lossy())).join(&pattern);
        let options = MatchOptions { require_literal_leading_dot: false, ..MatchOptions::new() };
        let found =
            glob::glob_with(&absolute.to_string_lossy(), options).into_iter().flatten().flatten();
        let shows_hidden = pattern.rsplit('/').next().is_some_and(|name| name.starts_with('.'));
        let hidden = |path: &PathBuf| {
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        let visible = found.filter(|path| shows_hidden || !hidden(path));
        let paths: Vec<String> =
            visible.take(MAX_WORDS).map(|path| path.display().to_string()).collect();
        if paths.is_empty() { vec![pattern] } else { paths }
    }
}

/// Expands the first `{a,b}`.
fn alternatives(pattern: String) -> Vec<String> {
    let parts =
        pattern.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    match parts {
        Some((start, (choices, end))) => {
            choices.split(',').map(|choice| [start, choice, end].concat()).collect()
        }
        None => vec![pattern],
    }
}

/// The path with links followed, as far as it exists.
pub(super) fn resolve(path: &Path) -> PathBuf {
    let existing = path.ancestors().find_map(|start| Some((fs::canonicalize(start).ok()?, start)));
    let Some((mut resolved, start)) = existing else { return path.to_owned() };
    for component in path.components().skip(start.components().count()) {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            other => resolved.push(other),
        }
    }
    resolved
}
