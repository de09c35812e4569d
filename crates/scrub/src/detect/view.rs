//! The input as plain text: without colour codes, and with UTF-16 narrowed to its ASCII.

use zeroize::Zeroizing;

/// The longest terminal code that is recognised.
const LONGEST_CODE: usize = 48;
/// The most bytes that may vanish in a row, so that held text stands for a bounded input.
const LONGEST_GAP: u64 = 128;
const ESCAPE: u8 = 0x1b;
/// The escape character as JSON, shells and source code spell it.
const SPELLED_ESCAPES: [&[u8]; 6] = [br"\u001b", br"\u001B", br"\x1b", br"\x1B", br"\033", br"\e"];

/// A window on the plain text, which knows where in the input each byte came from.
#[derive(Default)]
pub(super) struct View {
    /// The text, then input that is still undecided because it may start a code.
    buffer: Zeroizing<Vec<u8>>,
    length: usize,
    seams: Vec<Seam>,
    /// The offset in the input of the first undecided byte.
    consumed: u64,
    is_wide: bool,
    gap: u64,
}

/// A place in the text from which it follows the input evenly again.
#[derive(Clone, Copy)]
pub(super) struct Seam {
    pub(super) at: usize,
    offset: u64,
    is_wide: bool,
}

enum Code {
    Style(usize),
    /// Moves the cursor or the like, and so parts what is around it.
    Other(usize),
    Unfinished,
    None,
}

impl View {
    pub(super) fn text(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    pub(super) fn seams(&self) -> &[Seam] {
        &self.seams
    }

    /// The number of bytes of input so far.
    pub(super) fn received(&self) -> u64 {
        self.consumed + (self.buffer.len() - self.length) as u64
    }

    /// The offset in the input of the text at `at`.
    pub(super) fn offset(&self, at: usize) -> u64 {
        if at >= self.length {
            return self.consumed;
        }
        let seam = self.seam_before(at);
        seam.offset + (at - seam.at) as u64 * if seam.is_wide { 2 } else { 1 }
    }

    pub(super) fn is_wide(&self, at: usize) -> bool {
        self.seam_before(at).is_wide
    }

    pub(super) fn extend(&mut self, input: &[u8], ended: bool) {
        self.append(input);
        let mut read = self.length;
        while read < self.buffer.len() {
            match self.step(read, ended) {
                Some(taken) => {
                    read += taken;
                    self.consumed += taken as u64;
                }
                None => break,
            }
        }
        self.buffer.drain(self.length..read);
    }

    /// Drops the first `count` bytes of the text, which must leave some.
    pub(super) fn forget(&mut self, count: usize) {
        let first = Seam { at: count, offset: self.offset(count), is_wide: self.is_wide(count) };
        let passed = self.seams.partition_point(|seam| seam.at <= count);
        self.seams.splice(..passed, [first]);
        self.seams.iter_mut().for_each(|seam| seam.at -= count);
        self.buffer.drain(..count);
        self.length -= count;
    }

    pub(super) fn clear(&mut self) {
        self.buffer.clear();
        *self = Self { buffer: std::mem::take(&mut self.buffer), ..Self::default() };
    }

    /// Grows the buffer by hand, because a reallocation would leave a copy behind unwiped.
    fn append(&mut self, input: &[u8]) {
        let needed = self.buffer.len() + input.len();
        if needed > self.buffer.capacity() {
            let mut larger = Vec::with_capacity(needed.max(self.buffer.capacity() * 2));
            larger.extend_from_slice(&self.buffer);
            self.buffer = Zeroizing::new(larger);
        }
        self.buffer.extend_from_slice(input);
    }

    /// Turns some of the input at `read` into text, and returns how much. `None` waits for more.
    fn step(&mut self, read: usize, ended: bool) -> Option<usize> {
        let rest = &self.buffer[read..];
        let is_text = |byte: &u8| matches!(byte, b' '..=b'~' | b'\t' | b'\n' | b'\r');
        if self.gap < LONGEST_GAP {
            let found = match rest {
                [ESCAPE | b'\\', ..] => code(rest),
                [0, ESCAPE | b'\\', ..] => wide_code(rest),
                _ => Code::None,
            };
            match found {
                Code::Unfinished if !ended => return None,
                Code::Style(length) => return Some(self.skip(length)),
                Code::Other(length) => {
                    self.buffer[read] = b' ';
                    self.copy(read, 1);
                    return Some(self.skip(length));
                }
                Code::Unfinished | Code::None => {}
            }
        }
        match rest {
            [0] if !ended => return None,
            [0, next] if is_text(next) && !self.is_wide && !ended => return None,
            [0, next, more @ ..] if is_text(next) && (self.is_wide || more.first() == Some(&0)) => {
                let goes_on = |pair: &&[u8]| pair[0] == 0 && is_text(&pair[1]) && pair[1] != b'\\';
                let pairs = 1 + more.chunks_exact(2).take_while(goes_on).count();
                return Some(self.narrow(read, pairs));
            }
            _ => {}
        }
        let zeros = rest.iter().take_while(|&&byte| byte == 0).count();
        let length = match zeros {
            0 | 1 => memchr::memchr3(0, ESCAPE, b'\\', &rest[1..]).map_or(rest.len(), |at| at + 1),
            _ => zeros - 1,
        };
        Some(self.copy(read, length))
    }

    fn copy(&mut self, read: usize, length: usize) -> usize {
        if self.is_wide {
            self.add_seam(self.consumed, false);
        }
        if read != self.length {
            self.buffer.copy_within(read..read + length, self.length);
        }
        self.length += length;
        self.gap = 0;
        length
    }

    /// Little-endian text is read one byte late, as big-endian, which gives the same characters.
    fn narrow(&mut self, read: usize, pairs: usize) -> usize {
        if !self.is_wide {
            self.add_seam(self.consumed + 1, true);
        }
        for pair in 0..pairs {
            self.buffer[self.length + pair] = self.buffer[read + 2 * pair + 1];
        }
        self.length += pairs;
        self.gap = 0;
        2 * pairs
    }

    fn skip(&mut self, length: usize) -> usize {
        self.gap += length as u64;
        self.add_seam(self.consumed + length as u64, false);
        length
    }

    fn add_seam(&mut self, offset: u64, is_wide: bool) {
        self.seams.pop_if(|last| last.at == self.length);
        self.seams.push(Seam { at: self.length, offset, is_wide });
        self.is_wide = is_wide;
    }

    fn seam_before(&self, at: usize) -> Seam {
        let earlier = &self.seams[..self.seams.partition_point(|seam| seam.at <= at)];
        earlier.last().copied().unwrap_or(Seam { at: 0, offset: 0, is_wide: false })
    }
}

/// Recognises a terminal code in UTF-16, as PowerShell saves it, with a NUL before each character.
fn wide_code(input: &[u8]) -> Code {
    let mut narrow = Zeroizing::new([0; LONGEST_CODE + 16]);
    let mut length = 0;
    for (slot, pair) in narrow.iter_mut().zip(input.chunks_exact(2).take_while(|pair| pair[0] == 0))
    {
        *slot = pair[1];
        length += 1;
    }
    match code(&narrow[..length]) {
        Code::Style(length) => Code::Style(2 * length),
        Code::Other(length) => Code::Other(2 * length),
        Code::Unfinished if matches!(input[2 * length..], [] | [0]) => Code::Unfinished,
        Code::Unfinished | Code::None => Code::None,
    }
}

/// Recognises a terminal code at the start of `input`.
fn code(input: &[u8]) -> Code {
    let introducer = match input {
        [ESCAPE, b'(', b'B', ..] => return Code::Style(3),
        [ESCAPE, b'('] => return Code::Unfinished,
        [ESCAPE, ..] => 1,
        [_] => return Code::Unfinished,
        [_, b'u' | b'x' | b'0' | b'e', ..] => {
            match SPELLED_ESCAPES.iter().find(|spelling| input.starts_with(spelling)) {
                Some(spelling) => spelling.len(),
                None if SPELLED_ESCAPES.iter().any(|spelling| spelling.starts_with(input)) => {
                    return Code::Unfinished;
                }
                None => return Code::None,
            }
        }
        _ => return Code::None,
    };
    let parameters = match &input[introducer..] {
        [] => return Code::Unfinished,
        [b'[', parameters @ ..] => parameters,
        _ => return Code::None,
    };
    let count = parameters
        .iter()
        .take(LONGEST_CODE)
        .take_while(|byte| matches!(byte, b'0'..=b';' | b'?'))
        .count();
    match parameters.get(count) {
        None => Code::Unfinished,
        Some(b'm' | b'K') => Code::Style(introducer + count + 2),
        Some(last) if last.is_ascii_alphabetic() => Code::Other(introducer + count + 2),
        Some(_) => Code::None,
    }
}
