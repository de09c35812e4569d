use std::io::{self, Read, Write};
use std::time::Duration;

use tacita_boundary::{
    Channel, Launch, Relay, RunError, Script, Variables, fits_environment, run_captured,
};

use crate::support::{Unscrubbed, capture, shell};

const MINUTE: Duration = Duration::from_secs(60);

fn program(arguments: &[&str]) -> Launch {
    Launch::program(arguments.iter().map(Into::into).collect())
}

#[test]
fn streams_and_status_come_back() {
    let launch = shell("cat; echo \"$A ${HOME-none} $PWD\"; echo err >&2; exit 7", b"");
    let captured =
        capture(launch.variable("A", "a").without_variable("HOME").folder("/".into())).unwrap();
    assert_eq!(
        (captured.exit, &captured.stdout[..], &captured.stderr[..]),
        (7, &b"a none /\n"[..], &b"err\n"[..])
    );
    assert!(!captured.timed_out && !captured.truncated);
}

#[test]
fn secrets_take_the_place_of_other_variables() {
    let secrets = |pairs: &[(&str, &str)]| {
        let mut secrets = Variables::default();
        assert!(pairs.iter().all(|(name, value)| secrets.add(name, value.as_bytes())));
        assert!(!secrets.add("BINARY", b"a\0b"));
        secrets
    };
    let given = secrets(&[("A", "x=y"), ("HOME", "")]);
    let captured = capture(program(&["env"]).variable("A", "a").secrets(given)).unwrap();
    let printed = String::from_utf8_lossy(&captured.stdout);
    let is_ours = |line: &&str| ["A=", "HOME=", "BINARY"].iter().any(|it| line.starts_with(it));
    assert_eq!(Vec::from_iter(printed.lines().filter(is_ours)), ["A=x=y", "HOME="]);
    assert!(printed.lines().any(|line| line.starts_with("PATH=")));

    let elsewhere = program(&["env"]).secrets(secrets(&[("PATH", "/nowhere")]));
    assert!(matches!(capture(elsewhere), Err(RunError::NotFound(_))));
}

#[test]
fn limits_of_time_and_size_are_reported() {
    let slow =
        run_captured(shell("sleep 600 | cat", b""), &Unscrubbed, Duration::from_millis(50), 10)
            .unwrap();
    assert!(slow.timed_out && slow.exit == 137);
    let long = run_captured(shell("seq 100000", b""), &Unscrubbed, MINUTE, 4).unwrap();
    assert!(long.truncated && long.exit == 0 && long.stdout == b"1\n2\n");
}

#[test]
fn a_process_that_keeps_the_pipe_open_is_not_waited_for() {
    let captured = capture(shell("sleep 600 & yes >&2 & echo done", b"")).unwrap();
    assert!(!captured.timed_out && captured.stdout == b"done\n");
}

#[test]
fn a_failed_relay_stops_the_child() {
    struct Broken;
    impl Relay for Broken {
        fn relay(
            &self,
            _: Channel,
            _: &mut (dyn Read + Send),
            _: &mut dyn Write,
        ) -> io::Result<()> {
            Err(io::Error::other("broken"))
        }
    }
    let outcome = run_captured(program(&["sleep", "600"]), &Broken, Duration::MAX, 10);
    assert!(matches!(outcome, Err(RunError::Relay(_))));
}

#[test]
fn what_cannot_start_says_why() {
    let error = |launch| capture(launch).unwrap_err();
    assert_eq!(error(program(&["no-such-program"])).exit_status(), 127);
    assert_eq!(error(program(&["/dev/null"])).exit_status(), 126);
    assert!(matches!(error(program(&[])), RunError::NoCommand));
    assert!(matches!(
        error(program(&["true"]).folder("/no/such/folder".into())),
        RunError::NoFolder(_)
    ));
    let unresolved = Launch::shell(Script::parse("echo {{SECRET:A}}").unwrap());
    assert_eq!(error(unresolved).to_string(), "{{SECRET:A}} has no value");
}

#[test]
fn a_value_that_the_environment_cannot_carry_is_named() {
    let largest = vec![b'a'; 128 * 1024 - "BIG=\0".len()];
    assert!(fits_environment("BIG", &largest) && !fits_environment("BIGG", &largest));
    assert_eq!(capture(program(&["true"]).variable("BIG", &largest)).unwrap().exit, 0);

    let error = |launch| capture(launch).unwrap_err().to_string();
    assert!(error(program(&["true"]).variable("BIGG", &largest)).starts_with("BIGG is larger"));
    assert!(error(shell("echo {{SECRET:A}}", b"a\0b")).starts_with("{{SECRET:A}} holds a NUL"));
    let many = (0..99)
        .fold(program(&["true"]), |launch, n| launch.variable(format!("V{n}"), &largest[9..]));
    assert!(error(many.variable("BIG", &largest)).ends_with("its largest value is BIG"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_is_private_rereadable_and_gone_afterwards() {
    let text = "f={{SECRET:A|file}}; cat $f - $f; echo x 2>/dev/null >> $f; stat -Lc ' %a %s' $f; printf $f >&2";
    let captured = capture(shell(text, b"a\0b")).unwrap();
    assert_eq!(captured.stdout, b"a\0ba\0b 600 3\n");
    let path = String::from_utf8(captured.stderr).unwrap();
    assert!(path.starts_with("/proc/") && !std::fs::exists(path).unwrap());
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs ssh-keygen"]
fn openssh_reads_a_key_stored_without_its_last_line_end() {
    let machine = crate::support::Machine::new();
    machine.sh("ssh-keygen -q -t ed25519 -N '' -f key");
    let read = |name| std::fs::read(machine.project().join(name)).unwrap();
    let launch = program(&["ssh-keygen", "-y", "-f", "{{SECRET:A|file}}"]);
    let placeholder = launch.placeholders()[0].clone();
    let captured = capture(launch.resolved(&placeholder, read("key").trim_ascii_end())).unwrap();
    assert_eq!(captured.stdout, read("key.pub"));
}
