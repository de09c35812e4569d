//! The one-time code, as text that survives a chat.

use std::fmt;
use std::sync::LazyLock;

use data_encoding::{Encoding, Specification};
use tacita_core::{Fingerprint, Role, SealKey};
use zeroize::Zeroizing;

const CHECK: usize = 4;
/// The address's length, the role, the expiry, the owner and the secret.
const FIXED: usize = 2 + 1 + 4 + 32 + 16;
/// Base32 turns five bytes into eight characters.
const BLOCK: (usize, usize) = (5, 8);
const LONGEST_TEXT: usize = 16 << 10;

/// Crockford's alphabet, which reads the letters that look like digits as those digits.
static BASE32: LazyLock<Encoding> = LazyLock::new(|| {
    let mut alphabet = Specification::new();
    alphabet.symbols.push_str("0123456789abcdefghjkmnpqrstvwxyz");
    alphabet.translate.from.push_str("ilo");
    alphabet.translate.to.push_str("110");
    alphabet.encoding().expect("the alphabet has 32 distinct symbols")
});

/// An invitation, as the joiner gets it. Whoever has it can ask to join, once.
#[derive(Clone)]
pub struct JoinCode {
    /// Whose member the joiner becomes.
    pub owner: Fingerprint,
    /// What it becomes. The grant decides; this only picks the command and its words.
    pub role: Role,
    /// When the code stops working, in Unix seconds.
    pub expires: i64,
    /// The remote through which the two meet.
    pub address: String,
    secret: Zeroizing<[u8; 16]>,
}

/// Why a text is no code. It repeats nothing of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CodeError {
    /// Nothing in the text begins like a code.
    #[error("that is not a code for joining, which begins with `{}`", JoinCode::PREFIX)]
    Absent,
    /// The text ends before the code does.
    #[error("the code is cut short, or has a typo")]
    CutShort,
    /// The checksum does not match.
    #[error("the code has a typo")]
    Typo,
    /// No code can carry this address.
    #[error(
        "the remote's address is over {} bytes, too long for a code",
        JoinCode::LONGEST_ADDRESS
    )]
    LongAddress,
    /// The operating system gave no random bytes.
    #[error("the system's random number generator failed")]
    NoRandomness,
}

impl JoinCode {
    /// How every code begins. The digit is the format's version.
    pub const PREFIX: &str = "tacita1";
    const LONGEST_ADDRESS: usize = 1024;

    /// A code with a new secret.
    pub fn new(
        owner: Fingerprint,
        role: Role,
        expires: i64,
        address: &str,
    ) -> Result<Self, CodeError> {
        if address.len() > Self::LONGEST_ADDRESS {
            return Err(CodeError::LongAddress);
        }
        let mut secret = Zeroizing::new([0; 16]);
        getrandom::fill(secret.as_mut()).map_err(|_| CodeError::NoRandomness)?;
        let expires = expires.clamp(0, u32::MAX.into());
        Ok(Self { owner, role, expires, address: address.to_owned(), secret })
    }

    /// Finds the code in `text`. Case, line breaks, punctuation and words around it do not matter.
    pub fn parse(text: &str) -> Result<Self, CodeError> {
        if text.len() > LONGEST_TEXT {
            return Err(CodeError::Absent);
        }
        let mut letters = Zeroizing::new(String::with_capacity(text.len()));
        letters.extend(text.chars().filter(char::is_ascii_alphanumeric));
        letters.make_ascii_lowercase();
        let (_, rest) = letters.split_once(Self::PREFIX).ok_or(CodeError::Absent)?;
        let decode = |blocks: usize| {
            let text = rest.as_bytes().get(..blocks * BLOCK.1).ok_or(CodeError::CutShort)?;
            BASE32.decode(text).map(Zeroizing::new).map_err(|_| CodeError::Typo)
        };
        let start = decode(1)?;
        let address = usize::from(u16::from_be_bytes([start[0], start[1]]));
        if address > Self::LONGEST_ADDRESS {
            return Err(CodeError::Typo);
        }
        let bytes = decode((FIXED + address + CHECK).div_ceil(BLOCK.0))?;
        (Self::from_bytes(&bytes, address).filter(|code| code.to_bytes() == bytes))
            .ok_or(CodeError::Typo)
    }

    /// The text to hand to the joiner.
    pub fn expose(&self) -> Zeroizing<String> {
        let bytes = self.to_bytes();
        let mut text = String::with_capacity(Self::PREFIX.len() + BASE32.encode_len(bytes.len()));
        text.push_str(Self::PREFIX);
        BASE32.encode_append(&bytes, &mut text);
        Zeroizing::new(text)
    }

    /// Names the drop for the request. It tells the remote nothing of the secret.
    pub fn drop_id(&self) -> [u8; 32] {
        blake3::derive_key("tacita v1 join drop", &self.bound())
    }

    /// Twelve digits that the joiner and the owner both see. They differ if someone else who saw
    /// the code asked first.
    pub fn confirmation(&self, joiner: Fingerprint) -> String {
        let key = Zeroizing::new(blake3::derive_key("tacita v1 join confirmation", &self.bound()));
        let hash = blake3::keyed_hash(&key, joiner.as_bytes());
        let number = u64::from_be_bytes(std::array::from_fn(|index| hash.as_bytes()[index]));
        let group = |place: u32| number / 10_000_u64.pow(place) % 10_000;
        format!("{:04}-{:04}-{:04}", group(2), group(1), group(0))
    }

    pub(super) fn key(&self) -> SealKey {
        SealKey::from_bytes(&Zeroizing::new(blake3::derive_key(
            "tacita v1 join key",
            &self.bound(),
        )))
    }

    /// What keys are derived from. The address is left out: the joiner may know the remote by
    /// another.
    fn bound(&self) -> Zeroizing<Vec<u8>> {
        let role = Role::ALL.iter().take_while(|role| **role != self.role).count() as u8;
        let expires = u32::try_from(self.expires).unwrap_or(0).to_be_bytes();
        Zeroizing::new([&[role][..], &expires, self.owner.as_bytes(), &self.secret[..]].concat())
    }

    fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        let size = (FIXED + self.address.len() + CHECK).next_multiple_of(BLOCK.0);
        let mut bytes = Zeroizing::new(Vec::with_capacity(size));
        bytes.extend((self.address.len() as u16).to_be_bytes());
        bytes.extend_from_slice(&self.bound());
        bytes.extend(self.address.as_bytes());
        // The checksum also fills the last block, so that every character is checked.
        let check = blake3::derive_key("tacita v1 join code check", &bytes);
        let missing = size - bytes.len();
        bytes.extend(&check[..missing]);
        bytes
    }

    fn from_bytes(bytes: &[u8], address: usize) -> Option<Self> {
        let ([_, _, role], rest) = bytes.split_first_chunk()?;
        let (expires, rest) = rest.split_first_chunk()?;
        let (owner, rest) = rest.split_first_chunk()?;
        let (secret, rest) = rest.split_first_chunk()?;
        Some(Self {
            owner: Fingerprint::from_bytes(*owner),
            role: *Role::ALL.get(usize::from(*role))?,
            expires: u32::from_be_bytes(*expires).into(),
            address: str::from_utf8(rest.get(..address)?).ok()?.to_owned(),
            secret: Zeroizing::new(*secret),
        })
    }
}

impl fmt::Debug for JoinCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JoinCode").field("owner", &self.owner).finish_non_exhaustive()
    }
}
