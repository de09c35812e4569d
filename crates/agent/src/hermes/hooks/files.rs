//! Write-back: `write_file` and `patch` put values where the model wrote placeholders.

use std::io;
use std::path::{Path, PathBuf};

use tacita_scrub::{RestoreError, Restorer};
use zeroize::Zeroizing;

use super::calls::{Rewrite, as_text, require_local};
use super::event::Call;
use super::{Hooks, masks, tally, v4a};
use crate::Failure;
use crate::hooks::{has_placeholder, is_prompt_file, read};

/// Hermes puts everything in these folders of its home into prompts.
const PROMPT_FOLDERS: &[&str] = &["memories", "skills", "cron"];

impl Hooks<'_> {
    pub(super) fn restore(&self, call: &Call) -> Result<Rewrite, Failure> {
        let mut rewrite = Rewrite::default();
        match (call.tool.as_str(), call.text("mode"), call.text("path")) {
            ("patch", Some("patch"), _) => self.restore_patch(call, &mut rewrite)?,
            ("patch", _, Some(path)) => {
                self.restore_fields(call, path, &["old_string"], "new_string", &mut rewrite)?
            }
            (_, _, Some(path)) => self.restore_fields(call, path, &[], "content", &mut rewrite)?,
            _ => {} // Hermes explains what is missing
        }
        Ok(rewrite)
    }

    fn restore_fields(
        &self,
        call: &Call,
        path: &str,
        old: &[&str],
        new: &str,
        rewrite: &mut Rewrite,
    ) -> Result<(), Failure> {
        let texts: Vec<_> =
            old.iter().chain([&new]).filter_map(|name| Some((*name, call.text(name)?))).collect();
        let wants_values = texts.iter().any(|(_, text)| has_placeholder(text));
        let Some(target) =
            self.target(call, path, call.text(new).unwrap_or_default(), wants_values)?
        else {
            return Ok(());
        };
        for (name, text) in texts {
            rewrite.args.insert(
                name.to_owned(),
                self.restored(&target, text, &mut rewrite.secrets)?.into(),
            );
        }
        // The values go to the very file that they were worked out for.
        rewrite.args.insert("path".to_owned(), target.path.to_string_lossy().into());
        Ok(())
    }

    fn restore_patch(&self, call: &Call, rewrite: &mut Rewrite) -> Result<(), Failure> {
        let patch = call.text("patch").unwrap_or_default();
        let mut restored = Vec::new();
        for section in v4a::sections(patch) {
            let text = section.unchanged();
            let target = section
                .path()
                .map(|path| self.target(call, path, &section.new_text(), has_placeholder(&text)));
            restored.push(match target.transpose()?.flatten() {
                Some(target) => section.restored(&target.path, |text| {
                    self.restored(&target, text, &mut rewrite.secrets)
                })?,
                None => text,
            });
        }
        let restored = restored.join("\n");
        if restored != patch {
            rewrite.args.insert("patch".to_owned(), restored.into());
        }
        Ok(())
    }

    /// Checks a write of `new_text`, and returns the file if placeholders are to be restored in it.
    fn target(
        &self,
        call: &Call,
        path: &str,
        new_text: &str,
        wants_values: bool,
    ) -> Result<Option<Target>, Failure> {
        if wants_values {
            require_local(call)?;
        }
        let at_risk = wants_values || masks::may_hold_one(new_text);
        let shows_diff = call.tool == "patch";
        if !call.is_local() || !(at_risk || shows_diff) {
            return Ok(None);
        }
        let path = self.locate(call, path);
        let original = match read(&path) {
            Ok(original) => original,
            Err(error) if error.kind() == io::ErrorKind::NotFound || !at_risk => {
                Zeroizing::default()
            }
            Err(error) => {
                return Err(Failure::io(
                    format_args!("read {} to keep its secrets", path.display()),
                    &error,
                ));
            }
        };
        if let Some(line) = masks::first_over_a_value(&String::from_utf8_lossy(&original), new_text)
        {
            return Err(Failure::no(
                format!(
                    "line {line} of the new text holds one of Hermes's masks, which would destroy what it hides"
                ),
                "Use `patch` on the other lines alone, or read the file with `read_file` and keep its placeholders.",
            ));
        }
        // A diff shows lines without the surroundings by which a secret in them was detected.
        if let Some(session) = self.session {
            session.capture(&mut tally(self.scrubber.scrub(&original).findings))?;
        }
        let restores = wants_values && !is_prompt(&path, &call.hermes_home);
        Ok(restores.then(|| Target { restorer: Restorer::new(&self.scrubber, &original), path }))
    }

    fn restored(
        &self,
        target: &Target,
        text: &str,
        used: &mut Vec<String>,
    ) -> Result<String, Failure> {
        let resolve = |placeholder: &_| {
            Ok(Zeroizing::new(self.value_for_tool(placeholder, used)?.expose().to_vec()))
        };
        match target.restorer.restore(text.as_bytes(), resolve) {
            Ok(restored) => as_text(&restored),
            Err(RestoreError::Unresolved(failure)) => Err(failure),
            Err(error) => Err(Failure::no(&error, error.next_step())),
        }
    }

    /// The file that Hermes's tools mean by `path`.
    pub(super) fn locate(&self, call: &Call, path: &str) -> PathBuf {
        self.path_of(path, &call.user_home)
    }
}

struct Target {
    path: PathBuf,
    restorer: Restorer,
}

/// Whether the file is one that Hermes shows to models, so that a placeholder belongs there as text.
fn is_prompt(path: &Path, hermes_home: &Path) -> bool {
    let real = resolve_links(path);
    is_prompt_file(path)
        || PROMPT_FOLDERS
            .iter()
            .any(|folder| real.starts_with(resolve_links(&hermes_home.join(folder))))
}

/// Like `canonicalize`, for a path whose end need not exist yet.
fn resolve_links(path: &Path) -> PathBuf {
    let existing = path
        .ancestors()
        .find_map(|start| Some((start.canonicalize().ok()?, path.strip_prefix(start).ok()?)));
    existing.map_or_else(|| path.to_owned(), |(real, rest)| real.join(rest).components().collect())
}
