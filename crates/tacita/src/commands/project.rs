//! `tacita project`

use clap::Subcommand;
use serde_json::json;
use tacita_agent::protocol::{LinkProject, ListProjects};

use super::Outcome;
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
