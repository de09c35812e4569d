//! Tells the leak guard what each of Hermes's tools is about to do.

use std::path::PathBuf;

use tacita_boundary::guard::{Call as Act, Guard, Refusal};

use super::event::Call;
use super::{Hooks, v4a};
use crate::hooks::strings_of;
use crate::tools;

/// Tools whose arguments stay on this machine, or reach a model only through the scrubber. Any
/// tool that is not named here or below is taken to talk to the outside.
const INWARD: &[&str] = &[
    "delegate_task",
    "execute_code",
    "memory",
    "process",
    "session_search",
    "skill_manage",
    "skill_view",
    "skills_list",
    "todo",
];

impl Hooks<'_> {
    pub(super) fn guard(&self, call: &Call) -> Result<(), Refusal> {
        let Some(session) = self.session else { return Ok(()) };
        let guard = Guard::new(self.folder, session.home().path(), &self.scrubber)
            .user_home(&call.user_home);
        match call.tool.as_str() {
            // On another backend a path means a file that is not this machine's.
            "terminal" | "read_file" | "search_files" | "write_file" | "patch"
                if !call.is_local() =>
            {
                Ok(())
            }
            "terminal" | tools::RUN => {
                guard.check(Act::Shell(call.text("command").unwrap_or_default()))
            }
            "read_file" | "search_files" => {
                self.paths(call).iter().try_for_each(|path| guard.check(Act::Read(path)))
            }
            "write_file" | "patch" => {
                self.paths(call).iter().try_for_each(|path| guard.check(Act::Write(path)))
            }
            tool if INWARD.contains(&tool) || tools::TOOLS.iter().any(|own| own.name == tool) => {
                Ok(())
            }
            _ => guard.check(Act::Outward(&strings_of(call.args.values()).join("\n"))),
        }
    }

    fn paths(&self, call: &Call) -> Vec<PathBuf> {
        let patched = v4a::paths(call.text("patch").unwrap_or_default());
        call.text("path").into_iter().chain(patched).map(|path| self.locate(call, path)).collect()
    }
}
