//! Becoming a member: by the kit, or by another device's approval. Either gives this browser's
//! keys, from which a [`Member`](crate::Member) is opened.

use std::sync::Arc;

use tacita_core::{DeviceSeed, Identity};
use tacita_store::{NewKeystore, Progress, Role, Store};
use tacita_sync::joining::{Applicant, JoinCode, JoinError};
use tacita_sync::{Caller, Code, Connection, Remote, control_records};
use wasm_bindgen::prelude::*;

use crate::disk;
use crate::failure::{Failure, Kind, Result};

const LONGEST_NAME: usize = 64;

/// Makes an admin's home in place of any other. `kit` may also be enough shares. The seed signs the
/// grant, and is not kept. The server hears of the grant at the first sync.
#[wasm_bindgen(js_name = joinWithKit)]
pub fn join_with_kit(server: &str, kit: &str, device: &str) -> Result<Vec<u8>> {
    let name = checked(device)?;
    let seed = tacita_recovery::seed(&tacita_recovery::read_shares(kit.as_bytes())?)?;
    let server = Remote::at(server)?.server(&Caller::owner(&seed))?;
    let control =
        control_records(&server, &Progress::default()).map_err(|error| match error.code() {
            Some(Code::NotRecognised) => Failure::denied(
                "this server has no account for that kit",
                "Check the address, or run `tacita login` on one of your machines first.",
            ),
            _ => error.into(),
        })?;
    disk::erase()?;
    // The key file that this makes is dropped. The page has another sealed.
    let store = Store::join(&disk::home(), NewKeystore::File, name, &seed, control)?;
    Ok(store.handover()?.to_vec())
}

/// A request to join that waits for the owner.
#[wasm_bindgen]
pub struct Application {
    identity: Identity,
    applicant: Applicant,
    server: Connection,
}

#[wasm_bindgen]
impl Application {
    /// Makes keys, and leaves the request. It goes to this page's server, by whatever address the
    /// code knows it: only the owner that the code names is believed.
    #[wasm_bindgen(constructor)]
    pub fn new(server: &str, code: &str, device: &str) -> Result<Self> {
        let (name, code) = (checked(device)?, JoinCode::parse(code).map_err(JoinError::from)?);
        if code.role != Role::Device {
            return Err(Failure::usage(
                format!(
                    "that code is for the role {}, and a browser is a device",
                    code.role.name()
                ),
                "Ask for one from `tacita member add NAME --device`, or under Agents.",
            ));
        }
        let identity =
            Identity { seed: DeviceSeed::random()?, owner: code.owner, name: name.to_owned() };
        let caller = Caller::member(code.owner, Arc::new(identity.seed.keys()));
        let server = Remote::at(server)?.open(&caller)?;
        let applicant = Applicant::new(&identity, &code)?;
        applicant.ask(&*server.drops())?;
        Ok(Self { identity, applicant, server })
    }

    /// The number that the owner sees too.
    pub fn confirmation(&self) -> Result<String> {
        Ok(self.applicant.confirmation()?)
    }

    /// The keys, once they are approved. The wait outlasts a dropped connection.
    pub fn answer(&self) -> Result<Option<Vec<u8>>> {
        match self.applicant.poll(&*self.server, &*self.server.drops()).map_err(Failure::from) {
            Ok(Some(_)) => Ok(Some(self.identity.to_bytes()?.to_vec())),
            Err(failure) if failure.kind != Kind::Unreachable => Err(failure),
            _ => Ok(None),
        }
    }
}

fn checked(device: &str) -> Result<&str> {
    let name = device.trim();
    if (1..=LONGEST_NAME).contains(&name.len()) && !name.contains(char::is_control) {
        return Ok(name);
    }
    let message = format!("a browser's name has 1 to {LONGEST_NAME} bytes");
    Err(Failure::usage(message, "Choose one such as `Firefox at home`."))
}
