//! Asking a server how this member stands there at this moment.

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use tacita_api::messages::Account;
use tacita_store::Store;

use super::{Caller, Connection};
use crate::error::Result;
use crate::{Obstacle, Remotes, SyncError};

/// Someone waits for the status line.
const PATIENCE: Duration = Duration::from_secs(5);

/// One question that is on its way to a server. It is asked once, and nothing is remembered.
pub struct Probe {
    remote: String,
    answer: Result<mpsc::Receiver<super::Result<Account>>>,
    started: Instant,
}

impl Probe {
    /// Asks the server that is the remote `name`.
    pub fn start(store: &Store, name: &str) -> Self {
        let ask = || {
            let connection = Remotes::find(store, name)?.open(&Caller::device(store))?;
            let Connection::Server(server) = connection else {
                return Err(SyncError::BadAddress("it is not a server's"));
            };
            let (sender, receiver) = mpsc::channel();
            // A thread that cannot start drops the sender, which reads as no answer.
            let _ = thread::Builder::new().spawn(move || sender.send(server.account()));
            Ok(receiver)
        };
        Self { remote: name.to_owned(), answer: ask(), started: Instant::now() }
    }

    /// The account as the server describes it, if it answers in time and knows this member.
    pub fn answer(self) -> Result<Account> {
        let answer = self.answer?.recv_timeout(PATIENCE.saturating_sub(self.started.elapsed()));
        (answer.unwrap_or_else(|_| Err(Obstacle::Passing.because("no answer in time"))))
            .map_err(|error| SyncError::unusable(&self.remote, error))
    }
}
