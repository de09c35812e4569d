//! What agents and guests can leave on a remote, and how the owner is rid of it.
//!
//! Whoever reads a space can make names there that verify, so such a name is not the owner's word.

use std::collections::{HashMap, HashSet};

use tacita_store::{Fingerprint, Rights, SpaceId};

use super::Visit;
use super::download::Download;
use super::packs::Stock;
use crate::error::Result;
use crate::layout::Contents;
use crate::{Fault, FaultKind};

impl Visit<'_> {
    /// Takes for foreign the segments that bear the id of a log of another space.
    pub(super) fn disown_misplaced(&mut self, contents: &mut Contents) {
        let spaces = self.store.all_spaces().into_iter().map(|(_, space)| space.id);
        let places: HashMap<_, _> = spaces
            .flat_map(|space| self.store.logs(space).into_iter().map(move |log| (log.id, space)))
            .collect();
        contents.logs.retain(|(space, log), segments| {
            let is_in_place = places.get(log).is_none_or(|known| known == space);
            if !is_in_place {
                self.foreign.extend(segments.iter().map(|segment| segment.name.clone()));
            }
            is_in_place
        });
    }

    /// A home keeps the first log that it gets of an id, so a device's goes before any other's.
    pub(super) fn without_impostors<'d>(&self, mut news: Vec<Download<'d>>) -> Vec<Download<'d>> {
        let by_device = |it: &Download<'_>| {
            self.store.access(it.head.author).is_some_and(|access| access.was_admin())
        };
        let taken: HashSet<_> =
            news.iter().filter(|it| by_device(it)).map(|it| it.head.log).collect();
        news.retain(|it| by_device(it) || !taken.contains(&it.head.log));
        news
    }

    /// Adds to `fault` who, besides the devices, could write where it lies.
    pub(super) fn name_suspects(&self, fault: &mut Fault) {
        if !self.store.is_admin() || fault.kind < FaultKind::Altered {
            return;
        }
        let lies_in = |space: &SpaceId| {
            let folder = format!("{space}/logs/");
            let there =
                self.listing.keys().filter_map(|it| it.strip_prefix(&folder)?.split_once('/'));
            let here = self.store.logs(*space).into_iter().map(|log| log.id.to_string());
            (there.map(|(log, _)| log.to_owned()).chain(here).chain([space.to_string()]))
                .any(|id| fault.detail.split([' ', '/', ':', ',']).any(|word| word == id))
        };
        let spaces = self.store.all_spaces().into_iter().map(|(_, space)| space.id);
        let suspects: HashSet<_> =
            spaces.filter(lies_in).flat_map(|it| self.store.outsiders(Rights::ADD, it)).collect();
        let members = self.store.members().into_iter();
        let names: Vec<_> = (members.filter(|member| suspects.contains(&member.fingerprint)))
            .map(|it| it.name.unwrap_or_else(|| format!("{:.12}", it.fingerprint)))
            .collect();
        if !names.is_empty() {
            fault.detail += &format!(" ({} could write there)", names.join(", "));
        }
    }

    /// Removes what no record accounts for, from each space in which a revoked outsider wrote.
    /// Nothing else would free the room that it takes.
    pub(super) fn clear_leavings(&mut self, contents: &Contents, stock: &Stock) -> Result<()> {
        // Damage in the home can hide the records that account for an object.
        if !self.store.is_admin() || self.faults.iter().any(|it| it.kind == FaultKind::HomeDamaged)
        {
            return Ok(());
        }
        let mut strays: Vec<_> = self.foreign.iter().collect();
        strays.extend(contents.packs.keys().filter(|name| !stock.lists(name)));
        for (&(_, log), segments) in &contents.logs {
            for segment in segments {
                strays.extend((!self.holds(log, segment)?).then_some(&segment.name));
            }
        }
        for (_, space) in self.store.all_spaces().iter().filter(|it| self.is_deserted(it.1.id)) {
            let folder = format!("{}/", space.id);
            let mut here = strays.iter().filter(|name| name.starts_with(&folder));
            here.try_for_each(|name| self.link.delete(name))?;
        }
        Ok(())
    }

    /// Whether an outsider who wrote to `space` is revoked, and nothing there may yet be adopted.
    fn is_deserted(&self, space: SpaceId) -> bool {
        let is_revoked =
            |it: &Fingerprint| self.store.access(*it).is_some_and(|it| it.is_revoked());
        self.store.outsiders(Rights::ADD, space).iter().any(is_revoked)
            && self.store.claimants(space) == self.store.writers(space)
    }
}
