//! Minting to anvil, and getting the cards back from it.

pub(crate) mod anvil;
mod faults;

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use self::anvil::{Anvil, refusal};
use crate::support::{Ran, Sandbox, letters};

/// Runs the words of `line`.
fn run(sandbox: &Sandbox, line: &str) -> Ran {
    sandbox.tacita(line.split(' '))
}

#[track_caller]
fn json(sandbox: &Sandbox, line: &str) -> Value {
    run(sandbox, &format!("{line} --json")).ok().json()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn add(sandbox: &Sandbox, words: &str) -> String {
    text(&json(sandbox, &format!("memory add {words}"))["id"]).to_owned()
}

/// Each card's text, with its number on the chain.
fn cards(sandbox: &Sandbox) -> BTreeMap<String, Option<u64>> {
    let listed = json(sandbox, "memory list");
    let card = |card: &Value| (text(&card["text"]).to_owned(), card["minted"].as_u64());
    listed["cards"].as_array().unwrap().iter().map(card).collect()
}

fn texts(sandbox: &Sandbox) -> Vec<String> {
    cards(sandbox).into_keys().collect()
}

fn home() -> Sandbox {
    let home = Sandbox::new();
    run(&home, "config set sync_minutes off").ok();
    home
}

/// An owner with a kit and a contract, and the flags that name its list.
fn minter(anvil: &Anvil) -> (Sandbox, String) {
    let (owner, url) = (home(), &anvil.url);
    let list = format!("--chain-id 31337 --wallet {}", anvil.wallet());
    run(&owner, "recovery kit --out kit.txt").ok();
    run(&owner, &format!("chain set --rpc {url} --signer {url} {list}")).ok();
    let contract = json(&owner, "chain deploy --yes")["contract"].clone();
    (owner, format!("{list} --contract {}", text(&contract)))
}

/// A new home from the kit of `owner` and the chain, and what its restore reported.
fn restored(owner: &Sandbox, url: &str, list: &str) -> (Sandbox, Value) {
    let (home, kit) = (Sandbox::empty(), owner.path("kit.txt"));
    let report = json(
        &home,
        &format!("chain restore --kit {} --rpc {url} {list} --keystore file", kit.display()),
    );
    (home, report)
}

fn pair(owner: &Sandbox, name: &str) -> Sandbox {
    let (reader, offered) = (home(), json(owner, &format!("pair --with {name}")));
    let asked = json(&reader, &format!("pair {} --wait 0", text(&offered["code"])));
    run(owner, &format!("member approve {name} --number {}", text(&asked["confirmation"]))).ok();
    run(&reader, "sync").ok();
    reader
}

#[test]
#[ignore = "needs anvil"]
fn the_kit_and_paired_readers_get_cards_from_the_chain_alone_and_nobody_else_does() {
    let anvil = Anvil::start();
    let (owner, list) = minter(&anvil);
    run(&owner, "remote add usb remote").ok();
    add(&owner, "before-pairing");
    let (reader, former, stranger) = (pair(&owner, "lab"), pair(&owner, "former"), home());
    let regretted = add(&owner, "regretted");
    add(&owner, "for-all-to-see --public");
    let (leaked, value) = (letters(12).to_lowercase(), "stored-later");
    let leaky = add(&owner, &format!("{value}-{leaked}"));
    let packed = add(&owner, &format!("packed-{value}-{leaked} --public"));
    run(&owner, "memory pack make leaky --out pack").ok();
    run(&owner, &format!("memory forget {packed}")).ok();
    owner.pipe(["secret", "set", "LATE"], format!("{value}-{leaked}")).ok();
    run(&owner, "memory pack mint pack --yes").exits(1).says("LATE").hides(&leaked);

    run(&owner, &format!("memory mint {leaky} --yes")).exits(1).says("LATE").hides(&leaked);
    let shown = run(&owner, "memory mint").exits(2).says("cannot be erased").says("Estimated cost");
    shown.says("lab (reader)").says("regretted").says("1 public card").says("--yes");
    assert_eq!(json(&owner, "memory mint --yes")["minted"], 2);
    run(&owner, "memory mint --yes").exits(2).says("--public");
    assert_eq!(json(&owner, "memory mint --yes --public")["minted"], 1);
    run(&owner, "memory mint --yes --public").exits(1).says("nothing to mint");

    // A forgotten card stays forgotten, also when the whole list is read again.
    run(&owner, &format!("memory forget {regretted} {leaky}")).ok();
    let (early, _) = restored(&owner, &anvil.url, &list);
    run(&early, &format!("memory forget {regretted}")).ok();
    let before_the_end = anvil.call("evm_snapshot", json!([]));
    run(&early, &format!("chain set --signer {}", anvil.url)).ok();
    add(&early, "undone");
    run(&early, "memory mint --yes").ok();
    anvil.call("evm_revert", json!([before_the_end]));
    run(&early, "chain sync").ok().says("reorganised");
    let expected = [("before-pairing", Some(1)), ("for-all-to-see", Some(3)), ("undone", None)];
    assert_eq!(cards(&early), expected.map(|(text, number)| (text.to_owned(), number)).into());

    run(&owner, "unpair former --yes").ok();
    fs::remove_dir_all(owner.path("remote")).unwrap();
    add(&owner, "after-unpairing");
    run(&owner, "memory mint --yes").ok().says("lab (reader)").hides("former");
    let logs = anvil.call("eth_getLogs", json!([{"fromBlock": "0x0"}])).to_string();
    assert!(logs.contains(&hex::encode("for-all-to-see")));
    assert!(!["pairing", "regretted", &leaked].iter().any(|it| logs.contains(&hex::encode(it))));

    for other in [&reader, &former, &stranger] {
        run(other, &format!("chain set --rpc {} {list}", anvil.url)).ok();
        run(other, "chain sync").ok().says(if other.root() == reader.root() {
            "3 cards"
        } else {
            "not opened"
        });
    }
    let all = ["after-unpairing", "before-pairing", "for-all-to-see"];
    assert_eq!(texts(&reader), all);
    assert_eq!(json(&reader, "memory recall unpairing")["cards"][0]["trust"], "external");
    assert_eq!([texts(&former), texts(&stranger)], [[""; 0]; 2]);

    let (new, _) = restored(&owner, &anvil.url, &list);
    assert_eq!(texts(&new), all);
    run(&new, "status").hides("has not ended");
    assert_eq!(json(&new, "memory list")["cards"], json(&owner, "memory list")["cards"]);
    assert_eq!(json(&new, "memory add before-pairing")["new"], false);
    let kit = format!("recovery kit --out {}", stranger.path("kit.txt").display());
    run(&stranger, &kit).ok();
    let theirs = format!(
        "chain restore --kit {} --rpc {} {list}",
        stranger.path("kit.txt").display(),
        anvil.url
    );
    run(&Sandbox::empty(), &theirs).exits(2).says("nothing for this owner");
}

#[test]
#[ignore = "needs anvil"]
fn a_thousand_cards_cost_what_was_estimated_and_take_calls_by_the_batch() {
    let anvil = Anvil::start();
    let (owner, list) = minter(&anvil);
    let line = |number| {
        format!("{}\n", json!({"text": format!("Note {number}: {}", "plain words ".repeat(16))}))
    };
    owner.write("cards.jsonl", String::from_iter((0..1000).map(line)));
    run(&owner, "memory import cards.jsonl").ok();
    let minted = json(&owner, "memory mint --yes");
    let batches = minted["batches"].as_array().unwrap();
    assert_eq!(minted["minted"], 1000);
    for batch in batches {
        let [cost, fee] = ["cost", "fee"].map(|it| text(&batch[it]).parse::<f64>().unwrap());
        println!(
            "{} cards: {} gas; {cost} wei estimated, {fee} paid",
            batch["cards"].as_array().unwrap().len(),
            batch["gas"]
        );
        assert!((cost - fee).abs() <= fee * 0.2);
    }

    anvil.call("anvil_mine", json!([200]));
    let capped = anvil.behind(|call, ask| match &call["params"][0] {
        range if range["fromBlock"] != range["toBlock"] => refusal(-32005, "the range is too wide"),
        _ => ask(call),
    });
    for (url, calls) in [(&anvil.url, 4), (&capped, 4 + batches.len())] {
        let (new, report) = restored(&owner, url, &list);
        assert_eq!([&report["added"], &report["rpc_calls"]], [1000, calls]);
        assert_eq!(cards(&new), cards(&owner));
        assert_eq!(json(&new, "chain sync")["rpc_calls"], 3);
    }
}

#[test]
#[ignore = "needs anvil"]
fn an_anchor_shows_that_the_home_was_put_back() {
    let anvil = Anvil::start();
    let (owner, _) = minter(&anvil);
    run(&owner, "chain verify").exits(1).says("no anchor");
    owner.bash("tacita daemon stop && cp -a ../home ../earlier").ok();
    owner.store("KEY");
    run(&owner, "chain anchor --yes").ok();
    assert!(json(&owner, "chain verify")["anchored"].as_u64() > Some(0));
    owner.bash("tacita daemon stop && rm -r ../home && mv ../earlier ../home").ok();
    run(&owner, "chain verify").exits(1).says("put back");
}

#[test]
#[ignore = "needs anvil"]
fn agents_can_only_ask() {
    let (anvil, mcp) = (Anvil::start(), "tacita --agent bot mcp");
    let sync = || ("tacita_chain_sync", json!({}));
    assert!(home().tool_calls(mcp, &[sync()])[0].to_string().contains("no chain is set"));
    let ((owner, _), other) = (minter(&anvil), format!("0x{}", "12".repeat(20)));
    run(&owner, "remote add usb remote").ok();
    let (card, wallet) = (add(&owner, "lunch-is-at-noon"), || {
        json(&owner, "chain status")["chain"]["wallet"].clone()
    });
    let calls = [
        ("tacita_set_wallet", json!({"address": other, "approved": true})),
        ("tacita_pair", json!({"name": "lab"})),
        ("tacita_prepare_send", json!({"ids": [card]})),
        sync(),
    ];
    let answers = owner.tool_calls(mcp, &calls);
    let [set, pair, send] = [0, 1, 2].map(|it| text(&answers[it]["request"]));
    assert_eq!(answers[3]["added"], 0);
    for line in [&format!("chain approve {set} --yes"), "memory mint --yes"] {
        run(&owner, &format!("--agent bot {line}")).exits(3);
    }
    run(&owner, &format!("chain approve {set}")).exits(2).says(&other);
    assert_ne!(wallet(), other);
    run(&owner, "--agent scout memory add its-word-alone --public").ok();
    let batch = json(&owner, "memory mint --public --dry-run");
    assert_eq!((batch["cards"].as_array().unwrap().len(), &batch["public"]), (2, &json!([])));
    assert!(!batch["transaction"].to_string().contains(&hex::encode("its-word-alone")));
    run(&owner, &format!("chain approve {set} --yes")).ok();
    assert_eq!(wallet(), other);
    run(&owner, &format!("chain approve {send} --yes"))
        .ok()
        .says("#/receive/")
        .says("lunch-is-at-noon");
    run(&owner, &format!("chain approve {pair} --yes")).exits(2).says("no cards");
    run(&owner, "--agent bot memory add its-own").ok();
    run(&owner, &format!("chain approve {pair} --yes")).ok().says("tacita1");
    let again = owner.tool_calls(mcp, &calls[1..2]);
    run(&owner, &format!("chain decline {}", text(&again[0]["request"]))).ok();
    assert_eq!(json(&owner, "chain requests")["requests"], json!([]));
}
