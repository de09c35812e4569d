//! The keychain keystore against gnome-keyring, on a session bus of the test's own.

use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use tacita_store::{Class, KeystoreKind, NewKeystore, Store, StoreError, keychain_available};

use crate::support::{Scratch, assert_passes, child_home};

/// A bus that starts no service by itself.
const BUS: &str = r#"<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"#;

struct Keyring(Child);

impl Keyring {
    fn start(data: &Path, password: Option<&str>) -> Self {
        let mut command = Command::new("gnome-keyring-daemon");
        command.args(["--foreground", "--components=secrets"]).args(password.map(|_| "--unlock"));
        command.env("XDG_DATA_HOME", data).stdin(Stdio::piped()).stdout(Stdio::null());
        let mut keyring = Self(command.spawn().unwrap());
        keyring.0.stdin.take().unwrap().write_all(password.unwrap_or_default().as_bytes()).unwrap();
        let answers = |_| {
            thread::sleep(Duration::from_millis(50));
            keychain_available()
        };
        assert!((0..400).any(answers), "gnome-keyring did not start");
        keyring
    }
}

impl Drop for Keyring {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

/// Keeps a rerun away from the desktop of whoever runs the tests.
fn rerun_apart(scratch: &Scratch, wrapper: &[&str]) {
    let mut rerun = scratch.rerun_under(wrapper);
    for name in ["DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "WAYLAND_DISPLAY", "GNOME_KEYRING_CONTROL"]
    {
        rerun.env_remove(name);
    }
    assert_passes(
        rerun.envs(["HOME", "XDG_RUNTIME_DIR"].map(|name| (name, scratch.folder.path()))),
    );
}

#[test]
fn without_a_session_bus_there_is_no_keychain_and_no_home() {
    let Some(home) = child_home() else { return rerun_apart(&Scratch::new(), &["env"]) };
    assert!(!keychain_available());
    let error = Store::init(&home, NewKeystore::Keychain, "laptop").unwrap_err();
    assert!(matches!(error, StoreError::Keychain(_)), "{error}");
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
}

#[test]
#[ignore = "needs dbus and gnome-keyring"]
fn a_home_opens_only_with_its_own_unlocked_keyring() {
    let Some(home) = child_home() else {
        let scratch = Scratch::new();
        let config = scratch.folder.path().join("bus.conf");
        fs::write(&config, BUS).unwrap();
        let wrapper = ["dbus-run-session", "--config-file", config.to_str().unwrap(), "--"];
        return rerun_apart(&scratch, &wrapper);
    };
    let [ours, theirs] = ["ours", "theirs"].map(|name| home.path().with_file_name(name));
    assert!(!keychain_available());

    let keyring = Keyring::start(&ours, Some("login"));
    let owner = Store::init(&home, NewKeystore::Keychain, "laptop").unwrap().owner();
    assert_eq!(home.keystore().unwrap(), KeystoreKind::Keychain);
    drop(keyring);
    assert_eq!(Store::open(&home, None).unwrap_err().class(), Class::Locked);

    let keyring = Keyring::start(&theirs, Some("login"));
    assert!(matches!(Store::open(&home, None), Err(StoreError::NotInKeychain)));
    drop(keyring);

    let locked = Keyring::start(&ours, None);
    assert!(matches!(Store::open(&home, None), Err(StoreError::Keychain(_))));
    drop(locked);

    let _keyring = Keyring::start(&ours, Some("login"));
    assert_eq!(Store::open(&home, None).unwrap().owner(), owner);
}
