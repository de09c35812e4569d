//! Finds the secrets in new files and in the added lines of a patch.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::time::Instant;
use std::{fmt, mem};

use tacita_scrub::Scrubber;
use zeroize::Zeroizing;

use super::repository::{MAX_BYTES, TooMuch};
use crate::guard::key_files::is_keystore;
use crate::guard::refusal::describe;

const ALLOW: &[u8] = b"tacita:allow";
/// As much as git looks at to call a file binary.
const SNIFF: u64 = 8000;
const MESSAGE: &str = "the message";

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Leak {
    pub(super) what: String,
    pub(super) file: String,
    pub(super) line: Option<usize>,
    pub(super) commit: Option<String>,
}

impl fmt::Display for Leak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", self.what, self.file)?;
        self.line.iter().try_for_each(|line| write!(f, ":{line}"))?;
        self.commit.iter().try_for_each(|commit| write!(f, " of commit {commit}"))
    }
}

/// Searches a file that git does not track yet. A link is added as a link, so it is not followed.
pub(super) fn in_file(scrubber: &Scrubber, top: &Path, name: &Path) -> Result<Vec<Leak>, TooMuch> {
    let (path, file) = (top.join(name), name.display().to_string());
    let regular = fs::symlink_metadata(&path).ok().filter(fs::Metadata::is_file);
    let Some((size, mut opened)) =
        regular.and_then(|found| Some((found.len(), File::open(&path).ok()?)))
    else {
        return Ok(Vec::new());
    };
    if is_keystore(name) {
        return Ok(vec![keystore(file, None)]);
    }
    let mut text = Zeroizing::new(Vec::with_capacity(size.min(MAX_BYTES as u64) as usize));
    opened.by_ref().take(SNIFF).read_to_end(&mut text).map_err(|_| TooMuch)?;
    if text.contains(&0) && !matches!(text[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        return Ok(Vec::new());
    }
    if size > MAX_BYTES as u64 {
        return Err(TooMuch);
    }
    opened.take(size).read_to_end(&mut text).map_err(|_| TooMuch)?;
    Ok(search(scrubber, &text, |_| true)
        .map(|(index, what)| Leak { what, file: file.clone(), line: Some(index + 1), commit: None })
        .collect())
}

/// Searches text whose line numbers would mean nothing to the reader.
pub(super) fn in_text(scrubber: &Scrubber, place: &str, text: &[u8]) -> Vec<Leak> {
    search(scrubber, text, |_| true)
        .map(|(_, what)| Leak { what, file: place.to_owned(), line: None, commit: None })
        .collect()
}

/// Searches the output of `git diff` or `git log`.
pub(super) fn in_patch(
    scrubber: &Scrubber,
    patch: &[u8],
    deadline: Instant,
) -> Result<Vec<Leak>, TooMuch> {
    let mut leaks = Vec::new();
    let (mut commit, mut file) = (None, String::new());
    let mut hunk: Option<Hunk> = None;
    // The final empty item closes the last hunk.
    for line in patch.split_inclusive(|&byte| byte == b'\n').chain([&[][..]]) {
        if let (Some(hunk), Some(b' ' | b'+' | b'-' | b'\\' | b'\n')) = (&mut hunk, line.first()) {
            hunk.push(line);
            continue;
        }
        if let Some(Hunk { text, added, first_line, .. }) = mem::take(&mut hunk) {
            let found = search(scrubber, &text, |index| added.get(index) == Some(&true));
            leaks.extend(found.map(|(index, what)| Leak {
                what,
                file: file.clone(),
                line: first_line.map(|first| first + index),
                commit: commit.clone(),
            }));
        }
        if Instant::now() > deadline {
            return Err(TooMuch);
        }
        let header = String::from_utf8_lossy(line);
        let header = header.trim_end_matches(['\n', '\t']);
        if let Some(id) = header.strip_prefix("commit ") {
            (commit, file, hunk) = (Some(id.to_owned()), MESSAGE.to_owned(), Some(Hunk::default()));
        } else if let Some(name) = header.strip_prefix("+++ ") {
            name.clone_into(&mut file);
        } else if header.starts_with("@@") {
            hunk = Some(Hunk::new(header));
        } else if let Some(name) = binary_file(header).filter(|name| is_keystore(name.as_ref())) {
            leaks.push(keystore(name.to_owned(), commit.clone()));
        }
    }
    Ok(leaks)
}

/// The new side of a hunk, or a commit's message.
#[derive(Default)]
struct Hunk {
    text: Zeroizing<Vec<u8>>,
    /// For each line of `text`: it is new. The others are there for the detector to see.
    added: Vec<bool>,
    first_line: Option<usize>,
    /// The columns of `+` and `-`: one for each parent, and none in a message.
    columns: usize,
}

impl Hunk {
    fn new(header: &str) -> Self {
        let first_line = header
            .split_once(" +")
            .and_then(|(_, rest)| rest.split([',', ' ']).next()?.parse().ok());
        let columns = header.bytes().take_while(|&byte| byte == b'@').count() - 1;
        Self { first_line, columns, ..Self::default() }
    }

    fn push(&mut self, line: &[u8]) {
        if let Some((marks, text)) = line.split_at_checked(self.columns)
            && line != b"\n"
            && marks.iter().all(|mark| b" +".contains(mark))
        {
            self.text.extend_from_slice(text);
            self.added.push(!marks.contains(&b' '));
        }
    }
}

fn binary_file(header: &str) -> Option<&str> {
    Some(header.strip_prefix("Binary files ")?.strip_suffix(" differ")?.rsplit_once(" and ")?.1)
}

fn keystore(file: String, commit: Option<String>) -> Leak {
    Leak { what: "a keystore".to_owned(), file, line: None, commit }
}

/// The secrets that touch a line that `counts`, each with the index of its first line.
fn search(
    scrubber: &Scrubber,
    text: &[u8],
    counts: impl Fn(usize) -> bool,
) -> impl Iterator<Item = (usize, String)> {
    let findings = scrubber.scrub(text).findings;
    let (mut ends, mut allowed) = (Vec::new(), Vec::new());
    if !findings.is_empty() {
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            ends.push(ends.last().unwrap_or(&0) + line.len() as u64);
            allowed.push(line.windows(ALLOW.len()).any(|window| window == ALLOW));
        }
    }
    findings.into_iter().filter_map(move |finding| {
        let line_of = |offset| ends.partition_point(|&end| end <= offset);
        let lines = line_of(finding.span.start)..=line_of(finding.span.end.saturating_sub(1));
        let excused = lines.clone().any(|index| allowed.get(index) == Some(&true));
        (!excused && lines.clone().any(&counts)).then(|| (*lines.start(), describe(&finding)))
    })
}
