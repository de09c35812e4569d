//! Leases, narrowing and revoking, on each kind of remote.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use tacita_store::{Denied, Home, READ_GRACE, Rights, SpaceKind, Store};
use tacita_sync::joining::Phase;

use super::{Household, NAME, cards, texts};
use crate::server::Server;
use crate::services::Minio;
use crate::support::{TACITA, finish};

fn in_days(days: i64) -> String {
    (Timestamp::now() + SignedDuration::from_hours(24 * days)).to_string()
}

fn walk_through_a_lease(household: &Household) {
    let Household { owner, agent, .. } = household;
    household.join(&["--project", "shop"]);
    household.member("renew", &["--until", &in_days(3)]).ok();
    assert_eq!(household.listed()["state"], "expiring");
    owner.tacita(["status"]).ok().says("the lease of scout ends on");
    agent.tacita(["sync"]).ok().says("the lease of scout ends on");

    // Writes pause, and reads go on.
    let rotated = owner.store("shop/SECOND");
    household.member("renew", &["--until", &in_days(-1)]).ok().says("Suspended");
    let paused = household.save("paused.txt");
    agent.tacita(["sync"]).exits(3).says("member renew");
    assert_eq!(agent.value_of("{{SECRET:shop/SECOND}}"), rotated);

    // Then both stop, and the machine goes on alone.
    household.member("renew", &["--until", &in_days(-8)]).ok();
    let unseen = owner.store("shop/THIRD");
    owner.tacita(["sync"]).ok();
    agent.tacita(["sync"]).exits(3).says("member renew");
    agent.tacita(["secret", "list"]).ok().hides("THIRD");
    let lapsed = household.save("lapsed.txt");
    agent.tacita(["memory", "add", "Written while lapsed."]).ok();
    assert_eq!(agent.scrub(&household.shop), "{{SECRET:shop/KEY}}");
    agent.tacita(["sync"]).exits(3);
    agent.tacita(["status"]).ok().says("needs you").says("member renew");
    owner.tacita(["sync"]).ok();
    owner.tacita(["drive", "list", "--for", NAME]).ok().hides("paused.txt").hides("lapsed.txt");
    assert_eq!(household.listed()["state"], "lapsed");

    household.member("renew", &[]).ok().says("Renewed");
    household.carry();
    assert_eq!(
        (household.fetched("paused.txt"), household.fetched("lapsed.txt")),
        (paused, lapsed)
    );
    assert!(texts(owner).contains(&"Written while lapsed.".to_owned()));
    assert_eq!(agent.value_of("{{SECRET:shop/THIRD}}"), unseen);
    agent.tacita(["status", "--check"]).ok();

    household.member("renew", &["--lease", "none"]).ok();
    household.member("renew", &[]).ok();
    assert_eq!(household.listed()["expires"], json!(null));
}

fn walk_through_narrowing(household: &Household) {
    let Household { owner, agent, .. } = household;
    let card = cards(agent)[0]["id"].as_str().unwrap().to_owned();
    agent.tacita(["memory", "send", &card]).exits(3).says("no right to pass");
    household.member("change", &["--may", "read,add,delete,share", "--memory"]).ok();
    agent.tacita(["sync"]).ok();
    agent.tacita(["memory", "send", &card]).ok();
    assert!(texts(agent).contains(&"The owner drinks oolong.".to_owned()));
    let kept = household.save("kept.txt");
    household.save("erased.txt");
    let spared = household.save("spared.txt");
    agent.tacita(["drive", "rm", "--purge", "erased.txt", "--yes"]).ok();
    agent.tacita(["sync"]).ok();

    let narrowed =
        household.member("change", &["--may", "read,add", "--no-projects", "--no-memory"]);
    narrowed.ok().says("rotate them: shop/KEY");
    // It has not heard yet.
    agent.tacita(["drive", "rm", "--purge", "spared.txt", "--yes"]).ok();
    owner.store("shop/LATER");
    owner.tacita(["sync"]).ok();
    agent.tacita(["sync"]).ok();
    agent.tacita(["secret", "list"]).ok().hides("shop");
    assert!(!texts(agent).contains(&"The owner drinks oolong.".to_owned()));
    agent.tacita(["drive", "rm", "--purge", "kept.txt", "--yes"]).exits(3);
    agent.tacita(["snapshot", "prune"]).exits(3);
    household.carry();
    owner.tacita(["drive", "list", "--for", NAME]).ok().hides("erased.txt");
    assert_eq!(household.fetched("kept.txt"), kept);
    assert_eq!(household.fetched("spared.txt"), spared);
    let open = |home| Store::open(&Home::at(home), None).unwrap();
    let (owners, agents) = (open(owner.home()), open(agent.home()));
    let shop = owners.spaces_named(SpaceKind::Secrets, "shop")[0];
    let (epoch, _) = owners.sealing_key(shop, "test").unwrap();
    assert!(agents.opening_key(shop, epoch, "test").is_err());

    // The owner erases for it, in its own log and its own packs.
    owner.tacita(["memory", "forget", &card, "--yes"]).ok();
    owner.tacita(["snapshot", "prune"]).ok();
    owner.tacita(["sync"]).ok();
    household.carry();
    owner.tacita(["status"]).ok().hides("waits for");
    assert!(cards(agent).is_empty());

    // What it adds after losing that right waits for the owner.
    household.member("change", &["--may", "read"]).ok();
    household.save("late.txt");
    household.carry();
    agent.tacita(["memory", "add", "Too late."]).exits(3);
    agent.scrub("it still scrubs");
    owner.tacita(["drive", "list", "--for", NAME]).ok().says("kept.txt").hides("late.txt");
    household.member("change", &["--may", "read,add"]).ok();
    household.carry();
    owner.tacita(["drive", "list", "--for", NAME]).ok().says("late.txt");
    for sandbox in [owner, agent] {
        sandbox.tacita(["check", "--remote", "origin"]).ok();
        sandbox.tacita(["check"]).ok();
    }

    household.member("revoke", &["--yes"]).ok();
    agent.tacita(["sync"]).exits(3).says("revoked");
    household.member("renew", &[]).exits(2).says("revoked");

    // Its successor on a new machine has what it stored.
    agent.tacita(["daemon", "stop"]).ok();
    std::fs::rename(agent.home(), agent.path("old home")).unwrap();
    household.join(&[]);
    agent.tacita(["drive", "fetch", "kept.txt", "--to", "again"]).ok();
    assert_eq!(agent.read("again"), kept);
}

#[test]
fn on_a_folder_the_daemons_keep_to_the_terms() {
    let household = Household::on_a_folder();
    walk_through_a_lease(&household);
    walk_through_narrowing(&household);
}

#[test]
fn on_a_server_the_terms_hold_alike() {
    let server = Server::start();
    let household = Household::with(|owner| server.login(owner));
    walk_through_a_lease(&household);
    walk_through_narrowing(&household);
}

#[test]
#[ignore = "needs MinIO"]
fn on_s3_an_agent_joins_and_keeps_to_its_lease() {
    let minio = Minio::start();
    let variables: Vec<_> =
        minio.variables().into_iter().map(|(name, it)| (name.to_owned(), it.to_string())).collect();
    let add = |owner: &crate::support::Sandbox| {
        let mut command = owner.command(TACITA);
        finish(
            command.envs(variables.clone()).args(["remote", "add", "origin", "s3://tacita/a"]),
            "",
        )
        .ok();
    };
    let household = Household { variables: variables.clone(), ..Household::with(add) };
    walk_through_a_lease(&household);
}

#[test]
fn a_lease_ends_to_the_second_by_the_clock_that_is_given() {
    let household = Household::on_a_folder();
    household.join(&["--lease", "90d"]);
    let store = Store::open(&Home::at(household.agent.home()), None).unwrap();
    let (access, drive) =
        (store.access(store.device()).unwrap(), store.spaces(SpaceKind::Drive)[0].id);
    let expired = access.expires().unwrap();
    assert_eq!((expired - Timestamp::now().as_second() + 3600) / 86_400, 90);
    let at = |now| [Rights::READ, Rights::ADD].map(|right| access.check(right, drive, now));
    assert_eq!(at(expired - 1), [Ok(()); 2]);
    assert_eq!(at(expired), [Ok(()), Err(Denied::Paused { expired })]);
    assert_eq!(at(expired + READ_GRACE - 1), at(expired));
    assert_eq!(at(expired + READ_GRACE), [Err(Denied::Lapsed { expired }); 2]);
    let phase = |days: i64, seconds: i64| {
        Phase::of(&access, Timestamp::from_second(expired + days * 86_400 + seconds).unwrap())
    };
    assert_eq!(
        [-7, 0, 7].map(|days| (phase(days, -1), phase(days, 0))),
        [
            (Phase::Active, Phase::Expiring),
            (Phase::Expiring, Phase::Paused),
            (Phase::Paused, Phase::Lapsed)
        ]
    );
    assert_eq!(access.check(Rights::DELETE, drive, 0), Err(Denied::NotGranted));
    assert_eq!(access.check_admin(0), Err(Denied::NotGranted));
}
