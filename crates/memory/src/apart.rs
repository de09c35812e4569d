//! Cards that belong to no memory, and are shown like those that do.

use std::sync::Arc;

use tacita_scrub::Scrubber;

use crate::error::Result;
use crate::id::IdKey;
use crate::{Card, Found, Shown};

impl Card {
    /// Cleans its text and labels, and holds it to the limits.
    pub fn tidied(mut self) -> Result<Self> {
        self.clean_text();
        self.check_limits()?;
        self.clean_labels();
        Ok(self)
    }

    /// Flags a public card. Its id is the same everywhere, and names nothing in a memory.
    pub fn apart(self, score: f32) -> Shown {
        let source = self.source.as_deref().unwrap_or_default();
        let key = IdKey(blake3::derive_key("tacita v1 public card id", source.as_bytes()).into());
        let found = Found {
            id: key.id_of(&self),
            card: Arc::new(self),
            agent: None,
            shared: None,
            score,
            conflicts: Vec::new(),
            replaced_by: None,
            restorable_until: None,
        };
        found.show(&Scrubber::new(Vec::new()))
    }
}
