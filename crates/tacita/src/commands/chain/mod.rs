//! `tacita chain`

mod mint;
mod requests;
mod setup;

use clap::Subcommand;
use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::protocol::{
    ChainStatus, ChainSynced, GetChain, GetChainSettings, SetChain, SyncChain, VerifyAudit,
    VerifyChainAnchors,
};
use tacita_chain::{Address, Settings};

pub(super) use self::mint::{MintArgs, Wait, mint, sign_and_settle};
use super::Outcome;
use crate::context::Context;
use crate::output::{self, count};

#[derive(clap::Args)]
#[command(after_help = "\
Tacita never sees a wallet's key. Minted cards cannot be erased.

Examples:
  tacita chain set --rpc URL --chain-id ID --wallet 0x… --signer http://127.0.0.1:1248
  tacita chain deploy
  tacita memory mint
  tacita chain restore --kit kit.txt --rpc URL --chain-id ID --contract 0x… --wallet 0x…")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Choose the chain, the contract, the wallet and its signer; what is not given stays
    Set(setup::Choice),
    /// Stop using a chain on this device
    Unset,
    /// Show the settings, and what the last sync found
    Status,
    /// Deploy the contract from the wallet, and use it
    Deploy(Wait),
    /// Verify what the wallet has minted, mark those cards, and take in the missing ones
    Sync {
        /// Read this wallet instead, such as that of a paired install
        #[arg(long, value_name = "ADDRESS")]
        wallet: Option<String>,
        /// Take the cards that a revoked device minted, too
        #[arg(long)]
        adopt: bool,
    },
    /// Get the minted cards back into an empty home, from a kit and the chain alone
    Restore(setup::Restore),
    /// Put the head of this device's receipts on the chain
    Anchor(Wait),
    /// Hold this device's receipts to their anchors on the chain
    Verify,
    /// List what agents have asked for
    Requests,
    /// Review an agent's request, and carry it out
    Approve {
        /// From `tacita chain requests`
        id: String,
    },
    /// Turn an agent's request down
    Decline {
        /// From `tacita chain requests`
        id: String,
    },
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    context.require_owner()?;
    match args.action {
        Action::Set(choice) => {
            let settings = choice.over(context.client()?.call(&GetChainSettings)?)?;
            set(context, Some(settings))
        }
        Action::Unset => set(context, None),
        Action::Status => status(context),
        Action::Deploy(wait) => setup::deploy(context, wait),
        Action::Sync { wallet, adopt } => {
            sync(context, &SyncChain { wallet: wallet.map(|it| it.parse()).transpose()?, adopt })
        }
        Action::Restore(args) => setup::restore(context, args),
        Action::Anchor(wait) => mint::anchor(context, wait),
        Action::Verify => verify(context),
        Action::Requests => requests::list(context),
        Action::Approve { id } => requests::approve(context, &id),
        Action::Decline { id } => requests::decline(context, &id),
    }
}

fn settings(context: &Context) -> Result<Settings, Failure> {
    context.client()?.call(&GetChainSettings)?.ok_or_else(|| {
        Failure::usage(
            "no chain is set",
            "Run `tacita chain set --rpc URL --chain-id ID --wallet ADDRESS`.",
        )
    })
}

fn set(context: &Context, settings: Option<Settings>) -> Outcome {
    context.task(&SetChain(settings))?;
    status(context)
}

fn status(context: &Context) -> Outcome {
    let chain = context.client()?.call(&GetChain)?;
    context.report(&json!({ "chain": chain }), || {
        let Some(ChainStatus { chain_id, node, contract, wallet, has_signer, cards, .. }) = &chain
        else {
            return "No chain is set.".to_owned();
        };
        let address = |it: &Option<Address>| it.map_or("not set".to_owned(), String::from);
        let rows = [
            ("Chain", format!("{chain_id}, through {node}")),
            ("Contract", address(contract)),
            ("Wallet", address(wallet)),
            ("Signer", if *has_signer { "set" } else { "not set" }.to_owned()),
            ("Minted", count(*cards, "card")),
        ];
        output::table(rows.map(|(name, value)| [name.to_owned(), value]))
    })
}

fn sync(context: &Context, request: &SyncChain) -> Outcome {
    let synced = context.task(request)?;
    synced.notices.iter().for_each(|notice| output::note(notice));
    context.report(&synced, || summary(&synced))
}

pub(super) fn summary(ChainSynced { cards, added, .. }: &ChainSynced) -> String {
    format!("Verified {} on the chain. New in this home: {added}.", count(*cards, "card"))
}

fn verify(context: &Context) -> Outcome {
    let entries = context.client()?.call(&VerifyAudit)?.entries;
    let anchored = context.task(&VerifyChainAnchors)?;
    context.report(&json!({ "verified": true, "entries": entries, "anchored": anchored }), || {
        let entries = count(entries, "receipt");
        format!("Verified {entries}. The {anchored} that this device anchored on the chain are all here, unchanged.")
    })
}
