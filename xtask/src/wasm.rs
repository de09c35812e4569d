//! Builds `crates/browser` for the pages of a server.

use crate::process::{build_folder, root, run, through_clippy};
use crate::toolchain::Toolchain;
use crate::{Result, tools};

const TARGET: &str = "wasm32-unknown-unknown";
const PACKAGE: [&str; 3] = ["--locked", "--package", "tacita-browser"];
const UNUSED_SQLITE: &str = "-USQLITE_ENABLE_FTS5 -USQLITE_ENABLE_RTREE -USQLITE_ENABLE_SESSION \
    -USQLITE_ENABLE_DBSTAT_VTAB -USQLITE_ENABLE_MATH_FUNCTIONS -DSQLITE_OMIT_JSON";
/// Packs are compressed at level 3 at most, which uses none of these.
const UNUSED_ZSTD: &str = "-DZSTD_EXCLUDE_GREEDY_BLOCK_COMPRESSOR \
    -DZSTD_EXCLUDE_LAZY_BLOCK_COMPRESSOR -DZSTD_EXCLUDE_LAZY2_BLOCK_COMPRESSOR \
    -DZSTD_EXCLUDE_BTLAZY2_BLOCK_COMPRESSOR -DZSTD_EXCLUDE_BTOPT_BLOCK_COMPRESSOR \
    -DZSTD_EXCLUDE_BTULTRA_BLOCK_COMPRESSOR";

/// What a module is built for.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Use,
    /// No native build sees the code that only a browser runs, so this one lints it.
    Tests,
}

/// Writes the module and its JavaScript to where the pages import them from.
pub(crate) fn build(purpose: Purpose) -> Result {
    // SQLite and zstd are C, also in a browser.
    tools::install_only(&[("clang", "clang"), ("llvm-ar", "llvm")])?;
    let (toolchain, folder) = (Toolchain::with(&[TARGET])?, build_folder()?.join("wasm"));
    let profile = match purpose {
        Purpose::Use => "wasm-release",
        Purpose::Tests => "wasm",
    };
    let mut module = toolchain.cargo(&["build", "--target", TARGET, "--profile", profile])?;
    module
        .args(PACKAGE)
        .env("CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS", "-C target-feature=+simd128")
        .env("CFLAGS_wasm32_unknown_unknown", UNUSED_ZSTD)
        .env("SQLITE_WASM_RS_FLAGS", UNUSED_SQLITE);
    if let Purpose::Tests = purpose {
        through_clippy(&mut module, toolchain.program("clippy-driver"));
    }
    run(module.arg("--target-dir").arg(&folder))?;

    let mut bindgen = toolchain.cargo(&["run", "--features", "bindgen", "--example", "bindgen"])?;
    bindgen.args(PACKAGE).arg("--target-dir").arg(&folder).arg("--");
    bindgen.arg(folder.join(TARGET).join(profile).join("tacita_browser.wasm"));
    run(bindgen.arg(root().join("web/src/backend/server/wasm")))
}
