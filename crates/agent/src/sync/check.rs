//! `check`, `check --repair` and `audit verify --remote`.

use tacita_store::{Class, Progress, Unit};
use tacita_sync::{FaultKind, Remote, Remotes, Repair, Setbacks};

use super::notice;
use crate::protocol::{
    AnchorVerified, CheckCopies, CopiesChecked, HomeChecked, VerifyAnchor, Visited,
};
use crate::service::Session;
use crate::{Failure, Kind};

const PACKS_NAMED: usize = 3;
const MEND: &str = "`tacita check --repair` mends it from a remote that has a copy.";
const NO_COPY: &str = "No remote that was reached has a good copy. Add one that has, and repair again. Otherwise \
    forget the snapshots and remove the files that need it, and run `tacita snapshot prune`.";
const NO_RECORDS: &str = "No remote that was reached can mend it. `tacita secret export` saves what this home can still \
    read. Then stop the daemon, move the home aside, and run `tacita recovery restore`.";

impl Session<'_> {
    pub(crate) fn check_copies(
        &self,
        CheckCopies { remote, repair }: CheckCopies,
        progress: &Progress,
    ) -> Result<CopiesChecked, Failure> {
        let _turn = self.take_turn(progress)?;
        let mut checked = CopiesChecked::default();
        let named = remote.map(|name| Remotes::find(self.store(), &name)).transpose()?;
        if repair != Repair::No {
            // The remotes are mended from the home, so that comes first.
            checked.home = Some(self.mend_home(&mut checked.notices, progress)?);
        } else if named.is_none() {
            checked.home = Some(self.check_home(MEND, MEND, progress)?);
        }
        if let Some(home) = &mut checked.home {
            home.errors.extend(self.received().check(progress)?);
        }
        match named {
            Some(remote) => checked.remotes.push(self.check_remote(&remote, repair, progress)?),
            None if repair == Repair::No => {}
            None => {
                for remote in Remotes::list(self.store())? {
                    checked.remotes.push(self.mend_unless_emptied(&remote, repair, progress)?);
                }
            }
        }
        let visited: Vec<_> = checked.remotes.iter().map(|it| it.report.remote.as_str()).collect();
        // A damaged note is among the home's errors.
        checked.notices.extend(self.account_warnings(&visited).unwrap_or_default());
        match Setbacks::pending(self.store()) {
            Ok(Some(setback)) if repair != Repair::No => {
                Setbacks::clear(self.store())?;
                checked.notices.push(format!("Cleared the warning that {setback}."));
            }
            // A damaged note is among the home's errors.
            pending => checked.notices.extend(pending.ok().flatten().as_ref().map(notice)),
        }
        Ok(checked)
    }

    pub(crate) fn verify_anchor(
        &self,
        VerifyAnchor(name): VerifyAnchor,
        progress: &Progress,
    ) -> Result<AnchorVerified, Failure> {
        let remote = Remotes::find(self.store(), &name)?;
        progress.begin("Verifying", Unit::Items, None);
        let covered = self.audit().verify()?.into();
        Ok(AnchorVerified {
            covered,
            anchored: tacita_sync::verify_anchor(self.store(), &remote, progress)?,
        })
    }

    fn check_remote(
        &self,
        remote: &Remote,
        repair: Repair,
        progress: &Progress,
    ) -> Result<Visited, Failure> {
        self.visit(remote, progress, |store, remote, progress| {
            tacita_sync::check(store, remote, repair, progress)
        })
    }

    /// An empty folder may be a drive that is not mounted, so it is filled only by name.
    fn mend_unless_emptied(
        &self,
        remote: &Remote,
        repair: Repair,
        progress: &Progress,
    ) -> Result<Visited, Failure> {
        let found = self.check_remote(remote, Repair::No, progress)?;
        match found.report.faults.first() {
            Some(fault) if fault.kind != FaultKind::Emptied => {
                self.check_remote(remote, repair, progress)
            }
            _ => Ok(found),
        }
    }

    fn mend_home(
        &self,
        notices: &mut Vec<String>,
        progress: &Progress,
    ) -> Result<HomeChecked, Failure> {
        let found = self.check_home(NO_RECORDS, NO_COPY, progress)?;
        if found.errors.is_empty() {
            return Ok(found);
        }
        let remotes = match Remotes::list(self.store()) {
            Err(error) if error.class() == Class::Damaged => {
                notices.push(
                    "The list of remotes was damaged. Add them again with `tacita remote add`."
                        .to_owned(),
                );
                Vec::new()
            }
            remotes => remotes?,
        };
        let mended = tacita_sync::mend_home(self.store(), &remotes, progress)?;
        notices.extend(mended.obstacles.iter().map(notice));
        let reloaded = self.reload();
        let mut left = self.check_home(NO_RECORDS, NO_COPY, progress)?;
        left.errors.extend(reloaded.err().filter(|_| left.errors.is_empty()));
        if mended.records_lost > 0 {
            let cause = format!(
                "{} damaged records had reached no remote, and are lost",
                mended.records_lost
            );
            left.errors.push(Failure::no(
                cause,
                "Make the latest changes again. The rest of the home is usable.",
            ));
        }
        Ok(HomeChecked { records_mended: mended.records, packs_mended: mended.packs, ..left })
    }

    fn check_home(
        &self,
        for_records: &str,
        for_packs: &str,
        progress: &Progress,
    ) -> Result<HomeChecked, Failure> {
        let mut checked = HomeChecked::default();
        progress.begin("Checking records", Unit::Items, None);
        match self.store().verify() {
            Ok(verified) => checked.records = verified.records,
            Err(error) if error.class() == Class::Damaged => {
                checked.errors.push(Failure::no(error, for_records))
            }
            Err(error) => return Err(error.into()),
        }
        let read = self.each_blob_space(|_, blobs, roots| {
            let report = blobs.check(roots, progress)?;
            checked.packs += report.packs;
            checked.bytes += report.bytes;
            checked.errors.extend(describe(&report).map(|cause| Failure::no(cause, for_packs)));
            Ok(())
        });
        match read {
            Err(damage) if damage.kind == Kind::No => {
                checked.errors.extend(checked.errors.is_empty().then_some(damage));
            }
            read => read?,
        }
        Ok(checked)
    }
}

fn describe(report: &tacita_blobs::Report) -> Option<String> {
    let missing = report.missing.iter().map(|pack| format!("pack {pack} is missing"));
    let damaged = report.damaged.iter().map(|pack| format!("pack {pack} is damaged"));
    let mut causes: Vec<_> = missing.chain(damaged).collect();
    if causes.len() > PACKS_NAMED {
        let others = causes.drain(PACKS_NAMED..).count();
        causes.push(format!("so are {others} more"));
    }
    if report.lost_chunks > 0 {
        causes.push(format!("{} pieces of files have no good copy", report.lost_chunks));
    }
    causes.extend(report.unreadable.clone().filter(|_| causes.is_empty()));
    (!causes.is_empty()).then(|| format!("in the home, {}", causes.join("; ")))
}
