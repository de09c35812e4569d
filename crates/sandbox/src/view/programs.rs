//! What the programs on a `PATH` need in order to run.
//!
//! A program outside the system's folders usually has its libraries beside its `bin`, and may be a link or a script
//! that leads to another such place. Only those places are shown, and not the rest of `~/.cargo` or `~/.local`.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::{Grant, Lookup, View};

/// What lies beside `bin`.
const BESIDE: [&str; 5] = ["bin", "include", "lib", "lib64", "libexec"];
/// The same, where the installation has its folder to itself.
const BESIDE_ITS_OWN: [&str; 2] = ["share", "ssl"];
/// How ELF and Mach-O files begin.
const NATIVE: [&[u8]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
/// The system's own programs lead nowhere else, and are too many to look at.
const SELF_CONTAINED: [&str; 4] = ["/bin", "/sbin", "/usr/bin", "/usr/sbin"];

impl View {
    /// Lets the command run the program at `path`. Call it after sharing folders.
    pub fn show_program(&mut self, path: &Path) {
        Finder { view: self, seen: BTreeSet::new() }.program(path, Trust::Owners);
    }

    /// Lets the command run `program` and all on the search path. Call it after sharing folders.
    pub fn show_programs(&mut self, program: &Path, search_path: &OsStr) {
        let mut finder = Finder { view: self, seen: BTreeSet::new() };
        let folders = Vec::from_iter(env::split_paths(search_path));
        folders.iter().for_each(|folder| finder.folder(folder));
        if program.as_os_str().as_bytes().contains(&b'/') {
            finder.program(program, Trust::Owners);
        } else if let Some(found) =
            folders.iter().map(|it| it.join(program)).find(|it| it.is_file())
        {
            finder.program(&found, Trust::Owners);
        }
    }
}

/// Who could have laid the way to a program.
#[derive(Clone, Copy, PartialEq)]
enum Trust {
    Owners,
    /// An earlier command in a shared folder. Its links are followed to machine code alone, or it could ask for any file.
    Commands,
}

struct Finder<'a> {
    view: &'a mut View,
    seen: BTreeSet<PathBuf>,
}

impl Finder<'_> {
    fn folder(&mut self, folder: &Path) {
        let Ok(found) = Lookup::of(folder) else { return };
        if SELF_CONTAINED.iter().any(|system| found.real == Path::new(system)) {
            return;
        }
        if self.trust(&found) == Trust::Owners && !self.is_broad(&found.real) {
            self.view.show(folder);
            self.installation(&found.real);
        }
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_symlink())
                || self.trust(&found) == Trust::Owners
            {
                self.program(&entry.path(), Trust::Owners);
            }
        }
    }

    fn program(&mut self, path: &Path, trust: Trust) {
        let Ok(found) = Lookup::of(path) else { return };
        let Some(start) = start_of_program(&found.real) else { return };
        let trust = if trust == Trust::Owners { self.trust(&found) } else { trust };
        let is_native = NATIVE.iter().any(|magic| start.starts_with(magic));
        if trust == Trust::Commands && !is_native && !self.view.is_shared(&found.real) {
            return;
        }
        // A virtual environment's `python` is a link, and needs what lies around both of its ends.
        let ends = found.links.iter().map(|(link, _)| link).chain([&found.real]);
        let folders = Vec::from_iter(ends.filter_map(|end| Some(end.parent()?.to_owned())));
        folders.iter().for_each(|folder| self.installation(folder));
        let real = self.view.add_links(found);
        self.view.grant(real.clone(), Grant::Shown);
        if let Some(interpreter) = interpreter(&start).filter(|_| self.seen.insert(real)) {
            self.program(interpreter, trust);
        }
    }

    /// Shows what belongs with the programs in `folder`.
    fn installation(&mut self, folder: &Path) {
        let Some(prefix) = folder.parent().filter(|_| self.seen.insert(folder.to_owned())) else {
            return;
        };
        let is_bin = folder.ends_with("bin") || folder.ends_with("sbin");
        let environment = fs::read_to_string(prefix.join("pyvenv.cfg")).ok().filter(|_| is_bin);
        if let Some(base) = environment.as_deref().and_then(base_of_environment) {
            self.program(&base.join("python3"), Trust::Commands);
        }
        if self.view.is_shared(folder) {
            return;
        }
        let package = |above: &&Path| {
            above.ends_with("node_modules") || above.parent() == Some("/opt".as_ref())
        };
        if let Some(whole) = folder.ancestors().filter(package).last() {
            self.show(whole);
        } else if environment.is_some() || folder.ends_with("shims") {
            self.show(prefix);
        } else if is_bin && !self.is_broad(prefix) {
            let own = BESIDE_ITS_OWN.iter().filter(|_| !prefix.ends_with(".local"));
            BESIDE.iter().chain(own).for_each(|name| self.show(&prefix.join(name)));
        }
        if folder.join("rustup").is_file() {
            let usual = || self.view.user_home.join(".rustup");
            self.show(&env::var_os("RUSTUP_HOME").map_or_else(usual, PathBuf::from));
        }
    }

    fn show(&mut self, path: &Path) {
        let is_safe =
            |found: Lookup| self.trust(&found) == Trust::Owners && !self.is_broad(&found.real);
        if Lookup::of(path).is_ok_and(is_safe) {
            self.view.show(path);
        }
    }

    fn trust(&self, found: &Lookup) -> Trust {
        let mut way = found.links.iter().map(|(link, _)| link).chain([&found.real]);
        if way.any(|step| self.view.is_shared(step)) { Trust::Commands } else { Trust::Owners }
    }

    /// Whether the folder holds much else than programs.
    fn is_broad(&self, folder: &Path) -> bool {
        self.view.user_home.starts_with(folder)
            || folder == self.view.user_home.join(".local")
            || ["/tmp", "/var", "/var/tmp", "/run"].iter().any(|it| folder == Path::new(it))
    }
}

/// `None` unless it is an executable file.
fn start_of_program(path: &Path) -> Option<Vec<u8>> {
    fs::metadata(path).ok().filter(|found| found.is_file() && found.mode() & 0o111 != 0)?;
    let mut start = Vec::with_capacity(256);
    File::open(path).ok()?.take(256).read_to_end(&mut start).ok()?;
    Some(start)
}

fn interpreter(start: &[u8]) -> Option<&Path> {
    let word =
        start.strip_prefix(b"#!")?.trim_ascii_start().split(u8::is_ascii_whitespace).next()?;
    Some(Path::new(OsStr::from_bytes(word))).filter(|path| path.is_absolute())
}

/// The folder of the Python that a virtual environment was made from.
fn base_of_environment(settings: &str) -> Option<PathBuf> {
    let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
    pairs.find(|(key, _)| key.trim() == "home").map(|(_, folder)| folder.trim().into())
}
