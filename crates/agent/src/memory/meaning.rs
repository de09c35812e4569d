//! Recall by meaning: keeping the cards embedded while a model is installed, and embedding queries.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tacita_embed::{EmbedError, Model};
use tacita_memory::{Memory, Unembedded};
use tacita_store::{Progress, Unit};

use crate::Failure;
use crate::daemon::chores::Chore;
use crate::lock::locked;
use crate::service::Session;

/// Embeds the cards that a sync or an agent brought.
pub(crate) const CHORE: Chore = Chore {
    name: "embedding",
    every: Duration::from_secs(60),
    run: |session, progress| session.embed_cards(progress),
};

/// How many cards are embedded at once, and the most that a recall waits for.
const BATCH: usize = 32;
/// Long work is saved after this many cards, and then after each further quarter.
const FIRST_SAVE: usize = 1_000;

#[derive(Default)]
pub(super) struct Meaning {
    model: Mutex<Option<Arc<Model>>>,
    /// Held for a batch, so that no card is embedded twice, and none once the model is removed.
    pub(super) turn: Mutex<()>,
}

impl Meaning {
    pub(super) fn unload(&self) {
        *locked(&self.model) = None;
    }
}

impl Session<'_> {
    /// Embeds every card that lacks it, if a model is installed.
    pub(super) fn embed_cards(&self, progress: &Progress) -> Result<(), Failure> {
        if self.model()?.is_none() {
            return Ok(());
        }
        let waiting = self.with_memory(|memory| Ok(memory.unembedded().count()))?;
        progress.begin("Embedding cards", Unit::Items, Some(waiting as u64));
        let embedded = self.embed_batches(progress);
        self.save_embeddings().and(embedded)
    }

    /// The cards are stored whatever happens here, so the chore takes over after a failure.
    pub(super) fn embed_imported(&self, progress: &Progress) {
        if self.embed_cards(progress).is_err() {
            self.wake(CHORE.name);
        }
    }

    /// What a recall adds to its words, if anything. The model only improves a recall, so trouble with
    /// it is left for the chore to report.
    pub(super) fn embed_queries(&self, queries: &[String]) -> Vec<Vec<f32>> {
        self.try_embed_queries(queries).unwrap_or_else(|_| {
            self.wake(CHORE.name);
            Vec::new()
        })
    }

    /// If the cache cannot be written, the chore reports it and tries again.
    pub(super) fn tend_embeddings(&self, memory: &mut Memory) {
        if memory.tend_embeddings(self.store()).is_err() {
            self.wake(CHORE.name);
        }
    }

    fn try_embed_queries(&self, queries: &[String]) -> Result<Vec<Vec<f32>>, Failure> {
        let Some(model) = self.model()? else { return Ok(Vec::new()) };
        let waiting = self.next_cards(BATCH + 1)?;
        // Cards without an embedding would lose to those with one, so until then only words count.
        if waiting.len() > BATCH {
            self.wake(CHORE.name);
            return Ok(Vec::new());
        }
        if !waiting.is_empty() {
            self.embed(&model, waiting)?;
        }
        let topics: Vec<_> = self
            .with_memory(|memory| Ok(queries.iter().map(|query| memory.topic(query)).collect()))?;
        Ok(model.embed_all(&topics)?)
    }

    fn embed_batches(&self, progress: &Progress) -> Result<(), Failure> {
        let (mut done, mut next_save) = (0, FIRST_SAVE);
        loop {
            let _turn = locked(&self.cards().meaning.turn);
            let cards = self.next_cards(BATCH)?;
            let Some(model) = self.model()?.filter(|_| !cards.is_empty()) else { return Ok(()) };
            let count = cards.len();
            self.embed(&model, cards)?;
            progress.advance(count as u64)?;
            done += count;
            if done >= next_save {
                self.save_embeddings()?;
                next_save = done + FIRST_SAVE.max(done / 4);
            }
        }
    }

    fn next_cards(&self, most: usize) -> Result<Vec<Unembedded>, Failure> {
        self.with_memory(|memory| Ok(memory.unembedded().take(most).collect()))
    }

    /// The view is free while the model runs.
    fn embed(&self, model: &Model, cards: Vec<Unembedded>) -> Result<(), Failure> {
        let texts: Vec<_> = cards.iter().map(Unembedded::text).collect();
        let embeddings = model.embed_all(&texts)?;
        self.with_memory(|memory| {
            cards
                .into_iter()
                .zip(embeddings)
                .for_each(|(card, embedding)| memory.set_embedding(card, &embedding));
            Ok(())
        })
    }

    fn save_embeddings(&self) -> Result<(), Failure> {
        self.with_memory(|memory| Ok(memory.save_embeddings(self.store())))?.map_err(unsaved)
    }

    /// Loads the model at its first use.
    fn model(&self) -> Result<Option<Arc<Model>>, Failure> {
        let mut model = locked(&self.cards().meaning.model);
        if model.is_none() && self.has_model() {
            *model = Some(Arc::new(Model::load(&self.model_folder())?));
        }
        Ok(model.clone())
    }
}

impl From<EmbedError> for Failure {
    fn from(error: EmbedError) -> Self {
        match error {
            EmbedError::Unreadable { .. } => Self::usage(&error, error.next_step()),
            EmbedError::WrongChecksum { .. } | EmbedError::Runtime(_) => {
                Self::no(&error, error.next_step())
            }
        }
    }
}

fn unsaved(error: std::io::Error) -> Failure {
    Failure::io("write the cards' embeddings", &error)
}
