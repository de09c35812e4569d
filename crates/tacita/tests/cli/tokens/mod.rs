//! Homes on a PKCS#11 token: SoftHSM, and a software TPM behind tpm2-pkcs11.

mod moves;
mod tpm;

use std::fs;
use std::path::PathBuf;

use crate::support::{Ran, Sandbox, letters};

const SOFTHSM: &str = "/usr/lib/softhsm/libsofthsm2.so";

/// A machine with a token labelled `desk`, whose PIN is in the file `pin`.
struct Desk {
    sandbox: Sandbox,
    pin: String,
    /// Shell text that sets the module's variables, and `$ON_TOKEN` to the flags that name it.
    setting: String,
}

impl Desk {
    fn with_softhsm() -> Self {
        let desk = Self::new(Sandbox::empty(), SOFTHSM, "SOFTHSM2_CONF=softhsm.conf");
        let tokens = desk.sandbox.path("tokens");
        desk.sandbox
            .write("softhsm.conf", format!("directories.tokendir = {}\n", tokens.display()));
        desk.plug_in_a_new_token();
        desk
    }

    fn new(sandbox: Sandbox, module: &str, variables: &str) -> Self {
        let pin = letters(8);
        sandbox.write("pin", format!("{pin}\r\n"));
        let setting = format!(
            "export {variables} TACITA_UNLOCK_FILE=pin; MODULE={module}; PIN={pin}
             ON_TOKEN=\"--keystore pkcs11 --module $MODULE --token desk\""
        );
        Self { sandbox, pin, setting }
    }

    fn plug_in_a_new_token(&self) {
        self.run(
            "mkdir tokens; softhsm2-util --init-token --free --label desk --pin $PIN --so-pin $PIN",
        )
        .ok();
    }

    fn run(&self, script: &str) -> Ran {
        self.sandbox.bash(&format!("{}\n{script}", self.setting))
    }

    fn private_keys(&self) -> String {
        let list = "--token-label desk --login --pin $PIN --list-objects --type privkey";
        self.run(&format!("pkcs11-tool --module $MODULE {list}")).ok().stdout
    }

    fn store(&self) -> String {
        let value = letters(40);
        self.run(&format!("printf %s {value} | tacita secret set KEY")).ok();
        value
    }

    #[track_caller]
    fn assert_holds(&self, value: &str) {
        self.run("tacita run --shell 'printf %s {{SECRET:KEY}} > received'").ok();
        assert_eq!(self.sandbox.read("received"), value);
    }
}

/// Debian has a folder of libraries for each architecture.
fn library(name: &str) -> PathBuf {
    let folders = fs::read_dir("/usr/lib").unwrap().map(|folder| folder.unwrap().path());
    folders.map(|folder| folder.join(name)).find(|path| path.exists()).unwrap()
}

#[test]
#[ignore = "needs SoftHSM and OpenSC"]
fn a_home_opens_only_with_its_token() {
    let desk = Desk::with_softhsm();
    desk.run("tacita init --keystore pkcs11").exits(2).says("--module");
    desk.run("tacita init --keystore file --token desk").exits(2);
    desk.run("tacita init ${ON_TOKEN}top").exits(3).says("shows \"desk\"");
    desk.run("tacita init --keystore pkcs11 --module pin --token desk").exits(3).says("module");
    desk.run("TACITA_UNLOCK_FILE= tacita init $ON_TOKEN").exits(2).says("TACITA_UNLOCK_FILE");
    desk.run("TACITA_HOME=$PWD tacita init $ON_TOKEN").exits(2).says("not an empty folder");
    assert_eq!(desk.private_keys(), "");

    desk.run("tacita init $ON_TOKEN").ok();
    let keys = desk.private_keys();
    assert!(keys.contains("Object; EC") && keys.contains("Object; RSA"), "{keys}");
    assert_eq!(keys.matches("never extractable, local").count(), 2, "{keys}");
    let value = desk.store();
    desk.run("tacita recovery kit --out kit && tacita remote add usb usb && tacita sync").ok();
    desk.run("tacita doctor").ok().says("holds the ES256 key");
    desk.run("tacita service print").ok().says("work/softhsm.conf").hides(&desk.pin);
    assert_eq!(desk.run("grep -rlF $PIN $TACITA_HOME").stdout, "");

    // The daemon is running, and logged in.
    desk.run("mkdir pocket; mv tokens/* pocket; tacita secret list").exits(3).says("not there");
    desk.run("tacita daemon status").exits(1);
    desk.run("rmdir tokens").ok();
    desk.plug_in_a_new_token();
    desk.run("tacita secret list").exits(3).says("not the one");
    desk.run("mv tokens spare; mv pocket tokens; TACITA_UNLOCK_FILE= tacita status").exits(3);
    desk.assert_holds(&value);

    desk.run("tacita daemon stop; rm -r $TACITA_HOME tokens; mv spare tokens").ok();
    desk.run("tacita recovery restore --kit kit --remote usb $ON_TOKEN").ok();
    desk.assert_holds(&value);
    desk.run("tacita recovery migrate --yes --out new-kit && tacita status").ok().says("pkcs11");
    desk.assert_holds(&value);
}

#[test]
#[ignore = "needs SoftHSM and OpenSC"]
fn a_wrong_pin_reaches_the_token_once_however_often_it_is_given() {
    let mut desk = Desk::with_softhsm();
    // The spy passes each call on to SoftHSM, and logs it.
    desk.setting += &format!(
        "; export PKCS11SPY=$MODULE PKCS11SPY_OUTPUT=$PWD/calls; ON_TOKEN=${{ON_TOKEN/$MODULE/{}}}",
        library("pkcs11-spy.so").display()
    );
    let wrong = letters(8);
    desk.sandbox.write("wrong", &wrong);
    let refusals = || desk.sandbox.read("calls").matches("CKR_PIN_INCORRECT").count();
    let with_wrong_pin =
        |command: &str| desk.run(&format!("TACITA_UNLOCK_FILE=wrong tacita {command}"));
    with_wrong_pin("init $ON_TOKEN").exits(3).says("the PIN is wrong");
    assert_eq!(refusals(), 1);
    assert!(!desk.sandbox.home().exists());

    desk.run("tacita init $ON_TOKEN").ok();
    with_wrong_pin("secret list").exits(3).says("the PIN is wrong").hides(&wrong);
    for command in ["daemon serve", "daemon start --json", "recovery kit --out kit"] {
        with_wrong_pin(command).exits(3).says("refused it before");
    }
    assert_eq!(refusals(), 2);

    // The daemon's own login must not stand in for the PIN that guards the owner's seed.
    desk.run("tacita daemon start").ok();
    with_wrong_pin("recovery kit --out kit").exits(3).says("the PIN is wrong");
    assert_eq!(refusals(), 3);
    desk.run("tacita recovery kit --out kit").ok();
}

#[test]
#[ignore = "needs SoftHSM and OpenSC"]
fn a_pin_that_a_token_of_the_same_serial_refused_still_opens_the_home() {
    let desk = Desk::with_softhsm();
    desk.run(
        "set -e; cp -a tokens twin; tacita init $ON_TOKEN; tacita daemon stop; mv tokens own
         mv twin tokens; pkcs11-tool --module $MODULE --change-pin --pin $PIN --new-pin x$PIN",
    )
    .ok();
    desk.run("tacita secret list").exits(3).says("the PIN is wrong");
    desk.run("tacita secret list").exits(3).says("refused it before");
    desk.run("rm -r tokens; mv own tokens; tacita secret list").ok();
}

#[test]
#[ignore = "needs SoftHSM and OpenSC"]
fn keys_that_the_tokens_own_tool_made_are_used_if_they_cannot_leave_it() {
    let desk = Desk::with_softhsm();
    let make = "pkcs11-tool --module $MODULE --token-label desk --login --pin $PIN --keypairgen";
    desk.run(&format!(
        "set -e; {make} --key-type EC:prime256v1 --id 05; {make} --key-type rsa:2048 --id 06
         {make} --key-type EC:prime256v1 --id 07 --extractable; {make} --key-type EC:secp384r1 --id 08"
    ))
    .ok();
    let init =
        |id: &str| desk.run(&format!("tacita init $ON_TOKEN --signing-key {id} --wrapping-key 6"));
    init("06").exits(3).says("no P-256 key with the id 06");
    init("07").exits(3).says("can be copied");
    init("08").exits(3).says("another curve");
    init("05").ok();
    let value = desk.store();
    let again = desk.run(
        "TACITA_NEW_UNLOCK_FILE=pin tacita keys move $ON_TOKEN --signing-key 5 --wrapping-key 6",
    );
    again.ok().hides("still has the keys");
    desk.assert_holds(&value);
    assert!(!desk.private_keys().contains("tacita"));
}
