//! Messages and descriptors over a Unix socket.

use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::net::TcpListener;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::{UnixListener, UnixStream};

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Linux passes at most 253 in one message.
pub(crate) const MAX_DESCRIPTORS: usize = 200;

/// The sockets that listen inside a sandbox, to be served from outside.
pub struct Doors {
    /// At [`Sandbox::socket`](crate::Sandbox::socket).
    pub socket: UnixListener,
    /// At [`Sandbox::proxy`](crate::Sandbox::proxy).
    pub proxy: TcpListener,
    /// One for each further port that the command cannot reach by itself.
    pub ports: Vec<TcpListener>,
}

impl Doors {
    /// Passes them to the process at the other end of `socket`.
    pub fn send(&self, socket: &UnixStream) -> io::Result<()> {
        let fixed = [self.socket.as_fd(), self.proxy.as_fd()];
        send_descriptors(
            socket,
            &Vec::from_iter(fixed.into_iter().chain(self.ports.iter().map(AsFd::as_fd))),
        )
    }

    /// The other half of [`Self::send`].
    pub fn receive(socket: &UnixStream) -> io::Result<Self> {
        let mut received = receive_descriptors(socket)?.into_iter();
        let mut next = || received.next().ok_or(io::ErrorKind::UnexpectedEof);
        Ok(Self {
            socket: next()?.into(),
            proxy: next()?.into(),
            ports: received.map(TcpListener::from).collect(),
        })
    }
}

fn send_descriptors(socket: &UnixStream, descriptors: &[BorrowedFd<'_>]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !control.push(SendAncillaryMessage::ScmRights(descriptors)) {
        return Err(io::Error::other("there are too many sockets"));
    }
    // Descriptors need a byte to travel with.
    retry_on_intr(|| sendmsg(socket, &[IoSlice::new(&[0])], &mut control, SendFlags::empty()))?;
    Ok(())
}

fn receive_descriptors(socket: &UnixStream) -> io::Result<Vec<OwnedFd>> {
    #[cfg(target_os = "linux")]
    const FLAGS: RecvFlags = RecvFlags::CMSG_CLOEXEC;
    #[cfg(not(target_os = "linux"))]
    const FLAGS: RecvFlags = RecvFlags::empty();

    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    retry_on_intr(|| recvmsg(socket, &mut [IoSliceMut::new(&mut [0])], &mut control, FLAGS))?;
    let mut received = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(descriptors) = message {
            received.extend(descriptors);
        }
    }
    received.iter().try_for_each(|descriptor| fcntl_setfd(descriptor, FdFlags::CLOEXEC))?;
    Ok(received)
}

pub(crate) fn send(socket: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    send_bytes(socket, &serde_json::to_vec(message)?)
}

pub(crate) fn receive<T: DeserializeOwned>(socket: &UnixStream) -> io::Result<T> {
    Ok(serde_json::from_slice(&receive_bytes(socket)?)?)
}

/// One write, so that the messages of two threads do not mix.
pub(crate) fn send_bytes(mut socket: &UnixStream, bytes: &[u8]) -> io::Result<()> {
    let length = u32::try_from(bytes.len()).map_err(|_| io::ErrorKind::FileTooLarge)?;
    socket.write_all(&[&length.to_be_bytes(), bytes].concat())
}

pub(crate) fn receive_bytes(mut socket: &UnixStream) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    socket.read_exact(&mut length)?;
    let mut bytes = vec![0; u32::from_be_bytes(length) as usize];
    socket.read_exact(&mut bytes)?;
    Ok(bytes)
}
