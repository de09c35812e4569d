//! `tacita chain set|deploy|restore`

use std::path::PathBuf;
use std::time::Duration;

use clap::ValueEnum;
use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::protocol::{SetChain, SyncChain};
use tacita_agent::recovery::Restoration;
use tacita_chain::{Address, ChainError, Endpoint, Head, Ledger, Node, Settings};
use tacita_store::Store;

use super::Wait;
use crate::commands::{Outcome, init, recovery};
use crate::context::Context;
use crate::{input, output, progress};

#[derive(clap::Args)]
pub(super) struct Choice {
    /// Fills in the node, the chain id and the coin. Neither preset has been tested
    #[arg(long, value_enum, ignore_case = true)]
    preset: Option<Preset>,
    /// The node's JSON-RPC address; `-` reads one that holds an API key from standard input
    #[arg(long, value_name = "URL")]
    rpc: Option<String>,
    /// The id that the node and the wallet must report
    #[arg(long, value_name = "ID")]
    chain_id: Option<u64>,
    /// What fees are shown in [default: ETH]
    #[arg(long, value_name = "SYMBOL")]
    coin: Option<String>,
    /// Where Tacita's contract is
    #[arg(long, value_name = "ADDRESS")]
    contract: Option<String>,
    /// The wallet's public address
    #[arg(long, value_name = "ADDRESS")]
    wallet: Option<String>,
    /// A wallet that takes eth_sendTransaction over JSON-RPC; `-` reads standard input
    #[arg(long, value_name = "URL")]
    signer: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Preset {
    Theta,
    ThetaTestnet,
}

#[derive(clap::Args)]
pub(super) struct Restore {
    /// A file with the kit's words, or as many files with shares as are enough
    #[arg(long, visible_alias = "share", value_name = "FILE", num_args = 1.., required = true)]
    kit: Vec<PathBuf>,
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    device: init::NewDevice,
}

impl Choice {
    /// `former`, with what was chosen in its place.
    pub(super) fn over(self, former: Option<Settings>) -> Result<Settings, Failure> {
        let endpoint = |typed: Option<String>| -> Result<_, Failure> {
            let url = typed.map(|typed| input::word_or_piped(&typed, "the URL")).transpose()?;
            Ok(url.as_deref().map(Endpoint::parse).transpose()?)
        };
        let address =
            |typed: Option<String>| typed.as_deref().map(str::parse::<Address>).transpose();
        let (url, id) = self.preset.map(Preset::network).unzip();
        let former = former.as_ref();
        let rpc =
            endpoint(self.rpc.or(url.map(str::to_owned)))?.or(former.map(|it| it.rpc.clone()));
        let (rpc, chain_id) =
            rpc.zip(self.chain_id.or(id).or(former.map(|it| it.chain_id))).ok_or_else(|| {
                Failure::usage(
                    "the chain is not named",
                    "Pass `--rpc URL` and `--chain-id ID`, or a `--preset`.",
                )
            })?;
        let same_chain = former.filter(|it| it.chain_id == chain_id);
        let coin =
            self.coin.or(id.map(|_| "TFUEL".to_owned())).or(same_chain.map(|it| it.coin.clone()));
        Ok(Settings {
            rpc,
            chain_id,
            coin: coin.unwrap_or_else(|| "ETH".to_owned()),
            contract: address(self.contract)?.or(same_chain.and_then(|it| it.contract)),
            wallet: address(self.wallet)?.or(former.and_then(|it| it.wallet)),
            signer: endpoint(self.signer)?.or(former.and_then(|it| it.signer.clone())),
        })
    }
}

impl Preset {
    fn network(self) -> (&'static str, u64) {
        match self {
            Self::Theta => ("https://eth-rpc-api.thetatoken.org/rpc", 361),
            Self::ThetaTestnet => ("https://eth-rpc-api-testnet.thetatoken.org/rpc", 365),
        }
    }
}

pub(super) fn deploy(context: &Context, Wait { wait }: Wait) -> Outcome {
    let settings = super::settings(context)?;
    let node = Node::connect(&settings)?;
    let quote = node.quote_deployment()?;
    if let Some(contract) = settings.contract {
        output::note(&format!(
            "The new contract takes the place of {contract}, where what is minted stays."
        ));
    }
    let refusal = Failure::usage("the contract was not deployed", "Pass `--yes` to confirm.");
    context.confirm(&format!("Deploy the contract for about {}?", quote.cost_text), refusal)?;
    let hash = tacita_chain::send(&settings, &quote.transaction)?;
    output::note(&format!(
        "Sent {hash}. If this is cut short, `tacita chain set --contract` takes the address that it makes."
    ));
    let receipt = progress::watch(|progress| -> Result<_, Failure> {
        Ok(node.wait(hash, Duration::from_secs(wait), progress, || Ok(false))?.receipt(hash)?)
    })?;
    let contract = receipt.contract.ok_or(ChainError::Failed(hash))?;
    context.task(&SetChain(Some(Settings { contract: Some(contract), ..settings })))?;
    context.report(&json!({ "contract": contract, "transaction": hash, "gas": receipt.gas }), || {
        format!("Deployed at {contract}. Write that, the wallet and the chain id on your kit: a restore needs them.")
    })
}

pub(super) fn restore(context: &Context, args: Restore) -> Outcome {
    let (home, seed, settings) =
        (context.home()?, recovery::seed_in(&args.kit)?, args.choice.over(None)?);
    if home.is_initialised() {
        return Err(Failure::usage(
            format!("{} is already a home in use", home.path().display()),
            "Set TACITA_HOME to an empty folder. If a restore was cut short, run `tacita chain set` and `tacita chain sync`.",
        ));
    }
    let control = progress::watch(|progress| -> Result<_, Failure> {
        let entries = Ledger::connect(&settings)?.entries(Head::default(), progress)?;
        Ok(tacita_chain::control_records(&entries, seed.fingerprint())?)
    })?;
    let (store, typed) = args
        .device
        .make(|keystore, name| Store::join(&home, keystore, name, &seed, control.clone()))?;
    Restoration::begin(store, &seed)?.finish()?;
    context.client_with(typed)?;
    context.task(&SetChain(Some(settings)))?;
    output::note(
        "The chain knows of no revocation after the last mint. Before you mint, check `tacita member list`.",
    );
    super::sync(context, &SyncChain::default())
}
