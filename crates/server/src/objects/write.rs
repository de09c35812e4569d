//! Storing an object.

use std::io::BufRead;

use tacita_api::Code;
use tacita_api::names::ObjectName;
use tacita_api::signature::BodyCheck;
use tacita_core::{ControlRecord, Fingerprint, Rights};

use super::entry::Leftover;
use super::room::charge;
use super::segment::Fitting;
use super::{Entry, Name, Room, loose, stored_at};
use crate::ServerError;
use crate::caller::{Caller, Standing, lock_account};
use crate::database::Sql;
use crate::error::{Outcome, require};
use crate::membership::Examined;
use crate::routes::Received;
use crate::service::Instance;

/// What an object's bytes turned out to be.
enum Checked {
    Control(Box<Examined>),
    Segment(Box<Fitting>),
    Sealed,
}

struct Upload<'a> {
    caller: &'a Caller,
    name: &'a Name,
    entry: Entry,
    checked: Checked,
}

impl Instance {
    /// Refuses what can be refused before the body is read.
    pub(crate) fn admit(&self, caller: &Caller, name: &Name, size: u64) -> Outcome<()> {
        let (account, standing) = (caller.account, &caller.standing);
        self.database.read(|sql| check_may_put(sql, account, standing, name, size)).map(drop)
    }

    pub(crate) fn put(&self, caller: &Caller, name: &Name, body: &Received) -> Outcome<()> {
        check_hashes(caller, name, body)?;
        let checked = match name.says {
            ObjectName::Control(_) => {
                let record = ControlRecord::from_bytes(body.to_vec()?);
                let examine = |sql: &mut Sql<'_>| {
                    self.examine(sql, caller.account, caller.standing.membership, record)
                };
                Checked::Control(Box::new(self.database.read(examine)?))
            }
            ObjectName::Segment(says) => {
                Checked::Segment(Box::new(self.fit(caller, name, says, &mut body.reader()?)?))
            }
            ObjectName::Witness { .. } | ObjectName::Pack(..) => Checked::Sealed,
        };
        let upload =
            Upload { caller, name, entry: Entry::new(body.size(), caller.member)?, checked };
        let leftovers = match body.in_memory() {
            Some(bytes) if !matches!(name.says, ObjectName::Pack(..)) => {
                self.database.transaction(|sql| self.commit(sql, &upload, Some(bytes)))?
            }
            _ => self.put_in_store(&upload, body)?,
        };
        self.discard_all(leftovers);
        Ok(())
    }

    fn put_in_store(&self, upload: &Upload<'_>, body: &Received) -> Outcome<Vec<Leftover>> {
        let Upload { caller, name, entry: Entry { size, stamp, .. }, .. } = upload;
        self.database.transaction(|sql| -> Outcome<()> {
            let standing = caller.lock(sql, self.clock.now())?;
            let adds = check_may_put(sql, caller.account, &standing, name, *size)?;
            Ok(loose::reserve(sql, caller.account, stamp, adds, standing.now)?)
        })?;
        let stored =
            body.store(&*self.store, &stored_at(stamp)).map_err(Into::into).and_then(|()| {
                self.database.transaction(|sql| {
                    lock_account(sql, caller.account)?;
                    // Once the sweep has given up on it, its bytes may go at any time.
                    require(loose::release(sql, caller.account, stamp)?, Code::Unavailable)?;
                    self.commit(sql, upload, None)
                })
            });
        if stored.is_err()
            && let Err(error) = self.abandon(caller.account, stamp)
        {
            tracing::warn!(%error, "a failed upload keeps its quota until it is swept");
        }
        stored
    }

    fn commit(
        &self,
        sql: &mut Sql<'_>,
        Upload { caller, name, entry, checked }: &Upload<'_>,
        inline: Option<&[u8]>,
    ) -> Outcome<Vec<Leftover>> {
        let (account, standing) = (caller.account, caller.lock(sql, self.clock.now())?);
        check_may_put(sql, account, &standing, name, entry.size)?;
        match checked {
            Checked::Control(examined) => {
                self.take_in(sql, account, standing.membership, examined)?;
            }
            Checked::Segment(fitting) => {
                fitting.confirm(sql, account, &standing, self.settings.caps.segments)?;
            }
            Checked::Sealed => {}
        }
        let mut leftovers =
            Vec::from_iter(entry.store(sql, account, &name.text, inline, standing.now)?);
        if let Checked::Segment(fitting) = checked {
            leftovers.extend(fitting.store(sql, account, standing.now)?);
        }
        Ok(leftovers)
    }
}

/// Returns what the object adds to the account's use: nothing, if it is there already.
fn check_may_put(
    sql: &mut Sql<'_>,
    account: Fingerprint,
    standing: &Standing,
    name: &Name,
    size: u64,
) -> Outcome<u64> {
    standing.access.check_writing(standing.now)?;
    match name.says.space() {
        Some(space) => standing.check(Rights::ADD, space).and(standing.check_not_ended())?,
        // An account that has ended must still be able to revoke, and to let a restore in.
        None => standing.check_admin()?,
    }
    require(size <= name.says.largest(), Code::TooLarge)?;
    require(size > 0, Code::BadObject)?;
    if let Some(former) = Entry::find(sql, account, &name.text)? {
        return require(former.size == size, Code::BadObject).map(|()| 0);
    }
    Room::for_object(sql, account, standing, &name.says)?.check(size).map(|()| charge(size))
}

/// The body must be the one that was signed, and the one that its name stands for.
fn check_hashes(caller: &Caller, name: &Name, body: &Received) -> Outcome<()> {
    let (mut signed, mut named) = (BodyCheck::new(caller.digest), name.says.hasher());
    let mut reader = body.reader()?;
    loop {
        let piece = reader.fill_buf().map_err(ServerError::Spool)?;
        if piece.is_empty() {
            signed.finish()?;
            return require(name.says.fits(&named), Code::BadObject);
        }
        signed.update(piece);
        named.update(piece);
        let length = piece.len();
        reader.consume(length);
    }
}
