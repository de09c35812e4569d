//! Which chain, contract and wallet this device uses.

use serde::{Deserialize, Serialize};
use tacita_store::Store;

use crate::error::Result;
use crate::{Address, ChainError, Endpoint};

const NOTE: &str = "chain/settings";

/// They are sealed, and stay on this device.
#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    /// The node.
    pub rpc: Endpoint,
    /// The id that the node and the wallet must report.
    pub chain_id: u64,
    /// What its fees are paid in.
    pub coin: String,
    /// Where the contract is.
    pub contract: Option<Address>,
    /// Whose list is read and added to.
    pub wallet: Option<Address>,
    /// Who holds the wallet's key, unless a browser does.
    pub signer: Option<Endpoint>,
}

impl Settings {
    /// `None` while no chain is in use.
    pub fn load(store: &Store) -> Result<Option<Self>> {
        Ok(store.note(NOTE)?)
    }

    /// Keeps `settings`, or with `None` stops using a chain.
    pub fn save(settings: Option<&Self>, store: &Store) -> Result<()> {
        Ok(settings.map_or_else(|| store.remove_note(NOTE), |it| store.set_note(NOTE, it))?)
    }

    /// The wallet, which most work needs.
    pub fn wallet(&self) -> Result<Address> {
        self.wallet.ok_or(ChainError::Unset("wallet"))
    }

    /// An amount in the coin's smallest unit, as people read it: to three significant decimals.
    pub fn amount(&self, wei: u128) -> String {
        const ONE: u128 = 10_u128.pow(18);
        let decimals = format!("{:018}", wei % ONE);
        let zeros = if wei < ONE { decimals.find(|digit| digit != '0').unwrap_or(0) } else { 0 };
        let number = format!("{}.{}", wei / ONE, &decimals[..(zeros + 3).min(18)]);
        format!("{} {}", number.trim_end_matches('0').trim_end_matches('.'), self.coin)
    }

    /// Names the wallet's list, and is signed into each of its batches.
    pub(crate) fn place(&self) -> Result<Vec<u8>> {
        let contract = self.contract.ok_or(ChainError::Unset("contract"))?;
        Ok([&self.chain_id.to_be_bytes()[..], &contract.0, &self.wallet()?.0].concat())
    }
}
