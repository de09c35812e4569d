//! Where an agent is talking, and what follows from that for its memory.

use serde::Deserialize;
use tacita_memory::{Actor, Card, Scope, Trust};

use crate::Failure;
use crate::service::Session;

/// What a host says of a conversation. The default is a primary agent at the owner's terminal.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Venue {
    platform: String,
    user: String,
    chat: String,
    /// `dm`, `group`, `channel` and the like. Empty outside a chat.
    chat_type: String,
    conversation: Option<String>,
    /// `subagent`, `cron` and the like. `None` for the primary agent.
    helper: Option<String>,
}

impl Venue {
    /// A new card from here. It stays with the person in a private chat, and with the chat in a shared one.
    pub(crate) fn card(&self, text: &str, trust: Trust) -> Card {
        let scope = match self.chat_type.as_str() {
            "" => None,
            _ => self.private_with().map(Scope::Person).or(Some(self.chat())),
        };
        let (sender, conversation) = (self.sender(), self.conversation.clone());
        Card { scope, sender, conversation, ..Card::new(text, trust) }
    }

    pub(crate) fn sender(&self) -> Option<String> {
        (!self.user.is_empty()).then(|| format!("{}:{}", self.platform, self.user))
    }

    fn private_with(&self) -> Option<String> {
        self.sender().filter(|_| self.chat_type == "dm")
    }

    fn chat(&self) -> Scope {
        Scope::Chat(format!("{}:{}", self.platform, self.chat))
    }
}

impl Session<'_> {
    /// The agent as it recalls at `venue`. In a shared chat that is nobody's private cards, since all read the answer.
    pub(crate) fn recaller(&self, venue: &Venue) -> Result<Actor, Failure> {
        let owners = self.settings()?.owner_senders;
        let is_terminal =
            venue.platform.is_empty() || venue.chat.is_empty() && venue.user.is_empty();
        let people = match venue.private_with() {
            Some(sender) if owners.contains(&sender) => owners,
            Some(sender) => vec![sender],
            None if is_terminal && venue.chat_type.is_empty() && venue.helper.is_none() => owners,
            None => Vec::new(),
        };
        self.agent_in(people.into_iter().map(Scope::Person).chain([venue.chat()]).collect())
    }

    /// The same, if it may change the memory from there.
    pub(crate) fn saver(&self, venue: &Venue) -> Result<Actor, Failure> {
        match venue.helper {
            None => self.recaller(venue),
            Some(_) => Err(Failure::denied(
                "only the primary agent changes the memory; subagents and scheduled runs recall",
                "Put what is worth keeping into your answer.",
            )),
        }
    }
}
