//! Log heads, as C2SP checkpoints in a signed note.
//!
//! Both signatures share one signature line, under a type of our own. A note's verifier skips
//! lines, so on two lines either could be stripped.

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use crate::keys::{Purpose, Signed};
use crate::{Author, Error, Frontier, LogId, Prefix, PrivateKeys, PublicKeys, SpaceId, wire};

const WHAT: &str = "checkpoint";
const SIGNATURE_TYPE: &[u8] = b"\xfftacita-es256-ml-dsa-87";

/// A log's size and root, as its author signed them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    log: LogId,
    prefix: Prefix,
}

impl Checkpoint {
    /// The signed note for `log` as far as `tree`.
    pub fn sign(
        author: &PrivateKeys,
        space: SpaceId,
        log: LogId,
        tree: &Frontier,
    ) -> Result<String, Error> {
        let origin = origin(space, log);
        let text = format!("{origin}\n{}\n{}\n", tree.size(), BASE64_STANDARD.encode(tree.root()));
        let mut signature = key_id(&origin, author.public());
        signature.extend(author.sign(Purpose::Checkpoint, text.as_bytes())?);
        Ok(format!("{text}\n\u{2014} {origin} {}\n", BASE64_STANDARD.encode(signature)))
    }

    /// The space that `note` says it belongs to, for finding the [`Author`] to verify it with.
    pub fn claimed_space(note: &str) -> Result<SpaceId, Error> {
        parse_origin(note).map(|(space, _)| space)
    }

    /// Checks that `author` signed `note` for a log of the space that it may add to.
    pub fn verify(note: &str, author: &Author<'_>) -> Result<Self, Error> {
        let (space, log) = parse_origin(note)?;
        if space != author.space {
            return Err(Error::Unauthorised(WHAT));
        }
        let origin = origin(space, log);
        let (text, signature) = split_note(note, &origin).ok_or(Error::Malformed(WHAT))?;
        let signature = (signature.strip_prefix(key_id(&origin, author.keys).as_slice()))
            .ok_or(Error::BadSignature(WHAT))?;
        let signed = author.keys.verify(Purpose::Checkpoint, text.as_bytes(), signature)?;
        Self::parse(log, &signed).ok_or(Error::Malformed(WHAT))
    }

    /// The size and root that `note` states, unverified.
    pub fn claimed_prefix(note: &str) -> Result<Prefix, Error> {
        let text = note.split_once("\n\n").map(|(text, _)| text);
        text.and_then(parse_prefix).ok_or(Error::Malformed(WHAT))
    }

    /// The records that it covers.
    pub fn prefix(&self) -> Prefix {
        self.prefix
    }

    /// The log that it describes.
    pub fn log(&self) -> LogId {
        self.log
    }

    /// How many records it covers.
    pub fn size(&self) -> u64 {
        self.prefix.size
    }

    /// Whether `tree` is exactly the tree that was signed.
    pub fn covers(&self, tree: &Frontier) -> bool {
        self.prefix == tree.into()
    }

    fn parse(log: LogId, text: &Signed<'_>) -> Option<Self> {
        Some(Self { log, prefix: parse_prefix(str::from_utf8(text.content()).ok()?)? })
    }
}

fn parse_prefix(text: &str) -> Option<Prefix> {
    let lines: Vec<_> = text.split_terminator('\n').collect();
    let [_origin, size, root] = lines[..] else { return None };
    let root = BASE64_STANDARD.decode(root).ok()?.try_into().ok()?;
    Some(Prefix { size: size.parse().ok()?, root })
}

fn origin(space: SpaceId, log: LogId) -> String {
    format!("tacita/{}/{space}/{log}", wire::FORMAT_VERSION)
}

fn parse_origin(note: &str) -> Result<(SpaceId, LogId), Error> {
    let fields: Vec<_> = note.lines().next().unwrap_or_default().splitn(4, '/').collect();
    let ["tacita", version, ref ids @ ..] = fields[..] else { return Err(Error::Malformed(WHAT)) };
    wire::content(WHAT, &[version.parse().map_err(|_| Error::Malformed(WHAT))?])?;
    let [space, log] = ids else { return Err(Error::Malformed(WHAT)) };
    Ok((space.parse()?, log.parse()?))
}

/// The note's text with its final newline, and its one signature, whose key is named `origin`.
fn split_note<'a>(note: &'a str, origin: &str) -> Option<(&'a str, Vec<u8>)> {
    let (text, line) = note.split_once("\n\u{2014} ")?;
    let signature = line.strip_prefix(origin)?.strip_prefix(' ')?.strip_suffix('\n')?;
    Some((text, BASE64_STANDARD.decode(signature).ok()?))
}

fn key_id(name: &str, keys: &PublicKeys) -> Vec<u8> {
    Sha256::digest([name.as_bytes(), b"\n", SIGNATURE_TYPE, keys.bundle()].concat())[..4].to_vec()
}
