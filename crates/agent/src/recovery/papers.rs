//! Writing a kit or shares, and erasing the seed once one has been read back.

use std::fs;
use std::path::{Path, PathBuf};

use tacita_audit::{Decision, Event, Receipt};
use tacita_platform::folder;
use tacita_recovery::KnownRemote;
use tacita_store::{Home, OwnerSeed, Passphrase, files};
use tacita_sync::{Remote, Remotes};
use zeroize::Zeroizing;

use super::{Cover, others_kit};
use crate::Failure;
use crate::protocol::{Papers, RawPath, SealSeed, Seed, SeedSource, WritePapers};
use crate::service::Session;

impl Session<'_> {
    pub(crate) fn write_papers(
        &self,
        WritePapers { papers, source }: WritePapers,
    ) -> Result<Vec<RawPath>, Failure> {
        let seed = match source {
            SeedSource::Given(seed) => self.own_seed(&seed)?,
            SeedSource::KeyFile(typed) => {
                let passphrase =
                    typed.map(|typed| Passphrase::new(&String::from_utf8_lossy(typed.expose())));
                self.store().owner_seed(passphrase.as_ref())?
            }
        };
        let remotes: Vec<_> = Remotes::list(self.store())?.iter().map(known).collect();
        let (rule, pages) = match papers {
            Papers::Kit(RawPath(path)) => {
                ("recovery kit", vec![(path, tacita_recovery::kit(&seed, &remotes)?)])
            }
            Papers::Shares { threshold, count, folder: RawPath(folder) } => {
                let pages = tacita_recovery::shares(&seed, threshold, count, &remotes)?;
                folder::create_private(&folder)
                    .map_err(|error| Failure::io(format!("create {}", folder.display()), &error))?;
                let paths = (1..).map(|number| folder.join(format!("share-{number}.txt")));
                ("recovery shares", paths.zip(pages).collect())
            }
        };
        self.record(allowed(Event::SecretRevealed, rule))?;
        write_all(&pages)?;
        if Cover::of(self.store())? == Cover::NoKit {
            Cover::note_kit(self.store())?;
        }
        Ok(pages.into_iter().map(|(path, _)| RawPath(path)).collect())
    }

    pub(crate) fn seal_seed(&self, SealSeed(seed): SealSeed) -> Result<bool, Failure> {
        self.own_seed(&seed)?;
        let held = self.store().holds_seed();
        if held {
            self.record(allowed(Event::SettingChanged, "recovery seal"))?;
            Cover::note_kit(self.store())?;
            self.store().erase_owner_seed()?;
        }
        Ok(held)
    }

    pub(crate) fn own_seed(&self, seed: &Seed) -> Result<OwnerSeed, Failure> {
        Some(seed.open()?)
            .filter(|seed| seed.fingerprint() == self.store().owner())
            .ok_or_else(others_kit)
    }
}

/// Writes a kit from a home too damaged to take a receipt or list its remotes. Without one, its backups would be lost too.
pub fn rescue_kit(home: &Home, passphrase: Option<&str>, path: &Path) -> Result<(), Failure> {
    let seed = home.owner_seed(passphrase.map(Passphrase::new).as_ref())?;
    write(path, &tacita_recovery::kit(&seed, &[])?)
}

fn known(remote: &Remote) -> KnownRemote {
    let needs = if remote.is_s3() {
        let given = [("AWS_REGION", remote.region()), ("AWS_ENDPOINT_URL", remote.endpoint())];
        let lines = given
            .into_iter()
            .filter_map(|(name, value)| Some(format!("\n  Also set: {name}={}", value?)));
        format!("AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY{}", String::from_iter(lines))
    } else if remote.is_server() {
        "nothing more, since the kit itself signs in".to_owned()
    } else {
        "the way to the disk or share that holds this folder".to_owned()
    };
    KnownRemote { address: remote.url(), needs }
}

/// Part of a set, beside part of an older one, would pass for a whole set. So a failure leaves none of it.
fn write_all(pages: &[(PathBuf, Zeroizing<String>)]) -> Result<(), Failure> {
    pages.iter().enumerate().try_for_each(|(written, (path, page))| {
        write(path, page).inspect_err(|_| {
            pages[..written].iter().for_each(|(path, _)| drop(fs::remove_file(path)))
        })
    })
}

pub(super) fn write(path: &Path, page: &str) -> Result<(), Failure> {
    files::write_new_private(path, page)
        .map_err(|error| Failure::io(format!("write {}", path.display()), &error))
}

pub(super) fn allowed(event: Event, rule: &str) -> Receipt {
    Receipt {
        rule: Some(rule.to_owned()),
        decision: Some(Decision::Allowed),
        ..Receipt::new(event)
    }
}
