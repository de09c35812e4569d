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
use tacita_api::signature::signature_base;
use tacita_core::{DeviceSeed, Prefix, PublicKeys, RequestAlgorithm, SignedNote};
use tacita_recovery::slip39::{self, Share};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Whether Tacita agrees with a case, or `None` if it has no code for it.
type Trial = fn(&Value) -> Result<Option<bool>>;

const ML_DSA_IN_BUNDLE: std::ops::Range<usize> = 34..34 + 2592;

const SUITES: [(&str, Trial, &str); 6] = [
    ("slip39.json", shares, ""),
    ("xwing.json", x_wing, ""),
    ("httpsig-pq.json", ml_dsa, "only ML-DSA-87 is used"),
    ("merkle-inclusion.jsonl", inclusion, ""),
    ("merkle-consistency.jsonl", consistency, "a hash here has 32 bytes"),
    ("signed-note.json", note, ""),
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

/// Key generation and signing by the crate; the signature base and verification by Tacita's own code.
fn ml_dsa(case: &Value) -> Result<Option<bool>> {
    if case["algorithm"] != "ml-dsa-87" {
        return Ok(None);
    }
    let seed = hex(&case["private_key_seed_hex"])?;
    let key = ml_dsa::SigningKey::<MlDsa87>::from_seed(seed[..].try_into()?);
    let message = base64(&case["signature_base_base64"])?;
    let signature: ml_dsa::Signature<MlDsa87> = key.sign(&message);
    let public = base64(&case["public_key_base64"])?;
    let mut bundle = DeviceSeed::random()?.keys().public().bundle().to_vec();
    bundle.splice(ML_DSA_IN_BUNDLE, public.iter().copied());
    let (keys, base) = (PublicKeys::from_bundle(&bundle)?, rebuilt_base(case, &message)?);
    Ok(Some(
        key.verifying_key().encode()[..] == public
            && signature.encode()[..] == base64(&case["deterministic_signature_base64"])?
            && keys.verify_request(RequestAlgorithm::MlDsa87, &base, &signature.encode()).is_ok(),
    ))
}

/// The vectors give no request, so the components' values are taken from their own `base`.
fn rebuilt_base(case: &Value, base: &[u8]) -> Result<String> {
    let input = case["serialized_signature_input"].as_str().and_then(|it| it.split_once('='));
    let components = (str::from_utf8(base)?.lines())
        .filter_map(|line| line.strip_prefix('"')?.split_once("\": "))
        .filter(|(name, _)| *name != "@signature-params")
        .map(|(name, value)| (name, value.to_owned()));
    Ok(signature_base(components, input.ok_or("no signature input")?.1))
}

fn inclusion(case: &Value) -> Result<Option<bool>> {
    let holds = || {
        let (index, leaf) = (case["leafIdx"].as_u64()?, hash(&case["leafHash"])?);
        tree(&case["treeSize"], &case["root"])?.verify_inclusion(index, leaf, &proof(case)?).ok()
    };
    Ok(Some(case["wantErr"] == holds().is_none()))
}

fn consistency(case: &Value) -> Result<Option<bool>> {
    let trees = tree(&case["size1"], &case["root1"]).zip(tree(&case["size2"], &case["root2"]));
    if trees.is_none() && case["wantErr"] == false {
        return Ok(None);
    }
    let holds = trees.and_then(|(old, new)| new.verify_consistency(&old, &proof(case)?).ok());
    Ok(Some(case["wantErr"] == holds.is_none()))
}

/// The framing and the key id, which are alike for any type of signature. Ed25519 is not verified.
fn note(case: &Value) -> Result<Option<bool>> {
    let vkey: Vec<_> = case["vkey"].as_str().ok_or("no key")?.splitn(3, '+').collect();
    let [name, _, key] = vkey[..] else { return Err("no verifier key".into()) };
    let note = SignedNote::split(case["note"].as_str().ok_or("no note")?).ok_or("no note")?;
    let signature = note.signature_by(name, &BASE64_STANDARD.decode(key)?);
    Ok(Some(note.text().ends_with('\n') && signature.is_some_and(|it| it.len() == 64)))
}

fn tree(size: &Value, root: &Value) -> Option<Prefix> {
    Some(Prefix { size: size.as_u64()?, root: hash(root)? })
}

fn proof(case: &Value) -> Option<Vec<[u8; 32]>> {
    case["proof"].as_array().into_iter().flatten().map(hash).collect()
}

fn hash(field: &Value) -> Option<[u8; 32]> {
    base64(field).ok()?.try_into().ok()
}

fn hex(field: &Value) -> Result<Vec<u8>> {
    Ok(hex::decode(field.as_str().ok_or("a hex field is missing")?)?)
}

fn base64(field: &Value) -> Result<Vec<u8>> {
    Ok(BASE64_STANDARD.decode(field.as_str().unwrap_or_default())?)
}
