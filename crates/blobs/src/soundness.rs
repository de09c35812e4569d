//! Whether a pack can be relied on: it is read in full, unless it was lately and is untouched.
//!
//! Any write to a file moves its change time, and no program can move that back. Only decay of
//! the medium leaves no trace, and so a finding is believed for a week and no longer.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, SystemTime};

use minicbor::{Decode, Encode};
use tacita_pack::PackId;
use tacita_platform::Status;

use crate::Blobs;
use crate::error::Result;
use crate::folder::create_folder;
use crate::index::{Index, IndexedPack};
use crate::ledger::{Listing, Pack};
use crate::pack_file::PackFile;
use crate::pool::locked;

/// The coarsest clock of a file system. A write within one tick of the last may leave no trace.
pub(crate) const TICK: Duration = Duration::from_secs(2);
const BELIEVED_SECONDS: i64 = 7 * 24 * 60 * 60;
const CACHE_KEY: &str = "verified packs";

/// What changes when a file does.
#[derive(Clone, Copy, PartialEq, Eq, Encode, Decode)]
pub(crate) struct Stamp {
    #[n(0)]
    inode: u64,
    #[n(1)]
    size: u64,
    #[n(2)]
    modified: (i64, i64),
    #[n(3)]
    changed: (i64, i64),
}

impl Stamp {
    pub(crate) fn of(file: &Status) -> Self {
        Self {
            inode: file.identity.1,
            size: file.size,
            modified: file.modified,
            changed: file.changed,
        }
    }
}

/// That a pack was whole at a time, and how its file looked.
#[derive(Clone, Copy, Encode, Decode)]
pub(crate) struct Finding {
    #[n(0)]
    stamp: Stamp,
    #[n(1)]
    time: i64,
}

impl Finding {
    pub(crate) fn now(file: &Status) -> Self {
        Self { stamp: Stamp::of(file), time: now() }
    }

    fn holds_for(&self, file: &Status) -> bool {
        self.stamp == Stamp::of(file)
            && self.time.saturating_sub(self.stamp.modified.0) >= TICK.as_secs().cast_signed()
            && (0..BELIEVED_SECONDS).contains(&now().saturating_sub(self.time))
    }

    /// Fails unless the pack is whole now, reading it again if this finding no longer tells.
    pub(crate) fn confirm(&self, path: PathBuf, id: PackId) -> Result<()> {
        let file = PackFile::open(path, id)?;
        if self.holds_for(&file.status()?) { Ok(()) } else { file.check_hash() }
    }
}

/// The verdicts of one writer or prune. Each pack is judged once, when it is first needed.
pub(crate) struct Soundness<'a> {
    blobs: &'a Blobs<'a>,
    index: Arc<Index>,
    verdicts: Vec<OnceLock<Option<Finding>>>,
    remembered: OnceLock<HashMap<PackId, Finding>>,
    new: Mutex<HashMap<PackId, Finding>>,
}

impl<'a> Soundness<'a> {
    pub(crate) fn new(blobs: &'a Blobs<'a>, index: Arc<Index>) -> Self {
        let verdicts = index.packs.iter().map(|_| OnceLock::new()).collect();
        Self { blobs, index, verdicts, remembered: OnceLock::new(), new: Mutex::default() }
    }

    /// A pack that cannot be read, for whatever reason, is not sound.
    pub(crate) fn is_sound(&self, slot: usize) -> bool {
        self.verdicts[slot].get_or_init(|| self.judge(&self.index.packs[slot]).ok()).is_some()
    }

    /// The packs found sound so far.
    pub(crate) fn relied_on(&self) -> impl Iterator<Item = (Listing, Finding)> {
        (self.index.packs.iter().zip(&self.verdicts))
            .filter_map(|(pack, verdict)| Some((pack.listing, (*verdict.get()?)?)))
    }

    pub(crate) fn note(&self, pack: Pack, finding: Finding) {
        locked(&self.new).insert(pack.id, finding);
    }

    /// Keeps the findings for later writers. Failing to costs them time and nothing else.
    pub(crate) fn save(&self) {
        let _ = self.try_save();
    }

    fn judge(&self, pack: &IndexedPack) -> Result<Finding> {
        let id = pack.listing.pack.id;
        let file = PackFile::open(self.blobs.folder.pack(id), id)?;
        let status = file.status()?;
        if let Some(finding) = self.remembered().get(&id).filter(|old| old.holds_for(&status)) {
            return Ok(*finding);
        }
        let finding = Finding::now(&status);
        file.check_hash()?;
        // Another member could have sealed anything under a chunk's id.
        if !pack.listing.is_vouched_for && !self.blobs.undecodable(pack, &file)?.is_empty() {
            return Err(file.damaged());
        }
        self.note(pack.listing.pack, finding);
        Ok(finding)
    }

    fn remembered(&self) -> &HashMap<PackId, Finding> {
        self.remembered.get_or_init(|| self.load().unwrap_or_default())
    }

    fn load(&self) -> Option<HashMap<PackId, Finding>> {
        let sealed = fs::read(self.cache_path()).ok()?;
        let key = self.blobs.store.cache_key(CACHE_KEY);
        minicbor::decode(&key.open(self.blobs.space.as_bytes(), &sealed).ok()?).ok()
    }

    fn try_save(&self) -> Option<()> {
        let new = locked(&self.new);
        if new.is_empty() {
            return None;
        }
        let listed = self.index.packs.iter().map(|pack| &pack.listing.pack.id);
        let old = listed.filter_map(|id| self.remembered().get_key_value(id));
        let findings = minicbor::to_vec(old.chain(&*new).collect::<HashMap<_, _>>()).ok()?;
        let key = self.blobs.store.cache_key(CACHE_KEY);
        let mut draft = self.blobs.folder.draft().ok()?;
        draft.write_all(&key.seal(self.blobs.space.as_bytes(), &findings).ok()?).ok()?;
        let path = self.cache_path();
        create_folder(path.parent()?).ok()?;
        draft.persist(path).ok().map(drop)
    }

    fn cache_path(&self) -> PathBuf {
        self.blobs.store.home().path().join("cache").join(format!("{}.packs", self.blobs.space))
    }
}

fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs().cast_signed())
}
