//! From text to the numbered word pieces that the model reads.

use rten_text::models::{Model as _, WordPiece, WordPieceOptions};
use rten_text::normalizers::{self, BertOptions, Normalizer};
use rten_text::pre_tokenizers::{self, PreTokenizer};

use crate::EmbedError;

/// The lines of `[CLS]` and `[SEP]` in the vocabulary, from zero.
const START: i32 = 101;
const END: i32 = 102;
/// The model's authors cut its input here.
const MOST_PIECES: usize = 256;

/// The parts of `rten_text::Tokenizer`, which itself cannot be shared between threads.
pub(crate) struct Pieces {
    normaliser: normalizers::Bert,
    vocabulary: WordPiece,
}

impl Pieces {
    pub(crate) fn new(vocabulary: &[u8]) -> Result<Self, EmbedError> {
        let lines = str::from_utf8(vocabulary).map_err(EmbedError::runtime)?.lines();
        let numbers = lines.map(str::to_owned).zip(0..).collect();
        Ok(Self {
            normaliser: normalizers::Bert::new(BertOptions {
                lowercase: true,
                strip_accents: true,
            }),
            vocabulary: WordPiece::from_vocab(numbers, WordPieceOptions::default()),
        })
    }

    pub(crate) fn of(&self, text: &str) -> Result<Vec<i32>, EmbedError> {
        let (text, _) = self.normaliser.normalize(text).map_err(EmbedError::runtime)?;
        let mut pieces = vec![START];
        for word in pre_tokenizers::Bert::new().pre_tokenize(&text).map_err(EmbedError::runtime)? {
            let mut push = |_, piece: u32| pieces.push(piece.cast_signed());
            self.vocabulary.encode_with_offsets(word, &mut push).map_err(EmbedError::runtime)?;
        }
        pieces.truncate(MOST_PIECES - 1);
        pieces.push(END);
        Ok(pieces)
    }
}
