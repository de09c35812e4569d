//! Embeddings at one byte a dimension.

/// The direction of an embedding.
#[derive(Clone, PartialEq)]
pub struct Vector {
    components: Box<[i8]>,
    inverse_length: f32,
}

impl Vector {
    /// Rounds an embedding, whose length does not matter.
    pub fn quantise(embedding: &[f32]) -> Self {
        let largest = embedding.iter().fold(f32::MIN_POSITIVE, |largest, x| largest.max(x.abs()));
        Self::new(embedding.iter().map(|x| (x / largest * 127.0).round() as i8).collect())
    }

    /// Reads what [`Vector::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self::new(bytes.iter().map(|byte| byte.cast_signed()).collect())
    }

    /// One signed byte for each dimension.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.components.iter().map(|component| component.cast_unsigned()).collect()
    }

    /// The cosine of the angle between two vectors, or zero if they differ in dimensions.
    pub fn similarity(&self, other: &Self) -> f32 {
        if self.components.len() != other.components.len() {
            return 0.0;
        }
        dot(&self.components, &other.components) as f32 * self.inverse_length * other.inverse_length
    }

    fn new(components: Box<[i8]>) -> Self {
        let inverse_length = (dot(&components, &components).max(1) as f32).sqrt().recip();
        Self { components, inverse_length }
    }
}

/// In blocks of a fixed length, which the compiler turns into vector instructions.
fn dot(left: &[i8], right: &[i8]) -> i32 {
    let sum = |left: &[i8], right: &[i8]| {
        let products = left.iter().zip(right).map(|(&a, &b)| i32::from(a) * i32::from(b));
        products.fold(0, i32::wrapping_add)
    };
    let ((left, left_rest), (right, right_rest)) =
        (left.as_chunks::<32>(), right.as_chunks::<32>());
    let blocks = left.iter().zip(right).map(|(left, right)| sum(left, right));
    blocks.fold(sum(left_rest, right_rest), i32::wrapping_add)
}
