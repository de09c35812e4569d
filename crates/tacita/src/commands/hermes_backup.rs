//! `tacita hermes snapshot` and `restore`, and the offer of snapshots that `install` makes.

use std::collections::BTreeSet;
use std::process::ExitCode;

use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::hermes::install::{self, HermesHome};
use tacita_agent::protocol::{
    GetHermesSchedule, HermesSchedule, ListSnapshots, RawPath, RememberHermes, RestoreHermes,
    ScheduleHermes, SnapshotHermes, SnapshotInfo, SnapshotMade, SnapshotsOf,
};
use tacita_agent::transcripts::hermes_process;

use super::{Outcome, snapshot};
use crate::context::{Context, has_terminal};
use crate::output::{self, count, join};

#[derive(clap::Args)]
pub(super) struct Offer {
    /// Snapshot Hermes's home on a schedule: skills, cron jobs, configuration and memories
    #[arg(long)]
    snapshots: bool,
    /// The same, with conversations too
    #[arg(long)]
    conversations: bool,
    /// The same, with this many hours between two snapshots [default: 1]
    #[arg(long, value_name = "HOURS", value_parser = clap::value_parser!(u32).range(1..=8760))]
    every: Option<u32>,
    /// End the schedule, and do not ask
    #[arg(long, conflicts_with_all = ["snapshots", "conversations", "every"])]
    no_snapshots: bool,
}

#[derive(clap::Args)]
pub(super) struct RestoreArgs {
    /// One from `tacita snapshot list --hermes`; by default, this agent's newest
    id: Option<String>,
    /// Replace the files that are there, after a snapshot of them
    #[arg(long)]
    overwrite: bool,
}

/// How snapshots stand after `install`.
#[derive(Default)]
pub(super) struct Scheduled {
    pub(super) schedule: Option<HermesSchedule>,
    first: Option<SnapshotMade>,
}

impl Offer {
    pub(super) fn is_taken(&self) -> bool {
        self.snapshots || self.conversations || self.every.is_some()
    }

    /// Follows the flags, or asks. A new schedule begins with a snapshot.
    pub(super) fn settle(
        &self,
        context: &Context,
        hermes: &HermesHome,
    ) -> Result<Scheduled, Failure> {
        let (client, home) = (context.client()?, RawPath::absolute(hermes.path())?);
        let before = client.call(&GetHermesSchedule(home.clone()))?;
        if before.is_none()
            && let Some(earlier) =
                of_agent(&client.call(&ListSnapshots(SnapshotsOf::Hermes))?, hermes)?
        {
            output::note(&format!(
                "There is a snapshot of this agent {}. `tacita hermes restore {}` brings it back.",
                origin(earlier),
                earlier.id
            ));
        }
        let usual = before.unwrap_or_default();
        let asks = |question| {
            has_terminal() && !context.yes && context.confirm(question, Failure::no("", "")).is_ok()
        };
        let schedule = if self.no_snapshots {
            None
        } else if self.is_taken() {
            let conversations = self.conversations || !self.snapshots && usual.conversations;
            Some(HermesSchedule {
                every_hours: self.every.unwrap_or(usual.every_hours),
                conversations,
            })
        } else if before.is_none()
            && asks("Snapshot Hermes's skills, cron jobs, configuration and memories every hour?")
        {
            Some(HermesSchedule { conversations: asks("Include its conversations?"), ..usual })
        } else {
            before
        };
        if schedule == before {
            return Ok(Scheduled { schedule, first: None });
        }
        client.call(&ScheduleHermes(home.clone(), schedule))?;
        let first = schedule.map(|_| context.task(&SnapshotHermes { home, conversations: false }));
        Ok(Scheduled { schedule, first: first.transpose()? })
    }
}

impl Scheduled {
    pub(super) fn conclude(&self) -> ExitCode {
        output::note(&match self.schedule {
            None => {
                "`tacita hermes install --snapshots` also backs up the agent itself.".to_owned()
            }
            Some(HermesSchedule { every_hours, conversations }) => format!(
                "Hermes's home is snapshotted every {}, {} conversations.",
                count(every_hours, "hour").trim_start_matches("1 "),
                if conversations { "with" } else { "without" }
            ),
        });
        self.first.as_ref().map_or(ExitCode::SUCCESS, |first| {
            output::note(&snapshot::made_line(first));
            snapshot::conclude_made(first)
        })
    }
}

pub(super) fn unschedule(context: &Context, hermes: &HermesHome) -> Result<(), Failure> {
    if !context.home()?.is_initialised() {
        return Ok(());
    }
    context.client()?.call(&ScheduleHermes(RawPath::absolute(hermes.path())?, None))
}

pub(super) fn take_snapshot(context: &Context, conversations: bool) -> Outcome {
    let home = RawPath::absolute(HermesHome::locate()?.path())?;
    let made = context.task(&SnapshotHermes { home, conversations })?;
    context.report(&made, || snapshot::made_line(&made))?;
    Ok(snapshot::conclude_made(&made))
}

pub(super) fn restore(context: &Context, args: RestoreArgs) -> Outcome {
    context.require_owner()?;
    let (hermes, tacita) = (HermesHome::locate()?, context.home()?);
    let (client, home) = (context.client()?, RawPath::absolute(hermes.path())?);
    let id = match args.id.filter(|id| !id.eq_ignore_ascii_case("latest")) {
        Some(id) => id,
        None => newest(&client.call(&ListSnapshots(SnapshotsOf::Hermes))?, &hermes)?,
    };
    if let Some(process) = hermes_process(&home, tacita.path())? {
        return Err(Failure::denied(
            format!("Hermes is running (process {process}), so nothing was restored"),
            "Stop Hermes, with its gateway, then try again.",
        ));
    }
    let overwrite = home.read_dir().is_ok_and(|mut entries| entries.next().is_some());
    if overwrite && !args.overwrite {
        let refusal = Failure::usage(
            format!("{} is not empty", home.display()),
            "Pass --overwrite to replace its files. They are saved in a snapshot first.",
        );
        context.confirm(
            &format!("Save the files in {}, and replace them?", home.display()),
            refusal,
        )?;
    }
    let done = context.task(&RestoreHermes { home: home.clone(), id, overwrite })?;

    let mut routes = Vec::new();
    if done.restored.problems.is_empty() {
        let binary = tacita_agent::this_program()?;
        for profile in HermesHome::at(home.0.clone()).with_profiles() {
            let Some(was_routed) = install::former_routing(&profile)? else { continue };
            install::install(&profile, &binary, tacita.path())?;
            client.call(&RememberHermes(profile.path().to_owned()))?;
            if was_routed {
                routes.extend(install::route_models(&profile, &client)?.routes);
            }
        }
    }
    let mut data = json!(done);
    (data["hermes_home"], data["routes"]) = (json!(home), json!(routes));
    context.report(&data, || {
        let mut lines = vec![snapshot::restored_line(&done.restored, &home)];
        lines.push(format!("It is the agent {}.", origin(&done.restored.snapshot)));
        lines.extend(
            routes.iter().map(|it| format!("Calls to {} go through {}.", it.upstream, it.url)),
        );
        lines.extend(
            done.undo.iter().map(|id| format!("What was there before is in snapshot {id}.")),
        );
        lines.join("\n")
    })?;
    Ok(snapshot::conclude_restore(&done.restored))
}

fn newest(snapshots: &[SnapshotInfo], hermes: &HermesHome) -> Result<String, Failure> {
    if let Some(snapshot) = of_agent(snapshots, hermes)? {
        return Ok(snapshot.id.clone());
    }
    let others = BTreeSet::from_iter(snapshots.iter().filter_map(|it| it.label.as_ref()));
    let next_step = match others.is_empty() {
        true => "`tacita sync` fetches those of other devices, and `tacita hermes install --snapshots` makes them.".to_owned(),
        false => format!("There are some of {}. Name one from `tacita snapshot list --hermes`.", join(others)),
    };
    Err(Failure::usage(format!("there is no snapshot of the agent {}", hermes.agent()?), next_step))
}

fn of_agent<'a>(
    snapshots: &'a [SnapshotInfo],
    hermes: &HermesHome,
) -> Result<Option<&'a SnapshotInfo>, Failure> {
    let agent = hermes.agent()?;
    Ok(snapshots.iter().rfind(|it| it.label.as_deref() == Some(agent.as_str())))
}

fn origin(snapshot: &SnapshotInfo) -> String {
    format!("as it was on {} at {}", snapshot.device, output::local_time(snapshot.time))
}
