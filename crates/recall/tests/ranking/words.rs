//! Scripts, spellings and forms of a word.

use tacita_recall::Document;
use unicode_normalization::UnicodeNormalization;

use crate::{Cards, assert_first};

const UNRELATED: [&str; 3] = ["Ravi is vegetarian", "周末去爬山", "The printer is on floor 3"];

#[track_caller]
fn assert_alone(queries: &[&str], card: &str) {
    let cards = Cards::together(&[UNRELATED[0], card, UNRELATED[1], UNRELATED[2]]);
    for query in queries {
        assert_eq!(cards.recall(query), [card], "{query:?}");
    }
}

#[test]
fn text_without_spaces_is_found_by_any_part() {
    assert_alone(
        &["cron", "CRON", "备份", "库", "数据库", "怎么备份？"],
        "每天早上用cron备份数据库",
    );
    assert_alone(
        &["会議", "東京", "zoom", "サーバー", "ｻｰﾊﾞｰ"],
        "東京の会議はZoomのサーバーで行います",
    );
    assert_alone(
        &["서울", "회의", "slack", &"서울".nfd().collect::<String>()],
        "서울에서 회의는 Slack으로 합니다",
    );
    assert_alone(&["ข้อมูล", "สำรอง", "rsync"], "สำรองข้อมูลด้วยrsyncทุกเช้า");
    assert_alone(&["ភ្នំពេញ"], "ខ្ញុំរស់នៅភ្នំពេញ");
    assert_alone(&["pg-01", "5432"], "数据库在pg-01上，端口5432");
}

#[test]
fn characters_in_order_beat_the_same_characters_apart() {
    assert_first("备份", "每天早上用cron备份数据库", &["准备一份报告", "份额已经准备好"]);
    assert_first("京都", "来週は京都へ行きます", &["東京の都市計画"]);
}

#[test]
fn case_accents_and_normal_forms_do_not_matter() {
    let spellings = [
        ("Besançon", "besancon"),
        ("Zoë", "ZOE"),
        ("Straße", "STRASSE"),
        ("Łódź", "lodz"),
        ("Tromsø", "tromso"),
        ("İstanbul", "ıstanbul"),
        ("Nguyễn", "nguyen"),
        ("Οδυσσεύς", "ΟΔΥΣΣΕΥΣ"),
        ("Ёлка", "елка"),
        ("שָׁלוֹם", "שלום"),
        ("مُحَمَّد", "محمد"),
        ("ＧＰＵ", "gpu"),
        ("ﬁrewall", "fire\u{AD}wall"),
        ("Noël’s", "noel"),
    ];
    for (marked, plain) in spellings {
        let forms = [
            marked.nfc().collect(),
            marked.nfd().collect(),
            marked.to_uppercase(),
            plain.to_owned(),
        ];
        for form in &forms {
            assert_alone(&forms.each_ref().map(String::as_str), &format!("Ask about {form}, soon"));
        }
    }
}

#[test]
fn vowel_signs_are_part_of_a_word() {
    let cards = Cards::together(&["मुझे दिल्ली पसंद है", "मुझे दाल पसंद है"]);
    assert_eq!(cards.recall("दाल"), ["मुझे दाल पसंद है"]);
}

#[test]
fn a_word_is_found_in_its_other_forms() {
    assert_alone(
        &["deploying", "buy", "child", "config", "standup"],
        "She deployed the configuration, bought the children's lunch and ran the stand-up",
    );
    assert_alone(&["сервер", "новая"], "Пароли лежат на новых серверах");
    assert_alone(&["🚀"], "Launch day 🚀");
    assert_first("postgres", "Postgres runs on port 5432", &["PostgreSQL is old"]);
    assert!(Cards::together(&["We won't go"]).recall("win").is_empty());
}

#[test]
fn function_words_find_nothing_unless_they_are_all_there_is() {
    let cards = Cards::together(&["Her favourite band is The Who", "The printer is on floor 3"]);
    assert!(cards.recall("where is the zebra?").is_empty());
    assert_eq!(cards.recall("the who"), ["Her favourite band is The Who"]);
    assert_first("plan a", "Plan A needs money", &["Plan B needs money"]);
}

#[test]
fn a_query_that_matches_nothing_finds_nothing() {
    let cards = Cards::together(&["None of the printers work", "Ann: why?", "Bob: no toner"]);
    for query in ["nonexistent", "zebra 2025", "", "?!", "\"*( - )", "猫"] {
        assert_eq!(cards.recall(query), [""; 0], "{query:?}");
    }
    assert!(Cards::default().recall("anything on 3 May").is_empty());
}

#[test]
fn a_title_or_tag_counts_for_more_than_the_text() {
    let mut cards = Cards::default();
    let card = |text, thread| Document { text, thread, ..Document::default() };
    cards.insert(Document { title: "Billing", ..card("Invoices leave monthly", 1) });
    cards.insert(Document { tags: &["billing".to_owned()], ..card("Refunds need approval", 2) });
    cards.insert(card("Lunch with billing staff", 3));
    assert_eq!(cards.recall("billing")[2..], ["Lunch with billing staff"]);
}
