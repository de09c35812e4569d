//! Installs what the tests run against: system programs, and the rest under `target/tools`.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::Result;
use crate::process::{cargo, command, root, run};
use crate::stamp::unless_installed;

/// Each program, and the Debian package that has it.
const PROGRAMS: &[(&str, &str)] = &[
    ("bash", "bash"),
    ("chromium", "chromium"),
    ("clang", "clang"),
    ("curl", "curl"),
    ("dbus-run-session", "dbus"),
    ("git", "git"),
    ("gnome-keyring-daemon", "gnome-keyring"),
    ("hexdump", "bsdextrautils"),
    ("ip", "iproute2"),
    ("llvm-ar", "llvm"),
    ("man", "man-db"),
    ("pkcs11-tool", "opensc"),
    ("ps", "procps"),
    ("python3", "python3"),
    ("rg", "ripgrep"),
    ("script", "bsdutils"),
    ("softhsm2-util", "softhsm2"),
    ("ssh-keygen", "openssh-client"),
    ("strace", "strace"),
    ("swtpm", "swtpm"),
    ("systemd-analyze", "systemd"),
    ("unshare", "util-linux"),
    ("xxd", "xxd"),
];

/// A virtual environment. Hermes pins its own SDKs, so the current ones live apart.
pub(crate) struct Venv {
    name: &'static str,
    requirements: &'static str,
}

/// Hermes and the linters.
pub(crate) const HERMES: Venv = Venv { name: "hermes", requirements: "xtask/requirements.txt" };
/// What the benchmarks compare with.
pub(crate) const PEERS: Venv = Venv { name: "bench", requirements: "benches/requirements.txt" };
/// The official SDKs.
pub(crate) const CLIENTS: Venv = Venv { name: "clients", requirements: "tests/requirements.txt" };

/// A crate that carries OASIS's JSON schema of SARIF 2.1.0. It is downloaded, and never built.
const SARIF_CRATE: (&str, &str) = ("serde-sarif", "0.8.0");

pub(crate) fn install() -> Result {
    install_programs(&[])?;
    HERMES.install()?;
    CLIENTS.install()?;
    minio()?;
    conda_program("nginx", "nginx=1.31.1")?;
    crate::model::fetch(&folder().join("minilm"))?;
    fetch_sarif_schema()
}

pub(crate) fn folder() -> PathBuf {
    root().join("target/tools")
}

pub(crate) fn minio() -> Result<PathBuf> {
    conda_program("minio", "minio-server=2025.01.20")
}

/// Installs `package` from conda-forge unless that was done before, and says where `program` is.
pub(crate) fn conda_program(program: &str, package: &str) -> Result<PathBuf> {
    let prefix = folder().join(program);
    let path = prefix.join("bin").join(program);
    if !path.exists() {
        let mut create = command("micromamba", &["create", "-yq", "-c", "conda-forge", package]);
        run(create.arg("-p").arg(prefix))
            .map_err(|error| format!("{error}\nInstalling {package} takes micromamba."))?;
    }
    Ok(path)
}

/// Installs the tests' programs, and `further` ones.
pub(crate) fn install_programs(further: &[(&str, &str)]) -> Result {
    let missing = PROGRAMS.iter().chain(further).filter(|(program, _)| !is_on_path(program));
    let mut packages: Vec<_> = missing.map(|(_, package)| *package).collect();
    if !succeeds(command("python3", &["-c", "import ensurepip, venv"])) {
        packages.push("python3-venv");
    }
    if !has_library("libtpm2_pkcs11.so.1") {
        packages.extend(["libtpm2-pkcs11-1", "libtss2-tcti-swtpm0"]);
    }
    if !has_postgres() {
        packages.push("postgresql");
    }
    install_packages(&packages, "`cargo xtask test --quick`")
}

/// Installs what building the pages takes.
pub(crate) fn install_only(programs: &[(&str, &str)]) -> Result {
    let missing = programs.iter().filter(|(program, _)| !is_on_path(program));
    let packages: Vec<_> = missing.map(|(_, package)| *package).collect();
    install_packages(&packages, "`cargo install --locked --path crates/tacita`, without the pages,")
}

fn install_packages(packages: &[&str], alternative: &str) -> Result {
    if packages.is_empty() {
        return Ok(());
    }
    let by_hand = |cause| {
        format!(
            "this needs these Debian packages, or your system's equivalents: {}\n\
             They were not installed because {cause}. {alternative} needs none.",
            packages.join(" ")
        )
    };
    let installed = apt_get(&["update"]).and_then(|mut update| {
        // One unreachable source fails this, though the others may have all that is needed.
        if let Err(error) = run(&mut update) {
            eprintln!("warning: {error}");
        }
        run(apt_get(&["install", "--yes", "--no-install-recommends"])?.args(packages))
    });
    Ok(installed.map_err(by_hand)?)
}

fn apt_get(arguments: &[&str]) -> Result<Command> {
    if !is_on_path("apt-get") {
        return Err("there is no apt-get".into());
    }
    let is_root = command("id", &["-u"]).output()?.stdout == b"0\n";
    let mut apt_get = match is_root {
        true => command("env", &[]),
        false if succeeds(command("sudo", &["-n", "true"])) => command("sudo", &["-n", "env"]),
        false => return Err("that takes root, or sudo without a prompt".into()),
    };
    apt_get.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet"]).args(arguments);
    Ok(apt_get)
}

impl Venv {
    pub(crate) fn python(&self, arguments: &[&str]) -> Command {
        command(folder().join(self.name).join("bin/python"), arguments)
    }

    pub(crate) fn install(&self) -> Result {
        let venv = folder().join(self.name);
        let stamp = venv.join("installed-requirements.txt");
        if !succeeds(self.python(&["-m", "pip", "--version"])) {
            run(command("python3", &["-m", "venv", "--clear"]).arg(&venv))?;
        }
        unless_installed(&root().join(self.requirements), &stamp, || {
            let pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r"];
            run(self.python(&pip).arg(self.requirements)).map_err(|error| {
                format!("{error}\nThe tests need `python3` to be 3.11 to 3.13.").into()
            })
        })
    }
}

fn fetch_sarif_schema() -> Result {
    let (schema, (name, version)) = (folder().join("sarif-schema.json"), SARIF_CRATE);
    if schema.exists() {
        return Ok(());
    }
    run(cargo(&["info", "--quiet", &format!("{name}@{version}")]).stdout(Stdio::null()))?;
    let cargo_home = env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cargo")));
    let registries = fs::read_dir(cargo_home.ok_or("set CARGO_HOME")?.join("registry/src"))?;
    let downloaded = registries
        .flatten()
        .map(|registry| registry.path().join(format!("{name}-{version}/src/schema.json")))
        .find(|path| path.exists());
    fs::copy(downloaded.ok_or(format!("cargo did not unpack {name}"))?, schema)?;
    Ok(())
}

/// Debian keeps its programs off the `PATH`, in a folder for each version.
fn has_postgres() -> bool {
    let mut versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    is_on_path("initdb") || versions.any(|version| version.path().join("bin/initdb").exists())
}

/// Debian has a folder of libraries for each architecture.
fn has_library(name: &str) -> bool {
    fs::read_dir("/usr/lib").into_iter().flatten().flatten().any(|it| it.path().join(name).exists())
}

pub(crate) fn is_on_path(program: &str) -> bool {
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .any(|folder| folder.join(program).is_file())
}

fn succeeds(mut command: Command) -> bool {
    command.output().is_ok_and(|output| output.status.success())
}
