//! `tacita memory model`

use std::path::PathBuf;

use clap::Subcommand;
use tacita_agent::protocol::{GetModel, InstallModel, RawPath, RemoveModel};

use crate::commands::Outcome;
use crate::context::Context;
use crate::output::count;

#[derive(Subcommand)]
pub(super) enum Action {
    /// Download the model (23 MB, English) from Hugging Face or $HF_ENDPOINT, and embed every card
    Install {
        /// Take it from a copy of the repository Xenova/all-MiniLM-L6-v2 instead
        #[arg(long, value_name = "FOLDER")]
        from: Option<PathBuf>,
    },
    /// Say whether it is installed
    Status,
    /// Remove the model and the cards' embeddings
    Remove,
}

pub(super) fn run(context: &Context, action: Action) -> Outcome {
    let status = match action {
        Action::Install { from: None } => context.task(&InstallModel::from_hub())?,
        Action::Install { from: Some(folder) } => {
            context.task(&InstallModel::Folder(RawPath::absolute(&folder)?))?
        }
        Action::Status => context.client()?.call(&GetModel)?,
        Action::Remove => context.client()?.call(&RemoveModel)?,
    };
    context.report(&status, || match (&status.model, status.waiting) {
        (None, _) => {
            "No model: recall matches words. `tacita memory model install` adds one.".to_owned()
        }
        (Some(model), 0) => format!("Recall matches words and meaning, with {model}."),
        (Some(model), waiting) => format!("{model} has yet to embed {}.", count(waiting, "card")),
    })
}
