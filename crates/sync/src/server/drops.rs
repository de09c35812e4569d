//! Drops on a server, which itself sees to it that each is filled once and opened once.

use tacita_api::client::Call;
use tacita_api::routes::LARGEST_DROP;
use tacita_api::{Code, Route};

use super::{Result, Server, refusal};
use crate::{Drops, Filled, Opened};

impl Drops for &Server {
    fn reserve(&self, id: &[u8; 32], seconds: u32) -> Result<()> {
        self.leave(id, seconds, &[])
    }

    fn leave(&self, id: &[u8; 32], seconds: u32, bytes: &[u8]) -> Result<()> {
        let call = self.about(Route::LeaveDrop, &hex::encode(id))?;
        self.send(&call.query("seconds", seconds).body(bytes), 0).map(drop)
    }

    fn fill(&self, id: &[u8; 32], bytes: &[u8]) -> Result<Filled> {
        let answer = self.send(&Call::public(Route::FillDrop, &hex::encode(id)).body(bytes), 0);
        answer.map(|_| Filled::Yes).or_else(|error| match refusal(&error) {
            Some(Code::DropUsed) => Ok(Filled::Taken),
            Some(Code::NoDrop) => Ok(Filled::NoDrop),
            _ => Err(error),
        })
    }

    fn open(&self, id: &[u8; 32]) -> Result<Opened> {
        let answer = self.send(&Call::public(Route::OpenDrop, &hex::encode(id)), LARGEST_DROP);
        answer.map(Opened::Bytes).or_else(|error| match refusal(&error) {
            Some(Code::DropEmpty) => Ok(Opened::Empty),
            Some(Code::DropUsed) => Ok(Opened::Used),
            Some(Code::NoDrop) => Ok(Opened::NoDrop),
            _ => Err(error),
        })
    }

    fn withdraw(&self, id: &[u8; 32]) -> Result<()> {
        self.send(&self.about(Route::WithdrawDrop, &hex::encode(id))?, 0).map(drop)
    }
}
