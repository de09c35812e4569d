//! `tacita member renew` and `change`, and a member's terms in words.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use tacita_agent::Failure;
use tacita_agent::protocol::{AmendMember, Changed, MemberInfo, OwnRights};
use tacita_sync::joining::Phase;

use super::title;
use crate::commands::Outcome;
use crate::context::Context;
use crate::output::{self, join, local_time};

#[derive(Clone, Copy)]
pub(super) struct May(pub(super) OwnRights);

/// In days. 0 is none.
#[derive(Clone, Copy)]
pub(super) struct Lease(pub(super) u32);

#[derive(clap::Args)]
pub(super) struct Renew {
    /// Its name, or the start of its id
    pub(super) member: String,
    /// How many days this lease and later ones last, or `none` [default: as before]
    #[arg(long, value_name = "DAYS", value_parser = lease)]
    lease: Option<Lease>,
    /// End this one lease at the start of a day or at a time. One in the past suspends the member
    #[arg(long, value_name = "DATE", value_parser = until, conflicts_with = "lease")]
    until: Option<Timestamp>,
}

#[derive(clap::Args)]
pub(super) struct Change {
    /// Its name, or the start of its id
    pub(super) member: String,
    /// What it may do with its own files, cards, snapshots and secrets: read,add,delete,share
    #[arg(long, value_name = "RIGHTS", value_parser = may)]
    may: Option<May>,
    /// The projects whose secrets it may use, in place of those that it has
    #[arg(long = "project", value_name = "PROJECT", value_delimiter = ',')]
    projects: Vec<String>,
    /// Take every project from it
    #[arg(long, conflicts_with = "projects")]
    no_projects: bool,
    /// Let it recall your own cards
    #[arg(long)]
    memory: bool,
    /// Stop that
    #[arg(long, conflicts_with = "memory")]
    no_memory: bool,
}

pub(super) fn renew(context: &Context, member: &MemberInfo, args: &Renew) -> Outcome {
    let request = AmendMember {
        id: member.id.clone(),
        renew: true,
        lease_days: args.lease.map(|it| it.0),
        until: args.until,
        ..AmendMember::default()
    };
    let changed = context.task(&request)?;
    let has_ended = matches!(changed.member.state, Phase::Paused | Phase::Lapsed);
    report(context, if has_ended { "Suspended" } else { "Renewed" }, &changed)
}

pub(super) fn change(context: &Context, member: &MemberInfo, args: &Change) -> Outcome {
    let names_projects = args.no_projects || !args.projects.is_empty();
    let request = AmendMember {
        id: member.id.clone(),
        rights: args.may.map(|it| it.0),
        projects: names_projects.then(|| args.projects.iter().cloned().collect()),
        memory: (args.memory || args.no_memory).then_some(args.memory),
        ..AmendMember::default()
    };
    if request.rights.is_none() && request.projects.is_none() && request.memory.is_none() {
        return Err(Failure::usage(
            "nothing was named to change",
            "Pass `--may`, `--project`, `--no-projects`, `--memory` or `--no-memory`.",
        ));
    }
    report(context, "Changed", &context.task(&request)?)
}

pub(super) fn report(context: &Context, done: &str, changed: &Changed) -> Outcome {
    let outcome = context.report(changed, || {
        let rotate = match &changed.rotate[..] {
            [] => String::new(),
            labels => format!("\nIt could read these secrets, so rotate them: {}.", join(labels)),
        };
        format!("{done} {}. {}{rotate}", title(&changed.member), describe(&changed.member))
    })?;
    let Some(unsent) = &changed.unsent else { return Ok(outcome) };
    let message = format!("it is done here, but a remote has not heard of it: {unsent}");
    Ok(output::fail(&Failure { message, ..unsent.clone() }, false))
}

/// What a member may do, and for how long, as sentences.
pub(crate) fn describe(member: &MemberInfo) -> String {
    let projects = match &member.projects[..] {
        [] => String::new(),
        projects => format!(" It uses the secrets of {}.", join(projects)),
    };
    let memory = if member.memory { " It recalls the owner's cards." } else { "" };
    let lease = lease_in_words(member).unwrap_or_else(|| "no lease".to_owned());
    format!("Rights: {}; {lease}.{projects}{memory}", join(&member.rights))
}

pub(super) fn lease_in_words(member: &MemberInfo) -> Option<String> {
    let end = local_time(member.expires?);
    match member.state {
        Phase::Active => Some(format!("lease until {end}")),
        Phase::Expiring => Some(format!("lease ends soon, on {end}")),
        Phase::Paused => Some(format!("lease ended on {end}, so it only reads")),
        Phase::Lapsed => Some(format!("lease ended on {end}, so it has no access")),
        Phase::Revoked => None,
    }
}

pub(super) fn may(text: &str) -> Result<May, String> {
    let mut rights = OwnRights::default();
    for word in text.split([',', ' ', '+']).filter(|word| !word.is_empty()) {
        match word.to_ascii_lowercase().as_str() {
            "read" => {}
            "add" => rights.add = true,
            "delete" => rights.delete = true,
            "share" => rights.share = true,
            _ => return Err("the rights are read, add, delete and share".to_owned()),
        }
    }
    if rights.delete && !rights.add {
        return Err("a deletion is a record too, so `delete` needs `add`".to_owned());
    }
    Ok(May(rights))
}

pub(super) fn lease(text: &str) -> Result<Lease, String> {
    let text = text.trim().to_ascii_lowercase();
    if ["none", "never", "off"].contains(&text.as_str()) {
        return Ok(Lease(0));
    }
    let number = ["days", "day", "d"].iter().find_map(|unit| text.strip_suffix(unit));
    (number.unwrap_or(&text).trim().parse().ok().filter(|days| *days > 0).map(Lease))
        .ok_or_else(|| "give a number of days, such as 90, or `none`".to_owned())
}

fn until(text: &str) -> Result<Timestamp, String> {
    let text = text.trim();
    if text.eq_ignore_ascii_case("now") {
        return Ok(Timestamp::now());
    }
    let local = |time: jiff::civil::DateTime| TimeZone::system().to_timestamp(time).ok();
    let day = || text.replace(['/', '.'], "-").parse::<Date>().ok().map(Into::into);
    (text.parse().ok().or_else(|| local(text.parse().ok().or_else(day)?)))
        .ok_or_else(|| "give `now`, a day such as 2031-03-14, or a day and a time".to_owned())
}
