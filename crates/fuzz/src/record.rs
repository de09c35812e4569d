//! Records on the wire: any bytes, a good record damaged, and any plaintext under a good seal.

use sha2::{Digest, Sha256};
use tacita_core::{Error, Header, LogId, Place, SealedRecord, Skimmed, Version};

use crate::control;
use crate::forger::FORGER;
use crate::input::{Input, field};

pub(crate) fn check(bytes: &[u8]) {
    let mut input = Input(bytes);
    match input.byte() {
        // Signing costs a thousand times as much as the others, so few inputs get there.
        0 => control::signed(&mut input),
        1 => control::checkpoint(&mut input),
        way if way % 3 == 0 => drop(read(input.0)),
        way if way % 3 == 1 => damaged(&mut input),
        _ => forged(&mut input),
    }
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let header =
        minicbor::to_vec(header(&mut Input(b"\x04kind\x02id\x02\x01\x02\x01\x03"))).expect("CBOR");
    let padded = |plain: &[u8]| field([&(plain.len() as u32).to_be_bytes(), plain].concat());
    let forged = [vec![2], padded(&header), padded(&[7; 40]), vec![0]].concat();
    let wire = forge(&mut Input(&forged[1..])).to_bytes();
    let damaged =
        [vec![4], field("kind"), field("id"), vec![0, 0], field("body"), vec![1]].concat();
    [vec![forged, [vec![3], wire].concat(), damaged], control::seeds()].concat()
}

fn place() -> Place {
    Place { log: LogId::from_bytes(Default::default()), position: 7 }
}

/// The server's streaming reader and a device's must agree, or one could be shown another log than the other.
fn read(wire: &[u8]) -> Option<SealedRecord> {
    let mut rest = wire;
    let skimmed = Skimmed::read(&mut rest).ok().filter(|_| rest.is_empty());
    let record = SealedRecord::from_bytes(wire).ok();
    if let Some(skimmed) = skimmed {
        let record = record.as_ref().expect("what a server takes, a device can parse");
        assert_eq!((skimmed.version, skimmed.is_erased), (record.version(), record.is_erased()));
        assert_eq!(record.to_bytes(), wire);
    }
    record
}

fn header(input: &mut Input<'_>) -> Header {
    let mut text = || String::from_utf8_lossy(input.field()).into_owned();
    let (kind, id) = (text(), text());
    let mut versions =
        || Vec::from_iter(input.field().iter().map(|it| Version::from_bytes([*it; 32])));
    let (replaces, erases) = (versions(), Some(versions()).filter(|it| !it.is_empty()));
    Header { kind, id, replaces, erases, ..Header::default() }
}

fn damaged(input: &mut Input<'_>) {
    let (header, body) = (header(input), input.field());
    let mut record = SealedRecord::seal(FORGER.space(), place(), &header, body).expect("seals");
    let version = record.version();
    if input.below(2) == 1 {
        record.erase();
    }
    assert!(record.open(FORGER.space(), Place { position: 8, ..place() }).is_err());
    let (wire, is_erased) = (record.to_bytes(), record.is_erased());
    assert!(Skimmed::read(&mut &wire[..]).is_ok_and(|it| it == Skimmed { version, is_erased }));

    let edited = input.edit(&wire);
    let Some(opened) = read(&edited).and_then(|it| it.open(FORGER.space(), place()).ok()) else {
        return assert_ne!(edited, wire, "a good record was refused");
    };
    assert_eq!(opened.header, header);
    // Nothing but the log vouches for what is left of an erased body.
    if let Some(content) = opened.content {
        assert_eq!((opened.version, &content.body[..]), (version, body));
    }
}

fn forged(input: &mut Input<'_>) {
    let record = read(&forge(input).to_bytes()).expect("the framing is good");
    let opened = match record.open(FORGER.space(), place()) {
        Ok(opened) => opened,
        Err(error) => {
            return assert_ne!(error, Error::Altered("record's header"), "the seal is good");
        }
    };
    assert_eq!(opened.version, record.version());
    let content = opened.content.expect("it was not erased");
    assert_eq!(
        content.evidence.version(&content.body),
        opened.version,
        "an export would not verify"
    );
}

/// Seals two plaintexts, padding and all.
fn forge(input: &mut Input<'_>) -> SealedRecord {
    let (space, Place { log, position }) = (FORGER.space(), place());
    let epoch = space.sealing_epoch().expect("an epoch");
    let seal = |part: u8, plain: &[u8]| {
        let (space, position) = (space.id(), position.to_be_bytes());
        let context = [&space.as_bytes()[..], epoch.as_bytes(), log.as_bytes(), &position, &[part]];
        FORGER.record_key.seal(&context.concat(), plain).expect("seals")
    };
    let (header, body) = (input.field(), input.field());
    let salted = body.get(4..body.len().saturating_sub(input.byte().into())).unwrap_or_default();
    let commitment = Sha256::digest(salted).into();
    SealedRecord { epoch, header: seal(0, header), body: seal(1, body), commitment }
}
