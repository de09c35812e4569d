//! What a reader brings to each page's examples.

use std::fs;

use super::page::{Page, Running};
use super::{furnished, machine, program};
use crate::chain::anvil::Anvil;
use crate::server::Server;
use crate::services::Minio;
use crate::support::{Ran, Sandbox, eventually, letters};

pub(super) type Walk = fn(&mut Page);

pub(super) fn local(page: &str) -> Walk {
    match page {
        "README" => readme,
        "accounts" => accounts,
        "coming-from" => |page| page.fill("/mnt", "$PWD").run_the_rest(&machine()),
        "devices" => devices,
        "guide" => guide,
        "hermes" => |page| page.run_the_rest(&machine()),
        "home" => home,
        "key-log" => key_log,
        "members" => members,
        "memory" => memory,
        "pages" => pages,
        "proxy" => proxy,
        "receipts" => receipts,
        "recovery" => recovery,
        "scan" => scan,
        "secrets" => secrets,
        "server" => server,
        "sharing" => sharing,
        "snapshots" => snapshots,
        "wrap" => wrap,
        _ => |page| page.run_the_rest(&furnished()),
    }
}

pub(super) fn with_services(page: &str) -> Option<Walk> {
    match page {
        "chain" => Some(chain),
        "keystores" => Some(keystores),
        "recall" => Some(recall),
        "sync" => Some(sync),
        _ => None,
    }
}

fn place(machine: &Sandbox, name: &str) -> String {
    machine.path(name).to_str().unwrap().to_owned()
}

#[track_caller]
fn word(ran: &Ran, is_wanted: impl Fn(&str) -> bool) -> String {
    let mut words = [&ran.stdout, &ran.stderr].into_iter().flat_map(|it| it.split_whitespace());
    words.find(|word| is_wanted(word)).unwrap_or_else(|| panic!("{ran:?}")).to_owned()
}

#[track_caller]
fn fingerprint(ran: &Ran) -> String {
    word(ran, |word| word.len() == 64)
}

/// The next three examples: an invitation, the joiner's request, and its approval.
fn join(page: &mut Page, blank: &str, owner: &Sandbox, joiner: &Sandbox) {
    let code = word(&page.run(owner), |word| word.starts_with("tacita1"));
    let waiting = page.fill(blank, code).start(joiner);
    eventually("the request arrives", || owner.tacita(["member", "list"]).stdout.contains("asks"));
    page.run(owner);
    waiting.succeeds();
}

fn readme(page: &mut Page) {
    let machine = machine();
    page.fill("cargo xtask install", "true").fill("/mnt", "$PWD");
    page.run_up_to("tacita ui", &machine);
    page.fill("tacita ui", "tacita ui --no-open").start(&machine).url();
    page.run_the_rest(&machine);
}

fn accounts(page: &mut Page) {
    let server = Server::start();
    page.fill("https://tacita.example.com", &server.url).fill("CODE", server.invite());
    page.run_the_rest(&furnished());
}

fn devices(page: &mut Page) {
    let (first, second) = (furnished(), machine());
    first.bash("tacita recovery kit --out kit.txt; tacita remote add usb usb; tacita sync").ok();
    let from = format!("--kit {} --remote {}", place(&first, "kit.txt"), place(&first, "usb"));
    second.bash(&format!("tacita recovery restore {from} --keystore file --name old-laptop")).ok();
    first.tacita(["sync"]).ok();
    let write_too_late = |name| {
        second.store(name);
        second.tacita(["sync"]);
        first.tacita(["sync"]);
    };
    page.run_up_to("adopt", &first);
    write_too_late("ADOPTED");
    page.run(&first);
    page.fill("THE_OTHER", "old-laptop").run_the_rest(&first);
}

fn guide(page: &mut Page) {
    let publisher = furnished();
    page.run_up_to("pack make", &publisher);
    let made = page.run(&publisher);
    page.fill("FINGERPRINT", fingerprint(&made));
    page.fill("runbook.pack", place(&publisher, "runbook.pack")).run_the_rest(&furnished());
}

fn home(page: &mut Page) {
    page.fill("/run/keys/tacita", "$PWD/unlock").run_the_rest(&furnished());
}

fn key_log(page: &mut Page) {
    let (server, machine) = (Server::start(), furnished());
    server.login(&machine);
    page.export("TACITA_SERVER_DATA", server.data().to_str().unwrap());
    page.fill("https://tacita.example.com", &server.url);
    page.fill("https://example.org/tacita", "$PWD").run_the_rest(&machine);
}

fn members(page: &mut Page) {
    let owner = furnished();
    owner.store("shop/KEY");
    owner.tacita(["remote", "add", "origin", "usb"]).ok();
    join(page, "CODE", &owner, &machine());
    page.run_the_rest(&owner);
}

fn memory(page: &mut Page) {
    let machine = furnished();
    let first = page.run(&machine);
    page.fill("ID", first.stdout.trim()).run_the_rest(&machine);
}

fn pages(page: &mut Page) {
    let machine = furnished();
    program(&machine, "bin/xdg-open", "");
    page.start(&machine).url();
    page.start(&machine).url();
}

fn proxy(page: &mut Page) {
    let machine = furnished();
    page.fill(":8484", ":0").start(&machine).url();
    // No request is made here, so these bytes have no receipt.
    machine.write("body.json", "{}");
    page.attempt(&machine).exits(1);
}

fn receipts(page: &mut Page) {
    let machine = furnished();
    machine.write("result.txt", machine.scrub("a tool's result"));
    page.fill("FINGERPRINT", fingerprint(&machine.tacita(["status"]))).run_the_rest(&machine);
}

fn recovery(page: &mut Page) {
    let (first, next) = (furnished(), machine());
    page.fill("/mnt", place(&first, "")).run(&first);
    first.write("typed", first.read("kit.txt"));
    page.run_up_to("recovery restore", &first);
    next.write("kit.txt", first.read("kit.txt"));
    page.run_the_rest(&next);
}

fn scan(page: &mut Page) {
    let machine = furnished();
    page.attempt(&machine).exits(1).says(".env:2:9: stored secret API_KEY");
    machine.bash("git init --quiet").ok();
    page.run_the_rest(&machine);
}

fn secrets(page: &mut Page) {
    let machine = furnished();
    for name in ["bin/gh", "bin/op"] {
        program(&machine, name, &format!("echo {}", letters(30)));
    }
    page.run_the_rest(&machine);
}

fn server(page: &mut Page) {
    let machine = furnished();
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    machine.write("privkey.pem", identity.signing_key.serialize_pem());
    let chain = machine.write("fullchain.pem", identity.cert.pem());
    page.export("SSL_CERT_FILE", chain.to_str().unwrap());
    page.fill("/srv/tacita", "data").fill("0.0.0.0:8470", "127.0.0.1:0");
    let mut server: Running = page.start(&machine);
    page.fill("https://tacita.example.org:8470", server.url());
    let invitation = page.run(&machine);
    page.fill("CODE", invitation.stdout.trim()).run_the_rest(&machine);
}

fn sharing(page: &mut Page) {
    let (server, owner, guest) = (Server::start(), furnished(), furnished());
    server.login(&owner);
    owner.store("shop/DATABASE_URL");
    join(page, "tacita1…", &owner, &guest);
    page.run(&owner);
    page.run_up_to("memory send", &guest);
    let add = |text| owner.tacita(["memory", "add", text]).ok().stdout.trim().to_owned();
    page.fill("3fa94c01", add("Stand-up is at 9")).fill("77be0d12", add("Lunch is at 12"));
    let link = word(&page.run(&owner), |word| word.starts_with("http"));
    page.fill("https://tacita.example.com/#/receive/…", link).run_the_rest(&guest);
}

fn snapshots(page: &mut Page) {
    let (first, next) = (furnished(), machine());
    page.fill("/tmp/back", "back").fill("/mnt", place(&first, ""));
    page.run_up_to("recovery restore", &first);
    let backed_up = "tacita hermes snapshot; tacita remote add disk backup; tacita sync";
    first.bash(&format!("{backed_up}; tacita recovery kit --out kit.txt")).ok();
    next.write("kit.txt", first.read("kit.txt"));
    fs::remove_dir_all(next.root().join("user/.hermes/memories")).unwrap();
    page.run_the_rest(&next);
}

fn wrap(page: &mut Page) {
    let machine = furnished();
    program(&machine, "bin/git", "");
    machine.write("../user/.ssh/known_hosts", "");
    page.export("SSH_AUTH_SOCK", machine.write("../user/agent.sock", "").to_str().unwrap());
    page.run_the_rest(&machine);
}

fn chain(page: &mut Page) {
    let (anvil, first, next) = (Anvil::start(), furnished(), machine());
    first.bash("tacita memory add 'Stand-up is at 9'; tacita recovery kit --out kit.txt").ok();
    next.write("kit.txt", first.read("kit.txt"));
    page.fill("URL", &anvil.url).fill("http://127.0.0.1:1248", &anvil.url).fill(" ID", " 31337");
    page.fill("--wallet 0x…", format!("--wallet {}", anvil.wallet()));
    page.run_up_to("chain restore", &first);
    let status = first.tacita(["chain", "status", "--json"]).ok().json();
    page.fill("--contract 0x…", format!("--contract {}", status["chain"]["contract"]))
        .run_the_rest(&next);
}

fn keystores(page: &mut Page) {
    let machine = machine();
    machine.write("softhsm.conf", format!("directories.tokendir = {}\n", place(&machine, "Files")));
    let new_token = "softhsm2-util --init-token --free --label desk --pin $PIN --so-pin $PIN";
    machine.bash(&format!("PIN=$(< unlock); SOFTHSM2_CONF=softhsm.conf {new_token}")).ok();
    page.export("SOFTHSM2_CONF", &place(&machine, "softhsm.conf"));
    page.export("TACITA_NEW_UNLOCK_FILE", "unlock");
    page.fill("PATH", "/usr/lib/softhsm/libsofthsm2.so").fill("LABEL", "desk");
    page.run_the_rest(&machine);
}

fn recall(page: &mut Page) {
    page.leave_out("model install", "it downloads");
    page.fill("FOLDER", concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/tools/minilm"));
    page.run_the_rest(&furnished());
}

fn sync(page: &mut Page) {
    let (minio, machine) = (Minio::start(), furnished());
    for (name, value) in minio.variables() {
        page.export(name, &value);
    }
    page.fill("https://s3.example.com", "$AWS_ENDPOINT_URL").fill("s3://bucket", "s3://tacita");
    page.fill("/media", "$PWD").run_the_rest(&machine);
}
