//! A generated corpus of files, with model-labelled secrets.
//!
//! Each template in `corpus/` starts at a line `=== PATH`. In it `«name»` becomes a made-up secret
//! and `‹name›` a made-up value that is none.

use std::ops::Range;

use fastrand::Rng;
use tacita_scrub::Detector;

use crate::values::Values;

const TEMPLATES: [&str; 4] = [
    include_str!("corpus/code.txt"),
    include_str!("corpus/settings.txt"),
    include_str!("corpus/output.txt"),
    include_str!("corpus/lookalikes.txt"),
];

/// One generated file.
pub(crate) struct File {
    pub(crate) path: &'static str,
    pub(crate) text: String,
    pub(crate) secrets: Vec<Range<usize>>,
}

/// A detector's results. A secret counts as found only if none of it is left outside the hit.
#[derive(Default)]
pub(crate) struct Score {
    pub(crate) found: usize,
    /// The lines of the secrets that were not found.
    pub(crate) missed: Vec<String>,
    /// The lines of the hits that touch no secret.
    pub(crate) false_alarms: Vec<String>,
}

/// Fills every template once.
pub(crate) fn generate(seed: u64) -> Vec<File> {
    let mut values = Values(Rng::with_seed(seed));
    let templates = TEMPLATES
        .iter()
        .flat_map(|file| file.split("=== ").filter_map(|rest| rest.split_once('\n')));
    templates.map(|(path, template)| File { path, ..fill(template, &mut values) }).collect()
}

/// Fills one template.
pub(crate) fn fill(mut template: &str, values: &mut Values) -> File {
    let mut file = File { path: "", text: String::new(), secrets: Vec::new() };
    while let Some((before, slot)) = template.split_once(['«', '‹']) {
        let is_secret = template[before.len()..].starts_with('«');
        let (name, after) = slot.split_once(['»', '›']).expect("each slot is closed");
        file.text += before;
        let start = file.text.len();
        file.text += &values.make(name);
        file.secrets.extend(is_secret.then_some(start..file.text.len()));
        template = after;
    }
    file.text += template;
    file
}

impl File {
    /// The number of the line at `offset`, from 1.
    pub(crate) fn line(&self, offset: usize) -> usize {
        self.text[..offset].matches('\n').count() + 1
    }

    fn quote(&self, offset: usize) -> String {
        format!(
            "{}: {}",
            self.path,
            self.text.lines().nth(self.line(offset) - 1).unwrap_or_default()
        )
    }
}

impl Score {
    pub(crate) fn of(detector: &Detector, files: &[File]) -> Self {
        let mut score = Self::default();
        for file in files {
            let hits = detector.scan(file.text.as_bytes());
            let hits: Vec<_> =
                hits.iter().map(|hit| hit.span.start as usize..hit.span.end as usize).collect();
            for secret in &file.secrets {
                if hits.iter().any(|hit| hit.start <= secret.start && secret.end <= hit.end) {
                    score.found += 1;
                } else {
                    score.missed.push(file.quote(secret.start));
                }
            }
            let touches = |hit: &Range<usize>| {
                file.secrets.iter().any(|secret| secret.start < hit.end && hit.start < secret.end)
            };
            score
                .false_alarms
                .extend(hits.iter().filter(|hit| !touches(hit)).map(|hit| file.quote(hit.start)));
        }
        score
    }

    pub(crate) fn recall(&self) -> f64 {
        self.found as f64 / (self.found + self.missed.len()) as f64
    }

    pub(crate) fn precision(&self) -> f64 {
        self.found as f64 / (self.found + self.false_alarms.len()) as f64
    }
}
