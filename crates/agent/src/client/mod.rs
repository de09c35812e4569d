//! The way to the daemon, for the command line and for hosts.

mod command;
mod lifecycle;
mod masking;
mod proxy;
mod stream;
mod wrap;

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tacita_platform::socket::UnixStream;
use tacita_scrub::{DetectorConfig, Scrubber, Values};
use tacita_store::Home;
use zeroize::Zeroizing;

pub use self::command::{Prepared, Wishes};
pub use self::lifecycle::stop;
pub use self::masking::masked;
pub use self::stream::{Relayed, StreamError};
#[cfg(unix)]
pub(crate) use self::wrap::Lifeline;
use crate::lock::locked;
use crate::protocol::{Call, Caller, Daemon, GetMasks, Masks, Reply, Request, frame};
use crate::{Failure, settings};

/// A connection to a home's daemon, for one caller.
pub struct Client {
    socket: Mutex<UnixStream>,
    home: Home,
    caller: Caller,
    daemon: Daemon,
}

impl Client {
    /// The daemon at the other end.
    pub fn daemon(&self) -> &Daemon {
        &self.daemon
    }

    /// Who this client speaks for.
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// Sends one request and waits for its reply.
    pub fn call<C: Call>(&self, request: &C) -> Result<C::Reply, Failure> {
        let mut socket = self.socket();
        // A closed connection takes no byte, so sending again does nothing twice.
        if send(&socket, &self.caller, C::NAME, request).is_err() {
            *socket = self.redial()?;
            send(&socket, &self.caller, C::NAME, request)?;
        }
        receive(&socket)
    }

    fn socket(&self) -> MutexGuard<'_, UnixStream> {
        locked(&self.socket)
    }

    /// The stored values alone, former ones included. It detects nothing.
    pub fn stored_values(&self) -> Result<Scrubber, Failure> {
        let Masks { values, .. } = self.call(&GetMasks)?;
        let values = values.iter().map(|(label, value)| (label.as_str(), value.expose()));
        Ok(Scrubber::new(vec![Arc::new(Values::compile(values))]))
    }

    /// The stored values and the owner's detection settings, adjusted, for work that reads many files in this process.
    pub fn scrubber_with(
        &self,
        adjust: impl FnOnce(&mut DetectorConfig),
    ) -> Result<Scrubber, Failure> {
        let Masks { values, choices, allowed_values, hash_key } = self.call(&GetMasks)?;
        let mut config = settings::detector_config(&choices, &allowed_values)?;
        adjust(&mut config);
        let values =
            Values::compile(values.iter().map(|(label, value)| (label.as_str(), value.expose())));
        let hash_key = hash_key.expose().try_into().map_err(|_| garbled())?;
        Ok(Scrubber::new(vec![Arc::new(values)])
            .detecting(Arc::new(settings::detector(&config)?), hash_key))
    }
}

fn send(
    mut socket: &UnixStream,
    caller: &Caller,
    name: &str,
    request: &impl Serialize,
) -> Result<(), Failure> {
    // A folder whose name is not text can be linked to no project, but one above it can.
    let folder = caller
        .folder
        .ancestors()
        .find(|folder| folder.to_str().is_some())
        .unwrap_or(&caller.folder);
    let request = Request {
        agent: caller.agent.clone(),
        folder: folder.to_owned(),
        op: BTreeMap::from([(name, request)]),
    };
    frame::write_json(&mut socket, &request).map_err(|error| lost(&error))
}

fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> Result<T, Failure> {
    let mut payload = Zeroizing::new(Vec::new());
    frame::read(&mut socket, &mut payload).map_err(|error| lost(&error))?;
    serde_json::from_slice::<Reply<T>>(&payload).map_err(|_| garbled())?.into()
}

fn lost(error: &io::Error) -> Failure {
    let cause = if error.kind() == io::ErrorKind::UnexpectedEof {
        "it has ended".to_owned()
    } else {
        error.to_string()
    };
    Failure::denied(
        format!("lost the daemon: {cause}"),
        "Try again; `tacita doctor` says more if it keeps happening.",
    )
}

fn garbled() -> Failure {
    Failure::denied("the daemon is of another release", "Run `tacita daemon stop`, then try again.")
}
