//! A TPM, which swtpm plays, through tpm2-pkcs11.

use std::process::{Child, Stdio};

use super::{Desk, library};
use crate::support::{Sandbox, eventually};

struct Tpm(Child);

impl Tpm {
    fn start(sandbox: &Sandbox) -> Self {
        sandbox.bash("mkdir -p tpm store; rm -f tpm/socket*").ok();
        let arguments = "socket --tpm2 --tpmstate dir=tpm --flags not-need-init,startup-clear \
                         --server type=unixio,path=tpm/socket --ctrl type=unixio,path=tpm/socket.ctrl";
        let mut swtpm = sandbox.command("swtpm");
        let tpm = Self(swtpm.args(arguments.split(' ')).stderr(Stdio::null()).spawn().unwrap());
        let sockets = ["tpm/socket", "tpm/socket.ctrl"].map(|name| sandbox.path(name));
        eventually("swtpm listens", || sockets.iter().all(|socket| socket.exists()));
        tpm
    }
}

impl Drop for Tpm {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
#[ignore = "needs swtpm, tpm2-pkcs11 and OpenSC"]
fn a_tpm_keeps_a_home_and_is_not_locked_by_a_restart_loop() {
    let sandbox = Sandbox::empty();
    let tpm = Tpm::start(&sandbox);
    let module = library("libtpm2_pkcs11.so.1");
    let variables = "TPM2_PKCS11_STORE=store TPM2_PKCS11_TCTI=swtpm:path=$PWD/tpm/socket";
    let desk = Desk::new(sandbox, module.to_str().unwrap(), variables);
    desk.run(
        "set -e; pkcs11-tool --module $MODULE --init-token --label desk --so-pin $PIN
         pkcs11-tool --module $MODULE --token-label desk --login --so-pin $PIN --init-pin --new-pin $PIN",
    )
    .ok();
    desk.run("tacita init $ON_TOKEN").ok();
    let value = desk.store();
    desk.run("tacita audit verify && tacita daemon stop").ok();

    // This TPM locks at the third.
    desk.sandbox.write("wrong", "not the PIN");
    for _ in 0..4 {
        desk.run("TACITA_UNLOCK_FILE=wrong tacita daemon serve").exits(3).says("the PIN is wrong");
    }
    desk.assert_holds(&value);

    drop(tpm);
    desk.run("tacita secret list").exits(3);
    let _tpm = Tpm::start(&desk.sandbox);
    desk.assert_holds(&value);
}
