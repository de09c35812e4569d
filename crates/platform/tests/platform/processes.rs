//! Children and their pipes.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use tacita_platform::pipe::await_input;

#[test]
fn a_pipe_is_ready_when_it_has_input_or_is_closed() {
    let soon = || Instant::now() + Duration::from_millis(20);
    let [(fed, mut feeder), (closed, closer)] = [(); 2].map(|()| io::pipe().unwrap());
    assert!(!await_input(&fed, soon()).unwrap());

    feeder.write_all(b"x").unwrap();
    drop(closer);
    // A child that another test is starting may hold the other end for a moment.
    let patient = Instant::now() + Duration::from_secs(60);
    assert!(await_input(&fed, patient).unwrap() && await_input(&closed, patient).unwrap());
}

#[cfg(windows)]
mod job {
    use std::io::{self, BufRead, BufReader, Read};

    use tacita_platform::process::{self, Job};

    #[test]
    fn its_child_runs_and_has_a_status() {
        let job = Job::spawn(process::program("cmd".into()).args(["/c", "exit 7"])).unwrap();
        job.await_end();
        assert_eq!(job.status().unwrap().code(), Some(7));
    }

    #[test]
    fn all_of_it_ends_when_it_is_killed_or_dropped() {
        for is_dropped in [false, true] {
            let ((input, _kept_open), (output, printer)) =
                (io::pipe().unwrap(), io::pipe().unwrap());
            // The inner one prints its greeting, and waits for input.
            let mut shell = process::program("cmd".into());
            let job = Job::spawn(shell.args(["/c", "cmd"]).stdin(input).stdout(printer)).unwrap();
            drop(shell);
            let mut output = BufReader::new(output);
            assert!(!output.fill_buf().unwrap().is_empty());

            let job = Some(job).filter(|_| !is_dropped).inspect(Job::kill);
            // This returns only once no process holds the pipe.
            output.read_to_end(&mut Vec::new()).unwrap();
            assert!(job.is_none_or(|job| job.status().unwrap().code() == Some(137)));
        }
    }
}
