//! Agents with keys of their own: joining, rights and leases.

mod amendments;
mod codes;
mod joining;
mod overreach;
mod riddance;
mod terms;

use serde_json::Value;

use crate::support::{Ran, Sandbox, TACITA, finish, letters};

const NAME: &str = "scout";

/// An owner with a global secret, two projects and a card, and a machine for the agent.
struct Household {
    owner: Sandbox,
    agent: Sandbox,
    global: String,
    shop: String,
    /// What the agent's machine needs to reach the remote.
    variables: Vec<(String, String)>,
}

impl Household {
    fn on_a_folder() -> Self {
        Self::with(|owner| drop(owner.tacita(["remote", "add", "origin", "remote"]).ok()))
    }

    fn with(add_remote: impl FnOnce(&Sandbox)) -> Self {
        let owner = Sandbox::new();
        owner.tacita(["config", "set", "sync_minutes", "off"]).ok();
        let (global, shop) = (owner.store("GLOBAL_KEY"), owner.store("shop/KEY"));
        owner.store("payroll/KEY");
        owner.tacita(["memory", "add", "The owner drinks oolong."]).ok();
        add_remote(&owner);
        Self { owner, agent: Sandbox::empty(), global, shop, variables: Vec::new() }
    }

    fn invite(&self, flags: &[&str]) -> String {
        let invited = self.owner.tacita([&["member", "add", NAME, "--json"], flags].concat()).ok();
        invited.json()["code"].as_str().unwrap().to_owned()
    }

    fn enrol(&self, arguments: &[&str]) -> Ran {
        let mut command = self.agent.command(TACITA);
        finish(command.envs(self.variables.clone()).arg("enrol").args(arguments), "")
    }

    fn join(&self, flags: &[&str]) {
        self.enrol(&[&self.invite(flags), "--wait", "0"]).exits(3).says("has not approved");
        self.owner.tacita(["member", "approve", NAME, "--yes"]).ok();
        self.enrol(&[]).ok().says("Enrolled as the agent scout");
        self.agent.tacita(["config", "set", "sync_minutes", "off"]).ok();
    }

    /// Runs `tacita member VERB scout` as the owner.
    fn member(&self, verb: &str, flags: &[&str]) -> Ran {
        self.owner.tacita([&["member", verb, NAME], flags].concat())
    }

    /// Brings the agent's news to the owner.
    fn carry(&self) {
        self.agent.tacita(["sync"]).ok().hides("foreign");
        self.owner.tacita(["sync"]).ok().hides("foreign");
    }

    fn listed(&self) -> Value {
        let listed = self.owner.tacita(["member", "list", "--json"]).ok().json();
        listed["members"].as_array().unwrap().iter().rfind(|it| it["name"] == NAME).unwrap().clone()
    }

    /// Has the agent save a file with new content, and returns that.
    fn save(&self, name: &str) -> String {
        let content = letters(60);
        self.agent.write(name, &content);
        self.agent.tacita(["--agent", "hermes", "drive", "save", name]).ok();
        content
    }

    fn fetched(&self, name: &str) -> String {
        self.owner.tacita(["drive", "fetch", name, "--for", NAME, "--to", name]).ok();
        self.owner.read(name)
    }
}

fn cards(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.tacita(["memory", "list", "--json"]).ok().json()["cards"].as_array().unwrap().clone()
}

fn texts(sandbox: &Sandbox) -> Vec<String> {
    let mut texts: Vec<_> =
        cards(sandbox).iter().map(|card| card["text"].as_str().unwrap().to_owned()).collect();
    texts.sort();
    texts
}
