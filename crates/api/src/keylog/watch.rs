//! Holding a key log to what is known of it.
//!
//! An account's entries are asked for by name, each with a proof, which costs O(log n). A server
//! could leave one out of that answer, so a monitor also reads every entry, once.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tacita_core::{Checkpoint, Fingerprint, Frontier, KeyEventKind, Prefix, PublicKeys, Version};

use super::entry::leaf_hash;
use super::{KeyEntry, KeyLogHead, LogFault, Source};
use crate::messages::{Base64, Consistency, Entries, Inclusions};

/// A server's answers about its log. None is believed.
pub trait KeyLog {
    /// Why there was no answer, or a wrong one.
    type Error: From<LogFault>;

    /// The newest checkpoint.
    fn checkpoint(&self) -> Result<String, Self::Error>;

    /// A run of entries from `start` on.
    fn entries(&self, start: u64) -> Result<Entries, Self::Error>;

    /// Entries of `account` from `start` on, proved in the tree of `size`.
    fn inclusions(
        &self,
        account: Fingerprint,
        size: u64,
        start: u64,
    ) -> Result<Inclusions, Self::Error>;

    /// The proof that the tree of size `to` begins with that of size `from`.
    fn consistency(&self, from: u64, to: u64) -> Result<Consistency, Self::Error>;
}

/// What a member remembers of one server's log. All of it was verified.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Watch {
    /// The newest signed note.
    checkpoint: Option<String>,
    /// The entries under the member's account.
    entries: BTreeSet<KeyEntry>,
    /// Below this index the server was asked for those.
    asked: u64,
    /// How many entries of all accounts were read, and the peaks of their tree.
    read: (u64, Base64),
}

impl Watch {
    /// The newest checkpoint that was verified.
    pub fn checkpoint(&self) -> Option<&str> {
        self.checkpoint.as_deref()
    }

    /// Takes the log's newest checkpoint, if `server` signed it and it extends the one before.
    pub fn follow<'a, L: KeyLog>(
        &'a mut self,
        log: &'a L,
        server: &'a PublicKeys,
    ) -> Result<Watching<'a, L>, L::Error> {
        let note = log.checkpoint()?;
        let head = KeyLogHead::verify(&note, server).map_err(|_| LogFault::Unsigned)?;
        let known = self.checkpoint().and_then(|note| Checkpoint::claimed_prefix(note).ok());
        let watching = Watching { watch: self, log, server, head };
        if let Some(known) = known {
            watching.check_extends(known, Source::Remembered)?;
        }
        if known != Some(head) {
            watching.watch.checkpoint = Some(note);
        }
        Ok(watching)
    }
}

/// A log at a signed head that is consistent with all that was seen before.
pub struct Watching<'a, L> {
    watch: &'a mut Watch,
    log: &'a L,
    server: &'a PublicKeys,
    head: Prefix,
}

impl<L: KeyLog> Watching<'_, L> {
    /// How many entries the log has.
    pub fn size(&self) -> u64 {
        self.head.size
    }

    /// Checks the log against a published checkpoint, which was fetched before the log's own.
    pub fn check_published(&self, note: &str) -> Result<(), L::Error> {
        // As an editor or a web host may have changed it.
        let note = note.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n");
        let published = KeyLogHead::verify(&note, self.server);
        self.check_extends(published.map_err(|_| LogFault::PublishedByOther)?, Source::Published)
    }

    /// Checks the log against the checkpoints that other members quote. One that the server did not
    /// sign is ignored, so no member can discredit an honest server.
    pub fn check_witnessed(&self, notes: &BTreeSet<String>) -> Result<(), L::Error> {
        let mut checked = vec![self.head];
        for note in notes {
            if Checkpoint::claimed_prefix(note).is_ok_and(|head| !checked.contains(&head))
                && let Ok(head) = KeyLogHead::verify(note, self.server)
            {
                self.check_extends(head, Source::Witnessed)?;
                checked.push(head);
            }
        }
        Ok(())
    }

    /// Checks that the log has each of `accepted`: entries of the member's own `account`, for
    /// records that the server held before this head was fetched.
    pub fn check_included(
        &mut self,
        account: Fingerprint,
        accepted: &[KeyEntry],
    ) -> Result<(), L::Error> {
        // An entry that was once left out of an answer may be given now.
        for start in [self.watch.asked, 0] {
            let proved = self.entries_of(account, start)?;
            self.watch.entries.extend(proved);
            self.watch.asked = self.head.size;
            if accepted.iter().all(|entry| self.watch.entries.contains(entry)) {
                break;
            }
        }
        let omitted = accepted.iter().find(|entry| !self.watch.entries.contains(entry));
        omitted.map_or(Ok(()), |entry| Err(LogFault::Omitted(*entry).into()))
    }

    /// Reads on through all accounts' entries, for `pages` answers at most, and keeps those under
    /// the member's own `account`. Returns how many are still unread.
    pub fn monitor(&mut self, account: Fingerprint, pages: usize) -> Result<u64, L::Error> {
        let (size, peaks) = &self.watch.read;
        let mut tree = Frontier::from_peaks(*size, &peaks.0).unwrap_or_default();
        for _ in 0..pages {
            let unread = self.head.size.saturating_sub(tree.size());
            if unread == 0 {
                break;
            }
            let mut page = self.log.entries(tree.size())?.entries;
            page.truncate(unread.try_into().unwrap_or(usize::MAX));
            page.iter().for_each(|entry| tree.push(Version::from_bytes(leaf_hash(&entry.0))));
            if page.is_empty() || !self.extends(Prefix::from(&tree))? {
                return Err(LogFault::Unproven.into());
            }
            self.watch.entries.extend(page.iter().filter_map(|entry| under(account, entry)));
            self.watch.read = (tree.size(), Base64(tree.peaks().to_vec()));
        }
        Ok(self.head.size.saturating_sub(tree.size()))
    }

    /// Checks that each entry found under the member's account is among `held`: those of the control
    /// records that it has verified. Another is a planted key, or a record that is withheld.
    pub fn check_known(&self, held: &[KeyEntry]) -> Result<(), LogFault> {
        let held: BTreeSet<_> = held.iter().collect();
        let unknown = self.watch.entries.iter().find(|entry| !held.contains(entry));
        unknown.map_or(Ok(()), |entry| Err(LogFault::Unknown(*entry)))
    }

    /// Whether the log has `member` under `account`, which may be anybody's. A revoked key fails.
    pub fn has_key(&self, account: Fingerprint, member: Fingerprint) -> Result<bool, L::Error> {
        let entries = self.entries_of(account, 0)?;
        let about = (entries.iter().chain(&self.watch.entries))
            .filter(|entry| (entry.account, entry.member) == (account, member));
        match about.map(|entry| entry.kind).max() {
            None => Ok(false),
            Some(KeyEventKind::Revocation) => Err(LogFault::Revoked(member).into()),
            Some(KeyEventKind::Root | KeyEventKind::Grant) => Ok(true),
        }
    }

    fn entries_of(&self, account: Fingerprint, mut start: u64) -> Result<Vec<KeyEntry>, L::Error> {
        let mut entries = Vec::new();
        while start < self.head.size {
            let page = self.log.inclusions(account, self.head.size, start)?;
            for included in &page.entries {
                let (index, leaf) = (included.index, leaf_hash(&included.entry.0));
                let holds = |proof: Vec<_>| self.head.verify_inclusion(index, leaf, &proof).is_ok();
                if index < start || !hashes(&included.proof).is_some_and(holds) {
                    return Err(LogFault::Unproven.into());
                }
                entries.extend(under(account, &included.entry));
                start = index + 1;
            }
            if page.next.is_none() || page.entries.is_empty() {
                break;
            }
        }
        Ok(entries)
    }

    fn check_extends(&self, earlier: Prefix, source: Source) -> Result<(), L::Error> {
        let (known, size) = (earlier.size, self.head.size);
        if size < known {
            return Err(LogFault::RolledBack { than: source, known, size }.into());
        }
        match self.extends(earlier)? {
            true => Ok(()),
            false => Err(LogFault::Split { with: source, known, size }.into()),
        }
    }

    fn extends(&self, earlier: Prefix) -> Result<bool, L::Error> {
        if earlier.size == 0 || earlier.size == self.head.size {
            return Ok(earlier.size == 0 || earlier == self.head);
        }
        let proof = hashes(&self.log.consistency(earlier.size, self.head.size)?.proof);
        Ok(proof.is_some_and(|proof| self.head.verify_consistency(&earlier, &proof).is_ok()))
    }
}

/// An entry that this release cannot read says nothing to it about any key.
fn under(account: Fingerprint, entry: &Base64) -> Option<KeyEntry> {
    KeyEntry::from_bytes(&entry.0).ok().filter(|entry| entry.account == account)
}

fn hashes(proof: &[Base64]) -> Option<Vec<[u8; 32]>> {
    proof.iter().map(|hash| hash.0.as_slice().try_into().ok()).collect()
}
