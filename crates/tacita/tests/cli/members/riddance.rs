//! Whatever an agent's machine leaves on a remote, the owner can shut it out and be in step again.

use std::fs;

use tacita_store::{
    Candidate, Grant, Home, NewRecord, Progress, Record, SpaceId, SpaceKind, Store, StoreError,
};
use tacita_sync::{Caller, Remotes};

use super::{Household, NAME};
use crate::server::Server;
use crate::support::{Sandbox, letters};

const REPAIR: [&str; 6] = ["check", "--remote", "origin", "--repair", "--accept-loss", "--yes"];

fn take_over(sandbox: &Sandbox) -> Store {
    sandbox.tacita(["daemon", "stop"]).ok();
    Store::open(&Home::at(sandbox.home()), None).unwrap()
}

fn append(store: &Store, space: SpaceId, kind: &str, id: &str, body: Vec<u8>) {
    store.append(space, vec![NewRecord::new(kind, id, Vec::new(), body.into())]).unwrap();
}

fn last_body(store: &Store, space: SpaceId, kind: &str) -> Vec<u8> {
    let mut last = None;
    let keep = |record: Record| {
        last = (record.kind == kind).then(|| record.body.to_vec()).or(last.take());
        Ok::<_, StoreError>(())
    };
    store.read(space, keep).unwrap();
    last.unwrap()
}

#[test]
fn on_a_server_an_agent_cannot_put_off_its_revocation_or_outlast_it() {
    let server = Server::start();
    let household = Household::with(|owner| server.login(owner));
    let Household { owner, agent, .. } = &household;
    household.join(&["--may", "read,add,delete"]);
    household.save("notes.txt");
    agent.pipe(["secret", "set", "NUISANCE"], "the deployment has failed").ok();
    household.carry();
    assert!(owner.scrub("the deployment has failed").contains("NUISANCE"));

    // It lists a pack that does not exist.
    let store = take_over(agent);
    let (drive, remote) =
        (store.space(SpaceKind::Drive, NAME).unwrap(), Remotes::find(&store, "origin").unwrap());
    let mut listing = last_body(&store, drive, "pack");
    listing[10] ^= 1;
    append(&store, drive, "pack", "", listing);
    tacita_sync::sync(&store, &remote, &Progress::default()).unwrap();
    owner.tacita(["sync"]).exits(1).says("scout could write there").says("--discard");

    // It deletes its log, after which the owner's devices write nothing but the revocation.
    let objects = remote.open(&Caller::device(&store)).unwrap();
    for segment in objects.list(&format!("{drive}/logs/")).unwrap() {
        objects.delete(&segment.name).unwrap();
    }
    household.member("revoke", &["--discard", "--yes"]).ok().says("went backwards");
    assert!(objects.list("").is_err());

    assert_eq!(owner.scrub("the deployment has failed"), "the deployment has failed");
    assert!(owner.receipts().iter().any(|it| it["device"] == store.device().to_string()));
    let owners = Store::open(&Home::at(owner.home()), None).unwrap();
    let objects = remote.open(&Caller::device(&owners)).unwrap();
    let packs = || objects.list(&format!("{drive}/packs/")).unwrap().len();
    owner.tacita(REPAIR).ok();
    assert_eq!(packs(), 1, "what may yet be adopted stays");
    household.member("dismiss", &["--yes"]).ok();
    owner.tacita(REPAIR).ok();
    assert_eq!(packs(), 0);
    owner.tacita(["sync"]).ok();
    owner.tacita(["check"]).ok();
}

/// Puts a segment of one record on the folder, under a name that verifies.
fn plant(household: &Household, store: &Store, space: SpaceId, log: &str, kind: &str) {
    let (bytes, tag) = ([9; 40], "0".repeat(16));
    let digest = hex::encode(&blake3::derive_key("tacita v1 remote object", &bytes)[..20]);
    let stem = format!("{space}/logs/{log}/0-1-{kind}-0-{tag}-{tag}-{digest}");
    let mac = blake3::keyed_hash(&store.space_key(space, "remote names").unwrap(), stem.as_bytes());
    household.owner.write(&format!("remote/{stem}-{}", &mac.to_hex()[..16]), bytes);
}

#[test]
fn on_a_folder_forged_objects_neither_stop_the_backups_nor_stay() {
    let household = Household::on_a_folder();
    let Household { owner, agent, .. } = &household;
    household.join(&["--project", "shop"]);
    let kept = agent.store("KEPT");

    // Past its allowance, it is refused, and what it writes all the same is passed over.
    let store = take_over(agent);
    let own = store.first_space().unwrap();
    let secret = last_body(&store, own, "secret");
    append(&store, own, "secret", "?", vec![0; 8 << 20]);
    append(&store, own, "secret", "BEYOND", secret);
    agent.pipe(["secret", "set", "MORE"], letters(30)).exits(2).says("limit of 8 MiB");
    household.carry();
    owner.tacita(["secret", "list", "--project", "agent.scout"]).ok().says("KEPT").hides("BEYOND");

    let shops = store.logs(store.spaces_named(SpaceKind::Secrets, "shop")[0])[0].id.to_string();
    for (_, space) in store.all_spaces().iter().filter(|(_, space)| space.name != "shop") {
        plant(&household, &store, space.id, &shops, "part");
    }
    owner.tacita(["sync"]).ok();
    plant(&household, &store, own, &"a".repeat(shops.len()), "head");
    owner.tacita(["sync"]).exits(1).says("scout could write there").hides("newer");

    household.member("revoke", &["--yes"]).ok();
    owner.tacita(REPAIR).ok();
    owner.tacita(["sync"]).ok().hides("foreign");
    assert_eq!(owner.scrub(&kept), "{{SECRET:agent.scout/KEPT}}");
    agent.tacita(["sync"]).exits(3).says("revoked");
    agent.pipe(["scrub"], "unreceipted").exits(3).hides("unreceipted");
}

#[test]
fn a_joiner_takes_no_grant_from_another_owner_than_the_code_names() {
    let household = Household::on_a_folder();
    let Household { owner, agent, .. } = &household;
    household.enrol(&[&household.invite(&[]), "--wait", "0"]).exits(3);

    let other = Sandbox::new();
    let (store, candidate) = (take_over(&other), Candidate::open(&Home::at(agent.home()), None));
    let keys = candidate.unwrap().unwrap().identity().seed.keys();
    store.admit(&Grant::admin_device(keys.public())).unwrap();
    other.bash("tacita remote add origin remote && tacita sync").ok();
    let swap = |one, other| fs::rename(one, other).unwrap();
    swap(owner.path("remote/control"), owner.path("aside"));
    swap(other.path("remote/control"), owner.path("remote/control"));
    household.enrol(&["--wait", "0"]).exits(3).says("has not approved");
}
