//! The child leads a session of its own. No signal reaches it except through this process, so each
//! arrives once, and it has no way to the real terminal that goes round the relay.

mod attached;
mod child;
mod os;
mod signals;
mod tap;
mod terminal;

pub use self::attached::run;
pub(super) use self::child::Child;
pub(super) use self::tap::Tap;
