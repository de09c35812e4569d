//! Requests that are malformed, too large, too slow or too many.

use std::thread;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, prlimit, setrlimit};
use tacita_api::Route;
use tacita_api::routes::LARGEST_REPLY;

use super::owner::{Owner, get, get_with};
use super::wire::Wire;
use crate::server::Server;
use crate::support::eventually;

const MEMORY_CAP: u64 = 300 << 20;
const PACK: usize = 8 << 20;

/// The kernel refuses it more memory than the cap, which would end it.
fn capped(flags: &[&str]) -> Server {
    // Stacks count against the cap, and a large machine would have many.
    let server = Server::launch(&[], flags, vec![("TOKIO_WORKER_THREADS", "2".to_owned())]);
    let cap = Rlimit { current: Some(MEMORY_CAP), maximum: Some(MEMORY_CAP) };
    prlimit(Some(server.pid()), Resource::Data, cap).unwrap();
    server
}

fn status_of(server: &Server, request: impl AsRef<[u8]>) -> Option<u16> {
    let mut wire = Wire::to(server);
    wire.say(request);
    wire.status()
}

#[test]
fn malformed_and_oversized_requests_are_refused_under_a_memory_cap() {
    let server = capped(&[]);
    let owner = Owner::admitted(&server.url, &server.invite());
    let (login, drop) =
        (Route::Login.path(owner.account, ""), Route::FillDrop.public_path(&"a".repeat(64)));
    let many_fields: String = (0..500).map(|number| format!("x-{number}: y\r\n")).collect();
    for (request, status) in [
        ("\0\u{1}\u{2} nonsense\r\n\r\n".to_owned(), 400),
        ("GET /healthz HTTP/9.9\r\n\r\n".to_owned(), 400),
        ("GET /healthz HTTP/1.1\r\nno colon\r\n\r\n".to_owned(), 400),
        ("GET /v1/log/entries?start=-1 HTTP/1.1\r\n\r\n".to_owned(), 400),
        ("GET /../../etc/passwd HTTP/1.1\r\n\r\n".to_owned(), 404),
        ("BREW /healthz HTTP/1.1\r\n\r\n".to_owned(), 405),
        (format!("PUT {drop} HTTP/1.1\r\ncontent-length: -5\r\n\r\n"), 400),
        (format!("PUT {drop} HTTP/1.1\r\ncontent-length: 1\r\ncontent-length: 2\r\n\r\nab"), 400),
        (format!("PUT {drop} HTTP/1.1\r\ncontent-length: 1000000\r\n\r\n"), 413),
        (format!("PUT {login} HTTP/1.1\r\ncontent-length: 1000000000000\r\n\r\n"), 413),
        (format!("GET {login} HTTP/1.1\r\nsignature: {}\r\n\r\n", "(".repeat(10_000)), 401),
        (format!("GET /healthz HTTP/1.1\r\nx: {}\r\n\r\n", "y".repeat(4 << 20)), 431),
        (format!("GET /healthz HTTP/1.1\r\n{many_fields}\r\n"), 431),
        (format!("GET /{} HTTP/1.1\r\n\r\n", "a".repeat(1 << 20)), 431),
    ] {
        assert_eq!(status_of(&server, &request), Some(status), "{request:.80}");
    }

    let nested = owner.sign(Route::Login, "", "[".repeat(200_000).as_bytes());
    assert_eq!(owner.send(&server.url, &nested).unwrap().status, 400);

    // A body of unknown length that would go on past the cap.
    let mut endless = Wire::to(&server);
    endless.say(format!("PUT {drop} HTTP/1.1\r\ntransfer-encoding: chunked\r\n\r\n"));
    let chunk = format!("100000\r\n{}\r\n", "z".repeat(1 << 20));
    (0..400).take_while(|_| endless.say(&chunk)).count();
    assert!(matches!(endless.status(), Some(400..500)));

    // A client that sends all before it listens still hears why it was refused.
    let (_, mut unsigned) = owner.new_pack(PACK);
    unsigned.headers.clear();
    assert_eq!(owner.send(&server.url, &unsigned).unwrap().json()["code"], "unsigned");

    let mut random = fastrand::Rng::with_seed(7);
    let honest = owner.list_packs().head(0).into_bytes();
    for _ in 0..200 {
        let mut mangled = honest.clone();
        for _ in 0..3 {
            mangled[random.usize(..honest.len() - 4)] = random.u8(..);
        }
        assert!(matches!(status_of(&server, &mangled), Some(400..500)));
    }
    owner.send(&server.url, &owner.list_packs()).unwrap().ok();
    assert!(!server.log().contains("panicked"));
}

#[test]
fn transfers_that_add_up_to_more_than_the_memory_cap_stream() {
    let server = capped(&["--timeout", "5m"]);
    let owner = Owner::admitted(&server.url, &server.invite());
    let (name, upload) = owner.new_pack(PACK);
    owner.send(&server.url, &upload).unwrap().ok();

    let unread = (0..48).map(|_| {
        let mut download = Wire::to(&server);
        download.say(owner.sign(Route::Get, &name, &[]).head(0));
        assert_eq!(download.status(), Some(200));
        download
    });
    let unfinished = (0..48).map(|_| {
        let mut wire = Wire::begin(&server, &owner.sign(Route::Put, &name, &[]).head(PACK));
        assert!(wire.say(&upload.body[1..]));
        wire
    });
    let _open: Vec<_> = unread.chain(unfinished).collect();

    let read = owner.send(&server.url, &owner.sign(Route::Get, &name, &[])).unwrap().ok();
    assert!(read.body == upload.body);
}

#[test]
fn strangers_on_nearly_every_connection_stay_under_the_memory_cap() {
    let files = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files }).unwrap();
    let server = capped(&["--timeout", "5m"]);
    let (drop, padding) = (Route::FillDrop.public_path(&"a".repeat(64)), "y".repeat(16_000));
    let head =
        format!("PUT {drop} HTTP/1.1\r\nx: {padding}\r\ncontent-length: {LARGEST_REPLY}\r\n\r\n");
    let all_but_the_last_byte = vec![0; LARGEST_REPLY as usize - 1];

    let mut strangers: Vec<_> = (0..2000).map(|_| Wire::begin(&server, &head)).collect();
    assert!(strangers.iter_mut().all(|wire| wire.say(&all_but_the_last_byte)));
    get(&server.url, "/healthz").ok();
    assert!(strangers.iter_mut().all(|wire| wire.say([0]) && wire.status() == Some(404)));
}

#[test]
fn slow_clients_lose_their_places() {
    let server = capped(&["--timeout", "2s"]);
    let owner = Owner::admitted(&server.url, &server.invite());
    let (name, upload) = owner.new_pack(16 << 20);
    owner.send(&server.url, &upload).unwrap().ok();
    let used = || {
        let account = owner.sign(Route::Account, "", &[]);
        get_with(&server.url, &account.target, account.headers).json()["used"].as_u64().unwrap()
    };
    let before = used();

    let mut unread = Wire::to(&server);
    unread.say(owner.sign(Route::Get, &name, &[]).head(0));
    let silent: Vec<_> = (0..200).map(|_| Wire::to(&server)).collect();
    let mut head = Wire::to(&server);
    head.say("GET /healthz HTTP/1.1\r\nx: ");
    let mut stalled = Wire::begin(&server, &owner.new_pack(1 << 20).1.head(1 << 20));
    let mut dripping = Wire::begin(&server, &owner.new_pack(1 << 20).1.head(1 << 20));
    eventually("a byte now and then has stopped working", || {
        thread::sleep(Duration::from_millis(100));
        let _ = (head.say("y"), dripping.say("z"));
        server.log().matches("too_slow").count() == 2
    });
    assert_eq!((stalled.status(), dripping.status(), head.status()), (Some(408), Some(408), None));
    assert!(silent.into_iter().all(|wire| wire.rest() == 0));
    drop((head, stalled, dripping));

    eventually("only the question's own connection is open", || {
        get(&server.url, "/metrics").text().contains("tacita_connections 1\n")
    });
    assert!(unread.rest() < upload.body.len());
    assert_eq!(used(), before);
}

#[test]
fn floods_are_slowed_for_their_sender_alone() {
    let server = Server::with(&["--rate-limit", "1", "--trusted-proxy", "127.0.0.0/8"]);
    let [busy, quiet] = [(); 2].map(|()| Owner::admitted(&server.url, &server.invite()));
    let ask = |owner: &Owner, from: &str| {
        let mut request = owner.list_packs();
        request.headers.push(("x-forwarded-for", from.to_owned()));
        owner.send(&server.url, &request).unwrap().status
    };

    let answered = (0..).take_while(|_| ask(&busy, "192.0.2.1") == 200).take(500).count();
    assert!((30..500).contains(&answered), "{answered}");
    assert_eq!(ask(&quiet, "192.0.2.1"), 200);

    // What a client itself puts before the proxy's entry is not believed, and a /64 is one sender.
    let stranger = Owner::new(&server.url);
    let disguise = |number| format!("198.51.100.{number}, 2001:db8::{number}");
    let statuses: Vec<_> = (0..20).map(|number| ask(&stranger, &disguise(number))).collect();
    assert_eq!(statuses[..3], [401; 3]);
    assert!(statuses.contains(&429));
    assert_eq!(ask(&quiet, "2001:db8:1::1"), 200);

    // Keys cost nothing, so a login without an invitation counts as a false signature.
    let log_in = |_| stranger.send(&server.url, &stranger.login("none")).unwrap().status;
    let statuses: Vec<_> = (0..10).map(log_in).collect();
    assert!(statuses[0] == 403 && statuses.contains(&429), "{statuses:?}");
}

#[test]
fn a_sender_is_believed_only_from_a_trusted_proxy() {
    let server = Server::with(&["--rate-limit", "1", "--trusted-proxy", "192.0.2.1"]);
    let stranger = Owner::new(&server.url);
    let mut answers = (0..20).map(|number| {
        let mut request = stranger.list_packs();
        request.headers.push(("x-forwarded-for", format!("198.51.100.{number}")));
        stranger.send(&server.url, &request).unwrap()
    });
    assert_eq!(answers.find(|answer| answer.status == 429).unwrap().json()["code"], "too_many");
}
