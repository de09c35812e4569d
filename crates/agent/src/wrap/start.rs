//! Setting a sandbox up, and starting its command.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::{env, thread};

use tacita_net::Egress;
use tacita_sandbox::{Command, Sandbox, SandboxError, Tunnel};
use tacita_store::Home;

use super::hermes::{self, Hermes};
use super::{Person, Stopped, Wrap, files, host, supervise, variables};
use crate::broker::{self, BrokerRequest};
use crate::protocol::{ListAsking, OpenWrap, WrapSetup};
use crate::{AgentName, Client, Failure, Kind};

/// Programs that are known agents, whose settings and model routes then apply.
const AGENTS: [(&str, &str); 4] =
    [("claude", "claude-code"), ("codex", "codex"), ("gemini", "gemini"), ("openclaw", "openclaw")];
const OTHER_AGENT: &str = "wrap";

impl Wrap {
    /// The agent that the command acts as, unless one was named.
    pub fn usual_agent(&self) -> Result<AgentName, Failure> {
        if hermes::is_program(&self.program) {
            return Hermes::find(&self.arguments)?.agent();
        }
        let known = AGENTS.iter().find(|(program, _)| Path::new(&self.program).ends_with(program));
        known.map_or(OTHER_AGENT, |(_, agent)| agent).parse()
    }

    /// Runs it in this process's place, for the agent that `client` speaks for, and returns its status.
    ///
    /// It takes over the process's signals for good, so the caller should exit soon after.
    pub fn run(self, client: &Client, home: &Home, person: &dyn Person) -> Result<i32, Stopped> {
        let tunnels =
            self.allowed_tcp.iter().map(|text| text.parse()).collect::<Result<Vec<Tunnel>, _>>()?;
        let hermes = Hermes::of(&self, client.caller().agent.as_ref())?;
        let mut view = files::view(&self, client, home, hermes.as_ref())?;
        let settings = host::arrange(client.caller().agent.as_ref(), &mut view);
        let program = self.program.to_string_lossy().into_owned();
        let passed = variables::passed(client, &self.passed, &program, person)?;

        let (lifeline, setup) = client.open_wrap(&OpenWrap {
            inherited: env::vars_os()
                .map(|(name, value)| (name.into_vec().into(), value.into_vec().into()))
                .collect(),
            secret_files: hermes.iter().flat_map(Hermes::secret_files).chain(settings).collect(),
            other_files: hermes.iter().flat_map(Hermes::other_files).collect(),
            broker: BrokerRequest {
                allowed_hosts: self.allowed_hosts.clone(),
                approved: approved(client, &program, person)?,
                egress: Egress::from_environment(),
                ..BrokerRequest::default()
            },
            passed: self.passed.clone(),
            openings: self.openings(),
            sight: files::sight(&view, hermes.as_ref()),
            program,
        })?;
        let WrapSetup { variables, unstored, covers, ca_bundle, routes } = setup;
        self.weaknesses(view.is_in_user_home())
            .iter()
            .for_each(|it| person.note(&format!("weaker: {it}")));
        variables::point_out(&unstored, person);
        files::cover(&mut view, covers, person);

        let mut variables = variables::inside(variables, &view);
        variables.extend(passed);
        variables.extend(hermes.iter().flat_map(Hermes::variable));
        let monitor = Sandbox::new(view, &routes, &tunnels).and_then(|mut sandbox| {
            let bundle = sandbox.add_file("ca-bundle.pem", ca_bundle.into_bytes());
            let proxy = broker::variables(sandbox.proxy(), &bundle);
            variables.extend(proxy.into_iter().map(|(name, value)| (name.into(), value)));
            sandbox.plan(Command { program: self.program, arguments: self.arguments, variables })
        })?;
        thread::scope(|scope| supervise::run(&monitor, &lifeline, scope))
    }

    fn openings(&self) -> Vec<String> {
        let flag = |name: &str, value: &OsStr| format!("--{name} {}", value.display());
        let hosts = self.allowed_hosts.iter().map(|host| flag("allow-host", host.as_ref()));
        let paths = self.allowed_paths.iter().map(|path| flag("allow-path", path.as_ref()));
        let tunnels = self.allowed_tcp.iter().map(|address| flag("allow-tcp", address.as_ref()));
        hosts.chain(paths).chain(tunnels).collect()
    }

    fn weaknesses(&self, is_in_user_home: bool) -> Vec<String> {
        let paths = self
            .allowed_paths
            .iter()
            .map(|path| format!("the command can use and change {}.", path.display()));
        let tunnels = self
            .allowed_tcp
            .iter()
            .map(|address| format!("the command reaches {address} unscrubbed."));
        let passed =
            self.passed.iter().map(|name| format!("the command holds the real value of {name}."));
        let home = is_in_user_home
            .then(|| "the working folder is your home, so the command can use all of it but the dot files.".to_owned());
        paths.chain(tunnels).chain(passed).chain(home).collect()
    }
}

/// Without approval the command still runs, and the broker refuses those secrets.
fn approved(client: &Client, program: &str, person: &dyn Person) -> Result<Vec<String>, Failure> {
    let asking = client.call(&ListAsking)?;
    if !asking.is_empty() && person.approve(&asking, program).is_err() {
        person.note(&format!(
            "note: the broker will not use {} without approval; `--yes` gives it.",
            asking.join(", ")
        ));
        return Ok(Vec::new());
    }
    Ok(asking)
}

impl From<SandboxError> for Stopped {
    fn from(error: SandboxError) -> Self {
        let kind = if error.exit_status() == 3 { Kind::Denied } else { Kind::Usage };
        Self {
            failure: Failure::new(kind, &error, error.next_step()),
            status: error.exit_status().into(),
        }
    }
}
