//! The chain of trust as a whole, with records that only the crate's insides can make.

use minicbor::bytes::ByteVec;

use crate::control::{self, Body};
use crate::keys::Purpose;
use crate::*;

struct World {
    owner: OwnerSeed,
    device: PrivateKeys,
    authority: Authority,
    grant: ControlId,
}

impl World {
    fn new() -> Self {
        let (owner, device) = (OwnerSeed::random().unwrap(), member());
        let [root, grant] = Authority::found(&owner, device.public()).unwrap();
        let mut authority = Authority::new(&root, owner.keys().public().fingerprint()).unwrap();
        authority.accept(&grant).unwrap();
        Self { owner, device, authority, grant: grant.parse().unwrap().id }
    }

    fn space(&mut self, name: &str) -> SpaceId {
        let record = self.authority.new_space(&self.device, SpaceKind::Secrets, name).unwrap();
        let Accepted::Epoch(space) = self.authority.accept(&record).unwrap() else { panic!() };
        space
    }

    fn keyring(&self, reader: &PrivateKeys) -> Keyring {
        let mut keyring = Keyring::default();
        keyring.update(&self.authority, reader);
        keyring
    }
}

fn member() -> PrivateKeys {
    DeviceSeed::random().unwrap().keys()
}

fn signed(
    signer: &PrivateKeys,
    under: ControlId,
    kind: &str,
    payload: &impl minicbor::Encode<()>,
) -> ControlRecord {
    let payload = ByteVec::from(wire::cbor(payload));
    let body = Body { kind: kind.to_owned(), under: Some(under), seen: Vec::new(), payload };
    ControlRecord::sign(signer, &body).unwrap()
}

#[test]
fn both_signatures_must_hold_for_this_message_and_purpose() {
    let keys = member();
    let verifies =
        |signature: &[u8]| keys.public().verify(Purpose::Control, b"a", signature).is_ok();
    let good = keys.sign(Purpose::Control, b"a").unwrap();
    let other = keys.sign(Purpose::Control, b"b").unwrap();
    assert!(verifies(&good));
    assert!(!verifies(&[&good[..64], &other[64..]].concat()));
    assert!(!verifies(&[&other[..64], &good[64..]].concat()));
    assert!(!verifies(&good[..64]));
    assert!(!verifies(&keys.sign(Purpose::Checkpoint, b"a").unwrap()));

    let (r, s) = p256::ecdsa::Signature::from_slice(&good[..64]).unwrap().split_scalars();
    let mirrored = p256::ecdsa::Signature::from_scalars(r, -s).unwrap();
    assert!(!verifies(&[&mirrored.to_bytes()[..], &good[64..]].concat()));
}

#[test]
fn a_signature_is_tied_to_the_whole_bundle() {
    let (keys, other) = (member(), member());
    let signing_keys = 1 + 33 + 2592;
    let swapped =
        [&keys.public().bundle()[..signing_keys], &other.public().bundle()[signing_keys..]];
    let swapped = PublicKeys::from_bundle(&swapped.concat()).unwrap();
    let signature = keys.sign(Purpose::Control, b"a").unwrap();
    assert!(swapped.verify(Purpose::Control, b"a", &signature).is_err());
}

#[test]
fn nothing_counts_that_does_not_lead_to_the_owner() {
    let (mut ours, theirs) = (World::new(), World::new());
    let [their_root, their_grant] = Authority::found(&theirs.owner, ours.device.public()).unwrap();
    assert!(Authority::new(&their_root, ours.authority.owner()).is_err());

    let their_epoch = theirs.authority.new_space(&theirs.device, SpaceKind::Audit, "a").unwrap();
    let self_made = Grant::admin_device(theirs.device.public());
    let borrowed = signed(&theirs.device, ours.grant, control::GRANT, &self_made);
    for record in [their_root, their_grant, their_epoch, borrowed] {
        assert!(ours.authority.accept(&record).is_err());
    }
    assert!(ours.authority.new_space(&theirs.device, SpaceKind::Audit, "a").is_err());
}

#[test]
fn a_member_has_only_what_it_was_granted() {
    let mut world = World::new();
    let (granted, other, agent) = (world.space("a"), world.space("b"), member());
    let admin = Grant::admin_device(agent.public());
    let narrow = Grant { spaces: Some(vec![granted]), rights: Rights::ADD, ..admin.clone() };
    let record = signed(&world.device, world.grant, control::GRANT, &narrow);
    world.authority.accept(&record).unwrap();

    let author = world.authority.author(agent.public().fingerprint(), granted).unwrap();
    assert_eq!(world.authority.chain(&author).len(), 3);
    assert!(world.authority.author(agent.public().fingerprint(), other).is_err());
    let note = Checkpoint::sign(&agent, other, LogId::random().unwrap(), &Frontier::default());
    assert!(Checkpoint::verify(&note.unwrap(), &author).is_err());

    let promotion = signed(&agent, record.parse().unwrap().id, control::GRANT, &admin);
    assert!(matches!(world.authority.accept(&promotion), Err(Error::Unauthorised(_))));
    world.space("c");
    assert_eq!(world.keyring(&agent).spaces().count(), 0);
}

#[test]
fn unknown_kinds_and_newer_versions_are_refused_by_name() {
    let mut world = World::new();
    let grant = Grant::admin_device(world.device.public());
    let record = signed(&world.device, world.grant, "treaty", &grant);
    let error = world.authority.accept(&record).err().unwrap();
    assert!(error.to_string().contains("\"treaty\" is unknown"), "{error}");
    let error = world.authority.accept(&ControlRecord::from_bytes(vec![2])).err().unwrap();
    assert!(error.to_string().contains("format version 2"), "{error}");
}

#[test]
fn a_control_record_cites_the_heads_before_it() {
    let mut world = World::new();
    let first = world.space("a").first_epoch();
    let second = world.authority.new_space(&world.device, SpaceKind::Secrets, "b").unwrap();
    assert_eq!(second.parse().unwrap().body.seen, [first]);
}

#[test]
fn the_owners_seed_alone_opens_a_space() {
    let mut world = World::new();
    let space = world.space("billing");
    let keyrings = [world.keyring(&world.owner.keys()), world.keyring(&world.device)];
    let [by_owner, by_device] = keyrings.each_ref().map(|keyring| keyring.space(space).unwrap());
    assert_eq!((by_owner.kind(), by_owner.name()), (SpaceKind::Secrets, "billing"));
    assert_eq!(by_owner.key_for("ids"), by_device.key_for("ids"));
    assert_ne!(by_owner.key_for("ids"), by_owner.key_for("chunks"));
}

#[test]
fn a_substituted_key_opens_nothing() {
    let mut world = World::new();
    let (space, decoy) = (world.space("a"), world.space("b"));
    let (device, keyring) = (member(), world.keyring(&world.device));
    let grant = world.authority.grant(&world.device, &Grant::admin_device(device.public()));
    world.authority.accept(&grant.unwrap()).unwrap();

    // Anyone can wrap a key of their own to the device. Not even an admin's signature helps it.
    let keys = [(space.first_epoch(), keyring.key(decoy.first_epoch()).unwrap())].into();
    let handover = epoch::Handover::new(world.authority.owner(), device.public(), keys).unwrap();
    let by_stranger = signed(&member(), world.grant, control::HANDOVER, &handover);
    assert!(matches!(world.authority.accept(&by_stranger), Err(Error::BadSignature(_))));
    let by_admin = signed(&world.device, world.grant, control::HANDOVER, &handover);
    world.authority.accept(&by_admin).unwrap();
    assert!(world.keyring(&device).space(space).is_none());
}

#[test]
fn no_key_is_wrapped_to_public_keys_that_the_owner_did_not_grant() {
    let (mut world, stranger) = (World::new(), member());
    let offered =
        signed(&stranger, world.grant, control::GRANT, &Grant::admin_device(stranger.public()));
    assert!(world.authority.accept_all(&[offered])[0].1.is_err());
    world.space("a");
    let (keyring, fingerprint) = (world.keyring(&world.device), stranger.public().fingerprint());
    assert_eq!(world.authority.hand_over(&world.device, &keyring, fingerprint), Ok(None));
    assert_eq!(world.keyring(&stranger).spaces().count(), 0);
}

#[test]
fn answering_one_revocation_frees_nobody_from_another() {
    let mut world = World::new();
    let (thieves, nobody) = ([member(), member()], world.authority.owner());
    for thief in &thieves {
        let grant =
            world.authority.grant(&world.owner.keys(), &Grant::admin_device(thief.public()));
        world.authority.accept(&grant.unwrap()).unwrap();
    }
    let revoke = |signer, member: &PrivateKeys| {
        let member = member.public().fingerprint();
        world.authority.revoke(signer, member, Default::default(), nobody).unwrap()
    };
    let mut records = [
        revoke(&world.device, &thieves[0]),
        revoke(&world.device, &thieves[1]),
        revoke(&thieves[0], &world.device),
    ];
    for _ in 0..records.len() {
        records.rotate_left(1);
        let mut authority = world.authority.clone();
        for record in &records {
            authority.accept(record).unwrap();
        }
        assert!(authority.members().iter().all(|member| member.revoked && member.disputed));
    }
}

#[test]
fn a_record_opens_only_where_it_was_sealed() {
    let mut world = World::new();
    let ids = [world.space("a"), world.space("b")];
    let keyring = world.keyring(&world.device);
    let [space, other_space] = ids.map(|id| keyring.space(id).unwrap());
    let place = Place { log: LogId::random().unwrap(), position: 7 };
    let header = Header { kind: "k".into(), id: "i".into(), ..Header::default() };
    let sealed = SealedRecord::seal(space, place, &header, b"body").unwrap();

    let open = sealed.open(space, place).unwrap();
    let content = open.content.unwrap();
    assert_eq!((&open.header, &content.body[..]), (&header, &b"body"[..]));
    assert_eq!(content.evidence.version(b"body"), sealed.version());
    assert_ne!(content.evidence.version(b"bodY"), sealed.version());

    assert!(sealed.open(other_space, place).is_err());
    assert!(sealed.open(space, Place { position: 8, ..place }).is_err());
    assert!(sealed.open(space, Place { log: LogId::random().unwrap(), ..place }).is_err());
    let swapped =
        SealedRecord { header: sealed.body.clone(), body: sealed.header.clone(), ..sealed };
    assert!(swapped.open(space, place).is_err());
}

#[test]
fn no_edit_of_a_checkpoint_or_control_record_passes() {
    let mut world = World::new();
    let space = world.space("a");
    let mut tree = Frontier::default();
    tree.push(Version::from_bytes([1; 32]));
    let note = Checkpoint::sign(&world.device, space, LogId::random().unwrap(), &tree).unwrap();
    let epoch = world.authority.new_space(&world.device, SpaceKind::Secrets, "b").unwrap();
    let author = world.authority.author(world.device.public().fingerprint(), space).unwrap();
    assert!(Checkpoint::verify(&note, &author).unwrap().covers(&tree));

    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..120 {
        // Most bytes are signature, so half of the edits aim at the structure in front.
        let mut edit = |bytes: &[u8]| {
            let mut bytes = bytes.to_vec();
            let index = rng.usize(..if round % 2 == 0 { 280 } else { bytes.len() });
            bytes[index] ^= 1 << rng.u8(..7);
            bytes
        };
        let edited = edit(note.as_bytes());
        assert!(Checkpoint::verify(&String::from_utf8_lossy(&edited), &author).is_err());
        let edited = ControlRecord::from_bytes(edit(epoch.as_bytes()));
        assert!(world.authority.clone().accept(&edited).is_err());
    }
}

#[test]
fn a_key_file_tells_damage_from_a_wrong_key() {
    let (key, owner) = (WrappingKey::random().unwrap(), Fingerprint::from_bytes([3; 32]));
    let identity = Identity { seed: DeviceSeed::random().unwrap(), owner, name: "desk".into() };
    let guard = Guard::Keychain("account".into());
    let file = KeyFile::seal(guard, &key, &identity, Some(&OwnerSeed::random().unwrap())).unwrap();
    let bytes = file.to_bytes();

    let file = KeyFile::from_bytes(&bytes).unwrap();
    let opened = file.open(&key).unwrap();
    assert_eq!(opened.seed.home.expose(), identity.seed.home.expose());
    assert_eq!((opened.owner, opened.name.as_str()), (owner, "desk"));
    assert!(matches!(file.open(&WrappingKey::random().unwrap()), Err(Error::Altered(_))));
    for index in 0..bytes.len() {
        let mut flipped = bytes.to_vec();
        flipped[index] ^= 1;
        assert!(KeyFile::from_bytes(&flipped).is_err(), "byte {index}");
        assert!(KeyFile::from_bytes(&bytes[..index]).is_err(), "cut at {index}");
    }
}
