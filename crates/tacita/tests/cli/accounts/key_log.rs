//! Servers that are replaced, restored from a backup, or show two logs. Each is the real server, on a
//! copy of its data.

use std::process::Command;

use super::{Relay, logged_in, remotes, second_device};
use crate::server::Server;
use crate::support::{Sandbox, from_powershell};

/// A second server with the first one's key, and its data as it is now.
fn backup_of(server: &mut Server) -> Server {
    let mut copy = Server::start();
    server.stop();
    copy.stop();
    std::fs::remove_dir_all(copy.data()).unwrap();
    assert!(
        Command::new("cp").arg("-a").args([server.data(), copy.data()]).status().unwrap().success()
    );
    server.restart();
    copy.restart();
    copy
}

#[test]
fn another_key_is_refused_and_so_is_a_restored_backup_until_it_is_repaired() {
    let mut server = Server::start();
    let relay = Relay::to(&server);
    let first = logged_in(&server, &relay);
    first.tacita(["sync"]).ok();
    let older = backup_of(&mut server);
    let second = second_device(&first, &relay.url);
    let value = second.store("KEY");
    second.tacita(["sync"]).ok();
    first.tacita(["sync"]).ok();

    let impostor = Server::start();
    relay.turn_to(&impostor);
    relay.requests();
    first.tacita(["sync"]).exits(1).says("key was swapped").says("remote rm");
    first.tacita(["login", &relay.url, "--invite", &impostor.invite()]).exits(1);
    first.tacita(["check", "--remote", "origin", "--repair", "--accept-loss"]).exits(1);
    assert!(relay.requests().iter().all(|request| request == "GET /v1/log/key"));

    // The backup has never heard of the second device.
    relay.turn_to(&older);
    for home in [&first, &second] {
        (home.tacita(["sync"]).exits(1).says("went backwards").says("older backup"))
            .says("check --remote origin --repair");
        home.tacita(["audit", "verify", "--remote", "origin"]).exits(1);
        home.tacita(["status"]).says("needs you").says("key not confirmed");
    }
    assert!(!relay.saw_a_write());
    second.tacita(["check", "--remote", "origin", "--repair"]).ok().says("Dealt with");
    first.tacita(["sync"]).ok();
    second.bash("tacita sync && tacita status").ok().says("key matches the log");
    assert_eq!(second_device(&first, &relay.url).value_of("{{SECRET:KEY}}"), value);
}

#[test]
fn two_logs_are_refused_by_memory_and_by_a_published_checkpoint() {
    let mut one = Server::start();
    let relay = Relay::to(&one);
    let home = logged_in(&one, &relay);
    home.tacita(["sync"]).ok();
    let other = backup_of(&mut one);
    for server in [&one, &other] {
        server.login(&Sandbox::new());
    }
    home.tacita(["sync"]).ok();
    relay.turn_to(&other);
    relay.requests();
    home.store("KEY");
    home.tacita(["sync"]).exits(1).says("two key logs").says("--accept-loss");
    home.tacita(["check", "--remote", "origin", "--repair"]).exits(1).says("two key logs");
    assert!(!relay.saw_a_write());
    home.tacita(["check", "--remote", "origin", "--repair", "--accept-loss"]).ok();

    let publish = |server: &Server| {
        home.write("published", from_powershell(&server.admin(["checkpoint"]).ok().stdout))
    };
    publish(&other);
    home.tacita(["login", &relay.url, "--published-log", "published"]).ok();
    home.tacita(["sync"]).ok();
    publish(&one);
    home.tacita(["sync"]).exits(1).says("not consistent with the published checkpoint");
    home.tacita(["check", "--remote", "origin", "--repair", "--accept-loss"]).exits(1);
    assert_eq!(remotes(&home)[0]["state"], "refused");

    // A backup goes on while the place of publication is down.
    home.write("published", "<html>Back soon</html>");
    home.tacita(["sync"]).ok().says("published checkpoint could not be read");
    let at_a_url = format!("{}/v1/log/checkpoint", other.url);
    home.tacita(["login", &relay.url, "--published-log", &at_a_url]).ok();
    home.tacita(["sync"]).ok().hides("published");
    home.tacita(["login", &relay.url, "--published-log", "none"]).ok();
    drop(other);
    relay.turn_to(&one);
    home.tacita(["sync"]).exits(1).hides("published");
}

#[test]
fn a_new_machine_is_shown_another_log_than_the_old_one_was() {
    let mut one = Server::start();
    let relay = Relay::to(&one);
    let first = logged_in(&one, &relay);
    first.tacita(["sync"]).ok();
    let other = backup_of(&mut one);
    for server in [&one, &other] {
        server.login(&Sandbox::new());
    }
    first.store("KEY");
    first.tacita(["sync"]).ok();

    let address = other.url.clone();
    relay.lie(move |request, answer| {
        if let Some(target) = request.strip_prefix("GET ").filter(|it| it.starts_with("/v1/log/")) {
            let mut response = ureq::get(format!("{address}{target}")).call().unwrap();
            answer.body = response.body_mut().read_to_vec().unwrap();
        }
    });
    let (second, kit) = (Sandbox::empty(), first.path("kit"));
    crate::recovery::restore(&second, kit.to_str().unwrap(), &relay.url)
        .exits(1)
        .says("the checkpoint that another member was shown");
}
