//! One wallet's list in the contract of `contracts/Ledger.sol`.

use std::collections::BTreeMap;
use std::iter;

use serde::Deserialize;
use serde_json::json;
use tacita_store::{Progress, Unit};

use crate::address::{keccak, to_hex};
use crate::error::Result;
use crate::rpc::Data;
use crate::{Address, ChainError, MAX_PAYLOAD, Node, Quote, Settings, Word};

const CODE: &str = include_str!("../../../contracts/Ledger.bin-runtime");
const HEADS: &str = "heads(address)";
const APPEND: &str = "append(bytes32,bytes)";
const ENTRY: &str = "Entry(address,uint256,uint256,bytes)";
const LARGEST_LIST: usize = 512 << 20;

/// A list in a contract whose code is the committed one.
pub struct Ledger {
    /// The node that shows it.
    pub node: Node,
    contract: Address,
    wallet: Address,
}

/// How far a list reaches. The default is the empty list's.
#[derive(Clone, Copy, Default, PartialEq, Eq, serde::Serialize, Deserialize)]
pub struct Head {
    /// Commits to every entry.
    pub link: Word,
    /// How many there are.
    pub count: u64,
    block: u64,
}

/// Payloads whose links lead from one head to another. That says nothing of who made them.
pub struct Entries {
    pub(crate) after: Head,
    pub(crate) payloads: Vec<Vec<u8>>,
    pub(crate) head: Head,
}

#[derive(Deserialize)]
struct Log {
    data: Data,
    #[serde(default)]
    removed: bool,
}

/// By number: the block of the entry before, and the payload.
type Events = BTreeMap<u64, (u64, Vec<u8>)>;

impl Ledger {
    /// Checks the node's chain id and the contract's code.
    pub fn connect(settings: &Settings) -> Result<Self> {
        let contract = settings.contract.ok_or(ChainError::Unset("contract"))?;
        let (wallet, node) = (settings.wallet()?, Node::connect(settings)?);
        node.check_code(contract)?;
        Ok(Self { node, contract, wallet })
    }

    /// The list's end, as the node tells it.
    pub fn head(&self) -> Result<Head> {
        let data = calldata(HEADS, &[Word::padded(&self.wallet.0)], &[]);
        let params = json!([{"to": self.contract, "data": data}, "latest"]);
        let Data(answer) = self.node.rpc.call("eth_call", params)?;
        let head = words(&answer).and_then(|([link, count, block], _)| {
            Some(Head { link, count: count.number()?, block: block.number()? })
        });
        head.ok_or_else(|| self.node.rpc.garbled("eth_call"))
    }

    /// The entries that follow `known`, or all of them if the list no longer passes through that.
    pub fn entries(&self, known: Head, progress: &Progress) -> Result<Entries> {
        let head = self.head()?;
        if known != Head::default() && known.count <= head.count {
            match self.between(known, head, progress) {
                Err(ChainError::Altered) => {}
                entries => return entries,
            }
        }
        self.between(Head::default(), head, progress)
    }

    /// The transaction that appends `payload`, if the list still ends in `link` by then.
    pub fn quote(&self, link: Word, payload: &[u8]) -> Result<Quote> {
        if payload.len() > MAX_PAYLOAD {
            return Err(ChainError::TooLarge);
        }
        let [offset, length] = [64, payload.len() as u64].map(|it| Word::padded(&it.to_be_bytes()));
        // The node sees noise, which costs the same. It could keep the payload itself, and show it as minted.
        let noise = iter::successors(Some(keccak(&link.0)), |word| Some(keccak(&word.0)));
        let noise = Vec::from_iter(noise.flat_map(|word| word.0).take(payload.len()));
        let [data, trial] =
            [payload, &noise].map(|it| calldata(APPEND, &[link, offset, length], it));
        self.node.quote(Some(self.contract), data, &trial)
    }

    /// One call if the node allows the range, and otherwise one for each block that has an entry.
    fn between(&self, after: Head, head: Head, progress: &Progress) -> Result<Entries> {
        let mut events = Events::new();
        if head.count > after.count {
            progress.begin("Reading the chain", Unit::Items, Some(head.count - after.count));
            // Nodes refuse a wide range in many ways, and some just cut the answer short.
            events = self.events(after.block, "latest").unwrap_or_default();
        }
        let (mut payloads, mut block, mut size) = (Vec::new(), head.block, 0);
        for number in (after.count..head.count).rev() {
            if !events.contains_key(&number) {
                events = self.events(block, &format!("{block:#x}"))?;
            }
            let (previous, payload) =
                events.remove(&number).ok_or(ChainError::Withheld(number + 1))?;
            (block, size) = (previous, size + payload.len().max(1024));
            if size > LARGEST_LIST {
                return Err(ChainError::TooLong);
            }
            payloads.push(payload);
            progress.advance(1)?;
        }
        payloads.reverse();
        match payloads.iter().fold(after.link, |link, payload| link.followed_by(payload)) {
            link if link == head.link => Ok(Entries { after, payloads, head }),
            _ => Err(ChainError::Altered),
        }
    }

    fn events(&self, from: u64, to: &str) -> Result<Events> {
        let topics = [keccak(ENTRY.as_bytes()), Word::padded(&self.wallet.0)];
        let from = format!("{from:#x}");
        let filter =
            json!({"address": self.contract, "topics": topics, "fromBlock": from, "toBlock": to});
        let logs: Vec<Log> = self.node.rpc.call("eth_getLogs", json!([filter]))?;
        let event = |Log { data: Data(data), .. }| {
            let ([number, previous, _offset, length], rest) = words(&data)?;
            let payload = rest.get(..length.number()?.try_into().ok()?)?;
            Some((number.number()?, (previous.number()?, payload.to_vec())))
        };
        let events = logs.into_iter().filter(|log| !log.removed).map(event);
        events.collect::<Option<_>>().ok_or_else(|| self.node.rpc.garbled("eth_getLogs"))
    }
}

impl Node {
    /// Fails unless the code at `contract` is the committed bytecode.
    pub fn check_code(&self, contract: Address) -> Result<()> {
        let Data(code) = self.rpc.call("eth_getCode", json!([contract, "latest"]))?;
        if hex::encode(code) == CODE.trim() { Ok(()) } else { Err(ChainError::WrongCode(contract)) }
    }
}

fn calldata(function: &str, words: &[Word], tail: &[u8]) -> String {
    let mut data = keccak(function.as_bytes()).0[..4].to_vec();
    data.extend(words.iter().flat_map(|word| word.0).chain(tail.iter().copied()));
    data.resize(4 + (data.len() - 4).next_multiple_of(32), 0);
    to_hex(&data)
}

fn words<const N: usize>(data: &[u8]) -> Option<([Word; N], &[u8])> {
    let words: &[[u8; 32]; N] = data.as_chunks().0.first_chunk()?;
    Some((words.map(Word), &data[N * 32..]))
}
