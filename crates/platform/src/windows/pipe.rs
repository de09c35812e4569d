//! Waiting for input, but not for ever.

use std::os::windows::io::{AsHandle, AsRawHandle};
use std::ptr::null_mut;
use std::time::{Duration, Instant};
use std::{io, thread};

use windows_sys::Win32::System::Pipes::PeekNamedPipe;

const SHORTEST_NAP: Duration = Duration::from_micros(100);
const LONGEST_NAP: Duration = Duration::from_millis(10);

/// Waits until a pipe has input or is closed. False if `deadline` came first.
///
/// A plain pipe cannot be waited on, so it is looked at. Anything else counts as ready.
pub fn await_input(source: &impl AsHandle, deadline: Instant) -> io::Result<bool> {
    let (pipe, mut nap) = (source.as_handle().as_raw_handle(), SHORTEST_NAP);
    loop {
        let mut waiting = 0;
        // SAFETY: the handle is open, and the call writes one number.
        let is_open =
            unsafe { PeekNamedPipe(pipe, null_mut(), 0, null_mut(), &raw mut waiting, null_mut()) };
        if is_open == 0 || waiting > 0 {
            return Ok(true);
        }
        let left = deadline.saturating_duration_since(Instant::now());
        if left.is_zero() {
            return Ok(false);
        }
        thread::sleep(nap.min(left));
        nap = LONGEST_NAP.min(nap * 2);
    }
}
