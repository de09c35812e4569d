//! Cutting Markdown, text and HTML.

use serde_json::{Value, json};

use super::texts;
use crate::support::Sandbox;

fn cut(name: &str, document: &str) -> Vec<Value> {
    let sandbox = Sandbox::new();
    sandbox.import(name, document).ok();
    let saved_on_windows = format!("\u{feff}{}", document.replace('\n', "\r\n"));
    assert_eq!(sandbox.import(name, saved_on_windows).ok().json()["added"], 0);
    let cards = sandbox.cards(&["list"]);
    assert!(texts(&cards).iter().all(|text| text.chars().count() <= 1500));
    cards
}

fn sentence(number: usize) -> String {
    format!(
        "Dr. J. Ångström paid €1,2{number:02}.50 to St. Mary's on 14 Mar. 2024, e.g. for v2.{number}.1."
    )
}

#[test]
fn markdown_is_cut_along_its_headings_and_keeps_every_fact_exact() {
    let sentences: Vec<_> = (0..60).map(sentence).collect();
    let rows: Vec<_> = (0..90).map(|row| format!("| nas-{row:02} | 10.0.0.{row} |")).collect();
    let code: Vec<_> =
        (0..90).map(|line| format!("    retry({line}, wait=2.5)  # then <stop>")).collect();
    let items: Vec<_> =
        (1..50).map(|item| format!("{item}. Check valve {item}\n   - seal {item} holds")).collect();
    let twin = "The database listens on port 5432. ".repeat(7);
    let document = format!(
        "---\ntitle: Handbook\ntags: [Ops, Home Lab]\n---\n\n## Payments\n\n{}\n\n<script>track()</script>\n\n\
         ## Hosts\n\n| Host | Address |\n| --- | --- |\n{}\n\n## Script\n\n```python\n{}\n```\n\n## Steps\n\n{}\n\n\
         ## Staging\n\n{twin}\n\n## **Production**\n\n{twin}\n\n## Tea\n\nGreen.\n\n## Coffee\n\nBlack. {twin}\n\n\
         [wiki]: https://wiki.example/a_b\n",
        sentences.join(" "),
        rows.join("\n"),
        code.join("\n"),
        items.join("\n"),
    );
    let cards = cut("handbook.md", &document);
    let under = |heading: &str| -> Vec<String> {
        let title = format!("Handbook › {heading}");
        let cards: Vec<_> = cards.iter().filter(|card| card["title"] == title).cloned().collect();
        texts(&cards)
            .iter()
            .map(|text| text.strip_prefix(&title).unwrap().trim().to_owned())
            .collect()
    };

    assert_eq!(under("Payments").join(" "), sentences.join(" "));
    assert!(
        under("Payments")
            .iter()
            .all(|it| it.starts_with("Dr. J.") && (200..1200).contains(&it.chars().count()))
    );
    let inside = |heading, head: &str, foot: &str| {
        let parts = under(heading);
        assert!(parts.len() > 1, "{heading}");
        let bodies =
            parts.iter().map(|it| it.strip_prefix(head).unwrap().strip_suffix(foot).unwrap());
        bodies.collect::<Vec<_>>().join("\n")
    };
    assert_eq!(inside("Hosts", "| Host | Address |\n| --- | --- |\n", ""), rows.join("\n"));
    assert_eq!(inside("Script", "```python\n", "\n```"), code.join("\n"));
    assert_eq!(inside("Steps", "", "holds").replace(" \n", " holds\n") + "holds", items.join("\n"));
    assert_eq!(under("Staging"), under("Production"));
    assert_eq!(under("Staging"), [twin.trim()]);

    let small = format!(
        "Handbook › Tea\n\nGreen.\n\nHandbook › Coffee\n\nBlack. {}\n\n[wiki]: https://wiki.example/a_b",
        twin.trim()
    );
    assert_eq!(cards.last().unwrap()["text"], small);
    assert_eq!(
        (&cards[0]["tags"], &cards[0]["trust"]),
        (&json!(["ops", "home-lab"]), &json!("external"))
    );
    assert!(!texts(&cards).concat().contains("track()"));
}

#[test]
fn a_page_loses_its_scripts_and_navigation_and_keeps_its_structure() {
    let page = "<!DOCTYPE html><html><head><title>Lab</title><style>p{color:red}</style>\n\
        <script>if (a < b) document.write('<p>injected</p>')</script></head><body>\n\
        <nav><ul><li><a href='/'>Home</a></ul></nav><div class='top menu'><div>Log in</div>Sign up</div>\n\
        <a href='#top'>Skip</a><h1>Lab</h1><ul><li><a href='#a'>Contents</a></ul><!-- draft --><p>Zo&euml; paid &pound;5 &amp; left\n  for <b>Besan</b>çon.<p hidden>unseen</p>\n\
        <p>See <a href='https://wiki.example/nas'>the wiki</a>.</p>\n\
        <ol start=3><li>Stop<ul><li>gently</ul><li>Start</ol>\n\
        <table><caption>Hosts</caption><tr><th>Host<th>Port<tr><td><p>nas-01</p><td>22</table>\n\
        <pre><code>if a &lt; b:\n    go()</code></pre><footer>All rights reserved</footer></body></html>";
    let expected = "Lab\n\nZoë paid £5 & left for Besançon.\n\nSee the wiki (https://wiki.example/nas).\n\n\
        3. Stop\n  - gently\n4. Start\n\nHosts\n\n| Host | Port |\n| --- | --- |\n| nas-01 | 22 |\n\n\
        ```\nif a < b:\n    go()\n```";
    assert_eq!(texts(&cut("saved page", page)), [expected]);
}

#[test]
fn text_without_seams_is_cut_without_loss() {
    let chinese: String = (0..200).map(|day| format!("第{day}天早上备份数据库。")).collect();
    let run: String = (0..900).map(|number| format!("e\u{301}{number}")).collect();
    let records: Vec<_> =
        (0..120).map(|number| format!("Guest {number} arrives 3 May 2024")).collect();
    let document = format!("{chinese}\n\n{run}\n\n{}\n\n<b>kept</b>", records.join("\n"));
    let cards = texts(&cut("notes.txt", &document));
    let solid = |text: &str| text.split_whitespace().collect::<String>();
    assert_eq!(solid(&cards.concat()), solid(&document));
    assert!(cards[0].ends_with('。') && cards.iter().all(|card| !card.starts_with('\u{301}')));
    assert!(records.iter().all(|record| cards.iter().any(|card| card.contains(record))));
}

#[test]
fn dropping_an_element_takes_nothing_else_of_the_page() {
    let page = "<?xml version='1.0'?><html><h1>Cafe<a class=headerlink href=#top>#</a></h1>\
        <section id=menu><p>Soup is <del>5</del> 4 from 3<sup>rd</sup> May.</section>\
        <p hidden>unseen<p>Closed on Monday.<div><p style='VISIBILITY: hidden'>unseen</div>\
        <ul><li hidden>unseen<ul><li>unseen</ul><li>Tea<li hidden>unseen</ul><p>Cash only.";
    let expected =
        "Cafe\n\nSoup is ~~5~~ 4 from 3rd May.\n\nClosed on Monday.\n\n- Tea\n\nCash only.";
    assert_eq!(texts(&cut("saved page", page)), [expected]);
}

#[test]
fn a_table_that_lays_out_a_page_is_seen_through_and_one_of_data_stays_whole() {
    let page = "<table><tr><td><p>One.<p>Two.<table><tr><th>Host<th>Ports\
        <tr><td>nas-<b>01</b><td><table><tr><td>22<td>80</table><tr><td>nas-02<td>443</table></table>";
    let expected =
        "One.\n\nTwo.\n\n| Host | Ports |\n| --- | --- |\n| nas-01 | 22 80 |\n| nas-02 | 443 |";
    assert_eq!(texts(&cut("page.html", page)), [expected]);
}

#[test]
fn indented_text_is_cut_between_its_sentences() {
    let clause = |number| {
        format!(
            "    Clause {number} binds\n{}    and ends here.\n\n",
            "    each party to it\n".repeat(7)
        )
    };
    let cards = texts(&cut("terms.txt", &(0..30).map(clause).collect::<String>()));
    assert!(cards.len() > 2 && cards.iter().all(|card| card.ends_with("here.")), "{cards:#?}");
}
