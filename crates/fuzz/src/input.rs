//! Reads a fuzzer's bytes as choices. Past their end, every choice is the first.

pub(crate) struct Input<'a>(pub(crate) &'a [u8]);

impl<'a> Input<'a> {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    /// A number under `bound`, from one byte if that is enough, or else two.
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        let high = if bound > 256 { self.byte() } else { 0 };
        usize::from(u16::from_be_bytes([high, self.byte()])) % bound
    }

    pub(crate) fn pick<'b, T>(&mut self, choices: &'b [T]) -> &'b T {
        &choices[self.below(choices.len())]
    }

    pub(crate) fn take(&mut self, count: usize) -> &'a [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(count.min(self.0.len()));
        taken
    }

    /// As many bytes as the next one says.
    pub(crate) fn field(&mut self) -> &'a [u8] {
        let length = self.byte();
        self.take(length.into())
    }

    /// `original` after the edits that the rest of the input describes.
    pub(crate) fn edit(&mut self, original: &[u8]) -> Vec<u8> {
        let mut bytes = original.to_vec();
        while !self.is_empty() {
            let (how, distance) = (self.byte(), self.below(1 << 16) % (bytes.len() + 1));
            let at = if how & 4 == 0 { distance } else { bytes.len() - distance };
            let (removed, inserted) = match how & 3 {
                0 => {
                    let field = self.field();
                    (field.len(), field)
                }
                1 => (self.byte().into(), self.field()),
                2 => (0, self.field()),
                _ => (bytes.len(), &[][..]),
            };
            bytes.splice(at..bytes.len().min(at + removed), inserted.iter().copied());
        }
        bytes
    }
}

/// What [`Input::field`] reads as `bytes`.
pub(crate) fn field(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let bytes = bytes.as_ref();
    [&[u8::try_from(bytes.len()).expect("a seed's field is short")], bytes].concat()
}
