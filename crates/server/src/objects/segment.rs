//! Checking a segment, which takes no key.
//!
//! Readers take the head that reaches furthest, so a longer fork would roll a log back. A member
//! without the delete right may therefore only continue its own log: the segment must rebuild the
//! same tree as every signed one that it overlaps, and lack no body that they have.

use std::io::{self, ErrorKind, Read};

use tacita_api::Code;
use tacita_api::names::SegmentName;
use tacita_core::{Checkpoint, FORMAT_VERSION, Fingerprint, PublicKeys, Rights, Skimmed};

use super::entry::Leftover;
use super::stored_log::{StoredLog, StoredSegment};
use super::{Entry, Name};
use crate::ServerError;
use crate::caller::{Caller, Standing, stored_keys};
use crate::database::Sql;
use crate::error::{Failure, Outcome, require};
use crate::service::Instance;

const LARGEST_NOTE: u64 = 8 << 10;

/// A segment that fits the log as it was stored when the check began.
pub(super) struct Fitting {
    log: StoredLog,
    segment: StoredSegment,
    author: Fingerprint,
    /// Whether it erases or forks what a head covers, or is in another's log.
    takes_delete_right: bool,
    /// Parts of another branch, which no head ever covered.
    stranded: Vec<String>,
}

impl Instance {
    /// Reads the segment from `input`, to its end.
    pub(super) fn fit(
        &self,
        caller: &Caller,
        name: &Name,
        says: SegmentName,
        input: &mut impl Read,
    ) -> Outcome<Fitting> {
        let log = self.database.read(|sql| StoredLog::around(sql, caller.account, &says))?;
        let may_delete = caller.standing.has(Rights::DELETE, says.space);
        let is_own = log.author.is_none_or(|author| author == (says.space, caller.member));
        let is_here = log.author.is_none_or(|(space, _)| space == says.space);
        let is_admin = caller.standing.check_admin().is_ok();
        require(is_own || may_delete && is_here || is_admin, Code::Forbidden)?;

        let before = log.tree_before(&says).ok_or(Code::Conflict)?;
        let (name, after, erased) = (name.text.clone(), before.clone(), Vec::new());
        let mut segment = StoredSegment { name, says, before, after, erased };
        let Walked { erases, departs_from } = walk(&log, &mut segment, input)?;
        let signed = log.signed();
        let (forked, stranded): (Vec<_>, Vec<_>) =
            departs_from.into_iter().partition(|stored| stored.says.end <= signed);
        let rewrites = erases || !forked.is_empty();
        require(may_delete || !rewrites, Code::Conflict)?;
        let stranded = stranded.into_iter().map(|stored| stored.name.clone()).collect();

        let known = log.author.filter(|_| is_here).map(|(_, author)| author);
        let author = match says.has_head {
            true => self.signer_of(caller, &read_note(input)?, &segment, known)?,
            false => known.unwrap_or(caller.member),
        };
        require(input.read(&mut [0]).map_err(unreadable)? == 0, Code::BadObject)?;
        let takes_delete_right = rewrites || !is_own || author != caller.member;
        Ok(Fitting { log, segment, author, takes_delete_right, stranded })
    }

    /// The member who signed `note` for just this tree.
    fn signer_of(
        &self,
        caller: &Caller,
        note: &str,
        StoredSegment { says, after, .. }: &StoredSegment,
        known: Option<Fingerprint>,
    ) -> Outcome<Fingerprint> {
        let signed = |keys: &PublicKeys| {
            Checkpoint::signed_by(note, keys, says.space)
                .is_ok_and(|head| head.log() == says.log && head.covers(after))
        };
        if signed(&caller.keys) {
            return Ok(caller.member);
        }
        require(caller.standing.has(Rights::DELETE, says.space), Code::BadObject)?;
        self.database.read(|sql| {
            if let Some(known) = known
                && signed(&stored_keys(sql, caller.account, known)?)
            {
                return Ok(known);
            }
            let authority = self.authority(sql, caller.account, caller.standing.membership)?;
            let mut authors = authority.authors(says.space).map(|author| author.fingerprint());
            let author = authors.find(|author| authority.keys_of(*author).is_some_and(signed));
            Ok(author.ok_or(Code::BadObject)?)
        })
    }
}

impl Fitting {
    /// Checks, with the account locked, that nothing which the fit rested on has changed.
    pub(super) fn confirm(
        &self,
        sql: &mut Sql<'_>,
        account: Fingerprint,
        standing: &Standing,
        most_segments: u64,
    ) -> Outcome<()> {
        let says = &self.segment.says;
        if self.takes_delete_right {
            standing.check(Rights::DELETE, says.space)?;
        } else if !standing.has(Rights::DELETE, says.space) {
            let statement = "SELECT COUNT(*) FROM segments WHERE account = $1 AND log = $2";
            let (count,): (u64,) = sql.one(statement, &[&account, &says.log])?;
            require(count < most_segments, Code::TooManySegments)?;
        }
        require(StoredLog::around(sql, account, says)? == self.log, Code::Unavailable)
    }

    pub(super) fn store(
        &self,
        sql: &mut Sql<'_>,
        account: Fingerprint,
        now: i64,
    ) -> Result<Vec<Leftover>, ServerError> {
        let (says, mut leftovers) = (&self.segment.says, Vec::new());
        self.segment.insert(sql, account)?;
        if self.log.author != Some((says.space, self.author)) {
            sql.run(
                "INSERT INTO authors (account, log, space, author) VALUES ($1, $2, $3, $4)
                 ON CONFLICT (account, log) DO UPDATE SET space = $3, author = $4",
                &[&account, &says.log, &says.space, &self.author],
            )?;
        }
        for name in &self.stranded {
            leftovers.extend(Entry::remove(sql, account, name, now)?);
        }
        Ok(leftovers)
    }
}

struct Walked<'a> {
    /// Whether it lacks a body that a head covers, and that is not erased yet.
    erases: bool,
    /// The stored segments that it is not shown to share a branch with.
    departs_from: Vec<&'a StoredSegment>,
}

/// Reads the records, growing `segment`'s tree, and compares that wherever a stored one ends.
fn walk<'a>(
    log: &'a StoredLog,
    segment: &mut StoredSegment,
    input: &mut impl Read,
) -> Outcome<Walked<'a>> {
    let (says, signed) = (segment.says, log.signed());
    let mut ahead = log.segments.iter().filter(|stored| stored.says.end > says.start).peekable();
    let mut walked = Walked { erases: false, departs_from: Vec::new() };
    let (mut erased, mut ends_right) = (0, false);
    require(read_array(input)? == [FORMAT_VERSION], Code::BadObject)?;
    for position in says.start..says.end {
        let mut item = read_item(input)?;
        let record = Skimmed::read(&mut item).map_err(unreadable)?;
        require(item.limit() == 0, Code::BadObject)?;
        if record.is_erased {
            erased += 1;
            segment.mark_erased(position);
            walked.erases |= position < signed && !log.has_erased(position);
        }
        ends_right = record.version.as_bytes().starts_with(&says.last);
        segment.after.push(record.version);
        while let Some(stored) = ahead.next_if(|stored| stored.says.end == position + 1) {
            walked.departs_from.extend(Some(stored).filter(|it| it.after != segment.after));
        }
    }
    require(ends_right && erased == says.erased, Code::BadObject)?;
    if !log.passes_through(&segment.after) {
        walked.departs_from.extend(ahead);
    }
    Ok(walked)
}

fn read_note(input: &mut impl Read) -> Outcome<String> {
    let mut item = read_item(input)?;
    require(item.limit() <= LARGEST_NOTE, Code::BadObject)?;
    let note = io::read_to_string(&mut item).map_err(unreadable)?;
    require(item.limit() == 0, Code::BadObject).map(|()| note)
}

fn read_item<R: Read>(input: &mut R) -> Outcome<io::Take<&mut R>> {
    let length = u32::from_be_bytes(read_array(input)?);
    Ok(input.take(length.into()))
}

fn read_array<const N: usize>(input: &mut impl Read) -> Outcome<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes).map_err(unreadable)
}

fn unreadable(error: io::Error) -> Failure {
    match error.kind() {
        ErrorKind::InvalidData | ErrorKind::UnexpectedEof => Code::BadObject.into(),
        _ => ServerError::Spool(error).into(),
    }
}
