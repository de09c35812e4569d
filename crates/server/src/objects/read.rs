//! Listing and finding objects.

use std::io::Read;
use std::ops::Range;

use tacita_api::Code;
use tacita_api::messages::{ListQuery, Listed, Page};
use tacita_api::names::CONTROL;
use tacita_core::Rights;

use super::{Name, stored_at};
use crate::caller::Caller;
use crate::error::{Outcome, require};
use crate::service::Instance;

const LARGEST_PAGE: usize = 1_000;
/// Handing a smaller file to another thread would cost more than reading it.
const READ_AT_ONCE: u64 = 64 << 10;
/// These sort before and after every character of a name.
const FIRST: char = ' ';
const LAST: char = '~';

/// An object that the caller may read.
pub(crate) enum Content {
    Inline(Vec<u8>),
    Stored { stamp: String, size: u64 },
}

impl Instance {
    /// Each folder that the caller may read is one range of the index, so others' cost nothing.
    pub(crate) fn list(&self, caller: &Caller, query: &ListQuery) -> Outcome<Page> {
        let ListQuery { prefix, after, limit } = query;
        let is_plain = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'/' | b'-');
        require(prefix.bytes().chain(after.bytes()).all(is_plain), Code::Malformed)?;
        let limit = limit.map_or(LARGEST_PAGE, |limit| limit as usize).clamp(1, LARGEST_PAGE);
        let (folders, mut objects) = (readable_folders(caller, prefix)?, Vec::new());
        self.database.read(|sql| -> Outcome<()> {
            for folder in folders {
                let from = folder.max(prefix.clone());
                let until = format!("{from}{LAST}");
                let from = from.max(format!("{after}{FIRST}"));
                let wanted = (limit - objects.len()) as u64;
                if wanted == 0 || from >= until {
                    continue;
                }
                let rows = sql.all(
                    "SELECT name, size, stamp FROM objects
                     WHERE account = $1 AND name >= $2 AND name < $3
                       AND (hidden_from IS NULL OR hidden_from <> $4)
                     ORDER BY name LIMIT $5",
                    &[&caller.account, &from, &until, &caller.member, &wanted],
                )?;
                objects.extend(rows.into_iter().map(|(name, size, stamp)| Listed {
                    name,
                    size,
                    stamp,
                }));
            }
            Ok(())
        })?;
        let next = objects.get(limit - 1).map(|last| last.name.clone());
        Ok(Page { objects, next })
    }

    pub(crate) fn find(&self, caller: &Caller, name: &Name) -> Outcome<Content> {
        let standing = &caller.standing;
        match name.says.space() {
            Some(space) => standing.check(Rights::READ, space)?,
            None => standing.access.check_reading(standing.now)?,
        }
        let row = self.database.read(|sql| {
            sql.maybe::<(String, u64, Option<Vec<u8>>)>(
                "SELECT stamp, size, bytes FROM objects LEFT JOIN contents USING (stamp)
                 WHERE account = $1 AND name = $2",
                &[&caller.account, &name.text],
            )
        })?;
        let (stamp, size, bytes) = row.ok_or(Code::NoObject)?;
        Ok(match bytes {
            Some(bytes) => Content::Inline(bytes),
            None if self.store_is_local && size <= READ_AT_ONCE => {
                let bytes = self.store.get(&stored_at(&stamp), size)?;
                Content::Inline(bytes.filter(|bytes| !bytes.is_empty()).ok_or(Code::NoObject)?)
            }
            None => Content::Stored { stamp, size },
        })
    }

    /// Bytes that the store has lost count as no object, so that a device sends them again.
    pub(crate) fn open(&self, stamp: &str, range: Range<u64>) -> Outcome<Box<dyn Read + Send>> {
        Ok(self.store.read(&stored_at(stamp), range)?.ok_or(Code::NoObject)?)
    }
}

/// In order, the folders that may hold names with `prefix`. The empty one is all of them.
fn readable_folders(caller: &Caller, prefix: &str) -> Outcome<Vec<String>> {
    let standing = &caller.standing;
    standing.access.check_reading(standing.now)?;
    if let Some(space) = prefix.split('/').next().and_then(|space| space.parse().ok()) {
        standing.check(Rights::READ, space)?;
    }
    let Some(rights) = standing.access.rights() else { return Ok(vec![String::new()]) };
    let spaces = rights.into_keys().filter(|space| standing.has(Rights::READ, *space));
    let mut folders: Vec<_> = (spaces.map(|space| format!("{space}/")).chain([CONTROL.to_owned()]))
        .filter(|folder| folder.starts_with(prefix) || prefix.starts_with(folder))
        .collect();
    folders.sort();
    Ok(folders)
}
