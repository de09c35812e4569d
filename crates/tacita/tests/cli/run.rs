//! `tacita run` on pipes: values, streams, status and signals.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Stdio};

use rustix::process::{Pid, Signal, kill_process, kill_process_group, test_kill_process};

use crate::support::{Sandbox, TACITA, eventually, letters};

/// A script under `tacita run`, in a process group of its own.
struct Running {
    process: Child,
    stdout: BufReader<ChildStdout>,
}

impl Running {
    fn start(sandbox: &Sandbox, script: &str) -> Self {
        let mut command = sandbox.command(TACITA);
        command.args(["run", "--shell", script]).process_group(0);
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        Self { stdout: BufReader::new(process.stdout.take().unwrap()), process }
    }

    fn id(&self) -> Pid {
        Pid::from_child(&self.process)
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        self.stdout.read_line(&mut line).unwrap();
        line.trim_end().to_owned()
    }

    fn send_line(&mut self) {
        self.process.stdin.as_ref().unwrap().write_all(b"\n").unwrap();
    }

    /// Its status and the rest of its output.
    fn finish(mut self) -> (Option<i32>, String) {
        let mut rest = String::new();
        self.stdout.read_to_string(&mut rest).unwrap();
        (self.process.wait().unwrap().code(), rest)
    }
}

#[test]
fn the_child_gets_the_value_and_each_stream_is_scrubbed_apart() {
    let sandbox = Sandbox::new();
    let value = sandbox.store("KEY");
    let script = "cat; printf %s \"$KEY\" > got; echo \"out $KEY\"; echo \"err $KEY\" >&2; exit 7";
    let ran = sandbox.pipe(["run", "--", "sh", "-c", script], b"in \xff\r\n").exits(7);
    assert_eq!(ran.bytes, b"in \xff\r\nout {{SECRET:KEY}}\n");
    assert_eq!(ran.stderr, "err {{SECRET:KEY}}\n");
    assert_eq!(sandbox.read("got"), value);
}

#[test]
fn streams_that_share_a_destination_keep_their_order() {
    let ran = Sandbox::new()
        .bash("tacita run --shell 'for n in 1 2 3; do echo $n; echo -$n >&2; done' 2>&1")
        .ok();
    assert_eq!(ran.stdout, "1\n-1\n2\n-2\n3\n-3\n");
}

#[test]
fn output_flows_and_a_value_split_between_writes_is_one_placeholder() {
    let sandbox = Sandbox::new();
    sandbox.store("KEY");
    let mut running = Running::start(
        &sandbox,
        "printf 'first\\n%s' ${KEY:0:20}; read; sleep 0.5; echo ${KEY:20}",
    );
    assert_eq!(running.line(), "first");
    running.send_line();
    assert_eq!(running.finish(), (Some(0), "{{SECRET:KEY}}\n".to_owned()));
}

#[test]
fn a_quoted_placeholder_works_every_time() {
    let sandbox = Sandbox::new();
    let value = format!("{} '\"$x *\n\\", letters(20));
    sandbox.pipe(["secret", "set", "KEY"], &value).ok();
    for _ in 0..2 {
        assert_eq!(sandbox.value_of("'{{SECRET:KEY}}'"), value);
    }
}

#[test]
fn an_unknown_placeholder_stops_the_command_before_it_starts() {
    let sandbox = Sandbox::new();
    let ran = sandbox
        .tacita(["run", "--shell", "touch started; echo {{SECRET:MISSING}}"])
        .says("MISSING");
    assert!(ran.status != 0 && !sandbox.path("started").exists());
}

#[test]
fn a_program_that_cannot_start_gives_a_shells_status() {
    let sandbox = Sandbox::new();
    sandbox.write("plain", "text");
    sandbox
        .tacita(["run", "--", "no-such-program"])
        .exits(127)
        .says("no-such-program: command not found");
    sandbox.tacita(["run", "--", "./plain"]).exits(126).says("./plain cannot be run");
    sandbox.tacita(["run", "--shell", "kill -KILL $$"]).exits(137);
}

#[test]
#[ignore = "needs python3"]
fn each_signal_arrives_once_and_the_last_output_comes_back() {
    let sandbox = Sandbox::new();
    sandbox.store("KEY");
    // Every delivery writes a byte to the wakeup pipe, so two in quick succession count as two.
    sandbox.write(
        "count.py",
        "import os, signal as s\n\
         r, w = os.pipe(); os.set_blocking(w, False); s.set_wakeup_fd(w)\n\
         for n in (s.SIGHUP, s.SIGINT, s.SIGTERM, s.SIGUSR1): s.signal(n, lambda *_: None)\n\
         print('ready', flush=True)\n\
         while (n := os.read(r, 1)[0]) != s.SIGUSR1: print(n, flush=True)\n\
         print('last', os.environ['KEY']); exit(9)\n",
    );
    let mut running = Running::start(&sandbox, "exec python3 count.py");
    assert_eq!(running.line(), "ready");
    for signal in [Signal::HUP, Signal::INT, Signal::TERM] {
        for send in [kill_process, kill_process_group] {
            send(running.id(), signal).unwrap();
            assert_eq!(running.line(), signal.as_raw().to_string());
        }
    }
    kill_process(running.id(), Signal::USR1).unwrap();
    assert_eq!(running.finish(), (Some(9), "last {{SECRET:KEY}}\n".to_owned()));
}

#[test]
fn an_unhandled_signal_gives_128_plus_its_number() {
    let sandbox = Sandbox::new();
    let mut running = Running::start(&sandbox, "echo ready; read");
    running.line();
    kill_process(running.id(), Signal::TERM).unwrap();
    assert_eq!(running.finish().0, Some(143));
}

#[test]
fn a_signal_that_was_ignored_stays_ignored() {
    Sandbox::new()
        .bash("nohup tacita run --shell 'kill -HUP $$ $PPID; echo alive'")
        .ok()
        .says("alive");
}

#[test]
fn a_reader_that_leaves_ends_the_child_as_a_pipe_would() {
    let ran =
        Sandbox::new().bash("tacita run -- yes | head -n 1; exit ${PIPESTATUS[0]}").exits(141);
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("y\n", ""));
}

#[test]
fn a_grandchild_is_scrubbed_and_not_waited_for() {
    let sandbox = Sandbox::new();
    let value = sandbox.store("KEY");
    let ran = sandbox.tacita([
        "run",
        "--shell",
        "echo $KEY; while echo $KEY; do sleep 0.1; done & exit 4",
    ]);
    ran.exits(4).says("{{SECRET:KEY}}").hides(&value[..6]);
}

#[test]
fn without_the_daemon_nothing_is_shown_and_the_child_is_stopped() {
    let sandbox = Sandbox::new();
    let value = sandbox.store("KEY");
    let daemon = sandbox.tacita(["daemon", "start", "--json"]).ok().json()["pid"].as_i64().unwrap();
    let mut running = Running::start(
        &sandbox,
        "trap '' PIPE; echo $$; read; while :; do echo $KEY; sleep 0.1; done",
    );
    let child = Pid::from_raw(running.line().parse().unwrap()).unwrap();
    kill_process(Pid::from_raw(daemon.try_into().unwrap()).unwrap(), Signal::KILL).unwrap();
    running.send_line();
    let (status, rest) = running.finish();
    assert!(status == Some(3) && !rest.contains(&value), "{status:?}");
    assert!(test_kill_process(child).is_err());
}

#[cfg(target_os = "linux")]
#[test]
fn a_silent_child_is_stopped_too_when_the_daemon_is_lost() {
    let sandbox = Sandbox::new();
    let daemon = sandbox.tacita(["daemon", "start", "--json"]).ok().json()["pid"].to_string();
    sandbox
        .tacita(["run", "--shell", &format!("sleep 1; kill -KILL {daemon}; exec sleep 600")])
        .exits(3);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_reported() {
    Sandbox::new().bash("tacita run -- yes > /dev/full").exits(3).says("could not be written");
}

#[cfg(target_os = "linux")]
#[test]
fn killing_run_takes_the_child_and_its_file_along() {
    let sandbox = Sandbox::new();
    sandbox.store("KEY");
    let mut running =
        Running::start(&sandbox, "echo /proc/$$/fd/1; echo {{SECRET:KEY|file}}; exec sleep 600");
    let paths = [running.line(), running.line()];
    let exists = |path: &String| std::fs::metadata(path).is_ok();
    assert!(paths.iter().all(exists));
    kill_process(running.id(), Signal::KILL).unwrap();
    running.finish();
    eventually("both are gone", || !paths.iter().any(exists));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs ssh-keygen"]
fn openssh_signs_with_a_key_that_is_only_in_memory() {
    let ran = Sandbox::new().bash(
        "set -e; ssh-keygen -q -t ed25519 -N '' -f key; tacita secret set SSH < key; rm key
         tacita run -- sh -c 'ssh-keygen -y -f \"$0\" | cmp - key.pub' '{{SECRET:SSH|file}}'
         echo text | tacita run --shell 'ssh-keygen -Y sign -n test -f {{SECRET:SSH|file}} > signature'
         echo text | ssh-keygen -Y check-novalidate -n test -s signature",
    );
    ran.ok().says("Good \"test\" signature");
}
