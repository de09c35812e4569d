//! The files that a wrapped command sees.

use std::env;
use std::path::{Path, PathBuf};

use tacita_sandbox::View;
use tacita_scrub::Placeholder;
use tacita_store::Home;

use super::hermes::Hermes;
use super::{KEY_FOLDERS, Person, Stopped, Wrap};
use crate::drive::Sight;
use crate::protocol::{Cover, RawPath, Surroundings};
use crate::{Client, Failure};

pub(super) fn view(
    wrap: &Wrap,
    client: &Client,
    home: &Home,
    hermes: Option<&Hermes>,
) -> Result<View, Stopped> {
    let folder =
        env::current_dir().map_err(|error| Failure::io("find the working folder", &error))?;
    let user_home = env::home_dir();
    let mut view = View::new(&folder, user_home.as_deref())?;

    let key_folders = user_home.iter().flat_map(|home| KEY_FOLDERS.map(|folder| home.join(folder)));
    let own =
        [home.path(), client.daemon().socket.parent().unwrap_or(home.path())].map(Path::to_owned);
    let unlocking = ["TACITA_NEW_UNLOCK_FILE", "TACITA_UNLOCK_FILE"].map(env::var_os);
    for path in key_folders.chain(own).chain(unlocking.into_iter().flatten().map(PathBuf::from)) {
        view.hide(&path)?;
    }
    for path in &wrap.allowed_paths {
        view.share(path)?;
    }
    if let Some(hermes) = hermes {
        hermes.arrange(&mut view)?;
    }
    view.show_programs(wrap.program.as_ref(), &env::var_os("PATH").unwrap_or_default());

    // Hooks call it inside, and the owner will run it again outside.
    let tacita = crate::this_program()?;
    view.show(&tacita);
    view.protect(&tacita);
    Ok(view)
}

/// What the daemon needs to keep the file tools within the view.
pub(super) fn sight(view: &View, hermes: Option<&Hermes>) -> Sight {
    let hermes_home = hermes.and_then(|hermes| RawPath::absolute(hermes.home()).ok());
    Sight {
        surroundings: Surroundings { hermes_home, ..Surroundings::here() },
        shared: view.shared().cloned().map(RawPath).collect(),
        guarded: view.guarded().cloned().map(RawPath).collect(),
    }
}

pub(super) fn cover(view: &mut View, covers: Vec<Cover>, person: &dyn Person) {
    // A project's `.env` is often a link to a file further up.
    let linked = view.folder().join(".env").canonicalize().ok();
    let mut pointed_out = Vec::new();
    for Cover { path, bytes, imported, unstored } in covers {
        let Ok(real) = path.canonicalize() else { continue };
        let is_yaml = path.extension().is_some_and(|extension| extension == "yaml");
        let bytes = if is_yaml {
            with_quoted_placeholders(bytes.expose())
        } else {
            bytes.expose().to_vec()
        };
        if imported && real == path && linked.as_ref() == Some(&real) && !view.is_shared(&real) {
            view.make(&real, bytes.clone());
        }
        view.replace(&path, bytes);
        if unstored > 0 && view.is_shared(&real) && !pointed_out.contains(&real) {
            person.note(&format!(
                "note: secrets in {} that are not stored are hidden from the command. `tacita secret import` stores them.",
                path.display()
            ));
            pointed_out.push(real);
        }
    }
}

/// In YAML a bare value that starts with a brace is a mapping.
fn with_quoted_placeholders(text: &[u8]) -> Vec<u8> {
    let (mut quoted, mut copied) = (Vec::new(), 0);
    for (span, _) in Placeholder::find_all(text) {
        let (before, after) = (&text[..span.start], text.get(span.end));
        if (before.ends_with(b": ") || before.ends_with(b"- "))
            && after.is_none_or(u8::is_ascii_whitespace)
        {
            quoted.extend([&text[copied..span.start], b"\"", &text[span.clone()], b"\""].concat());
            copied = span.end;
        }
    }
    quoted.extend(&text[copied..]);
    quoted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_value_is_quoted() {
        let text = "a: {{SECRET:A}}\nb: '{{SECRET:B}}'\nc: Bearer {{SECRET:C}}\nd:\n- {{SECRET:D}}";
        let quoted = "a: \"{{SECRET:A}}\"\nb: '{{SECRET:B}}'\nc: Bearer {{SECRET:C}}\nd:\n- \"{{SECRET:D}}\"";
        assert_eq!(with_quoted_placeholders(text.as_bytes()), quoted.as_bytes());
    }
}
