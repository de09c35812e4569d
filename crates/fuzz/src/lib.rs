//! What must hold of each parser, whatever its input. `docs/testing.md` lists the properties.
//!
//! A target is a plain function that panics when one is broken, so libFuzzer and the ordinary tests run the same code.
//! Random bytes never pass a MAC or a signature. So a target also holds the keys, as a hostile member would, and seals or
//! signs its input before the parser sees it.

mod cards;
mod control;
mod dotenv;
mod forger;
mod input;
mod json;
mod pack;
mod record;
mod request;
mod scrub;
mod shares;
mod stored;

/// One parser, and what is asserted of it.
pub struct Target {
    /// Its name on the command line.
    pub name: &'static str,
    /// Panics if a property does not hold for the input.
    pub check: fn(&[u8]),
    /// Well-formed inputs, for a search to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

macro_rules! targets {
    ($($name:ident),*) => {
        &[$(Target { name: stringify!($name), check: $name::check, seeds: $name::seeds }),*]
    };
}

/// Every target.
pub static TARGETS: &[Target] = targets![cards, dotenv, json, pack, record, request, scrub, shares];
