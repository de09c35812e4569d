//! Hermes's `.env`. Lines are only added at its end, where they win over earlier ones.

use std::path::PathBuf;
use std::{env, fs};

use serde::{Deserialize, Serialize};
use tacita_store::files::{replace_file, write_new_private};
use tacita_vault::import;
use zeroize::Zeroizing;

use super::with_url_replaced;
use crate::hermes::install::error::if_present;
use crate::hermes::install::{HermesHome, InstallError};

pub(super) struct Variables {
    path: PathBuf,
    on_disk: Option<Zeroizing<Vec<u8>>>,
    /// `None` once there is to be no file.
    bytes: Option<Zeroizing<Vec<u8>>>,
}

/// One added line, with the line ends that came with it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Addition {
    text: String,
    made_file: bool,
}

impl Variables {
    pub(super) fn read(home: &HermesHome) -> Result<Self, InstallError> {
        let path = home.path().join(".env");
        let bytes = if_present(fs::read(&path), &path)?.map(Zeroizing::new);
        Ok(Self { path, on_disk: bytes.clone(), bytes })
    }

    /// As Hermes will see it: the file goes before the environment.
    pub(super) fn get(&self, name: &str) -> Option<Zeroizing<String>> {
        let inherited = || env::var(name).ok().map(Zeroizing::new);
        self.in_file(name).or_else(inherited).filter(|value| !value.trim().is_empty())
    }

    pub(super) fn is_in_file(&self, name: &str) -> bool {
        self.in_file(name).is_some_and(|value| !value.is_empty())
    }

    /// `text` with each `${NAME}` that is set replaced, as Hermes reads its configuration.
    pub(super) fn expand(&self, text: &str) -> String {
        let mut pieces = text.split("${");
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |expanded, piece| {
            match piece.split_once('}').and_then(|(name, rest)| Some((self.get(name)?, rest))) {
                Some((value, rest)) => expanded + &value + rest,
                None => expanded + "${" + piece,
            }
        })
    }

    /// `None` if the file is not UTF-8.
    pub(super) fn add(&mut self, name: &str, url: &str) -> Option<Addition> {
        let (made_file, file) = (self.bytes.is_none(), self.text()?);
        let end = if file.contains("\r\n") { "\r\n" } else { "\n" };
        let gap = if file.is_empty() || file.ends_with('\n') { "" } else { end };
        let text = format!("{gap}{name}={url}{end}");
        self.set_text(&[file, &text].concat());
        Some(Addition { text, made_file })
    }

    pub(super) fn undo(&mut self, Addition { text, made_file }: &Addition) {
        let Some(file) = self.text() else { return };
        let rest = Zeroizing::new(match file.strip_suffix(text) {
            Some(before)
                if before.is_empty()
                    || before.ends_with('\n')
                    || text.starts_with(['\r', '\n']) =>
            {
                before.to_owned()
            }
            _ => file.split_inclusive('\n').filter(|line| line.trim() != text.trim()).collect(),
        });
        self.set_text(&rest);
        if *made_file && rest.is_empty() {
            self.bytes = None;
        }
    }

    pub(super) fn replace_url(&mut self, old: &str, new: &str) {
        if let Some(file) = self.text() {
            self.set_text(&Zeroizing::new(with_url_replaced(file, old, new)));
        }
    }

    pub(super) fn write_if_changed(&self) -> Result<bool, InstallError> {
        let written = match (&self.on_disk, &self.bytes) {
            (Some(old), Some(new)) if old != new => replace_file(&self.path, new),
            (None, Some(new)) => write_new_private(&self.path, new),
            (Some(_), None) => fs::remove_file(&self.path),
            _ => return Ok(false),
        };
        written.map(|()| true).map_err(InstallError::at(&self.path))
    }

    /// A line that does not parse is passed over, as Hermes passes over it.
    fn in_file(&self, name: &str) -> Option<Zeroizing<String>> {
        let lines = self.bytes.as_ref()?.rsplit(|&byte| byte == b'\n');
        let naming = lines.filter(|line| memchr::memmem::find(line, name.as_bytes()).is_some());
        let found =
            naming.flat_map(import::dotenv).flatten().find(|variable| variable.name == name)?;
        Some(Zeroizing::new(String::from_utf8_lossy(&found.value).into_owned()))
    }

    fn text(&self) -> Option<&str> {
        self.bytes.as_ref().map_or(Some(""), |bytes| str::from_utf8(bytes).ok())
    }

    fn set_text(&mut self, text: &str) {
        if self.bytes.is_some() || !text.is_empty() {
            self.bytes = Some(text.as_bytes().to_vec().into());
        }
    }
}
