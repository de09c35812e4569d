//! `tacita member`

mod invite;
mod terms;

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::protocol::{
    AdoptRecords, DiscardMember, DismissRecords, ListInvitations, ListMembers, ListRemotes,
    ListShares, MemberInfo, RevokeMember, Revoked, Seed, SyncRemotes,
};

pub(super) use self::terms::describe as terms;
use super::{Outcome, recovery};
use crate::context::Context;
use crate::output::{self, count, join};

/// How much of a fingerprint is shown, and how little may be typed.
const SHOWN: usize = 12;
const SHORTEST: usize = 4;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tacita member add scout --project shop    A one-time code for an agent on another machine
  tacita member approve scout
  tacita member renew scout
  tacita member list
  tacita member revoke old-laptop           By name, or by the start of its id
  tacita member adopt old-laptop            Take in what it wrote after this device last heard from it")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// List the members with their rights and leases, and the open invitations
    List,
    /// Make a one-time code with which an agent or a device asks to join
    Add(invite::Add),
    /// Let in the machine that has used the code
    Approve {
        /// The name that the code was made for
        name: String,
        /// The number that the machine shows, in place of a question
        #[arg(long)]
        number: Option<String>,
    },
    /// End an invitation, and turn away whoever has used its code
    Cancel {
        /// The name that the code was made for
        name: String,
    },
    /// Confirm a member's access for another lease
    Renew(terms::Renew),
    /// Give an agent other rights, in place of those that it has
    Change(terms::Change),
    /// Shut a member out, and start new keys that it does not get
    Revoke {
        /// Its name, or the start of its id
        member: String,
        /// Sign as the owner, with a kit or enough shares, when devices have revoked each other
        #[arg(long, visible_alias = "share", value_name = "FILE", num_args = 1..)]
        kit: Vec<PathBuf>,
        /// Also set aside all that this agent or guest ever wrote, but for its receipts
        #[arg(long, conflicts_with = "kit")]
        discard: bool,
    },
    /// Take in the records of a member that were kept aside
    Adopt {
        /// Its name, or the start of its id
        member: String,
    },
    /// Decide against those records, so that a prune stops keeping file content for them
    Dismiss {
        /// Its name, or the start of its id
        member: String,
    },
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    let members = context.client()?.call(&ListMembers)?;
    match args.action {
        Action::List => list(context, &members),
        Action::Add(args) => invite::add(context, args),
        Action::Approve { name, number } => invite::approve(context, name, number),
        Action::Cancel { name } => invite::cancel(context, name),
        Action::Renew(args) => terms::renew(context, find(&members, &args.member)?, &args),
        Action::Change(args) => terms::change(context, find(&members, &args.member)?, &args),
        Action::Revoke { member, kit, discard } => {
            revoke(context, find(&members, &member)?, &kit, discard)
        }
        Action::Adopt { member } => adopt(context, find(&members, &member)?),
        Action::Dismiss { member } => dismiss(context, find(&members, &member)?),
    }
}

fn list(context: &Context, members: &[MemberInfo]) -> Outcome {
    let row = |member: &MemberInfo| {
        let remarks = [
            member.this_device.then(|| "this device".to_owned()),
            member.revoked.then(|| "revoked".to_owned()),
            (!member.revoked && member.role != "device").then(|| member.rights.join("+")),
            terms::lease_in_words(member),
            member.disputed.then(|| "until the kit decides".to_owned()),
            (member.kept_aside > 0)
                .then(|| format!("{} kept aside", count(member.kept_aside, "record"))),
        ];
        [
            format!("{:.SHOWN$}", member.id),
            member.name.clone().unwrap_or_default(),
            member.role.clone(),
            member.added.map(output::local_time).unwrap_or_default(),
            join(remarks.into_iter().flatten()),
        ]
    };
    let invitations = context.task(&ListInvitations)?;
    context.report(&json!({ "members": members, "invitations": invitations }), || {
        output::table(members.iter().map(row).chain(invitations.iter().map(invite::row)))
    })
}

fn revoke(context: &Context, member: &MemberInfo, kit: &[PathBuf], discard: bool) -> Outcome {
    let name = title(member);
    if member.this_device {
        return Err(Failure::usage(
            format!("{name} is this device"),
            "Revoke it from another one. `tacita member list` shows their ids.",
        ));
    }
    if discard && member.role == "device" {
        return Err(Failure::usage(
            format!("{name} is a device, and what it wrote is your own"),
            "Leave out `--discard`.",
        ));
    }
    let kit = (!kit.is_empty()).then(|| recovery::seed_in(kit)).transpose()?;
    let refusal = Failure::usage(format!("{name} was not revoked"), "Pass `--yes` to confirm.");
    let further = if discard { ", and set aside its files, cards and secrets" } else { "" };
    context.confirm(&format!("Shut {name} out for good{further}?"), refusal)?;
    let (id, kit) = (member.id.clone(), kit.as_ref().map(Seed::from));
    let Revoked { rotate } = match discard {
        true => context.client()?.call(&DiscardMember { id })?,
        false => context.client()?.call(&RevokeMember { id, kit })?,
    };
    if discard {
        output::note(
            "What it wrote is kept aside, unless you had adopted it, and those values are no longer masked. \
             `tacita member adopt` takes it all back, for good.",
        );
    }
    let unsent = send_revocation(context, member)?;
    if member.held_seed {
        output::note(&format!(
            "warning: {name} held the owner's seed. Unless `tacita recovery seal` erased it there, whoever has \
             the device can enrol again. `tacita recovery migrate` moves everything to a new owner and kit."
        ));
    }
    if member.role == "device" && !context.client()?.call(&ListShares)?.received.is_empty() {
        output::note(&format!(
            "warning: {name} has the keys to what others share with you. Ask them to end those shares, and to \
             invite you anew."
        ));
    }
    let data = json!({ "revoked": member.id, "name": member.name, "held_seed": member.held_seed, "rotate": rotate, "unsent": unsent });
    context.report(&data, || {
        let secrets = match &rotate[..] {
            [] => String::new(),
            labels => format!("\nIt could read these secrets, so rotate them: {}.", join(labels)),
        };
        format!(
            "Revoked {name}. It cannot read what is written from now on; other devices learn that at their \
             next sync.{secrets}\nChange the credentials that it had for the remotes too."
        )
    })
}

/// A server goes on serving a member until it has heard. Returns the remotes that may not have.
///
/// A folder or a bucket enforces nothing, so a device's revocation goes there with the next sync.
fn send_revocation(context: &Context, member: &MemberInfo) -> Result<Vec<String>, Failure> {
    let mut unsent = Vec::new();
    for remote in context.client()?.call(&ListRemotes)?.remotes {
        let (name, is_server) = (remote.name, remote.server.is_some());
        if (is_server || member.role != "device")
            && let Err(failure) =
                context.task(&SyncRemotes { name: Some(name.clone()) }).and_then(|it| it.verdict())
        {
            let effect = if is_server { ", and would then still serve the member" } else { "" };
            output::note(&format!(
                "warning: {name} may not have the revocation yet{effect}: {failure}\n{}",
                failure.next_step
            ));
            unsent.push(name);
        }
    }
    Ok(unsent)
}

fn adopt(context: &Context, member: &MemberInfo) -> Outcome {
    let name = title(member);
    if member.kept_aside > 0 {
        let records = count(member.kept_aside, "record");
        let refusal = Failure::usage(format!("{records} stay aside"), "Pass `--yes` to confirm.");
        context.confirm(
            &format!("Whoever has {name} may have written them. Take in {records}?"),
            refusal,
        )?;
    }
    let adopted = context.client()?.call(&AdoptRecords { id: member.id.clone() })?;
    context.report(&json!({ "adopted": adopted }), || match adopted {
        0 => {
            format!("Nothing of {name} is kept aside. `tacita sync` fetches what the remotes have.")
        }
        _ => format!(
            "Took in {} of {name}, which gets no right back. `tacita sync` fetches their files.",
            count(adopted, "record")
        ),
    })
}

fn dismiss(context: &Context, member: &MemberInfo) -> Outcome {
    let name = title(member);
    if !member.revoked && member.kept_aside == 0 {
        return Err(Failure::usage(
            format!("{name} is not revoked"),
            "Only a member that has lost its rights has records that are kept aside.",
        ));
    }
    let refusal = Failure::usage(format!("{name} was not dismissed"), "Pass `--yes` to confirm.");
    context.confirm(&format!("Give up the files that {name} stored too late?"), refusal)?;
    context.client()?.call(&DismissRecords { id: member.id.clone() })?;
    context.report(&json!({ "dismissed": member.id }), || {
        format!("`tacita snapshot prune` no longer waits for {name}.")
    })
}

/// Two machines often have one name, so a name must be clear among those that are not this one.
pub(super) fn find<'a>(members: &'a [MemberInfo], typed: &str) -> Result<&'a MemberInfo, Failure> {
    let typed = typed.trim();
    let matches = |member: &&MemberInfo| {
        member.name.as_deref() == Some(typed)
            || (typed.len() >= SHORTEST && member.id.starts_with(&typed.to_ascii_lowercase()))
    };
    let (own, mut others): (Vec<_>, Vec<_>) =
        members.iter().filter(matches).partition(|member| member.this_device);
    // An agent that has moved to a new machine has its name twice.
    if others.iter().all(|it| it.role == "agent") && others.iter().any(|it| !it.revoked) {
        others.retain(|member| !member.revoked);
    }
    match (&others[..], &own[..]) {
        ([member], _) | ([], [member]) => Ok(member),
        ([], _) => Err(Failure::usage(
            "no member has that name or id",
            "`tacita member list` shows them, and `tacita sync` fetches new ones.",
        )),
        (several, _) => Err(Failure::usage(
            format!("that could be {}", join(several.iter().copied().map(title))),
            "Give the id.",
        )),
    }
}

fn title(member: &MemberInfo) -> String {
    match &member.name {
        Some(name) => format!("{name} ({:.SHOWN$})", member.id),
        None => format!("{:.SHOWN$}", member.id),
    }
}
