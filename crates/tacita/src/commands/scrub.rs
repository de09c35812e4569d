//! `tacita scrub`

use std::io::{self, Read, Stdin, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use tacita_agent::client::StreamError;
use tacita_agent::protocol::{Origin, Scrub};
use tacita_agent::{Kind, scrubber_without_home};
use tacita_platform::pipe;
use zeroize::Zeroizing;

use super::Outcome;
use crate::context::Context;
use crate::output;

/// After this long without input, a prompt is shown.
const PAUSE: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tacita scrub < server.log > shareable.log
  kubectl get secret app -o yaml | tacita scrub --capture")]
pub(crate) struct Args {
    /// Replace stored values only
    #[arg(long, conflicts_with = "capture")]
    no_detect: bool,
    /// Keep detected values, so that their placeholders resolve later
    #[arg(long)]
    capture: bool,
}

pub(crate) fn run(context: &Context, args: &Args) -> Outcome {
    let (mut from, mut to) = (io::stdin(), io::stdout().lock());
    let request = Scrub {
        origin: Origin::Filter,
        detect: !args.no_detect,
        capture: args.capture,
        given: Vec::new(),
    };
    let copied = match context.client() {
        Ok(client) => client.scrub(&request, &mut from, &mut to),
        Err(failure) if failure.kind == Kind::NoHome && request.detect && !request.capture => {
            output::note(
                "note: there is no home yet, so only detected secrets are masked, and no receipt is kept.",
            );
            by_shape(&mut from, &mut to)
        }
        Err(failure) => return Err(failure),
    };
    match copied {
        Err(StreamError::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            Ok(ExitCode::SUCCESS)
        }
        copied => Ok(copied.and(Ok(ExitCode::SUCCESS))?),
    }
}

fn by_shape(from: &mut Stdin, to: &mut impl Write) -> Result<(), StreamError> {
    let mut write =
        |bytes: &[u8]| to.write_all(bytes).and_then(|()| to.flush()).map_err(StreamError::Output);
    let mut stream = scrubber_without_home().stream();
    let mut buffer = Zeroizing::new(vec![0; 256 << 10]);
    loop {
        if matches!(pipe::await_input(from, Instant::now() + PAUSE), Ok(false)) {
            write(stream.idle().text.as_bytes())?;
        }
        match from.read(&mut buffer).map_err(StreamError::Input)? {
            0 => return write(stream.finish().text.as_bytes()),
            count => write(stream.push(&buffer[..count]).text.as_bytes())?,
        }
    }
}
