//! The few parts of a worker's JavaScript that are used.

use std::io::{self, Read};

use js_sys::{Array, ArrayBuffer, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::failure::{Failure, Result};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Blob")]
    pub type Blob;
    #[wasm_bindgen(constructor, catch)]
    fn of_parts(parts: &Array) -> Result<Blob, JsValue>;
    #[wasm_bindgen(method, getter)]
    fn size(this: &Blob) -> f64;
    #[wasm_bindgen(method)]
    fn slice(this: &Blob, start: f64, end: f64) -> Blob;

    type FileReaderSync;
    #[wasm_bindgen(constructor)]
    fn new() -> FileReaderSync;
    #[wasm_bindgen(method, catch, js_name = readAsArrayBuffer)]
    fn read(this: &FileReaderSync, blob: &Blob) -> Result<ArrayBuffer, JsValue>;

    #[wasm_bindgen(js_name = ArrayBuffer)]
    type Detachable;
    #[wasm_bindgen(method, catch)]
    fn transfer(this: &Detachable, length: u32) -> Result<JsValue, JsValue>;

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

/// Frees a buffer now. The collector would let hundreds of megabytes of them gather first.
pub(crate) fn release(buffer: ArrayBuffer) {
    let _ = buffer.unchecked_into::<Detachable>().transfer(0);
}

/// Reads a file that the user chose.
pub(crate) struct Source<'a> {
    blob: &'a Blob,
    position: f64,
}

impl<'a> Source<'a> {
    pub(crate) fn new(blob: &'a Blob) -> Self {
        Self { blob, position: 0.0 }
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let end = self.blob.size().min(self.position + buffer.len() as f64);
        let wanted = (end - self.position) as usize;
        let piece = (FileReaderSync::new().read(&self.blob.slice(self.position, end)).ok())
            .filter(|piece| piece.byte_length() as usize == wanted)
            .ok_or_else(|| io::Error::other("the file changed or went away while it was read"))?;
        Uint8Array::new(&piece).copy_to(&mut buffer[..wanted]);
        release(piece);
        self.position = end;
        Ok(wanted)
    }
}

/// Gathers a download. The browser keeps a blob's bytes outside the tab.
#[derive(Default)]
pub(crate) struct Sink {
    parts: Array,
    pending: Vec<u8>,
    pub(crate) written: u64,
}

impl Sink {
    const PART: usize = 4 << 20;

    pub(crate) fn push(&mut self, bytes: &[u8]) -> Result<()> {
        self.pending.extend_from_slice(bytes);
        self.written += bytes.len() as u64;
        if self.pending.len() < Self::PART { Ok(()) } else { self.end_part() }
    }

    pub(crate) fn finish(mut self) -> Result<Blob> {
        self.end_part()?;
        Blob::of_parts(&self.parts).map_err(no_room)
    }

    fn end_part(&mut self) -> Result<()> {
        let bytes = Uint8Array::from(&self.pending[..]);
        self.parts.push(&*Blob::of_parts(&Array::of1(&bytes)).map_err(no_room)?);
        release(bytes.buffer());
        self.pending.clear();
        Ok(())
    }
}

fn no_room(_: JsValue) -> Failure {
    Failure::denied("the browser has no room for that file", "Fetch it with `tacita drive fetch`.")
}
