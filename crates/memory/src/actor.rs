//! Who is asking, and so what they may see and claim.

use crate::received::origin;
use crate::{Card, Scope, Trust};

/// The name of the owner's spaces. No agent can have it.
pub(crate) const OWNER: &str = "(owner)";

/// A reader and writer of cards.
#[derive(Clone, Debug)]
pub struct Actor {
    /// An agent writes to its own shelf, and reads that and the owner's. `None` writes to the owner's, and reads all.
    pub agent: Option<String>,
    /// The most trust that it can give a card.
    pub trust: Trust,
    /// Who will hear what it recalls.
    pub audience: Audience,
}

/// Which scoped cards can be recalled. A card without a scope always can.
#[derive(Clone, Debug)]
pub enum Audience {
    /// All of them.
    Owner,
    /// Those of these scopes.
    Within(Vec<Scope>),
}

impl Actor {
    /// The owner in person.
    pub fn owner() -> Self {
        Self { agent: None, trust: Trust::Operator, audience: Audience::Owner }
    }

    pub(crate) fn is_operator(&self) -> bool {
        self.agent.is_none() && self.trust == Trust::Operator
    }

    pub(crate) fn shelf(&self) -> &str {
        self.agent.as_deref().unwrap_or(OWNER)
    }

    pub(crate) fn reads(&self, shelf: &str) -> bool {
        self.agent
            .as_ref()
            .is_none_or(|own| own == shelf || shelf == OWNER || origin(shelf).is_some())
    }

    pub(crate) fn hears(&self, card: &Card) -> bool {
        match (&self.audience, &card.scope) {
            (Audience::Within(scopes), Some(scope)) => scopes.contains(scope),
            _ => true,
        }
    }
}
