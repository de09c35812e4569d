//! The part of `tacita hermes install` that makes Tacita Hermes's memory.

use tacita_agent::Failure;
use tacita_agent::hermes::install::{self, HermesHome, MemoryProvider};

use crate::context::{Context, has_terminal};
use crate::output;

/// How the provider stands after an install.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Provider {
    Declined,
    Kept,
    Selected,
}

/// Selects the provider if that is `wanted`, and otherwise offers it: by a question only at a first install.
pub(super) fn settle(
    context: &Context,
    hermes: &HermesHome,
    wanted: bool,
    is_first_install: bool,
) -> Result<Provider, Failure> {
    let instead = match install::memory_provider(hermes)? {
        MemoryProvider::Tacita => return Ok(Provider::Kept),
        MemoryProvider::None => String::new(),
        MemoryProvider::Other(name) => format!(", in the place of {name}"),
    };
    let offer = Failure::usage(
        format!("Tacita can be Hermes's long-term memory{instead}"),
        "`tacita hermes install --memory` selects it.",
    );
    // `--yes` confirms what was asked for, and this was not.
    let may_ask = is_first_install && has_terminal() && !context.yes && !context.json;
    if wanted || (may_ask && context.confirm(&format!("{offer}. Use it?"), offer.clone()).is_ok()) {
        install::select_memory(hermes)?;
        output::note(&format!("Tacita is now Hermes's memory provider{instead}."));
        return Ok(Provider::Selected);
    }
    output::note(&format!("{offer}: {}", offer.next_step));
    Ok(Provider::Declined)
}
