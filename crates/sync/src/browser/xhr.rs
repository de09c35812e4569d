//! The way to a server from a browser's worker, where a request may block.

use http::{Request, Response, header};
use js_sys::{ArrayBuffer, Function, Promise, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::{ObjectError, Obstacle, Transport};

const PATIENCE_MS: u32 = 30_000;
/// An upload or a download may be as slow as this, beyond that patience.
const SLOWEST_BYTES_A_MS: u64 = 32;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = XMLHttpRequest)]
    type Exchange;
    #[wasm_bindgen(constructor, js_class = XMLHttpRequest)]
    fn new() -> Exchange;
    #[wasm_bindgen(method, catch)]
    fn open(this: &Exchange, method: &str, url: &str, is_async: bool) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = setRequestHeader)]
    fn set_header(this: &Exchange, name: &str, value: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(method, setter = responseType)]
    fn set_response_type(this: &Exchange, name: &str);
    #[wasm_bindgen(method, setter)]
    fn set_timeout(this: &Exchange, milliseconds: u32);
    #[wasm_bindgen(method, setter = onloadend)]
    fn on_end(this: &Exchange, listener: &Function);
    #[wasm_bindgen(method, catch)]
    fn send(this: &Exchange, body: Option<&[u8]>) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = send)]
    fn send_file(this: &Exchange, file: &JsValue) -> Result<(), JsValue>;
    #[wasm_bindgen(method, getter)]
    fn status(this: &Exchange) -> u16;
    #[wasm_bindgen(method, js_name = getResponseHeader)]
    fn header(this: &Exchange, name: &str) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn response(this: &Exchange) -> Option<ArrayBuffer>;
}

/// A browser follows redirects unasked. The pages' policy keeps them to the server's own origin.
pub(crate) struct Xhr;

/// A request that does not block.
pub(crate) struct Pending {
    exchange: Exchange,
    ended: Promise,
}

impl Transport for Xhr {
    fn send(&self, request: Request<&[u8]>, limit: u64) -> Result<Response<Vec<u8>>, ObjectError> {
        let exchange = Exchange::prepare(&request, limit, false).map_err(silence)?;
        exchange.send(Some(*request.body()).filter(|body| !body.is_empty())).map_err(silence)?;
        exchange.answer(limit)
    }
}

impl Pending {
    /// Sends `file` in place of the body, whose bytes it holds.
    pub(crate) fn start(request: &Request<&[u8]>, file: &JsValue) -> Result<Self, ObjectError> {
        let exchange = Exchange::prepare(request, 0, true).map_err(silence)?;
        let ended = Promise::new(&mut |end, _| exchange.on_end(&end));
        exchange.send_file(file).map_err(silence)?;
        Ok(Self { exchange, ended })
    }

    pub(crate) async fn response(self, limit: u64) -> Result<Response<Vec<u8>>, ObjectError> {
        self.ended.await.map_err(silence)?;
        match self.exchange.status() {
            0 => Err(silence(JsValue::NULL)),
            _ => self.exchange.answer(limit),
        }
    }
}

impl Exchange {
    fn prepare(request: &Request<&[u8]>, limit: u64, is_async: bool) -> Result<Self, JsValue> {
        let exchange = Self::new();
        exchange.open(request.method().as_str(), &request.uri().to_string(), is_async)?;
        exchange.set_response_type("arraybuffer");
        let transfer = (request.body().len() as u64).max(limit) / SLOWEST_BYTES_A_MS;
        exchange.set_timeout(PATIENCE_MS.saturating_add(transfer.try_into().unwrap_or(u32::MAX)));
        exchange.set_header("cache-control", "no-store")?;
        for (name, value) in request.headers() {
            // The browser sets these itself, and complains otherwise.
            if ![header::HOST, header::CONTENT_LENGTH].contains(name) {
                exchange.set_header(name.as_str(), value.to_str().map_err(|_| JsValue::NULL)?)?;
            }
        }
        Ok(exchange)
    }

    fn answer(&self, limit: u64) -> Result<Response<Vec<u8>>, ObjectError> {
        let mut response = Response::builder().status(self.status());
        for name in [header::DATE, header::CONTENT_TYPE, header::CONTENT_RANGE, header::RETRY_AFTER]
        {
            if let Some(value) = self.header(name.as_str()) {
                response = response.header(name, value);
            }
        }
        let body = self.response().map_or_else(Vec::new, |buffer| {
            Uint8Array::new(&buffer).subarray(0, limit.try_into().unwrap_or(u32::MAX)).to_vec()
        });
        response.body(body).map_err(|error| Obstacle::Lasting.because(error))
    }
}

fn silence(_: JsValue) -> ObjectError {
    Obstacle::Passing.because("it did not answer")
}
