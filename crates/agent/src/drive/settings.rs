//! The settings of the file tools and the mirror.

use std::path::{Path, PathBuf};

use jiff::SignedDuration;
use tacita_drive::{DrivePath, Policy};

use super::resolved;
use crate::{AgentName, Failure, Key};

const KEYS: [Key; 8] = [
    Key::SaveRoot,
    Key::FetchRoot,
    Key::FilesFolder,
    Key::MemoryFolder,
    Key::RootName,
    Key::SettleMinutes,
    Key::KeepDays,
    Key::Prune,
];

/// What holds for one agent.
#[derive(Clone, Debug)]
pub(crate) struct FileSettings {
    pub(crate) save_root: Option<PathBuf>,
    pub(crate) fetch_root: Option<PathBuf>,
    pub(crate) files_folder: DrivePath,
    pub(crate) memory_folder: Option<PathBuf>,
    root_name: DrivePath,
    settle_minutes: u32,
    keep_days: u32,
    prune: bool,
}

impl FileSettings {
    pub(crate) fn of(get: impl Fn(Key) -> Option<Vec<String>>) -> Self {
        let mut settings = Self::default();
        for (key, words) in KEYS.into_iter().filter_map(|key| Some((key, get(key)?))) {
            settings.set(key, &words); // they were checked when they were set
        }
        settings
    }

    pub(super) fn policy(&self) -> Policy {
        Policy {
            root: self.root_name.clone(),
            settle: SignedDuration::from_mins(self.settle_minutes.into()),
            keep: self.prune.then(|| SignedDuration::from_hours(i64::from(self.keep_days) * 24)),
        }
    }

    fn set(&mut self, key: Key, words: &[String]) -> Option<()> {
        let [word] = words else { return None };
        let in_drive = || word.parse().ok().filter(|path: &DrivePath| !path.is_top());
        let on_disk = || Some(PathBuf::from(word)).filter(|_| !word.is_empty());
        match key {
            Key::SaveRoot => self.save_root = Some(on_disk()?),
            Key::FetchRoot => self.fetch_root = Some(on_disk()?),
            Key::MemoryFolder => self.memory_folder = Some(on_disk()?),
            Key::FilesFolder => self.files_folder = in_drive()?,
            Key::RootName => self.root_name = in_drive()?,
            Key::SettleMinutes => self.settle_minutes = word.parse().ok()?,
            Key::KeepDays => self.keep_days = word.parse().ok()?,
            Key::Prune => match word.to_lowercase().as_str() {
                "on" | "true" | "yes" => self.prune = true,
                "off" | "false" | "no" => self.prune = false,
                _ => return None,
            },
            _ => {}
        }
        Some(())
    }
}

impl Default for FileSettings {
    fn default() -> Self {
        let folder = |name: &str| name.parse().expect("it is a plain name");
        Self {
            save_root: None,
            fetch_root: None,
            files_folder: folder("Files"),
            memory_folder: None,
            root_name: folder("Memory Mirror"),
            settle_minutes: 30,
            keep_days: 9,
            prune: true,
        }
    }
}

/// Checks one of these settings, and pins a folder to where it really is now: later, no link is followed.
pub(crate) fn prepare(
    key: Key,
    words: &mut [String],
    holder: Option<&AgentName>,
    working_folder: &Path,
) -> Result<(), Failure> {
    if KEYS.contains(&key) && FileSettings::default().set(key, words).is_none() {
        let message = format!("that is no value for {}, which takes one word", key.name());
        return Err(Failure::usage(message, format!("{}.", key.about())));
    }
    if key == Key::MemoryFolder && holder.is_none() {
        return Err(Failure::usage("a memory belongs to one agent", "Name it with `--for`."));
    }
    if let (Key::SaveRoot | Key::FetchRoot | Key::MemoryFolder, [word]) = (key, words) {
        let path = match (Path::new(word).strip_prefix("~"), std::env::home_dir()) {
            (Ok(below), Some(home)) => home.join(below),
            _ => working_folder.join(&word),
        };
        *word = resolved(&path)?.into_os_string().into_string().map_err(|_| {
            Failure::usage("that folder's path is not UTF-8", "Choose another folder.")
        })?;
    }
    Ok(())
}
