//! The text of a `/secret` message, and that text when it turns up in a model request.

use serde_json::Value;

const COMMAND: &str = "/secret";
const WITHHELD: &str = "[Tacita withheld the value, and did not store it. Ask the user to send the command again \
    when you have finished, or to run `tacita secret set`.]";
/// Hermes appends a message that steers a running turn to a tool result, between these lines.
const STEERING: (&str, &str) = ("[OUT-OF-BAND USER MESSAGE", "\n[/OUT-OF-BAND USER MESSAGE]");

/// Has no `Debug`: it may hold a value.
#[derive(PartialEq, Eq)]
pub(super) enum SecretCommand<'a> {
    /// The value is empty if the next message is to bring it.
    Set {
        name: &'a str,
        value: &'a str,
    },
    List,
    Remove(&'a str),
    ShowPlaceholder(&'a str),
    Unknown,
}

impl<'a> SecretCommand<'a> {
    /// `None` if `text` is not a `/secret` message.
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let (command, rest) = text.trim_start().split_at_checked(COMMAND.len())?;
        // In a Telegram group a command ends in the bot's name.
        let ends = rest.chars().next().is_none_or(|next| next == '@' || next.is_whitespace());
        if !command.eq_ignore_ascii_case(COMMAND) || !ends {
            return None;
        }
        let rest = if rest.starts_with('@') { first_word(rest).1 } else { rest };
        let (verb, rest) = first_word(rest);
        let (name, value) = first_word(rest);
        Some(match (verb.to_ascii_lowercase().as_str(), name.is_empty(), value.is_empty()) {
            ("set", false, _) => match name.split_once('=') {
                Some((name, _)) => Self::Set { name, value: rest[name.len() + 1..].trim() },
                None => Self::Set { name, value: value.trim_end() },
            },
            ("list", true, _) => Self::List,
            ("rm", false, true) => Self::Remove(name),
            ("show-placeholder", false, true) => Self::ShowPlaceholder(name),
            _ => Self::Unknown,
        })
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_once(char::is_whitespace)
        .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// Withholds the values of `/secret set` messages that reached the agent as plain text, and says
/// whether there were any. Nothing is stored from here: a request does not say who sent what.
pub(super) fn withhold_values(request: &mut Value) -> bool {
    let mut search = Search::default();
    for key in ["messages", "input"] {
        for message in request.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten() {
            let from_user = message["role"] == "user";
            search.visit(message, from_user);
        }
    }
    search.changed
}

#[derive(Default)]
struct Search {
    /// The last thing that the user wrote was `/secret set NAME`.
    value_is_next: bool,
    changed: bool,
}

impl Search {
    fn visit(&mut self, value: &mut Value, from_user: bool) {
        match value {
            Value::String(text) if from_user => self.user_text(text),
            Value::String(text) => self.steering(text),
            Value::Array(parts) => parts.iter_mut().for_each(|part| self.visit(part, from_user)),
            Value::Object(fields) => {
                let from_user =
                    from_user && fields.get("type").is_none_or(|kind| kind != "tool_result");
                let texts = fields
                    .iter_mut()
                    .filter(|(key, _)| matches!(key.as_str(), "content" | "text" | "output"));
                texts.for_each(|(_, part)| self.visit(part, from_user));
            }
            _ => {}
        }
    }

    fn steering(&mut self, text: &mut String) {
        let mut from = 0;
        while let Some(opening) = text[from..].find(STEERING.0).map(|at| from + at)
            && let Some(start) = text[opening..].find('\n').map(|at| opening + at + 1)
            && let Some(end) = text[start..].find(STEERING.1).map(|at| start + at)
        {
            let mut message = text[start..end].to_owned();
            self.user_text(&mut message);
            text.replace_range(start..end, &message);
            from = start + message.len();
        }
    }

    /// A value may have many lines, so all that follows its start is withheld.
    fn user_text(&mut self, text: &mut String) {
        let awaited = std::mem::take(&mut self.value_is_next);
        let value_start = match set_command(text) {
            Some("") => {
                self.value_is_next = true;
                return;
            }
            Some(value) => text.trim_end().len() - value.len(),
            None if awaited => 0,
            None => return,
        };
        text.replace_range(value_start.., WITHHELD);
        self.changed = true;
    }
}

/// The value of the first `/secret set` that opens a line, perhaps after a `[sender]`.
fn set_command(text: &str) -> Option<&str> {
    text.match_indices('/').find_map(|(at, _)| {
        let before = text[..at].trim_end_matches(' ');
        let opens_line = before.is_empty() || before.ends_with(['\n', ']']);
        match opens_line.then(|| SecretCommand::parse(&text[at..]))?? {
            SecretCommand::Set { value, .. } => Some(value),
            _ => None,
        }
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn commands_are_read_as_people_type_them() {
        for (text, expected) in [
            (
                "/secret set KEY a — b\n  c\n",
                Some(SecretCommand::Set { name: "KEY", value: "a — b\n  c" }),
            ),
            (
                " /Secret@bot SET KEY\nvalue",
                Some(SecretCommand::Set { name: "KEY", value: "value" }),
            ),
            ("/secret set KEY=a=b c", Some(SecretCommand::Set { name: "KEY", value: "a=b c" })),
            ("/secret set KEY ", Some(SecretCommand::Set { name: "KEY", value: "" })),
            ("/secret list", Some(SecretCommand::List)),
            ("/secret rm KEY", Some(SecretCommand::Remove("KEY"))),
            ("/secret sett KEY value", Some(SecretCommand::Unknown)),
            ("/secretary set KEY value", None),
            ("use /secret set KEY value", None),
        ] {
            assert!(SecretCommand::parse(text) == expected, "{text}");
        }
    }

    #[test]
    fn values_in_a_request_are_withheld() {
        let steered = format!("{{}}\n\n{} …]\n/secret set C hidden{}", STEERING.0, STEERING.1);
        let mut request = json!({"messages": [
            {"role": "system", "content": "/secret set NAME shown"},
            {"role": "user", "content": "first\n[ann] /secret set A hidden\nhidden"},
            {"role": "user", "content": [{"type": "text", "text": "/secret set B"}]},
            {"role": "assistant", "content": "shown"},
            {"role": "user", "content": [{"type": "tool_result", "content": "/secret set NAME shown"}]},
            {"role": "user", "content": "hidden"},
            {"role": "tool", "content": steered},
            {"role": "user", "content": "shown, as is /secret set NAME in a sentence"},
        ]});
        assert!(withhold_values(&mut request));
        let text = request.to_string();
        assert_eq!(
            (text.matches("hidden").count(), text.matches("shown").count()),
            (0, 4),
            "{text}"
        );
    }
}
