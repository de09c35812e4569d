//! From a newcomer's words to the manual's.

use tacita_recall::{Stem, stems};

/// The manual's word for something counts a little less than the word that was typed.
const TRANSLATED: f32 = 0.95;
/// What each of two words adds by standing beside the other, as in the question.
const ADJACENT: f32 = 0.2;
/// Lines of `everyday, words = the manual's terms`.
const EVERYDAY: &str = include_str!("everyday.txt");
/// How people ask, beyond what recall takes for function words.
const ASKING: &str = "tacita want need like possible way thing something someone somebody anything \
    really actually please tell explain get make use say let happen without still even if able";
/// The ends of verbs that may stand behind the object, as in "get my files back".
const PARTICLES: [&str; 5] = ["back", "down", "off", "out", "up"];
/// In words.
const LONGEST_OBJECT: usize = 3;

/// One thing that a question speaks of. A card matches it by the best of its terms.
pub(crate) struct Idea(pub(crate) Vec<(String, f32)>);

pub(crate) struct Vocabulary {
    /// The stems of a phrase, and those of what the manual calls it.
    phrases: Vec<(Vec<String>, Vec<String>)>,
    asking: Vec<String>,
}

impl Vocabulary {
    pub(crate) fn everyday() -> Self {
        let lines = EVERYDAY.lines().filter_map(|line| line.split_once(" = "));
        let phrases = lines.flat_map(|(everyday, terms)| {
            everyday.split(',').map(|phrase| (all_stems(phrase), all_stems(terms)))
        });
        Self { phrases: phrases.collect(), asking: all_stems(ASKING) }
    }

    pub(crate) fn ideas_in(&self, question: &str) -> Vec<Idea> {
        let words = stems(question);
        let all: Vec<_> = words.iter().map(|word| word.text.clone()).collect();
        let mut ideas = Vec::new();
        for (at, word) in words.iter().enumerate() {
            let is_telling = !word.is_function_word && !self.asking.contains(&word.text);
            let is_new = !all[..at].contains(&word.text);
            let mut terms =
                Vec::from_iter((is_telling && is_new).then(|| (word.text.clone(), 1.0)));
            for (_, meant) in self.phrases.iter().filter(|(it, _)| opens(&all[at..], it)) {
                terms.extend(meant.iter().map(|term| (term.clone(), TRANSLATED)));
            }
            ideas.extend((!terms.is_empty()).then_some(Idea(terms)));
        }
        // "What is Tacita?" has no other words.
        if ideas.is_empty() && !words.is_empty() {
            ideas.push(Idea(all_stems("tacita readme").into_iter().map(|it| (it, 1.0)).collect()));
        }
        ideas.extend(pairs(&words).map(|pair| Idea(vec![pair])));
        ideas
    }
}

/// Whether `words` begin with `phrase`.
fn opens(words: &[String], phrase: &[String]) -> bool {
    match (words, phrase) {
        ([first, rest @ ..], [verb, particle]) if PARTICLES.contains(&particle.as_str()) => {
            first == verb && rest.iter().take(LONGEST_OBJECT + 1).any(|word| word == particle)
        }
        _ => words.starts_with(phrase),
    }
}

/// Each two neighbouring words as one term, with its worth. Two function words make none.
pub(crate) fn pairs(words: &[Stem]) -> impl Iterator<Item = (String, f32)> {
    words.windows(2).filter_map(|pair| {
        let telling = pair.iter().filter(|word| !word.is_function_word).count();
        let term = || format!("{} {}", pair[0].text, pair[1].text);
        (telling > 0).then(|| (term(), ADJACENT * telling as f32))
    })
}

fn all_stems(text: &str) -> Vec<String> {
    stems(text).into_iter().map(|stem| stem.text).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_may_stand_between_a_verb_and_its_particle() {
        let (vocabulary, restore) = (Vocabulary::everyday(), all_stems("restore").remove(0));
        let means_restore = |question| {
            let ideas = vocabulary.ideas_in(question);
            ideas.iter().flat_map(|idea| &idea.0).any(|(term, _)| *term == restore)
        };
        assert!(means_restore("get back my files"));
        assert!(means_restore("get my old files back"));
        assert!(!means_restore("get a list of what I back up"));
    }
}
