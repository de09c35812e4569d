//! Printing. Reports go to standard output, and everything else to standard error.

use std::io::{self, Write};
use std::process::ExitCode;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use serde_json::json;
use tacita_agent::{Failure, client};
use tacita_scan::printable_lines;

/// A reader that has seen enough and left is not an error.
pub(crate) fn bytes(bytes: &[u8]) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::io("write the output", &error))
        }
        _ => Ok(()),
    }
}

/// Prints `text` and a line end, or nothing if it is empty.
pub(crate) fn line(text: &str) -> Result<(), Failure> {
    if text.is_empty() { Ok(()) } else { bytes(format!("{}\n", printable_lines(text)).as_bytes()) }
}

pub(crate) fn json(data: &impl Serialize) -> Result<(), Failure> {
    let text = serde_json::to_string(data)
        .map_err(|error| Failure::usage(error, "Use paths that are valid UTF-8."))?;
    bytes(format!("{text}\n").as_bytes())
}

pub(crate) fn note(text: &str) {
    prompt(&format!("{text}\n"));
}

pub(crate) fn prompt(text: &str) {
    // With standard error gone there is nowhere left to complain.
    let _ = io::stderr().write_all(printable_lines(text).as_bytes());
}

/// The one place where a failure becomes a message and an exit status.
pub(crate) fn fail(failure: &Failure, as_json: bool) -> ExitCode {
    // A message may name a path or a program, and that may be a secret pasted in the wrong place.
    let failure = client::masked(failure);
    note(&format!("error: {}\n{}", failure.message, failure.next_step));
    if as_json {
        json_failure(&failure);
    }
    failure.kind.exit_status().into()
}

pub(crate) fn json_failure(failure: &Failure) {
    // The failure is on standard error as well.
    let _ = json(&json!({ "error": failure }));
}

/// Lines up columns, one row a line.
pub(crate) fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<_> =
        rows.into_iter().map(|row| row.map(|cell| cell.replace('\n', "\\n"))).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).filter(|(_, width)| *width > 0);
        let padded: Vec<_> = cells
            .map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.chars().count()))
            .collect();
        padded.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// "1 secret", "2 secrets".
pub(crate) fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn join<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

pub(crate) fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S").to_string()
}
