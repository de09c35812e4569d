//! Bundles: runs of a log's records, already opened, under one seal of this device's.
//!
//! A record has two seals, a commitment and padding, which cost far more to check than its content does to use. A
//! bundle spares a reader that, and nothing else: its root still has to lead to the log's head and tip, and its
//! author's rights are looked up anew. It is a cache, so one that is missing or does not open is made again.
//!
//! Bundles hold records, not a feature's view of them, so that an erasure costs one bundle and not the whole view.

use std::ops::Range;

use minicbor::bytes::{ByteArray, ByteSlice};
use rusqlite::{Connection, OptionalExtension};
use tacita_core::{Content, Evidence, Frontier, Header, LogId, OpenRecord, SealKey, Version};
use zeroize::Zeroizing;

use super::{Log, Row};
use crate::Store;
use crate::error::{Result, unless_damaged};

/// How many records a bundle covers. It starts at a multiple of this, so it is a subtree of its log.
pub(super) const RUN: u64 = 512;
/// A record that takes more bytes than this is left out, which keeps a bundle within 6 MiB.
const LARGEST_RECORD: usize = 12 << 10;
const PADDING_STEP: usize = 16 << 10;
/// When SQLite balances a tree it can leave copies of a row's first bytes behind, but not of its last. So this much
/// of a seal's start, which has the nonce, is stored at the end.
const ROTATION: usize = SealKey::OVERHEAD;

/// A record's leaf, its header and, unless erased, its evidence and body. `None` if it is left out.
type Item<'a, H> = Option<(Version, H, Option<(ByteArray<32>, ByteArray<32>, &'a ByteSlice)>)>;

/// A sealed bundle that is not stored yet.
pub(crate) struct Bundle {
    log: LogId,
    first: u64,
    context: Vec<u8>,
    sealed: Vec<u8>,
}

/// What a bundle holds.
pub(super) struct Unbundled {
    pub(super) root: Version,
    /// `None` stands for one that was left out.
    pub(super) records: Vec<Option<OpenRecord>>,
}

/// Makes bundles of the rows that pass by in order.
#[derive(Default)]
pub(crate) struct Bundler {
    items: Vec<Zeroizing<Vec<u8>>>,
    tree: Frontier,
}

impl Bundler {
    /// Returns a bundle if `row`, which `db` must hold, ends a run that was given from its start.
    pub(crate) fn add(
        &mut self,
        db: &Connection,
        log: &Log<'_>,
        row: &Row,
    ) -> Result<Option<Bundle>> {
        if !log.is_bundled() || row.position % RUN != self.items.len() as u64 {
            return Ok(None);
        }
        self.items.push(encode(row));
        self.tree.push(row.leaf);
        if self.items.len() < RUN as usize {
            return Ok(None);
        }
        let root = std::mem::take(&mut self.tree).root();
        let size = root.len() + self.items.iter().map(|item| item.len()).sum::<usize>();
        let size = size.next_multiple_of(PADDING_STEP);
        let mut plain = Zeroizing::new(Vec::with_capacity(size));
        plain.extend_from_slice(&root);
        self.items.drain(..).for_each(|item| plain.extend_from_slice(&item));
        plain.resize(size, 0);

        let first = run_of(row.position).start;
        let context = log.bundle_context(db, first)?;
        let mut sealed = log.catalog.device.bundle_key.seal(&context, &plain)?;
        sealed.rotate_left(ROTATION);
        Ok(Some(Bundle { log: log.id, first, context, sealed }))
    }
}

impl Bundle {
    /// For the transaction in which it was made.
    pub(crate) fn insert(&self, db: &Connection) -> Result<()> {
        db.prepare_cached("REPLACE INTO bundles (log, first, sealed) VALUES (?, ?, ?)")?
            .execute((self.log.as_bytes(), self.first, &self.sealed))?;
        Ok(())
    }
}

impl Store {
    /// Stores a bundle that was made from a snapshot, unless an erasure or a repair has come in between.
    pub(crate) fn keep(&self, bundle: &Bundle) -> Result<()> {
        self.change(|change| {
            let log = change.known.catalog.log(bundle.log)?;
            match log.bundle_context(change.db, bundle.first)? == bundle.context {
                true => bundle.insert(change.db),
                false => Ok(()),
            }
        })
    }
}

impl Log<'_> {
    /// The run that starts at `first`, if a bundle has it. Wiping is slow, so one `buffer` serves a whole read.
    pub(super) fn unbundle(
        &self,
        db: &Connection,
        first: u64,
        buffer: &mut Zeroizing<Vec<u8>>,
    ) -> Result<Option<Unbundled>> {
        let mut load = || {
            let mut select =
                db.prepare_cached("SELECT sealed FROM bundles WHERE log = ? AND first = ?")?;
            let found = select.query_row((self.id.as_bytes(), first), |row| {
                unrotate(row.get_ref(0)?.as_blob().unwrap_or_default(), buffer);
                Ok(())
            });
            found.optional()?.map(|()| self.bundle_context(db, first)).transpose()
        };
        let Some(context) = unless_damaged(load())?.flatten() else { return Ok(None) };
        let plain = self.catalog.device.bundle_key.open_in_place(&context, buffer);
        Ok(plain.ok().and_then(decode))
    }

    /// Removes the bundle that covers `position`, if there is one.
    pub(crate) fn drop_bundle(&self, db: &Connection, position: u64) -> Result<()> {
        db.prepare_cached("DELETE FROM bundles WHERE log = ? AND first = ?")?
            .execute((self.id.as_bytes(), run_of(position).start))?;
        Ok(())
    }

    /// Receipts are many, and seldom read whole but to verify them.
    pub(super) fn is_bundled(&self) -> bool {
        self.is_indexed()
    }

    /// All that can change about a run: its last leaf by a repair, and which of its bodies are erased. So a bundle
    /// from before either does not open, even if someone puts it back.
    fn bundle_context(&self, db: &Connection, first: u64) -> Result<Vec<u8>> {
        let run = run_of(first);
        let mut context = [self.id.as_bytes().as_slice(), &first.to_be_bytes()].concat();
        self.leaves(db, run.end - 1..run.end, |leaf| context.extend(leaf.as_bytes()))?;
        context.extend(self.erased(db, run)?.into_iter().flat_map(u64::to_be_bytes));
        Ok(context)
    }
}

/// The positions that share a bundle with `position`.
pub(super) fn run_of(position: u64) -> Range<u64> {
    let first = position - position % RUN;
    first..first + RUN
}

fn encode(row: &Row) -> Zeroizing<Vec<u8>> {
    let size = row.sealed.header.len() + row.sealed.body.len();
    let content = row.content.as_ref().map(|Content { body, evidence }| {
        (evidence.salt.into(), evidence.sealed.into(), body.as_slice().into())
    });
    let item: Item<'_, &Header> =
        (size <= LARGEST_RECORD).then_some((row.leaf, &row.header, content));
    // The seals take more room than an item's framing, so this never grows and leaves no copy.
    let mut encoded = Zeroizing::new(Vec::with_capacity(size.min(LARGEST_RECORD)));
    minicbor::encode(item, &mut *encoded).expect("writing to a vector cannot fail");
    encoded
}

fn unrotate(stored: &[u8], buffer: &mut Zeroizing<Vec<u8>>) {
    // Growing it in place would leave the last bundle's plaintext behind.
    if buffer.capacity() < stored.len() {
        *buffer = Zeroizing::new(Vec::with_capacity(stored.len().next_power_of_two()));
    }
    let (end, start) = stored.split_at(stored.len().saturating_sub(ROTATION));
    buffer.clear();
    buffer.extend_from_slice(start);
    buffer.extend_from_slice(end);
}

fn decode(plain: &[u8]) -> Option<Unbundled> {
    let (root, items) = plain.split_first_chunk()?;
    let mut decoder = minicbor::Decoder::new(items);
    let mut records = Vec::with_capacity(RUN as usize);
    for _ in 0..RUN {
        let item: Item<'_, Header> = decoder.decode().ok()?;
        records.push(item.map(|(version, header, content)| {
            let content = content.map(|(salt, sealed, body)| Content {
                body: Zeroizing::new(body.to_vec()),
                evidence: Evidence { salt: *salt, sealed: *sealed },
            });
            OpenRecord { version, header, content }
        }));
    }
    Some(Unbundled { root: Version::from_bytes(*root), records })
}
