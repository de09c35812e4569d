//! `tacita run` typed into an interactive bash on a real pseudo-terminal.
#![cfg(target_os = "linux")]

use std::fs::File;
use std::io::{Read, Write};
use std::process::Child;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};
use rustix::termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize};

use crate::support::{Sandbox, eventually};

pub(crate) const PROMPT: &str = "prompt>";

pub(crate) struct Console {
    master: File,
    shell: Child,
    unread: String,
    sandbox: Sandbox,
}

impl Console {
    /// With a secret named `KEY`.
    pub(crate) fn open() -> Self {
        let sandbox = Sandbox::new();
        sandbox.store("KEY");
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let master = File::from(openpt(flags).unwrap());
        unlockpt(&master).unwrap();
        let slave = || ioctl_tiocgptpeer(&master, flags).unwrap();
        let mut setsid = sandbox.command("setsid");
        setsid
            .args(["--ctty", "env", "--default-signal", "bash", "--norc", "--noediting", "-i"])
            .env("PS1", PROMPT);
        let shell = setsid.stdin(slave()).stdout(slave()).stderr(slave()).spawn().unwrap();
        let mut console = Self { master, shell, unread: String::new(), sandbox };
        console.resize(24, 80);
        console.until(PROMPT);
        console
    }

    /// Types a command line in which `RUN` runs `script`.
    fn start(&mut self, line: &str, script: &str) {
        self.sandbox.write("script", script);
        self.press(&format!("{}\n", line.replace("RUN", "tacita run -- bash script")));
        self.until("\r\n");
    }

    pub(crate) fn press(&mut self, keys: &str) {
        self.master.write_all(keys.as_bytes()).unwrap();
    }

    fn resize(&self, rows: u16, columns: u16) {
        tcsetwinsize(
            &self.master,
            Winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 },
        )
        .unwrap();
    }

    fn modes(&self) -> LocalModes {
        tcgetattr(&self.master).unwrap().local_modes
    }

    /// What the screen shows before `text` appears.
    #[track_caller]
    pub(crate) fn until(&mut self, text: &str) -> String {
        let deadline = Instant::now() + Duration::from_secs(60);
        loop {
            if let Some((before, after)) = self.unread.split_once(text) {
                let before = before.to_owned();
                self.unread = after.to_owned();
                return before;
            }
            assert!(Instant::now() < deadline, "no {text:?} in {:?}", self.unread);
            let second = Timespec { tv_sec: 1, tv_nsec: 0 };
            if poll(&mut [PollFd::new(&self.master, PollFlags::IN)], Some(&second)) == Ok(1) {
                let mut bytes = [0; 4096];
                let count = self.master.read(&mut bytes).unwrap();
                self.unread += &String::from_utf8_lossy(&bytes[..count]);
            }
        }
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.shell.kill().unwrap();
        self.shell.wait().unwrap();
    }
}

#[test]
fn the_child_has_a_terminal_and_all_it_shows_is_scrubbed() {
    let mut console = Console::open();
    let before = console.modes();
    console.start(
        "RUN; echo $?",
        "test -t 0 -a -t 1 -a -t 2 && echo $KEY; echo $KEY >/dev/tty; stty -echo; exit 5",
    );
    assert_eq!(console.until(PROMPT), "{{SECRET:KEY}}\r\n{{SECRET:KEY}}\r\n5\r\n");
    assert_eq!(console.modes(), before);

    console.start("tacita run -- no-such-program", "");
    assert!(console.until(PROMPT).contains("command not found\r\n"));
    assert_eq!(console.modes(), before);
}

#[test]
fn keys_reach_the_child_and_echo_once_whatever_is_redirected() {
    let mut console = Console::open();
    for line in ["RUN; cat got", "RUN | cat; cat got", "RUN 2> log; cat got", "RUN > log; cat got"]
    {
        console.start(line, "echo ready > /dev/tty; cat > got");
        console.until("ready\r\n");
        console.press("one\n");
        assert_eq!(console.until("\r\n"), "one", "{line}");
        console.press("\x04");
        assert_eq!(console.until(PROMPT), "one\r\n", "{line}");
    }
}

#[test]
fn input_typed_before_the_start_is_kept() {
    let mut console = Console::open();
    console.press("tacita run -- wc -c; echo status=$?\nabc\n\x04");
    assert!(console.until("status=0").ends_with("4\r\n"));
}

#[test]
fn a_redirected_stream_is_no_terminal() {
    let mut console = Console::open();
    let script = "for fd in 0 1 2; do test -t $fd && echo $fd; done; echo $KEY >&2";
    console.start("echo | RUN 2> log", script);
    assert_eq!(console.until(PROMPT), "1\r\n");
    assert_eq!(console.sandbox.read("log"), "{{SECRET:KEY}}\n");
    console.start("RUN > log", script);
    assert_eq!(console.until(PROMPT), "{{SECRET:KEY}}\r\n");
    assert_eq!(console.sandbox.read("log"), "0\n2\n");
}

#[test]
fn a_password_prompt_works_with_every_stream_redirected() {
    let mut console = Console::open();
    let before = console.modes();
    console.start(
        "echo | RUN > log 2>&1",
        "exec < /dev/tty; read -sp \"$KEY:\" typed 2> /dev/tty; echo $typed",
    );
    console.until("{{SECRET:KEY}}:");
    eventually("echo is off", || !console.modes().contains(LocalModes::ECHO));
    console.press("quiet\n");
    assert_eq!(console.until(PROMPT), "");
    assert_eq!((console.sandbox.read("log").as_str(), console.modes()), ("quiet\n", before));
}

#[test]
fn the_window_size_follows() {
    let mut console = Console::open();
    console.start("RUN", "trap 'stty size; exit' WINCH; stty size; while :; do sleep 0.05; done");
    console.until("24 80\r\n");
    console.resize(30, 100);
    assert_eq!(console.until(PROMPT), "30 100\r\n");
}

#[test]
fn ctrl_c_arrives_once() {
    let mut console = Console::open();
    let script = "trap 'echo caught >&2' INT; echo ready >&2; until [ -e stop ]; do sleep 0.05; done; rm stop; exit 6";
    for line in ["RUN; echo $?", "RUN < /dev/null; echo $?", "RUN > log; echo $?"] {
        console.start(line, script);
        console.until("ready\r\n");
        console.press("\x03");
        console.until("caught\r\n");
        console.sandbox.write("stop", "");
        assert_eq!(console.until(PROMPT), "6\r\n", "{line}");
    }
}

#[test]
fn ctrl_z_stops_the_job_and_fg_continues_it() {
    let mut console = Console::open();
    for line in ["RUN", "RUN | cat"] {
        console.start(line, "echo $$ > pid; echo ready; read typed; echo got $typed");
        console.until("ready\r\n");
        console.press("\x1a");
        assert!(console.until(PROMPT).contains("Stopped"), "{line}");
        let status = format!("/proc/{}/status", console.sandbox.read("pid").trim());
        eventually("the child stops", || {
            std::fs::read_to_string(&status).unwrap().contains("(stopped)")
        });
        console.press("fg\n");
        console.until("script");
        console.press("more\n");
        assert!(console.until(PROMPT).ends_with("got more\r\n"), "{line}");
    }
}

#[test]
fn a_background_job_leaves_the_keyboard_to_the_shell() {
    let mut console = Console::open();
    console.start("RUN &", "echo ready; read typed; echo got $typed");
    console.until("ready\r\n");
    console.press("echo $((6 * 7)); fg\n");
    console.until("42\r\n");
    console.press("more\n");
    console.until("got more\r\n");
}
