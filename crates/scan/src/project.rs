//! The repository or folder being scanned, and the rules that it keeps.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use serde::Deserialize;
use tacita_scrub::{CustomRule, Detector, DetectorConfig, Scrubber, Threshold};

use crate::ScanError;

const RULES_FILE: &str = ".tacita.toml";
const BASELINE_FILE: &str = ".tacita-baseline";

/// The folder whose rules, baseline and `.gitignore` a scan uses.
pub struct Project {
    root: PathBuf,
    rules: Rules,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Rules {
    generic: Option<Generic>,
    allow: Vec<String>,
    rules: Vec<Rule>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
enum Generic {
    Switch(bool),
    Threshold(u8),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    kind: String,
    pattern: String,
}

impl Project {
    /// The git repository that `path` is in; else the nearest folder with rules or a baseline;
    /// else the folder that `path` is, or is in.
    pub fn around(path: &Path) -> Result<Self, ScanError> {
        let folder = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
        let folder = folder.canonicalize().map_err(ScanError::at(path))?;
        let has_settings = |folder: &&Path| {
            [RULES_FILE, BASELINE_FILE].iter().any(|name| folder.join(name).is_file())
        };
        let root = repository_of(&folder)
            .or_else(|| folder.ancestors().find(has_settings))
            .unwrap_or(&folder);
        Ok(Self { rules: Rules::read(&root.join(RULES_FILE))?, root: root.to_owned() })
    }

    /// The project's folder, with links resolved.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where the baseline is unless another is named.
    pub fn baseline_path(&self) -> PathBuf {
        self.root.join(BASELINE_FILE)
    }

    /// The built-in rules and the project's, for a scan without a home.
    pub fn scrubber(&self) -> Result<Scrubber, ScanError> {
        let mut config = DetectorConfig::default();
        self.adjust(&mut config);
        // The key only labels placeholders, which need not outlast one scan.
        let mut key = [0; 32];
        getrandom::fill(&mut key).map_err(ScanError::NoRandomness)?;
        Ok(Scrubber::new(Vec::new()).detecting(Arc::new(Detector::new(&config)?), key))
    }

    /// Adds the project's rules and allowances to the owner's.
    pub fn adjust(&self, config: &mut DetectorConfig) {
        let Rules { generic, allow, rules } = &self.rules;
        config.generic = match generic {
            None => config.generic,
            Some(Generic::Switch(on)) => on.then(|| config.generic.unwrap_or_default()),
            Some(Generic::Threshold(bits)) => Some(Threshold(*bits)),
        };
        config.allow.extend_from_slice(allow);
        config.rules.extend(
            rules
                .iter()
                .map(|rule| CustomRule { kind: rule.kind.clone(), pattern: rule.pattern.clone() }),
        );
    }
}

impl Rules {
    fn read(path: &Path) -> Result<Self, ScanError> {
        let text = read_text(path)?.unwrap_or_default();
        toml::from_str(&text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            ScanError::Rules { path: path.to_owned(), line: before.matches('\n').count() + 1 }
        })
    }
}

/// The top of the work tree that an absolute path is in.
pub(crate) fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// One of the project's small files as text, in the encoding that its byte order mark names.
pub(crate) fn read_text(path: &Path) -> Result<Option<String>, ScanError> {
    Ok(read_if_present(path)?.map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}

/// Refuses a FIFO or a device, which a strange folder can put under any name.
pub(crate) fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>, ScanError> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Ok(found) if !found.is_file() => Err(io::Error::other("it is not a regular file")),
        _ => fs::read(path).map(Some),
    }
    .map_err(ScanError::at(path))
}

/// Refuses a link, through which a strange repository could have any file written.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), ScanError> {
    if path.is_symlink() {
        return Err(ScanError::at(path)(io::Error::other("it is a symbolic link")));
    }
    // Making the file first gives it the usual mode, which replacing then keeps.
    let made = fs::OpenOptions::new().append(true).create(true).open(path);
    made.and_then(|_| tacita_store::files::replace_file(path, bytes)).map_err(ScanError::at(path))
}
