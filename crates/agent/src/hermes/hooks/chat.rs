//! Chat messages: pasted secrets, and `/secret`.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tacita_audit::{Decision, Event, Receipt};
use tacita_vault::{Difference, Edit, Label};

use tacita_proxy::model::SecretCommand;

use super::Hooks;
use crate::Failure;
use crate::protocol::{FindSecret, ListSecrets, Named, Place, RemoveSecret, SetSecret};
use crate::service::Session;

const USAGE: &str = "Usage:\n/secret set NAME VALUE\n/secret set NAME, then the value as your next message\n\
    /secret list\n/secret rm NAME\n/secret show-placeholder NAME";
const DELETE_IT: &str =
    "Delete the message with the value now: the chat platform keeps its own copy.";
const IN_HISTORY: &str =
    "Hermes keeps what is typed here in its input history; `tacita secret set` does not.";
/// Keeps a list within what a chat will carry.
const MAX_LISTED: usize = 100;

impl Hooks<'_> {
    /// Sorts a message whose sender may be anybody, so nothing is stored or receipted.
    pub(super) fn message(&self, text: &str, awaited: Option<&str>) -> Value {
        match (SecretCommand::parse(text), awaited) {
            (Some(SecretCommand::Set { name, value: "" }), _) if name.parse::<Label>().is_ok() => {
                json!({"command": text, "awaits": name})
            }
            (Some(_), _) => json!({"command": text, "awaits": null}),
            (None, Some(name)) if !is_bare_command(text) => {
                json!({"command": format!("/secret set {name}\n{text}"), "awaits": null})
            }
            (None, _) => {
                let scrubbed = self.scrubber.scrub(text.as_bytes());
                let detected = scrubbed.findings.iter().filter(|found| found.detected.is_some());
                let pasted: BTreeSet<String> =
                    detected.map(|found| found.placeholder.to_string()).collect();
                json!({"text": String::from_utf8_lossy(scrubbed.text.as_bytes()), "pasted": pasted})
            }
        }
    }

    pub(super) fn admitted(&self, text: &str, sender: String) -> Result<Value, Failure> {
        self.scrub_text(text, Receipt { sender: Some(sender), ..Receipt::new(Event::Message) })
    }

    pub(super) fn secret(&self, text: &str, sender: Option<String>) -> Result<Value, Failure> {
        let command = SecretCommand::parse(text).unwrap_or(SecretCommand::Unknown);
        let reminder = match (&command, &sender) {
            (SecretCommand::Set { value: "", .. }, _) => None,
            (SecretCommand::Set { .. }, Some(_)) => Some(DELETE_IT),
            (SecretCommand::Set { .. }, None) => Some(IN_HISTORY),
            _ => None,
        };
        let outcome = self.session().and_then(|session| self.obey(session, command, sender));
        let reply = outcome
            .unwrap_or_else(|failure| format!("Nothing was changed: {}", self.told(&failure)));
        Ok(
            json!({"reply": reminder.map_or(reply.clone(), |reminder| format!("{reply}\n{reminder}"))}),
        )
    }

    fn obey(
        &self,
        session: &Session<'_>,
        command: SecretCommand<'_>,
        sender: Option<String>,
    ) -> Result<String, Failure> {
        if matches!(command, SecretCommand::Set { .. } | SecretCommand::Remove(_)) {
            self.require_named_sender(session, sender.as_deref())?;
        }
        match command {
            SecretCommand::Set { name, value: "" } => {
                let name = named(name)?.label;
                Ok(match sender {
                    Some(_) => format!(
                        "Send the value of {name} as your next message, within 120 s. The agent will not see it."
                    ),
                    None => format!(
                        "Give the value on the same line, or run `tacita secret set {name}`."
                    ),
                })
            }
            SecretCommand::Set { name, value } => {
                let edit =
                    Edit { value: Some(value.as_bytes().to_vec().into()), ..Edit::default() };
                let stored = session.set_secret(SetSecret { named: named(name)?, edit, sender })?;
                let verb = if stored.change == Difference::Changed { "Replaced" } else { "Stored" };
                let weak = if stored.weak { " It is short or easy to guess." } else { "" };
                Ok(format!(
                    "{verb} {}. The agent can use it as `{}`.{weak}",
                    stored.secret.name, stored.secret.placeholder
                ))
            }
            SecretCommand::Remove(name) => Ok(format!(
                "Removed {}.",
                session.remove_secret(RemoveSecret { named: named(name)?, sender })?
            )),
            SecretCommand::ShowPlaceholder(name) => {
                Ok(format!("`{}`", session.find_secret(FindSecret(named(name)?))?.placeholder))
            }
            SecretCommand::List => list(session),
            SecretCommand::Unknown => Ok(USAGE.to_owned()),
        }
    }

    /// A sender is `platform:id`. Whoever types at Hermes's own prompt is the owner.
    fn require_named_sender(
        &self,
        session: &Session<'_>,
        sender: Option<&str>,
    ) -> Result<(), Failure> {
        let (Some(sender), Some(allowed)) = (sender, session.settings()?.secret_senders) else {
            return Ok(());
        };
        if allowed.iter().any(|named| named == sender) {
            return Ok(());
        }
        let rule = Some("secret_senders".to_owned());
        self.record(Receipt {
            sender: Some(sender.to_owned()),
            decision: Some(Decision::Refused),
            rule,
            ..Receipt::new(Event::Refusal)
        })?;
        Err(Failure::denied(
            "you may not set or remove secrets",
            format!("The owner can add `{sender}` to `secret_senders` with `tacita config set`."),
        ))
    }
}

fn list(session: &Session<'_>) -> Result<String, Failure> {
    let secrets = session.list_secrets(ListSecrets(Place::Here))?;
    let mut lines =
        vec![format!("Secrets: {}. Keystore: {}.", secrets.len(), session.store().keystore())];
    lines.extend(secrets.iter().take(MAX_LISTED).map(|secret| format!("`{}`", secret.placeholder)));
    if secrets.len() > MAX_LISTED {
        lines.push("`tacita secret list` shows the rest.".to_owned());
    }
    Ok(lines.join("\n"))
}

fn named(name: &str) -> Result<Named, Failure> {
    Ok(Named { label: name.parse()?, place: Place::Here })
}

/// `/stop` and its like are obeyed, where a value that only starts with a slash is still a value.
fn is_bare_command(text: &str) -> bool {
    let word = text.trim().strip_prefix('/');
    word.is_some_and(|word| word.len() <= 12 && word.bytes().all(|byte| byte.is_ascii_lowercase()))
}
