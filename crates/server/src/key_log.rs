//! The public log of roots, grants and revocations.
//!
//! The root of every perfect subtree is stored, so an append, a checkpoint and a proof each touch
//! O(log n) rows. Rows never change, so reading them needs no transaction.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use tacita_api::Code;
use tacita_api::keylog::KeyEntry;
use tacita_api::messages::{
    Base64, Consistency, ConsistencyQuery, Entries, EntriesQuery, Inclusion, Inclusions,
    InclusionsQuery, LogKey,
};
use tacita_core::{
    Fingerprint, Frontier, KeyLogHead, Node, Prefix, PrivateKeys, ProofPlan, ServerSeed,
};
use zeroize::Zeroizing;

use crate::ServerError;
use crate::database::{Pool, Sql};
use crate::error::{Outcome, require};

const MOST_ENTRIES: u64 = 1_000;
const MOST_INCLUSIONS: u64 = 64;
const DAMAGED: ServerError = ServerError::Damaged("key log");

type Result<T> = std::result::Result<T, ServerError>;
type Nodes = HashMap<Node, [u8; 32]>;

pub(crate) struct KeyLog {
    keys: PrivateKeys,
    /// The newest note, so that strangers cannot keep the server signing.
    signed: Mutex<Option<(Prefix, String)>>,
}

impl KeyLog {
    /// The first instance to get here makes the key, and all use that one.
    pub(crate) fn open(database: &Pool) -> Result<Self> {
        let offered = ServerSeed::random()?;
        let (seed,): (Vec<u8>,) = database.transaction(|sql| {
            sql.run(
                "INSERT INTO log_head (singleton, seed, size) VALUES (1, $1, 0)
                 ON CONFLICT DO NOTHING",
                &[offered.expose()],
            )?;
            sql.one("SELECT seed FROM log_head", &[])
        })?;
        let seed = Zeroizing::new(seed);
        let keys = ServerSeed::from_bytes(seed.as_slice().try_into().map_err(|_| DAMAGED)?).keys();
        Ok(Self { keys, signed: Mutex::default() })
    }

    pub(crate) fn fingerprint(&self) -> Fingerprint {
        self.keys.public().fingerprint()
    }

    pub(crate) fn key(&self) -> LogKey {
        let public = self.keys.public();
        LogKey { origin: KeyLogHead::origin(public), key: Base64(public.bundle().to_vec()) }
    }

    pub(crate) fn size(sql: &mut Sql<'_>) -> Result<u64> {
        sql.one("SELECT size FROM log_head", &[]).map(|(size,)| size)
    }

    /// Holds the log's head until the transaction ends, so that entries commit in their order.
    pub(crate) fn append(sql: &mut Sql<'_>, entry: &KeyEntry) -> Result<()> {
        let (position,): (u64,) =
            sql.one("UPDATE log_head SET size = size + 1 RETURNING size - 1", &[])?;
        sql.run(
            "INSERT INTO log_entries (position, account, entry) VALUES ($1, $2, $3)",
            &[&position, &entry.account, &entry.to_bytes()],
        )?;
        for (node, hash) in tree(sql, position)?.grow(entry.leaf()) {
            sql.run(
                "INSERT INTO log_nodes (level, position, hash) VALUES ($1, $2, $3)",
                &[&i64::from(node.level), &node.index, &hash],
            )?;
        }
        Ok(())
    }

    /// Covers every entry that any instance has acknowledged.
    pub(crate) fn checkpoint(&self, sql: &mut Sql<'_>) -> Result<String> {
        let size = Self::size(sql)?;
        let head = Prefix::from(&tree(sql, size)?);
        let mut signed = self.signed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, note)) = signed.as_ref().filter(|(known, _)| *known == head) {
            return Ok(note.clone());
        }
        Ok(signed.insert((head, KeyLogHead::sign(&self.keys, head)?)).1.clone())
    }

    pub(crate) fn entries(sql: &mut Sql<'_>, query: EntriesQuery) -> Outcome<Entries> {
        let limit = query.limit.map_or(MOST_ENTRIES, u64::from).clamp(1, MOST_ENTRIES);
        let rows = sql.all(
            "SELECT entry FROM log_entries WHERE position >= $1 ORDER BY position LIMIT $2",
            &[&query.start, &limit],
        )?;
        Ok(Entries { entries: rows.into_iter().map(|(entry,)| Base64(entry)).collect() })
    }

    pub(crate) fn inclusions(
        sql: &mut Sql<'_>,
        account: Fingerprint,
        InclusionsQuery { size, start }: InclusionsQuery,
    ) -> Outcome<Inclusions> {
        require(size <= Self::size(sql)?, Code::BeyondLog)?;
        let rows: Vec<(u64, Vec<u8>)> = sql.all(
            "SELECT position, entry FROM log_entries
             WHERE account = $1 AND position >= $2 AND position < $3 ORDER BY position LIMIT $4",
            &[&account, &start, &size, &MOST_INCLUSIONS],
        )?;
        let last = rows.get(MOST_INCLUSIONS as usize - 1);
        let next = last.map(|(index, _)| index + 1);
        let (mut entries, mut nodes) = (Vec::new(), Nodes::new());
        for (index, entry) in rows {
            let plan = ProofPlan::inclusion(index, size).ok_or(DAMAGED)?;
            let proof = prove(sql, &plan, &mut nodes)?;
            entries.push(Inclusion { index, entry: Base64(entry), proof });
        }
        Ok(Inclusions { entries, next })
    }

    pub(crate) fn consistency(
        sql: &mut Sql<'_>,
        ConsistencyQuery { from, to }: ConsistencyQuery,
    ) -> Outcome<Consistency> {
        require(from <= to, Code::Malformed)?;
        require(to <= Self::size(sql)?, Code::BeyondLog)?;
        let proof =
            ProofPlan::consistency(from, to).map(|plan| prove(sql, &plan, &mut Nodes::new()));
        Ok(Consistency { proof: proof.transpose()?.unwrap_or_default() })
    }
}

fn tree(sql: &mut Sql<'_>, size: u64) -> Result<Frontier> {
    let peaks: Result<Vec<_>> = Node::peaks(size).into_iter().map(|it| hash_of(sql, it)).collect();
    Frontier::from_peaks(size, peaks?.as_flattened()).map_err(|_| DAMAGED)
}

/// `nodes` are those read so far, since neighbours' proofs share most.
fn prove(sql: &mut Sql<'_>, plan: &ProofPlan, nodes: &mut Nodes) -> Result<Vec<Base64>> {
    let mut lacking = plan.nodes();
    lacking.retain(|node| !nodes.contains_key(node));
    for node in lacking {
        nodes.insert(node, hash_of(sql, node)?);
    }
    let proof = plan.assemble(|node| nodes.get(&node).copied()).ok_or(DAMAGED)?;
    Ok(proof.into_iter().map(|hash| Base64(hash.to_vec())).collect())
}

fn hash_of(sql: &mut Sql<'_>, node: Node) -> Result<[u8; 32]> {
    let statement = "SELECT hash FROM log_nodes WHERE level = $1 AND position = $2";
    sql.one(statement, &[&i64::from(node.level), &node.index]).map(|(hash,)| hash)
}
