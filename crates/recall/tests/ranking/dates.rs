//! Dates in queries and in cards.

use crate::Cards;

fn deploys() -> Cards {
    Cards::dated(&[
        ("2024-03-25", "Deployed the shop"),
        ("2024-11-02", "Deployed the blog"),
        ("2025-05-07", "Deployed the wiki"),
        ("2025-06-09", "Deployed the mail"),
        ("2025-06-17", "Deployed the chat"),
        ("2025-06-18", "Deployed the forum"),
    ])
}

#[test]
fn a_date_in_any_spelling_favours_its_cards() {
    let spellings = [
        "25 March 2024",
        "March 25, 2024",
        "the 25th of March",
        "Mar. 25th",
        "25-Mar-2024",
        "2024-03-25",
        "2024/3/25",
        "2024-03-25T09:00",
        "25.03.2024",
        "25/03/2024",
        "3/25/2024",
        "2024-03",
        "March 2024",
        "in march",
        "25. März 2024",
        "25 de marzo de 2024",
        "2024年3月25日",
        "3月",
        "2024년 3월 25일",
    ];
    for date in spellings {
        assert_eq!(deploys().recall(&format!("deployed {date}"))[0], "Deployed the shop", "{date}");
    }
}

#[test]
fn a_relative_date_counts_from_now() {
    let cases = [
        ("yesterday", "chat"),
        ("on Tuesday", "chat"),
        ("last week", "mail"),
        ("9 days ago", "mail"),
        ("last month", "wiki"),
        ("seven months ago", "blog"),
        ("last year", "blog"),
        ("in May", "wiki"),
    ];
    for (date, what) in cases {
        assert_eq!(
            deploys().recall(&format!("what was deployed {date}?"))[0],
            format!("Deployed the {what}"),
            "{date}"
        );
    }
}

#[test]
fn a_card_written_soon_after_a_date_may_be_about_it() {
    assert_eq!(deploys().recall("what happened on 30 October 2024?"), ["Deployed the blog"]);
    assert!(deploys().recall("what happened on 9 November 2024?").is_empty());
}

#[test]
fn a_card_is_found_by_the_date_that_it_speaks_of() {
    let cards = Cards::dated(&[
        ("2025-01-10", "The audit is on 2025-04-03"),
        ("2025-01-20", "The party is next month"),
        ("2025-01-30", "The lease ends 14.09.2026"),
    ]);
    assert_eq!(cards.recall("April 3rd"), ["The audit is on 2025-04-03"]);
    assert_eq!(cards.recall("in February"), ["The party is next month"]);
    assert_eq!(cards.recall("September 2026"), ["The lease ends 14.09.2026"]);
}

#[test]
fn what_only_looks_like_a_date_is_none() {
    for query in ["we may march on", "port 2024", "node-07 may fail", "30 February 2024", "3.25.2"]
    {
        assert_eq!(deploys().recall(query), [""; 0], "{query}");
    }
}
