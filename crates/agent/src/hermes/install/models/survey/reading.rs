//! Reads single settings as Hermes does.

use tacita_proxy::model::Upstream;
use tacita_scrub::Placeholder;

use super::{CHOOSERS, HOOKS_ONLY, OURS, Path, Survey};
use crate::hermes::install::models::outlet::Target;
use crate::hermes::install::models::providers::{self, OPENAI, OPENROUTER, Provider};
use crate::hermes::install::yaml::Document;

impl Survey<'_> {
    /// `None`, with the reason noted, for a URL that no route can stand for.
    pub(super) fn target(&mut self, setting: &str, block: &[String], url: &str) -> Option<Target> {
        let Ok(url) = url.parse::<Upstream>() else {
            let fix = "Write it with no user or query, set any variable that it names, and run `tacita hermes install`.";
            self.unroutable(setting, "is not a plain http:// or https:// URL".to_owned(), fix);
            return None;
        };
        if providers::is_known_by_host(&url) {
            let reason = format!(
                "is at {}, to which Hermes signs in only under that name",
                url.endpoint().host
            );
            self.unroutable(setting, reason, HOOKS_ONLY);
            return None;
        }
        let written = self.config.text(&join(block, "api_key")).unwrap_or_default();
        let placeholder =
            Placeholder::find_all(written.as_bytes()).next().map(|(_, it)| it.label().to_owned());
        let key = placeholder
            .or(variable_named_by(written).map(str::to_owned))
            .or_else(|| self.text(block, "key_env"));
        let headers = ["extra_headers", "default_headers"]
            .map(|key| self.config.keys(&join(block, key)))
            .concat();
        Some(Target {
            speaks_anthropic: providers::is_at(&url, "api.anthropic.com"),
            url,
            key,
            headers,
        })
    }

    /// What an alias stands for is written elsewhere, and may be shared with other settings.
    pub(super) fn is_aliased(&mut self, block: &[String], keys: &[&str]) -> bool {
        let is_aliased = self.config.is_alias(block)
            || keys.iter().chain(&["<<"]).any(|key| self.config.is_alias(&join(block, key)));
        if is_aliased {
            let fix = "Write it out, then run `tacita hermes install`.";
            self.unroutable(&block.join("."), "is given by a YAML alias".to_owned(), fix);
        }
        is_aliased
    }

    pub(super) fn entries(&self) -> Vec<Path> {
        let below = |root: &str| {
            Vec::from_iter(
                self.config.keys(&[root]).into_iter().map(|key| vec![root.to_owned(), key]),
            )
        };
        [below("providers"), below("custom_providers")].concat()
    }

    pub(super) fn is_entry(&self, name: &str) -> bool {
        let is_it =
            |called: &String| called.to_lowercase().replace(' ', "-") == name.replace(' ', "-");
        let answers = |entry: &Path| {
            is_it(&entry[1]) || self.text(entry, "name").is_some_and(|it| is_it(&it))
        };
        name.starts_with("custom:") || self.entries().iter().any(answers)
    }

    pub(super) fn provider_name(&self, block: &[String]) -> String {
        self.text(block, "provider").unwrap_or_default().to_lowercase()
    }

    pub(super) fn usual_url(&self, provider: &Provider) -> String {
        self.variables
            .get(provider.url_variable)
            .map_or(provider.url.to_owned(), |url| url.to_string())
    }

    pub(super) fn has_key(&self, provider: &Provider) -> bool {
        provider.keys.iter().any(|key| self.variables.get(key).is_some())
    }

    pub(super) fn key_of(&self, provider: &Provider) -> Option<String> {
        let set = provider.keys.iter().find(|key| self.variables.get(key).is_some());
        set.or(provider.keys.first()).map(|key| key.to_string())
    }

    pub(super) fn text(&self, block: &[String], key: &str) -> Option<String> {
        let text = self.variables.expand(self.config.text(&join(block, key))?.trim());
        (!text.is_empty()).then_some(text)
    }
}

/// Gives a setting that still names one of our providers, which is gone, the one that it stood for.
pub(in crate::hermes::install) fn mend_dangling_providers(config: &mut Document) {
    for block in blocks(config, &[&CHOOSERS[..], &["moa"]].concat()) {
        let path = join(&block, "provider");
        let Some(id) = config.text(&path).and_then(|name| name.strip_prefix(OURS)) else {
            continue;
        };
        if config.keys(&["providers", &format!("tacita-{id}")]).is_empty() {
            let built_in =
                [OPENROUTER.names[0], OPENAI.names[0]].into_iter().find(|name| *name == id);
            let _ = config.set(
                &Vec::from_iter(path.iter().map(String::as_str)),
                built_in.unwrap_or("custom"),
            );
        }
    }
}

pub(super) fn blocks(config: &Document, roots: &[&str]) -> Vec<Path> {
    let mut found = Vec::new();
    let mut pending = Vec::from_iter(roots.iter().rev().map(|root| vec![root.to_string()]));
    while let Some(path) = pending.pop() {
        let keys = config.keys(&path);
        let chooses = keys.iter().any(|key| key == "provider" || key == "base_url");
        pending.extend(
            keys.iter().rev().filter(|key| !key.starts_with("extra_")).map(|key| join(&path, key)),
        );
        if chooses
            || path == ["model"]
            || config.is_alias(&path) && path.len() <= 2 && path[0] != "model"
        {
            found.push(path);
        }
    }
    found
}

pub(super) fn join(path: &[String], key: &str) -> Path {
    [path, &[key.to_owned()]].concat()
}

pub(super) fn variable_named_by(text: &str) -> Option<&str> {
    text.trim().strip_prefix("${")?.strip_suffix('}')
}
