//! `tacita completions`

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use super::Outcome;
use crate::cli::Cli;
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tacita completions bash > ~/.local/share/bash-completion/completions/tacita
  tacita completions fish > ~/.config/fish/completions/tacita.fish")]
pub(crate) struct Args {
    /// The shell
    #[arg(value_enum, ignore_case = true)]
    shell: Shell,
}

pub(crate) fn run(args: &Args) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "tacita", &mut script);
    output::bytes(&script).and(Ok(ExitCode::SUCCESS))
}
