//! A browser has no packs to send or to fetch: each was on the server before its record was made.
//!
//! Reading them back, and dropping those that a prune has deleted, is left to the devices.

use super::Visit;
use crate::error::Result;
use crate::layout::Contents;
use crate::link::Listing;

pub(super) struct Stock;

impl Stock {
    pub(super) fn lists(&self, _: &str) -> bool {
        true
    }

    pub(super) fn droppable(&self, _: &Listing) -> Vec<&String> {
        Vec::new()
    }
}

impl Visit<'_> {
    pub(super) fn survey_packs(&mut self, _: &Contents) -> Result<Stock> {
        Ok(Stock)
    }

    pub(super) fn send_packs(&mut self) -> Result<()> {
        Ok(())
    }

    pub(super) fn drop_packs(&mut self, _: &Stock) -> Result<()> {
        Ok(())
    }
}
