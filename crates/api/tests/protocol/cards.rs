//! Links to cards.

use tacita_api::cards::{Card, LARGEST, Link, LinkError};

const NOW: i64 = 1_800_000_000;

fn card(text: String) -> Card {
    Card { text, title: String::new(), tags: vec!["team".to_owned()] }
}

#[test]
fn a_link_survives_any_folder_and_any_wrapping_and_no_cut() {
    let mut random = fastrand::Rng::with_seed(7);
    let letters = ['a', 'é', ' ', '#', '%', '/', '?', '<', '\n', '語'];
    for _ in 0..200 {
        let folder: String =
            (0..random.usize(..20)).filter_map(|_| random.choice(letters)).collect();
        let link = Link::new(&format!("/{folder}x")).unwrap();
        let text = link.expose();
        let (start, end) = text.split_at(random.usize(..text.len()));
        let parsed =
            Link::parse(&format!("See https://example.com, (\"{start}\r\n {end}\").")).unwrap();
        assert_eq!((&parsed.address, parsed.drop_id()), (&link.address, link.drop_id()));
        assert_eq!(Link::parse(start).err(), Some(LinkError::Malformed));
    }
}

#[test]
fn only_its_own_link_opens_a_drop_whose_size_hides_short_texts() {
    let [link, other] = [(); 2].map(|()| Link::new("https://example.com").unwrap());
    let seal = |length| link.seal(vec![card("a".repeat(length))], NOW);
    let sealed = seal(9).unwrap();
    assert!(link.open(&sealed, NOW).unwrap() == [card("a".repeat(9))]);
    assert_eq!(other.open(&sealed, NOW).err(), Some(LinkError::Altered));
    assert_eq!(seal(1_500).unwrap().len(), sealed.len());
    assert_eq!(seal(LARGEST).err(), Some(LinkError::TooLarge));
}
