//! An account whose quota is used up.

use crate::server::Server;
use crate::support::Sandbox;

#[test]
fn a_prune_makes_room_in_a_full_account() {
    let (server, home) = (Server::start(), Sandbox::new());
    let code = server.admin(["invite", "--quota", "1MiB", "--json"]).ok().json()["code"].take();
    home.tacita(["login", &server.url, "--invite", code.as_str().unwrap()]).ok();
    let snapshot = || {
        home.bash("mkdir -p tree && head -c 600000 /dev/urandom > tree/file").ok();
        home.tacita(["snapshot", "create", "tree", "--json"]).ok().json()["id"].take()
    };
    let old = snapshot();
    home.tacita(["sync"]).ok();
    let unsent = snapshot();
    home.tacita(["sync"]).exits(3).says("quota is used up").says("not yet sent");

    for id in [old, unsent] {
        home.tacita(["snapshot", "forget", id.as_str().unwrap(), "--yes"]).ok();
    }
    home.bash("tacita snapshot prune --yes && tacita sync").ok();
    snapshot();
    home.bash("tacita sync && tacita check --remote origin").ok();
}
