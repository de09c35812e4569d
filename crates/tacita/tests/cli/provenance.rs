//! What `doctor` and the status line say of the binary that runs.

use tacita_core::PublisherSeed;
use tacita_release::{DEBUG_KEY_VARIABLE, MANIFEST, Manifest, sha256_of};

use crate::support::{Sandbox, TACITA};

#[test]
fn a_binary_is_built_locally_genuine_or_altered() {
    let sandbox = Sandbox::new();
    sandbox.tacita(["status"]).ok().says("built locally");
    assert_eq!(sandbox.tacita(["doctor"]).stdout.matches("built locally").count(), 1);
    sandbox.tacita(["daemon", "stop"]).ok();

    let keys = PublisherSeed::random().unwrap().keys();
    let key = format!("{}={}", DEBUG_KEY_VARIABLE.unwrap(), keys.public().fingerprint());
    let released = |command: &str| sandbox.bash(&format!("{key} ./tacita {command}"));
    // Copied by another process: a file that this one has open for writing might not start.
    sandbox.bash(&format!("cp '{TACITA}' tacita")).ok();
    released("status").ok().says("not checked: tacita.manifest cannot be read");

    let binaries = [("any".to_owned(), sha256_of(&sandbox.path("tacita")).unwrap())].into();
    let manifest = Manifest { version: env!("CARGO_PKG_VERSION").to_owned(), binaries };
    sandbox.write(MANIFEST, manifest.sign(&PublisherSeed::random().unwrap().keys()).unwrap());
    released("status").ok().says("altered: the signature");
    sandbox.write(MANIFEST, manifest.sign(&keys).unwrap());
    released("status").ok().says("genuine: release");
    released("doctor").says("genuine: release").hides("altered");
    released("daemon stop").ok();

    sandbox.bash("printf x >> tacita").ok();
    released("doctor").exits(1).says("altered: the manifest of");
    released("status --check").exits(1).says("altered");
}
