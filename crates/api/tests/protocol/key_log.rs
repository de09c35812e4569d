//! A watch against a log whose keeper holds the key, and so can sign any lie.

use std::collections::{BTreeSet, HashMap};

use tacita_api::keylog::{KeyEntry, KeyEventKind, KeyLog, KeyLogHead, LogFault, Source, Watch};
use tacita_api::messages::{Base64, Consistency, Entries, Inclusion, Inclusions};
use tacita_core::{ControlId, Fingerprint, Frontier, Prefix, PrivateKeys, ProofPlan, ServerSeed};

const PAGE: usize = 3;

#[derive(Clone)]
struct Log<'a> {
    keys: &'a PrivateKeys,
    entries: Vec<KeyEntry>,
    /// Left out when an account's entries are asked for.
    unlisted: Option<KeyEntry>,
    /// Shown in place of the last entry, which is the one that is signed.
    decoy: Option<KeyEntry>,
}

impl<'a> Log<'a> {
    /// Accounts 0 and 1, with five members each.
    fn new(keys: &'a PrivateKeys) -> Self {
        let entries = (0..10).map(|member| grant(member % 2, member)).collect();
        Self { keys, entries, unlisted: None, decoy: None }
    }

    fn with(&self, entry: KeyEntry) -> Self {
        Self { entries: [&self.entries[..], &[entry]].concat(), ..self.clone() }
    }

    fn of(&self, account: u8) -> Vec<KeyEntry> {
        self.entries.iter().filter(|entry| entry.account == key(account)).copied().collect()
    }

    fn prove(&self, plan: Option<ProofPlan>) -> Vec<Base64> {
        let mut tree = Frontier::default();
        let nodes: HashMap<_, _> =
            self.entries.iter().flat_map(|it| tree.grow(it.leaf())).collect();
        let proof = plan.unwrap().assemble(|node| nodes.get(&node).copied()).unwrap();
        proof.into_iter().map(|hash| Base64(hash.to_vec())).collect()
    }

    fn shown(&self, start: u64) -> impl Iterator<Item = (u64, KeyEntry)> {
        let mut shown = self.entries.clone();
        shown.last_mut().into_iter().zip(self.decoy).for_each(|(last, decoy)| *last = decoy);
        (0..).zip(shown).skip(start as usize)
    }

    /// All that an admin of account 0 checks, when it holds the records of `held`.
    fn examine(&self, watch: &mut Watch, held: &[KeyEntry]) -> Result<(), LogFault> {
        let mut watching = watch.follow(self, self.keys.public())?;
        watching.check_included(key(0), held)?;
        watching.monitor(key(0), usize::MAX)?;
        watching.check_known(held)
    }
}

impl KeyLog for Log<'_> {
    type Error = LogFault;

    fn checkpoint(&self) -> Result<String, LogFault> {
        let mut tree = Frontier::default();
        self.entries.iter().for_each(|entry| drop(tree.grow(entry.leaf())));
        Ok(KeyLogHead::sign(self.keys, Prefix::from(&tree)).unwrap())
    }

    fn entries(&self, start: u64) -> Result<Entries, LogFault> {
        let page = self.shown(start).take(PAGE);
        Ok(Entries { entries: page.map(|(_, entry)| Base64(entry.to_bytes())).collect() })
    }

    fn inclusions(&self, of: Fingerprint, size: u64, start: u64) -> Result<Inclusions, LogFault> {
        let listed =
            self.shown(start).filter(|(_, it)| it.account == of && Some(*it) != self.unlisted);
        let included = |(index, entry): (u64, KeyEntry)| Inclusion {
            index,
            entry: Base64(entry.to_bytes()),
            proof: self.prove(ProofPlan::inclusion(index, size)),
        };
        let entries: Vec<_> = listed.take(PAGE).map(included).collect();
        Ok(Inclusions { next: entries.get(PAGE - 1).map(|last| last.index + 1), entries })
    }

    fn consistency(&self, from: u64, to: u64) -> Result<Consistency, LogFault> {
        Ok(Consistency { proof: self.prove(ProofPlan::consistency(from, to)) })
    }
}

fn key(number: u8) -> Fingerprint {
    Fingerprint::from_bytes([number; 32])
}

fn grant(account: u8, member: u8) -> KeyEntry {
    let record = ControlId::from_bytes([member; 32]);
    KeyEntry { account: key(account), member: key(member), kind: KeyEventKind::Grant, record }
}

fn server() -> PrivateKeys {
    ServerSeed::random().unwrap().keys()
}

#[test]
fn a_key_that_is_planted_or_left_out_is_found() {
    let keys = server();
    let (honest, planted, mut watch) = (Log::new(&keys), grant(0, 66), Watch::default());
    let held = honest.of(0);
    honest.examine(&mut watch, &held).unwrap();
    let watch: Watch = serde_json::from_value(serde_json::to_value(watch).unwrap()).unwrap();
    let examine = |log: &Log<'_>| log.examine(&mut watch.clone(), &held);
    assert_eq!(examine(&honest.with(grant(1, 66))), Ok(()));

    let lying = honest.with(planted);
    assert_eq!(examine(&lying), Err(LogFault::Unknown(planted)));
    let quiet = Log { unlisted: Some(planted), ..lying.clone() };
    assert_eq!(examine(&quiet), Err(LogFault::Unknown(planted)));
    for decoy in [grant(1, 66), held[0]] {
        assert_eq!(examine(&Log { decoy: Some(decoy), ..lying.clone() }), Err(LogFault::Unproven));
    }

    let mut watch = watch.clone();
    let unlogged = [&held[..], &[grant(0, 67)]].concat();
    assert_eq!(honest.examine(&mut watch, &unlogged), Err(LogFault::Omitted(grant(0, 67))));
    assert!(lying.examine(&mut watch, &held).is_err());
    let taken_back = LogFault::RolledBack { than: Source::Remembered, known: 11, size: 10 };
    assert_eq!(honest.examine(&mut watch, &held), Err(taken_back));
}

#[test]
fn two_logs_are_told_apart_by_memory_by_a_witness_and_by_a_published_copy() {
    let (keys, impostor) = (server(), server());
    let base = Log::new(&keys);
    let (one, other) = (base.with(grant(1, 20)), base.with(grant(1, 21)));
    let [earlier, shown] = [&base, &one].map(|log| log.checkpoint().unwrap());
    let forged = Log { keys: &impostor, ..one.clone() }.checkpoint().unwrap();
    let mut seen_one = Watch::default();
    seen_one.follow(&one, keys.public()).unwrap();

    for (log, size) in [(other.clone(), 11), (other.with(grant(1, 22)), 12)] {
        let split = |with| Some(LogFault::Split { with, known: 11, size });
        assert_eq!(seen_one.follow(&log, keys.public()).err(), split(Source::Remembered));
        let mut fresh = Watch::default();
        let watching = fresh.follow(&log, keys.public()).unwrap();
        let witnessed = |note: &str| watching.check_witnessed(&BTreeSet::from([note.into()])).err();
        assert_eq!(witnessed(&shown), split(Source::Witnessed));
        assert_eq!((witnessed(&earlier), witnessed(&forged)), (None, None));
        assert_eq!(watching.check_published(&shown).err(), split(Source::Published));
        assert_eq!(watching.check_published(&forged), Err(LogFault::PublishedByOther));
        let cosigned =
            format!("\u{feff}{earlier}\u{2014} a.witness AAAAAAAA\n").replace('\n', "\r\n");
        assert_eq!(watching.check_published(&cosigned), Ok(()));
    }
    assert_eq!(seen_one.checkpoint().map(|note| note.lines().nth(2)), Some(shown.lines().nth(2)));
    assert_eq!(Watch::default().follow(&one, impostor.public()).err(), Some(LogFault::Unsigned));
}

#[test]
fn a_key_is_logged_absent_or_revoked_and_a_long_log_is_read_in_turns() {
    let (keys, mut watch) = (server(), Watch::default());
    let log = Log::new(&keys).with(KeyEntry { kind: KeyEventKind::Revocation, ..grant(1, 3) });
    let mut watching = watch.follow(&log, keys.public()).unwrap();
    assert_eq!(watching.has_key(key(1), key(9)), Ok(true));
    assert_eq!(watching.has_key(key(0), key(9)), Ok(false));
    assert_eq!(watching.has_key(key(1), key(3)), Err(LogFault::Revoked(key(3))));
    assert_eq!((watching.monitor(key(0), 2), watching.monitor(key(0), 2)), (Ok(5), Ok(0)));
}
