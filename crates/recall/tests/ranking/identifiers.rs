//! Names of machines, versions and paths.

use crate::{Cards, assert_first};

#[test]
fn a_whole_identifier_ranks_above_its_parts() {
    let hosts =
        ["nas-01 holds the photos", "We rebooted the nas, 02 May", "nas nas 02 02", "Buy milk"];
    assert_first("nas-02", "The backups go to nas-02", &hosts);
    assert_first("Is NAS‑02 full?", "The backups go to nas-02.", &hosts);
    assert_first("nas-02", "Mount /mnt/nas-02/backups first", &hosts);
    assert_first(
        "1.2.3",
        "We run v1.2.3",
        &["3.2.1 is next", "1.2.30 broke it", "1.2.3.4 is the router", "12.3 it is"],
    );
    assert_first("v1.2", "Python 1.2 is ancient", &["1.2.3 is out", "2.1 too"]);
    assert_first(
        "/etc/nginx/nginx.conf",
        "Edit /etc/nginx/nginx.conf",
        &["nginx conf is in etc, for nginx", "/etc/nginx/sites.conf"],
    );
    assert_first(
        "max_retries",
        "Set MAX_RETRIES to 5",
        &["The max of retries", "retries_max is gone"],
    );
    assert_first(
        "ann@example.org",
        "Write to ann@example.org",
        &["bob@example.org knows Ann", "ann@example.com"],
    );
    assert_first(
        "10.0.0.12",
        "The NAS is 10.0.0.12",
        &["10.0.12.0 is free", "10.0.0.1 is the router, 12 ports"],
    );
    assert_first("c++", "The engine is in C++", &["The driver is in C", "C# is for tools"]);
}

#[test]
fn a_whole_identifier_wins_in_a_long_card_too() {
    let long = format!("{}and the backups go to nas-02", "many other words come first ".repeat(40));
    assert_first("nas-02", &long, &["nas, 02", "nas-01", "02 nas"]);
}

#[test]
fn an_identifier_is_found_by_its_parts() {
    let cards = Cards::together(&["Edit /etc/nginx/nginx.conf on nas-02", "Buy milk"]);
    for query in ["nginx", "nginx.conf", "nas", "nas02", "nas_02"] {
        assert_eq!(cards.recall(query).len(), 1, "{query}");
    }
}

#[test]
fn no_character_is_syntax() {
    for query in ["-nas", "\"nas", "nas*", "NOT nas", "title:nas", "(nas OR", "nas^2"] {
        assert_first(query, "The nas is full", &["Buy milk"]);
    }
}

#[test]
fn a_number_or_name_is_found_in_its_other_spellings() {
    assert_first("1200", "Rent is $1,200", &["Room 1, 200 seats", "1,2000"]);
    assert_first("1,200,000", "It sold for 1200000", &["Rent is 1,200"]);
    assert_first("42", "الغرفة ٤٢", &["Room 24"]);
    assert_first("obrien", "O’Brien has the boat", &["Brian has the car"]);
}
