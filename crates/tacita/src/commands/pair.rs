//! `tacita pair` and `tacita unpair`

use tacita_agent::Failure;
use tacita_agent::protocol::{ListShares, OfferShare, ShareKind, Shareable};

use super::Outcome;
use super::share::{self, accept, offer};
use crate::context::Context;

#[derive(clap::Args)]
#[command(after_help = "\
The reader gets every card of the chosen memory, scoped ones too, and can change none.

Examples:
  tacita pair --with laptop             A code for your own cards
  tacita pair --with lab --of hermes    A code for an agent's
  tacita pair tacita1…                  On the other install")]
pub(crate) struct Args {
    /// A code from another install, to read its memory; `-` reads standard input
    #[arg(conflicts_with_all = ["with", "agents", "own", "valid"])]
    code: Vec<String>,
    /// What you call the reader
    #[arg(long, value_name = "NAME", default_value = "reader")]
    with: String,
    /// This agent's cards, in place of yours; repeat it for several
    #[arg(long = "of", value_name = "AGENT")]
    agents: Vec<String>,
    /// Your own cards as well
    #[arg(long)]
    own: bool,
    /// The remote that you both reach: its name, or with a code its address from this machine
    #[arg(long)]
    remote: Option<String>,
    /// How long the code works [default: 10]
    #[arg(long, value_name = "MINUTES")]
    valid: Option<u32>,
    #[command(flatten, next_help_heading = "With a code")]
    options: accept::Options,
}

#[derive(clap::Args)]
pub(crate) struct Partner {
    /// A reader of your memory, or memory that you read [default: the only one]
    name: Option<String>,
}

pub(crate) fn pair(context: &Context, args: Args) -> Outcome {
    if !args.code.is_empty() {
        return accept::run(context, &args.code, args.remote, args.options);
    }
    let agents = args.agents.iter().map(|agent| agent.parse().map(Some));
    let own = (args.own || args.agents.is_empty()).then_some(Ok(None));
    let what = Shareable::Memory(own.into_iter().chain(agents).collect::<Result<_, _>>()?);
    offer::invite(
        context,
        &OfferShare {
            what,
            with: args.with,
            write: false,
            remote: args.remote,
            valid_minutes: args.valid,
        },
    )
}

pub(crate) fn unpair(context: &Context, Partner { name }: Partner) -> Outcome {
    let mut shares = context.client()?.call(&ListShares)?;
    shares.given.retain(|guest| {
        matches!(guest.what, Shareable::Memory(_))
            && name.as_deref().is_none_or(|it| offer::is_named(guest, it))
    });
    shares.received.retain(|it| {
        it.kind == Some(ShareKind::Memory)
            && name
                .as_deref()
                .is_none_or(|name| share::find(std::slice::from_ref(it), name).is_ok())
    });
    match (&shares.given[..], &shares.received[..]) {
        ([], []) => {
            Err(Failure::usage("there is no such pairing", "`tacita share list` shows them."))
        }
        ([], [memory]) => share::leave(context, memory),
        (readers, []) if readers.len() == 1 || name.is_some() => offer::end(context, readers),
        _ => Err(Failure::usage(
            "there are several pairings",
            "Name one, or give its id from `tacita share list`.",
        )),
    }
}
