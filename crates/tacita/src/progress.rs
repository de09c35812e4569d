//! Showing on a terminal that long work goes on. Elsewhere nothing is drawn.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tacita_store::{Progress, Stage, Unit};

/// Is drawn from the first [`show`](Self::show) until it is dropped.
pub(crate) struct Bar(ProgressBar);

impl Bar {
    pub(crate) fn new() -> Self {
        Self(ProgressBar::no_length().with_finish(ProgressFinish::AndClear))
    }

    pub(crate) fn show(&self, Stage { name, unit, done, total }: Stage) {
        let template = match (unit, total) {
            (Unit::Bytes, Some(_)) => "{msg} {wide_bar} {bytes} of {total_bytes}, {eta} left",
            (Unit::Items, Some(_)) => "{msg} {wide_bar} {human_pos} of {human_len}",
            (_, None) if done == 0 => "{spinner} {msg} {elapsed}",
            (Unit::Bytes, None) => "{spinner} {msg} {bytes}, {bytes_per_sec}",
            (Unit::Items, None) => "{spinner} {msg} {human_pos}",
        };
        self.0.set_style(ProgressStyle::with_template(template).expect("the templates are valid"));
        self.0.update(|state| {
            state.set_len(total.unwrap_or(u64::MAX));
            state.set_pos(done);
        });
        self.0.set_message(name);
    }
}

/// For work that this process does itself.
pub(crate) fn watch<T>(work: impl FnOnce(&Progress) -> T) -> T {
    let (progress, bar) = (&Progress::default(), &Bar::new());
    thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
                bar.show(progress.stage());
            }
        });
        work(progress)
    })
}

/// For work that reports no stages.
pub(crate) fn spinner(doing: &str) -> ProgressBar {
    let bar = Bar::new();
    bar.show(Stage { name: doing.to_owned(), ..Stage::default() });
    if !bar.0.is_hidden() {
        bar.0.enable_steady_tick(Duration::from_millis(120));
    }
    bar.0
}
