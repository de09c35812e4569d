//! The commands and their help.

use clap::{Parser, Subcommand};

use crate::commands::*;
use crate::context::Context;

/// Lets an AI agent use secrets that its model never sees, and keeps signed receipts.
#[derive(Parser)]
#[command(name = "tacita", version, max_term_width = 100, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// Act as one of the owner's agents
    #[arg(long, global = true, value_name = "NAME", help_heading = "Global options")]
    pub(crate) agent: Option<String>,
    /// Print one JSON object
    #[arg(long, global = true, help_heading = "Global options")]
    pub(crate) json: bool,
    /// Confirm without being asked
    #[arg(short, long, global = true, help_heading = "Global options")]
    pub(crate) yes: bool,
}

const EXAMPLES: &str = "\
Examples:
  tacita quickstart                     See it work, in a throwaway home
  tacita init                           Make your own home
  tacita secret import .env             Store your keys
  tacita hermes install                 Protect Hermes Agent
  tacita run -- ./deploy.sh             Give a command the keys, and scrub its output

State lives in $TACITA_HOME, by default your data folder.
Exit status: 0 done; 1 the answer is no; 2 wrong usage or unreadable input; 3 locked, not allowed or unreachable.";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run the whole loop in a throwaway home, and show what a model would have seen
    Quickstart,
    /// Make the owner and this device
    Init(init::Args),
    /// Say whether all is in step
    Status(status::Args),
    /// Run every check, each with its fix
    Doctor(doctor::Args),
    /// Open the pages: files, memory, secrets, receipts and agents, in a browser
    Ui(ui::Args),
    /// Store, list and remove secrets
    Secret(secret::Args),
    /// Keep projects' secrets apart, by folder
    Project(project::Args),
    /// Name, drop or allow the secrets that were detected on an agent's path
    Captured(captured::Args),
    /// Run a command with the secrets, and scrub its output
    Run(run::Args),
    /// Run a command in a sandbox, where it holds only placeholders
    Wrap(wrap::Args),
    /// Copy standard input to standard output, with secrets replaced
    Scrub(scrub::Args),
    /// Stand between an agent and its model, and take the secrets out of each request
    Proxy(proxy::Args),
    /// Keep such proxies in the daemon, one for each agent and provider
    Route(route::Args),
    /// Find secrets in files, staged changes or git history
    Scan(scan::Args),
    /// Scan each commit of this repository before it is made
    GitHook(git_hook::Args),
    /// Keep and recall what agents should remember
    Memory(memory::Args),
    /// Install or remove the plugin for Hermes Agent
    Hermes(hermes::Args),
    /// Protect Claude Code, Codex, Gemini CLI or OpenClaw
    Connect(connect::Args),
    /// Take back what `connect` changed
    Disconnect(connect::Target),
    /// Serve the agent tools over MCP, on standard input and output
    Mcp,
    /// Keep versions of files and folders, and bring them back
    Snapshot(snapshot::Args),
    /// Keep files, with their versions
    Drive(drive::Args),
    /// Save and restore an agent's memory files
    Mirror(mirror::Args),
    /// Add, list and remove the places that keep a copy
    Remote(remote::Args),
    /// Make or join the owner's account on a server, and add it as a remote
    Login(login::Args),
    /// Send to the remotes and receive from them
    Sync(sync::Args),
    /// Read and verify the home or a remote, and mend it
    Check(check::Args),
    /// Make a recovery kit, try it, and get everything back with it
    Recovery(recovery::Args),
    /// Read, export and verify the receipts
    Audit(audit::Args),
    /// Join an owner as an agent or a device, with a one-time code
    #[command(alias = "enroll")]
    Enrol(enrol::Args),
    /// Let agents and devices in, renew or change their access, and shut them out
    Member(member::Args),
    /// Let another install read your memory, or read that of another
    Pair(pair::Args),
    /// End a pairing, on either side
    Unpair(pair::Partner),
    /// Keep memory and receipt anchors on an EVM chain
    Chain(chain::Args),
    /// Accept, list and give up shared folders, projects and memory
    Share(share::Args),
    /// Seal what is written from now on under new keys
    Keys(keys::Args),
    /// Host the sync server, which can read nothing, and manage its accounts
    Server(server::Args),
    /// Show and change settings
    Config(config::Args),
    /// Start or stop the process that holds the keys
    Daemon(daemon::Args),
    /// Start and unlock the daemon at boot
    Service(service::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Write a man page for each command
    Man(man::Args),
    /// Answer one event of a connected agent
    #[command(hide = true)]
    Hook(hook::Args),
    /// Work for the Hermes plugin
    #[command(hide = true)]
    HermesPlugin(hermes_plugin::Args),
    /// Build the sandbox for `wrap`
    #[command(hide = true, name = tacita_agent::wrap::ENTRY)]
    WrapInit(wrap::InitArgs),
}

impl Command {
    /// False where standard output belongs to a stream or a child, and so takes no JSON.
    pub(crate) fn reports(&self) -> bool {
        !matches!(self, Self::Mcp | Self::Run(_) | Self::Wrap(_) | Self::Scrub(_))
    }

    pub(crate) fn run(self, context: &Context) -> Outcome {
        match self {
            Self::Quickstart => quickstart::run(context),
            Self::Init(args) => init::run(context, args),
            Self::Status(args) => status::run(context, &args),
            Self::Recovery(args) => recovery::run(context, args),
            Self::Doctor(args) => doctor::run(context, &args),
            Self::Ui(args) => ui::run(context, args),
            Self::Secret(args) => secret::run(context, args),
            Self::Project(args) => project::run(context, args),
            Self::Captured(args) => captured::run(context, args),
            Self::Run(args) => run::run(context, args),
            Self::Wrap(args) => wrap::run(context, args),
            Self::WrapInit(args) => wrap::init(&args),
            Self::Scrub(args) => scrub::run(context, &args),
            Self::Proxy(args) => proxy::run(context, args),
            Self::Route(args) => route::run(context, args),
            Self::Scan(args) => scan::run(context, &args),
            Self::GitHook(args) => git_hook::run(context, &args),
            Self::Memory(args) => memory::run(context, args),
            Self::Hermes(args) => hermes::run(context, args),
            Self::Connect(args) => connect::connect(context, &args),
            Self::Disconnect(target) => connect::disconnect(context, &target),
            Self::Hook(args) => hook::run(args),
            Self::Mcp => mcp::run(context),
            Self::Snapshot(args) => snapshot::run(context, args),
            Self::Drive(args) => drive::run(context, args),
            Self::Mirror(args) => mirror::run(context, args),
            Self::Remote(args) => remote::run(context, args),
            Self::Login(args) => login::run(context, args),
            Self::Sync(args) => sync::run(context, args),
            Self::Check(args) => check::run(context, args),
            Self::Audit(args) => audit::run(context, args),
            Self::Enrol(args) => enrol::run(context, args),
            Self::Member(args) => member::run(context, args),
            Self::Pair(args) => pair::pair(context, args),
            Self::Unpair(partner) => pair::unpair(context, partner),
            Self::Chain(args) => chain::run(context, args),
            Self::Share(args) => share::run(context, args),
            Self::Keys(args) => keys::run(context, args),
            Self::Server(args) => server::run(context, args),
            Self::Config(args) => config::run(context, args),
            Self::Daemon(args) => daemon::run(context, &args),
            Self::HermesPlugin(args) => hermes_plugin::run(context, &args),
            Self::Service(args) => service::run(context, &args),
            Self::Completions(args) => completions::run(&args),
            Self::Man(args) => man::run(context, &args),
        }
    }
}
