//! Importing and exporting.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use tacita_memory::import::{self, Format, Incoming};
use tacita_memory::{Actor, Card, Imported, Trust};
use tacita_store::files::{replace_file, write_new_private};
use tacita_store::{Progress, Unit};
use zeroize::Zeroizing;

use crate::Failure;
use crate::protocol::{ExportCards, ImportCards};
use crate::service::Session;

impl Session<'_> {
    pub(crate) fn import_cards(
        &self,
        ImportCards { path, piped, format, labels }: ImportCards,
        progress: &Progress,
    ) -> Result<Imported, Failure> {
        let actor = self.card_writer(&labels)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (format, bytes) = match piped {
            Some(piped) => {
                let format = format.unwrap_or_else(|| Format::of(&name, piped.expose()));
                (format, Zeroizing::new(piped.expose().to_vec()))
            }
            None => read(&path, &name, format)?,
        };
        let template =
            labels.applied_to(Card { source: Some(name), ..Card::new("", Trust::External) });
        let cards = self.make_cards(&bytes, format, &template, progress)?;
        drop(bytes);
        progress.begin("Storing", Unit::Items, None);
        let imported = self.store_cards(&actor, cards)?;
        self.embed_imported(progress);
        Ok(imported)
    }

    pub(crate) fn make_cards(
        &self,
        bytes: &[u8],
        format: Format,
        template: &Card,
        progress: &Progress,
    ) -> Result<Vec<Incoming>, Failure> {
        progress.begin("Making cards", Unit::Items, None);
        Ok(import::read(bytes, format, template, &self.screen()?, progress)?)
    }

    pub(crate) fn store_cards(
        &self,
        actor: &Actor,
        cards: Vec<Incoming>,
    ) -> Result<Imported, Failure> {
        self.with_memory(|memory| memory.import(self.store(), actor, cards))
    }

    pub(crate) fn export_cards(
        &self,
        ExportCards { out, overwrite }: ExportCards,
        progress: &Progress,
    ) -> Result<usize, Failure> {
        let (actor, scrubber) = (self.card_actor()?, self.scrubber()?);
        let cards = self.with_memory(|memory| Ok(memory.export(&actor)))?;
        let (count, mut lines) = (cards.len(), Zeroizing::new(String::new()));
        progress.begin("Exporting", Unit::Items, Some(count as u64));
        for card in cards {
            *lines += &card.export_line(&scrubber);
            lines.push('\n');
            progress.advance(1)?;
        }
        let (path, bytes) = (&*out, lines.as_bytes());
        if overwrite { replace_file(path, bytes) } else { write_new_private(path, bytes) }
            .map_err(|error| Failure::io(format!("write {}", path.display()), &error))?;
        Ok(count)
    }
}

/// Refuses a file that is too large before reading it.
fn read(
    path: &Path,
    name: &str,
    format: Option<Format>,
) -> Result<(Format, Zeroizing<Vec<u8>>), Failure> {
    let unreadable = |error| Failure::io(format!("read {}", path.display()), &error);
    let file = File::open(path).map_err(unreadable)?;
    let mut bytes = Zeroizing::new(Vec::new());
    (&file).take(import::SAMPLE).read_to_end(&mut bytes).map_err(unreadable)?;
    let format = format.unwrap_or_else(|| Format::of(name, &bytes));
    let size = file.metadata().map_err(unreadable)?.len();
    format.check_size(size)?;
    bytes.reserve_exact(size as usize);
    file.take(size).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok((format, bytes))
}
