//! Makes up secrets and their look-alikes, by the name that a template gives them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bip39::{Language, Mnemonic};
use ed25519_dalek::SigningKey;
use fastrand::Rng;
use tacita_scrub::Detector;

const HEX: &str = "0123456789abcdef";
const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const ALPHANUMERIC: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const SYMBOLS: &str = "!@#$%^&*-_+?";
const STAND_INS: [&str; 12] = [
    "changeme",
    "your-api-key-here",
    "YOUR_TOKEN_HERE",
    "<TOKEN>",
    "[REDACTED]",
    "************",
    "xxxxxxxxxxxxxxxxxxxxxxxx",
    "{{SECRET:token_5f3a9c01}}",
    "${DB_PASSWORD}",
    "REPLACE_ME_123",
    "example-secret-2024",
    "0123456789abcdef0123456789abcdef",
];

/// A seeded source of made-up values.
pub(crate) struct Values(pub(crate) Rng);

impl Values {
    /// The value that `name` stands for. Some names take a length, as in `hex:40`.
    pub(crate) fn make(&mut self, name: &str) -> String {
        let (name, length) = name.split_once(':').unwrap_or((name, "0"));
        let length = length.parse().expect("a length is a number");
        match name {
            "hex" => self.draw(HEX, length),
            "letters" => self.draw(LETTERS, length),
            "alphanumeric" => self.draw(ALPHANUMERIC, length),
            "number" => self.draw(&HEX[1..10], length),
            "base64" => STANDARD.encode(self.bytes(length)),
            "base58" => bs58::encode(self.bytes(length)).into_string(),
            "bytes" => format!("{:?}", self.bytes(length)),
            "uuid" => [8, 4, 4, 4, 12].map(|length| self.draw(HEX, length)).join("-"),
            "repeated" => self.draw(LETTERS, 1).repeat(length),
            "words" => Language::English.word_list()[self.0.usize(..1900)..][..length].join(" "),
            "stand-in" => STAND_INS[self.0.usize(..STAND_INS.len())].to_owned(),
            "token" => self.token(),
            "key" => self.key(),
            "password" => self.password(SYMBOLS),
            "bare-password" => self.password("!-_"),
            "wild-password" => self.draw(&format!("{ALPHANUMERIC}{SYMBOLS}()[]{{}}<>,.;:=/|~"), 20),
            "passphrase" => {
                [(); 5].map(|()| self.word()).join(if self.0.bool() { " " } else { "-" })
            }
            "zeros" => "0".repeat(length),
            "encoded-password" => STANDARD.encode(self.password(SYMBOLS)),
            "login" => STANDARD.encode(format!("{}:{}", self.word(), self.password(SYMBOLS))),
            "aws-id" => format!("AKIA{}", self.draw("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 16)),
            "pem" => self.armour("PRIVATE KEY", "\n"),
            "indented-pem" => self.armour("OPENSSH PRIVATE KEY", "\n    "),
            "escaped-pem" => self.armour("RSA PRIVATE KEY", "\\n"),
            "certificate" => self.armour("CERTIFICATE", "\n"),
            "seed" => self.seed(),
            "solana" => self.solana(),
            _ => panic!("no value is called {name}"),
        }
    }

    fn token(&mut self) -> String {
        let mut samples = Detector::samples(|bound| self.0.usize(..bound));
        samples.swap_remove(self.0.usize(..samples.len())).1
    }

    fn key(&mut self) -> String {
        let length = self.0.usize(20..=64);
        match self.0.u8(..7) {
            0 => self.draw(HEX, 32),
            1 => self.draw(HEX, 64),
            2 => self.draw(LETTERS, length),
            3 => self.draw(&format!("{LOWER}0123456789"), length),
            4 => self.draw(&format!("{ALPHANUMERIC}-_"), length),
            5 => STANDARD.encode(self.bytes(length)),
            _ => self.draw(ALPHANUMERIC, length),
        }
    }

    fn password(&mut self, symbols: &str) -> String {
        let (word, other, length) = (self.word(), self.word(), self.0.usize(12..=24));
        let title = |word: &str| word[..1].to_uppercase() + &word[1..];
        let (number, symbol) = (self.0.u32(10..2040), self.draw(symbols, 1));
        match self.0.u8(..7) {
            0 => format!("{}{}{number}{symbol}", title(word), other),
            1 => format!("{}{symbol}{}{number}", title(word), title(other)),
            2 => format!("{word}{other}{number}"),
            3 => format!(
                "{}{number}",
                title(&format!("{word}{other}")).replace('e', "3").replace('o', "0")
            ),
            4 => self.draw(ALPHANUMERIC, length),
            _ => self.draw(&format!("{ALPHANUMERIC}{symbols}"), length),
        }
    }

    fn armour(&mut self, label: &str, line_end: &str) -> String {
        let length = self.0.usize(48..1200);
        let body = STANDARD.encode(self.bytes(length));
        let lines: Vec<_> = body.as_bytes().chunks(64).map(String::from_utf8_lossy).collect();
        [format!("-----BEGIN {label}-----"), lines.join(line_end), format!("-----END {label}-----")]
            .join(line_end)
    }

    fn seed(&mut self) -> String {
        let length = self.0.usize(4..=8) * 4;
        let phrase =
            Mnemonic::from_entropy(&self.bytes(length)).expect("the length is one that BIP-39 has");
        phrase.words().collect::<Vec<_>>().join(" ")
    }

    fn solana(&mut self) -> String {
        let key = SigningKey::from_bytes(&std::array::from_fn(|_| self.0.u8(..)));
        key.to_keypair_bytes().map(|byte| byte.to_string()).join(",")
    }

    fn word(&mut self) -> &'static str {
        Language::English.word_list()[self.0.usize(..2048)]
    }

    fn draw(&mut self, alphabet: &str, length: usize) -> String {
        (0..length)
            .map(|_| char::from(alphabet.as_bytes()[self.0.usize(..alphabet.len())]))
            .collect()
    }

    fn bytes(&mut self, length: usize) -> Vec<u8> {
        (0..length).map(|_| self.0.u8(..)).collect()
    }
}
