//! Two instances on one PostgreSQL and one bucket.

use std::collections::BTreeSet;
use std::sync::{Barrier, Mutex};
use std::thread;

use tacita_api::Route;
use tacita_api::keylog::{KeyEntry, KeyLogHead};
use tacita_api::messages::{Entries, LogKey};
use tacita_core::{Frontier, PublicKeys};

use super::owner::{Answer, Owner, Signed, get};
use super::wire::Wire;
use crate::server::{Cluster, Server};
use crate::support::{Sandbox, eventually, from_powershell, letters};

/// Large enough to go to the bucket.
const PACK: usize = 300_000;

#[test]
#[ignore = "needs PostgreSQL and MinIO"]
fn two_instances_act_as_one_through_races_and_a_kill() {
    let cluster = Cluster::start();
    // They migrate the empty database at the same time.
    let [mut one, other] = thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| Server::on(&cluster))).map(|it| it.join().unwrap())
    });
    let urls = [one.url.clone(), other.url.clone()];

    an_invitation_is_used_once(&one, &urls);
    a_request_and_a_drop_are_used_once(&one, &urls);
    a_quota_holds(&one, &urls);
    let joined = a_kill_loses_nothing_acknowledged(&mut one, &other);
    one.restart();
    the_key_log_has_no_gap(&urls, &joined, &one);
    a_home_syncs_to_one_and_is_restored_from_the_other(&one, &other);
    a_password_needs_no_argument(&cluster);

    drop(cluster.postgres);
    eventually("the lost database shows", || get(&other.url, "/healthz").status == 503);
}

/// Sends all at once, to each instance in turn.
fn race<'a>(
    urls: &[String; 2],
    requests: impl IntoIterator<Item = (&'a Owner, Signed)>,
) -> Vec<Answer> {
    let requests: Vec<_> = requests.into_iter().collect();
    let start = &Barrier::new(requests.len());
    thread::scope(|scope| {
        let racers = requests.iter().zip(urls.iter().cycle()).map(|((owner, request), url)| {
            scope.spawn(move || {
                start.wait();
                owner.send(url, request).unwrap()
            })
        });
        racers.collect::<Vec<_>>().into_iter().map(|racer| racer.join().unwrap()).collect()
    })
}

/// Asserts that each other answer has the code `refusal`.
#[track_caller]
fn winners(answers: &[Answer], refusal: &str) -> usize {
    let (won, lost): (Vec<_>, Vec<_>) = answers.iter().partition(|answer| answer.is_ok());
    lost.iter().for_each(|answer| assert_eq!(answer.json()["code"], refusal));
    won.len()
}

fn an_invitation_is_used_once(server: &Server, urls: &[String; 2]) {
    let (code, owners) = (server.invite(), [(); 8].map(|()| Owner::new(&urls[0])));
    let answers = race(urls, owners.iter().map(|owner| (owner, owner.login(&code))));
    assert_eq!(winners(&answers, "bad_invitation"), 1);
}

fn a_request_and_a_drop_are_used_once(server: &Server, urls: &[String; 2]) {
    let owner = Owner::admitted(&urls[0], &server.invite());
    let request = owner.list_packs();
    assert_eq!(winners(&race(urls, vec![(&owner, request); 8]), "replayed"), 1);

    let id = "d".repeat(64);
    owner.send(&urls[0], &owner.sign(Route::LeaveDrop, &id, &[])).unwrap().ok();
    let fillings = (0..8).map(|number| (&owner, owner.sign(Route::FillDrop, &id, &[number])));
    assert_eq!(winners(&race(urls, fillings), "drop_used"), 1);
    let opening = owner.sign(Route::OpenDrop, &id, &[]);
    assert_eq!(winners(&race(urls, vec![(&owner, opening); 8]), "drop_used"), 1);
}

fn a_quota_holds(server: &Server, urls: &[String; 2]) {
    let owner = Owner::admitted(&urls[0], &server.invite());
    let used = || {
        let account = owner.send(&urls[1], &owner.sign(Route::Account, "", &[])).unwrap().ok();
        account.json()["used"].as_u64().unwrap() as usize
    };
    let quota = used() + 5 * PACK + PACK / 2;
    server.admin(["quota", &owner.account.to_string(), &quota.to_string()]).ok();
    let answers = race(urls, (0..16).map(|_| (&owner, owner.new_pack(PACK).1)));
    assert_eq!(winners(&answers, "over_quota"), 5);
    assert_eq!(listed(&owner, &urls[0]).len(), 5);
    assert!(used() <= quota);
}

fn listed(owner: &Owner, url: &str) -> BTreeSet<String> {
    let page = owner.send(url, &owner.list_packs()).unwrap().ok().json();
    let objects = page["objects"].as_array().unwrap().iter();
    objects.map(|object| object["name"].as_str().unwrap().to_owned()).collect()
}

/// Accounts are opened on both meanwhile. Returns those that were acknowledged.
fn a_kill_loses_nothing_acknowledged(victim: &mut Server, survivor: &Server) -> Vec<Owner> {
    let (url, owner) = (victim.url.clone(), Owner::admitted(&victim.url, &victim.invite()));
    let newcomers = [(); 12].map(|()| (Owner::new(&url), survivor.invite()));
    let (half_sent, upload) = owner.new_pack(PACK);
    let mut cut_off = Wire::begin(victim, &upload.head(PACK));
    cut_off.say(&upload.body[..PACK / 2]);

    let (acknowledged, joined) = (Mutex::new(Vec::new()), Mutex::new(Vec::new()));
    thread::scope(|scope| {
        for size in [500, PACK, PACK, 2 * PACK] {
            let (owner, url, acknowledged) = (&owner, &url, &acknowledged);
            scope.spawn(move || {
                for (name, request) in std::iter::repeat_with(|| owner.new_pack(size)) {
                    let Ok(answer) = owner.send(url, &request) else { break };
                    answer.ok();
                    acknowledged.lock().unwrap().push((name, request.body));
                }
            });
        }
        eventually("uploads flow", || acknowledged.lock().unwrap().len() >= 20);
        for ((newcomer, code), url) in
            newcomers.into_iter().zip([&url, &survivor.url].into_iter().cycle())
        {
            let joined = &joined;
            scope.spawn(move || {
                if let Ok(answer) = newcomer.send(url, &newcomer.login(&code)) {
                    answer.ok();
                    joined.lock().unwrap().push(newcomer);
                }
            });
        }
        eventually("accounts are being opened", || joined.lock().unwrap().len() >= 3);
        victim.stop();
    });

    let read = |name: &str| owner.send(&survivor.url, &owner.sign(Route::Get, name, &[])).unwrap();
    let mut names = listed(&owner, &survivor.url);
    for (name, bytes) in acknowledged.into_inner().unwrap() {
        assert!(names.remove(&name) && read(&name).ok().body == bytes);
    }
    // What was stored and not acknowledged any more is whole too.
    for name in names {
        assert_eq!(owner.name_of_pack(&read(&name).ok().body), name);
    }
    assert_eq!(read(&half_sent).status, 404);
    owner.send(&survivor.url, &owner.sign(Route::Put, &half_sent, &upload.body)).unwrap().ok();
    joined.into_inner().unwrap()
}

fn the_key_log_has_no_gap(urls: &[String; 2], joined: &[Owner], server: &Server) {
    let key: LogKey = serde_json::from_value(get(&urls[0], "/v1/log/key").json()).unwrap();
    let key = PublicKeys::from_bundle(&key.key.0).unwrap();
    let log: Entries = serde_json::from_value(get(&urls[1], "/v1/log/entries").json()).unwrap();
    let entries: Vec<_> =
        log.entries.iter().map(|it| KeyEntry::from_bytes(&it.0).unwrap()).collect();

    let mut tree = Frontier::default();
    entries.iter().for_each(|entry| drop(tree.grow(entry.leaf())));
    let served = urls.iter().map(|url| get(url, "/v1/log/checkpoint").text());
    for note in served.chain([server.admin(["checkpoint"]).ok().stdout]) {
        let head = KeyLogHead::verify(&note, &key).unwrap();
        assert_eq!((head.size, head.root), (tree.size(), tree.root()));
    }

    // Each account has its root and its device's grant, and no half-made one has any.
    let accounts = server.admin(["accounts", "--json"]).ok().json();
    assert_eq!(entries.len(), 2 * accounts["accounts"].as_array().unwrap().len());
    for owner in joined {
        assert_eq!(entries.iter().filter(|entry| entry.account == owner.account).count(), 2);
    }
}

fn a_home_syncs_to_one_and_is_restored_from_the_other(one: &Server, other: &Server) {
    let (home, new, file) = (Sandbox::new(), Sandbox::empty(), letters(PACK));
    home.write("notes.txt", &file);
    home.tacita(["drive", "save", "notes.txt"]).ok();
    home.tacita(["recovery", "kit", "--out", "kit.txt"]).ok();
    one.login(&home);
    home.tacita(["sync"]).ok();

    new.write("kit.txt", home.read("kit.txt"));
    let restore = ["recovery", "restore", "--kit", "kit.txt", "--keystore", "file", "--remote"];
    new.tacita(restore.into_iter().chain([other.url.as_str()])).ok();
    new.tacita(["drive", "fetch", "notes.txt", "--to", "notes.txt"]).ok();
    assert!(new.read("notes.txt") == file);
}

fn a_password_needs_no_argument(cluster: &Cluster) {
    let (operator, password) = (Sandbox::empty(), letters(20));
    cluster
        .postgres
        .sql("postgres", &format!("CREATE ROLE keeper LOGIN SUPERUSER PASSWORD '{password}'"));
    let url = cluster.database.replace("tester@", "keeper@");
    operator.write("password", from_powershell(&format!("{password}\n")));
    let accounts = |rest: &str| operator.bash(&format!("{rest} server admin accounts"));

    accounts(&format!("PGPASSWORD={password} TACITA_SERVER_DATABASE={url} tacita")).ok();
    let from_file = ["--database", &url, "--database-password-file", "password"];
    operator.tacita(["server", "admin", "accounts"].into_iter().chain(from_file)).ok();
    let wrong = letters(20);
    let in_url = url.replace("keeper@", &format!("keeper:{wrong}@"));
    operator
        .tacita(["server", "--listen", "0", "--database", &in_url])
        .exits(3)
        .says("password")
        .hides(&wrong);
}
