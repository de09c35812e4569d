//! Inviting someone to memory, a folder or a project, and shutting them out again.

use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::protocol::{EndShare, Guest, ListShares, OfferShare, ShareEnded, Shareable};

use super::is_called;
use crate::commands::Outcome;
use crate::context::Context;
use crate::output::{self, join};

#[derive(clap::Args)]
pub(crate) struct Invitee {
    /// What you call them
    #[arg(long, value_name = "NAME", default_value = "guest")]
    with: String,
    /// Let them add, change and remove too; you keep every earlier version
    #[arg(long)]
    write: bool,
    /// The remote that you both reach [default: a server, or else the first]
    #[arg(long, value_name = "NAME")]
    remote: Option<String>,
    /// How long the code works [default: 10]
    #[arg(long, value_name = "MINUTES")]
    valid: Option<u32>,
}

#[derive(clap::Args)]
pub(crate) struct Leaver {
    /// A name, or the start of an id [default: everyone]
    #[arg(long, value_name = "NAME")]
    from: Option<String>,
}

pub(crate) fn share(context: &Context, what: Shareable, invitee: Invitee) -> Outcome {
    let Invitee { with, write, remote, valid } = invitee;
    invite(context, &OfferShare { what, with, write, remote, valid_minutes: valid })
}

pub(crate) fn invite(context: &Context, request: &OfferShare) -> Outcome {
    let offered = context.task(request)?;
    if !offered.withheld.is_empty() {
        output::note(&format!(
            "Programs obey these, so they are not shared: {}.",
            join(&offered.withheld)
        ));
    }
    let command =
        if matches!(request.what, Shareable::Memory(_)) { "pair" } else { "share accept" };
    context.report(&offered, || {
        let (member, code, until) = (&offered.member, &offered.code, output::local_time(offered.expires));
        let verb = if request.write { "read and change" } else { "read" };
        let quoted = if member.contains(' ') { format!("'{member}'") } else { member.clone() };
        format!(
            "This lets {member} {verb} {}. It works once, until {until}. They run:\n\n  tacita {command} {code}\n\n\
             Then compare the number that they see, and approve:\n\n  tacita member approve {quoted}",
            describe(&request.what)
        )
    })
}

pub(crate) fn unshare(context: &Context, what: &Shareable, Leaver { from }: Leaver) -> Outcome {
    let mut guests = context.client()?.call(&ListShares)?.given;
    guests.retain(|guest| guest.what == *what);
    if guests.is_empty() {
        let next_step =
            "`tacita share list` shows what is. `tacita share leave` gives up another owner's.";
        return Err(Failure::usage(format!("{} is shared with nobody", describe(what)), next_step));
    }
    let names = join(guests.iter().map(|guest| &guest.name));
    guests.retain(|guest| from.as_deref().is_none_or(|typed| is_named(guest, typed)));
    if guests.is_empty() {
        return Err(Failure::usage(
            "none of its guests has that name or id",
            format!("They are: {names}."),
        ));
    }
    end(context, &guests)
}

pub(crate) fn is_named(guest: &Guest, typed: &str) -> bool {
    is_called(&guest.name, &guest.id, typed.trim())
}

pub(crate) fn end(context: &Context, guests: &[Guest]) -> Outcome {
    let whom = join(guests.iter().map(|it| format!("{} out of {}", it.name, describe(&it.what))));
    let refusal = Failure::usage("nobody was shut out", "Pass `--yes` to confirm.");
    context.confirm(&format!("Shut {whom}?"), refusal)?;
    let ids = Vec::from_iter(guests.iter().map(|guest| guest.id.clone()));
    let ShareEnded { rotate, unsent } = context.task(&EndShare { guests: ids.clone() })?;
    if let Some(failure) = &unsent {
        output::note(&format!(
            "warning: until a sync gets through, other devices and guests write under the old key: {failure}\n{}",
            failure.next_step
        ));
    }
    context.report(&json!({ "revoked": ids, "rotate": rotate, "unsent": unsent }), || {
        let secrets = match &rotate[..] {
            [] => String::new(),
            labels => format!("\nThey have seen these secrets, so rotate them: {}.", join(labels)),
        };
        format!("Shut {whom}. What is written from now on is closed to them; what they have read is not.{secrets}")
    })
}

pub(super) fn describe(what: &Shareable) -> String {
    match what {
        Shareable::Folder(path) => format!("the folder {path}"),
        Shareable::Project(project) => format!("the project {project}"),
        Shareable::Memory(shelves) => {
            let whose = shelves
                .iter()
                .map(|it| it.as_ref().map_or("your".to_owned(), |agent| format!("{agent}'s")));
            format!("{} cards", Vec::from_iter(whose).join(" and "))
        }
    }
}
