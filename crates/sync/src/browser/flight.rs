//! A pack on its way to the server, while the browser makes the next.

use jiff::Timestamp;
use tacita_api::Route;
use tacita_api::client::read_answer;
use wasm_bindgen::JsValue;

use super::{LARGEST_REFUSAL, Result, Server, rebuffed};
use crate::xhr::Pending;

/// An object that is being put.
#[must_use = "only its landing says that it is stored"]
pub struct Flight {
    request: Pending,
    signed_at: i64,
}

impl Server {
    /// Starts to put an object whose bytes are also in `file`, which is what travels. A body that
    /// is sent from memory stays in the tab until some later collection.
    pub fn start_put(&self, name: &str, bytes: &[u8], file: &JsValue) -> Result<Flight> {
        let signed_at = Timestamp::now().as_second();
        let call = self.about(Route::Put, name)?.body(bytes);
        Ok(Flight { request: Pending::start(&self.request(&call, signed_at)?, file)?, signed_at })
    }
}

impl Flight {
    /// Succeeds once the server has stored it.
    pub async fn land(self) -> Result<()> {
        let response = self.request.response(LARGEST_REFUSAL).await?;
        read_answer(response, self.signed_at).map(drop).map_err(rebuffed)
    }
}
