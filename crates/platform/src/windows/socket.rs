//! Sockets that have a path. To connect takes leave to write to it, which its folder hands down.

use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::windows::io::AsRawSocket;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;
use std::{env, iter};

use windows_sys::Win32::Networking::WinSock::{POLLRDNORM, POLLWRNORM, WSAPOLLFD, WSAPoll};

const FOR_EVER: i32 = -1;

/// A short path for this user's sockets.
pub fn short_folder() -> PathBuf {
    env::var_os("LOCALAPPDATA").map_or_else(env::temp_dir, PathBuf::from).join("tacita-sockets")
}

/// As on Unix.
pub struct UnixListener(uds_windows::UnixListener);

impl UnixListener {
    /// Makes the socket at `path`.
    pub fn bind(path: impl AsRef<Path>) -> io::Result<Self> {
        uds_windows::UnixListener::bind(dunce::simplified(path.as_ref())).map(Self)
    }

    /// Each connection, without end.
    pub fn incoming(&self) -> impl Iterator<Item = io::Result<UnixStream>> {
        iter::repeat_with(|| self.0.accept().map(|(socket, _)| UnixStream::new(socket)))
    }
}

/// As on Unix: after a timeout, which is `WouldBlock`, it can still be used. Winsock's own timeouts
/// leave a socket in no known state, so this waits before each call.
pub struct UnixStream {
    socket: uds_windows::UnixStream,
    /// In milliseconds.
    reading: AtomicI32,
    writing: AtomicI32,
}

impl UnixStream {
    /// Connects to the socket at `path`.
    pub fn connect(path: impl AsRef<Path>) -> io::Result<Self> {
        uds_windows::UnixStream::connect(dunce::simplified(path.as_ref())).map(Self::new)
    }

    fn new(socket: uds_windows::UnixStream) -> Self {
        Self { socket, reading: FOR_EVER.into(), writing: FOR_EVER.into() }
    }

    /// How long a read may wait.
    pub fn set_read_timeout(&self, timeout: Option<Duration>) -> io::Result<()> {
        self.reading.store(milliseconds(timeout), Ordering::Relaxed);
        Ok(())
    }

    /// How long a write may wait to begin.
    pub fn set_write_timeout(&self, timeout: Option<Duration>) -> io::Result<()> {
        self.writing.store(milliseconds(timeout), Ordering::Relaxed);
        Ok(())
    }

    /// Ends one direction, or both.
    pub fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.socket.shutdown(how)
    }

    fn wait(&self, events: i16, timeout: &AtomicI32) -> io::Result<()> {
        let timeout = timeout.load(Ordering::Relaxed);
        if timeout == FOR_EVER {
            return Ok(());
        }
        let mut watched = WSAPOLLFD { fd: self.socket.as_raw_socket() as _, events, revents: 0 };
        // SAFETY: the call is given one entry, whose socket is open.
        match unsafe { WSAPoll(&raw mut watched, 1, timeout) } {
            0 => Err(ErrorKind::WouldBlock.into()),
            1.. => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

impl Read for &UnixStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.wait(POLLRDNORM, &self.reading)?;
        (&self.socket).read(buffer)
    }
}

impl Write for &UnixStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.wait(POLLWRNORM, &self.writing)?;
        (&self.socket).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn milliseconds(timeout: Option<Duration>) -> i32 {
    timeout.map_or(FOR_EVER, |timeout| timeout.as_millis().try_into().unwrap_or(i32::MAX))
}
