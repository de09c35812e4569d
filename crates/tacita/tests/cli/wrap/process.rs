//! The wrapped process: its environment, privileges, signals and end.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rustix::process::{Pid, Signal, geteuid, kill_process};
use serde_json::{Value, json};

use crate::run_terminal::{Console, PROMPT};
use crate::support::{Sandbox, TACITA, eventually, finish, letters};

fn wrap_receipts(sandbox: &Sandbox) -> Vec<Value> {
    let of_wraps = |receipt: &Value| receipt["event"].as_str().unwrap().starts_with("wrap_");
    sandbox.receipts().into_iter().filter(of_wraps).collect()
}

#[test]
#[ignore = "needs user namespaces"]
fn variables_hold_placeholders_and_plain_settings() {
    let sandbox = Sandbox::new();
    let key = sandbox.store("KEY");
    sandbox.pipe(["secret", "import", "-"], "PORT=8080\n").ok();
    let mut command = sandbox.command(TACITA);
    command.envs([
        ("COPY", key.clone()),
        ("URL", format!("db://u:{key}@h")),
        ("CODED", BASE64_STANDARD.encode(&key)),
    ]);
    command.envs([
        ("NO_PROXY", "localhost"),
        ("DBUS_SESSION_BUS_ADDRESS", "unix:path=bus"),
        ("KEPT", "as it is"),
    ]);
    let script = "env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; test -z ${DBUS_SESSION_BUS_ADDRESS+set}";
    let ran = finish(command.args(["wrap", "--", "bash", "-c", script]), "").ok().hides(&key);
    for line in [
        "KEY={{SECRET:KEY}}",
        "COPY={{SECRET:KEY}}",
        "URL=db://u:{{SECRET:KEY}}@h",
        "CODED={{SECRET:KEY|base64}}",
        "PORT=8080",
        "KEPT=as it is",
        "NO_PROXY=",
        "no_proxy=",
    ] {
        assert!(ran.stdout.lines().any(|it| it == line), "no {line} in {}", ran.stdout);
    }
    let proxies =
        sandbox.wrapped("printenv HTTP_PROXY http_proxy HTTPS_PROXY https_proxy | uniq -c").ok();
    assert!(proxies.stdout.trim().starts_with("4 http://127.0.0.1:"), "{proxies:?}");
}

#[test]
#[ignore = "needs user namespaces"]
fn pass_gives_one_real_value_and_is_receipted() {
    let sandbox = Sandbox::new();
    let (passed, guarded) = (sandbox.store("PASSED"), letters(40));
    sandbox.pipe(["secret", "set", "GUARDED", "--ask"], &guarded).ok();
    let script = "echo $PASSED $GUARDED > got; exit 4";
    sandbox.wrapped_with(&["--pass", "PASSED"], script).exits(4).says("weaker").hides(&passed);
    assert_eq!(sandbox.read("got"), format!("{passed} {{{{SECRET:GUARDED}}}}\n"));
    let [start, end] = &wrap_receipts(&sandbox)[..] else { panic!("not one start and one end") };
    assert_eq!((&start["secrets"], &start["programs"]), (&json!(["PASSED"]), &json!(["bash"])));
    assert_eq!(
        (&end["event"], &end["agent"], &end["exit"]),
        (&json!("wrap_ended"), &json!("wrap"), &json!(4))
    );

    sandbox.wrapped_with(&["--pass", "GUARDED"], "true").exits(3).says("--yes");
    sandbox.wrapped_with(&["--pass", "MISSING"], "true").exits(2);
    sandbox.wrapped_with(&["--yes", "--pass", "GUARDED"], script).exits(4);
    assert!(sandbox.read("got").contains(&guarded));
}

#[test]
#[ignore = "needs user namespaces"]
fn it_has_no_privilege_no_inherited_descriptor_and_no_other_process() {
    let sandbox = Sandbox::new();
    let status =
        sandbox.wrapped("grep -E '^(Cap|NoNew)' /proc/self/status | cut -f2 | uniq -c").ok().stdout;
    assert_eq!(Vec::from_iter(status.split_whitespace()), ["5", "0000000000000000", "1", "1"]);
    assert_eq!(sandbox.bash("tacita wrap -- ls /proc/self/fd 7< ~").ok().stdout, "0\n1\n2\n3\n");
    sandbox.bash("tacita wrap -- true < ~").exits(2).says("standard input");
    assert_eq!(sandbox.wrapped("set -- /proc/[0-9]*; echo $#").ok().stdout, "2\n");
    sandbox.refuses(&[
        "readlink /proc/1/exe",
        "cat /proc/1/environ",
        "test -w /proc/sys/kernel/hostname",
    ]);
}

#[test]
#[ignore = "needs user namespaces and python3"]
fn the_session_keyring_is_out_of_reach() {
    let sandbox = Sandbox::new();
    let program = "import ctypes, subprocess, sys
call, (add_key, keyctl) = ctypes.CDLL(None).syscall, map(int, sys.argv[1:3])
if len(sys.argv) == 3:
    call(keyctl, 1, None)  # a new session keyring, which ends with this test
    key = call(add_key, b'user', b'test', b'hello', 5, -3)
    for start in [], ['tacita', 'wrap', '--']:
        subprocess.run([*start, 'python3', *sys.argv, str(key)], check=True)
else:
    print(call(keyctl, 11, int(sys.argv[3]), None, 0))  # its length";
    sandbox.write("keyring.py", program);
    let calls = if cfg!(target_arch = "x86_64") { "248 250" } else { "217 219" };
    assert_eq!(sandbox.bash(&format!("python3 keyring.py {calls}")).ok().stdout, "5\n-1\n");
}

#[test]
#[ignore = "needs user namespaces"]
fn streams_and_status_are_the_commands() {
    let sandbox = Sandbox::new();
    let ran = sandbox
        .pipe(["wrap", "--", "bash", "-c", "cat; echo late >&2; exit 7"], b"in\xff")
        .exits(7);
    assert_eq!((ran.bytes.as_slice(), ran.stderr.as_str()), (&b"in\xff"[..], "late\n"));
    sandbox.wrapped("kill -TERM $$").exits(143);
    sandbox.tacita(["wrap", "--", "no-such-program"]).exits(127).says("command not found");
    sandbox.write("data", "");
    sandbox.tacita(["wrap", "--", "./data"]).exits(126);
    sandbox.wrapped("tacita wrap -- true").exits(3).says("inside");
    assert_eq!(sandbox.bash("tacita wrap -- yes | head -1").ok().stdout, "y\n");
}

#[test]
#[ignore = "needs user namespaces"]
fn a_signal_arrives_once() {
    let sandbox = Sandbox::new();
    let mut running = sandbox
        .start_wrapped("trap 'echo got' USR1; echo ready; while :; do sleep 99 & wait; done");
    assert_eq!(running.line(), "ready");
    kill_process(Pid::from_child(&running.child), Signal::USR1).unwrap();
    assert_eq!(running.line(), "got");
    kill_process(Pid::from_child(&running.child), Signal::TERM).unwrap();
    assert_eq!((running.line(), running.status()), (String::new(), Some(143)));
}

#[test]
#[ignore = "needs user namespaces"]
fn everything_ends_with_the_wrap() {
    let sandbox = Sandbox::new();
    let stray = "exec 9> lock; flock 9; setsid sleep 999 > /dev/null 2>&1 & echo ready; read";
    let is_free = || fs::File::open(sandbox.path("lock")).unwrap().try_lock().is_ok();
    for ending in ["command", "kill", "daemon"] {
        let mut running = sandbox.start_wrapped(stray);
        assert_eq!(running.line(), "ready");
        assert!(!is_free());
        match ending {
            "command" => running.go_on(),
            "kill" => running.child.kill().unwrap(),
            _ => {
                eventually("both ends are receipted", || wrap_receipts(&sandbox).len() == 5);
                sandbox.tacita(["daemon", "stop"]).ok();
                assert_eq!(running.status(), Some(3));
            }
        }
        eventually("the stray process is gone", is_free);
    }
}

#[test]
#[ignore = "needs user namespaces and python3"]
fn a_terminal_works_as_outside() {
    let mut console = Console::open();
    console.press("PS1='inner>' tacita wrap -- sh; echo status=$?\n");
    console.until("status=$?");
    console.until("inner>");
    console.press("tty; sh -c 'echo sleep$((1))ng; exec sleep 99'\n");
    assert!(console.until("sleep1ng").contains("/dev/console"));
    console.press("\x03");
    console.until("inner>");
    console.press("exit 6\n");
    console.until("status=6");

    console.press("tacita wrap -- sh -c 'echo wait$((1))ng; read line; echo got=$line'\n");
    console.until("wait1ng");
    console.press("\x1a");
    console.until("Stopped");
    console.until(PROMPT);
    console.press("fg\n");
    console.until("got=$line'");
    console.press("on\n");
    console.until("got=on");
    console.until(PROMPT);

    console.press("tacita wrap -- python3 -c 'import fcntl, termios; fcntl.ioctl(0, termios.TIOCSTI, b\"x\")'\n");
    console.until("Operation not permitted");
}

#[test]
#[ignore = "needs user namespaces"]
fn it_runs_inside_other_namespaces_and_refuses_where_it_gets_none() {
    let sandbox = Sandbox::new();
    sandbox.store("KEY");
    sandbox.bash("unshare -Urn tacita wrap -- tacita secret list").ok().says("{{SECRET:KEY}}");
    for (limit, missing) in [("user", "user namespaces"), ("net", "network namespaces")] {
        // The limit belongs to the namespace that this test has just made.
        let script = format!(
            "unshare -Ur bash -c 'echo 0 > /proc/sys/user/max_{limit}_namespaces; tacita wrap -- touch ran'"
        );
        sandbox.bash(&script).exits(3).says(missing);
    }
    assert!(!sandbox.path("ran").exists());
}

/// Run by an ordinary user, every other test shows this.
#[test]
#[ignore = "needs user namespaces"]
fn it_runs_for_an_ordinary_user() {
    let sandbox = Sandbox::empty();
    fs::copy(TACITA, sandbox.root().join("tmp/tacita")).unwrap();
    fs::set_permissions(sandbox.root(), fs::Permissions::from_mode(0o755)).unwrap();
    let session = format!(
        "export PATH=$TMPDIR:/usr/bin:/bin; trap 'tacita daemon stop >&2' EXIT; echo KEY={} > .env
        tacita init --keystore file >&2 && tacita secret import .env >&2 &&
        tacita wrap -- bash -c 'cat .env; touch made; tacita status > /dev/null && test $(id -u) = $0' $(id -u)",
        letters(40)
    );
    sandbox.write("session", session);
    let as_nobody = "chown -R 65534:65534 .. && setpriv --reuid 65534 --regid 65534 --clear-groups bash session";
    let ran = sandbox.bash(if geteuid().is_root() { as_nobody } else { "bash session" });
    assert_eq!(ran.ok().stdout, "KEY={{SECRET:KEY}}\n");
}
