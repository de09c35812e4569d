//! The owner's seed on paper: a recovery kit, or shares of which some are enough.
//!
//! Both are [SLIP-39](slip39) words under an empty passphrase. A kit is the one share of a set of one, so either is read
//! by the same code, and by other people's.

mod error;
mod paper;
mod reading;
mod sighting;
pub mod slip39;

pub use error::{Fault, Place, RecoveryError};
pub use paper::{KnownRemote, kit, shares};
pub use reading::{LARGEST_FILE, read_shares, seed};
pub use sighting::find_seed;
