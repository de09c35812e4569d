//! The seccomp filter: the ways out that namespaces leave open.

use std::io;
use std::mem::offset_of;
use std::os::fd::OwnedFd;

use libc::{BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_LD, BPF_RET, BPF_W};
use libc::{c_long, seccomp_data, sock_filter};

use super::sys;

/// `AUDIT_ARCH_*`, which is the ELF machine with flags for 64 bits and little-endian.
const ARCHITECTURE: Option<u32> = if cfg!(all(target_arch = "x86_64", target_pointer_width = "64"))
{
    Some(0xc000_0000 | libc::EM_X86_64 as u32)
} else if cfg!(all(target_arch = "aarch64", target_endian = "little")) {
    Some(0xc000_0000 | libc::EM_AARCH64 as u32)
} else {
    None
};
/// Calls of the x32 interface have numbers from here on.
const FOREIGN_CALLS: u32 = 0x4000_0000;
/// The rest of a socket's type is flags.
const SOCKET_TYPE: u32 = 0xf;

/// Programs take "not implemented" as a cue to do without.
const ABSENT: [c_long; 10] = [
    // The keyring is inherited, and belongs to no namespace.
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    // A ring makes and connects sockets unseen by any filter.
    libc::SYS_io_uring_enter,
    libc::SYS_io_uring_register,
    libc::SYS_io_uring_setup,
    // These look into the kernel, or are mostly used against it.
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_syslog,
    libc::SYS_userfaultfd,
];

type Program = Vec<sock_filter>;

/// Confines this thread and what it starts. Each `connect` then waits for an answer on the returned descriptor.
pub(super) fn install() -> io::Result<OwnedFd> {
    let architecture =
        ARCHITECTURE.ok_or_else(|| io::Error::other("there is no filter for this processor"))?;
    sys::install_filter(&program(architecture))
}

fn program(architecture: u32) -> Program {
    let absent = ABSENT.iter().flat_map(|&call| when(call as u32, fail(libc::ENOSYS))).collect();
    let calls = [
        load(offset_of!(seccomp_data, nr)),
        jump(BPF_JGE, FOREIGN_CALLS, fail(libc::ENOSYS)),
        absent,
        when(libc::SYS_connect as u32, answer(libc::SECCOMP_RET_USER_NOTIF)),
        when(libc::SYS_socket as u32, sockets()),
        when(libc::SYS_socketpair as u32, sockets()),
        when(libc::SYS_ioctl as u32, ioctls()),
        allow(),
    ];
    // A 32-bit program's calls have other numbers.
    let foreign = answer(libc::SECCOMP_RET_KILL_PROCESS);
    [load(offset_of!(seccomp_data, arch)), when(architecture, calls.concat()), foreign].concat()
}

/// Only families that the network namespace confines. A Unix datagram socket could send to any path unconnected.
fn sockets() -> Program {
    let connected = [
        load_argument(1),
        instruction(BPF_ALU | BPF_AND, SOCKET_TYPE),
        when(libc::SOCK_STREAM as u32, allow()),
        when(libc::SOCK_SEQPACKET as u32, allow()),
        fail(libc::EACCES),
    ];
    [
        load_argument(0),
        when(libc::AF_INET as u32, allow()),
        when(libc::AF_INET6 as u32, allow()),
        when(libc::AF_NETLINK as u32, allow()),
        when(libc::AF_UNIX as u32, connected.concat()),
        fail(libc::EAFNOSUPPORT),
    ]
    .concat()
}

/// These two put keystrokes into a terminal.
fn ioctls() -> Program {
    let typing =
        [libc::TIOCSTI, libc::TIOCLINUX].map(|request| when(request as u32, fail(libc::EPERM)));
    [load_argument(1), typing.concat(), allow()].concat()
}

/// Runs `body` if the loaded word equals `value`, and otherwise skips it.
fn when(value: u32, body: Program) -> Program {
    jump(BPF_JEQ, value, body)
}

fn jump(test: u32, value: u32, body: Program) -> Program {
    let skipped =
        u8::try_from(body.len()).expect("the whole filter is shorter than a jump's reach");
    [vec![sock_filter { code: (BPF_JMP | test) as u16, jt: 0, jf: skipped, k: value }], body]
        .concat()
}

/// The low half, which is all that the kernel reads of these arguments.
fn load_argument(index: usize) -> Program {
    load(offset_of!(seccomp_data, args) + index * size_of::<u64>())
}

fn load(offset: usize) -> Program {
    instruction(BPF_LD | BPF_W | BPF_ABS, offset as u32)
}

fn allow() -> Program {
    answer(libc::SECCOMP_RET_ALLOW)
}

fn fail(errno: i32) -> Program {
    answer(libc::SECCOMP_RET_ERRNO | errno as u32)
}

fn answer(action: u32) -> Program {
    instruction(BPF_RET, action)
}

fn instruction(code: u32, k: u32) -> Program {
    vec![sock_filter { code: code as u16, jt: 0, jf: 0, k }]
}
