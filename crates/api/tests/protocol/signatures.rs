//! Signed requests: what passes, and each way of changing one that must not.

use base64::prelude::{BASE64_STANDARD, Engine};
use http::{HeaderMap, HeaderValue, Method};
use tacita_api::address::ServerUrl;
use tacita_api::signature::{Audience, Claim, MAX_SKEW, SignatureError, Signer, Verified};
use tacita_core::RequestAlgorithm::{Es256, MlDsa87};
use tacita_core::{DeviceSeed, Fingerprint, Frontier, KeyLogHead, PrivateKeys};

const NOW: i64 = 1_800_000_000;
const TARGET: &str = "/v1/accounts/a/objects?prefix=control/";
const BODY: &[u8] = b"body";

struct Scene {
    keys: PrivateKeys,
    url: ServerUrl,
    server: Fingerprint,
}

impl Scene {
    fn new() -> Self {
        Self {
            keys: DeviceSeed::random().unwrap().keys(),
            url: "https://tacita.example/under".parse().unwrap(),
            server: Fingerprint::from_bytes([1; 32]),
        }
    }

    fn sign(&self) -> HeaderMap {
        let Self { keys, url, server } = self;
        let signer =
            Signer { keys, account: Fingerprint::from_bytes([2; 32]), server: *server, url };
        let headers = signer.headers(&Method::PUT, TARGET, BODY, NOW).unwrap().into_iter();
        headers.map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect()
    }

    fn verify(&self, headers: &HeaderMap) -> Result<Verified, SignatureError> {
        self.verify_as(&Method::PUT, TARGET, headers, NOW)
    }

    fn verify_as(
        &self,
        method: &Method,
        target: &str,
        headers: &HeaderMap,
        now: i64,
    ) -> Result<Verified, SignatureError> {
        let audience = Audience { server: self.server, urls: &[] };
        Claim::read(method, target, headers)?.verify(self.keys.public(), &audience, now)
    }
}

fn changed(headers: &HeaderMap, name: &'static str, to: impl Fn(&str) -> String) -> HeaderMap {
    let (mut headers, value) = (headers.clone(), to(headers[name].to_str().unwrap()));
    assert_ne!(headers[name], value);
    headers.insert(name, value.parse().unwrap());
    headers
}

#[test]
fn a_request_counts_only_as_it_was_signed_and_while_it_is_fresh() {
    use SignatureError::*;
    let scene = Scene::new();
    let headers = scene.sign();
    let verified = scene.verify(&headers).unwrap();
    let [claim, other] =
        [&headers, &scene.sign()].map(|it| Claim::read(&Method::PUT, TARGET, it).unwrap());
    assert_ne!(claim.nonce(), other.nonce());
    assert_eq!(verified.digest.check(BODY), Ok(()));
    assert_eq!(verified.digest.check(b"other"), Err(WrongDigest));
    assert!(headers.iter().all(|(name, value)| name.as_str().len() + value.len() < 8_000));

    let at = |now| scene.verify_as(&Method::PUT, TARGET, &headers, now).err();
    assert_eq!((at(claim.expires()), at(NOW - MAX_SKEW)), (None, None));
    assert_eq!(at(claim.expires() + 1), Some(Stale { skew: -MAX_SKEW - 1 }));
    assert_eq!(at(NOW - MAX_SKEW - 1), Some(Stale { skew: MAX_SKEW + 1 }));

    for (method, target) in [
        (Method::DELETE, TARGET),
        (Method::PUT, "/v1/accounts/b/objects?prefix=control/"),
        (Method::PUT, "/v1/accounts/a/objects"),
    ] {
        assert_eq!(scene.verify_as(&method, target, &headers, NOW).err(), Some(Invalid));
    }
    for (name, from, to, error) in [
        ("tacita-address", "under", "other", Invalid),
        ("tacita-address", "example", "example:8443", Invalid),
        ("tacita-server", "01", "03", OtherServer),
        ("signature-input", "created=1800000000", "created=1800000001", Invalid),
        ("signature-input", "keyid=\"02", "keyid=\"03", Invalid),
        ("signature-input", " \"@query\"", "", Malformed),
        ("signature-input", "alg=\"ml-dsa-87\"", "alg=\"ml-dsa-44\"", Malformed),
    ] {
        let altered = changed(&headers, name, |value| value.replace(from, to));
        assert_eq!(scene.verify(&altered).err(), Some(error), "{from} to {to}");
    }
    let other_body = tacita_api::signature::ContentDigest::of(b"other").to_string();
    let altered = changed(&headers, "content-digest", |_| other_body.clone());
    assert_eq!(scene.verify(&altered).err(), Some(Invalid));

    let claim = Claim::read(&Method::PUT, TARGET, &headers).unwrap();
    let verify = |keys: &PrivateKeys, urls| {
        claim.verify(keys.public(), &Audience { server: scene.server, urls }, NOW).err()
    };
    let urls = ["https://tacita.example".parse().unwrap(), scene.url.clone()];
    assert_eq!(verify(&scene.keys, &urls), None);
    assert_eq!(verify(&scene.keys, &urls[..1]), Some(OtherAddress));
    assert_eq!(verify(&Scene::new().keys, &[]), Some(Invalid));
}

#[test]
fn both_signatures_are_needed_and_must_be_of_one_request() {
    let scene = Scene::new();
    let (headers, other) = (scene.sign(), scene.sign());
    let parts = |headers: &HeaderMap| -> Vec<String> {
        headers["signature"].to_str().unwrap().split(", ").map(str::to_owned).collect()
    };
    let (own, others) = (parts(&headers), parts(&other));
    assert_eq!(scene.verify(&HeaderMap::new()).err(), Some(SignatureError::Unsigned));
    for kept in [0, 1] {
        let single = changed(&headers, "signature", |_| own[kept].clone());
        assert_eq!(scene.verify(&single).err(), Some(SignatureError::OneSignature));
        let mixed =
            changed(&headers, "signature", |_| format!("{}, {}", own[kept], others[1 - kept]));
        assert_eq!(scene.verify(&mixed).err(), Some(SignatureError::Invalid));
    }
    let mut on_two_lines = changed(&headers, "signature", |_| own[1].clone());
    on_two_lines.append("signature", own[0].parse().unwrap());
    scene.verify(&on_two_lines).unwrap();
}

#[test]
fn a_mangled_header_never_panics_or_passes_as_another_request() {
    let (scene, mut random) = (Scene::new(), fastrand::Rng::with_seed(9421));
    let headers = scene.sign();
    let signed = format!("{:?}", scene.verify(&headers).unwrap());
    for _ in 0..400 {
        let (name, value) = headers.iter().nth(random.usize(..headers.len())).unwrap();
        let mut bytes = value.as_bytes().to_vec();
        let at = random.usize(..bytes.len());
        match random.u8(..3) {
            0 => bytes.truncate(at),
            1 => bytes.insert(at, random.u8(0x20..0x7f)),
            _ => bytes[at] = random.u8(0x20..0x7f),
        }
        let mut mangled = headers.clone();
        mangled.insert(name, HeaderValue::from_bytes(&bytes).unwrap());
        if let Ok(verified) = scene.verify(&mangled) {
            assert_eq!(format!("{verified:?}"), signed);
        }
    }
}

#[test]
fn a_requests_signature_is_no_other_and_no_other_is_a_requests() {
    // Only a fingerprint in ASCII would let another message be passed as a base at all.
    let keys = Scene::new().keys;
    for purpose in ["control record", "checkpoint", "list of logs", "key log"] {
        let message = format!("tacita v1 {purpose}\0{}", "a".repeat(32));
        assert!([Es256, MlDsa87].iter().all(|it| keys.sign_request(*it, &message).is_err()));
    }

    let note = KeyLogHead::sign(&keys, (&Frontier::default()).into()).unwrap();
    let (text, signature) = note.trim_end().rsplit_once(' ').unwrap();
    let signature = BASE64_STANDARD.decode(signature).unwrap();
    let (id, (es256, ml_dsa)) = (&signature[..4], signature[4..].split_at(64));
    let base = format!("\"@method\": {}", &text[..=text.find("\n\n").unwrap()]);
    assert!(keys.public().verify_request(Es256, &base, es256).is_err());
    assert!(keys.public().verify_request(MlDsa87, &base, ml_dsa).is_err());
    let pair = [Es256, MlDsa87].map(|it| keys.sign_request(it, &base).unwrap()).concat();
    let passed_off = format!("{text} {}\n", BASE64_STANDARD.encode([id, &pair].concat()));
    assert!(KeyLogHead::verify(&note, keys.public()).is_ok());
    assert!(KeyLogHead::verify(&passed_off, keys.public()).is_err());
}
