//! Who is at the other end of a connection. Every user of a machine can reach its loopback.

use std::net::{IpAddr, SocketAddr};
use std::slice;

use windows_sys::Win32::Foundation::{ERROR_INSUFFICIENT_BUFFER, NO_ERROR};
use windows_sys::Win32::NetworkManagement::IpHelper::{
    GetExtendedTcpTable, MIB_TCP_STATE_ESTAB, MIB_TCP6ROW_OWNER_PID, MIB_TCPROW_OWNER_PID,
    TCP_TABLE_OWNER_PID_CONNECTIONS,
};
use windows_sys::Win32::Networking::WinSock::{AF_INET, AF_INET6};

use super::security::{this_user, user_of};

/// Whether this user has the `client` end. False also when there is no telling. This may block.
pub fn is_this_user(client: SocketAddr, server: SocketAddr) -> bool {
    // SAFETY: each family goes with its kind of row.
    let (four, six) = unsafe {
        (table::<MIB_TCPROW_OWNER_PID>(AF_INET), table::<MIB_TCP6ROW_OWNER_PID>(AF_INET6))
    };
    let four = four.into_iter().map(|row| {
        let local = address(row.dwLocalAddr.to_ne_bytes(), row.dwLocalPort);
        let remote = address(row.dwRemoteAddr.to_ne_bytes(), row.dwRemotePort);
        ((local, remote, row.dwState), row.dwOwningPid)
    });
    let six = six.into_iter().map(|row| {
        let local = address(row.ucLocalAddr, row.dwLocalPort);
        let remote = address(row.ucRemoteAddr, row.dwRemotePort);
        ((local, remote, row.dwState), row.dwOwningPid)
    });
    let wanted = (client, server, MIB_TCP_STATE_ESTAB.cast_unsigned());
    let Some((_, process)) = four.chain(six).find(|(it, _)| *it == wanted) else { return false };
    matches!((user_of(process), this_user()), (Ok(other), Ok(own)) if other == own)
}

fn address(host: impl Into<IpAddr>, port: u32) -> SocketAddr {
    SocketAddr::new(host.into().to_canonical(), u16::from_be(port as u16))
}

/// # Safety
///
/// `Row` must be what the system lists for `family`.
unsafe fn table<Row: Copy>(family: u16) -> Vec<Row> {
    let mut words = vec![0_u32; 1024];
    loop {
        let (start, mut size) = (words.as_mut_ptr().cast(), size_of_val(&*words) as u32);
        let class = TCP_TABLE_OWNER_PID_CONNECTIONS;
        // SAFETY: the call writes no more than `size` bytes: a count, and that many rows.
        unsafe {
            match GetExtendedTcpTable(start, &raw mut size, 0, family.into(), class, 0) {
                NO_ERROR => {
                    let rows = words.as_ptr().add(1).cast();
                    return slice::from_raw_parts(rows, words[0] as usize).to_vec();
                }
                ERROR_INSUFFICIENT_BUFFER => words.resize(size as usize / 2, 0),
                _ => return Vec::new(),
            }
        }
    }
}
