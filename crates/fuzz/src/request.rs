//! Signed requests: whatever is signed verifies, and nothing else does.

use std::sync::LazyLock;

use http::{HeaderMap, Method};
use tacita_api::address::ServerUrl;
use tacita_api::signature::{Audience, Claim, ContentDigest, MAX_SKEW, SignatureError, Signer};
use tacita_core::{Fingerprint, OwnerSeed, PrivateKeys};

use crate::input::{Input, field};

const NOW: i64 = 1_800_000_000;
const ADDRESS: &str = "https://sync.example:8443/tacita";
const TARGET: &str = "/v1/objects/a?after=b";

type Headers = Vec<(&'static str, String)>;

static KEYS: LazyLock<PrivateKeys> = LazyLock::new(|| OwnerSeed::from_bytes(&[1; 32]).keys());
static SIGNED: LazyLock<Headers> =
    LazyLock::new(|| sign(&ADDRESS.parse().expect("an address"), TARGET, NOW));

pub(crate) fn check(bytes: &[u8]) {
    let mut input = Input(bytes);
    match input.byte() {
        0 => fresh(&mut input),
        _ => altered(&mut input),
    }
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let fresh = [ADDRESS, "HTTP://[::1]:80/"]
        .map(|address| [vec![0], field(address), field(TARGET), vec![1, 0]].concat());
    let altered = (0..7).map(|part| [vec![1, part, 0], field([2, 0, 0, 1, b' '])].concat());
    fresh.into_iter().chain(altered).collect()
}

/// Signs for any address, target and time.
fn fresh(input: &mut Input<'_>) {
    let Ok(url) = String::from_utf8_lossy(input.field()).parse::<ServerUrl>() else { return };
    assert_eq!(url.to_string().parse().as_ref(), Ok(&url), "an address has one spelling");
    let (target, skew) = (String::from_utf8_lossy(input.field()), input.below(1024) as i64 - 512);
    let headers = sign(&url, &target, NOW + skew);
    let lines = headers.iter().map(|(name, value)| (*name, value.clone().into_bytes()));
    let claim = Claim::read(&Method::PUT, &target, &map(lines)).expect("a signed request is read");
    let expected = if skew.abs() > MAX_SKEW { Err(SignatureError::Stale { skew }) } else { Ok(()) };
    assert_eq!(verify(&claim), expected);
}

/// Edits or repeats the parts of a good request.
fn altered(input: &mut Input<'_>) {
    let mut parts: Vec<_> = [("method", "PUT"), ("target", TARGET)]
        .into_iter()
        .chain(SIGNED.iter().map(|(name, value)| (*name, value.as_str())))
        .map(|(name, value)| (name, Vec::from(value)))
        .collect();
    while !input.is_empty() && parts.len() < 12 {
        let (at, repeats) = (input.below(parts.len()), input.below(4) == 3);
        let edited = (parts[at].0, Input(input.field()).edit(&parts[at].1));
        if repeats { parts.push(edited) } else { parts[at] = edited }
    }
    let Ok(method) = Method::from_bytes(&parts[0].1) else { return };
    let target = String::from_utf8_lossy(&parts[1].1).into_owned();
    let Ok(claim) = Claim::read(&method, &target, &map(parts.drain(2..))) else { return };
    assert!(claim.check_fresh(claim.expires()).is_ok());
    if verify(&claim).is_ok() {
        assert_eq!(
            (method, target.as_str(), claim.expires()),
            (Method::PUT, TARGET, NOW + MAX_SKEW)
        );
        let nonce = format!("nonce=\"{}\"", hex::encode(claim.nonce()));
        assert!(SIGNED.iter().any(|(_, value)| value.contains(&nonce)), "a replay would pass");
    }
}

fn name(byte: u8) -> Fingerprint {
    Fingerprint::from_bytes([byte; 32])
}

fn sign(url: &ServerUrl, target: &str, now: i64) -> Headers {
    let signer = Signer { keys: &KEYS, account: name(1), server: name(2), url };
    signer.headers(&Method::PUT, target, b"body", now).expect("signs")
}

fn verify(claim: &Claim) -> Result<(), SignatureError> {
    let verified = claim.verify(KEYS.public(), &Audience { server: name(2), urls: &[] }, NOW)?;
    assert_eq!((verified.account, verified.signer), (name(1), KEYS.public().fingerprint()));
    assert_eq!(verified.digest, ContentDigest::of(b"body"));
    Ok(())
}

/// Leaves out the lines that HTTP cannot carry.
fn map(lines: impl Iterator<Item = (&'static str, Vec<u8>)>) -> HeaderMap {
    lines.filter_map(|(name, value)| Some((name.parse().ok()?, value.try_into().ok()?))).collect()
}
