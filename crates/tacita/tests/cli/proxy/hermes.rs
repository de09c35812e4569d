//! How `hermes install` edits model URLs. What Hermes makes of them is tested against Hermes, beside the plugin.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use super::wire::{Connection, Upstream};
use crate::support::Sandbox;

struct Hermes {
    sandbox: Sandbox,
    home: PathBuf,
}

impl Hermes {
    fn with(config: &str) -> Self {
        let sandbox = Sandbox::new();
        let home = sandbox.root().join("user/.hermes");
        fs::create_dir(&home).unwrap();
        fs::write(home.join("config.yaml"), config).unwrap();
        Self { sandbox, home }
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.home.join(name)).unwrap()
    }

    fn edit(&self, change: impl FnOnce(String) -> String) {
        fs::write(self.home.join("config.yaml"), change(self.read("config.yaml"))).unwrap();
    }

    fn install(&self) -> Value {
        self.sandbox.tacita(["hermes", "install", "--json"]).ok().json()
    }

    fn routes(&self) -> Vec<Value> {
        self.sandbox.tacita(["route", "list", "--json"]).ok().json()["routes"]
            .as_array()
            .unwrap()
            .clone()
    }

    fn uninstall(&self) -> String {
        self.sandbox.tacita(["hermes", "uninstall"]).ok();
        assert_eq!(self.routes().len(), 0);
        self.read("config.yaml")
    }
}

fn everywhere(url: &str) -> String {
    format!(
        "# mine\nmodel:\n  provider: custom\n  base_url: \"{url}/v1\"  # main\n\
         auxiliary:\n  vision: {{provider: custom, base_url: '{url}/vision'}}\n  compression:\n    base_url: ''\n    \
         fallback_chain:\n      - {{provider: custom, base_url: {url}/chain}}\n\
         delegation:\n  base_url: {url}/sub\nproviders:\n  lab:\n    api: {url}/lab\n\
         custom_providers:\n- name: Old\n  base_url: {url}/old\n\
         fallback_providers:\n- provider: custom\n  base_url: {url}/spare\n"
    )
}

#[test]
fn every_url_is_routed_and_given_back() {
    let upstream = Upstream::new();
    for config in [everywhere(&upstream.url), everywhere(&upstream.url).replace('\n', "\r\n")] {
        let hermes = Hermes::with(&config);
        let url = hermes.install()["routes"][0]["url"].as_str().unwrap().to_owned();
        let routed = hermes.read("config.yaml");
        assert_eq!(
            (routed.matches(&url).count(), routed.contains(&upstream.url)),
            (7, false),
            "{routed}"
        );
        Connection::to(&url).post("/v1/chat", &[], "").has_status(200);
        assert_eq!(upstream.next().target(), "/v1/chat");
        hermes.sandbox.tacita(["doctor"]).ok().says("behind the proxy");

        assert_eq!(hermes.install()["changed"], false);
        assert_eq!(hermes.read("config.yaml"), routed);
        assert_eq!(hermes.uninstall(), config);
    }
}

#[test]
fn no_proxy_leaves_urls_alone_and_doctor_names_each() {
    let config = everywhere(&Upstream::new().url);
    let hermes = Hermes::with(&config);
    hermes.sandbox.tacita(["hermes", "install", "--no-proxy"]).ok();
    assert!(hermes.read("config.yaml").starts_with(&config) && hermes.routes().is_empty());
    let doctor = hermes.sandbox.tacita(["doctor"]).ok();
    assert_eq!(doctor.stdout.matches("goes straight to").count(), 7);
    doctor.says("auxiliary.compression.fallback_chain.0.base_url").says("providers.lab.api");
}

#[test]
fn a_url_that_the_user_changed_or_copied_is_followed() {
    let (first, second) = (Upstream::new(), Upstream::new());
    let config = |url: &str| format!("model:\n  provider: custom\n  base_url: {url}/v1\n");
    let hermes = Hermes::with(&config(&first.url));
    let url = hermes.install()["routes"][0]["url"].as_str().unwrap().to_owned();

    hermes.edit(|text| text.replace(&url, &second.url));
    hermes.sandbox.tacita(["doctor"]).ok().says("model.base_url goes straight to");
    let route = hermes.install()["routes"][0].clone();
    assert_eq!(
        (hermes.routes(), &route["upstream"]),
        (vec![route.clone()], &Value::from(&*second.url))
    );

    let copy = |url: &str| format!("delegation: {{base_url: {url}/v1}}\n");
    hermes.edit(|text| text + &copy(route["url"].as_str().unwrap()));
    assert_eq!(hermes.uninstall(), config(&second.url) + &copy(&second.url));
}

#[test]
fn built_in_providers_are_routed_and_the_rest_is_named() {
    let config = "model:\n  provider: openrouter\nfallback_providers:\n- provider: deepseek\n- provider: openrouter\n\
                  - provider: nous\nauxiliary:\n  vision: {provider: custom, base_url: 'https://ann:hunter@host.invalid'}\n";
    let (hermes, variables) = (Hermes::with(config), "# keys\nDEEPSEEK_API_KEY=none");
    fs::write(hermes.home.join(".env"), variables).unwrap();

    let installed = hermes.sandbox.tacita(["hermes", "install"]).ok().hides("hunter");
    installed
        .says("fallback_providers.2.provider uses nous")
        .says("auxiliary.vision.base_url is not a plain");
    let doctor = hermes.sandbox.tacita(["doctor"]).ok();
    doctor
        .says("uses nous")
        .says("auxiliary.vision.base_url")
        .hides("goes straight to")
        .hides("hunter");
    assert!(
        hermes
            .read(".env")
            .starts_with(&format!("{variables}\nDEEPSEEK_BASE_URL=http://127.0.0.1:"))
    );
    assert_eq!(hermes.install()["changed"], false);
    assert_eq!((hermes.uninstall().as_str(), hermes.read(".env").as_str()), (config, variables));

    // A list that was reordered meanwhile no longer fits the journal.
    hermes.install();
    let reordered = |text: &str| {
        text.replace("fallback_providers:\n", "fallback_providers:\n- provider: xai\n")
    };
    hermes.edit(|text| reordered(&text));
    assert_eq!(hermes.uninstall(), reordered(config));
}
