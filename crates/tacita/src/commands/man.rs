//! `tacita man`

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};
use serde_json::json;
use tacita_agent::Failure;

use super::Outcome;
use crate::argument;
use crate::cli::Cli;
use crate::context::Context;
use crate::output::count;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tacita man --out ~/.local/share/man/man1")]
pub(crate) struct Args {
    /// The folder to write them in, over any earlier ones
    #[arg(long, value_name = "DIR", value_parser = argument::destination())]
    out: PathBuf,
}

pub(crate) fn run(context: &Context, Args { out }: &Args) -> Outcome {
    let mut top = Cli::command().disable_help_subcommand(true);
    top.build();
    let pages = (fs::create_dir_all(out).and_then(|()| write_pages(&top, out)))
        .map_err(|error| Failure::io(format_args!("write in {}", out.display()), &error))?;
    context.report(&json!({ "pages": pages }), || {
        format!("Wrote {} in {}.", count(pages.len(), "page"), out.display())
    })
}

/// Writes the page of `command` and of each below it, and returns the files' names.
fn write_pages(command: &Command, folder: &Path) -> io::Result<Vec<String>> {
    let man = Man::new(command.clone().after_help(None::<&str>))
        .source(concat!("tacita ", env!("CARGO_PKG_VERSION")))
        .manual("Tacita Manual");
    let mut page = Vec::new();
    man.render(&mut page)?;
    if let Some(notes) = command.get_after_help() {
        as_sections(&notes.to_string()).to_writer(&mut page)?;
    }
    let mut names = vec![man.get_filename()];
    fs::write(folder.join(&names[0]), in_ascii(&page))?;
    for below in command.get_subcommands().filter(|below| !below.is_hide_set()) {
        names.extend(write_pages(below, folder)?);
    }
    Ok(names)
}

/// Not every `man` takes a page to be UTF-8.
fn in_ascii(page: &[u8]) -> String {
    let escaped = |c: char| match c.is_ascii() {
        true => c.to_string(),
        false => format!(r"\[u{:04X}]", u32::from(c)),
    };
    String::from_utf8_lossy(page).chars().map(escaped).collect()
}

/// The library would run a help's examples together as prose.
fn as_sections(notes: &str) -> Roff {
    let (examples, prose): (Vec<_>, Vec<_>) =
        notes.split("\n\n").partition(|paragraph| paragraph.starts_with("Example"));
    let mut roff = Roff::new();
    if !prose.is_empty() {
        roff.control("SH", ["NOTES"]);
    }
    for paragraph in prose {
        add_lines(&mut roff, paragraph.lines());
    }
    for paragraph in examples {
        add_lines(roff.control("SH", ["EXAMPLES"]), paragraph.lines().skip(1));
    }
    roff
}

/// Indented lines keep their layout.
fn add_lines<'a>(roff: &mut Roff, lines: impl Iterator<Item = &'a str>) {
    roff.control("PP", []);
    for line in lines {
        match line.strip_prefix("  ") {
            Some(line) => roff.control("nf", []).text([roman(line)]).control("fi", []),
            None => roff.text([roman(line)]),
        };
    }
}
