//! Logs: a JSON object a line, on standard error.
//!
//! A thread of its own writes them. If nobody reads, lines are dropped and counted, and requests go on.

use std::io::{self, BufWriter, Write};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
pub use tracing::level_filters::LevelFilter as LogLevel;

const WAITING_LINES: usize = 4096;
const BETWEEN_BATCHES: Duration = Duration::from_millis(20);
const LAST_WORDS: Duration = Duration::from_secs(1);

/// Writes what is still waiting when it is dropped.
pub(super) struct Logs(Queue);

#[derive(Clone)]
struct Queue {
    entries: SyncSender<Entry>,
    dropped: Counter,
}

enum Entry {
    Line(Vec<u8>),
    /// Answered when all before it is written.
    Mark(SyncSender<()>),
}

impl Logs {
    pub(super) fn start(level: LogLevel, dropped: Counter) -> io::Result<Self> {
        let (entries, waiting) = mpsc::sync_channel(WAITING_LINES);
        thread::Builder::new().name("logs".to_owned()).spawn(move || write_out(&waiting))?;
        let queue = Queue { entries, dropped };
        let writer = queue.clone();
        let subscriber = (tracing_subscriber::fmt().json().flatten_event(true))
            .with_target(false)
            .with_max_level(level)
            .with_writer(move || writer.clone())
            .finish();
        tracing::subscriber::set_global_default(subscriber).map_err(io::Error::other)?;
        Ok(Self(queue))
    }
}

/// In batches, since waking a thread for each line is a good part of a small request's cost.
fn write_out(waiting: &Receiver<Entry>) {
    let mut stderr = BufWriter::new(io::stderr());
    while let Ok(first) = waiting.recv() {
        // With standard error gone there is nowhere left to complain.
        for entry in [first].into_iter().chain(waiting.try_iter()) {
            match entry {
                Entry::Line(line) => drop(stderr.write_all(&line)),
                Entry::Mark(reached) => drop(stderr.flush().map(|()| reached.send(()))),
            }
        }
        let _ = stderr.flush();
        thread::sleep(BETWEEN_BATCHES);
    }
}

impl Drop for Logs {
    fn drop(&mut self) {
        let (reached, written) = mpsc::sync_channel(1);
        if self.0.entries.try_send(Entry::Mark(reached)).is_ok() {
            let _ = written.recv_timeout(LAST_WORDS);
        }
    }
}

impl Write for Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.entries.try_send(Entry::Line(line.to_vec())).is_err() {
            self.dropped.inc();
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
