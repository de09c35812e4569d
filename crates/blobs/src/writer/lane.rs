//! One thread's way from chunks to a pack's file. Lanes share nothing, so none waits for another.

use tacita_pack::{Builder, ChunkId, Compressor, Encoder, PackKey};

use super::outbox::{Draft, Outbox};
use crate::Pack;
use crate::error::Result;

pub(super) struct Lane {
    encoder: Encoder,
    builder: Builder,
    /// Made at the first write, so that lanes with little in them can still be joined.
    draft: Option<Draft>,
}

impl Lane {
    pub(super) fn new(compressor: Box<dyn Compressor>, key: &PackKey) -> Self {
        Self { encoder: Encoder::new(compressor), builder: Builder::new(key), draft: None }
    }

    pub(super) fn add(
        &mut self,
        id: ChunkId,
        chunk: &[u8],
        key: &PackKey,
        outbox: &Outbox<'_>,
    ) -> Result<()> {
        self.builder.add(key, &self.encoder.encode(id, chunk)?)?;
        if self.builder.is_full() {
            return self.finish(key, outbox);
        }
        self.builder.drain(|bytes| write(&mut self.draft, bytes, outbox))
    }

    /// Ends every lane's pack. Small ones become one, which hides the sizes in them better.
    pub(super) fn finish_all(
        mut lanes: Vec<Self>,
        key: &PackKey,
        outbox: &Outbox<'_>,
    ) -> Result<()> {
        lanes.sort_by_key(|lane| lane.draft.is_some());
        while let Some(mut lane) = lanes.pop() {
            lanes.iter_mut().for_each(|other| lane.builder.absorb(&mut other.builder));
            if !lane.builder.is_empty() {
                lane.finish(key, outbox)?;
            }
        }
        Ok(())
    }

    fn finish(&mut self, key: &PackKey, outbox: &Outbox<'_>) -> Result<()> {
        let (id, size) = self.builder.finish(key, |bytes| write(&mut self.draft, bytes, outbox))?;
        outbox.add(Pack { id, size }, self.draft.take().expect("the pack's end was just written"))
    }
}

fn write(draft: &mut Option<Draft>, bytes: &[u8], outbox: &Outbox<'_>) -> Result<()> {
    let draft = match draft {
        Some(draft) => draft,
        None => draft.insert(outbox.draft()?),
    };
    draft.write(bytes)
}
