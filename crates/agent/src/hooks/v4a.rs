//! Rewrites the text inside a patch in the V4A format of Hermes, Codex and OpenClaw, file by file.

use std::path::Path;

use tacita_scrub::Placeholder;

/// The part of a patch that adds or updates one file.
pub(crate) struct Section<'a> {
    header: &'a str,
    /// `None` for lines that change no file's content.
    target: Option<(&'a str, &'a str)>,
    lines: Vec<&'a str>,
}

pub(crate) fn sections(patch: &str) -> Vec<Section<'_>> {
    let mut sections: Vec<Section> = Vec::new();
    for line in patch.split('\n') {
        match sections.last_mut() {
            Some(section) if !is_header(line) => section.lines.push(line),
            _ => sections.push(Section { header: line, target: target(line), lines: Vec::new() }),
        }
    }
    sections
}

/// Every file that the patch adds, updates, deletes or moves.
pub(crate) fn paths(patch: &str) -> impl Iterator<Item = &str> {
    let named = patch
        .split('\n')
        .filter(|line| is_header(line))
        .filter_map(|line| line.split_once("File:"));
    named.flat_map(|(_, paths)| paths.split("->")).map(str::trim)
}

fn is_header(line: &str) -> bool {
    let verb = line.strip_prefix("***").and_then(|rest| rest.split_whitespace().next());
    matches!(verb, Some("Begin" | "End" | "Add" | "Update" | "Delete" | "Move"))
        && !line.contains("End of File")
}

fn target(line: &str) -> Option<(&str, &str)> {
    let (verb, path) = line.strip_prefix("***")?.split_once("File:")?;
    matches!(verb.trim(), "Add" | "Update").then(|| (verb.trim(), path.trim()))
}

impl<'a> Section<'a> {
    pub(crate) fn path(&self) -> Option<&'a str> {
        self.target.map(|(_, path)| path)
    }

    /// Every line that the file would hold afterwards.
    pub(crate) fn new_text(&self) -> String {
        side(&self.lines, '-').join("\n")
    }

    pub(crate) fn unchanged(&self) -> String {
        [&[self.header], self.lines.as_slice()].concat().join("\n")
    }

    /// The section with `restore` applied to its text, and aimed at `path`, from which the values came.
    pub(crate) fn restored<E>(
        &self,
        path: &Path,
        mut restore: impl FnMut(&str) -> Result<String, E>,
    ) -> Result<String, E> {
        let Some((verb, _)) = self.target else { return Ok(self.unchanged()) };
        let mut out = vec![format!("*** {verb} File: {}", path.display())];
        let is_hint = |line: &&str| line.starts_with("@@");
        for hunk in self.lines.chunk_by(|one, next| !is_hint(one) && !is_hint(next)) {
            if hunk.iter().all(|line| Placeholder::find_all(line.as_bytes()).next().is_none()) {
                out.extend(hunk.iter().map(|line| (*line).to_owned()));
            } else if let Some(hint) = hunk.first().filter(|line| is_hint(line)) {
                // A hint is one line of the file, so a value's first line is all that it can use.
                let restored = restore(hint)?;
                out.push(
                    restored
                        .split_once('\n')
                        .map_or(restored.clone(), |(first, _)| format!("{first} @@")),
                );
            } else {
                // Hermes replaces a hunk's old text by its new text. Each is restored whole, since
                // a value may span lines and its neighbours say which occurrence is meant.
                for (sign, other) in [('-', '+'), ('+', '-')] {
                    let lines = side(hunk, other);
                    if !lines.is_empty() {
                        out.extend(
                            restore(&lines.join("\n"))?
                                .split('\n')
                                .map(|line| format!("{sign}{line}")),
                        );
                    }
                }
            }
        }
        Ok(out.join("\n"))
    }
}

/// A hunk's text without the lines marked `other`. A line with no mark is context.
fn side<'a>(lines: &[&'a str], other: char) -> Vec<&'a str> {
    let counts = |line: &&&str| {
        !line.is_empty() && !line.starts_with([other, '\\']) && !line.starts_with("@@")
    };
    lines
        .iter()
        .filter(counts)
        .map(|line| line.strip_prefix(['+', '-', ' ']).unwrap_or(line))
        .collect()
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use super::*;

    const PATCH: &str = "*** Begin Patch\n*** Update File: a.conf\n@@ top @@\n key = {{SECRET:K}}\n-x = 1\n+x = 2\n\
        @@\n-y\n+z\n*** Delete File: b\n***Add File:  c\n+{{SECRET:K}}\n*** End Patch\n";

    #[test]
    fn a_patch_splits_into_sections_and_back() {
        let sections = sections(PATCH);
        assert_eq!(sections.iter().filter_map(Section::path).collect::<Vec<_>>(), ["a.conf", "c"]);
        assert_eq!(paths(PATCH).collect::<Vec<_>>(), ["a.conf", "b", "c"]);
        assert_eq!(sections.iter().map(Section::unchanged).collect::<Vec<_>>().join("\n"), PATCH);
    }

    #[test]
    fn every_line_of_a_value_gets_its_sign() {
        let restore = |text: &str| Ok::<_, Infallible>(text.replace("{{SECRET:K}}", "one\n-two"));
        assert_eq!(
            sections(PATCH)[1].restored(Path::new("/w/a.conf"), restore).unwrap(),
            "*** Update File: /w/a.conf\n@@ top @@\n-key = one\n--two\n-x = 1\n+key = one\n+-two\n+x = 2\n@@\n-y\n+z"
        );
    }
}
