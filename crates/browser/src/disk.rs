//! The browser's private file system, where the databases lie. One tab at a time has it.

use std::cell::OnceCell;
use std::rc::Rc;

use sqlite_wasm_rs::WasmOsCallback;
use sqlite_wasm_rs::vfs::VfsFilesManager;
use sqlite_wasm_vfs::sahpool::{self, OpfsSAHError, OpfsSAHPoolCfgBuilder, OpfsSAHPoolUtil};
use tacita_store::Home;
use wasm_bindgen::prelude::*;

use crate::failure::{Failure, Result};

thread_local! {
    static FILES: OnceCell<Rc<OpfsSAHPoolUtil>> = const { OnceCell::new() };
}

pub(crate) fn home() -> Home {
    Home::at("home".into())
}

/// Servers under different paths of one host each have their own.
pub(crate) fn folder(server: &str) -> String {
    format!("tacita-{}", &blake3::hash(server.as_bytes()).to_hex()[..16])
}

/// Takes hold of the files.
#[wasm_bindgen]
pub async fn mount(server: &str) -> Result<()> {
    if let Some(files) = mounted() {
        return files.resume().await.map_err(unusable);
    }
    let settings = OpfsSAHPoolCfgBuilder::new().directory(&folder(server)).build();
    let files = sahpool::install::<WasmOsCallback>(&settings, true).await.map_err(unusable)?;
    FILES.with(|cell| drop(cell.set(Rc::new(files))));
    Ok(())
}

/// Lets go of the files, for another tab. No [`Member`](crate::Member) may be left.
#[wasm_bindgen]
pub fn unmount() -> Result<()> {
    mounted().map_or(Ok(()), |files| files.pause().map_err(unusable))
}

/// Removes every file. No [`Member`](crate::Member) may be left.
#[wasm_bindgen]
pub fn erase() -> Result<()> {
    mounted().map_or(Ok(()), |files| files.clear().map_err(unusable))
}

fn mounted() -> Option<Rc<OpfsSAHPoolUtil>> {
    FILES.with(|cell| cell.get().cloned())
}

fn unusable(error: OpfsSAHError) -> Failure {
    Failure::denied(
        format!("this browser's storage cannot be used: {error}"),
        "Let this site store data, and use a window that is not private.",
    )
}
