//! Tries published conformance vectors where they lie: `cargo run --example vectors -- FOLDER`.
//!
//! `docs/recovery.md` names the files. A case that needs code which Tacita does not have is counted, and not tried.

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use base64::prelude::{BASE64_STANDARD, Engine};
use hpke::kem::XWingRejectNonContrib as XWing;
use hpke::{Deserializable, Kem, Serializable};
use ml_dsa::MlDsa87;
use ml_dsa::signature::{Keypair, Signer};
use serde_json::Value;
use tacita_core::{Frontier, Version};
use tacita_recovery::slip39::{self, Share};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Whether Tacita agrees with a case, or `None` if it has no code for it.
type Trial = fn(&Value) -> Result<Option<bool>>;

const SUITES: [(&str, Trial, &str); 6] = [
    ("slip39.json", shares, ""),
    ("xwing.json", x_wing, ""),
    ("httpsig-pq.json", ml_dsa, "only ML-DSA-87 is used"),
    ("merkle-inclusion.jsonl", last_leaf, "only a last leaf's path is a frontier"),
    ("merkle-consistency.jsonl", |_| Ok(None), "a replica holds every leaf, and takes no proofs"),
    ("signed-note.json", |_| Ok(None), "Ed25519 notes are not read"),
];

fn main() -> Result<ExitCode> {
    let folder = env::args_os().nth(1).ok_or("name the folder of the vectors")?;
    let mut failed = 0;
    for (file, trial, why_not) in SUITES {
        let cases =
            cases(&Path::new(&folder).join(file)).map_err(|error| format!("{file}: {error}"))?;
        let outcomes = cases.iter().map(trial).collect::<Result<Vec<_>>>()?;
        let count = |outcome| outcomes.iter().filter(|it| **it == outcome).count();
        let untried = match count(None) {
            0 => String::new(),
            untried => format!(", {untried} not tried: {why_not}"),
        };
        println!("{file}: {} agree, {} differ{untried}", count(Some(true)), count(Some(false)));
        failed += count(Some(false));
    }
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn cases(path: &Path) -> Result<Vec<Value>> {
    let mut cases = Vec::new();
    for value in serde_json::Deserializer::from_slice(&fs::read(path)?).into_iter::<Value>() {
        let value = value?;
        match value.get("vectors").unwrap_or(&value).as_array() {
            Some(list) => cases.extend_from_slice(list),
            None => cases.push(value),
        }
    }
    Ok(cases)
}

/// An empty secret means that the shares must be refused.
fn shares(case: &Value) -> Result<Option<bool>> {
    let lines = case[1].as_array().ok_or("no list of shares")?.iter().filter_map(Value::as_str);
    let shares: Option<Vec<Share>> = lines.map(|line| line.parse().ok()).collect();
    let secret = shares.and_then(|shares| slip39::combine(&shares, b"TREZOR").ok());
    Ok(Some(*secret.unwrap_or_default() == hex(&case[2])?))
}

/// Key generation and decapsulation, by the KEM that wraps epoch keys.
fn x_wing(case: &Value) -> Result<Option<bool>> {
    let private = Deserializable::from_bytes(&hex(&case["sk"])?)?;
    let shared = XWing::decap(&private, None, &Deserializable::from_bytes(&hex(&case["ct"])?)?)?;
    let public = XWing::sk_to_pk(&private).to_bytes();
    Ok(Some(public[..] == hex(&case["pk"])? && shared.0[..] == hex(&case["ss"])?))
}

fn ml_dsa(case: &Value) -> Result<Option<bool>> {
    if case["algorithm"] != "ml-dsa-87" {
        return Ok(None);
    }
    let seed = hex(&case["private_key_seed_hex"])?;
    let key = ml_dsa::SigningKey::<MlDsa87>::from_seed(seed[..].try_into()?);
    let message = base64(&case["signature_base_base64"])?;
    let signature: ml_dsa::Signature<MlDsa87> = key.sign(&message);
    Ok(Some(
        key.verifying_key().encode()[..] == base64(&case["public_key_base64"])?
            && signature.encode()[..] == base64(&case["deterministic_signature_base64"])?
            && key.verifying_key().verify_with_context(&message, &[], &signature),
    ))
}

/// The audit path of a tree's last leaf is the frontier before it, smallest subtree first.
fn last_leaf(case: &Value) -> Result<Option<bool>> {
    let before = case["leafIdx"].as_u64().ok_or("no leaf index")?;
    if before.checked_add(1) != case["treeSize"].as_u64() {
        return Ok(None);
    }
    let path = case["proof"].as_array().into_iter().flatten().rev();
    let peaks = path.map(base64).collect::<Result<Vec<_>>>()?;
    let (leaf, root) = (base64(&case["leafHash"])?, base64(&case["root"])?);
    let holds = match (Frontier::from_peaks(before, &peaks.concat()), leaf.try_into()) {
        (Ok(mut tree), Ok(leaf)) if peaks.iter().all(|peak| peak.len() == 32) => {
            tree.push(Version::from_bytes(leaf));
            tree.root()[..] == root
        }
        _ => false,
    };
    Ok(Some(case["wantErr"] == !holds))
}

fn hex(field: &Value) -> Result<Vec<u8>> {
    Ok(hex::decode(field.as_str().ok_or("a hex field is missing")?)?)
}

fn base64(field: &Value) -> Result<Vec<u8>> {
    Ok(BASE64_STANDARD.decode(field.as_str().unwrap_or_default())?)
}
