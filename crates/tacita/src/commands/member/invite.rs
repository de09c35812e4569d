//! `tacita member add`, `approve` and `cancel`

use std::thread;
use std::time::Duration;

use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::protocol::{
    ApproveMember, InvitationInfo, InviteMember, Invited, Joiner, ListInvitations, RequestInfo,
    WithdrawInvitation,
};

use super::terms::{self, Lease, May};
use crate::commands::Outcome;
use crate::context::{Context, has_terminal};
use crate::output::{self, local_time};

const POLL: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub(super) struct Add {
    /// What you call it. An agent takes over what an earlier one of this name has stored
    name: String,
    /// What it may do with its own files, cards, snapshots and secrets
    #[arg(long, value_name = "RIGHTS", default_value = "read,add", value_parser = terms::may)]
    may: May,
    /// A project of yours whose secrets it may use; `global` names those outside any
    #[arg(long = "project", value_name = "PROJECT", value_delimiter = ',')]
    projects: Vec<String>,
    /// Let it recall your own cards
    #[arg(long)]
    memory: bool,
    /// How many days its access lasts until you renew it, or `none`
    #[arg(long, value_name = "DAYS", default_value = "30", value_parser = terms::lease)]
    lease: Lease,
    /// Invite a device of your own, with every right, in place of an agent
    #[arg(long, conflicts_with_all = ["may", "projects", "memory", "lease"])]
    device: bool,
    /// How long the code works
    #[arg(long, value_name = "MINUTES", default_value_t = 60)]
    valid: u32,
    /// The remote through which it joins [default: a server, or else the first]
    #[arg(long, value_name = "NAME")]
    remote: Option<String>,
    /// Do not wait at the terminal for it to ask
    #[arg(long)]
    no_wait: bool,
}

pub(super) fn add(context: &Context, args: Add) -> Outcome {
    let invited = context.task(&InviteMember {
        name: args.name,
        role: if args.device { Joiner::Device } else { Joiner::Agent },
        rights: args.may.0,
        projects: args.projects.into_iter().collect(),
        memory: args.memory,
        lease_days: Some(args.lease.0),
        valid_minutes: Some(args.valid),
        remote: args.remote,
    })?;
    let Invited { name, code, expires, url, inherits } = &invited;
    if *inherits {
        output::note(&format!(
            "An agent named {name} has stored cards, files or secrets here. The new one will read them, \
             and any cards and files that are stored under that name later. If it should not, run `tacita member cancel {name}` and choose another name."
        ));
    }
    let outcome = context.report(&invited, || {
        format!(
            "On {name}'s machine, which must reach {url}, run:\n\n  tacita enrol {code}\n\n\
             In a chat with Hermes, `/tacita setup` takes the code too. It works once, until {}.\n\
             Before then, approve the machine here with `tacita member approve {name}`.",
            local_time(*expires)
        )
    })?;
    if args.no_wait || context.json || context.yes || !has_terminal() {
        return Ok(outcome);
    }
    output::note("Waiting for it to ask. Ctrl-C ends only the waiting.");
    while invitation(context, name)?.is_some_and(|it| it.request.is_none()) {
        thread::sleep(POLL);
    }
    approve(context, name.clone(), None)
}

pub(super) fn approve(context: &Context, name: String, number: Option<String>) -> Outcome {
    let mut confirmation = number;
    // With no invitation or no request, the daemon says which.
    if confirmation.is_none() {
        let request = invitation(context, &name)?.and_then(|it| it.request);
        if let Some(RequestInfo { machine, confirmation: number, .. }) = &request {
            let asking = format!("the machine {machine:?}, with the number {number}");
            let refusal = Failure::usage(
                format!("{asking}, asks to join as {name} and was not approved"),
                format!(
                    "If your machine shows that number, run `tacita member approve {name} --number \
                     NUMBER`, or pass `--yes`. If not, run `tacita member cancel {name}`."
                ),
            );
            context.confirm(&format!("Does {name} show {number}? Approve {asking}?"), refusal)?;
        }
        // Whoever asks after this look was not shown to the owner, and matches no number.
        confirmation = Some(request.map(|it| it.confirmation).unwrap_or_default());
    }
    let changed = context.task(&ApproveMember { name, confirmation })?;
    terms::report(context, "Approved", &changed)
}

pub(super) fn cancel(context: &Context, name: String) -> Outcome {
    let request = WithdrawInvitation { name };
    context.task(&request)?;
    let name = request.name;
    context.report(&json!({ "cancelled": name }), || format!("The code for {name} works no more."))
}

pub(super) fn row(invitation: &InvitationInfo) -> [String; 5] {
    let InvitationInfo { name, role, expires, request, error } = invitation;
    let remark = match (request, error) {
        (Some(it), _) => format!("{:?} asks, with the number {}", it.machine, it.confirmation),
        (_, Some(error)) => format!("invited, but {error}"),
        _ => format!("invited until {}", local_time(*expires)),
    };
    ["-".to_owned(), name.clone(), role.clone(), String::new(), remark]
}

fn invitation(context: &Context, name: &str) -> Result<Option<InvitationInfo>, Failure> {
    let all = context.task(&ListInvitations)?;
    let Some(found) = all.into_iter().find(|it| it.name.eq_ignore_ascii_case(name)) else {
        return Ok(None);
    };
    found.error.clone().map_or(Ok(Some(found)), Err)
}
