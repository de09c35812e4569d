//! Frames on the socket: a length of four bytes, big-endian, then that many bytes.

use std::io::{self, Read, Write};

use serde::Serialize;
use zeroize::Zeroizing;

/// The largest frame. It fits the largest request to a model, and every stored value in base64.
pub(crate) const MAX_FRAME: usize = 160 << 20;

/// Reads one frame into `payload`. The buffer grows with the bytes that arrive, not with the length that is claimed.
pub(crate) fn read(from: &mut impl Read, payload: &mut Vec<u8>) -> io::Result<()> {
    let mut length = [0; 4];
    from.read_exact(&mut length)?;
    let length = u32::from_be_bytes(length) as usize;
    if length > MAX_FRAME {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    payload.clear();
    payload.reserve(length.min(1 << 20));
    if from.take(length as u64).read_to_end(payload)? < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(())
}

pub(crate) fn write(to: &mut impl Write, payload: &[u8]) -> io::Result<()> {
    to.write_all(&header(payload.len())?)?;
    to.write_all(payload)
}

/// Writes the frame in one piece, which wakes the reader once.
pub(crate) fn write_json(to: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut frame = Zeroizing::new(vec![0; 4]);
    serde_json::to_writer(&mut *frame, message)?;
    let header = header(frame.len() - 4)?;
    frame[..4].copy_from_slice(&header);
    to.write_all(&frame)
}

fn header(length: usize) -> io::Result<[u8; 4]> {
    match u32::try_from(length) {
        Ok(fits) if length <= MAX_FRAME => Ok(fits.to_be_bytes()),
        _ => Err(io::ErrorKind::FileTooLarge.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_that_is_cut_or_too_long_is_an_error() {
        let mut wire = Vec::new();
        write(&mut wire, b"hello").unwrap();
        let mut payload = Vec::new();
        read(&mut wire.as_slice(), &mut payload).unwrap();
        assert_eq!(payload, b"hello");

        for cut in 0..wire.len() {
            assert_eq!(
                read(&mut &wire[..cut], &mut payload).unwrap_err().kind(),
                io::ErrorKind::UnexpectedEof
            );
        }
        assert_eq!(
            read(&mut [0xff; 8].as_slice(), &mut payload).unwrap_err().kind(),
            io::ErrorKind::FileTooLarge
        );
    }
}
