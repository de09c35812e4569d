//! The few parts of a worker's JavaScript that are used.

use std::cell::Cell;

use js_sys::{Array, ArrayBuffer, JSON, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use crate::failure::{Failure, Result};

/// How many bytes cross between JavaScript and Rust at once.
const PIECE: u32 = 1 << 20;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Blob")]
    pub type Blob;
    #[wasm_bindgen(constructor, catch)]
    fn of_parts(parts: &Array) -> Result<Blob, JsValue>;
    #[wasm_bindgen(method)]
    fn stream(this: &Blob) -> Stream;

    type Stream;
    #[wasm_bindgen(method, js_name = getReader)]
    fn reader(this: &Stream) -> Reader;
    #[wasm_bindgen(method, catch, js_name = getReader)]
    fn reader_with(this: &Stream, options: &JsValue) -> Result<Reader, JsValue>;

    type Reader;
    #[wasm_bindgen(method, catch)]
    async fn read(this: &Reader, into: &Uint8Array) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    fn cancel(this: &Reader) -> Promise;

    type Piece;
    #[wasm_bindgen(method, getter)]
    fn done(this: &Piece) -> bool;
    #[wasm_bindgen(method, getter)]
    fn value(this: &Piece) -> Option<Uint8Array>;

    #[wasm_bindgen(thread_local_v2, js_namespace = location, js_name = origin)]
    static ORIGIN: String;
    #[wasm_bindgen(thread_local_v2, js_namespace = location, js_name = hostname)]
    static HOST_NAME: String;

    /// Reports progress, lets other calls run, and says whether to go on.
    #[wasm_bindgen(typescript_type = "(done: number) => Promise<boolean>")]
    pub type Pause;
    #[wasm_bindgen(method, js_name = call)]
    async fn call(this: &Pause, receiver: JsValue, done: f64) -> JsValue;
}

/// The page's origin, and its host's name.
pub(crate) fn site() -> (String, String) {
    (ORIGIN.with(Clone::clone), HOST_NAME.with(Clone::clone))
}

impl Pause {
    pub(crate) async fn after(&self, done: u64) -> Result<()> {
        match self.call(JsValue::NULL, done as f64).await.is_truthy() {
            true => Ok(()),
            false => Err(Failure::denied("it was cancelled", "Nothing was stored.")),
        }
    }
}

/// Reads a file that the user chose, through one buffer. Left to the collector, a buffer for each
/// piece would add a hundred megabytes to the tab.
pub(crate) struct Source {
    reader: Reader,
    buffer: Cell<Option<ArrayBuffer>>,
}

impl Source {
    pub(crate) fn new(blob: &Blob) -> Self {
        // A browser without this kind of reader ignores the buffer that it is offered.
        let own_buffer = JSON::parse(r#"{"mode": "byob"}"#).unwrap_or_default();
        let reader =
            (blob.stream().reader_with(&own_buffer)).unwrap_or_else(|_| blob.stream().reader());
        Self { reader, buffer: Cell::new(None) }
    }

    pub(crate) async fn next(&self) -> Result<Option<Vec<u8>>> {
        let buffer = self.buffer.take().unwrap_or_else(|| ArrayBuffer::new(PIECE));
        let piece = self.reader.read(&Uint8Array::new(&buffer)).await.map_err(|_| {
            Failure::usage("the file changed or went away while it was read", "Choose it again.")
        })?;
        let piece: Piece = piece.unchecked_into();
        Ok(piece.value().filter(|_| !piece.done()).map(|bytes| {
            self.buffer.set(Some(bytes.buffer()));
            bytes.to_vec()
        }))
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        let cancelled = JsFuture::from(self.reader.cancel());
        spawn_local(async { drop(cancelled.await) });
    }
}

/// Gathers a download. The browser keeps a blob's bytes outside the tab.
pub(crate) struct Sink {
    parts: Array,
    buffer: Uint8Array,
    pub(crate) written: u64,
}

impl Sink {
    pub(crate) fn new() -> Self {
        Self { parts: Array::new(), buffer: Uint8Array::new_with_length(PIECE), written: 0 }
    }

    pub(crate) fn push(&mut self, bytes: &[u8]) -> Result<()> {
        for bytes in bytes.chunks(PIECE as usize) {
            let part = self.buffer.subarray(0, bytes.len() as u32);
            part.copy_from(bytes);
            self.parts.push(&*Blob::of_parts(&Array::of1(&part)).map_err(no_room)?);
            self.written += bytes.len() as u64;
        }
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<Blob> {
        Blob::of_parts(&self.parts).map_err(no_room)
    }
}

fn no_room(_: JsValue) -> Failure {
    Failure::denied("the browser has no room for that file", "Fetch it with `tacita drive fetch`.")
}
