//! `tacita recovery drill`

use std::{env, path};

use tacita_agent::protocol::{Drill, RawPath};
use tacita_agent::{recovery, standing};
use tacita_sync::{Access, Remote};

use super::{Words, describe};
use crate::commands::Outcome;
use crate::context::Context;
use crate::{output, progress};

#[derive(clap::Args)]
#[command(
    after_help = "The folder is made in $TMPDIR, which needs room for all that the remote holds."
)]
pub(super) struct Args {
    #[command(flatten)]
    words: Words,
    /// One of this home's remotes, or an address, which needs no home [default: one that is in step]
    #[arg(long, value_name = "NAME|URL")]
    remote: Option<String>,
}

pub(super) fn run(context: &Context, args: &Args) -> Outcome {
    let (seed, scratch) = (args.words.seed()?, RawPath::absolute(env::temp_dir())?);
    let has_home = context.home()?.is_initialised();
    let drilled = match &args.remote {
        Some(url) if url.contains(path::is_separator) || !has_home => {
            let remote = Remote::parse("origin", url, Access::from_environment())?;
            progress::watch(|progress| recovery::drill(&seed, &remote, &scratch.0, progress))?
        }
        name => context.task(&Drill { seed: (&seed).into(), remote: name.clone(), scratch })?,
    };
    let outcome = context.report(&drilled, || {
        let lines = drilled.manifest.iter().map(|it| {
            format!("{}  {}", it.sha256, it.path.0.to_string_lossy().replace('\n', "\\n"))
        });
        lines.collect::<Vec<_>>().join("\n")
    });
    output::note(&format!(
        "Recovered and verified {} from {}, which was last written {}.",
        describe(drilled.holdings),
        drilled.remote,
        standing::ago(drilled.newest)
    ));
    outcome
}
