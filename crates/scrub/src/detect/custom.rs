//! A user's rules and allowances.

use std::collections::HashSet;
use std::sync::Arc;

use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use regex_syntax::hir::{Hir, Look};

use super::probe::{Candidate, Grip, Pass, Probe};
use super::{DetectorConfig, RuleError, language};

const LONGEST_KIND: usize = 32;
/// A longer line is searched in stretches of this length.
const LONGEST_LINE: usize = 16 * 1024;
/// How far those stretches overlap, and so the longest match that none of them can cut.
const OVERLAP: usize = 2048;

#[derive(Default)]
pub(super) struct Custom {
    rules: Vec<(Arc<str>, Regex)>,
    allowances: Vec<Regex>,
    allowed_values: HashSet<Vec<u8>>,
}

impl Custom {
    pub(super) fn compile(config: &DetectorConfig) -> Result<Self, RuleError> {
        let mut custom = Self {
            allowed_values: config.allow_values.iter().cloned().collect(),
            ..Self::default()
        };
        for rule in &config.rules {
            if !is_kind(&rule.kind) {
                return Err(RuleError::Kind(rule.kind.clone()));
            }
            let regex = parse(&rule.pattern)
                .and_then(build)
                .map_err(|reason| RuleError::Pattern { kind: rule.kind.clone(), reason })?;
            custom.rules.push((rule.kind.as_str().into(), regex));
        }
        for (pattern, number) in config.allow.iter().zip(1..) {
            let whole = |hir| Hir::concat(vec![Hir::look(Look::Start), hir, Hir::look(Look::End)]);
            let regex = parse(pattern).map(whole).and_then(build);
            custom
                .allowances
                .push(regex.map_err(|reason| RuleError::Allowance { number, reason })?);
        }
        Ok(custom)
    }

    pub(super) fn allows(&self, value: &[u8]) -> bool {
        self.allowed_values.contains(value)
            || self.allowances.iter().any(|allowance| allowance.is_match(value))
    }

    fn examine_line(&self, probe: &mut Probe<'_>, start: usize) -> usize {
        probe.claim(start, Grip::Loose);
        let end = probe.line_end(start, LONGEST_LINE);
        let is_cut = end - start == LONGEST_LINE;
        let next = if is_cut { end - OVERLAP } else { end + 1 };
        let line = probe.slice(start..end);
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        for (kind, regex) in self.rules.iter().filter(|(_, regex)| regex.is_match(line)) {
            for groups in regex.captures_iter(line) {
                let Some(found) = groups.get_group(1).or(groups.get_group(0)) else { continue };
                let span = start + found.start..start + found.end;
                if !span.is_empty() && span.start < next && !probe.touches_placeholder(&span) {
                    let value = &line[found.range()];
                    let candidate = Candidate::plain(Arc::clone(kind), span, value);
                    probe.report(Candidate { strong: language::is_strong(value), ..candidate });
                }
            }
        }
        next
    }
}

pub(super) fn find(pass: &mut Pass<'_>, mut at: usize) -> usize {
    let custom = &pass.detector.custom;
    while at < pass.text.len() && !custom.rules.is_empty() {
        at = pass.examine(at, |probe| custom.examine_line(probe, at));
    }
    pass.text.len()
}

fn is_kind(kind: &str) -> bool {
    kind.len() <= LONGEST_KIND
        && kind.starts_with(|first: char| first.is_ascii_lowercase())
        && kind.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}

fn parse(pattern: &str) -> Result<Hir, String> {
    let config = syntax::Config::new().unicode(false).utf8(false);
    match syntax::parse_with(pattern, &config) {
        Ok(hir) if hir.properties().minimum_len() == Some(0) => {
            Err("it matches empty text".to_owned())
        }
        Ok(hir) => Ok(hir),
        Err(regex_syntax::Error::Parse(error)) => Err(error.kind().to_string()),
        Err(regex_syntax::Error::Translate(error)) => Err(error.kind().to_string()),
        Err(_) => Err("it is not a regular expression".to_owned()),
    }
}

fn build(hir: Hir) -> Result<Regex, String> {
    Regex::builder().build_from_hir(&hir).map_err(|_| "it is too large".to_owned())
}
