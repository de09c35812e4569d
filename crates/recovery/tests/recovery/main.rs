//! Kits and shares, written and read back. `tests/test_shares.py` compares them with Trezor's library.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

use tacita_core::OwnerSeed;
use tacita_recovery::slip39::{self, Share};
use tacita_recovery::{Fault, KnownRemote, LARGEST_FILE, RecoveryError, read_shares};
use tacita_scrub::{Detector, DetectorConfig, Scrubber};

fn recover(pages: &[impl AsRef<[u8]>]) -> Result<[u8; 32], RecoveryError> {
    let shares: Result<Vec<_>, _> = pages.iter().map(|page| read_shares(page.as_ref())).collect();
    let shares: Vec<_> = shares?.into_iter().flatten().collect();
    Ok(*tacita_recovery::seed(&shares)?.expose())
}

struct Kit {
    seed: [u8; 32],
    page: String,
    words: Vec<String>,
}

impl Kit {
    fn new() -> Self {
        let seed = OwnerSeed::random().unwrap();
        let remote = KnownRemote { address: "/mnt/a\nb".into(), needs: "the disk".into() };
        let page = tacita_recovery::kit(&seed, &[remote]).unwrap().to_string();
        let rows = page.lines().filter(|line| !line.starts_with('#'));
        let words = rows.flat_map(str::split_whitespace).map(String::from).collect();
        Self { seed: *seed.expose(), page, words }
    }

    /// What is wrong with the page once its words are changed.
    fn fault(&self, change: impl FnOnce(&mut Vec<String>)) -> Fault {
        let rows =
            |words: &[String]| Vec::from_iter(words.chunks(6).map(|row| row.join(" "))).join("\n");
        let mut words = self.words.clone();
        change(&mut words);
        match recover(&[self.page.replace(&rows(&self.words), &rows(&words))]) {
            Err(RecoveryError::Words(fault)) => fault,
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn a_kit_is_read_however_it_was_saved_or_typed() {
    let Kit { seed, page, words } = Kit::new();
    assert_eq!(words.len(), 33);
    let numbered: String =
        words.iter().zip(1..).map(|(word, n)| format!("{n}. {word},\n\n")).collect();
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{page}").encode_utf16().flat_map(order).collect()
    };
    let forms: [Vec<u8>; 9] = [
        page.clone().into(),
        format!("\u{feff}{}", page.to_uppercase().replace('\n', "\r\n")).into(),
        page.replace('\n', " ").into(),
        page.replace(' ', "\n").into(),
        page.replace(' ', "\u{a0}").replace('\n', "\r").into(),
        format!("My backup \n{numbered}").into(),
        [b"caf\xe9 ", words.join("\t").as_bytes()].concat(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for (number, form) in forms.iter().enumerate() {
        assert_eq!(recover(&[form]), Ok(seed), "form {number}");
    }
}

#[test]
fn a_mistake_is_located() {
    let kit = Kit::new();
    for at in 0..33 {
        let fault = kit.fault(|words| words[at].push('q'));
        assert!(matches!(fault, Fault::Unlisted(place) if place.word == at + 1), "{at}: {fault}");
    }
    for at in [0, 1, 9, 32] {
        let other = if kit.words[at] == "zero" { "acid" } else { "zero" };
        let fault = kit.fault(|words| words[at] = other.into());
        let Fault::Wrong(place) = fault else { panic!("{at}: {fault}") };
        assert_eq!(place.word, at + 1);
        assert!(kit.page.lines().nth(place.line - 1).unwrap().contains(&kit.words[at]));
    }
    let at = (7..).find(|at| kit.words[*at] != kit.words[at + 1]).unwrap();
    let fault = kit.fault(|words| words.swap(at, at + 1));
    assert!(matches!(fault, Fault::Swapped(place) if place.word == at + 1), "{fault}");
    assert_eq!(kit.fault(|words| drop(words.remove(20))), Fault::Count(32));
    assert_eq!(kit.fault(|words| words.insert(2, "zero".into())), Fault::Count(34));
    assert_eq!(kit.fault(Vec::clear), Fault::Absent);
}

#[test]
fn other_files_are_refused() {
    let mut random = fastrand::Rng::with_seed(1);
    for length in [0, 1, 33, 4096] {
        let noise: Vec<_> = (0..length).map(|_| random.u8(..)).collect();
        assert_eq!(recover(&[noise]), Err(Fault::Absent.into()));
    }
    assert_eq!(recover(&[vec![b' '; LARGEST_FILE + 1]]), Err(RecoveryError::TooLarge));
    let wallet = slip39::split(&[7; 16], b"", 1, 1).unwrap()[0].words();
    assert_eq!(recover(&[wallet.as_bytes()]), Err(Fault::Count(20).into()));
}

#[test]
fn enough_shares_of_one_set_give_the_seed() {
    let seed = OwnerSeed::random().unwrap();
    let make = || tacita_recovery::shares(&seed, 3, 5, &[]).unwrap();
    let (pages, others) = (make(), make());
    let pick = |numbers: &[usize]| Vec::from_iter(numbers.iter().map(|n| pages[*n].as_bytes()));
    for enough in [&[0, 1, 2][..], &[4, 2, 3], &[1, 4, 1, 0], &[0, 1, 2, 3, 4]] {
        assert_eq!(recover(&pick(enough)), Ok(*seed.expose()), "{enough:?}");
    }
    assert_eq!(
        recover(&pick(&[3, 0, 3])),
        Err(RecoveryError::TooFewShares { given: 2, needed: 3 })
    );
    let mixed = recover(&[&pages[0], &pages[1], &others[2]].map(|page| page.as_bytes()));
    assert!(matches!(mixed, Err(RecoveryError::Mixed | RecoveryError::Digest)));
}

#[test]
fn secrets_of_any_allowed_length_and_scheme_come_back() {
    let mut random = fastrand::Rng::with_seed(2);
    for (length, threshold, count) in
        [(16, 2, 2), (18, 16, 16), (20, 2, 16), (22, 1, 1), (64, 7, 9)]
    {
        let secret: Vec<_> = (0..length).map(|_| random.u8(..)).collect();
        let written = slip39::split(&secret, b"word", threshold, count).unwrap();
        let mut shares: Vec<Share> = written.iter().map(|it| it.words().parse().unwrap()).collect();
        random.shuffle(&mut shares);
        assert_eq!(*slip39::combine(&shares[..threshold], b"word").unwrap(), secret);
    }
    for (threshold, count) in [(0, 0), (0, 3), (1, 2), (4, 3), (2, 17), (258, 259)] {
        let refused = slip39::split(&[0; 32], b"", threshold, count).err();
        assert_eq!(refused, Some(RecoveryError::Scheme { threshold, count }));
    }
}

#[test]
fn words_are_noticed_in_prose_even_with_a_mistake() {
    let Kit { mut words, page, .. } = Kit::new();
    assert!(tacita_recovery::find_seed(&page).is_some());
    words[12].push('q');
    let prose = "We plan to repair the kitchen and the garden fence in the spring. ".repeat(9);
    assert_eq!(tacita_recovery::find_seed(&prose), None);
    let text = format!("{prose}It is so: {}", words.join(", ").to_uppercase());
    assert_eq!(tacita_recovery::find_seed(&text), text.find(&words[0].to_uppercase()));
}

#[test]
fn the_scrubber_masks_a_kits_qr_code_however_it_is_printed() {
    let detector = Detector::new(&DetectorConfig::default()).unwrap();
    let scrubber = Scrubber::new(Vec::new()).detecting(detector.into(), [0; 32]);
    let escaped = |it: char| match it.is_ascii() {
        true => it.escape_default().to_string(),
        false => format!("\\u{:04x}", u32::from(it)),
    };
    for _ in 0..20 {
        let page = Kit::new().page;
        let printed = [
            page.replace('\n', "\r\n"),
            page.lines().map(|line| format!("{}\n", line.trim_end())).collect(),
            page.lines().zip(1..).map(|(line, number)| format!("{number:>6}\t{line}\n")).collect(),
            page.chars().map(escaped).collect(),
            page,
        ];
        for text in printed {
            let shown = scrubber.scrub_text(&text);
            assert!(shown.contains("kit_qr_code"), "{shown}");
            assert!(!shown.contains(['█', '▀', '▄']) && !shown.contains("u258"), "{shown}");
        }
    }
}
