//! `tacita memory send|receive`

use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::protocol::{KeepCards, OpenLink, Review, SendCards};
use tacita_sync::Access;

use crate::commands::Outcome;
use crate::context::{Context, asks, has_terminal};
use crate::input;
use crate::output::{self, count, join};

pub(crate) fn send(context: &Context, request: &SendCards, all: bool) -> Outcome {
    let is_unbounded =
        request.among.filter == Default::default() && request.among.scopes.is_empty();
    if request.ids.is_empty() && is_unbounded && !all {
        return Err(Failure::usage(
            "no card was chosen",
            "Give their ids, a filter such as `--tag`, or `--all`.",
        ));
    }
    let sent = context.task(request)?;
    if !context.json {
        output::note(&format!(
            "Whoever has this link can read {}, once, until {}. `tacita memory receive` opens it, and so do the pages.",
            count(sent.cards, "card"),
            output::local_time(sent.expires)
        ));
    }
    context.report(&sent, || sent.link.clone())
}

pub(super) fn receive(context: &Context, link: &str) -> Outcome {
    context.require_owner()?;
    // A link opens once, so this is settled first.
    if !context.yes && !has_terminal() {
        return Err(Failure::usage(
            "there is no terminal at which to review the cards, so the link was not opened",
            "Pass `--yes` to keep them all.",
        ));
    }
    let link = input::word_or_piped(link, "the link")?;
    let review = context.task(&OpenLink { link, access: Access::from_environment() })?;
    if !context.json || !context.yes {
        output::note(&show(&review));
    }
    if !context.yes && !asks(&format!("Keep {}?", count(review.cards.len(), "card")))? {
        return Err(Failure::no("the cards were not kept", "The link is used up."));
    }
    let kept = context.client()?.call(&KeepCards(review.cards.clone()))?;
    let mut data = json!(kept);
    (data["cards"], data["readers"]) = (json!(review.cards), json!(review.readers));
    context.report(&data, || {
        format!(
            "Added {}, with external trust. Already known or forgotten: {}.",
            count(kept.added, "card"),
            kept.known + kept.forgotten
        )
    })
}

fn show(Review { cards, readers }: &Review) -> String {
    let cards = cards.iter().zip(1..).map(|(card, number)| {
        let warning = if card.flagged { "(flagged: reads as an instruction) " } else { "" };
        let labels = [card.title.clone(), join(&card.tags)].join("  ");
        format!("{number}. {warning}{}\n   {}\n", labels.trim(), card.text.replace('\n', "\n   "))
    });
    let readers = join(readers.iter().map(|it| format!("{} ({})", it.name, it.role)));
    format!(
        "{}Once kept, they can be read by your agents and by: {readers}.",
        String::from_iter(cards)
    )
}
