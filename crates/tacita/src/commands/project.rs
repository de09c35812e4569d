//! `tacita project`

use clap::Subcommand;
use serde_json::json;
use tacita_agent::protocol::{LinkProject, ListProjects, Shareable};

use super::Outcome;
use super::share::offer;
use crate::context::Context;
use crate::output::{self, count, join};

#[derive(clap::Args)]
#[command(after_help = "\
Below a linked folder, new secrets go to its project, and a bare name means the project's secret
before the global one. Every project's values are masked everywhere.

Example:
  cd ~/shop && tacita project link shop && tacita secret import .env")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Bind this folder, and all below it, to a project
    Link {
        /// A new or existing project
        project: String,
    },
    /// Undo this folder's link; the secrets stay
    Unlink,
    /// List the projects and their folders
    List,
    /// Invite another person to a project's secrets
    Share {
        /// The project
        project: String,
        #[command(flatten)]
        invitee: offer::Invitee,
    },
    /// Shut guests out of a project, and list the secrets to rotate
    Unshare {
        /// The project
        project: String,
        #[command(flatten)]
        leaver: offer::Leaver,
    },
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    match args.action {
        Action::Link { project } => {
            let request = LinkProject(Some(project.parse()?));
            let folder = context.client()?.call(&request)?;
            context.report(&json!({ "project": project, "folder": folder }), || {
                format!("Linked {} to {project}.", folder.display())
            })
        }
        Action::Unlink => {
            let folder = context.client()?.call(&LinkProject(None))?;
            context.report(&json!({ "project": null, "folder": folder }), || {
                format!("Unlinked {}.", folder.display())
            })
        }
        Action::Share { project, invitee } => {
            offer::share(context, Shareable::Project(project.parse()?), invitee)
        }
        Action::Unshare { project, leaver } => {
            offer::unshare(context, &Shareable::Project(project.parse()?), leaver)
        }
        Action::List => {
            let projects = context.client()?.call(&ListProjects)?;
            context.report(&json!({ "projects": projects }), || {
                if projects.is_empty() {
                    return "No projects yet. `tacita project link NAME` makes one for this folder.".to_owned();
                }
                output::table(projects.iter().map(|project| {
                    let folders = join(project.folders.iter().map(|folder| folder.display()));
                    [project.name.to_string(), count(project.secrets, "secret"), folders]
                }))
            })
        }
    }
}
