//! One caller of the open home.

use std::path::Path;

use tacita_audit::{Audit, Receipt};
use tacita_drive::Drives;
use tacita_store::{Home, Store, agent_project};
use tacita_vault::{Captures, Label, ProjectName, Scope, Vault};

use super::{Service, Views};
use crate::daemon::Handle;
use crate::drive::Sight;
use crate::protocol::{Caller, GetStatus, Named, Place, Status};
use crate::settings::{AgentSettings, Settings};
use crate::snapshots::Watching;
use crate::{AgentName, Failure};

/// The owner or one agent, in one folder. Its other methods are in the files beside this one, by subject.
pub(crate) struct Session<'a> {
    pub(super) service: &'a Service,
    caller: Caller,
    /// Present inside `wrap`.
    sight: Option<&'a Sight>,
}

impl<'a> Session<'a> {
    pub(crate) fn new(service: &'a Service, Caller { agent, folder }: Caller) -> Self {
        // Links name real paths. A folder that is gone keeps the project that its name implies.
        let folder = folder.canonicalize().unwrap_or(folder);
        Self { service, caller: Caller { agent, folder }, sight: None }
    }

    /// For a caller inside `wrap`, which is given no value and changes no secret.
    pub(crate) fn wrapped(service: &'a Service, caller: Caller, sight: &'a Sight) -> Self {
        Self { sight: Some(sight), ..Self::new(service, caller) }
    }

    pub(crate) fn is_wrapped(&self) -> bool {
        self.sight.is_some()
    }

    pub(crate) fn sight(&self) -> Option<&Sight> {
        self.sight
    }

    pub(crate) fn drives(&self) -> &Drives {
        self.service.drives.receive(crate::drive::OWNER, self.received().folders());
        &self.service.drives
    }

    pub(crate) fn received(&self) -> &crate::sharing::Received {
        &self.service.received
    }

    pub(crate) fn agent(&self) -> Option<&AgentName> {
        self.caller.agent.as_ref()
    }

    /// The agent whose own machine this is. There every caller keeps its things under that name.
    pub(crate) fn enrolled(&self) -> Option<&AgentName> {
        self.service.enrolled.as_ref()
    }

    /// Whose cards, files and captured values the caller's are. `None` is the owner's.
    pub(crate) fn holder(&self) -> Option<&AgentName> {
        self.enrolled().or(self.agent())
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.caller.folder
    }

    pub(crate) fn home(&self) -> &Home {
        &self.service.home
    }

    pub(crate) fn handle(&self) -> Handle {
        self.service.handle.clone()
    }

    pub(crate) fn store(&self) -> &Store {
        &self.service.store
    }

    pub(crate) fn syncing(&self) -> &crate::sync::Syncing {
        &self.service.syncing
    }

    pub(crate) fn watching(&self) -> &Watching {
        &self.service.watching
    }

    pub(crate) fn cards(&self) -> &crate::memory::Cards {
        &self.service.cards
    }

    pub(crate) fn audit(&self) -> &Audit {
        &self.service.audit
    }

    pub(crate) fn settings(&self) -> Result<AgentSettings, Failure> {
        Ok(self.service.settings()?.settings.of(self.agent()))
    }

    /// Lends out every agent's settings. Changes wait meanwhile, so `look` must be quick.
    pub(crate) fn with_settings<T>(&self, look: impl FnOnce(&Settings) -> T) -> Result<T, Failure> {
        Ok(look(&self.service.views()?.settings))
    }

    /// Lends out the vault. Changes wait meanwhile, so `look` must be quick.
    pub(crate) fn with_vault<T>(&self, look: impl FnOnce(&Vault) -> T) -> Result<T, Failure> {
        Ok(look(&self.service.views()?.vault))
    }

    /// Like [`Self::with_vault`], with what the caller reaches from its folder.
    pub(crate) fn with_scope<T>(
        &self,
        look: impl FnOnce(&Vault, &Scope) -> T,
    ) -> Result<T, Failure> {
        let views = self.service.views()?;
        Ok(look(&views.vault, &self.scope(&views, &Place::Here)))
    }

    /// Writes a receipt in the caller's name. It is durable on return.
    pub(crate) fn record(&self, mut receipt: Receipt) -> Result<(), Failure> {
        receipt.agent = self.agent().and(self.holder()).map(AgentName::to_string);
        let asks_approval = receipt.decision == Some(tacita_audit::Decision::Requested);
        self.audit().record(receipt)?;
        if asks_approval {
            // What is approved next could rewrite the home, so the log so far goes elsewhere.
            self.wake(crate::sync::ANCHOR.name);
        }
        Ok(())
    }

    pub(crate) fn require_owner(&self) -> Result<(), Failure> {
        self.caller.require_owner()
    }

    pub(crate) fn status(&self, _: GetStatus) -> Result<Status, Failure> {
        let standing = self.standing();
        let (store, views) = (self.store(), self.service.views()?);
        Ok(Status {
            standing,
            owner: store.owner().to_string(),
            device: store.device_name().to_owned(),
            keystore: store.keystore().to_string(),
            holds_seed: store.holds_seed(),
            secrets: views.vault.count(),
            captured: views.captures.values().map(Captures::count).sum(),
            receipts: self.audit().len()?,
            project: views.settings.project_of(self.folder()).cloned(),
        })
    }

    /// The name under which this caller's captured values are kept. No agent can have the owner's.
    pub(super) fn keeper(&self) -> &str {
        self.holder().map_or("(owner)", AgentName::as_str)
    }

    pub(super) fn scope(&self, views: &Views, place: &Place) -> Scope {
        // An agent's machine has no global secrets to write to, and its own project stands in.
        let own = self.enrolled().and_then(|agent| agent_project(agent.as_str()).parse().ok());
        let project: Option<&ProjectName> = match place {
            Place::Here => views.settings.project_of(self.folder()).or(own.as_ref()),
            Place::Global => None,
            Place::Project(project) => Some(project),
        };
        Scope { project: project.cloned(), limit: views.settings.of(self.agent()).projects }
    }

    /// What to look up for a name. Only a bare name with no stated project falls back to the global secrets.
    pub(super) fn look_up(
        &self,
        views: &Views,
        Named { mut label, place }: Named,
    ) -> Result<(Scope, Label), Failure> {
        match (&label.project, &place) {
            (None, Place::Project(project)) => label.project = Some(project.clone()),
            (Some(named), Place::Project(project)) if named == project => {}
            (Some(_), Place::Project(_) | Place::Global) => {
                return Err(Failure::usage(
                    format!("{label} names another project than the flag"),
                    "Give only one of them.",
                ));
            }
            _ => {}
        }
        Ok((self.scope(views, &place), label))
    }
}
