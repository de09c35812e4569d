//! Times receipts in a new home, beside a bare durable write on the same disk. Given a home whose
//! daemon is down, it only adds that many made-up receipts to it.
//!
//! `cargo run --release -p tacita-audit --example receipts -- [COUNT [HOME]]`

use std::error::Error;
use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tacita_audit::{Audit, Event, Output, Receipt, verify_export};
use tacita_store::{Home, NewKeystore, Store};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const BATCH: u64 = 50_000;

fn main() -> Result<()> {
    let count: u64 = std::env::args().nth(1).map_or(Ok(100_000), |count| count.parse())?;
    match std::env::args_os().nth(2) {
        Some(home) => fill(&Home::at(PathBuf::from(home)), count),
        None => measure(count),
    }
}

fn fill(home: &Home, count: u64) -> Result<()> {
    let store = Arc::new(Store::open(home, None)?);
    let audit = Audit::open(Arc::clone(&store))?;
    for start in (0..count).step_by(BATCH as usize) {
        audit.record_all((start..count.min(start + BATCH)).map(receipt))?;
    }
    Ok(store.sign_heads()?)
}

fn measure(count: u64) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let home = Home::at(folder.path().join("home"));
    let store = Arc::new(Store::init(&home, NewKeystore::File, "benchmark")?);
    let audit = Audit::open(Arc::clone(&store))?;

    // Interleaved, so that both meet the same disk.
    let mut bare_file = File::create(folder.path().join("bare"))?;
    let (mut appends, mut bare_writes) = (Vec::new(), Vec::new());
    for n in 0..count {
        appends.push(time(|| Ok(audit.record(receipt(n))?))?);
        if n % 10 == 0 {
            bare_writes.push(time(|| {
                bare_file.write_all(&[1; 256])?;
                Ok(bare_file.sync_all()?)
            })?);
        }
    }
    report("bare write and fsync", bare_writes);
    report("record", appends);
    report("sign the head", vec![time(|| Ok(store.sign_heads()?))?]);
    repeat("sign with nothing new", 100, || Ok(store.sign_heads()?))?;
    repeat("open", 20, || Ok(Audit::open(Arc::new(Store::open(&home, None)?))?))?;
    repeat("newest 20", 100, || Ok(audit.newest(20)?))?;
    let wanted = Output::of(&(count / 2).to_be_bytes());
    repeat("find", 100, || Ok(audit.find(&wanted)?.ok_or("no such receipt")?))?;
    repeat("verify the home", 1, || Ok(store.verify()?))?;

    let mut export = tempfile::tempfile()?;
    repeat("export", 1, || Ok(audit.export(&mut export)?))?;
    export.rewind()?;
    repeat("verify the export", 1, || Ok(verify_export(&export, &store.owner())?))?;
    println!("{count} receipts take {} bytes", fs::metadata(home.database_path())?.len());
    Ok(())
}

fn receipt(n: u64) -> Receipt {
    Receipt {
        agent: Some("hermes".to_owned()),
        tool: Some("terminal".to_owned()),
        masked: [("API_KEY".to_owned(), 1)].into(),
        output: Some(Output::of(&n.to_be_bytes())),
        ..Receipt::new(Event::ToolResult)
    }
}

fn time<T>(work: impl FnOnce() -> Result<T>) -> Result<Duration> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed())
}

fn repeat<T>(name: &str, runs: usize, mut work: impl FnMut() -> Result<T>) -> Result<()> {
    report(name, (0..runs).map(|_| time(&mut work)).collect::<Result<_>>()?);
    Ok(())
}

fn report(name: &str, mut times: Vec<Duration>) {
    times.sort();
    let at = |percent: usize| times.get(times.len() * percent / 100).copied().unwrap_or_default();
    println!("{name:<22} median {:>9.2?}   99th percentile {:>9.2?}", at(50), at(99));
}
