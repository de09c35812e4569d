//! Reading everything, and believing nothing that was found before.

use std::collections::HashSet;
use std::sync::Arc;

use tacita_pack::PackId;
use tacita_store::{Class, Progress, Unit};

use crate::Blobs;
use crate::error::Result;
use crate::index::{IndexedPack, Location};
use crate::ledger::Standing;
use crate::marker::{Marker, Roots};
use crate::pack_file::PackFile;
use crate::pack_parts::unless_lost;

/// What [`Blobs::check`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// The number of packs that should be here.
    pub packs: u64,
    /// Their size.
    pub bytes: u64,
    /// Those that have no file.
    pub missing: Vec<PackId>,
    /// Those with a wrong byte, or with a chunk that does not decode to its id.
    pub damaged: Vec<PackId>,
    /// How many chunks that records reach have no good copy.
    pub lost_chunks: u64,
    /// Why not everything that records reach could be traced.
    pub unreadable: Option<String>,
}

impl Report {
    /// Whether nothing is wrong.
    pub fn is_sound(&self) -> bool {
        self.missing.is_empty()
            && self.damaged.is_empty()
            && self.lost_chunks == 0
            && self.unreadable.is_none()
    }
}

/// The state of one pack.
struct Examined {
    is_whole: bool,
    /// The offsets of the chunks that do not decode. Absent if none can be read.
    undecodable: Option<HashSet<u32>>,
}

impl Blobs<'_> {
    /// Hashes every pack, decodes and re-hashes every chunk, and looks for all that `roots` reach.
    ///
    /// Damage is in the report. An error means that the check itself could not be done.
    pub fn check(&self, roots: Roots<'_>, progress: &Progress) -> Result<Report> {
        let _no_prune = self.folder.lock_shared(progress)?;
        let mut report = Report::default();
        let mut index = self.reread_index()?;
        let marks = loop {
            let mut marker = Marker::new(self, Arc::clone(&index), progress);
            report.unreadable = match roots(self, &mut marker) {
                Err(error) if error.class() == Class::Damaged => Some(error.to_string()),
                other => other.map(|()| None)?,
            };
            // A record appended meanwhile may reach packs that the index lacks.
            match self.current_index()? {
                newer if !marker.marks.absent.is_empty() && !Arc::ptr_eq(&newer, &index) => {
                    index = newer;
                }
                _ => break marker.marks,
            }
        };

        let size = |pack: &IndexedPack| pack.listing.pack.size;
        progress.begin("Checking", Unit::Bytes, Some(index.packs.iter().map(size).sum()));
        let mut states = Vec::new();
        let examine = |pack| Ok((pack, self.examine(pack)?));
        self.readers.run(index.packs.iter().map(Ok), 1, examine, |(pack, state)| {
            self.add_to(&mut report, pack, &state);
            states.push(state);
            Ok(progress.advance(size(pack))?)
        })?;

        let is_good = |copy: &Location| {
            let undecodable = states[copy.slot()].undecodable.as_ref();
            undecodable.is_some_and(|offsets| !offsets.contains(&copy.entry.offset))
        };
        let spoilt = marks.reached().filter(|copies| !copies.iter().any(is_good)).count();
        report.lost_chunks = (spoilt + marks.absent.len()) as u64;
        Ok(report)
    }

    fn examine(&self, pack: &IndexedPack) -> Result<Examined> {
        let id = pack.listing.pack.id;
        let Some(file) = unless_lost(PackFile::open(self.folder.pack(id), id))? else {
            return Ok(Examined { is_whole: false, undecodable: None });
        };
        let has_its_hash = unless_lost(file.check_hash())?.is_some();
        let undecodable = unless_lost(self.undecodable(pack, &file))?;
        let is_whole = has_its_hash && undecodable.as_ref().is_some_and(HashSet::is_empty);
        Ok(Examined { is_whole, undecodable })
    }

    fn add_to(&self, report: &mut Report, pack: &IndexedPack, state: &Examined) {
        let (standing, pack) = (pack.listing.standing, pack.listing.pack);
        if standing == Standing::Deleted {
            return;
        }
        report.packs += 1;
        report.bytes += pack.size;
        if !state.is_whole {
            let exists = self.folder.pack(pack.id).exists();
            if exists { &mut report.damaged } else { &mut report.missing }.push(pack.id);
        }
    }
}
