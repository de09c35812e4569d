//! Removing objects.
//!
//! Sync removes a segment once a longer one has taken it in. Whether the longer one is any good
//! takes a key to tell, since its name's MAC or its records may be junk. So a member without the
//! delete right only loses sight of what it removes, and a device of the owner's, which can tell,
//! removes it for good.

use tacita_api::Code;
use tacita_api::names::ObjectName;
use tacita_core::{Rights, SpaceId};

use super::stored_log::StoredLog;
use super::{Entry, Name};
use crate::caller::Caller;
use crate::database::Sql;
use crate::error::{Outcome, require};
use crate::service::Instance;

impl Instance {
    pub(crate) fn remove(&self, caller: &Caller, name: &Name) -> Outcome<()> {
        let Caller { account, member, .. } = *caller;
        let leftover = self.database.transaction(|sql| -> Outcome<_> {
            let standing = caller.lock(sql, self.clock.now())?;
            standing.access.check_writing(standing.now)?;
            let space = name.says.space().ok_or(Code::Forbidden)?;
            standing.check_not_ended()?;
            if standing.has(Rights::DELETE, space) {
                return Ok(Entry::remove(sql, account, &name.text, standing.now)?);
            }
            standing.check(Rights::ADD, space)?;
            require(!matches!(name.says, ObjectName::Pack(..)), Code::Forbidden)?;
            let Some(entry) = Entry::find(sql, account, &name.text)? else { return Ok(None) };
            match name.says {
                ObjectName::Segment(segment) => {
                    let log = StoredLog::around(sql, account, &segment)?;
                    let is_own = log.author == Some((space, member));
                    require(is_own && log.covers(&name.text, &segment), Code::Forbidden)?;
                }
                ObjectName::Witness { sequence, .. } => {
                    require(wrote_later_witness(sql, caller, space, sequence)?, Code::Forbidden)?;
                    // It holds nothing that its successor does not.
                    if entry.writer == member {
                        return Ok(Entry::remove(sql, account, &name.text, standing.now)?);
                    }
                }
                ObjectName::Control(_) | ObjectName::Pack(..) => return Err(Code::Forbidden.into()),
            }
            sql.run(
                "UPDATE objects SET hidden_from = $3 WHERE account = $1 AND name = $2",
                &[&account, &name.text, &member],
            )?;
            Ok(None)
        })?;
        self.discard_all(leftover);
        Ok(())
    }
}

fn wrote_later_witness(
    sql: &mut Sql<'_>,
    caller: &Caller,
    space: SpaceId,
    than: u64,
) -> Outcome<bool> {
    let (from, until) = (format!("{space}/witness/"), format!("{space}/witness0"));
    let names: Vec<(String,)> = sql.all(
        "SELECT name FROM objects
         WHERE account = $1 AND name > $2 AND name < $3 AND writer = $4 LIMIT 1000",
        &[&caller.account, &from, &until, &caller.member],
    )?;
    Ok(names.iter().any(|(name,)| {
        matches!(ObjectName::parse(name), Some(ObjectName::Witness { sequence, .. }) if sequence > than)
    }))
}
