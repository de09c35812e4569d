//! The pages that the owner prints. Every line but the words starts with `#`.

use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use tacita_core::OwnerSeed;
use zeroize::Zeroizing;

use crate::{RecoveryError, slip39};

const WORDS_IN_A_ROW: usize = 6;

/// Room for a page, so that it does not grow and leave copies behind.
const PAGE: usize = 16 << 10;

/// A remote as a kit names it.
pub struct KnownRemote {
    /// Where it is, as `--remote` takes it.
    pub address: String,
    /// What reaching it takes, in words. Never the credentials themselves.
    pub needs: String,
}

/// The text of a kit.
pub fn kit(seed: &OwnerSeed, remotes: &[KnownRemote]) -> Result<Zeroizing<String>, RecoveryError> {
    let words = slip39::split(seed.expose(), b"", 1, 1)?[0].words();
    let mut page = Page::titled("recovery kit", seed);
    page.comment(
        "Whoever has these words and one of your remotes can read everything, now and later.\n\
         Print this page, put it somewhere safe, and delete the file.\n\n\
         The 33 words read from left to right. The last three are their checksum.",
    );
    page.0.push('\n');
    for row in Vec::from_iter(words.split(' ')).chunks(WORDS_IN_A_ROW) {
        let row = Zeroizing::new(row.join(" "));
        page.0.extend([&row, "\n"]);
    }
    page.0.push('\n');
    page.comment("To get it all back, put the words in a file, and run:");
    page.comment("  tacita recovery restore --kit FILE --remote ADDRESS\n");
    page.remotes(remotes);
    page.comment("\nThe same words, to be scanned:");
    page.comment(&qr_code(&words));
    Ok(page.0)
}

/// The texts of `count` shares, of which any `threshold` stand in for a kit.
pub fn shares(
    seed: &OwnerSeed,
    threshold: usize,
    count: usize,
    remotes: &[KnownRemote],
) -> Result<Vec<Zeroizing<String>>, RecoveryError> {
    let page_of = |(share, number): (&slip39::Share, usize)| {
        let mut page = Page::titled(&format!("recovery share {number} of {count}"), seed);
        page.comment(&format!(
            "Any {threshold} shares and one remote give everything back. Keep each in another place.\n\
             These are SLIP-39 words, with no passphrase."
        ));
        page.0.extend([&share.words(), "\n"]);
        page.comment("To get it all back, put each share's words in a file, and run:");
        let files = "--share FILE ".repeat(threshold);
        page.comment(&format!("  tacita recovery restore {files}--remote ADDRESS\n"));
        page.remotes(remotes);
        page.0
    };
    Ok(slip39::split(seed.expose(), b"", threshold, count)?.iter().zip(1..).map(page_of).collect())
}

struct Page(Zeroizing<String>);

impl Page {
    fn titled(title: &str, seed: &OwnerSeed) -> Self {
        let mut page = Self(Zeroizing::new(String::with_capacity(PAGE)));
        let owner = seed.keys().public().fingerprint();
        page.comment(&format!("Tacita {title}, of the owner {owner:.8}\n"));
        page
    }

    fn remotes(&mut self, remotes: &[KnownRemote]) {
        if remotes.is_empty() {
            self.comment("There was no remote yet. The words work for any that you add.");
        }
        for KnownRemote { address, needs } in remotes {
            self.comment(&format!("Remote: {address}\n  Keep with this page: {needs}"));
        }
        self.comment("Write down the address of each later remote, and how to sign in to it:\n");
        self.comment(&"_".repeat(72));
    }

    fn comment(&mut self, text: &str) {
        for line in text.split('\n') {
            self.0.extend(["#", if line.is_empty() { "" } else { " " }]);
            self.0.extend(line.chars().filter(|character| !character.is_control()).chain(['\n']));
        }
    }
}

/// Dark on light, for paper. Capitals take the code's denser mode.
fn qr_code(words: &str) -> Zeroizing<String> {
    let capitals = Zeroizing::new(words.to_ascii_uppercase());
    let code = QrCode::new(capitals.as_bytes()).expect("33 words fit a QR code");
    Zeroizing::new(code.render::<Dense1x2>().build())
}
