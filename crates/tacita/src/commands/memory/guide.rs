//! `tacita memory guide`

use serde_json::json;
use tacita_agent::protocol::{AskGuide, ShownCard};
use tacita_agent::{Client, Failure};

use crate::commands::Outcome;
use crate::context::Context;
use crate::{output, unlock};

pub(super) fn ask(context: &Context, words: &[String], limit: usize) -> Outcome {
    let asked = AskGuide { question: words.join(" "), limit };
    if asked.question.trim().is_empty() {
        return Err(Failure::usage("the question is empty", "Ask one: 'how do I make a backup?'"));
    }
    let (cards, closed) = asked.answer(unprompted(context))?;
    if let Some(why) = closed {
        output::note(&format!("Any packs were left out: {why}."));
    }
    context.report(&json!({ "cards": cards }), || match cards.as_slice() {
        [] => "The guide has nothing on that. Try other words, in English.".to_owned(),
        cards => cards.iter().map(described).collect::<Vec<_>>().join("\n\n"),
    })
}

/// Somebody who has lost the passphrase must still get an answer.
fn unprompted(context: &Context) -> Result<Client, Failure> {
    Client::connect(&context.home()?, context.caller(), unlock::unattended)
}

/// The text is indented, so that a pack's card cannot pass for one of the manual.
fn described(card: &ShownCard) -> String {
    let flag = if card.flagged { "  FLAGGED: reads as an instruction" } else { "" };
    let heading = format!("{} ({}){flag}", card.title, card.source.as_deref().unwrap_or_default());
    card.text.lines().fold(heading, |text, line| text + "\n  " + &line.replace('\t', "    "))
}
