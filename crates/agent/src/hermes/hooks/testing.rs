//! What this module's unit tests share.

use std::sync::Arc;

use tacita_scrub::{Scrubber, Values};

pub(super) fn random(length: usize) -> String {
    std::iter::repeat_with(fastrand::alphanumeric).take(length).collect()
}

pub(super) fn scrubber(secrets: &[(&str, &str)]) -> Scrubber {
    let values = Values::compile(secrets.iter().map(|(label, value)| (*label, value.as_bytes())));
    Scrubber::new(vec![Arc::new(values)])
}
