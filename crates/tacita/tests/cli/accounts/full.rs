//! An account whose quota is used up.

use super::second_device;
use crate::server::Server;
use crate::support::Sandbox;

#[test]
fn a_prune_makes_room_in_a_full_account() {
    let (server, home) = (Server::start(), Sandbox::new());
    let code = server.admin(["invite", "--quota", "4MiB", "--json"]).ok().json()["code"].take();
    home.tacita(["login", &server.url, "--invite", code.as_str().unwrap()]).ok();
    let snapshot = || {
        home.bash("mkdir -p tree && head -c 2400000 /dev/urandom > tree/file").ok();
        home.tacita(["snapshot", "create", "tree", "--json"]).ok().json()["id"].take()
    };
    let old = snapshot();
    home.tacita(["sync"]).ok();
    let unsent = snapshot();
    let value = home.store("KEY");
    home.bash("echo small > note && tacita drive save note && tacita recovery kit --out kit").ok();
    home.tacita(["sync"]).exits(3).says("quota is used up").says("not yet sent");

    // The snapshot that does not fit holds back nothing else.
    let second = second_device(&home, &server.url);
    assert_eq!(second.value_of("{{SECRET:KEY}}"), value);
    second.bash("tacita drive fetch note --to note && grep small note").ok();
    assert_eq!(
        second.tacita(["snapshot", "list", "--json"]).ok().json()["snapshots"][0]["id"],
        old
    );
    let members = second.tacita(["member", "list", "--json"]).ok().json()["members"].take();
    let member = members.as_array().unwrap().iter().find(|it| it["this_device"] == true).unwrap();
    home.tacita(["sync"]).exits(3);
    home.tacita(["member", "revoke", member["id"].as_str().unwrap(), "--yes"]).ok();

    for id in [old, unsent] {
        home.tacita(["snapshot", "forget", id.as_str().unwrap(), "--yes"]).ok();
    }
    home.bash("tacita snapshot prune --yes && tacita sync").ok();
    snapshot();
    home.bash("tacita sync && tacita check --remote origin").ok();
}
