//! A caller's scrubber with a repository's own detection rules added.

use std::sync::Arc;

use tacita_scan::Project;
use tacita_scrub::Scrubber;

use super::Session;
use crate::{Failure, settings};

impl Session<'_> {
    /// For scanning only. A repository must never decide what is masked on the way to a model.
    pub(crate) fn scrubber_for_scan(&self, project: &Project) -> Result<Scrubber, Failure> {
        let mut config = self.service.views()?.settings.detector_config()?;
        project.adjust(&mut config);
        let detector = Arc::new(settings::detector(&config)?);
        Ok(self.scrubber_for(false, &[])?.detecting(detector, *self.service.hash_key))
    }
}
