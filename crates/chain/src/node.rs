//! Transactions: what one would cost, handing it to a signer, and what became of it.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tacita_store::{Progress, Unit};

use crate::error::Result;
use crate::rpc::{Quantity, Rpc};
use crate::{Address, ChainError, Settings, Word};

const CREATION: &str = include_str!("../../../contracts/Ledger.bin");
const NODE_PATIENCE: Duration = Duration::from_secs(60);
/// A person is reading the wallet's prompt meanwhile.
const SIGNER_PATIENCE: Duration = Duration::from_secs(600);
/// A wallet may send through another node, so ours gets this long to hear of a transaction.
const GOSSIP: Duration = Duration::from_secs(60);
/// EIP-1193's code for a user's no.
const USER_REJECTED: i64 = 4001;
/// Geth's error for a transaction that it has not found, while its index is behind.
const STILL_INDEXING: &str = "transaction indexing is in progress";

/// A node that is on the configured chain.
pub struct Node {
    pub(crate) rpc: Rpc,
    pub(crate) settings: Settings,
}

/// An unsigned transaction, as `eth_sendTransaction` takes it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Transaction {
    from: Address,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<Address>,
    data: String,
    gas: String,
    gas_price: String,
    chain_id: String,
}

/// A transaction that the wallet can afford.
#[derive(Clone, Serialize, Deserialize)]
pub struct Quote {
    /// What to sign.
    pub transaction: Transaction,
    /// The gas that it should use.
    pub gas: u64,
    /// The fee that it should cost, in wei.
    pub cost: String,
    /// The same for people.
    pub cost_text: String,
}

/// A transaction that succeeded.
#[derive(Serialize, Deserialize)]
pub struct Receipt {
    /// The block that holds it.
    pub block: u64,
    /// The gas that it used.
    pub gas: u64,
    /// The fee paid, in wei, if the node says.
    pub fee: Option<String>,
    /// The same for people.
    pub fee_text: Option<String>,
    /// The contract that it made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contract: Option<Address>,
}

/// What a node knows of a transaction.
#[allow(missing_docs, reason = "each is what it is called")]
pub enum Fate {
    Succeeded(Receipt),
    Failed,
    Pending,
    Unknown,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Mined {
    status: Quantity<u8>,
    block_number: Quantity<u64>,
    gas_used: Quantity<u64>,
    effective_gas_price: Option<Quantity<u128>>,
    contract_address: Option<Address>,
}

impl Node {
    /// Checks the node's chain id.
    pub fn connect(settings: &Settings) -> Result<Self> {
        let rpc = Rpc::new(&settings.rpc, NODE_PATIENCE)?;
        rpc.check_chain("node", settings.chain_id)?;
        Ok(Self { rpc, settings: settings.clone() })
    }

    /// How many calls the node has had.
    pub fn calls(&self) -> u64 {
        self.rpc.calls.get()
    }

    /// The transaction that deploys the contract.
    pub fn quote_deployment(&self) -> Result<Quote> {
        let data = format!("0x{}", CREATION.trim());
        self.quote(None, data.clone(), &data)
    }

    /// The node is asked about `trial`, and never sees `data`.
    pub(crate) fn quote(&self, to: Option<Address>, data: String, trial: &str) -> Result<Quote> {
        let (settings, from) = (&self.settings, self.settings.wallet()?);
        let mut trial = json!({"from": from, "data": trial});
        if let Some(to) = to {
            trial["to"] = json!(to);
        }
        let gas: u64 = self.rpc.number("eth_estimateGas", json!([trial]))?;
        let price: u128 = self.rpc.number("eth_gasPrice", json!([]))?;
        let balance: u128 = self.rpc.number("eth_getBalance", json!([from, "latest"]))?;
        let limit = gas.saturating_add(gas / 10);
        let [cost, most] = [gas, limit].map(|gas| price.saturating_mul(gas.into()));
        if balance < most {
            let [holds, needs] = [balance, most].map(|wei| settings.amount(wei));
            return Err(ChainError::TooFewFunds { holds, needs });
        }
        let transaction = Transaction {
            from,
            to,
            data,
            gas: format!("{limit:#x}"),
            gas_price: format!("{price:#x}"),
            chain_id: format!("{:#x}", settings.chain_id),
        };
        Ok(Quote { transaction, gas, cost: cost.to_string(), cost_text: settings.amount(cost) })
    }

    /// What has become of the transaction `hash` so far.
    pub fn fate(&self, hash: Word) -> Result<Fate> {
        match self.look_up(hash) {
            Err(ChainError::Refused { cause, .. }) if cause == STILL_INDEXING => Ok(Fate::Pending),
            fate => fate,
        }
    }

    fn look_up(&self, hash: Word) -> Result<Fate> {
        let Some(mined): Option<Mined> =
            self.rpc.call("eth_getTransactionReceipt", json!([hash]))?
        else {
            let known: Value = self.rpc.call("eth_getTransactionByHash", json!([hash]))?;
            return Ok(if known.is_null() { Fate::Unknown } else { Fate::Pending });
        };
        if mined.status.0 != 1 {
            return Ok(Fate::Failed);
        }
        let gas = mined.gas_used.0;
        let fee = mined.effective_gas_price.map(|price| price.0.saturating_mul(gas.into()));
        Ok(Fate::Succeeded(Receipt {
            block: mined.block_number.0,
            gas,
            fee: fee.map(|fee| fee.to_string()),
            fee_text: fee.map(|fee| self.settings.amount(fee)),
            contract: mined.contract_address,
        }))
    }

    /// Waits up to `limit` for `hash` to be mined, or for `is_moot` to say that another has taken its place.
    pub fn wait(
        &self,
        hash: Word,
        limit: Duration,
        progress: &Progress,
        is_moot: impl Fn() -> Result<bool>,
    ) -> Result<Fate> {
        progress.begin("Waiting for the transaction", Unit::Items, None);
        let (start, mut last_seen) = (Instant::now(), Instant::now());
        loop {
            match self.fate(hash)? {
                mined @ (Fate::Succeeded(_) | Fate::Failed) => return Ok(mined),
                _ if start.elapsed() >= limit || is_moot()? => return self.fate(hash),
                Fate::Unknown if last_seen.elapsed() >= GOSSIP => return Ok(Fate::Unknown),
                Fate::Unknown => {}
                Fate::Pending => last_seen = Instant::now(),
            }
            progress.pause(
                (start.elapsed() / 4).clamp(Duration::from_millis(100), Duration::from_secs(3)),
            )?;
        }
    }
}

impl Fate {
    /// The receipt of the transaction `hash`, or why there is none.
    pub fn receipt(self, hash: Word) -> Result<Receipt> {
        match self {
            Self::Succeeded(receipt) => Ok(receipt),
            Self::Failed => Err(ChainError::Failed(hash)),
            Self::Pending => Err(ChainError::Pending(hash)),
            Self::Unknown => Err(ChainError::Dropped(hash)),
        }
    }
}

/// Asks the outside signer to approve and send `transaction`, and returns its hash.
pub fn send(settings: &Settings, transaction: &Transaction) -> Result<Word> {
    let signer = settings.signer.as_ref().ok_or(ChainError::Unset("signer"))?;
    let signer = Rpc::new(signer, SIGNER_PATIENCE)?;
    signer.check_chain("signer", settings.chain_id)?;
    signer.call("eth_sendTransaction", json!([transaction])).map_err(|error| match error {
        ChainError::Refused { code: USER_REJECTED, .. } => ChainError::Rejected,
        error => error,
    })
}
