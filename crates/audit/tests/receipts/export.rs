use std::io;

use tacita_audit::{AuditError, Summary, verify_export};
use tacita_store::Class;

use crate::Device;

#[test]
fn an_export_verifies_against_its_owner_alone() {
    let (ours, theirs) = (Device::with_entries(3), Device::with_entries(0));
    for (device, entries) in [(&ours, 3), (&theirs, 0)] {
        let summary = verify_export(device.export().as_bytes(), &device.owner).unwrap();
        assert_eq!(summary, Summary { entries, owner: device.owner });
    }
    let error = verify_export(ours.export().as_bytes(), &theirs.owner).unwrap_err();
    assert!(matches!(error, AuditError::Altered { line: 4, .. }), "{error}");
}

#[test]
fn how_it_was_saved_makes_no_difference() {
    let device = Device::with_entries(3);
    let export = device.export();
    let marked = format!("\u{feff}{}", export.replace('\n', "\r\n"));
    for saved in [
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        format!("\n{}", export.replace('\n', "\n \n")).into_bytes(),
        export.trim_end().into(),
    ] {
        assert_eq!(verify_export(saved.as_slice(), &device.owner).unwrap().entries, 3);
    }
}

#[test]
fn tampering_is_named_by_its_line() {
    let (device, stranger) = (Device::with_entries(3), Device::with_entries(4));
    let (export, foreign) = (device.export(), stranger.export());
    let [a, b, c, end] = export.lines().collect::<Vec<_>>()[..] else { panic!() };
    let foreign: Vec<_> = foreign.lines().collect();
    let cases: [(&[&str], u64); _] = [
        (&[a, &b.replace("terminal", "browser"), c, end], 2),
        (&[&a.replace("\"index\"", "\"approved\":true,\"index\""), b, c, end], 1),
        (&[a, &b.replace("\"salt\"", "\"receipt\":{},\"salt\""), c, end], 2),
        (&[a, b, c, &end.replace("\"chain\"", "\"note\":1,\"chain\"")], 4),
        (&[a, b, c, &end.replace("\"chain\"", "\"format\":1,\"chain\"")], 4),
        (&[b, c, end], 1),
        (&[a, c, end], 2),
        (&[a, &c.replace("\"index\":2", "\"index\":1"), end], 3),
        (&[a, b, end], 3),
        (&[end], 1),
        (&[b, a, c, end], 1),
        (&[a, foreign[1], c, end], 4),
        (&[a, b, b, c, end], 3),
        (&[a, b, c, foreign[3], end], 5),
        (&["a note", a, b, c, end], 1),
        (&[a, b, c], 3),
        (&[&a[..40]], 1),
        (&[a, b, c, &end[..end.len() - 1]], 4),
        (&[a, b, c, end, c], 5),
        (&[a, b, c, end, end], 5),
    ];
    for (number, (lines, expected)) in cases.into_iter().enumerate() {
        let error = verify_export(lines.join("\n").as_bytes(), &device.owner).unwrap_err();
        assert_eq!(error.class(), Class::Damaged, "case {number}");
        assert!(error.to_string().contains(&format!("line {expected}:")), "case {number}: {error}");
    }
}

#[test]
fn no_flipped_bit_passes() {
    let device = Device::with_entries(2);
    let export = device.export().into_bytes();
    let entries_and_origin =
        export.len() - export.rsplit(|&byte| byte == b'\n').nth(1).unwrap().len() + 40;
    let mut rng = fastrand::Rng::with_seed(4);
    for round in 0..200 {
        let index = rng.usize(..if round % 4 == 0 { export.len() - 1 } else { entries_and_origin });
        let mut flipped = export.clone();
        flipped[index] ^= 1 << rng.u8(..8);
        let outcome = verify_export(flipped.as_slice(), &device.owner);
        assert_eq!(outcome.map_err(|error| error.class()), Err(Class::Damaged), "byte {index}");
    }
}

#[test]
fn other_files_are_no_export_and_a_newer_one_is_named() {
    let owner = Device::with_entries(0).owner;
    for file in [&b""[..], b"\n\n", b"# Notes\n", b"{\"index\": 0}\n", b"\x7fELF\xff\0"] {
        assert_eq!(verify_export(file, &owner).unwrap_err().class(), Class::Invalid);
    }
    assert_eq!(verify_export(io::repeat(b'x'), &owner).unwrap_err().class(), Class::Invalid);
    let error = verify_export(&br#"{"format":2,"index":0,"new":[]}"#[..], &owner).unwrap_err();
    assert!(error.to_string().contains("format version 2"), "{error}");
}

#[test]
fn a_destination_without_room_is_reported() {
    let error = Device::with_entries(1).audit.export(&mut [0; 100].as_mut_slice()).unwrap_err();
    assert!(matches!(error, AuditError::Write(_)), "{error}");
}
