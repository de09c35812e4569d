//! The model's output, beside that of another runtime.

use std::path::Path;

use tacita_embed::{DIMENSIONS, Model};

/// Each text with the first components that ONNX Runtime and Hugging Face's tokenizer give for it, from
/// the weights in 32 bits.
const REFERENCE: [(&str, [f32; 4]); 3] = [
    ("Ravi is vegetarian.", [-0.053, 0.006, -0.029, 0.096]),
    ("What does he eat?", [0.028, 0.065, -0.016, 0.087]),
    ("Zoë's backup of nas-02 runs at 03:00!", [-0.033, -0.054, 0.047, -0.048]),
];

#[test]
#[ignore = "needs the embedding model"]
fn embeddings_agree_with_onnx_runtime() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/tools/minilm");
    let model = Model::load(&folder).unwrap();
    let embeddings = model.embed_all(&REFERENCE.map(|(text, _)| text)).unwrap();
    for (embedding, (text, expected)) in embeddings.iter().zip(REFERENCE) {
        assert_eq!(embedding.len(), DIMENSIONS);
        let is_close =
            embedding.iter().zip(expected).all(|(ours, theirs)| (ours - theirs).abs() < 0.02);
        assert!(is_close, "{text}: {:?}", &embedding[..4]);
    }
    assert_eq!(model.embed("每天早上备份").unwrap(), [0.0; DIMENSIONS]);
}
