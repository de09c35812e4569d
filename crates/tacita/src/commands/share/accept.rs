//! Asking to join with another owner's code, and waiting for the approval.

use std::thread;
use std::time::{Duration, Instant};

use tacita_agent::Failure;
use tacita_agent::protocol::{AcceptShare, ReceivedShare, ShareKind, ShareState, SyncShare};
use tacita_api::join::CodeError;
use tacita_store::Store;
use tacita_sync::joining::{JoinCode, JoinError};
use tacita_sync::{Access, Remote, SyncError};

use super::title;
use crate::commands::Outcome;
use crate::commands::init::NewDevice;
use crate::commands::status::keystore_label;
use crate::context::Context;
use crate::{input, output};

const POLL: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    /// Its name here: a path in your drive, a project, or what its cards show
    #[arg(long = "as", value_name = "NAME", requires = "code")]
    local_name: Option<String>,
    /// How long to wait for the approval; with 0 the daemon takes the share in once that comes
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    wait: u32,
    #[command(flatten, next_help_heading = "In an empty home")]
    device: NewDevice,
}

/// A code that was wrapped comes as several `words`.
pub(crate) fn run(
    context: &Context,
    words: &[String],
    url: Option<String>,
    options: Options,
) -> Outcome {
    context.require_owner()?;
    let Options { local_name: name, wait, device } = options;
    let code = input::word_or_piped(&words.concat(), "the code")?;
    JoinCode::parse(&code).map_err(|error| match error {
        CodeError::Absent => Failure::usage(
            error,
            "Its owner gets one from `tacita pair`, `drive share` or `project share`.",
        ),
        _ => SyncError::from(JoinError::from(error)).into(),
    })?;
    // The daemon has another working folder.
    let absolute =
        |url: String| Remote::parse("share", &url, Access::from_environment()).map(|it| it.url());
    let url = url.map(absolute).transpose()?;
    let home = context.home()?;
    if !home.is_initialised() {
        let (store, typed) =
            device.unattended().make(|keystore, name| Store::init(&home, keystore, name))?;
        let keystore = store.keystore().to_string();
        drop(store);
        context.client_with(typed)?;
        let (path, keystore) = (home.path().display(), keystore_label(&keystore));
        output::note(&format!("Made a home of your own at {path}.\nKeystore: {keystore}."));
    }
    let mut share =
        context.task(&AcceptShare { code, name, url, access: Access::from_environment() })?;
    if let Some(number) = &share.confirmation {
        output::note(&format!(
            "Asked to join. Tell the owner this number, to approve with: {number}"
        ));
    }
    let deadline = Instant::now() + Duration::from_secs(wait.into());
    while wait > 0 && share.state == ShareState::Waiting && share.error.is_none() {
        if Instant::now() >= deadline {
            let next_step =
                "The request stands, and `tacita sync` takes the share in once it is approved.";
            return Err(Failure::denied("its owner has not approved the request yet", next_step));
        }
        thread::sleep(POLL);
        share = context.task(&SyncShare(share.id))?;
    }
    share.error.clone().map_or(Ok(()), Err)?;
    if share.state == ShareState::Ended {
        return Err(Failure::denied("its owner has ended that share", "Ask for a new code."));
    }
    context.report(&share, || summary(&share))
}

fn summary(share: &ReceivedShare) -> String {
    let name = &share.name;
    let next = match share.kind {
        None => return "Once it is approved, `tacita sync` or the daemon takes it in.".to_owned(),
        Some(ShareKind::Memory) => {
            "`tacita memory recall` finds its cards, for you and your agents.".to_owned()
        }
        Some(ShareKind::Folder) => format!("`tacita drive list '{name}'` shows it."),
        Some(ShareKind::Project) => {
            format!("`tacita project link {name}` gives it to the commands in a folder.")
        }
    };
    let verb = if share.write { "read and change" } else { "read" };
    format!(
        "You can now {verb} {}. It syncs every 10 minutes, and with `tacita sync`.\n{next}",
        title(share)
    )
}
