//! Log heads, as C2SP checkpoints in a signed note.
//!
//! Both signatures share one signature line, under a type of our own. A note's verifier skips
//! lines, so on two lines either could be stripped.

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use crate::keys::{Purpose, Signed};
use crate::{
    Author, Error, Fingerprint, Frontier, LogId, Prefix, PrivateKeys, PublicKeys, SpaceId, wire,
};

const WHAT: &str = "checkpoint";
const KEY_LOG_ORIGIN: &str = "tacita/1/key-log/";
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
        sign_note(author, Purpose::Checkpoint, &origin(space, log), tree.into())
    }

    /// The space that `note` says it belongs to, for finding the [`Author`] to verify it with.
    pub fn claimed_space(note: &str) -> Result<SpaceId, Error> {
        parse_origin(note).map(|(space, _)| space)
    }

    /// Checks that `author` signed `note` for a log of the space that it may add to.
    pub fn verify(note: &str, author: &Author<'_>) -> Result<Self, Error> {
        Self::signed_by(note, author.keys, author.space)
    }

    /// Checks that `keys` signed `note` for a log of `wanted`. Their right to is the caller's to check.
    pub fn signed_by(note: &str, keys: &PublicKeys, wanted: SpaceId) -> Result<Self, Error> {
        let (space, log) = parse_origin(note)?;
        if space != wanted {
            return Err(Error::Unauthorised(WHAT));
        }
        let origin = origin(space, log);
        let (text, signature) = split_note(note, &origin).ok_or(Error::Malformed(WHAT))?;
        let signature = (signature.strip_prefix(key_id(&origin, &typed(keys)).as_slice()))
            .ok_or(Error::BadSignature(WHAT))?;
        let signed = keys.verify(Purpose::Checkpoint, text.as_bytes(), signature)?;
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

/// The head of a server's key log. Its origin is the server's fingerprint, not its address.
#[derive(Debug)]
pub struct KeyLogHead;

impl KeyLogHead {
    /// The signed note for the log as far as `tree`.
    pub fn sign(server: &PrivateKeys, tree: Prefix) -> Result<String, Error> {
        sign_note(server, Purpose::KeyLog, &Self::origin(server.public()), tree)
    }

    /// Checks that `server` signed `note`. Lines that witnesses have added are skipped.
    pub fn verify(note: &str, server: &PublicKeys) -> Result<Prefix, Error> {
        let origin = Self::origin(server);
        let note = SignedNote::split(note).ok_or(Error::Malformed(WHAT))?;
        let signature =
            note.signature_by(&origin, &typed(server)).ok_or(Error::BadSignature(WHAT))?;
        server.verify(Purpose::KeyLog, note.text.as_bytes(), &signature)?;
        (parse_prefix(note.text).filter(|_| note.text.lines().next() == Some(&origin)))
            .ok_or(Error::Malformed(WHAT))
    }

    /// The server that `note` says it is from, unverified.
    pub fn claimed_server(note: &str) -> Option<Fingerprint> {
        note.lines().next()?.strip_prefix(KEY_LOG_ORIGIN)?.parse().ok()
    }

    /// The first line of each of `server`'s checkpoints.
    pub fn origin(server: &PublicKeys) -> String {
        format!("{KEY_LOG_ORIGIN}{}", server.fingerprint())
    }
}

/// A C2SP signed note with any number of signatures, none of them verified.
#[derive(Debug)]
pub struct SignedNote<'a> {
    text: &'a str,
    lines: &'a str,
}

impl<'a> SignedNote<'a> {
    /// Parts `note` at its last blank line.
    pub fn split(note: &'a str) -> Option<Self> {
        let blank = note.rfind("\n\n")?;
        Some(Self { text: &note[..=blank], lines: &note[blank + 2..] })
    }

    /// What is signed, with its final newline.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The first signature under `name` and the id of `key`, which begins with its type.
    pub fn signature_by(&self, name: &str, key: &[u8]) -> Option<Vec<u8>> {
        let id = key_id(name, key);
        self.lines.lines().find_map(|line| {
            let encoded = line.strip_prefix("\u{2014} ")?.strip_prefix(name)?.strip_prefix(' ')?;
            Some(BASE64_STANDARD.decode(encoded).ok()?.strip_prefix(id.as_slice())?.to_vec())
        })
    }
}

fn sign_note(
    signer: &PrivateKeys,
    purpose: Purpose,
    origin: &str,
    tree: Prefix,
) -> Result<String, Error> {
    let text = format!("{origin}\n{}\n{}\n", tree.size, BASE64_STANDARD.encode(tree.root));
    let mut signature = key_id(origin, &typed(signer.public()));
    signature.extend(signer.sign(purpose, text.as_bytes())?);
    Ok(format!("{text}\n\u{2014} {origin} {}\n", BASE64_STANDARD.encode(signature)))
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

fn typed(keys: &PublicKeys) -> Vec<u8> {
    [SIGNATURE_TYPE, keys.bundle()].concat()
}

fn key_id(name: &str, key: &[u8]) -> Vec<u8> {
    Sha256::digest([name.as_bytes(), b"\n", key].concat())[..4].to_vec()
}
