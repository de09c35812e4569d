//! `tacita memory`

mod flags;
mod guide;
pub(super) mod link;
mod model;
mod pack;
mod read;
mod write;

use std::path::PathBuf;

use clap::Subcommand;
use tacita_agent::protocol::SendCards;

use self::flags::{Labels, Selection};
use super::Outcome;
use crate::argument;
use crate::context::Context;

#[derive(clap::Args)]
#[command(after_help = "\
Every agent recalls what you add, and its own cards. You see them all.

Examples:
  tacita memory add 'Stand-up is at 9' --tag team
  tacita memory import handbook.md
  tacita memory recall 'when is stand-up?'
  tacita memory add 'Stand-up is at 10' --replaces 3fa94c01")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Store one card
    Add {
        /// What it says, in up to 1,500 characters; `-` reads standard input
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// The card that it corrects
        #[arg(long, value_name = "ID")]
        replaces: Option<String>,
        #[command(flatten)]
        labels: Labels,
    },
    /// Cut Markdown, text or HTML into cards, or store JSON Lines as one card a line
    Import {
        /// `-` reads standard input
        file: PathBuf,
        /// markdown, text, html or jsonl [default: by the file's name and content]
        #[arg(long)]
        format: Option<String>,
        #[command(flatten)]
        labels: Labels,
    },
    /// Find the cards that answer a question
    Recall {
        /// Words in any script; none is syntax
        #[arg(
            required_unless_present = "batch",
            conflicts_with = "batch",
            allow_hyphen_values = true
        )]
        query: Option<String>,
        /// Answer each line {"query": …} of standard input with a line of JSON
        #[arg(long)]
        batch: bool,
        /// How many cards at most
        #[arg(short = 'k', long, value_name = "N", default_value_t = 10)]
        #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000))]
        limit: u32,
        #[command(flatten)]
        among: Selection,
    },
    /// List cards, in the order in which they were stored
    List {
        /// List instead those that an agent forgot or that were corrected, which you can restore
        #[arg(long, conflicts_with = "scope")]
        withdrawn: bool,
        #[command(flatten)]
        among: Selection,
    },
    /// Change a card; another text or scope gives it another id
    Edit {
        /// Its id, or the first 6 or more digits of that
        id: String,
        /// Its new text; `-` reads standard input
        #[arg(allow_hyphen_values = true)]
        text: Option<String>,
        /// The same as TEXT
        #[arg(
            long = "text",
            value_name = "TEXT",
            conflicts_with = "text",
            allow_hyphen_values = true
        )]
        named_text: Option<String>,
        #[command(flatten)]
        labels: Labels,
    },
    /// Erase cards for good, with their earlier versions, here and by the next sync everywhere
    Forget {
        /// Their ids
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Put back a card that an agent forgot or that was corrected
    Restore {
        /// Its id, from `tacita memory list --withdrawn`
        id: String,
    },
    /// Write the cards as JSON Lines, not encrypted
    Export {
        /// A new file; with --yes, any
        #[arg(long, value_name = "FILE", value_parser = argument::destination())]
        out: PathBuf,
    },
    /// Make a link to some cards, which opens once and lasts 10 minutes
    Send {
        /// Their ids; or choose them by a filter
        #[arg(value_name = "ID", conflicts_with_all = ["all", "Selection"])]
        ids: Vec<String>,
        /// Every card
        #[arg(long)]
        all: bool,
        /// The remote that holds them meanwhile [default: a server, or else the first]
        #[arg(long, value_name = "NAME")]
        remote: Option<String>,
        #[command(flatten)]
        among: Selection,
    },
    /// Open such a link, review its cards and keep them
    Receive {
        /// The link; `-` reads standard input
        link: String,
    },
    /// Ask Tacita's own manual, and any packs that you added
    Guide {
        /// In your own words, in English
        #[arg(required = true)]
        question: Vec<String>,
        /// How many cards at most
        #[arg(short = 'k', long, value_name = "N", default_value_t = 3)]
        #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000))]
        limit: u32,
    },
    /// Signed packs of public cards, for the guide
    #[command(subcommand)]
    Pack(pack::Action),
    /// Put cards on the chain that `tacita chain set` chose, for ever
    Mint(super::chain::MintArgs),
    /// The optional model with which recall also matches meaning
    #[command(subcommand)]
    Model(model::Action),
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    match args.action {
        Action::Add { text, replaces, labels } => {
            write::add(context, text, labels.parse()?, replaces)
        }
        Action::Import { file, format, labels } => {
            write::import(context, &file, format.as_deref(), labels.parse()?)
        }
        Action::Recall { query: Some(query), limit, among, .. } => {
            read::recall(context, query, limit as usize, among.parse()?)
        }
        Action::Recall { query: None, limit, among, .. } => {
            read::batch(context, limit as usize, &among.parse()?)
        }
        Action::List { withdrawn: false, among } => read::list(context, &among.parse()?),
        Action::List { withdrawn: true, among } => read::withdrawn(context, among.parse()?.filter),
        Action::Edit { id, text, named_text, labels } => {
            write::edit(context, id, text.or(named_text), labels.parse()?)
        }
        Action::Forget { ids } => write::forget(context, ids),
        Action::Restore { id } => write::restore(context, id),
        Action::Send { ids, all, remote, among } => {
            link::send(context, &SendCards { ids, among: among.parse()?, remote }, all)
        }
        Action::Receive { link } => link::receive(context, &link),
        Action::Guide { question, limit } => guide::ask(context, &question, limit as usize),
        Action::Pack(action) => pack::run(context, action),
        Action::Mint(args) => super::chain::mint(context, args),
        Action::Model(action) => model::run(context, action),
        Action::Export { out } => read::export(context, &out),
    }
}
