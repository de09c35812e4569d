//! Sending packs, and taking back those of an upload that failed.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use tacita_blobs::{PackId, inventory};
use tacita_store::{SpaceId, Store};
use tacita_sync::{Flight, ObjectError, Objects, Obstacle, pack_name};
use wasm_bindgen::JsValue;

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
    /// Every pack of an upload is made in one buffer, since WebAssembly gives no memory back.
    spare: Cell<Vec<u8>>,
}

struct Waiting {
    name: String,
    bytes: Vec<u8>,
}

/// A pack that travels from a file, while the next is made.
struct Leaving {
    name: String,
    file: JsValue,
    flight: Flight,
}

/// An upload under way. Unless it is kept, its packs become strays.
pub(crate) struct Upload<'a> {
    member: &'a Member,
    leaving: Cell<Option<Leaving>>,
}

impl<'a> Upload<'a> {
    pub(crate) fn begin(member: &'a Member) -> Self {
        member.shelf.sending.upload.replace(Some(Vec::new()));
        Self { member, leaving: Cell::new(None) }
    }

    /// Starts the packs that wait, and then does `work`, during which other calls may run.
    pub(crate) async fn pause<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let sending = &self.member.shelf.sending;
        sending.is_paused.set(true);
        for pack in sending.waiting.take() {
            self.launch(pack).await?;
        }
        let outcome = work.await;
        sending.is_paused.set(false);
        outcome
    }

    /// For when a record lists the packs.
    pub(crate) fn keep(self) -> Result<()> {
        let shelf = &self.member.shelf;
        shelf.sending.upload.take().into_iter().flatten().try_for_each(|id| shelf.settled(id))
    }

    /// A pack that arrived after it was taken back would stay for good.
    pub(crate) async fn abandon(self) {
        if let Some(Leaving { flight, .. }) = self.leaving.take() {
            let _ = flight.land().await;
        }
        outgoing::remove(&self.place()).await;
    }

    /// Waits until the server has the pack that is on its way.
    pub(crate) async fn land(&self) -> Result<()> {
        let Some(Leaving { name, file, flight }) = self.leaving.take() else { return Ok(()) };
        let shelf = &self.member.shelf;
        let was_paused = shelf.sending.is_paused.replace(true);
        if let Err(error) = flight.land().await {
            let Some(bytes) = outgoing::read(&file).await else { return Err(error.into()) };
            shelf.send_again(error, &name, &bytes)?;
        }
        outgoing::remove(&self.place()).await;
        shelf.sending.is_paused.set(was_paused);
        Ok(())
    }

    async fn launch(&self, Waiting { name, mut bytes }: Waiting) -> Result<()> {
        let shelf = &self.member.shelf;
        self.land().await?;
        match outgoing::write(&self.place(), &bytes).await {
            Some(file) => {
                let flight = shelf.server.start_put(&name, &bytes, &file)?;
                self.leaving.set(Some(Leaving { name, file, flight }));
            }
            None => shelf.send(&name, &bytes)?,
        }
        bytes.clear();
        shelf.sending.spare.set(bytes);
        Ok(())
    }

    fn place(&self) -> String {
        format!("{}.pack", disk::folder(&self.member.remote.url()))
    }
}

impl Sending {
    pub(crate) fn spare_buffer(&self) -> Vec<u8> {
        self.spare.take()
    }
}

impl Drop for Upload<'_> {
    fn drop(&mut self) {
        let sending = &self.member.shelf.sending;
        sending.waiting.take();
        sending.spare.take();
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
        self.send(&name, &bytes)
    }

    pub(crate) fn send_waiting(&self) -> Result<()> {
        let mut waiting = self.sending.waiting.take().into_iter();
        waiting.try_for_each(|Waiting { name, bytes }| self.send(&name, &bytes))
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

    fn send(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.server.put(name, bytes).or_else(|error| self.send_again(error, name, bytes))
    }

    /// Tries once more, if `error` may have passed.
    fn send_again(&self, error: ObjectError, name: &str, bytes: &[u8]) -> Result<()> {
        if error.obstacle != Obstacle::Passing {
            return Err(error.into());
        }
        // A server that refuses hangs up on the body, and the browser then tells no reason.
        let account = self.server.account()?;
        let needed = account.used.saturating_add(bytes.len() as u64);
        match account.quota.is_some_and(|quota| needed > quota) {
            true => Err(Obstacle::Full.because("it is full").into()),
            false => Ok(self.server.put(name, bytes)?),
        }
    }
}
