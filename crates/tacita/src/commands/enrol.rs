//! `tacita enrol`

use std::time::Duration;

use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::enrol::{Enrolment, Invitation, hermes_with_plugin};
use tacita_agent::protocol::{
    CheckCopies, GetStatus, ListMembers, MemberInfo, MirrorNow, RememberHermes, Surroundings,
    SyncRemotes, WhichMemory,
};
use tacita_store::{Candidate, Home, KeystoreKind, Passphrase, Role};
use tacita_sync::Repair;
use zeroize::Zeroizing;

use super::{Outcome, init, member};
use crate::context::Context;
use crate::{input, output, unlock};

#[derive(clap::Args)]
#[command(after_help = "\
The owner gets the code from `tacita member add NAME`, and approves this machine once it has asked.
If the wait is cut short, run the command again; the code can then be left out.
With no terminal, no keychain and no $TACITA_UNLOCK_FILE, an agent's keys go into a plain file.
S3 takes AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and, where needed, AWS_REGION and AWS_ENDPOINT_URL.

Examples:
  tacita enrol tacita1…
  tacita enrol - --remote /mnt/backup < code.txt")]
pub(crate) struct Args {
    /// The one-time code, or `-` to read it from standard input
    #[arg(value_name = "CODE")]
    code: Vec<String>,
    /// The remote's address, if this machine reaches it by another than the owner's
    #[arg(long, value_name = "URL", requires = "code")]
    remote: Option<String>,
    /// How long to wait for the approval
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    wait: u64,
    #[command(flatten)]
    device: init::NewDevice,
}

type Typed = Option<Zeroizing<String>>;

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    context.require_owner()?;
    let home = context.home()?;
    let invitation = read_invitation(args.code, args.remote.as_deref())?;
    if home.is_initialised() && Candidate::keystore(&home)?.is_none() {
        require_enrolled(context, &home, invitation.as_ref())?;
        return first_steps(context);
    }
    let (candidate, typed) = keys(&home, invitation.as_ref(), args.device)?;
    let enrolment = Enrolment::begin(candidate, invitation)?;
    let approval = match enrolment.ask()? {
        Some(approval) => approval,
        None => {
            let number = enrolment.confirmation()?;
            output::note(&format!(
                "Asked to join. This machine's number is {number}.\n\
                 Waiting for the owner, who sees the same number at `tacita member approve NAME`."
            ));
            if Candidate::keystore(&home)? == Some(KeystoreKind::File) {
                output::note("Its keys are in a plain file, which only this user can read.");
            }
            enrolment.wait(Duration::from_secs(args.wait))?.ok_or_else(|| {
                Failure::denied(
                    format!("the owner has not approved this machine ({number}) yet"),
                    "The request stands. Run `tacita enrol` again to go on waiting.",
                )
            })?
        }
    };
    enrolment.settle(approval)?;
    output::note("The owner has approved.");
    context.client_with(typed)?;
    first_steps(context)
}

/// A code that was wrapped comes as several arguments.
fn read_invitation(words: Vec<String>, url: Option<&str>) -> Result<Option<Invitation>, Failure> {
    if words.is_empty() {
        return Ok(None);
    }
    let text = Zeroizing::new(input::word_or_piped(&words.concat(), "the code")?);
    Invitation::read(&text, url).map(Some)
}

/// The keys that have asked this owner before, or else new ones.
fn keys(
    home: &Home,
    invitation: Option<&Invitation>,
    device: init::NewDevice,
) -> Result<(Candidate, Typed), Failure> {
    let is_guarded = Candidate::keystore(home)?.is_some_and(KeystoreKind::asks);
    let typed = is_guarded.then(unlock::passphrase).transpose()?;
    let passphrase = typed.as_ref().map(|typed| Passphrase::new(typed));
    match (Candidate::open(home, passphrase.as_ref())?, invitation.map(|it| it.code.owner)) {
        (Some(waiting), owner) if owner.is_none_or(|it| it == waiting.identity().owner) => {
            Ok((waiting, typed))
        }
        (_, Some(owner)) => {
            // A device's keys open everything, so as at `init` a plain file must be asked for.
            let is_agent = invitation.is_some_and(|it| it.code.role == Role::Agent);
            let device = if is_agent { device.unattended() } else { device };
            device.make(|keystore, name| Candidate::create(home, keystore, name, owner))
        }
        (_, None) => Err(Enrolment::needs_code()),
    }
}

/// Passes only in a home that an earlier run made.
fn require_enrolled(
    context: &Context,
    home: &Home,
    invitation: Option<&Invitation>,
) -> Result<(), Failure> {
    let (status, me) = (context.client()?.call(&GetStatus)?, this_member(context)?);
    let is_for_this = invitation.map_or(me.role == "agent", |Invitation { code, .. }| {
        code.owner.to_string() == status.owner && code.role.name() == me.role
    });
    if is_for_this && !me.revoked && !me.held_seed {
        output::note("This machine has joined already, so no code was used now.");
        return Ok(());
    }
    let standing = if me.revoked { "a revoked" } else { "the" };
    Err(Failure::usage(
        format!(
            "{} already has an owner, {:.8}: it is the home of {standing} {} {}",
            home.path().display(),
            status.owner,
            me.role,
            me.name.unwrap_or_default()
        ),
        "The code is still unused. Set TACITA_HOME to an empty folder, or run `tacita daemon stop` \
         and move this home aside; then run the command again.",
    ))
}

/// Shows that the new home works: a sync, a full check, and the first copy of Hermes's memory.
fn first_steps(context: &Context) -> Outcome {
    let unfinished = |failure: Failure| Failure {
        message: format!("this machine has joined, but {}", failure.message),
        ..failure
    };
    let sync = || context.task(&SyncRemotes::default())?.verdict();
    sync().map_err(unfinished)?;
    let checked =
        context.task(&CheckCopies { remote: Some("origin".into()), repair: Repair::No })?;
    if let Some(failure) = checked.remotes.into_iter().find_map(|remote| remote.error) {
        return Err(unfinished(failure));
    }
    output::note("The first check has passed: the remote verifies, and is in step.");
    let mirror = first_mirror(context)?;
    if let Some(path) = &mirror {
        sync().map_err(unfinished)?;
        output::note(&format!("The first copy of the memory is on the remote: {path}."));
    }
    let (status, me) = (context.client()?.call(&GetStatus)?, this_member(context)?);
    let data = json!({ "owner": status.owner, "member": me, "keystore": status.keystore, "mirror": mirror });
    let next = match me.role.as_str() {
        "agent" => "\nNext: `tacita hermes install` leads Hermes's model calls through the proxy.",
        _ => "",
    };
    context.report(&data, || {
        format!(
            "Enrolled as the {} {} of the owner {:.8}. {}\nKeystore: {}.{next}",
            me.role,
            me.name.as_deref().unwrap_or_default(),
            status.owner,
            member::terms(&me),
            super::status::keystore_label(&status.keystore),
        )
    })
}

fn first_mirror(context: &Context) -> Result<Option<String>, Failure> {
    let Some(hermes) = hermes_with_plugin() else { return Ok(None) };
    context.client()?.call(&RememberHermes(hermes))?;
    let memory = WhichMemory { holder: None, surroundings: Surroundings::here() };
    match context.task(&MirrorNow(memory)) {
        Ok(captured) => Ok(Some(captured.point.path.to_string())),
        Err(failure) => {
            output::note(&format!("No memory was mirrored yet, since {failure}."));
            Ok(None)
        }
    }
}

fn this_member(context: &Context) -> Result<MemberInfo, Failure> {
    let members = context.client()?.call(&ListMembers)?;
    (members.into_iter().find(|member| member.this_device))
        .ok_or_else(|| Failure::no("this home has no grant", "`tacita doctor` examines it."))
}
