//! Measures how long values take to compile, and how fast a file is scrubbed.
//!
//! `cargo run --release -p tacita-scrub --example throughput -- FILE VALUES [BYTES_EACH]`

use std::error::Error;
use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tacita_scrub::{Detector, Scrubber, Values};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let (Some(path), Some(count)) = (arguments.next(), arguments.next()) else {
        return Err("usage: throughput FILE VALUES [BYTES_EACH]".into());
    };
    let (count, len) = (count.parse()?, arguments.next().map_or(Ok(40), |len| len.parse())?);
    let input = std::fs::read(path)?;

    let mut rng = fastrand::Rng::with_seed(1);
    let mut random = |number| {
        (format!("KEY_{number}"), (0..len).map(|_| rng.alphanumeric()).collect::<String>())
    };
    let values: Vec<_> = (0_usize..count).map(&mut random).collect();
    let compile =
        || Values::compile(values.iter().map(|(label, value)| (label.as_str(), value.as_bytes())));
    println!("compile          {:.1?}", best_time(compile));

    let stored = Scrubber::new(vec![Arc::new(compile())]);
    let detecting = stored.clone().detecting(Arc::new(Detector::default()), [0; 32]);
    for (name, scrubber) in [("stored values", stored), ("with detection", detecting)] {
        let time = best_time(|| {
            let mut stream = scrubber.stream();
            input.chunks(64 << 10).for_each(|chunk| drop(black_box(stream.push(chunk))));
            stream.finish()
        });
        println!("{name:16} {:.0} MB/s", input.len() as f64 / time.as_secs_f64() / 1e6);
    }
    Ok(())
}

fn best_time<T>(work: impl Fn() -> T) -> Duration {
    let time = |_| {
        let start = Instant::now();
        let _kept = black_box(work());
        start.elapsed()
    };
    (0..5).map(time).min().unwrap_or_default()
}
