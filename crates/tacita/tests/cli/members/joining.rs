//! From a code to a working home.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;
use tacita_api::join::JoinCode;
use tacita_core::Role;
use tacita_store::{Home, SpaceKind, Store};

use super::{Household, NAME, cards, texts};
use crate::support::{Sandbox, TACITA, from_powershell, letters};

#[test]
fn an_agent_joins_once_and_its_owner_opens_all_that_it_stores() {
    let household = Household::on_a_folder();
    let Household { owner, agent, .. } = &household;
    agent.tacita(["hermes", "install", "--no-proxy"]).ok();
    agent.write("../user/.hermes/memories/MEMORY.md", "likes tea");
    let code = household.invite(&["--project", "shop"]);
    household.member("approve", &["--yes"]).exits(3).says("nobody has used the code");

    // A kill while it waits loses nothing.
    let (start, end) = code.split_at(70);
    let mut command = agent.command(TACITA);
    command.args(["enrol", &start.to_uppercase(), end]).stdin(Stdio::null()).stderr(Stdio::piped());
    let mut waiting = command.spawn().unwrap();
    let asked = BufReader::new(waiting.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    waiting.kill().unwrap();
    waiting.wait().unwrap();
    let number = asked.rsplit(' ').next().unwrap().trim_end_matches('.');
    household.enrol(&[&code, "--wait", "0"]).exits(3).says(number).says("plain file").hides(&code);

    let second = Sandbox::empty();
    second.pipe(["enrol", "-"], from_powershell(&code)).exits(3).says("used by another machine");
    household.member("approve", &[]).exits(2).says(number);
    household.member("approve", &["--number", "0000-0000-0000"]).exits(1);
    owner.tacita(["--agent", "hermes", "member", "approve", NAME, "--yes"]).exits(3);
    household.member("approve", &["--number", number]).ok();
    household.enrol(&[]).ok().says("first check has passed").says("first copy of the memory");
    household.enrol(&[&code]).ok().says("joined already");
    second.tacita(["enrol", &code]).exits(3).says("used by another machine");
    household.member("approve", &["--yes"]).exits(2);
    household.member("add", &[]).exits(2).says("already a member");
    second.tacita(["init", "--keystore", "file"]).ok();

    let listed = household.listed();
    assert_eq!(
        (&listed["rights"], &listed["projects"]),
        (&json!(["read", "add"]), &json!(["shop"]))
    );
    assert_eq!((&listed["lease_days"], &listed["state"]), (&json!(30), &json!("active")));
    assert!(listed["expires"].is_string());

    // Every feature works there.
    let (file, own) = (household.save("notes.txt"), agent.store("OWN_KEY"));
    assert_eq!(agent.value_of("{{SECRET:OWN_KEY}}"), own);
    assert_eq!(agent.value_of("{{SECRET:shop/KEY}}"), household.shop);
    assert_eq!(agent.scrub(&household.shop), "{{SECRET:shop/KEY}}");
    let found = format!("sk_{}_{}", "live", letters(32));
    let capture = || agent.pipe(["--agent", "hermes", "scrub", "--capture"], &found).ok().stdout;
    let placeholder = capture();
    agent.tacita(["daemon", "stop"]).ok();
    assert_eq!((capture(), agent.value_of(&placeholder)), (placeholder.clone(), found.clone()));
    let add =
        |sandbox: &Sandbox, text| sandbox.tacita(["memory", "add", text, "--json"]).ok().json();
    add(agent, "The shed key is under the pot.");
    assert_eq!(add(agent, "Both know this.")["id"], add(owner, "Both know this.")["id"]);
    agent.write("tree/leaf", "green");
    agent.tacita(["snapshot", "create", "tree"]).ok();
    agent.tacita(["audit", "export", "--out", "receipts"]).ok();
    household.carry();
    agent.tacita(["audit", "verify", "receipts"]).ok();
    agent.tacita(["status", "--check"]).ok().says("the lease of scout lasts until");
    agent.tacita(["check"]).ok();

    assert_eq!(household.fetched("notes.txt"), file);
    owner.tacita(["mirror", "list", "--for", NAME]).ok().says("Memory Mirror");
    owner.tacita(["captured", "list", "--json"]).ok().says(&placeholder).says(NAME);
    owner.tacita(["snapshot", "restore", "latest", "--for", NAME, "--to", "back"]).ok();
    assert_eq!(owner.read("back/tree/leaf"), "green");
    assert_eq!(owner.value_of("{{SECRET:agent.scout/OWN_KEY}}"), own);
    assert!(cards(owner).iter().any(|it| it["trust"] == "agent" && it["agent"] == NAME));
    assert!(owner.receipts().iter().any(|it| it["agent"] == NAME && it["device"] == listed["id"]));
    owner.tacita(["audit", "verify"]).ok();

    // What a namesake finds on the owner's machine stays there.
    let local = format!("sk_{}_{}", "live", letters(32));
    let masked = owner.pipe(["--agent", NAME, "scrub", "--capture"], &local).ok().stdout;
    owner.tacita(["sync"]).ok();
    agent.tacita(["sync"]).ok();
    owner.tacita(["daemon", "stop"]).ok();
    owner.tacita(["--agent", NAME, "captured", "list", "--json"]).ok().says(&masked);
    agent.tacita(["captured", "list", "--json"]).ok().says(&placeholder).hides(&masked);

    // And it holds nothing else.
    assert_eq!(texts(agent), ["Both know this.", "The shed key is under the pot."]);
    agent.tacita(["secret", "list"]).ok().hides("GLOBAL_KEY").hides("payroll");
    agent.pipe(["secret", "set", "shop/KEY", "--yes"], &household.global).exits(3);
    for refused in
        [&["keys", "rotate"][..], &["member", "add", "friend"], &["member", "renew", NAME]]
    {
        agent.tacita(refused).exits(3);
    }
    let store = Store::open(&Home::at(agent.home()), None).unwrap();
    let granted = store.access(store.device()).unwrap().rights().unwrap();
    assert!(!store.holds_seed() && store.spaces(SpaceKind::Members).is_empty());
    assert!(store.closed_spaces().iter().all(|it| !store.can_read(*it)));
    assert_eq!(granted.len(), 10);
}

#[test]
fn a_code_that_does_not_work_says_why() {
    let household = Household::on_a_folder();
    let Household { owner, agent, .. } = &household;
    household.enrol(&[]).exits(2).says("tacita member add");
    household.member("add", &["--project", "shoop"]).exits(2).says("no project shoop");
    owner.tacita(["member", "add", "(owner)"]).exits(2);
    let (replaced, code) = (household.invite(&[]), household.invite(&[]));
    let slip = if &code[50..51] == "x" { "y" } else { "x" };
    household.enrol(&[&code[..50], slip, &code[51..]]).exits(2).says("has a typo");
    household.enrol(&[&code[..90]]).exits(2).says("cut short");
    assert!(!agent.home().exists());
    household.enrol(&[&replaced]).exits(3).says("no such invitation");
    owner.tacita(["enrol", &code]).exits(2).says("already has an owner").says("TACITA_HOME");

    let JoinCode { owner: root, address, .. } = JoinCode::parse(&code).unwrap();
    let other = |role, expires| JoinCode::new(root, role, expires, &address).unwrap().expose();
    household.enrol(&[&other(Role::Agent, 1_000)]).exits(3).says("has expired");
    household.enrol(&[&other(Role::Person, 1_000)]).exits(2).says("share accept");
    household.enrol(&[&code, "--remote", "elsewhere"]).exits(3).says("--remote");

    household.enrol(&[&code, "--wait", "0"]).exits(3).says("has not approved");
    household.member("cancel", &[]).ok();
    household.enrol(&[]).exits(3).says("withdrawn");

    // The remote has no key with which to put in a request of its own.
    household.enrol(&[&household.invite(&[]), "--wait", "0"]).exits(3).says("has not approved");
    for entry in fs::read_dir(owner.path("remote/drops")).unwrap().flatten() {
        if entry.file_name().to_string_lossy().ends_with("-content") {
            fs::write(entry.path(), letters(4_000)).unwrap();
        }
    }
    household.member("approve", &["--yes"]).exits(1).says("no sound request");
}

#[test]
fn a_device_joins_by_approval_and_takes_nothing_from_an_agent() {
    let household = Household::on_a_folder();
    household.join(&[]);
    household.agent.tacita(["config", "set", "unattended_programs", "curl"]).ok();
    household.carry();
    let (owner, laptop) = (&household.owner, Sandbox::empty());
    let invited = owner.tacita(["member", "add", "laptop", "--device", "--json"]).ok().json();
    let code = invited["code"].as_str().unwrap();
    laptop.tacita(["enrol", code]).exits(2).says("--keystore file");
    laptop.tacita(["enrol", code, "--keystore", "file", "--wait", "0"]).exits(3);
    owner.tacita(["member", "approve", "laptop", "--yes"]).ok();
    laptop.tacita(["enrol"]).ok().says("Enrolled as the device laptop");
    assert_eq!(laptop.value_of("{{SECRET:GLOBAL_KEY}}"), household.global);
    laptop.tacita(["member", "renew", NAME]).ok();
    owner.tacita(["member", "renew", "laptop"]).exits(2).says("is a device");

    // Neither a revocation nor a rotation leaves the agent without a key to write under.
    owner.tacita(["member", "revoke", "laptop", "--yes"]).ok();
    owner.tacita(["keys", "rotate"]).ok();
    owner.tacita(["sync"]).ok();
    household.agent.tacita(["sync"]).ok();
    let file = household.save("after.txt");
    household.carry();
    assert_eq!(household.fetched("after.txt"), file);

    let (restored, kit) = (Sandbox::empty(), owner.path("kit"));
    owner.tacita(["recovery", "kit", "--out", "kit"]).ok();
    let remote = owner.path("remote");
    let (kit, remote) = (kit.to_str().unwrap(), remote.to_str().unwrap());
    restored
        .tacita(["recovery", "restore", "--kit", kit, "--remote", remote, "--keystore", "file"])
        .ok();
    restored.tacita(["config", "list"]).ok().hides("curl");
    restored.tacita(["drive", "list", "--for", NAME]).ok().says("after.txt");
}
