//! Writes a plan as a Seatbelt profile. Of two rules that match, the later one holds.

use std::path::Path;

use crate::SandboxError;
use crate::plan::{Entry, Kind, Plan};

/// No Mach service but the one that names users, so no keychain, pasteboard or launchd. Of the kernel's state, nothing
/// about other processes, whose environments it would give away.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork)
(deny process-info*)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax" "kern.hostname" "kern.maxfilesperproc" "kern.usrstack64" "kern.version"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow ipc-posix-sem)
(allow file-read-metadata)
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (subpath "/dev/fd"))
(allow pseudo-tty)
(allow file-read* file-write* file-ioctl (literal "/dev/ptmx")
  (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
"#;

const USE: &str = "file-read* file-write* file-map-executable";

/// `site` is the sandbox's own folder, and `terminal` the one that was made for it.
pub(super) fn of(plan: &Plan, site: &Path, terminal: Option<&str>) -> Result<String, SandboxError> {
    let mut rules = Vec::new();
    if let Some(terminal) = terminal {
        rules.push(format!(
            "(allow file-read* file-write-data file-ioctl (literal {}))",
            quoted(terminal.as_ref())?
        ));
    }
    for entry in &plan.layout {
        add(entry, site, &mut rules)?;
    }
    for address in plan.ports.iter().chain([&plan.proxy]) {
        rules.push(format!(
            "(allow network-outbound (remote tcp \"localhost:{}\"))",
            address.port()
        ));
    }
    Ok(BASE.to_owned() + &rules.join("\n"))
}

fn add(
    Entry { path, kind }: &Entry,
    site: &Path,
    rules: &mut Vec<String>,
) -> Result<(), SandboxError> {
    let name = quoted(path)?;
    match kind {
        Kind::Shown => {
            rules.push(format!("(allow file-read* file-map-executable (subpath {name}))"))
        }
        Kind::Shared { pins } => {
            rules.push(format!("(allow {USE} (subpath {name}))"));
            rules.push(format!("(allow network-outbound (literal {name}))"));
            // Rules go by path, so what they guard must not be moved away from under them.
            for pin in pins.iter().map(Path::new).chain([path.as_path()]) {
                rules.push(format!("(deny file-write-unlink (literal {}))", quoted(pin)?));
            }
        }
        Kind::Private if path == site => {
            rules.push(format!(
                "(allow {USE} network-bind network-inbound network-outbound (subpath {name}))"
            ));
        }
        Kind::Link(_) => {}
        Kind::Made(_) if !path.starts_with(site) => {
            rules.push(format!("(deny {USE} file-link (subpath {name}))"))
        }
        Kind::Made(_) | Kind::Protected | Kind::Forbidden => {
            rules.push(format!("(deny file-write* file-link (subpath {name}))"));
        }
        Kind::Private | Kind::Hidden | Kind::Replaced(_) => {
            rules.push(format!("(deny {USE} file-link (subpath {name}))"));
        }
    }
    if matches!(kind, Kind::Private) && path != site {
        // What is granted further down has to be found through it.
        rules.push(format!("(allow file-read-metadata (subpath {name}))"));
    }
    Ok(())
}

fn quoted(path: &Path) -> Result<String, SandboxError> {
    let text = path.to_str().filter(|text| !text.contains(char::is_control));
    let text = text.ok_or_else(|| SandboxError::Unshareable {
        path: path.display().to_string(),
        reason: "its name cannot be written in a Seatbelt profile".to_owned(),
    })?;
    Ok(format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn profile(
        layout: impl IntoIterator<Item = (&'static str, Kind)>,
    ) -> Result<String, SandboxError> {
        let plan = Plan {
            program: "true".into(),
            arguments: Vec::new(),
            variables: Vec::new(),
            folder: "/project".into(),
            layout: layout
                .into_iter()
                .map(|(path, kind)| Entry { path: path.into(), kind })
                .collect(),
            socket: "/site/daemon.sock".into(),
            proxy: "127.0.0.1:3128".parse().unwrap(),
            ports: Vec::new(),
        };
        of(&plan, "/site".as_ref(), None)
    }

    #[test]
    fn a_guard_comes_after_the_grant_that_it_narrows() {
        let shared = Kind::Shared { pins: vec!["/project/a".into()] };
        let text = profile([("/project", shared), ("/project/a/.env", Kind::Replaced(Vec::new()))])
            .unwrap();
        let at = |rule: &str| text.find(rule).unwrap();
        let granted = at(&format!("(allow {USE} (subpath \"/project\"))"));
        assert!(granted < at("(deny file-write-unlink (literal \"/project/a\"))"));
        assert!(granted < at(&format!("(deny {USE} file-link (subpath \"/project/a/.env\"))")));
    }

    #[test]
    fn a_path_stays_text() {
        let text = profile([("/a\")) (allow default) \\", Kind::Shown)]).unwrap();
        assert!(text.contains(r#"(subpath "/a\")) (allow default) \\"))"#));
        assert!(profile([("/a\nb", Kind::Shown)]).is_err());
    }
}
