//! The file from which a pack is sent, on the browser's private file system.

use js_sys::{JSON, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = ["navigator", "storage"], js_name = getDirectory)]
    fn top_folder() -> Promise;

    type Folder;
    #[wasm_bindgen(method, js_name = getFileHandle)]
    fn entry(this: &Folder, name: &str, options: &JsValue) -> Promise;
    #[wasm_bindgen(method, js_name = removeEntry)]
    fn remove(this: &Folder, name: &str) -> Promise;

    type Entry;
    #[wasm_bindgen(method, js_name = createSyncAccessHandle)]
    fn open(this: &Entry) -> Promise;
    #[wasm_bindgen(method, js_name = getFile)]
    fn file(this: &Entry) -> Promise;

    type File;
    #[wasm_bindgen(method, js_name = arrayBuffer)]
    fn bytes(this: &File) -> Promise;

    type Handle;
    #[wasm_bindgen(method, catch)]
    fn truncate(this: &Handle, length: u32) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    fn write(this: &Handle, bytes: &[u8]) -> Result<usize, JsValue>;
    #[wasm_bindgen(method)]
    fn close(this: &Handle);
}

/// A `File` of `bytes`, or `None` if there is no room for one. It lasts until `name` is used again.
pub(crate) async fn write(name: &str, bytes: &[u8]) -> Option<JsValue> {
    let folder: Folder = done(top_folder()).await?;
    let entry: Entry = done(folder.entry(name, &JSON::parse(r#"{"create": true}"#).ok()?)).await?;
    let handle: Handle = done(entry.open()).await?;
    let written = handle.truncate(0).and_then(|()| handle.write(bytes));
    handle.close();
    written.ok().filter(|written| *written == bytes.len())?;
    done(entry.file()).await
}

/// The bytes of a `File` that [`write`] gave.
pub(crate) async fn read(file: &JsValue) -> Option<Vec<u8>> {
    let bytes: JsValue = done(file.unchecked_ref::<File>().bytes()).await?;
    Some(Uint8Array::new(&bytes).to_vec())
}

/// A file that stays is ciphertext, and the next upload replaces it.
pub(crate) async fn remove(name: &str) {
    if let Some(folder) = done::<Folder>(top_folder()).await {
        done::<JsValue>(folder.remove(name)).await;
    }
}

async fn done<T: JsCast>(promise: Promise) -> Option<T> {
    JsFuture::from(promise).await.ok().map(JsCast::unchecked_into)
}
