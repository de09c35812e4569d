//! Finds every setting from which Hermes takes a model's URL, and decides how to route it.
//!
//! A URL that Hermes obeys is rewritten in place. A built-in provider is moved by its variable. Where neither would
//! do, since Hermes ignores the URL or infers the key or the protocol from its host, the setting is pointed at a named
//! provider that says those things outright.

mod reading;

pub(super) use self::reading::mend_dangling_providers;
use self::reading::{blocks, join, variable_named_by};
use super::outlet::{Edit, Outlet, Plan, Target, Way, ends_in_anthropic};
use super::providers::{self, BY_VARIABLE, CUSTOM, OPENAI, OPENROUTER, Provider};
use super::variables::Variables;
use crate::hermes::install::yaml::Document;

/// How the providers that are added here are called.
const OURS: &str = "custom:tacita-";
/// Anywhere below these, a map with a `provider` or a `base_url` chooses a model.
const CHOOSERS: [&str; 6] =
    ["model", "auxiliary", "delegation", "fallback_providers", "fallback_model", "model_aliases"];
const HOOKS_ONLY: &str = "The plugin still scrubs the agent's own requests, but not titles or summaries. \
    A provider that takes a key can be routed.";

type Path = Vec<String>;

pub(super) fn outlets(config: &Document, variables: &Variables) -> Vec<Outlet> {
    let mut survey = Survey { config, variables, outlets: Vec::new(), in_use: Vec::new() };
    let mut blocks = blocks(config, &CHOOSERS);
    if blocks.iter().any(|block| survey.provider_name(block) == "moa") {
        blocks.extend(self::blocks(config, &["moa"]));
    }
    blocks.iter().for_each(|block| survey.block(block));
    survey.entries().iter().for_each(|entry| survey.entry(entry));
    survey.variables();
    survey.outlets
}

struct Survey<'a> {
    config: &'a Document,
    variables: &'a Variables,
    outlets: Vec<Outlet>,
    /// The built-in providers that are named, each with the URL that it is given there.
    in_use: Vec<(&'static Provider, Option<String>)>,
}

impl Survey<'_> {
    fn block(&mut self, block: &[String]) {
        let (name, url) = (self.provider_name(block), self.text(block, "base_url"));
        let is_main = block == ["model"];
        // A provider of the user's own goes before a built-in one's alias, but not before its name.
        let is_entry = self.is_entry(&name);
        let answers = |provider: &&Provider| match is_entry {
            true => provider.names[0] == name,
            false => provider.names.contains(&name.as_str()),
        };
        let is_automatic = ["", "auto", "main", "moa"].contains(&name.as_str());
        if self.is_aliased(block, &["provider", "base_url"]) {
            return;
        }
        if let Some(provider) = [&OPENROUTER, &OPENAI].into_iter().find(answers) {
            self.stand_in(block, provider);
        } else if let Some(provider) = BY_VARIABLE.iter().find(answers) {
            self.built_in(block, provider, url);
        } else if is_main && is_automatic && name != "moa" {
            self.automatic(block, url);
        } else if is_main && CUSTOM.contains(&name.as_str()) {
            url.into_iter().for_each(|url| self.custom_main(block, &url));
        } else if is_automatic || CUSTOM.contains(&name.as_str()) || is_entry {
            // Auxiliary calls keep to chat completions, whatever the host.
            let infers_mode = !is_main && block[0] != "auxiliary";
            url.into_iter()
                .for_each(|url| self.in_place(block, "base_url", &url, infers_mode, false));
        } else {
            let reason = format!("uses {name}, whose URL or sign-in cannot be led through a proxy");
            self.unroutable(&join(block, "provider").join("."), reason, HOOKS_ONLY);
        }
    }

    /// Without a provider, Hermes takes a URL that is no cloud's, or else goes by the keys that it finds.
    fn automatic(&mut self, block: &[String], url: Option<String>) {
        let is_at = |domain| {
            url.as_ref()
                .and_then(|url| url.parse().ok())
                .is_some_and(|url| providers::is_at(&url, domain))
        };
        match &url {
            Some(url)
                if !["openrouter.ai", "anthropic.com", "openai.com"].into_iter().any(is_at) =>
            {
                self.custom_main(block, url);
            }
            _ if self.has_key(&OPENROUTER) => self.stand_in(block, &OPENROUTER),
            _ if let Some(provider) =
                BY_VARIABLE.iter().find(|provider| self.has_key(provider)) =>
            {
                self.in_use.push((provider, None));
            }
            _ => {
                let fix = "Choose one with `hermes model`, then run `tacita hermes install`.";
                self.unroutable("model.provider", "is not chosen yet".to_owned(), fix);
            }
        }
    }

    fn built_in(&mut self, block: &[String], provider: &'static Provider, url: Option<String>) {
        let (is_main, is_anthropic) = (block == ["model"], provider.names[0] == "anthropic");
        let is_anthropics = |url: &String| {
            url.parse().is_ok_and(|url| {
                ends_in_anthropic(&url)
                    || providers::is_at(&url, "anthropic.com")
                    || providers::is_known_by_host(&url)
            })
        };
        let obeyed = url.filter(|url| !(is_main && is_anthropic) || is_anthropics(url));
        self.in_use.push((provider, obeyed.clone()));
        // Anthropic's variable goes with a key, and not with a sign-in.
        let wants_url = is_anthropic && is_main;
        if is_anthropic && !self.has_key(provider) {
            let reason = "is anthropic with no key in .env, and after a sign-in auxiliary calls go there directly";
            let fix = "Put ANTHROPIC_API_KEY or ANTHROPIC_TOKEN in Hermes's .env.";
            self.unroutable(&join(block, "provider").join("."), reason.to_owned(), fix);
        }
        let Some(url) = obeyed.clone().or_else(|| wants_url.then(|| self.usual_url(provider)))
        else {
            return;
        };
        let path = join(block, "base_url");
        let Some(mut target) = self.target(&path.join("."), block, &url) else { return };
        target.speaks_anthropic |= is_anthropic;
        target.key = target.key.or_else(|| self.key_of(provider));
        self.routable(
            path.join("."),
            Plan { target, is_obeyed: obeyed.is_some(), edits: vec![Edit::Url(path)] },
        );
    }

    fn custom_main(&mut self, block: &[String], url: &str) {
        let Some(mut target) = self.target("model.base_url", block, url) else { return };
        let has_own_key = self.text(block, "api_key").is_some();
        let implied_key = providers::implied_key(&target.url).filter(|_| !has_own_key);
        if implied_key.is_none() && providers::implied_mode(&target.url).is_none() {
            return self.in_place(block, "base_url", url, false, false);
        }
        let variable = self
            .config
            .text(&join(block, "api_key"))
            .and_then(variable_named_by)
            .map(str::to_owned);
        target.key = implied_key.or(variable);
        if target.key.is_none() {
            let fix =
                "Move the key to .env, write `api_key: ${NAME}`, and run `tacita hermes install`.";
            return self.unroutable(
                "model.base_url",
                "needs a named provider, which must not copy the key".to_owned(),
                fix,
            );
        }
        let id = target.url.endpoint().host.to_string().replace('.', "-");
        self.named(block, &id, target);
    }

    fn stand_in(&mut self, block: &[String], provider: &Provider) {
        let is_ignored = block == ["model"] && provider.names == OPENROUTER.names;
        let url = self
            .text(block, "base_url")
            .filter(|_| !is_ignored)
            .unwrap_or_else(|| self.usual_url(provider));
        let Some(target) = self.target(&join(block, "provider").join("."), block, &url) else {
            return;
        };
        self.named(block, provider.names[0], Target { key: self.key_of(provider), ..target });
    }

    fn named(&mut self, block: &[String], id: &str, target: Target) {
        let entry = ["providers".to_owned(), format!("tacita-{id}")];
        let mode = providers::implied_mode(&target.url)
            .map(str::to_owned)
            .or_else(|| self.text(block, "api_mode"));
        let mut edits = vec![Edit::Url(join(&entry, "base_url"))];
        edits.extend(target.key.clone().map(|key| Edit::Word(join(&entry, "key_env"), key)));
        edits.extend(mode.map(|mode| Edit::Word(join(&entry, "api_mode"), mode)));
        edits.push(Edit::Word(join(block, "provider"), format!("{OURS}{id}")));
        edits.extend(self.text(block, "base_url").map(|_| Edit::Url(join(block, "base_url"))));
        self.routable(join(block, "provider").join("."), Plan { target, is_obeyed: false, edits });
    }

    fn entry(&mut self, entry: &[String]) {
        const URL_KEYS: [&str; 3] = ["api", "url", "base_url"];
        if !self.is_aliased(entry, &URL_KEYS) {
            for key in URL_KEYS {
                self.text(entry, key)
                    .into_iter()
                    .for_each(|url| self.in_place(entry, key, &url, true, true));
            }
        }
    }

    /// Rewrites a URL, and writes down what Hermes would have inferred from the old one.
    fn in_place(
        &mut self,
        block: &[String],
        key: &str,
        url: &str,
        infers_mode: bool,
        infers_key: bool,
    ) {
        let path = join(block, key);
        let Some(mut target) = self.target(&path.join("."), block, url) else { return };
        let lacks = |keys: [&str; 2]| keys.iter().all(|key| self.text(block, key).is_none());
        let mut edits = vec![Edit::Url(path.clone())];
        if let Some(mode) = providers::implied_mode(&target.url)
            .filter(|_| infers_mode && lacks(["api_mode", "transport"]))
        {
            edits.push(Edit::Word(join(block, "api_mode"), mode.to_owned()));
        }
        if let Some(key) = providers::implied_key(&target.url)
            .filter(|_| infers_key && lacks(["api_key", "key_env"]))
        {
            edits.push(Edit::Word(join(block, "key_env"), key.clone()));
            target.key = Some(key);
        }
        self.routable(path.join("."), Plan { target, is_obeyed: true, edits });
    }

    /// Hermes may also switch, or fall back, to any provider that it has a key for.
    fn variables(&mut self) {
        for provider in BY_VARIABLE {
            let uses =
                Vec::from_iter(self.in_use.iter().filter(|(used, _)| used.names == provider.names));
            if uses.is_empty() && !provider.keys.iter().any(|key| self.variables.is_in_file(key)) {
                continue;
            }
            let (name, set) = (provider.url_variable, self.variables.get(provider.url_variable));
            let given =
                || uses.iter().find_map(|(_, url)| url.clone()).filter(|_| provider.url.is_empty());
            let url =
                set.as_deref().cloned().or_else(given).unwrap_or_else(|| provider.url.to_owned());
            if url.is_empty() {
                let fix = "Set that variable in Hermes's .env, then run `tacita hermes install`.";
                self.unroutable(
                    name,
                    "is not set, so Hermes picks a URL by the key".to_owned(),
                    fix,
                );
            } else if let Some(target) = self.target(name, &[], &url) {
                let target = Target {
                    speaks_anthropic: provider.names[0] == "anthropic",
                    key: self.key_of(provider),
                    ..target
                };
                self.routable(
                    name.to_owned(),
                    Plan { target, is_obeyed: set.is_some(), edits: vec![Edit::Variable(name)] },
                );
            }
        }
        // It goes before `model.base_url`.
        const OVERRIDE: &str = "CUSTOM_BASE_URL";
        if let Some(target) =
            self.variables.get(OVERRIDE).and_then(|url| self.target(OVERRIDE, &[], &url))
        {
            self.routable(
                OVERRIDE.to_owned(),
                Plan { target, is_obeyed: true, edits: vec![Edit::Variable(OVERRIDE)] },
            );
        }
    }

    fn routable(&mut self, setting: String, plan: Plan) {
        self.outlets.push(Outlet { setting, way: Way::Routable(plan) });
    }

    fn unroutable(&mut self, setting: &str, reason: String, fix: &'static str) {
        self.outlets
            .push(Outlet { setting: setting.to_owned(), way: Way::Unroutable { reason, fix } });
    }
}
