//! The signals that a process takes when it stands in for a command.

use rustix::process::Signal;

/// Those that people and supervisors send, and that end a process by default.
pub const FATAL: [Signal; 7] = [
    Signal::HUP,
    Signal::INT,
    Signal::QUIT,
    Signal::TERM,
    Signal::USR1,
    Signal::USR2,
    Signal::ALARM,
];

/// All that are passed on, and SIGCHLD: were that inherited as ignored, the command's status would be lost.
pub fn taken() -> impl Iterator<Item = Signal> + Clone {
    FATAL.into_iter().chain([Signal::TSTP, Signal::CONT, Signal::WINCH, Signal::CHILD])
}
