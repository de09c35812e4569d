//! Sending packs, and taking back those of an upload that failed.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use tacita_blobs::{PackId, inventory};
use tacita_store::{SpaceId, Store};
use tacita_sync::{Caller, Objects, Obstacle, Server, pack_name};

use crate::failure::Result;
use crate::shelf::Packs;
use crate::{Member, disk, outgoing};

#[derive(Default)]
pub(crate) struct Sending {
    /// The packs of the upload under way, if there is one.
    upload: RefCell<Option<Vec<PackId>>>,
    /// That upload's packs which wait for its next pause.
    waiting: RefCell<Vec<Waiting>>,
    /// Whether it is in a pause, so that a pack which comes now is another call's.
    is_paused: Cell<bool>,
    has_no_strays: Cell<bool>,
}

struct Waiting {
    name: String,
    bytes: Vec<u8>,
}

/// An upload under way. Unless it is kept, its packs become strays.
pub(crate) struct Upload<'a>(&'a Member);

impl<'a> Upload<'a> {
    pub(crate) fn begin(member: &'a Member) -> Self {
        member.shelf.sending.upload.replace(Some(Vec::new()));
        Self(member)
    }

    /// Sends the packs that wait, and then does `work`, during which other calls may run.
    pub(crate) async fn pause<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let sending = &self.0.shelf.sending;
        sending.is_paused.set(true);
        for pack in sending.waiting.take() {
            self.send(&pack).await?;
        }
        let outcome = work.await;
        sending.is_paused.set(false);
        outcome
    }

    /// For when a record lists the packs.
    pub(crate) fn keep(self) -> Result<()> {
        let shelf = &self.0.shelf;
        shelf.sending.upload.take().into_iter().flatten().try_for_each(|id| shelf.settled(id))
    }

    async fn send(&self, Waiting { name, bytes }: &Waiting) -> Result<()> {
        let Member { store, remote, shelf, .. } = self.0;
        let place = format!("{}.pack", disk::folder(&remote.url()));
        let Some(file) = outgoing::write(&place, bytes).await else {
            return shelf.send(&shelf.server, name, bytes);
        };
        let sent = shelf.send(&remote.server_sending(&Caller::device(store), file)?, name, bytes);
        outgoing::remove(&place).await;
        sent
    }
}

impl Drop for Upload<'_> {
    fn drop(&mut self) {
        let sending = &self.0.shelf.sending;
        sending.waiting.take();
        sending.is_paused.set(false);
        if sending.upload.take().is_some() {
            sending.has_no_strays.set(false);
        }
    }
}

impl Packs {
    pub(crate) fn is_uploading(&self) -> bool {
        self.sending.upload.borrow().is_some()
    }

    /// Notes a pack before the server can have it. One that is no upload's is sent at once.
    pub(crate) fn take(&self, space: SpaceId, id: PackId, bytes: Vec<u8>) -> Result<()> {
        let row = (id.to_string(), space.to_string());
        self.notes.execute("REPLACE INTO unlisted (pack, space) VALUES (?, ?)", row)?;
        let (name, sending) = (pack_name(space, id), &self.sending);
        if let Some(upload) =
            sending.upload.borrow_mut().as_mut().filter(|_| !sending.is_paused.get())
        {
            upload.push(id);
            sending.waiting.borrow_mut().push(Waiting { name, bytes });
            return Ok(());
        }
        sending.has_no_strays.set(false);
        self.send(&self.server, &name, &bytes)
    }

    pub(crate) fn send_waiting(&self) -> Result<()> {
        let mut waiting = self.sending.waiting.take().into_iter();
        waiting.try_for_each(|Waiting { name, bytes }| self.send(&self.server, &name, &bytes))
    }

    /// Removes from the server the packs that this browser sent and no record lists.
    pub(crate) fn take_back_strays(&self, store: &Store) -> Result<()> {
        if self.sending.has_no_strays.get() || self.is_uploading() {
            return Ok(());
        }
        let mut select = self.notes.prepare("SELECT space, pack FROM unlisted ORDER BY space")?;
        let rows = select.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let sent: Vec<(String, String)> = rows.collect::<Result<_, _>>()?;
        for sent in sent.chunk_by(|one, other| one.0 == other.0) {
            let space: SpaceId = sent[0].0.parse()?;
            let listed = inventory(store, space)?;
            let listed = listed.live.iter().chain(&listed.condemned).map(|pack| pack.id);
            let listed = HashSet::<_>::from_iter(listed);
            for id in sent.iter().filter_map(|(_, pack)| pack.parse().ok()) {
                if !listed.contains(&id) {
                    self.server.delete(&pack_name(space, id))?;
                }
                self.settled(id)?;
            }
        }
        self.sending.has_no_strays.set(true);
        Ok(())
    }

    fn settled(&self, id: PackId) -> Result<()> {
        self.notes.execute("DELETE FROM unlisted WHERE pack = ?", [id.to_string()])?;
        Ok(())
    }

    fn send(&self, line: &Server, name: &str, bytes: &[u8]) -> Result<()> {
        match line.put(name, bytes) {
            Err(error) if error.obstacle == Obstacle::Passing => {
                // A server that refuses hangs up on the body, and the browser then tells no reason.
                let account = self.server.account()?;
                let needed = account.used.saturating_add(bytes.len() as u64);
                match account.quota.is_some_and(|quota| needed > quota) {
                    true => Err(Obstacle::Full.because("it is full").into()),
                    false => Ok(line.put(name, bytes)?),
                }
            }
            outcome => Ok(outcome?),
        }
    }
}
