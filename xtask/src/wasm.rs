//! Builds `crates/browser` for the pages of a server.

use std::path::PathBuf;
use std::process::Command;
use std::{env, iter};

use crate::Result;
use crate::process::{build_folder, cargo, cargo_at, command, root, run, through_clippy};
use crate::tools;

const TARGET: &str = "wasm32-unknown-unknown";
/// conda-forge has the target for only some releases.
const CONDA_PACKAGES: [&str; 2] = ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];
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
    let (toolchain, folder) = (Toolchain::find()?, build_folder()?.join("wasm"));
    let profile = match purpose {
        Purpose::Use => "wasm-release",
        Purpose::Tests => "wasm",
    };
    let mut module = toolchain.cargo(&["build", "--target", TARGET, "--profile", profile])?;
    module
        .env("CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS", "-C target-feature=+simd128")
        .env("CFLAGS_wasm32_unknown_unknown", UNUSED_ZSTD)
        .env("SQLITE_WASM_RS_FLAGS", UNUSED_SQLITE);
    if let Purpose::Tests = purpose {
        through_clippy(&mut module, toolchain.program("clippy-driver"));
    }
    run(module.arg("--target-dir").arg(&folder))?;

    let mut bindgen = toolchain.cargo(&["run", "--features", "bindgen", "--example", "bindgen"])?;
    bindgen.arg("--target-dir").arg(&folder).arg("--");
    bindgen.arg(folder.join(TARGET).join(profile).join("tacita_browser.wasm"));
    run(bindgen.arg(root().join("web/src/backend/server/wasm")))
}

/// A compiler that has the target.
enum Toolchain {
    Own,
    /// The folder of conda-forge's programs.
    Conda(PathBuf),
}

impl Toolchain {
    fn find() -> Result<Self> {
        if !["clang", "llvm-ar"].into_iter().all(tools::is_on_path) {
            return Err("SQLite and zstd are C, which takes `apt install clang llvm`".into());
        }
        let conda = tools::folder().join("wasm");
        let libraries =
            command("rustc", &["--print", "target-libdir", "--target", TARGET]).output()?;
        if PathBuf::from(String::from_utf8(libraries.stdout)?.trim_end()).is_dir() {
            return Ok(Self::Own);
        }
        if !conda.join("lib/rustlib").join(TARGET).is_dir() {
            let mut create = command("micromamba", &["create", "-yq", "-c", "conda-forge"]);
            run(create.args(CONDA_PACKAGES).arg("-p").arg(&conda))
                .map_err(|error| format!("{error}\nRun `rustup target add {TARGET}`."))?;
        }
        Ok(Self::Conda(conda.join("bin")))
    }

    fn cargo(&self, arguments: &[&str]) -> Result<Command> {
        let mut cargo = match self {
            Self::Own => cargo(arguments),
            Self::Conda(programs) => {
                // Its compiler looks for its own linker there.
                let path = env::var_os("PATH").unwrap_or_default();
                let path = iter::once(programs.clone()).chain(env::split_paths(&path));
                let mut cargo = cargo_at(programs.join("cargo"), arguments);
                cargo.env("PATH", env::join_paths(path)?);
                cargo
            }
        };
        cargo.args(["--locked", "--package", "tacita-browser"]);
        Ok(cargo)
    }

    fn program(&self, name: &str) -> PathBuf {
        match self {
            Self::Own => name.into(),
            Self::Conda(programs) => programs.join(name),
        }
    }
}
