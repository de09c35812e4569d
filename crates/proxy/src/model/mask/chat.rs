//! The chat message `/secret set NAME VALUE`, which an agent that is busy takes for plain text.

use memchr::memmem;

use super::edit::{self, Edit};
use super::join_code;
use super::search::MAX_MASKS;

const COMMAND: &str = "/secret";
pub(super) const WITHHELD: &str = "[Tacita withheld the value, and did not store it. Ask the user to send the \
    command again when you have finished, or to run `tacita secret set`.]";
/// Hermes appends a message that steers a running turn to a tool result, between these lines.
const STEERING: (&str, &str) = ("[OUT-OF-BAND USER MESSAGE", "\n[/OUT-OF-BAND USER MESSAGE]");

/// A `/secret` message. It has no `Debug`: it may hold a value.
#[derive(PartialEq, Eq)]
pub enum SecretCommand<'a> {
    /// Stores a secret.
    Set {
        /// Its name, unchecked.
        name: &'a str,
        /// Empty if the next message is to bring it.
        value: &'a str,
    },
    /// Lists the names.
    List,
    /// Removes the secret of this name.
    Remove(&'a str),
    /// Shows the placeholder for this name.
    ShowPlaceholder(&'a str),
    /// Anything else.
    Unknown,
}

impl<'a> SecretCommand<'a> {
    /// `None` if `text` is not a `/secret` message.
    pub fn parse(text: &'a str) -> Option<Self> {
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

/// Follows one conversation. Nothing is stored from here: a request does not prove who sent what.
#[derive(Default)]
pub(super) struct Chat {
    /// The last thing that the user wrote was `/secret set NAME`.
    value_is_next: bool,
}

impl Chat {
    /// Withholds the values in the conversation's next text. It stops past [`MAX_MASKS`], which the caller refuses.
    pub(super) fn withhold(&mut self, text: &[u8], from_user: bool) -> Vec<Edit> {
        if from_user {
            return self.typed(text);
        }
        let find =
            |from: usize, mark: &str| Some(from + memmem::find(&text[from..], mark.as_bytes())?);
        let (mut edits, mut from) = (Vec::new(), 0);
        while edits.len() <= MAX_MASKS
            && let Some(opening) = find(from, STEERING.0)
            && let Some(start) = find(opening, "\n").map(|at| at + 1)
            && let Some(end) = find(start, STEERING.1)
        {
            edits.extend(edit::shift(self.typed(&text[start..end]), start));
            from = end;
        }
        edits
    }

    /// A value may have many lines, so the rest of its message is withheld.
    fn typed(&mut self, text: &[u8]) -> Vec<Edit> {
        let Ok(text) = str::from_utf8(text) else { return Vec::new() };
        let awaited = std::mem::take(&mut self.value_is_next);
        let (mut values, mut from) = (Vec::new(), 0);
        let mut any_command = false;
        let is_news = |value: &str| !["", WITHHELD].contains(&value);
        while values.len() <= MAX_MASKS
            && let Some((start, end)) = next_message(text, from)
        {
            let message = text[start..end].trim_end();
            if let Some(SecretCommand::Set { value, .. }) = SecretCommand::parse(message) {
                any_command = true;
                self.value_is_next = value.is_empty() && end == text.len();
                if is_news(value) {
                    values.push(start + message.len() - value.len()..start + message.len());
                }
            }
            from = end;
        }
        if awaited && !any_command && is_news(text) {
            values.push(0..text.len());
        }
        let values = values.into_iter().map(|value| Edit::new(value, WITHHELD));
        values.chain(join_code::withhold(text.as_bytes())).collect()
    }
}

/// The next `/secret set` that opens a line, perhaps after `[sender]`. After `User:`, as titles and summaries quote a
/// conversation, its message ends with the paragraph.
fn next_message(text: &str, from: usize) -> Option<(usize, usize)> {
    let bytes = text.as_bytes();
    let is_command = |at: &usize| {
        bytes[*at..]
            .get(..COMMAND.len())
            .is_some_and(|word| word.eq_ignore_ascii_case(COMMAND.as_bytes()))
    };
    memchr::memchr_iter(b'/', &bytes[from..]).map(|at| from + at).filter(is_command).find_map(
        |at| {
            let before = text[..at].trim_end_matches(' ');
            let is_quoted = before.ends_with(':');
            let opens = before.is_empty() || is_quoted || before.ends_with(['\n', ']']);
            // The start is enough to tell, and keeps the search linear.
            let start = &text[at..text.floor_char_boundary(at + 256)];
            if !opens || !matches!(SecretCommand::parse(start)?, SecretCommand::Set { .. }) {
                return None;
            }
            let paragraph = is_quoted.then(|| text[at..].find("\n\n")).flatten();
            Some((at, paragraph.map_or(text.len(), |length| at + length)))
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_read_as_people_type_them() {
        let set = |name, value| Some(SecretCommand::Set { name, value });
        for (text, expected) in [
            ("/secret set KEY a — b\n  c\n", set("KEY", "a — b\n  c")),
            (" /Secret@bot SET KEY\nvalue", set("KEY", "value")),
            ("/secret set KEY=a=b c", set("KEY", "a=b c")),
            ("/secret set KEY ", set("KEY", "")),
            ("/secret list", Some(SecretCommand::List)),
            ("/secret rm KEY", Some(SecretCommand::Remove("KEY"))),
            ("/secret sett KEY value", Some(SecretCommand::Unknown)),
            ("/secretary set KEY value", None),
            ("use /secret set KEY value", None),
        ] {
            assert!(SecretCommand::parse(text) == expected, "{text}");
        }
    }
}
