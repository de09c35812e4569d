//! The sandbox's network: loopback, and the sockets that listen on it.

use std::collections::BTreeSet;
use std::net::{SocketAddrV4, TcpListener};
use std::os::unix::net::UnixListener;

use rustix::net::{self, AddressFamily, SocketType};

use super::sys;
use crate::error::Step;
use crate::plan::Plan;
use crate::{Doors, SandboxError};

pub(super) fn open(plan: &Plan) -> Result<Doors, SandboxError> {
    let socket =
        UnixListener::bind(&plan.socket).to(format_args!("listen on {}", plan.socket.display()))?;
    let control =
        net::socket(AddressFamily::INET, SocketType::DGRAM, None).to("open its network")?;
    sys::raise_interface(&control, "lo").to("bring up loopback")?;
    // A tunnel to an address listens on that address.
    let foreign =
        BTreeSet::from_iter(plan.ports.iter().map(SocketAddrV4::ip).filter(|it| !it.is_loopback()));
    for (number, address) in foreign.into_iter().enumerate() {
        sys::set_address(&control, &format!("lo:{number}"), *address)
            .to(format_args!("take the address {address}"))?;
    }
    let listen =
        |address: &SocketAddrV4| TcpListener::bind(address).to(format_args!("listen on {address}"));
    Ok(Doors {
        socket,
        proxy: listen(&plan.proxy)?,
        ports: plan.ports.iter().map(listen).collect::<Result<_, _>>()?,
    })
}
