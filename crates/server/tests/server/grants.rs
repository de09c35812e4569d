//! Who may do what.

use std::collections::BTreeMap;

use tacita_api::Code::{self, Forbidden, Lapsed, NotRecognised, Paused, Revoked, Unsigned};
use tacita_api::Route;
use tacita_api::keylog::KeyEntry;
use tacita_api::names::ObjectName;
use tacita_core::{ControlRecord, Grant, KeyEventKind, Past, Rights, Role, SpaceId, SpaceKind};

use crate::cluster::{Cluster, DAY};
use crate::parties::{Owner, Party, login};
use crate::samples::{Log, Object, new_space, noise, pack, witness};

const OK: Option<Code> = None;
const NO: Option<Code> = Some(Forbidden);
const PAUSED: Option<Code> = Some(Paused);
const LAPSED: Option<Code> = Some(Lapsed);

/// What a reader, an agent that adds, one that also deletes and shares, a paused one and a lapsed
/// one get. Those who are no members, the revoked and the admin get the same on every route.
type Row = [Option<Code>; 5];

const ADMINS: Row = [NO, NO, NO, PAUSED, LAPSED];
const READERS: Row = [OK, OK, OK, OK, LAPSED];
const NO_READER: Row = [NO, NO, NO, NO, LAPSED];
const WRITERS: Row = [NO, OK, OK, PAUSED, LAPSED];
const TRUSTED: Row = [NO, NO, OK, PAUSED, LAPSED];

struct Case {
    /// The object or drop.
    item: String,
    query: String,
    body: Vec<u8>,
    expected: Row,
}

/// Every request to try on `route`, each about an object or drop of its own.
fn cases(
    route: Route,
    owner: &Owner<'_>,
    caller: &Party<'_>,
    [granted, private]: [SpaceId; 2],
) -> Vec<Case> {
    let case = |item: &str, body: &[u8], expected| Case {
        item: item.to_owned(),
        query: String::new(),
        body: body.to_vec(),
        expected,
    };
    let query =
        |query: &str, expected| Case { query: format!("?{query}"), ..case("", &[], expected) };
    let put = |object: Object, expected| case(&object.name, &object.bytes, expected);
    let stored = |object: Object, expected| {
        owner.device.put(&object).ok();
        case(&object.name, &[], expected)
    };
    let drop = |content: &[u8]| {
        let id = hex::encode(noise(32));
        owner.device.ask(Route::LeaveDrop, &id, content).ok();
        id
    };
    let root = ObjectName::of_control(owner.chain[0].as_bytes());
    let owners_log = Log::new(granted, 2);
    match route {
        Route::Login => {
            let chain = [&owner.chain[..], &grant_of(owner, caller)].concat();
            vec![case("", &login(None, &chain), NO_READER)]
        }
        Route::Account => vec![case("", &[], [OK; 5])],
        Route::List => vec![
            case("", &[], READERS),
            query(&format!("prefix={granted}/"), READERS),
            query(&format!("prefix={private}/"), NO_READER),
        ],
        Route::Get => vec![
            case(&root, &[], READERS),
            stored(witness(granted, 1), READERS),
            stored(witness(private, 1), NO_READER),
            case(&pack(private, 9).name, &[], NO_READER),
        ],
        Route::Put => {
            owner.device.put(&owners_log.head(0..1, &owner.device.keys)).ok();
            let epoch =
                owner.authority.new_space(&owner.device.keys, SpaceKind::Drive, "d").unwrap();
            vec![
                put(pack(granted, 4096), WRITERS),
                put(witness(granted, 1), WRITERS),
                put(Log::new(granted, 1).head(0..1, &caller.keys), WRITERS),
                put(owners_log.head(1..2, &owner.device.keys), TRUSTED),
                put(pack(private, 4096), ADMINS),
                case(&ObjectName::of_control(epoch.as_bytes()), epoch.as_bytes(), ADMINS),
            ]
        }
        Route::Delete => vec![
            stored(pack(granted, 4096), TRUSTED),
            stored(witness(granted, 9), TRUSTED),
            stored(owners_log.head(0..2, &owner.device.keys), TRUSTED),
            stored(witness(private, 1), ADMINS),
        ],
        Route::LeaveDrop => vec![case(&hex::encode(noise(32)), b"sealed", TRUSTED)],
        Route::WithdrawDrop => vec![case(&drop(b"sealed"), &[], TRUSTED)],
        Route::FillDrop => vec![case(&drop(b""), b"sealed", [OK; 5])],
        Route::OpenDrop => vec![case(&drop(b"sealed"), &[], [OK; 5])],
        Route::LogInclusions => vec![query("size=2", [OK; 5])],
        Route::LogConsistency => vec![query("from=1&to=2", [OK; 5])],
        Route::LogKey | Route::LogCheckpoint | Route::LogEntries | Route::OpenApi => {
            vec![case("", &[], [OK; 5])]
        }
    }
}

fn grant_of(owner: &Owner<'_>, member: &Party<'_>) -> Vec<ControlRecord> {
    let entries = KeyEntry::all(&owner.authority).into_iter();
    let grants = entries.filter(|it| it.kind == KeyEventKind::Grant && it.member == member.id());
    grants.filter_map(|grant| owner.authority.chain_to(grant.record).pop()).collect()
}

pub(crate) fn each_caller_gets_only_what_it_was_granted(cluster: &Cluster) {
    let (mut owner, other) =
        (Owner::with_account(cluster, None), Owner::with_account(cluster, None));
    let (spaces @ [granted, private], account) = ([new_space(), new_space()], owner.device.account);
    let everything = Rights::READ | Rights::ADD | Rights::DELETE | Rights::SHARE;
    let members = [
        owner.admit(Rights::READ, granted, None),
        owner.admit(Rights::READ | Rights::ADD, granted, Some(cluster.now() + 1)),
        owner.admit(everything, granted, None),
        owner.admit(everything, granted, Some(cluster.now())),
        owner.admit(everything, granted, Some(cluster.now() - 7 * DAY)),
    ];
    let revoked = owner.admit(everything, granted, None);
    owner.revoke(&revoked);
    let stranger = Party::new(cluster, account);
    let neighbour = Party::with(cluster, account, other.seed.keys());

    for &route in Route::ALL {
        let is_signed = route.describe().signed;
        let target = |case: &Case| format!("{}{}", route.path(account, &case.item), case.query);
        let try_as = |who: &str, caller: &Party<'_>, expected: &dyn Fn(Row) -> Option<Code>| {
            for case in cases(route, &owner, caller, spaces) {
                let answer = match who {
                    "unsigned" => cluster.unsigned(route.method(), &target(&case), &case.body),
                    _ => caller.send(route.method(), &target(&case), &case.body),
                };
                // Only who may read a space learns that an object is not there.
                let code = answer.code().filter(|code| *code != Code::NoObject);
                let expected = expected(case.expected).filter(|_| is_signed);
                assert_eq!(code, expected, "{who}: {route:?} {}", target(&case));
            }
        };
        try_as("unsigned", &stranger, &|_| Some(Unsigned));
        try_as("a stranger", &stranger, &|_| Some(NotRecognised));
        try_as("another owner", &neighbour, &|_| Some(NotRecognised));
        try_as("another account, in its own name", &other.device, &|_| Some(NotRecognised));
        try_as("a revoked agent", &revoked, &|_| Some(Revoked));
        try_as("the admin", &owner.device, &|_| OK);
        let names = ["a reader", "an agent", "a trusted agent", "a paused agent", "a lapsed agent"];
        for (column, (who, member)) in names.into_iter().zip(&members).enumerate() {
            try_as(who, member, &|row| row[column]);
        }
    }

    let all = owner.device.list("");
    let is_private = |name: &String| name.starts_with(&private.to_string());
    assert!(all.iter().any(is_private));
    assert_eq!(
        members[0].list(""),
        all.into_iter().filter(|it| !is_private(it)).collect::<Vec<_>>()
    );
    assert_eq!(other.device.list("").len(), 2);
    let root = ObjectName::of_control(owner.chain[0].as_bytes());
    owner.device.ask(Route::Delete, &root, &[]).refused(Forbidden);
}

pub(crate) fn a_lease_pauses_lapses_and_is_renewed(cluster: &Cluster) {
    let (mut owner, space) = (Owner::with_account(cluster, None), new_space());
    let (rights, expires) = (Rights::READ | Rights::ADD, cluster.now() + 30 * DAY);
    let agent = owner.admit(rights, space, Some(expires));
    let (early, late) = (pack(space, 4096), pack(space, 4096));

    cluster.wait(30 * DAY - 1);
    agent.put(&early).ok();
    cluster.wait(1);
    agent.put(&late).refused(Paused);
    cluster.wait(7 * DAY - 1);
    assert_eq!(agent.get(&early).ok(), early.bytes);
    cluster.wait(1);
    agent.get(&early).refused(Lapsed);
    assert_eq!(agent.account().expires, Some(expires));

    let mut amend = |rights| {
        let (rights, until) = (BTreeMap::from([(space, rights)]), Some(cluster.now() + DAY));
        let keys = &owner.device.keys;
        owner.issue(
            owner.authority.amend(keys, agent.id(), rights, until, Past::default()).unwrap(),
        );
    };
    amend(rights);
    agent.put(&late).ok();
    amend(Rights::READ);
    agent.put(&pack(space, 4096)).refused(Forbidden);
    assert_eq!(agent.get(&early).ok(), early.bytes);
}

pub(crate) fn a_revocation_holds_at_once_and_cuts_off_whom_the_revoked_let_in(cluster: &Cluster) {
    let mut owner = Owner::with_account(cluster, None);
    let [laptop, accomplice, latecomer] =
        [(); 3].map(|()| Party::new(cluster, owner.device.account));
    let admin = |party: &Party<'_>| Grant::admin_device(party.keys.public());

    // A restore: the kit signs a grant, and the new device brings it along.
    let grant = owner.authority.grant(&owner.seed.keys(), &admin(&laptop)).unwrap();
    owner.authority.accept(&grant).unwrap();
    let chain = [owner.chain[0].clone(), grant];
    laptop.page("").refused(NotRecognised);
    laptop.login(None, &chain).ok();
    assert!(laptop.account().admin);

    // The laptop is stolen. The owner never sees the grants that it signs from here on.
    let stolen = owner.authority.clone();
    let grants =
        [&accomplice, &latecomer].map(|it| stolen.grant(&laptop.keys, &admin(it)).unwrap());
    laptop.put_control(&grants[0]).ok();
    for party in [&laptop, &laptop, &accomplice, &accomplice] {
        party.page("").ok();
    }
    owner.revoke(&laptop);
    for party in [&laptop, &laptop, &accomplice, &accomplice] {
        party.page("").refused(Revoked);
    }
    let logged = cluster.services[0].totals().unwrap().log_size;
    laptop.login(None, &chain).refused(Revoked);
    latecomer.login(None, &[&chain[..], &grants[1..]].concat()).refused(Revoked);
    let answer =
        stolen.revoke(&laptop.keys, owner.device.id(), BTreeMap::new(), laptop.id()).unwrap();
    laptop.put_control(&answer).refused(Revoked);
    let agent = owner.admit(Rights::READ | Rights::ADD, new_space(), None);
    agent.put_control(&answer).refused(Forbidden);
    owner.device.login(None, &[&chain[..], &[answer]].concat()).refused(NotRecognised);
    assert_eq!(cluster.services[1].totals().unwrap().log_size, logged + 1);

    // Nor does a record count that no admin signed.
    let forger = Owner::new(cluster);
    let grant = Grant::on_spaces(latecomer.keys.public(), Role::Agent, Vec::new(), Rights::READ);
    for record in [&forger.authority.grant(&forger.device.keys, &grant).unwrap(), &forger.chain[0]]
    {
        owner.device.put_control(record).refused(Code::BadObject);
    }
    Party::with(cluster, owner.device.account, owner.seed.keys()).page("").ok();
}
