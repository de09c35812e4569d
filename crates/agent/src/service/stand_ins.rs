//! What a command inside `wrap` gets in place of values.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use tacita_scrub::{Form, Placeholder, Scrubbed, Scrubber};
use tacita_vault::import::MAX_FILE;
use tacita_vault::{Label, SecretName, Source, State, Value, VaultError};
use zeroize::Zeroizing;

use super::Session;
use crate::protocol::{Cover, Environment, GetEnvironment, ListAsking, Place};
use crate::{Failure, broker};

type Variables = Vec<(Value, Value)>;

impl Session<'_> {
    pub(crate) fn list_asking(&self, _: ListAsking) -> Result<Vec<String>, Failure> {
        broker::asking(self)
    }

    /// The inherited variables with stored values masked, and then a variable for each secret.
    pub(crate) fn stand_in_variables(&self, inherited: &Variables) -> Result<Variables, Failure> {
        let stored = self.scrubber_for(false, &[])?;
        let masked = |bytes: &Value| Value::from(stored.scrub(bytes.expose()).text.into_bytes());
        let kept = inherited.iter().filter(|(name, _)| masked(name) == *name).cloned();
        let own = self.stand_ins(&Place::Here)?.into_iter();
        let own = own.map(|(name, value)| (name.as_str().as_bytes().to_vec().into(), value));
        Ok(kept.chain(own).map(|(name, value)| (name, masked(&value))).collect())
    }

    /// The names of the variables in which a secret is detected.
    pub(crate) fn unstored_among(&self, variables: &Variables) -> Result<Vec<String>, Failure> {
        let scrubber = self.scrubber()?;
        let holds_one = |(name, value): &&(Value, Value)| {
            let line = Zeroizing::new([name.expose(), b"=", value.expose()].concat());
            scrubber.scrub(&line).findings.iter().any(|finding| finding.detected.is_some())
        };
        let names = variables.iter().filter(holds_one).map(|(name, _)| name.expose());
        Ok(names.map(|name| String::from_utf8_lossy(name).into_owned()).collect())
    }

    /// Covers each file that any secret was ever imported from, and those that are named.
    pub(crate) fn covers(
        &self,
        secret_files: &[PathBuf],
        other_files: &[PathBuf],
    ) -> Result<Vec<Cover>, Failure> {
        let imported: BTreeSet<PathBuf> = self.with_vault(|vault| {
            let revisions = vault.all().flat_map(|(_, secret)| secret.revisions());
            let file = |state: &State| match &state.source {
                Some(Source::File(path)) => Some(path.clone()),
                _ => None,
            };
            revisions.filter_map(|revision| file(revision.state.as_ref()?)).collect()
        })?;
        let (detecting, stored) = (self.scrubber()?, self.scrubber_for(false, &[])?);
        let always =
            imported.iter().chain(secret_files).map(|path| (path, scrub_file(&detecting, path)));
        let others = other_files.iter().map(|path| (path, scrub_file(&stored, path)));
        let others = others.filter(|(_, scrubbed)| !scrubbed.findings.is_empty());
        let cover = |(path, Scrubbed { text, findings }): (&PathBuf, _)| Cover {
            path: path.clone(),
            bytes: text.into_bytes().into(),
            imported: imported.contains(path),
            unstored: findings.iter().filter(|finding| finding.detected.is_some()).count(),
        };
        Ok(always.chain(others).map(cover).collect())
    }

    /// What `tacita run` gets inside. Nothing needs approval, since nothing is given away.
    pub(super) fn stand_in_environment(
        &self,
        request: &GetEnvironment,
    ) -> Result<Environment, Failure> {
        let mut environment = Environment::default();
        for text in &request.placeholders {
            let (_, placeholder) =
                Placeholder::find_all(text.as_bytes()).next().ok_or(VaultError::BadName)?;
            environment.resolved.push(self.resolve(&placeholder)?.value);
        }
        let Some(only) = &request.only else {
            return Ok(Environment { variables: self.stand_ins(&request.place)?, ..environment });
        };
        let views = self.service.views()?;
        let scope = self.scope(&views, &request.place);
        for name in only {
            let (label, state) = views.vault.find(&scope, &name.parse()?)?;
            environment.variables.push(stand_in(&label, state));
        }
        Ok(environment)
    }

    fn stand_ins(&self, place: &Place) -> Result<Vec<(SecretName, Value)>, Failure> {
        let views = self.service.views()?;
        let scope = self.scope(&views, place);
        Ok(views.vault.variables(&scope).map(|(label, state)| stand_in(label, state)).collect())
    }
}

/// A plain setting keeps its value.
fn stand_in(label: &Label, state: &State) -> (SecretName, Value) {
    let is_plain = !state.masked && !state.ask;
    (label.name.clone(), if is_plain { state.value.clone() } else { as_text(&label.placeholder()) })
}

/// What a placeholder resolves to inside: itself, for the broker to find.
pub(super) fn as_text(placeholder: &Placeholder) -> Value {
    let form = if placeholder.form() == Form::File { Form::Plain } else { placeholder.form() };
    Placeholder::new(placeholder.label(), form).to_string().into_bytes().into()
}

/// A file that cannot be read whole appears empty.
fn scrub_file(scrubber: &Scrubber, path: &Path) -> Scrubbed {
    let read = || {
        // Opening a pipe would hang.
        fs::metadata(path).ok().filter(|found| found.is_file() && found.len() <= MAX_FILE)?;
        let mut bytes = Zeroizing::new(Vec::new());
        let count = File::open(path).ok()?.take(MAX_FILE + 1).read_to_end(&mut bytes).ok()?;
        (count as u64 <= MAX_FILE).then_some(bytes)
    };
    scrubber.scrub(&read().unwrap_or_default())
}
