//! Where the app's files come from, and what they are.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::{env, fs};

include!(concat!(env!("OUT_DIR"), "/assets.rs"));

/// Each embedded file is expanded once at most, so that asking for it cannot keep a server busy.
static EXPANDED: [OnceLock<Option<Vec<u8>>>; EMBEDDED.len()] =
    [const { OnceLock::new() }; EMBEDDED.len()];

/// The file with this name in Brotli, which is how the app's build leaves all that gain by it.
pub(crate) fn compressed(name: &str) -> Option<Cow<'static, [u8]>> {
    find(&compressed_name(name))
}

/// The file with this name, relative to the app's top.
pub(crate) fn plain(name: &str) -> Option<Cow<'static, [u8]>> {
    let Some(bytes) = compressed(name) else { return find(name) };
    let expand = || {
        let mut plain = Vec::new();
        brotli_decompressor::BrotliDecompress(&mut &*bytes, &mut plain).ok().and(Some(plain))
    };
    match position(&compressed_name(name)) {
        Some(index) => EXPANDED.get(index)?.get_or_init(expand).as_deref().map(Cow::from),
        None => expand().map(Cow::from),
    }
}

fn compressed_name(name: &str) -> String {
    format!("{name}.br")
}

fn position(name: &str) -> Option<usize> {
    EMBEDDED.iter().position(|(own, _)| *own == name)
}

fn find(name: &str) -> Option<Cow<'static, [u8]>> {
    let Some(folder) = FOLDER else { return Some(EMBEDDED[position(name)?].1.into()) };
    let is_plain = name.split('/').all(|part| !part.is_empty() && !part.starts_with('.'));
    let folder = env::var_os("TACITA_PAGES").map_or_else(|| folder.into(), PathBuf::from);
    is_plain.then(|| fs::read(folder.join(name)).ok()).flatten().map(Cow::from)
}

pub(crate) fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next().unwrap_or_default() {
        "css" => "text/css; charset=utf-8",
        "html" => "text/html; charset=utf-8",
        "js" | "mjs" => "text/javascript; charset=utf-8",
        "json" => "application/json",
        "png" => "image/png",
        "svg" => "image/svg+xml",
        "txt" => "text/plain; charset=utf-8",
        "wasm" => "application/wasm",
        "webmanifest" => "application/manifest+json",
        "woff2" => "font/woff2",
        _ => "application/octet-stream",
    }
}

/// The bundler names what is in `assets/` by its content.
pub(crate) fn caching(name: &str) -> &'static str {
    if name.starts_with("assets/") { "public, max-age=31536000, immutable" } else { "no-cache" }
}
