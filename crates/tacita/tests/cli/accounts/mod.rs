//! A server as a remote: `login`, an account's limits, and recovery from its address alone.

mod full;
mod hostile;
mod joiners;
mod key_log;
mod relay;

use serde_json::Value;

use self::relay::Relay;
use crate::recovery::{Life, lose_home, restore};
use crate::server::Server;
use crate::support::{Sandbox, from_powershell, letters};

/// A home that syncs only when it is told to, with an account behind `relay`, and a kit in `kit`.
fn logged_in(server: &Server, relay: &Relay) -> Sandbox {
    let home = Sandbox::new();
    home.tacita(["config", "set", "sync_minutes", "off"]).ok();
    home.tacita(["login", &relay.url, "--invite", &server.invite()]).ok();
    home.tacita(["recovery", "kit", "--out", "kit"]).ok();
    home
}

fn second_device(first: &Sandbox, url: &str) -> Sandbox {
    let second = Sandbox::empty();
    restore(&second, first.path("kit").to_str().unwrap(), url).ok();
    second
}

fn remotes(home: &Sandbox) -> Value {
    home.tacita(["remote", "list", "--json"]).ok().json()["remotes"].take()
}

#[test]
fn a_failed_login_leaves_no_remote_and_keeps_its_invitation() {
    let (server, home) = (Server::start(), Sandbox::new());
    let (relay, code) = (Relay::to(&server), server.invite());
    let login = |url: &str, more: &[&str]| home.tacita([&["login", url], more].concat());
    let invited = ["--invite", code.as_str()];
    login("http://tacita.invalid", &invited).exits(2).says("loopback only").hides(&code);
    login("tacita.invalid", &invited).exits(2).says("https://");
    login(&server.url, &[]).exits(3).says("--invite");
    login(&server.url, &["--invite", &letters(26)]).exits(3).says("unused");
    login(&server.url, &["--invite", &code, "--published-log", "absent"]).exits(3).says("absent");
    login(&server.url, &["--invite", &code, "--agent", "bot"]).exits(3);
    relay.lie(|_, answer| answer.body = b"<html>Welcome</html>".to_vec());
    login(&relay.url, &invited).exits(3).says("not one that a Tacita server gives");
    relay.lie(|_, answer| (answer.status, answer.body) = (301, Vec::new()));
    login(&relay.url, &invited).exits(3).says("Redirects are not followed");
    home.tacita(["remote", "add", "origin", "usb"]).ok();
    login(&server.url, &invited).exits(2).says("remote rm origin");
    home.tacita(["remote", "rm", "origin"]).ok();
    assert_eq!(remotes(&home), Value::Array(Vec::new()));

    let typed = format!(" {}/ ", server.url.to_uppercase());
    let saved = from_powershell(&format!("{code}\n"));
    let made = home.pipe(["login", &typed, "--invite", "-", "--json"], saved).ok();
    assert_eq!(made.hides(&code).json()["url"], server.url);
    relay.be_honest();
    login(&relay.url, &["--name", "twin"]).exits(2).says("already the remote origin");

    // An account that exists uses no invitation up, and a used one makes no other.
    let (other, spare) = (Sandbox::new(), server.invite());
    login(&server.url, &["--invite", &spare]).ok();
    other.tacita(["login", &server.url, "--invite", &code]).exits(3);
    other.tacita(["login", &server.url, "--invite", &spare]).ok();
}

#[test]
fn a_kit_and_the_address_bring_everything_back_even_once_the_account_has_ended() {
    let server = Server::start();
    let relay = Relay::to(&server);
    let home = logged_in(&server, &relay);
    home.tacita(["recovery", "drill", "--kit", "kit"]).exits(1).says("holds no backup");
    let life = Life::live(&home);
    home.tacita(["sync"]).ok();
    home.tacita(["check", "--remote", "origin"]).ok();
    home.tacita(["audit", "verify", "--remote", "origin"]).ok();
    (home.tacita(["status", "--check"]).ok().says("enrolled as the device"))
        .says("reachable and authorised; key matches the log");
    assert!(home.read("kit").contains(&relay.url));

    relay.requests();
    home.tacita(["recovery", "drill", "--kit", "kit"]).ok().says("notes.md");
    lose_home(&home);
    home.tacita(["recovery", "drill", "--kit", "kit", "--remote", &relay.url]).ok();
    assert!(!relay.saw_a_write());
    restore(&home, "kit", &relay.url).ok();
    life.assert_back(&home);

    let account = home.tacita(["login", &relay.url, "--json"]).ok().json()["account"].take();
    let account = account.as_str().unwrap();
    server.admin(["quota", account, "1KiB"]).ok();
    home.store("LATE");
    home.tacita(["sync"]).exits(3).says("quota is used up");
    assert_eq!(remotes(&home)[0]["state"], "denied");
    home.tacita(["status"]).says("needs you").says("% of its quota");
    server.admin(["quota", account, "none"]).ok();
    server.admin(["end", account, "2999-01-01", "--yes"]).ok();
    home.tacita(["sync"]).ok().says("turns read-only on 2999-01-0").says("is deleted on 2999-");

    server.admin(["end", account, "now", "--yes"]).ok();
    home.store("TOO_LATE");
    home.tacita(["sync"]).exits(3).says("read-only").says("is deleted on");
    let last = Sandbox::empty();
    restore(&last, home.path("kit").to_str().unwrap(), &server.url)
        .exits(3)
        .says("everything is restored");
    last.tacita(["secret", "list"]).ok().says("LATE");
}

#[test]
fn a_device_from_a_folder_joins_and_a_new_owner_needs_a_new_account() {
    let (mut server, first) = (Server::start(), Sandbox::new());
    first.bash("tacita remote add usb usb && tacita recovery kit --out kit && tacita sync").ok();
    let second = second_device(&first, first.path("usb").to_str().unwrap());
    restore(&Sandbox::empty(), first.path("kit").to_str().unwrap(), &server.url)
        .exits(1)
        .says("no such account");
    server.login(&first);
    let value = first.store("KEY");
    first.tacita(["sync", "origin"]).ok();
    second.tacita(["remote", "add", "cloud", &server.url]).ok();
    second.tacita(["sync", "cloud"]).ok();
    assert_eq!(second.value_of("{{SECRET:KEY}}"), value);

    server.stop();
    second.tacita(["status"]).says("not reachable");
    server.restart();
    second.tacita(["doctor"]).says("reachable and authorised");

    second.tacita(["recovery", "migrate", "--out", "new-kit", "--yes"]).ok();
    second.tacita(["login", &server.url]).exits(3).says("--invite");
    server.login(&second);
    second.bash("tacita sync && tacita recovery drill --kit new-kit").ok();
}
