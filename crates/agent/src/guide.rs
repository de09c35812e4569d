//! The guide, and the packs that this device has added. They are notes, so nothing here is synced or recalled.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex, MutexGuard};

use tacita_guide::{Guide, GuideError, Pack, PackCard};
use tacita_memory::{Actor, Found, Shown};
use tacita_store::{Fingerprint, Progress};

use crate::lock::locked;
use crate::protocol::{
    AddMintedPacks, AddPack, AskGuide, ListPacks, MadePack, MakePack, PackFile, PackInfo, PackName,
    RemovePack,
};
use crate::service::Session;
use crate::{Client, Failure, Kind};

/// Lists the packs. Each one's file is a note of its own, written before it is listed.
const PACKS: &str = "guide packs";
const MAX_PACKS: usize = 16;

/// The guide as it was last built. Its lock also puts changes of the packs in order.
#[derive(Default)]
pub(crate) struct Shelved(Mutex<Option<Arc<Guide>>>);

impl Shelved {
    fn locked(&self) -> MutexGuard<'_, Option<Arc<Guide>>> {
        locked(&self.0)
    }
}

impl AskGuide {
    /// Asks the daemon, or the manual alone if there is none to be had. Then it also says why, unless there is no home.
    pub fn answer(
        &self,
        client: Result<Client, Failure>,
    ) -> Result<(Vec<Shown>, Option<Failure>), Failure> {
        match client {
            Ok(client) => Ok((client.call(self)?, None)),
            Err(why) => Ok((self.of_manual()?, (why.kind != Kind::NoHome).then_some(why))),
        }
    }

    pub(crate) fn of_manual(&self) -> Result<Vec<Shown>, Failure> {
        Ok(Guide::new(&[])?.ask(&self.question, self.limit)?)
    }
}

impl Session<'_> {
    pub(crate) fn ask_guide(&self, asked: AskGuide) -> Result<Vec<Shown>, Failure> {
        Ok(self.guide()?.ask(&asked.question, asked.limit)?)
    }

    pub(crate) fn make_pack(
        &self,
        MakePack { name, filter }: MakePack,
    ) -> Result<MadePack, Failure> {
        let page =
            self.with_memory(|memory| Ok(memory.list(&Actor::owner(), &filter, 0, usize::MAX)))?;
        let scrubber = self.scrubber()?;
        let own =
            page.cards.into_iter().filter(Found::is_publishable).map(|found| found.show(&scrubber));
        let cards = own.map(|Shown { title, text, .. }| PackCard { title, text }).collect();
        let publisher = self.store().device();
        let file = Pack::sign(name, cards, &self.store().keys())?;
        let pack = described(&Pack::open(&file, publisher)?, publisher);
        self.record_pack("made", &pack.name)?;
        Ok(MadePack { pack, file: file.into() })
    }

    pub(crate) fn add_pack(
        &self,
        AddPack { file, publisher }: AddPack,
    ) -> Result<PackInfo, Failure> {
        let publisher = fingerprint(&publisher)?;
        self.shelve(described(&Pack::open(file.expose(), publisher)?, publisher), &file)
    }

    /// A wallet may have minted anything, so what the publisher did not sign is passed over.
    pub(crate) fn add_minted_packs(
        &self,
        AddMintedPacks { wallet, publisher }: AddMintedPacks,
        progress: &Progress,
    ) -> Result<Vec<PackInfo>, Failure> {
        let publisher = fingerprint(&publisher)?;
        let verified =
            |file: Vec<u8>| Some((described(&Pack::open(&file, publisher).ok()?, publisher), file));
        let mut packs: Vec<_> =
            self.chain_payloads(&wallet, progress)?.into_iter().filter_map(verified).collect();
        if packs.is_empty() {
            return Err(Failure::no(
                format!("that wallet has minted no pack that is signed by {publisher}"),
                "Ask the publisher for the wallet, the fingerprint and the contract.",
            ));
        }
        packs.sort_by_key(|(pack, _)| (pack.name.to_string(), Reverse(pack.created_at)));
        packs.dedup_by_key(|(pack, _)| pack.name.clone());
        packs.into_iter().map(|(pack, file)| self.shelve(pack, &file.into())).collect()
    }

    pub(crate) fn list_packs(&self, _: ListPacks) -> Result<Vec<PackInfo>, Failure> {
        Ok(self.store().note(PACKS)?.unwrap_or_default())
    }

    pub(crate) fn remove_pack(&self, RemovePack(name): RemovePack) -> Result<(), Failure> {
        let mut built = self.cards().guide.locked();
        let mut packs = self.list_packs(ListPacks)?;
        let at = packs.iter().position(|pack| pack.name == name).ok_or_else(|| {
            Failure::usage(
                format!("there is no pack {name}"),
                "`tacita memory pack list` shows them.",
            )
        })?;
        packs.remove(at);
        self.record_pack("removed", &name)?;
        *built = None;
        self.store().set_note(PACKS, &packs)?;
        Ok(self.store().remove_note(&note_of(&name))?)
    }

    fn guide(&self) -> Result<Arc<Guide>, Failure> {
        let mut built = self.cards().guide.locked();
        if let Some(guide) = &*built {
            return Ok(Arc::clone(guide));
        }
        let mut packs = Vec::new();
        for PackInfo { name, publisher, .. } in self.list_packs(ListPacks)? {
            let file: Option<PackFile> = self.store().note(&note_of(&name))?;
            let bytes = file.as_ref().map_or(&[][..], PackFile::expose);
            packs.push(Pack::open(bytes, fingerprint(&publisher)?).map_err(|error| {
                Failure::no(error, format!("Run `tacita memory pack remove {name}`."))
            })?);
        }
        Ok(Arc::clone(built.insert(Arc::new(Guide::new(&packs)?))))
    }

    /// A pack takes the place only of an earlier edition by the same publisher.
    fn shelve(&self, pack: PackInfo, file: &PackFile) -> Result<PackInfo, Failure> {
        let mut built = self.cards().guide.locked();
        let (mut packs, name) = (self.list_packs(ListPacks)?, &pack.name);
        let refusal = match packs.iter().find(|held| held.name == *name) {
            Some(held) if held.publisher != pack.publisher => {
                Some(format!("another publisher's pack is named {name}"))
            }
            Some(held) if held.created_at > pack.created_at => {
                Some(format!("a newer edition of {name} is here already"))
            }
            None if packs.len() >= MAX_PACKS => {
                Some(format!("a device has at most {MAX_PACKS} packs"))
            }
            _ => None,
        };
        if let Some(message) = refusal {
            return Err(Failure::no(message, "`tacita memory pack remove NAME` makes way for it."));
        }
        packs.retain(|held| held.name != *name);
        packs.push(pack.clone());
        self.record_pack("added", name)?;
        *built = None;
        self.store().set_note(&note_of(name), file)?;
        self.store().set_note(PACKS, &packs)?;
        Ok(pack)
    }

    fn record_pack(&self, act: &str, name: &PackName) -> Result<(), Failure> {
        self.record_change(format!("guide pack {name} {act}"))
    }
}

fn described(pack: &Pack, publisher: Fingerprint) -> PackInfo {
    PackInfo {
        name: pack.name().clone(),
        publisher: publisher.to_string(),
        created_at: pack.created_at(),
        cards: pack.cards(),
    }
}

fn note_of(name: &PackName) -> String {
    format!("guide pack {name}")
}

fn fingerprint(typed: &str) -> Result<Fingerprint, Failure> {
    typed.replace(|c: char| c.is_whitespace() || c == ':', "").parse().map_err(|_| {
        Failure::usage(
            "that is not a fingerprint",
            "It is the 64 hex digits that the publisher's `tacita memory pack make` printed.",
        )
    })
}

impl From<GuideError> for Failure {
    fn from(error: GuideError) -> Self {
        Self::new(error.class().into(), &error, error.next_step())
    }
}
