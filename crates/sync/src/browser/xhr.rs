//! The way to a server from a browser's worker, where a request may block.

use http::{Request, Response, header};
use js_sys::{ArrayBuffer, Uint8Array};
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
pub(crate) struct Xhr {
    /// A `File` that is sent in place of each body, and holds the same bytes.
    pub(crate) body: Option<JsValue>,
}

impl Transport for Xhr {
    fn send(&self, request: Request<&[u8]>, limit: u64) -> Result<Response<Vec<u8>>, ObjectError> {
        let exchange = exchange(&request, self.body.as_ref(), limit)
            .map_err(|_| Obstacle::Passing.because("it did not answer"))?;
        let mut response = Response::builder().status(exchange.status());
        for name in [header::DATE, header::CONTENT_TYPE, header::CONTENT_RANGE, header::RETRY_AFTER]
        {
            if let Some(value) = exchange.header(name.as_str()) {
                response = response.header(name, value);
            }
        }
        let body = exchange.response().map_or_else(Vec::new, |buffer| {
            Uint8Array::new(&buffer).subarray(0, limit.try_into().unwrap_or(u32::MAX)).to_vec()
        });
        response.body(body).map_err(|error| Obstacle::Lasting.because(error))
    }
}

fn exchange(
    request: &Request<&[u8]>,
    file: Option<&JsValue>,
    limit: u64,
) -> Result<Exchange, JsValue> {
    let (exchange, body) = (Exchange::new(), *request.body());
    exchange.open(request.method().as_str(), &request.uri().to_string(), false)?;
    exchange.set_response_type("arraybuffer");
    let transfer = (body.len() as u64).max(limit) / SLOWEST_BYTES_A_MS;
    exchange.set_timeout(PATIENCE_MS.saturating_add(transfer.try_into().unwrap_or(u32::MAX)));
    exchange.set_header("cache-control", "no-store")?;
    for (name, value) in request.headers() {
        // The browser sets these itself, and complains otherwise.
        if ![header::HOST, header::CONTENT_LENGTH].contains(name) {
            exchange.set_header(name.as_str(), value.to_str().map_err(|_| JsValue::NULL)?)?;
        }
    }
    match file {
        _ if body.is_empty() => exchange.send(None)?,
        Some(file) => exchange.send_file(file)?,
        None => exchange.send(Some(body))?,
    }
    Ok(exchange)
}
