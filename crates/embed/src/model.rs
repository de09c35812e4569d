//! Running the model.

use std::panic::resume_unwind;
use std::path::Path;
use std::thread;

use rten::{ModelOptions, ValueView, op_registry};

use crate::EmbedError;
use crate::files::{VOCABULARY, WEIGHTS};
use crate::pieces::Pieces;

/// The length of an embedding.
pub const DIMENSIONS: usize = 384;

/// The model in memory.
pub struct Model {
    pieces: Pieces,
    network: rten::Model,
}

impl Model {
    /// Reads the model's [`FILES`](crate::FILES) from a folder, and checks them.
    pub fn load(folder: &Path) -> Result<Self, EmbedError> {
        // Only these are linked into the program.
        let operators = op_registry!(
            Add,
            Cast,
            Concat,
            DequantizeLinear,
            Div,
            DynamicQuantizeLinear,
            Erf,
            Gather,
            MatMul,
            MatMulInteger,
            Mul,
            Pow,
            ReduceMean,
            Reshape,
            Shape,
            Slice,
            Softmax,
            Sqrt,
            Sub,
            Transpose,
            Unsqueeze
        );
        let pieces = Pieces::new(&VOCABULARY.read_in(folder)?)?;
        let network =
            ModelOptions::with_ops(operators).prepack_weights(true).load(WEIGHTS.read_in(folder)?);
        Ok(Self { pieces, network: network.map_err(EmbedError::runtime)? })
    }

    /// A text's embedding, of length 1.
    ///
    /// The model knows English. To it, all texts in another script look alike, so they get zeros,
    /// which are like nothing.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>, EmbedError> {
        let mut sum = vec![0.0; DIMENSIONS];
        if !is_mostly_latin(text) {
            return Ok(sum);
        }
        for state in self.states(&self.pieces.of(text)?)?.chunks(DIMENSIONS) {
            sum.iter_mut().zip(state).for_each(|(sum, component)| *sum += component);
        }
        let length = sum.iter().map(|component| component * component).sum::<f32>().sqrt();
        Ok(sum.into_iter().map(|component| component / length).collect())
    }

    /// [`Model::embed`] for each text, on all cores.
    pub fn embed_all(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Vec<Vec<f32>>, EmbedError> {
        let embed_each = |texts: &[_]| -> Vec<_> {
            texts.iter().map(|text| self.embed(AsRef::<str>::as_ref(text))).collect()
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let mut shares = texts.chunks(texts.len().div_ceil(cores).max(1));
        let own = shares.next().unwrap_or_default();
        thread::scope(|scope| {
            let workers: Vec<_> = shares.map(|share| scope.spawn(|| embed_each(share))).collect();
            let theirs = workers
                .into_iter()
                .flat_map(|worker| worker.join().unwrap_or_else(|panic| resume_unwind(panic)));
            embed_each(own).into_iter().chain(theirs).collect()
        })
    }

    /// The last layer's state for each piece. Texts are not batched: the network scales its numbers to
    /// its whole input, so one text would change another's embedding.
    fn states(&self, pieces: &[i32]) -> Result<Vec<f32>, EmbedError> {
        let node = |name| self.network.node_id(name).map_err(EmbedError::runtime);
        let (ones, zeros) = (vec![1; pieces.len()], vec![0; pieces.len()]);
        let mut inputs = Vec::new();
        for (name, row) in
            [("input_ids", pieces), ("attention_mask", &ones), ("token_type_ids", &zeros)]
        {
            let row = ValueView::from_shape([1, row.len()], row).map_err(EmbedError::runtime)?;
            inputs.push((node(name)?, row.into()));
        }
        let [states] = self
            .network
            .run_n(inputs, [node("last_hidden_state")?], None)
            .map_err(EmbedError::runtime)?;
        Ok(states.into_shape_vec::<f32, 3>().map_err(EmbedError::runtime)?.1)
    }
}

fn is_mostly_latin(text: &str) -> bool {
    let letters = text.chars().filter(|c| c.is_alphabetic());
    letters.map(|c| if c < '\u{250}' { 1 } else { -1 }).sum::<i64>() > 0
}
