//! What comes back from a server that repeats the value.

use std::io::Write;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};

use super::rig::*;

fn compress(coding: &str, text: &[u8]) -> Vec<u8> {
    let mut output = Vec::new();
    match coding {
        "gzip" => GzEncoder::new(&mut output, Compression::fast()).write_all(text).unwrap(),
        "deflate" => ZlibEncoder::new(&mut output, Compression::fast()).write_all(text).unwrap(),
        "zstd" => zstd::stream::copy_encode(text, &mut output, 1).unwrap(),
        // One uncompressed meta-block, and the empty last one (RFC 7932, 9.2).
        "br" => {
            output =
                [&((text.len() as u32 - 1) << 4 | 1 << 20).to_le_bytes()[..3], text, &[3]].concat()
        }
        _ => output = text.to_vec(),
    }
    output
}

/// What a client gets from a bound server that answers so, given the value.
fn fetch(headers: &str, answer: impl Fn(&str) -> Vec<u8> + Send + 'static) -> (Reply, Rig, String) {
    let (rig, server) = (Rig::new(), Mock::answering(move |head| answer(bearer(head))));
    let value = rig.bind(&server.host);
    (rig.get(&server.url("/"), &format!("{BEARER}{headers}")), rig, value)
}

#[test]
fn the_status_line_headers_and_trailers_are_scrubbed() {
    let (reply, _, value) = fetch("TE: trailers\r\n", |value| {
        let head = format!(
            "HTTP/1.1 401 {value}\r\nX-Key: {value}\r\nX-{value}: 1\r\nTrailer: X-Late\r\nTransfer-Encoding: chunked\r\n\r\n"
        );
        format!("{head}2;{value}\r\nno\r\n0\r\nX-Late: {value}\r\n\r\n").into_bytes()
    });
    assert!(!format!("{reply:?}").to_lowercase().contains(&value.to_lowercase()), "{reply:?}");
    let reply = reply.is(401);
    assert_eq!(
        (header(&reply.head, "x-key"), header(&reply.trailers.unwrap(), "x-late")),
        (KEY, KEY)
    );
}

#[test]
fn a_body_is_scrubbed_in_any_coding_and_any_chunks() {
    for coding in ["identity", "gzip", "deflate", "zstd", "br"] {
        let body = move |value: &str| compress(coding, format!("<{value}>").as_bytes());
        let named = move || format!("Content-Encoding: {coding}\r\n");
        let (whole, ..) = fetch("", move |value| response("200 OK", &named(), body(value)));
        let (bytewise, ..) = fetch("", move |value| {
            [chunked_head(&named()), body(value).chunks(1).flat_map(chunk).collect(), chunk("")]
                .concat()
        });
        assert_eq!(header(&whole.head, "content-length"), (KEY.len() + 2).to_string(), "{coding}");
        assert!(bytewise.trailers.is_some(), "{coding}: {bytewise:?}");
        for reply in [whole, bytewise] {
            assert_eq!(
                (reply.body.as_str(), header(&reply.head, "content-encoding")),
                (format!("<{KEY}>").as_str(), ""),
                "{coding}"
            );
        }
    }
}

#[test]
fn a_body_that_cannot_be_read_is_withheld() {
    for named in [
        "Content-Encoding: compress",
        "Content-Encoding: gzip, gzip",
        "Content-Encoding: gzip",
        "Content-Encoding: zstd",
    ] {
        let (reply, rig, _) =
            fetch("", move |value| response("200 OK", &format!("{named}\r\n"), value));
        reply.is(502).names("unreadable_response");
        assert_eq!(rig.rules(), ["used", "unreadable_response"]);
    }
    let layered = |value: &str| {
        let head = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip, chunked\r\n\r\n".to_vec();
        [head, chunk(compress("gzip", value.as_bytes())), chunk("")].concat()
    };
    fetch("", layered).0.is(502).names("unreadable_response");
}

#[test]
fn a_body_that_breaks_off_does_not_give_up_half_a_value() {
    let (reply, _, value) = fetch("", |value| [chunked_head(""), chunk(&value[..12])].concat());
    assert!(reply.trailers.is_none() && !format!("{reply:?}").contains(&value[..12]), "{reply:?}");
}

#[test]
fn a_compression_bomb_is_cut_off() {
    let bomb = |_: &str| {
        response(
            "200 OK",
            "Content-Encoding: zstd\r\n",
            compress("zstd", &vec![0; 1 << 20]).repeat(1000),
        )
    };
    let (reply, rig, _) = fetch("", bomb);
    assert!(reply.trailers.is_none() && reply.body.len() < 32 << 20);
    assert_eq!(rig.rules(), ["used", "compression_bomb"]);
}

#[test]
fn a_redirect_goes_to_the_client_with_a_placeholder() {
    let target = Mock::echo();
    let url = target.url("/?key=");
    let expected = format!("{url}{KEY}");
    let (reply, ..) =
        fetch("", move |value| response("307 There", &format!("Location: {url}{value}\r\n"), ""));
    assert_eq!(
        (header(&reply.is(307).head, "location"), target.seen().as_str()),
        (expected.as_str(), "")
    );
}

#[test]
fn a_response_with_no_body_keeps_its_length() {
    let (rig, server) = (
        Rig::new(),
        Mock::answering(|_| b"HTTP/1.1 200 OK\r\nContent-Length: 77\r\n\r\n".to_vec()),
    );
    rig.bind(&server.host);
    let reply =
        Reply::read(rig.send(&request(&server.url("/"), "").replacen("GET", "HEAD", 1))).is(200);
    assert_eq!((header(&reply.head, "content-length"), reply.body.as_str()), ("77", ""));
}

#[test]
fn a_range_is_served_unless_it_touches_a_value() {
    let (rig, value) = (Rig::new(), letters(40));
    let file = format!("{} {value} {}", letters(19_999), letters(19_999));
    let (served, size) = (file.clone(), file.len());
    let server = Mock::answering(move |head| {
        let (first, last) = match header(head, "range")
            .trim_start_matches("bytes=")
            .split_once('-')
            .unwrap_or(("20000", "20007"))
        {
            ("", count) => (size.saturating_sub(count.parse().unwrap()), size - 1),
            (first, last) => (first.parse().unwrap(), last.parse().unwrap_or(size).min(size - 1)),
        };
        response(
            "206 Partial",
            &format!("Content-Range: bytes {first}-{last}/{size}\r\n"),
            &served[first..=last],
        )
    });
    rig.store("KEY", &value, terms(&server.host));
    let get = |range: &str| rig.get(&server.url("/"), &format!("Range: bytes={range}\r\n"));

    for (range, part) in [
        ("0-9", 0..10),
        ("19000-19999", 19_000..20_000),
        ("20040-", 20_040..size),
        ("-5", size - 5..size),
    ] {
        let reply = get(range).is(206);
        assert_eq!(
            header(&reply.head, "content-range"),
            format!("bytes {}-{}/{size}", part.start, part.end - 1)
        );
        assert_eq!(reply.body, file[part]);
    }
    get(&format!("{size}-")).is(416);
    for range in ["20000-20000", "19990-20007", "20039-", "0-1,5-6", "9-2"] {
        get(range).is(403).names("range");
    }
    rig.get(&server.url("/unasked"), "").is(403).names("range");
}
