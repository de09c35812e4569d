//! `tacita memory mint` and `tacita chain anchor`

use serde_json::{Value, json};
use tacita_agent::Failure;
use tacita_agent::protocol::{PrepareMint, Prepared, SettleMint, Settled};
use tacita_chain::ChainError;

use crate::commands::Outcome;
use crate::context::{Context, asks, has_terminal};
use crate::output::{self, count, join};

#[derive(clap::Args)]
pub(crate) struct MintArgs {
    /// The cards' ids [default: every card that is not on the chain]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Confirm that the cards marked public go out unsealed, for anyone to read. --yes does not
    #[arg(long)]
    public: bool,
    /// Anchor this device's receipts in the same transaction
    #[arg(long)]
    anchor: bool,
    /// Show the next batch and its cost, and send nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    wait: Wait,
}

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Wait {
    /// How long to wait for the transaction to be mined
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    pub(crate) wait: u64,
}

pub(crate) fn mint(context: &Context, args: MintArgs) -> Outcome {
    let mut request =
        PrepareMint { ids: args.ids, public: args.public, anchor: args.anchor, no_cards: false };
    let mut prepared = context.task(&request)?;
    if args.dry_run {
        return context.report(&prepared, || describe(&prepared));
    }
    let public = count(prepared.held_back, "public card");
    let question = format!("Also mint {public}, unsealed? Anyone can then read them, for ever.");
    if prepared.held_back > 0 && !context.yes && has_terminal() && asks(&question)? {
        request.public = true;
        prepared = context.task(&request)?;
    }
    let (mut batches, mut minted) = (Vec::new(), 0);
    loop {
        let settled = sign_and_settle(context, &prepared, args.wait.wait)?;
        minted += settled.cards.len();
        batches.push(summary(&prepared, &settled));
        if prepared.remaining == 0 {
            break;
        }
        prepared = context.task(&PrepareMint { anchor: false, ..request.clone() })?;
    }
    let data = json!({ "minted": minted, "held_back": prepared.held_back, "batches": batches });
    context.report(&data, || {
        format!("Minted {} in {}.", count(minted, "card"), count(batches.len(), "transaction"))
    })
}

pub(super) fn anchor(context: &Context, Wait { wait }: Wait) -> Outcome {
    let prepared =
        context.task(&PrepareMint { anchor: true, no_cards: true, ..PrepareMint::default() })?;
    let settled = sign_and_settle(context, &prepared, wait)?;
    context.report(&summary(&prepared, &settled), || {
        "Anchored. `tacita chain verify` holds the receipts to it.".to_owned()
    })
}

/// Shows what `prepared` would do, and if the owner agrees has the outside signer send it.
pub(crate) fn sign_and_settle(
    context: &Context,
    prepared: &Prepared,
    wait_seconds: u64,
) -> Result<Settled, Failure> {
    let settings = super::settings(context)?;
    settings.signer.as_ref().ok_or(ChainError::Unset("signer"))?;
    output::note(&describe(prepared));
    context.confirm(
        "Send it to the wallet?",
        Failure::usage("nothing was sent", "Pass `--yes` to confirm."),
    )?;
    let hash = tacita_chain::send(&settings, &prepared.quote.transaction)?;
    let settled = context.task(&SettleMint { id: prepared.id, hash, wait_seconds })?;
    if let Some(fee) = settled.receipt.as_ref().and_then(|receipt| receipt.fee_text.as_ref()) {
        output::note(&format!("Paid {fee} for {hash}."));
    }
    Ok(settled)
}

fn summary(prepared: &Prepared, settled: &Settled) -> Value {
    let mut summary = json!(settled);
    (summary["cost"], summary["readers"]) = (json!(prepared.quote.cost), json!(prepared.readers));
    summary
}

fn describe(prepared: &Prepared) -> String {
    let Prepared { cards, readers, held_back, remaining, notices, warning, quote, .. } = prepared;
    let mut lines = notices.clone();
    for card in cards {
        lines.push(match prepared.public.contains(&card.id) {
            true => format!(
                "{}  PUBLIC   {}  {:?}  {}",
                card.id,
                card.title,
                card.text,
                join(&card.tags)
            ),
            false => format!("{}  private  {}", card.id, card.title),
        });
    }
    if !cards.is_empty() {
        let readers = join(readers.iter().map(|it| format!("{} ({})", it.name, it.role)));
        lines.push(format!("Private cards open with your kit, for {readers}, and for whomever you later add as a reader."));
    }
    if *held_back > 0 {
        lines.push(format!(
            "Left out: {}. `--public` confirms those.",
            count(*held_back, "public card")
        ));
    }
    if *remaining > 0 {
        lines.push(format!("Left for further transactions: {}.", count(*remaining, "card")));
    }
    lines.push(format!("Estimated cost: {} ({} gas).\n{warning}", quote.cost_text, quote.gas));
    lines.join("\n")
}
