//! Whether an agent is stopped. One that runs would go on writing to a file that was replaced.

use std::io;
use std::path::{Path, PathBuf};

use super::Agent;
use crate::Failure;

/// Programs whose first operand is the program that really runs.
const INTERPRETERS: &[&str] = &["node", "bun", "python", "sh", "bash"];

/// A process of this user.
struct Process {
    id: u32,
    words: Vec<String>,
    /// The files that it has open for writing, where the system tells.
    writes: Option<Vec<PathBuf>>,
}

impl Agent {
    /// Refuses if the agent runs, or if any program is writing in one of its folders.
    pub(super) fn require_stopped(self) -> Result<(), Failure> {
        let folders = self.folders();
        let is_inside = |file: &PathBuf| folders.iter().any(|folder| file.starts_with(folder));
        let is_it = |process: &Process| match &process.writes {
            Some(files) if files.iter().any(is_inside) => true,
            // Hermes always has its log open, which tells this installation from another.
            Some(_) if self == Self::Hermes => false,
            _ => process.runs(self.program()),
        };
        let processes = processes().map_err(|error| Failure::io("list the processes", &error))?;
        match processes.iter().find(|process| process.id != std::process::id() && is_it(process)) {
            Some(Process { id, .. }) => Err(Failure::denied(
                format!("{self} is running (process {id}), so its files were left as they are"),
                self.how_to_stop(),
            )),
            None => Ok(()),
        }
    }

    pub(super) fn how_to_stop(self) -> String {
        format!("Stop {self}, with any gateway or service of it, and run `tacita doctor --scrub`.")
    }
}

/// A Hermes that runs in `folder`, or any program that writes there but outside Tacita's `home`.
pub fn hermes_process(folder: &Path, home: &Path) -> Result<Option<u32>, Failure> {
    let (Ok(folder), Ok(home)) = (folder.canonicalize(), home.canonicalize()) else {
        return Ok(None);
    };
    let is_it = |process: &Process| match &process.writes {
        Some(files) => {
            files.iter().any(|file| file.starts_with(&folder) && !file.starts_with(&home))
        }
        None => process.runs(Agent::Hermes.program()),
    };
    let processes = processes().map_err(|error| Failure::io("list the processes", &error))?;
    Ok(processes.into_iter().filter(is_it).map(|it| it.id).find(|&id| id != std::process::id()))
}

impl Process {
    /// By the program's name, a script's, or a title such as `openclaw-gateway`.
    fn runs(&self, program: &str) -> bool {
        let operands = self.words.iter().filter(|word| !word.starts_with('-'));
        let mut names = operands.filter_map(|word| Path::new(word).file_stem()?.to_str());
        let first = names.next().unwrap_or_default();
        let is_interpreter = INTERPRETERS.contains(&first.trim_end_matches(char::is_numeric));
        let name = if is_interpreter { names.next().unwrap_or_default() } else { first };
        name.split(['-', ' ']).next() == Some(program)
    }
}

#[cfg(target_os = "linux")]
fn processes() -> io::Result<Vec<Process>> {
    use std::fs::{self, DirEntry};
    use std::os::unix::fs::MetadataExt;

    // The link that stands for a descriptor has the write bit if the descriptor does.
    let written = |link: DirEntry| {
        link.metadata().ok().filter(|found| found.mode() & 0o200 != 0)?;
        fs::read_link(link.path()).ok()
    };
    let process = |folder: DirEntry| {
        let id = folder.file_name().to_str()?.parse().ok()?;
        let descriptors = fs::read_dir(folder.path().join("fd")).ok()?;
        let line = fs::read(folder.path().join("cmdline")).ok()?;
        Some(Process {
            id,
            words: String::from_utf8_lossy(&line).split('\0').map(str::to_owned).collect(),
            writes: Some(descriptors.flatten().filter_map(written).collect()),
        })
    };
    Ok(fs::read_dir("/proc")?.flatten().filter_map(process).collect())
}

#[cfg(windows)]
fn processes() -> io::Result<Vec<Process>> {
    Err(io::Error::other("on Windows, Tacita cannot tell whether an agent is running"))
}

#[cfg(all(unix, not(target_os = "linux")))]
fn processes() -> io::Result<Vec<Process>> {
    let listed = std::process::Command::new("/bin/ps").args(["-xwwo", "pid=,args="]).output()?;
    if !listed.status.success() {
        return Err(io::Error::other("ps failed"));
    }
    let process = |line: &str| {
        let mut words = line.split_whitespace();
        let id = words.next()?.parse().ok()?;
        Some(Process { id, words: words.map(str::to_owned).collect(), writes: None })
    };
    Ok(String::from_utf8_lossy(&listed.stdout).lines().filter_map(process).collect())
}
