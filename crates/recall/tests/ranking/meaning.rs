//! Ranking with embeddings.

use tacita_recall::{Query, Vector};

use crate::{Cards, query};

#[test]
fn a_similar_card_is_found_without_a_shared_word_and_a_dissimilar_one_is_not() {
    let mut cards = Cards::together(&["Ravi is vegetarian", "The printer is broken", "Buy milk"]);
    cards.index.set_vector(0, &Vector::quantise(&[0.9, 0.1, 0.0]));
    cards.index.set_vector(1, &Vector::quantise(&[0.1, 0.9, 0.0]));
    let search = |cards: &Cards, text| {
        cards.index.search(&Query { vector: Some(&[1.0, 0.0, 0.0]), ..query(text) })
    };

    assert_eq!(cards.texts_of(search(&cards, "diet")), ["Ravi is vegetarian"]);
    assert!(cards.texts_of(search(&cards, "milk")).contains(&"Buy milk"));
    cards.index.remove(0);
    assert!(search(&cards, "diet").is_empty());
}

#[test]
fn a_byte_a_dimension_keeps_the_cosine() {
    let mut random = fastrand::Rng::with_seed(1);
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    for length in [100, 384] {
        let a: Vec<f32> = (0..length).map(|_| random.f32() - 0.5).collect();
        let b: Vec<f32> = a.iter().map(|x| x + random.f32() - 0.5).collect();
        let cosine = dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt();
        let stored = Vector::from_bytes(&Vector::quantise(&a).to_bytes());
        assert!((stored.similarity(&Vector::quantise(&b)) - cosine).abs() < 0.003);
    }
    assert_eq!(Vector::quantise(&[0.0; 4]).similarity(&Vector::quantise(&[1.0; 4])), 0.0);
}

#[test]
fn a_topic_leaves_out_the_name_that_many_cards_start_with() {
    let mut texts = vec!["Ravi likes something"; 6];
    texts.push("Ann likes tea");
    let cards = Cards::together(&texts);
    assert_eq!(*cards.index.topic("What is Ravi's gift for Ann?"), "What is gift for Ann?");
    assert_eq!(*cards.index.topic("Ravi"), "Ravi");
}
