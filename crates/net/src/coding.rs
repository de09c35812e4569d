//! Undoing a `Content-Encoding`, a bounded piece at a time.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flate2::read::{MultiGzDecoder, ZlibDecoder};
use hyper::HeaderMap;
use hyper::header::CONTENT_ENCODING;

const PIECE: usize = 64 << 10;
/// 32 MiB. A frame states its own window, and the decoder would otherwise allocate far more on its word.
const ZSTD_WINDOW_LOG: u32 = 25;
/// The first seven bits of a Brotli stream with a window of up to 1 GiB, which HTTP does not allow.
const BROTLI_LARGE_WINDOW: u8 = 0x11;

/// A compression that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "named as in HTTP")]
pub enum Coding {
    Gzip,
    Deflate,
    Zstd,
    Brotli,
}

/// Why a body cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe each")]
pub enum CodingError {
    #[error("the body's encoding is not one of gzip, deflate, zstd and br")]
    Unknown,
    #[error("the body is not compressed as its Content-Encoding says, or is cut short")]
    Corrupt,
    #[error("the body decompresses to more than the limit")]
    TooLarge,
}

impl Coding {
    /// `None` for a body that is not compressed. One coding on top of another is refused.
    pub fn of(headers: &HeaderMap) -> Result<Option<Self>, CodingError> {
        let names = headers
            .get_all(CONTENT_ENCODING)
            .iter()
            .flat_map(|value| value.as_bytes().split(|&byte| byte == b','));
        let mut found = None;
        for name in names {
            let coding = match name.trim_ascii().to_ascii_lowercase().as_slice() {
                b"" | b"identity" => continue,
                b"gzip" | b"x-gzip" => Self::Gzip,
                b"deflate" => Self::Deflate,
                b"zstd" => Self::Zstd,
                b"br" => Self::Brotli,
                _ => return Err(CodingError::Unknown),
            };
            if found.replace(coding).is_some() {
                return Err(CodingError::Unknown);
            }
        }
        Ok(found)
    }

    /// Decodes a whole body of at most `limit` bytes.
    pub fn decode(self, input: &[u8], limit: usize) -> Result<Vec<u8>, CodingError> {
        let mut output = Vec::new();
        self.reader(input)?
            .take(limit as u64 + 1)
            .read_to_end(&mut output)
            .map_err(|_| CodingError::Corrupt)?;
        if output.len() > limit { Err(CodingError::TooLarge) } else { Ok(output) }
    }

    /// For a body that comes in pieces.
    pub fn decoder(self) -> Result<Decoder, CodingError> {
        let inlet = Inlet::default();
        Ok(Decoder { reader: self.reader(inlet.clone())?, inlet })
    }

    fn reader<'a>(
        self,
        input: impl Read + Send + 'a,
    ) -> Result<Box<dyn Read + Send + 'a>, CodingError> {
        Ok(match self {
            Self::Gzip => Box::new(MultiGzDecoder::new(input)),
            Self::Deflate => Box::new(ZlibDecoder::new(input)),
            Self::Brotli => Box::new(brotli_decompressor::Decompressor::new(
                UsualWindow { input, checked: false },
                PIECE,
            )),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::new(input).map_err(|_| CodingError::Corrupt)?;
                decoder.window_log_max(ZSTD_WINDOW_LOG).map_err(|_| CodingError::Corrupt)?;
                Box::new(decoder)
            }
        })
    }
}

/// Decodes only as much as it is asked for, however far its input would expand.
pub struct Decoder {
    reader: Box<dyn Read + Send>,
    inlet: Inlet,
}

impl Decoder {
    /// Adds compressed bytes.
    pub fn push(&mut self, input: &[u8]) {
        self.inlet.queue().bytes.extend(input);
    }

    /// Says that no more will come, so that a body that is cut short becomes an error.
    pub fn close(&mut self) {
        self.inlet.queue().closed = true;
    }

    /// The next piece, or `None` if what was pushed gives no more.
    pub fn pull(&mut self) -> Result<Option<Vec<u8>>, CodingError> {
        let mut piece = vec![0; PIECE];
        match self.reader.read(&mut piece) {
            Ok(length) => {
                piece.truncate(length);
                if length == 0 {
                    // Bytes after the stream's end would pile up.
                    self.inlet.queue().bytes.clear();
                }
                Ok((length > 0).then_some(piece))
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
            Err(_) => Err(CodingError::Corrupt),
        }
    }
}

/// A reader that would block while it is empty, which each of the decoders resumes from.
#[derive(Clone, Default)]
struct Inlet(Arc<Mutex<Queue>>);

#[derive(Default)]
struct Queue {
    bytes: VecDeque<u8>,
    closed: bool,
}

impl Inlet {
    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Read for Inlet {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut queue = self.queue();
        if queue.bytes.is_empty() && !queue.closed {
            Err(ErrorKind::WouldBlock.into())
        } else {
            queue.bytes.read(buffer)
        }
    }
}

/// Fails a Brotli stream that asks for a large window.
struct UsualWindow<R> {
    input: R,
    checked: bool,
}

impl<R: Read> Read for UsualWindow<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        if length > 0
            && !std::mem::replace(&mut self.checked, true)
            && buffer[0] & 0x7f == BROTLI_LARGE_WINDOW
        {
            return Err(ErrorKind::InvalidData.into());
        }
        Ok(length)
    }
}
