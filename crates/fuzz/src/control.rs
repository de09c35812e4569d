//! The signed half of the `record` target: control records and checkpoints with any content, under good signatures.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use tacita_core::{
    Authority, Checkpoint, ControlRecord, Frontier, Grant, LogId, OwnerSeed, Past, Prefix, Rights,
    Role, SpaceKind,
};

use crate::forger::{Body, FORGER, body_of};
use crate::input::{Input, field};

/// One of each kind. The later ones are made in a world that has the first.
static GOOD: LazyLock<Vec<Body>> = LazyLock::new(|| {
    let (owner, space) = (&FORGER.keys, FORGER.space().id());
    let agent = OwnerSeed::from_bytes(&[3; 32]).keys();
    let (name, device) = (agent.public().fingerprint(), FORGER.device.public().fingerprint());
    let rights = |rights| BTreeMap::from([(space, rights)]);
    let logs = BTreeMap::from([(log(), Prefix { size: 3, root: [4; 32] })]);

    let mut world = FORGER.authority.clone();
    let grant = Grant::on_each(agent.public(), Role::Agent, rights(Rights::READ | Rights::ADD));
    let grant = world.grant(owner, &grant).expect("a grant");
    world.accept(&grant).expect("it counts");
    let past = Past { added: logs.clone(), ..Past::default() };
    let records = [
        Ok(grant),
        world.amend(owner, name, rights(Rights::READ), Some(9), past),
        world.hand_over(owner, &FORGER.keyring, name).map(|it| it.expect("it lacks a key")),
        world.new_space(owner, SpaceKind::Memory, "other"),
        world.next_epoch(owner, &FORGER.keyring, space),
        world.revoke(owner, device, logs.clone(), name),
        world.adopt(owner, device, logs),
    ];
    records.map(|record| body_of(&record.expect("the owner may sign it"))).into()
});

fn log() -> LogId {
    LogId::from_bytes(Default::default())
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let unedited = (0..7).map(|kind| vec![0, 0, 0, 0, kind, 0, 0]);
    let checkpoint = [vec![1], field([0, 0, 0, 1, b't']), field([])].concat();
    unedited.chain([vec![1], checkpoint]).collect()
}

/// Whatever an admin signs, every question about the account has an answer, which the records' order does not change.
pub(crate) fn signed(input: &mut Input<'_>) {
    let mut records = Vec::new();
    while !input.is_empty() && records.len() < 3 {
        let (kind, under, seen, payload) = input.pick(&GOOD);
        let (inner, outer) = (input.field(), input.field());
        let payload = Input(inner).edit(payload).into();
        let body: Body = (kind.clone(), *under, seen.clone(), payload);
        let mut bytes =
            [vec![1], Input(outer).edit(&minicbor::to_vec(body).expect("CBOR"))].concat();
        bytes.extend(FORGER.sign("tacita v1 control record", &bytes));
        records.push((ControlRecord::from_bytes(bytes), inner.is_empty() && outer.is_empty()));
    }
    let (mut forwards, mut backwards) = (FORGER.authority.clone(), FORGER.authority.clone());
    for (record, is_unedited) in &records {
        assert!(forwards.accept(record).is_ok() || !is_unedited, "a good record was refused");
    }
    backwards.accept_all(&Vec::from_iter(records.into_iter().rev().map(|(record, _)| record)));
    assert_eq!(verdicts(&forwards), verdicts(&backwards));

    let mut keyring = FORGER.keyring.clone();
    keyring.update(&forwards, &FORGER.keys);
    assert!(keyring.space(FORGER.space().id()).is_some(), "the owner lost a space");
}

fn verdicts(authority: &Authority) -> Vec<String> {
    let events =
        authority.record_ids().map(|id| format!("{:?}", authority.key_event(id).map(|it| it.1)));
    let standings = authority.members().into_iter().flat_map(|member| {
        let name = member.fingerprint;
        authority.spaces().map(move |space| {
            let rights = [Rights::READ, Rights::ADD].map(|it| authority.allows(name, it, space));
            let is_limited = authority.limit(name, space, log()).is_some();
            let state = [authority.is_admin(name), authority.is_equipped(name), is_limited];
            format!("{name} {space} {rights:?} {state:?} {}", authority.vouches_for(space))
        })
    });
    events.chain(standings).collect()
}

/// A note verifies only as it was signed, and then says what it seemed to say before.
pub(crate) fn checkpoint(input: &mut Input<'_>) {
    static NOTE: LazyLock<String> = LazyLock::new(|| {
        Checkpoint::sign(&FORGER.keys, FORGER.space().id(), log(), &Frontier::default())
            .expect("signs")
    });
    let (text, line) = NOTE.split_once("\n\u{2014} ").expect("a signature line");
    let (origin, signature) = line.trim_end().split_once(' ').expect("a name");
    let key_id = &BASE64_STANDARD.decode(signature).expect("base64")[..4];

    let signed = Input(input.field()).edit(text.as_bytes());
    let signature = [key_id, &FORGER.sign("tacita v1 checkpoint", &signed)].concat();
    let line = format!("\n\u{2014} {origin} {}\n", BASE64_STANDARD.encode(signature));
    let note = [&signed, line.as_bytes()].concat();
    let Ok(shown) = String::from_utf8(Input(input.field()).edit(&note)) else { return };
    match Checkpoint::signed_by(&shown, FORGER.keys.public(), FORGER.space().id()) {
        Ok(checkpoint) => {
            assert_eq!((shown.as_bytes(), checkpoint.log()), (&note[..], log()));
            assert!(
                Checkpoint::claimed_prefix(&shown).ok().is_none_or(|it| it == checkpoint.prefix())
            );
        }
        Err(_) => assert!(signed != text.as_bytes() || shown.as_bytes() != note),
    }
}
