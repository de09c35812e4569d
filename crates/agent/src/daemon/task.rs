//! Long work for a client, which is told how far it has come and cancels it by leaving.

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use tacita_platform::socket::UnixStream;

use super::Shared;
use super::chores::RELEASE_MEMORY;
use super::connection::streamed;
use crate::Failure;
use crate::protocol::{Caller, Op, frame};

const REPORT_EVERY: Duration = Duration::from_millis(100);

pub(super) fn serve(
    mut socket: &UnixStream,
    shared: &Shared,
    caller: &Caller,
    task: Op,
) -> io::Result<()> {
    let progress = &shared.progress();
    let answered = streamed(socket, || {
        thread::scope(|scope| {
            let (_working, ended) = mpsc::channel::<()>();
            let report = move || {
                while ended.recv_timeout(REPORT_EVERY) == Err(RecvTimeoutError::Timeout) {
                    if frame::write_json(&mut socket, &progress.stage()).is_err() {
                        return progress.cancel();
                    }
                }
            };
            (thread::Builder::new().spawn_scoped(scope, report))
                .map_err(|error| Failure::io("start a thread", &error))?;
            shared.with_session(caller, |session| task.perform(session, progress))
        })
    });
    shared.chores.wake(RELEASE_MEMORY.name);
    answered
}
