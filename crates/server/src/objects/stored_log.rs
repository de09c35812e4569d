//! What the database knows of a log: its author, and its tree at each end of each segment.

use tacita_api::names::{ObjectName, SegmentName};
use tacita_core::{Fingerprint, Frontier, SpaceId};

use crate::ServerError;
use crate::database::Sql;

/// The part of a log that a segment touches, and all that comes after.
#[derive(PartialEq)]
pub(super) struct StoredLog {
    /// Its space and author. Until a head is there, whoever wrote to it first.
    pub(super) author: Option<(SpaceId, Fingerprint)>,
    /// By their ends.
    pub(super) segments: Vec<StoredSegment>,
}

#[derive(PartialEq)]
pub(super) struct StoredSegment {
    pub(super) name: String,
    pub(super) says: SegmentName,
    pub(super) before: Frontier,
    pub(super) after: Frontier,
    /// A bit for each record, up to the last that is erased.
    pub(super) erased: Vec<u8>,
}

impl StoredLog {
    pub(super) fn around(
        sql: &mut Sql<'_>,
        account: Fingerprint,
        segment: &SegmentName,
    ) -> Result<Self, ServerError> {
        let author = sql.maybe(
            "SELECT space, author FROM authors WHERE account = $1 AND log = $2",
            &[&account, &segment.log],
        )?;
        let rows = sql.all(
            "SELECT name, peaks_before, peaks_after, erased FROM segments
             WHERE account = $1 AND log = $2 AND reach >= $3 ORDER BY reach, name",
            &[&account, &segment.log, &segment.start],
        )?;
        let segments: Option<Vec<_>> = rows.into_iter().map(StoredSegment::from_row).collect();
        let mut segments = segments.ok_or(ServerError::Damaged("segment"))?;
        segments.retain(|stored| stored.says.space == segment.space);
        Ok(Self { author, segments })
    }

    /// How far a signed head reaches. Parts beyond that are of use to no reader yet.
    pub(super) fn signed(&self) -> u64 {
        let heads = self.segments.iter().filter(|stored| stored.says.has_head);
        heads.map(|head| head.says.end).max().unwrap_or(0)
    }

    /// The tree that `segment` says it continues, if a stored segment starts or ends with that.
    pub(super) fn tree_before(&self, segment: &SegmentName) -> Option<Frontier> {
        if segment.start == 0 {
            return (segment.before == [0; 8]).then(Frontier::default);
        }
        let ends = (self.segments.iter())
            .flat_map(|it| [(it.says.last, &it.after), (it.says.before, &it.before)]);
        (ends.filter(|(tag, _)| *tag == segment.before).map(|(_, tree)| tree))
            .find(|tree| tree.size() == segment.start)
            .cloned()
    }

    /// Whether a stored segment starts or ends with `tree`.
    pub(super) fn passes_through(&self, tree: &Frontier) -> bool {
        self.segments.iter().any(|stored| stored.before == *tree || stored.after == *tree)
    }

    pub(super) fn has_erased(&self, position: u64) -> bool {
        self.segments.iter().any(|stored| stored.has_erased(position))
    }

    /// Whether another segment holds all the records of `segment`, which is called `name`.
    pub(super) fn covers(&self, name: &str, segment: &SegmentName) -> bool {
        self.segments.iter().any(|other| {
            other.name != name && other.says.start <= segment.start && segment.end <= other.says.end
        })
    }
}

impl StoredSegment {
    fn from_row(
        (name, before, after, erased): (String, Vec<u8>, Vec<u8>, Vec<u8>),
    ) -> Option<Self> {
        let ObjectName::Segment(says) = ObjectName::parse(&name)? else { return None };
        let before = Frontier::from_peaks(says.start, &before).ok()?;
        let after = Frontier::from_peaks(says.end, &after).ok()?;
        Some(Self { name, says, before, after, erased })
    }

    pub(super) fn insert(
        &self,
        sql: &mut Sql<'_>,
        account: Fingerprint,
    ) -> Result<u64, ServerError> {
        let Self { name, says, before, after, erased } = self;
        sql.run(
            "INSERT INTO segments (account, log, reach, name, peaks_before, peaks_after, erased)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            &[&account, &says.log, &says.end, name, &before.peaks(), &after.peaks(), erased],
        )
    }

    pub(super) fn mark_erased(&mut self, position: u64) {
        let offset = (position - self.says.start) as usize;
        self.erased.resize(self.erased.len().max(offset / 8 + 1), 0);
        self.erased[offset / 8] |= 1 << (offset % 8);
    }

    fn has_erased(&self, position: u64) -> bool {
        position.checked_sub(self.says.start).is_some_and(|offset| {
            let byte = self.erased.get((offset / 8) as usize);
            byte.is_some_and(|byte| byte & (1 << (offset % 8)) != 0)
        })
    }
}
