//! Requests about the model that lets recall match meaning.

use serde::{Deserialize, Serialize};
use tacita_sync::Network;

use super::RawPath;

const HUB: &str = "https://huggingface.co";

/// Installs the model, and embeds every card.
#[derive(Serialize, Deserialize)]
pub enum InstallModel {
    /// By a download.
    Hub {
        /// The hub's address, or a mirror's.
        endpoint: String,
        /// How to reach it.
        network: Network,
    },
    /// From a copy of its repository.
    Folder(RawPath),
}

impl InstallModel {
    /// From Hugging Face, or from the mirror that `HF_ENDPOINT` names.
    pub fn from_hub() -> Self {
        let mirror = std::env::var("HF_ENDPOINT").ok().filter(|endpoint| !endpoint.is_empty());
        Self::Hub {
            endpoint: mirror.unwrap_or_else(|| HUB.to_owned()),
            network: Network::from_environment(),
        }
    }
}

/// Removes the model and the embeddings.
#[derive(Serialize, Deserialize)]
pub struct RemoveModel;

/// Asks for the [`ModelStatus`].
#[derive(Serialize, Deserialize)]
pub struct GetModel;

/// Whether recall matches meaning.
#[derive(Serialize, Deserialize)]
pub struct ModelStatus {
    /// The installed model's name.
    pub model: Option<String>,
    /// How many cards it has yet to embed.
    pub waiting: usize,
}
