//! What the ranking knows of English grammar. Text in other languages is matched without it.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::Token;

/// At most 128, so that a set of them is one number.
const FUNCTION_WORDS: &str = "\
    i me my we our us you your he him his she her it its they them their \
    a an the this that these those some any each both all other such \
    what which who whom whose when where why how many much \
    am is are was were be been being do does did doing done have has had having \
    can could might must shall should will would \
    about after as at before between by during for from in into of off on onto out over through to \
    under up with and because but if nor or so than then while \
    also ever just no not there here too very please";

/// Each verb or noun, then the forms of it that a stemmer cannot derive. Forms that are also common
/// words in their own right, such as "left" and "bit", are not listed.
const IRREGULAR: &str = "\
    become became,begin began begun,bend bent,bite bitten,blow blew blown,break broke broken,\
    bring brought,build built,burn burnt,buy bought,catch caught,child children,choose chose chosen,\
    come came,deal dealt,dig dug,draw drew drawn,dream dreamt,drink drank drunk,drive drove driven,\
    eat ate eaten,fall fell fallen,feed fed,feel felt,fight fought,find found,fly flew flown,\
    foot feet,forget forgot forgotten,forgive forgave forgiven,freeze froze frozen,get got gotten,\
    give gave given,go went gone goes,grow grew grown,hang hung,hear heard,hide hid hidden,\
    hold held,keep kept,know knew known,lead led,learn learnt,lend lent,lose lost,make made,man men,\
    mean meant,meet met,mouse mice,pay paid,person people,ride rode ridden,ring rang,run ran,\
    say said,see saw seen,seek sought,sell sold,send sent,shake shook shaken,shoot shot,show shown,\
    sing sang sung,sink sank sunk,sit sat,sleep slept,speak spoke spoken,spend spent,stand stood,\
    steal stole stolen,stick stuck,strike struck,swim swam swum,take took taken,teach taught,\
    tear tore torn,tell told,think thought,throw threw thrown,tooth teeth,understand understood,\
    wake woke woken,wear wore worn,win won,woman women,write wrote written";

/// A word that says little about a topic.
#[derive(Clone, Copy)]
pub(crate) struct FunctionWord(u8);

impl FunctionWord {
    pub(crate) fn of(token: Token<'_>) -> Option<Self> {
        static NUMBERS: LazyLock<HashMap<&str, u8>> =
            LazyLock::new(|| FUNCTION_WORDS.split(' ').zip(0..).collect());
        let Token::Word(word) = token else { return None };
        NUMBERS.get(word).copied().map(Self)
    }
}

/// A set of function words. Each card has one, which spares the longest lists of postings.
#[derive(Clone, Copy, Default)]
pub(crate) struct FunctionWords(u128);

impl FunctionWords {
    pub(crate) fn insert(&mut self, word: FunctionWord) {
        self.0 |= 1 << word.0;
    }

    /// How many words are in both sets.
    pub(crate) fn shared(self, other: Self) -> u32 {
        (self.0 & other.0).count_ones()
    }

    pub(crate) fn includes(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// "buy" for "bought", and any regular word unchanged.
pub(crate) fn base_form(word: &str) -> &str {
    static BASES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let entries = IRREGULAR.split(',').filter_map(|entry| entry.split_once(' '));
        entries.flat_map(|(base, forms)| forms.split(' ').map(move |form| (form, base))).collect()
    });
    BASES.get(word).copied().unwrap_or(word)
}

/// Whether a question wants a time for its answer.
pub(crate) fn asks_when(question: &str) -> bool {
    let words: Vec<&str> = question.split(|c: char| !c.is_alphanumeric()).collect();
    words.first() == Some(&"when")
        || words.windows(2).any(|pair| {
            matches!(
                pair,
                ["how", "long"]
                    | ["what" | "which", "time" | "date" | "day" | "week" | "month" | "year"]
            )
        })
}
