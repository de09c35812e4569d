//! Who gets in, and what they may ask.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use p256::ecdsa::signature::Signer;
use p256::ecdsa::{Signature, SigningKey};
use p256::pkcs8::EncodePublicKey;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Ui, json, text};
use crate::support::{Sandbox, TACITA, finish, letters};

#[test]
fn only_its_own_origin_gets_in_and_only_once() {
    let sandbox = Sandbox::new();
    sandbox.tacita(["--agent", "scout", "ui", "--no-open"]).exits(3).hides("http");
    let mut ui = Ui::start(sandbox.command(TACITA).args(["ui", "--no-open"]));
    let (link, port) = (ui.printed.clone(), ui.origin.strip_prefix("http://localhost:").unwrap());
    sandbox.tacita(["ui", "--no-open", "--port", port]).exits(3).says("cannot listen");

    let (key, rebound) = (link.split_once('=').unwrap().1, format!("rebound.test:{port}"));
    let foreign = [
        ("host", rebound.as_str()),
        ("host", "localhost"),
        ("origin", "http://localhost:1"),
        ("origin", "https://elsewhere.test"),
        ("origin", "null"),
    ];
    for header in foreign {
        for line in ["GET /", "POST /api/enter", "POST /api/calls/status"] {
            let reply = ui.send(line, &[header], key);
            assert_eq!(reply.status(), 403, "{line} {header:?}");
            assert!(text(&reply).contains("only its own pages"));
        }
    }
    for line in ["POST /api/calls/status", "PUT /api/upload?path=a", "GET /api/preview?path=a"] {
        assert_eq!(ui.send(line, &[], "null").status(), 401, "{line}");
    }
    assert_eq!(ui.enter(&format!("={}", letters(64))).status(), 401);

    let entered = ui.enter(&link);
    assert!(!entered.headers().contains_key("set-cookie"));
    assert!(text(&ui.enter(&link)).contains("used already"));
    ui.token = json(&entered).as_str().unwrap().to_owned();
    assert_eq!(ui.call("status", Value::Null)["keystore"], "file");
    assert_eq!(ui.send("POST /api/calls/status", &[foreign[2]], "null").status(), 403);

    let policy = ui.send("GET /backend.json", &[], "").headers()["content-security-policy"].clone();
    assert!(policy.to_str().unwrap().starts_with("default-src 'none'; script-src 'self'"));
    assert_eq!(ui.send("GET /../../package.json", &[], "").status(), 404);
}

#[test]
#[cfg(target_os = "linux")]
fn the_browser_is_given_a_link_of_its_own() {
    let sandbox = Sandbox::new();
    sandbox.tacita(["ui", "--browser-only"]).exits(3).says("no display").hides("#link");
    let opener = sandbox.write("bin/xdg-open", "#!/bin/sh\nprintf %s \"$1\" > opened\n");
    fs::set_permissions(opener, fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = sandbox.command(TACITA);
    command.env("PATH", sandbox.path("bin")).env("DISPLAY", ":0");
    let ui = Ui::start(command.args(["ui", "--section", "Agents"]));

    let opened = || fs::read_to_string(sandbox.path("opened")).unwrap_or_default();
    crate::support::eventually("the browser is opened", || opened().ends_with("&to=agents"));
    assert_ne!(opened(), ui.printed);
    assert_eq!(ui.enter(&opened()).status(), 200);
    assert_eq!(ui.enter(&opened()).status(), 401);
}

#[test]
fn a_page_gets_no_value_and_names_no_path() {
    let sandbox = Sandbox::new();
    let (value, ui) = (sandbox.store("KEY"), Ui::entered(&sandbox));
    let closed = "reveal_secret export_secrets masks environment call_tool save_files fetch_files \
        import_cards export_cards write_papers create_snapshot change_setting approve_member \
        forget_passkey read_file stop";
    for name in closed.split(' ') {
        assert_eq!(ui.refuses(name, Value::Null), "a page may not ask that");
    }
    let folder = sandbox.path("usb");
    for url in [folder.display().to_string(), format!("file://{}", folder.display())] {
        assert!(ui.refuses("add_remote", json!({ "name": "usb", "url": url })).contains("server"));
    }
    // A link is found within other text, so what comes first says nothing of where it leads.
    let link = format!("file://{}/#/receive/{}", folder.display(), "A".repeat(43));
    for pasted in [format!("https://localhost {link}"), link] {
        assert!(ui.refuses("open_link", json!(pasted)).contains("only links to a server"));
    }
    assert!(ui.refuses("restore_snapshot", json!({ "id": "../x" })).contains("no such"));
    assert!(!folder.exists());

    let hosts = json!({ "label": "KEY", "hosts": ["elsewhere.test"] });
    assert!(ui.refuses("set_secret", hosts).contains("new host"));
    assert!(!ui.call("browse_secrets", Value::Null).to_string().contains(&value));

    let kits = [(); 2].map(|()| ui.call("write_kit", Value::Null).as_str().unwrap().to_owned());
    assert_ne!(kits[0], kits[1]);
    assert!(kits[0].starts_with(sandbox.root().join("user").to_str().unwrap()));

    // A kit spells the seed twice: in words, and as a QR code.
    let kit = fs::read_to_string(&kits[0]).unwrap();
    let code = kit.lines().filter(|line| line.contains(['█', '▀', '▄']));
    let another_code = String::from_iter(code.map(|row| format!("{}\n", &row[1..])));
    let kit = kit + &another_code;
    let snapshot = |text: &str| {
        sandbox.write("papers/kit.txt", text);
        sandbox.tacita(["snapshot", "create", "papers"]).ok();
        ui.call("list_snapshots", Value::Null).as_array().unwrap().last().unwrap()["id"].clone()
    };
    let (from, to) = (snapshot("none yet\n"), snapshot(&kit));
    assert!(ui.refuses("diff_snapshots", json!({ "from": from, "to": null })).contains("string"));
    let diff = ui.call("diff_snapshots", json!({ "from": from, "to": to })).to_string();
    sandbox.tacita(["drive", "save", "papers/kit.txt"]).ok();
    let preview = text(&ui.send("GET /api/preview?path=kit.txt&limit=100000", &[], ""));
    let words = kit.lines().find(|line| line.starts_with(char::is_alphabetic)).unwrap();
    for shown in [diff, preview] {
        assert!(shown.contains("recovery kit") && shown.contains("[QR code hidden]"), "{shown}");
        assert!(!shown.contains(words) && !shown.contains(['█', '▀', '▄']), "{shown}");
    }
    sandbox.tacita(["recovery", "seal", "--yes", "--kit", &kits[1]]).ok();
}

#[test]
fn an_approval_takes_the_passkeys_word_on_that_very_request() {
    let sandbox = Sandbox::new();
    let ui = Ui::entered(&sandbox);
    let base64 = |bytes: &[u8]| BASE64_URL_SAFE_NO_PAD.encode(bytes);
    let [own, other] = [(); 2].map(|()| SigningKey::from_slice(letters(32).as_bytes()).unwrap());
    let public = |key: &SigningKey| {
        let der = key.verifying_key().to_public_key_der().unwrap();
        json!({ "id": "AQ", "public_key": base64(der.as_bytes()) })
    };
    assert!(ui.refuses("set_passkey", json!({ "id": "AQ", "public_key": "AQ" })).contains("ES256"));
    ui.call("set_passkey", public(&own));
    assert!(ui.refuses("set_passkey", public(&other)).contains("already"));
    for amendment in [json!({ "id": "", "memory": true }), json!({ "id": "", "renew": true })] {
        assert!(ui.refuses("amend_member", amendment).contains("passkey"));
    }

    let answer = |key: &SigningKey, party: &str, flags: u8, changes: Value| {
        let joiner = json!({ "join": { "name": "scout", "confirmation": "1234-5678-9012" } });
        let challenge = ui.call("begin_approval", joiner)["challenge"].take();
        let mut client = json!({
            "type": "webauthn.get",
            "origin": ui.origin,
            "challenge": base64(challenge.as_str().unwrap().as_bytes()),
        });
        client.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let (client, data) =
            (client.to_string(), [&Sha256::digest(party)[..], &[flags, 0, 0, 0, 1]].concat());
        let signature: Signature = key.sign(&[&data[..], &Sha256::digest(&client)[..]].concat());
        let assertion = json!({
            "id": "AQ",
            "authenticator_data": base64(&data),
            "client_data": base64(client.as_bytes()),
            "signature": base64(signature.to_der().as_bytes()),
        });
        json!({ "challenge": challenge, "assertion": assertion })
    };
    let refused = [
        (answer(&other, "localhost", 5, json!({})), "does not verify"),
        (answer(&own, "localhost", 1, json!({})), "without its PIN"),
        (answer(&own, "localhost", 4, json!({})), "without its PIN"),
        (answer(&own, "elsewhere.test", 5, json!({})), "another request"),
        (
            answer(&own, "localhost", 5, json!({ "origin": "http://localhost:1" })),
            "another request",
        ),
        (answer(&own, "localhost", 5, json!({ "challenge": "AQ" })), "another request"),
        (answer(&own, "localhost", 5, json!({ "type": "webauthn.create" })), "another request"),
        (answer(&own, "localhost", 5, json!({ "crossOrigin": true })), "another request"),
    ];
    for (answer, why) in refused {
        let message = ui.refuses("finish_approval", answer);
        assert!(message.contains(why), "{message}");
    }
    // Only a sound assertion gets as far as the daemon, which has invited nobody.
    let sound = answer(&own, "localhost", 5, json!({}));
    assert!(ui.refuses("finish_approval", sound.clone()).contains("scout"));
    assert!(ui.refuses("finish_approval", sound).contains("tried already"));

    drop(Ui::start(sandbox.command(TACITA).args(["ui", "--no-open", "--forget-passkey"])));
    ui.call("set_passkey", public(&other));
}

#[test]
fn no_list_shows_a_value_that_is_in_a_name() {
    let (sandbox, guest, value) = (Sandbox::new(), Sandbox::new(), letters(40));
    let folder = format!("backup-{value}");
    sandbox.write(&format!("{folder}/note.txt"), "plain");
    sandbox.tacita(["snapshot", "create", &folder, "--label", &folder]).ok();
    sandbox.tacita(["drive", "save", &folder]).ok();
    sandbox.tacita(["remote", "add", "usb", "usb"]).ok();
    let share = |with| sandbox.tacita(["drive", "share", &folder, "--with", with, "--json"]).ok();
    let code = share("friend").json()["code"].as_str().unwrap().to_owned();
    let asked = guest.tacita(["share", "accept", &code, "--wait", "0", "--json"]).ok().json();
    let number = asked["confirmation"].as_str().unwrap();
    sandbox.tacita(["member", "approve", "friend", "--number", number]).ok();
    share("other");
    // Stored last, so nothing was masked as it was written.
    finish(sandbox.command(TACITA).args(["secret", "set", "KEY"]), value.as_str()).ok();

    let ui = Ui::entered(&sandbox);
    let lists = "status doctor list_snapshots list_members list_invitations list_remotes sync";
    let calls = lists.split(' ').map(|name| (name, Value::Null));
    for (name, request) in calls.chain([("browse_receipts", json!({ "wanted": {} }))]) {
        let reply = ui.call(name, request).to_string();
        assert!(!reply.contains(&value[..20]), "{name}: {reply}");
    }
    assert!(ui.call("list_members", Value::Null).to_string().contains("backup-{{SECRET:KEY}}"));
}
