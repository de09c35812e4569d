//! The child runs in a job, and has a hidden console of its own. So it has no way to the real one
//! that goes round the relay, and it ends with this process, as after Ctrl-C.

mod attached;
mod child;
mod tap;

pub use self::attached::run;
pub(super) use self::child::Child;
pub(super) use self::tap::Tap;
