//! Wallets that refuse, transactions that go astray, and nodes that lie.

use serde_json::Value;
use tacita_chain::Word;

use super::anvil::{Anvil, refusal};
use super::{add, cards, json, minter, restored, run, text, texts};
use crate::support::letters;

const MINT: &str = "memory mint --yes";

#[test]
#[ignore = "needs anvil"]
fn whatever_befalls_a_transaction_no_card_is_lost_or_minted_twice() {
    let anvil = Anvil::start();
    let ((owner, list), url, wallet) = (minter(&anvil), &anvil.url, anvil.wallet());
    let set = |flags: &str| run(&owner, &format!("chain set {flags}"));
    add(&owner, "first");

    set("--chain-id 1").exits(2).says("31337");
    set(&format!("--contract {wallet}")).exits(2).says("not Tacita's contract");
    set("--wallet 0xF39Fd6e51aad88F6F4ce6aB8827279cffFb92266").exits(2).says("checksum");
    let key = letters(32);
    let echo = format!("no such key: {key}");
    let keyed = anvil.behind(move |_, _| refusal(-32000, &echo));
    owner
        .pipe(["chain", "set", "--rpc", "-"], format!("{keyed}/v2/{key}\n"))
        .exits(3)
        .says("no such key")
        .hides(&key);

    set(&format!("--signer {}", anvil.behind(|_, _| json!({"result": "0x1"})))).ok();
    run(&owner, MINT).exits(2).says("signer is on the chain with id 1");
    let unwilling = anvil.behind(|call, ask| match text(&call["method"]) {
        "eth_sendTransaction" => refusal(4001, "User denied"),
        _ => ask(call),
    });
    set(&format!("--signer {unwilling}")).ok();
    run(&owner, MINT).exits(3).says("rejected");
    set(&format!("--signer {url}")).ok();
    let balance = anvil.call("eth_getBalance", json!([wallet, "latest"]));
    anvil.call("anvil_setBalance", json!([wallet, "0x10"]));
    run(&owner, MINT).exits(3).says("too few funds");
    anvil.call("anvil_setBalance", json!([wallet, balance]));

    // Pending across a restart, and then dropped.
    anvil.call("evm_setAutomine", json!([false]));
    run(&owner, "memory mint --yes --wait 0").exits(3).says("still pending");
    run(&owner, "daemon stop").ok();
    run(&owner, MINT).exits(3).says("still pending");
    let indexing = anvil.behind(|call, ask| match text(&call["method"]) {
        "eth_getTransactionReceipt" => refusal(-32000, "transaction indexing is in progress"),
        _ => ask(call),
    });
    set(&format!("--rpc {indexing}")).ok();
    run(&owner, MINT).exits(3).says("still pending");
    set(&format!("--rpc {url}")).ok();
    anvil.call("anvil_dropAllTransactions", json!([]));
    anvil.call("evm_setAutomine", json!([true]));
    let stale = json(&owner, "memory mint --dry-run");
    assert!(text(&stale["notices"][0]).contains("was dropped"));

    // A wallet that names one transaction, and sends none or another.
    let unknown = || json!({"result": Word::default()});
    for sends in [false, true] {
        let signer = anvil.behind(move |call, ask| match text(&call["method"]) {
            "eth_sendTransaction" => sends.then(|| ask(call)).map_or_else(unknown, |_| unknown()),
            _ => ask(call),
        });
        set(&format!("--signer {signer}")).ok();
        match sends {
            false => run(&owner, "memory mint --yes --wait 0").exits(3).says("was dropped"),
            true => run(&owner, MINT).ok().says("Minted 1 card"),
        };
    }

    // The contract refuses the same card from an older transaction, as from a second device's.
    let late = anvil.call("eth_sendTransaction", json!([stale["transaction"]]));
    crate::support::eventually("it is mined", || {
        !anvil.call("eth_getTransactionReceipt", json!([late])).is_null()
    });
    assert_eq!(anvil.call("eth_getTransactionReceipt", json!([late]))["status"], "0x0");
    let (second, report) = restored(&owner, url, &list);
    assert_eq!([&report["entries"], &report["cards"]], [1, 1]);
    run(&second, &format!("chain set --signer {url}")).ok();
    for device in [&owner, &second] {
        add(device, "on-both");
    }
    run(&second, MINT).ok();
    run(&owner, MINT).exits(1).says("nothing to mint");
    assert_eq!(
        cards(&owner),
        [("first".to_owned(), Some(1)), ("on-both".to_owned(), Some(2))].into()
    );

    // What one device has withdrawn, another mints again only by its id.
    let forgotten = add(&second, "first");
    run(&second, &format!("memory forget {forgotten}")).ok();
    run(&second, MINT).ok();
    run(&owner, MINT).exits(1).says("only by its id");
    run(&owner, &format!("{MINT} {forgotten}")).ok().says("Minted 1 card");
}

#[test]
#[ignore = "needs anvil"]
fn a_node_can_neither_alter_a_card_nor_quietly_withhold_one() {
    let anvil = Anvil::start();
    let (owner, list) = minter(&anvil);
    add(&owner, "first");
    run(&owner, MINT).ok();
    let (home, _) = restored(&owner, &anvil.url, &list);
    add(&owner, "pay-alice --public");
    let prying =
        anvil.behind(|call, ask| match call.to_string().contains(&hex::encode("pay-alice")) {
            true => refusal(-32000, "the node saw a card before the wallet did"),
            false => ask(call),
        });
    run(&owner, &format!("chain set --rpc {prying}")).ok();
    run(&owner, "memory mint --yes --public").ok();
    let sync_through = |url: &str| {
        run(&home, &format!("chain set --rpc {url}")).ok();
        run(&home, "chain sync")
    };
    let altered = |answer: Value| -> Value {
        let lie = answer.to_string().replace(&hex::encode("pay-alice"), &hex::encode("pay-mally"));
        serde_json::from_str(&lie).unwrap()
    };

    let silent = anvil.behind(|call, ask| match text(&call["method"]) {
        "eth_getLogs" => json!({"result": []}),
        _ => ask(call),
    });
    sync_through(&silent).exits(1).says("withholds entry 2");
    sync_through(&anvil.behind(move |call, ask| altered(ask(call)))).exits(1).says("altered");

    // This one also shows the link that fits its lie.
    let logs = altered(anvil.call("eth_getLogs", json!([{"fromBlock": "0x0"}])));
    let link = logs.as_array().unwrap().iter().fold(Word::default(), |link, log| {
        let data = hex::decode(&text(&log["data"])[2..]).unwrap();
        let length = u32::from_be_bytes(data[124..128].try_into().unwrap()) as usize;
        link.followed_by(&data[128..][..length])
    });
    let thorough = anvil.behind(move |call, ask| match text(&call["method"]) {
        "eth_call" => json!({"result": format!("{link}{}", &text(&ask(call)["result"])[66..])}),
        _ => altered(ask(call)),
    });
    sync_through(&thorough).exits(1).says("signature");
    assert_eq!(texts(&home), ["first"]);

    run(&home, "sync").exits(1).says("signature");
    run(&home, &format!("chain set --rpc {}", anvil.url)).ok();
    run(&home, "sync").ok().says("2 cards");
    assert_eq!(texts(&home), ["first", "pay-alice"]);

    // A revoked device's batch is believed only if the owner adopts it, even once others follow it.
    let members = json(&home, "member list");
    let mut members = members["members"].as_array().unwrap().iter();
    let lost = members.find(|it| it["this_device"] != true).unwrap();
    run(&home, &format!("member revoke {} --yes", text(&lost["id"]))).ok();
    for (card, sync) in [("adopted", "chain sync --adopt"), ("by-a-thief", "chain sync")] {
        add(&owner, card);
        run(&owner, MINT).ok();
        run(&home, sync).ok();
    }
    assert_eq!(texts(&home), ["adopted", "first", "pay-alice"]);
    run(&home, &format!("chain set --signer {}", anvil.url)).ok();
    run(&home, "chain anchor --yes").ok().says("a revoked device minted 1 of");

    // Even a batch of no cards shuts that device out, and it opens no later one.
    run(&owner, MINT).exits(3).says("revoked");
    add(&home, "later");
    run(&home, MINT).ok();
    run(&owner, "chain sync").ok().says("not opened");
    let expected = ["adopted", "first", "later", "pay-alice"];
    assert_eq!(texts(&restored(&owner, &anvil.url, &list).0), expected);
    assert_eq!(texts(&home), expected);
    assert!(!texts(&owner).contains(&"later".to_owned()));
}
