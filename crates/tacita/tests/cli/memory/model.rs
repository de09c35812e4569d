//! `tacita memory model`

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::thread;

use serde_json::json;

use crate::support::{Ran, Sandbox, TACITA, finish};

/// A mirror on loopback that, like the hub, redirects to where the file is. Returns its address.
fn mirror_of(folder: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let head: Vec<_> = BufReader::new(&client)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let path = head[0].split(' ').nth(1).unwrap();
            let (status, body) = match path.strip_prefix("/Xenova/all-MiniLM-L6-v2/resolve/main") {
                Some(file) => (format!("302 Found\r\nLocation: {file}"), Vec::new()),
                None => fs::read(folder.join(&path[1..]))
                    .map_or(("404 Not Found".into(), Vec::new()), |body| ("200 OK".into(), body)),
            };
            let head = format!(
                "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                body.len()
            );
            client.write_all(&[head.into_bytes(), body].concat()).unwrap();
        }
    });
    address
}

fn install(sandbox: &Sandbox, mirror: &str) -> Ran {
    finish(
        sandbox.command(TACITA).args(["memory", "model", "install"]).env("HF_ENDPOINT", mirror),
        "",
    )
}

fn cached_bytes(sandbox: &Sandbox) -> u64 {
    let shards = fs::read_dir(sandbox.home().join("cache/vectors")).unwrap();
    shards.map(|shard| shard.unwrap().metadata().unwrap().len()).sum()
}

#[test]
fn a_missing_or_altered_file_installs_nothing() {
    let sandbox = Sandbox::new();
    let mirror = mirror_of(sandbox.path(""));
    install(&sandbox, &mirror).exits(3).says("404");
    sandbox.memory(&["model", "install", "--from", "."]).exits(2).says("vocab.txt");

    sandbox.write("vocab.txt", "[PAD]\n");
    install(&sandbox, &mirror).exits(1).says("checksum");
    sandbox.memory(&["model", "install", "--from", "."]).exits(1).says("checksum");

    assert!(!sandbox.home().join("model").exists());
    assert_eq!(
        sandbox.memory(&["model", "status"]).ok().json(),
        json!({"model": null, "waiting": 0})
    );
    sandbox.tacita(["--agent", "bot", "memory", "model", "install", "--from", "."]).exits(3);
}

#[test]
#[ignore = "needs the embedding model"]
fn with_the_model_recall_matches_meaning_and_a_forgotten_card_leaves_no_embedding() {
    let model = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/tools/minilm");
    let sandbox = Sandbox::new();
    let vegetarian = sandbox.add(&["Ravi is vegetarian"]);
    let by_meaning = || sandbox.card_texts(&["recall", "What does he eat?"]);
    assert!(by_meaning().is_empty());

    install(&sandbox, &mirror_of(model)).ok().says("meaning");
    sandbox.import_texts(["The car needs new tyres", "周末去爬山"]);
    assert_eq!(by_meaning(), ["Ravi is vegetarian"]);
    assert!(sandbox.cards(&["recall", "数据库"]).is_empty());

    sandbox.tacita(["daemon", "stop"]).ok();
    let before = cached_bytes(&sandbox);
    sandbox.memory(&["forget", &vegetarian]).ok();
    assert_eq!(before - cached_bytes(&sandbox), 400);
    assert_eq!(sandbox.memory(&["model", "status"]).json()["waiting"], 0);
    sandbox.add(&["Ann owns a poodle"]);
    assert_eq!(sandbox.card_texts(&["recall", "pet dog"]), ["Ann owns a poodle"]);

    sandbox.memory(&["model", "remove"]).ok();
    assert!(sandbox.cards(&["recall", "pet dog"]).is_empty());
    assert!(!sandbox.home().join("cache/vectors").exists());
}
