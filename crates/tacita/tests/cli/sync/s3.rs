//! S3, and servers that misbehave.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use super::state;
use crate::services::Minio;
use crate::support::{Ran, Sandbox, TACITA, finish, letters};

/// Gives each connection to `serve`, with its number. Returns the server's URL.
fn listen(serve: impl Fn(usize, TcpStream) -> io::Result<()> + Send + Sync + 'static) -> String {
    let (listener, serve) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(serve));
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for (number, client) in listener.incoming().flatten().enumerate() {
            let serve = Arc::clone(&serve);
            thread::spawn(move || serve(number, client));
        }
    });
    url
}

/// Returns the request's head.
fn answer(
    mut client: &TcpStream,
    status: &str,
    body: impl FnOnce(&str) -> String,
) -> io::Result<String> {
    let lines = BufReader::new(client).lines().map_while(Result::ok);
    let head: String = lines.take_while(|line| !line.is_empty()).collect();
    let body = body(&head);
    write!(
        client,
        "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )?;
    Ok(head)
}

fn add(sandbox: &Sandbox, endpoint: &str, secret: &str) -> Ran {
    let mut command = sandbox.command(TACITA);
    command.envs([("AWS_ACCESS_KEY_ID", "tester"), ("AWS_SECRET_ACCESS_KEY", secret)]);
    finish(command.args(["remote", "add", "s3", "s3://tacita/a b+c", "--endpoint", endpoint]), "")
}

#[test]
#[ignore = "needs MinIO"]
fn s3_takes_a_backup_through_a_flaky_network_and_new_credentials_replace_the_old() {
    let (minio, sandbox) = (Minio::start(), Sandbox::new());
    let port = minio.port;
    // Every other connection fails, and the rest end after 100 kB of answers.
    let flaky = listen(move |number, client| match number % 4 {
        0 => answer(&client, "503 Slow Down", |_| String::new()).map(drop),
        2 => Ok(()),
        _ => thread::scope(|scope| {
            let server = TcpStream::connect(("127.0.0.1", port))?;
            let upward = server.try_clone()?;
            let client = &client;
            scope.spawn(move || {
                io::copy(&mut &*client, &mut &upward).and(upward.shutdown(Shutdown::Write))
            });
            io::copy(&mut io::Read::take(&server, 100_000), &mut &*client)?;
            client.shutdown(Shutdown::Both)
        }),
    });
    sandbox.write("tree/file", letters(30_000));
    sandbox.tacita(["snapshot", "create", "tree"]).ok();
    add(&sandbox, &flaky, "mistyped").ok().says("SignatureDoesNotMatch");
    sandbox.tacita(["sync"]).exits(3).says("remote add s3").hides("X-Amz");
    add(&sandbox, &flaky, &minio.password).ok().hides("warning");
    sandbox.bash("tacita daemon stop && tacita sync && tacita audit verify --remote s3").ok();
    sandbox.tacita(["sync"]).ok().says("nothing new");

    sandbox.bash("rm -r $TACITA_HOME/packs && tacita check").exits(1);
    sandbox.bash("tacita check --repair && tacita snapshot restore latest --to out && diff -r tree out/tree").ok();
    sandbox.bash(&format!("grep -r {} $TACITA_HOME", minio.password)).exits(1);
    let stranger = Sandbox::new();
    finish(
        stranger.command(TACITA).envs(minio.variables()).args([
            "remote",
            "add",
            "r",
            "s3://tacita/a b+c/",
        ]),
        "",
    )
    .exits(1)
    .says("another owner");
}

#[test]
fn a_server_that_repeats_the_request_gets_no_signed_url_into_an_error() {
    let (sandbox, heads, secret) = (Sandbox::new(), Arc::new(Mutex::new(Vec::new())), letters(40));
    let seen = Arc::clone(&heads);
    let server = listen(move |number, client| {
        let status = ["403 Forbidden", "200 OK", "301 Moved\r\nLocation: /elsewhere"][number % 3];
        let head = answer(&client, status, |head| format!("<Error><Code>{head}</Code></Error>"))?;
        seen.lock().unwrap().push(head);
        Ok(())
    });
    add(&sandbox, &server, &secret).ok().says("403").hides("X-Amz");
    sandbox.tacita(["sync"]).exits(3).says("not an S3 listing").hides("X-Amz");
    sandbox.tacita(["sync"]).exits(3).says("301").hides("X-Amz");
    assert_eq!(state(&sandbox), "unreachable");
    // Nor is the server told the secret, or anything about a failure.
    let heads = heads.lock().unwrap();
    assert!(
        heads.iter().all(|head| head.starts_with("GET /tacita/?") && !head.contains(&secret)),
        "{heads:?}"
    );
}

#[test]
fn a_bucket_in_another_region_is_named_with_it() {
    let status = "301 Moved Permanently\r\nx-amz-bucket-region: eu-west-2";
    let server = listen(move |_, client| answer(&client, status, |_| String::new()).map(drop));
    add(&Sandbox::new(), &server, &letters(40)).ok().says("is in the region eu-west-2");
}

#[test]
fn an_upload_has_the_checksum_that_object_lock_asks_for() {
    let (sandbox, (uploads, seen)) = (Sandbox::new(), mpsc::channel());
    let server = listen(move |_, client| {
        let empty = r#"<ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/"/>"#;
        let head = answer(&client, "200 OK", |_| empty.to_owned())?;
        head.starts_with("PUT").then(|| uploads.send(head));
        io::copy(&mut &client, &mut io::sink()).map(drop)
    });
    add(&sandbox, &server, &letters(40)).ok();
    sandbox.tacita(["sync"]);
    let head = seen.try_recv().unwrap();
    assert!(head.contains("SignedHeaders=content-md5") && head.contains("content-md5: "), "{head}");
}

#[test]
fn an_unreachable_remote_exits_3_and_the_others_are_synced() {
    let sandbox = Sandbox::new();
    add(&sandbox, &listen(|_, _| Ok(())), &letters(40)).ok().says("warning");
    let synced =
        sandbox.bash("tacita remote add usb usb > /dev/null && tacita sync --json").exits(3).json();
    assert!(synced["remotes"][0]["error"].is_object() && synced["remotes"][1]["error"].is_null());
}
