//! Uploads, previews and downloads.

use std::fs;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};

use serde_json::json;

use super::{Ui, text};
use crate::support::{Sandbox, letters};

const NAVIGATION: [(&str, &str); 1] = [("sec-fetch-mode", "navigate")];

#[test]
fn a_download_is_exact_and_a_preview_is_masked() {
    let sandbox = Sandbox::new();
    let (value, ui) = (sandbox.store("KEY"), Ui::entered(&sandbox));
    let content = format!("key = {value}\n{}\n", letters(600_000));
    assert_eq!(ui.send("PUT /api/upload?path=a/%C3%A9%22.txt", &[], &content).status(), 200);
    sandbox.tacita(["drive", "fetch", "a/é\".txt", "--to", "back"]).ok();
    assert!(sandbox.read("back") == content);

    let preview = |limit| {
        text(&ui.send(&format!("GET /api/preview?path=a/%C3%A9%22.txt&limit={limit}"), &[], ""))
    };
    assert_eq!(preview(21), "key = {{SECRET:KEY}}\n");
    assert_eq!(preview(12), "key = {{SECR");
    assert!(!preview(1 << 20).contains(&value));

    let address = || {
        let ticket = ui.call("download", json!({ "path": "a/é\".txt" }));
        format!("GET /api/downloads/{}", ticket.as_str().unwrap())
    };
    assert_eq!(ui.send(&address(), &[("sec-fetch-mode", "cors")], "").status(), 410);
    let once = address();
    let download = ui.send(&once, &NAVIGATION, "");
    assert!(text(&download) == content);
    assert_eq!(
        download.headers()["content-disposition"],
        "attachment; filename*=UTF-8''%C3%A9%22%2Etxt"
    );
    assert_eq!(ui.send(&once, &NAVIGATION, "").status(), 410);
    assert_eq!(fs::read_dir(sandbox.root().join("tmp")).unwrap().count(), 0);

    for (path, why) in [("a", "is a folder"), ("../b", "`..`"), ("a%0Ab", "control character")] {
        let refusal = text(&ui.send(&format!("PUT /api/upload?path={path}"), &[], &content));
        assert!(refusal.contains(why), "{refusal}");
    }
    assert_eq!(ui.send("PUT /api/upload?path=empty", &[], "").status(), 200);
    assert_eq!(ui.call("search_files", json!([{ "path": "" }, "EMP"]))[0]["bytes"], 0);
}

#[test]
fn an_upload_that_stops_stores_nothing_and_holds_nothing_up() {
    let sandbox = Sandbox::new();
    let ui = Ui::entered(&sandbox);
    ui.send("PUT /api/upload?path=notes", &[], "whole");
    let half_sent = || {
        let (host, token) = (&ui.origin["http://".len()..], &ui.token);
        let mut socket = TcpStream::connect(host).unwrap();
        let head =
            format!("host: {host}\r\nauthorization: Bearer {token}\r\ncontent-length: 4000000");
        let request =
            format!("PUT /api/upload?path=notes HTTP/1.1\r\n{head}\r\n\r\n{}", letters(2_000_000));
        socket.write_all(request.as_bytes()).unwrap();
        socket
    };
    let mut cut = half_sent();
    cut.shutdown(Shutdown::Write).unwrap();
    let _ = cut.read_to_end(&mut Vec::new());
    let _paused = half_sent();
    ui.call("list_files", json!([{ "path": "" }, "folder"]));
    sandbox.tacita(["daemon", "stop"]).ok();

    // The next call starts the daemon again.
    let versions = ui.call("list_versions", json!({ "path": "notes" }));
    assert_eq!((versions.as_array().unwrap().len(), &versions[0]["bytes"]), (1, &json!(5)));
    sandbox.tacita(["check"]).ok();
}
