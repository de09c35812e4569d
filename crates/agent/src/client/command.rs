//! Readies a command: fetches its values, and reports its end.

use tacita_boundary::{Launch, Program, fits_environment};

use super::{Client, Relayed};
use crate::Failure;
use crate::protocol::{Environment, FinishCommand, GetEnvironment, Place, Provision};

/// Which secrets a command gets.
#[derive(Default)]
pub struct Wishes {
    /// Where bare names belong.
    pub place: Place,
    /// The only secrets to put in variables. Placeholders resolve regardless.
    pub only: Option<Vec<String>>,
}

/// A command with its values, and what scrubs its output.
pub struct Prepared<'a> {
    /// The command.
    pub launch: Launch,
    /// Scrubs its output, and writes its receipt with [`Relayed::finish`].
    pub relay: Relayed<'a>,
    /// A sentence for each secret that it did not get.
    pub left_out: Vec<String>,
}

impl Client {
    /// Gives `launch` its values. `approve` is asked about secrets stored with `--ask`, and refuses by failing.
    pub fn prepare(
        &self,
        mut launch: Launch,
        Wishes { place, only }: Wishes,
        approve: impl FnOnce(&[String], &[Program]) -> Result<(), Failure>,
    ) -> Result<Prepared<'_>, Failure> {
        let (placeholders, programs) = (launch.placeholders().to_vec(), launch.programs());
        let name =
            |program: &Program| matches!(program, Program::Named(_)).then(|| program.to_string());
        let chosen = only.is_some();
        let mut request = GetEnvironment {
            place,
            only,
            placeholders: placeholders.iter().map(ToString::to_string).collect(),
            programs: programs.iter().map(name).collect(),
            approved: false,
            joined: true,
        };
        let mut provision = self.call(&request)?;
        if let Provision::NeedsApproval(secrets) = &provision {
            approve(secrets, &programs)?;
            request.approved = true;
            provision = self.call(&request)?;
        }
        let Provision::Granted(Environment { variables, joined, resolved, named, withheld }) =
            provision
        else {
            return Err(super::garbled());
        };

        let mut left_out: Vec<_> = withheld
            .iter()
            .map(|label| format!("{label} needs approval; ask for it with `--only {label}`."))
            .collect();
        if let Some(joined) = joined {
            launch = launch.secrets(joined.into_exposed().into());
        }
        for (name, value) in variables {
            if chosen || fits_environment(name.as_str(), value.expose()) {
                launch = launch.variable(name.as_str(), value.expose());
            } else {
                left_out.push(format!("{name} is too large for a variable; use `{{{{SECRET:{name}|file}}}}` with `--shell`."));
            }
        }
        for (placeholder, value) in placeholders.iter().zip(resolved) {
            launch = launch.resolved(placeholder, value.expose());
        }
        let programs = programs.iter().map(ToString::to_string).collect();
        Ok(Prepared {
            launch,
            relay: Relayed { client: self, detect: true, given: named, programs },
            left_out,
        })
    }
}

impl Relayed<'_> {
    /// Writes the receipt of the finished command.
    pub fn finish(self, exit: i32) -> Result<(), Failure> {
        self.client.call(&FinishCommand { programs: self.programs, secrets: self.given, exit })
    }
}
