//! Starting, watching and stopping a server.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::Value;
use tacita_api::Route;

use super::owner::{Owner, get, get_with};
use super::wire::Wire;
use crate::server::Server;
use crate::support::{Sandbox, TACITA, eventually, letters};

#[test]
fn logs_and_metrics_count_requests_and_name_nobody() {
    let mut server = Server::with(&["--metrics-listen", "0", "--log-level", "DEBUG"]);
    assert_eq!(fs::metadata(server.data()).unwrap().permissions().mode() & 0o777, 0o700);
    assert_eq!(get(&server.url, "/healthz").ok().json()["status"], "ok");
    let (code, drop, typed) = (server.invite(), "e7".repeat(32), letters(24));
    let owner = Owner::admitted(&server.url, &code);
    let (name, upload) = owner.new_pack(1000);
    owner.send(&server.url, &upload).unwrap().ok();
    owner.send(&server.url, &owner.sign(Route::LeaveDrop, &drop, b"sealed")).unwrap().ok();
    assert_eq!(get(&server.url, &format!("/{typed}?{typed}")).json()["code"], "no_route");
    let mut odd = Wire::to(&server);
    odd.say(format!("{typed} /healthz HTTP/1.1\r\n\r\n"));
    assert_eq!(odd.status(), Some(405));

    let forwarded = || vec![("x-forwarded-for", "192.0.2.77".to_owned())];
    assert_eq!(get_with(&server.url, "/metrics", forwarded()).status, 404);
    let metrics = get(&server.url, "/metrics").ok().text();
    assert!(
        metrics.contains(r#"method="PUT",route="/v1/accounts/{account}",status="200"} 1"#),
        "{metrics}"
    );

    assert!(server.terminate(|_| {}).success());
    let lines: Vec<Value> =
        server.log().lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    assert!(lines.iter().any(|line| line["status"] == 404 && line["code"] == "no_route"));
    assert_eq!(lines.last().unwrap()["message"], "stopped");
    let account = owner.account.to_string();
    for private in
        [&code, &drop, &typed, &account[..16], &name[..16], &name[name.len() - 16..], "192.0.2.77"]
    {
        assert!(!server.log().contains(private) && !metrics.contains(private), "{private}");
    }

    server.restart();
    eventually("it says where its metrics are", || server.log().matches("listening").count() == 2);
    let ready = server.log().lines().rfind(|line| line.contains("listening")).unwrap().to_owned();
    let ready: Value = serde_json::from_str(&ready).unwrap();
    eventually("the account is counted", || {
        let metrics = get_with(ready["metrics"].as_str().unwrap(), "", forwarded()).ok().text();
        metrics.contains("tacita_accounts 1\n") && metrics.contains("tacita_key_log_entries 2\n")
    });
}

#[test]
fn a_shutdown_finishes_the_upload_under_way_and_takes_no_other() {
    let mut server = Server::with(&["--timeout", "5m"]);
    let owner = Owner::admitted(&server.url, &server.invite());
    let (name, upload) = owner.new_pack(400_000);
    let (mut uploading, idle) = (Wire::begin(&server, &upload.head(400_000)), Wire::to(&server));
    uploading.say(&upload.body[..1000]);

    let ended = server.terminate(|server| {
        eventually("the port is closed", || TcpStream::connect(server.address()).is_err());
        assert_eq!(idle.rest(), 0);
        uploading.say(&upload.body[1000..]);
        assert!(matches!(uploading.status(), Some(200..300)));
    });
    assert!(ended.success());

    server.restart();
    let read = owner.sign(Route::Get, &name, &[]);
    assert!(get_with(&server.url, &read.target, read.headers).ok().body == upload.body);
}

#[test]
fn a_log_that_nobody_reads_holds_up_no_request() {
    let machine = Sandbox::empty();
    let mut command = machine.command(TACITA);
    command
        .args(["server", "--listen", "0", "--json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut server = command.spawn().unwrap();
    let ready = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let ready: Value = serde_json::from_str(&ready).unwrap();
    let url = ready["url"].as_str().unwrap();

    // Twice what a pipe holds.
    let answered = (0..1000).filter(|_| get(url, "/nowhere").status == 404).count();
    server.kill().unwrap();
    server.wait().unwrap();
    assert_eq!(answered, 1000);
    assert!(machine.root().join("user/.local/share/tacita-server/tacita.db").exists());
    assert!(!machine.home().exists());
}

#[test]
fn wrong_settings_are_named_and_make_nothing() {
    let (machine, taken, password) = (Sandbox::empty(), Server::start(), letters(20));
    let database = format!("mysql://keeper:{password}@127.0.0.1/tacita");
    machine.write("empty.pem", "");
    for (flags, status, cause) in [
        (&["--listen", taken.address()][..], 3, "cannot listen on"),
        (&["--listen", "somewhere"], 2, "an address and a port"),
        (&["--listen", "0", "--database", &database], 2, "neither postgres:// nor sqlite:"),
        (&["--listen", "0", "--objects", "s3://bucket"], 2, "AWS_ACCESS_KEY_ID"),
        (&["--tls-cert", "empty.pem"], 2, "--tls-key"),
        (&["--tls-cert", "empty.pem", "--tls-key", "empty.pem"], 2, "no PEM certificate"),
        (&["--trusted-proxy", "10.0.0.0/99"], 2, "an address or a network"),
        (&["--public-url", "http://tacita.example.org"], 2, "https://"),
        (&["--agent", "hermes"], 3, "owner"),
    ] {
        let ran = machine.tacita(["server", "--data", "data"].iter().chain(flags));
        ran.exits(status).says(cause).hides(&password);
        assert!(!machine.path("data").exists());
    }
}

#[test]
#[ignore = "needs systemd-analyze"]
fn systemd_accepts_the_unit() {
    let (machine, unit) =
        (Sandbox::empty(), include_str!("../../../../../deploy/tacita-server.service"));
    machine.write("tacita-server.service", unit.replace("/usr/local/bin/tacita", TACITA));
    machine
        .bash("systemd-analyze verify ./tacita-server.service")
        .ok()
        .hides("tacita-server.service:");
}
