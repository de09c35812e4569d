//! A Rust compiler for targets other than this machine.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, iter};

use crate::process::{cargo, cargo_at, command, run};
use crate::{Result, tools};

/// conda-forge has other targets for only some releases.
const CONDA_RELEASE: &str = "1.96.0";

pub(crate) enum Toolchain {
    Own,
    /// The folder of conda-forge's programs.
    Conda(PathBuf),
}

impl Toolchain {
    /// The usual compiler if it has `targets`. Else conda-forge's, or without micromamba, rustup adds them.
    pub(crate) fn with(targets: &[&str]) -> Result<Self> {
        let sysroot = command("rustc", &["--print", "sysroot"]).output()?.stdout;
        let has_targets = |prefix: &Path| {
            targets.iter().all(|target| prefix.join("lib/rustlib").join(target).is_dir())
        };
        if has_targets(String::from_utf8(sysroot)?.trim_end().as_ref()) {
            return Ok(Self::Own);
        }
        let conda = tools::folder().join("rust");
        if !has_targets(&conda) {
            if !tools::is_on_path("micromamba") {
                run(command("rustup", &["target", "add"]).args(targets))?;
                return Ok(Self::Own);
            }
            let verb = if conda.exists() { "install" } else { "create" };
            let mut install = command("micromamba", &[verb, "-yq", "-c", "conda-forge"]);
            install.arg(format!("rust={CONDA_RELEASE}"));
            install.args(targets.iter().map(|it| format!("rust-std-{it}={CONDA_RELEASE}")));
            run(install.arg("-p").arg(&conda)).map_err(|error| {
                format!("{error}\nRun `rustup target add {}`.", targets.join(" "))
            })?;
        }
        Ok(Self::Conda(conda.join("bin")))
    }

    pub(crate) fn cargo(&self, arguments: &[&str]) -> Result<Command> {
        let Self::Conda(programs) = self else { return Ok(cargo(arguments)) };
        // Its compiler looks for its own linker there.
        let path = env::var_os("PATH").unwrap_or_default();
        let path = iter::once(programs.clone()).chain(env::split_paths(&path));
        let mut cargo = cargo_at(programs.join("cargo"), arguments);
        cargo.env("PATH", env::join_paths(path)?);
        Ok(cargo)
    }

    pub(crate) fn program(&self, name: &str) -> PathBuf {
        match self {
            Self::Own => name.into(),
            Self::Conda(programs) => programs.join(name),
        }
    }
}
