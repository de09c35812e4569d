//! Connecting and disconnecting: every file is worked out in memory, and only then is any written.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Site;
use super::journal::{Changed, Journal};
use super::plan::Plan;
use super::settings::{Document, Format};
use crate::protocol::{ListRoutes, RemoveRoutes, RouteInfo};
use crate::{Client, Failure};

pub(super) const JOURNAL: &str = "tacita-connection.json";

/// What a host is to call.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    /// The `tacita` binary.
    pub binary: &'a Path,
    /// The Tacita home.
    pub home: &'a Path,
}

/// What [`connect`] did.
#[derive(Serialize)]
pub struct Connected {
    /// Whether any file changed.
    pub changed: bool,
    /// The routes that the host now uses.
    pub routes: Vec<RouteInfo>,
    /// What the user must do or know.
    pub notes: Vec<String>,
    /// The URLs of the routes that it no longer uses.
    #[serde(skip)]
    pub abandoned: Vec<String>,
}

/// Writes the hooks and the MCP entry and, given a `proxy`, the base URL.
pub fn connect(
    site: &Site,
    program: Program<'_>,
    proxy: Option<&Client>,
) -> Result<Connected, Failure> {
    let known = proxy.map(|client| client.call(&ListRoutes)).transpose()?.unwrap_or_default();
    let connected = write(site, program, proxy, &known);
    if let Some(client) = proxy.filter(|_| connected.is_err()) {
        let is_new = |route: &RouteInfo| known.iter().all(|old| old.port != route.port);
        for route in client.call(&ListRoutes)?.into_iter().filter(is_new) {
            client
                .call(&RemoveRoutes { agent: Some(site.host.agent()), port: Some(route.port) })?;
        }
    }
    connected
}

fn write(
    site: &Site,
    program: Program<'_>,
    proxy: Option<&Client>,
    known: &[RouteInfo],
) -> Result<Connected, Failure> {
    let mut files = Files::default();
    let former = files.journal(site)?.unwrap_or_default();
    files.undo(site, &former)?;
    let plan = Plan::make(site, program, proxy.map(|client| (client, known)), &mut files)?;

    let mut journal = Journal {
        files: Vec::new(),
        folders: former.folders,
        binary: program.binary.to_owned(),
        home: program.home.to_owned(),
        routes: plan.routes.iter().map(|it| (it.url.clone(), it.upstream.clone())).collect(),
    };
    for (path, (format, edits)) in &plan.edits {
        let file = files.open(path, *format)?;
        // Doing it again would move Tacita's lines below those that the user has added since.
        let standing = former
            .files
            .iter()
            .find(|old| old.path == *path && old.is_of(edits) && old.lost(&file.saved).is_empty());
        journal.files.push(match standing {
            Some(old) => {
                file.edited = file.saved.clone();
                old.clone()
            }
            None => Changed::apply(&mut file.edited, edits)?,
        });
        let missing = path.ancestors().skip(1).take_while(|folder| !folder.exists());
        journal.folders.extend(missing.map(Path::to_owned));
    }
    journal.folders.sort_by(|one, other| other.cmp(one));
    journal.folders.dedup();

    let text = serde_json::to_string_pretty(&journal)
        .map_err(|error| Failure::usage(error, "Use paths that are valid UTF-8."))?;
    files.open(&site.folder.join(JOURNAL), Format::Whole)?.edited.adopt(Some(text))?;
    // The journal was opened first and so is saved first: no edit is ever without its record.
    let changed = save(files.0.iter())?;
    let abandoned =
        former.routes.into_keys().filter(|url| !journal.routes.contains_key(url)).collect();
    Ok(Connected { changed, routes: plan.routes, notes: plan.notes, abandoned })
}

/// Takes back what [`connect`] wrote, and returns the URLs of the routes that it used. `None` if it wrote nothing.
pub fn disconnect(site: &Site) -> Result<Option<Vec<String>>, Failure> {
    let mut files = Files::default();
    let Some(journal) = files.journal(site)? else { return Ok(None) };
    files.undo(site, &journal)?;
    files.open(&site.folder.join(JOURNAL), Format::Whole)?.edited.adopt(None)?;
    save(files.0.iter().rev())?;
    for folder in &journal.folders {
        // One that the host has used since is not empty, and stays.
        let _ = fs::remove_dir(folder);
    }
    Ok(Some(journal.routes.into_keys().collect()))
}

/// What is left of a connection.
pub(crate) struct Standing {
    pub(crate) binary: PathBuf,
    pub(crate) home: PathBuf,
    pub(crate) urls: Vec<String>,
    /// Settings that were written and are gone, or that turn the hooks off.
    pub(crate) faults: Vec<String>,
    /// Codex runs no hook until the user has trusted it.
    pub(crate) awaits_trust: bool,
}

/// `None` if the host is not connected.
pub(crate) fn inspect(site: &Site) -> Result<Option<Standing>, Failure> {
    let mut files = Files::default();
    let Some(journal) = files.journal(site)? else { return Ok(None) };
    let mut faults = Vec::new();
    for changed in &journal.files {
        let lost = changed.lost(&files.open(&changed.path, changed.format)?.saved);
        if !lost.is_empty() {
            faults.push(format!("{} has changed {}", changed.path.display(), lost.join(", ")));
        }
    }
    faults.extend(super::plan::hooks_turned_off(site)?);
    let Journal { binary, home, routes, .. } = journal;
    let urls = routes.into_keys().collect();
    Ok(Some(Standing {
        binary,
        home,
        urls,
        faults,
        awaits_trust: super::plan::awaits_trust(site)?,
    }))
}

/// The files in hand, in the order of their opening.
#[derive(Default)]
pub(super) struct Files(Vec<File>);

pub(super) struct File {
    pub(super) saved: Document,
    pub(super) edited: Document,
}

impl Files {
    pub(super) fn open(&mut self, path: &Path, format: Format) -> Result<&mut File, Failure> {
        let index = self.0.iter().position(|file| file.saved.path == path).unwrap_or(self.0.len());
        if index == self.0.len() {
            let saved = Document::open(path, format)?;
            self.0.push(File { edited: saved.clone(), saved });
        }
        Ok(&mut self.0[index])
    }

    fn journal(&mut self, site: &Site) -> Result<Option<Journal>, Failure> {
        let path = site.folder.join(JOURNAL);
        let text = self.open(&path, Format::Whole)?.saved.content();
        text.map(serde_json::from_str).transpose().map_err(|_| {
            Failure::usage(
                format!("{} is damaged", path.display()),
                format!("Delete it, then run `tacita connect {}`.", site.host.name()),
            )
        })
    }

    fn undo(&mut self, site: &Site, journal: &Journal) -> Result<(), Failure> {
        for changed in &journal.files {
            changed.undo(&mut self.open(&changed.path, changed.format)?.edited)?;
        }
        super::plan::restore_catalogs(site, &journal.routes, self)
    }
}

/// Saves all that changed or none of it, and says whether there was any.
fn save<'a>(files: impl Iterator<Item = &'a File>) -> Result<bool, Failure> {
    let changed: Vec<_> = files.filter(|it| it.edited.content() != it.saved.content()).collect();
    for (done, file) in changed.iter().enumerate() {
        if let Err(failure) = file.edited.save() {
            changed[..done].iter().rev().try_for_each(|file| file.saved.save())?;
            return Err(failure);
        }
    }
    Ok(!changed.is_empty())
}
