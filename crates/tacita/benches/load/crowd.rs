//! Every account's client at once, each on a connection of its own, and as fast as it is answered.

use std::collections::BTreeMap;
use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

use tacita_api::Route;

use crate::owner::Signed;
use crate::rig::{Account, Rig, SMALL, percentile};

const LARGE: usize = 1 << 20;
const LASTS: Duration = Duration::from_secs(20);

/// How long a request took, or what went wrong.
type Outcome = Result<Duration, String>;

pub(crate) fn measure(rig: &Rig) {
    let clients = rig.accounts.len();
    let large = together(rig, |account, send| {
        let (name, upload) = account.owner.new_pack(LARGE);
        vec![send(&upload), send(&account.owner.sign(Route::Get, &name, &[]))]
    });
    report(&format!("{clients} clients store and fetch 1 MiB each"), large);

    let mixed = together(rig, |account, send| {
        let started = Instant::now();
        let next = || match fastrand::u8(..10) {
            0 => account.owner.new_pack(SMALL).1,
            1 | 2 => account.owner.list_packs(),
            _ => account.small_read(),
        };
        std::iter::from_fn(|| (started.elapsed() < LASTS).then(|| send(&next()))).collect()
    });
    report(&format!("{clients} clients read, list and write, 7 to 2 to 1"), mixed);
    println!("the server's peak memory since its start: {} MiB (target 300)", rig.peak_mib());
}

fn together(
    rig: &Rig,
    work: impl Fn(&Account, &dyn Fn(&Signed) -> Outcome) -> Vec<Outcome> + Sync,
) -> (Vec<Outcome>, Duration) {
    let start = Barrier::new(rig.accounts.len() + 1);
    let client = |account: &Account| {
        start.wait();
        work(account, &|request| {
            let started = Instant::now();
            match account.owner.send(&rig.server.url, request) {
                Ok(answer) if answer.is_ok() => Ok(started.elapsed()),
                Ok(answer) => Err(answer.text()),
                Err(error) => Err(error.to_string()),
            }
        })
    };
    thread::scope(|scope| {
        let clients: Vec<_> =
            rig.accounts.iter().map(|account| scope.spawn(|| client(account))).collect();
        start.wait();
        let started = Instant::now();
        (clients.into_iter().flat_map(|client| client.join().unwrap()).collect(), started.elapsed())
    })
}

fn report(work: &str, (outcomes, taken): (Vec<Outcome>, Duration)) {
    let (mut times, mut errors) = (Vec::new(), BTreeMap::<_, usize>::new());
    for outcome in outcomes {
        match outcome {
            Ok(time) => times.push(time),
            Err(error) => *errors.entry(error).or_default() += 1,
        }
    }
    println!("{work}: {} errors (target 0)", errors.values().sum::<usize>());
    for (error, count) in errors {
        println!("  {count} times: {error}");
    }
    println!(
        "  {} answers, {:.0} a second; median {:.0} ms, 99th percentile {:.0} ms",
        times.len(),
        times.len() as f64 / taken.as_secs_f64(),
        percentile(&mut times, 0.5),
        percentile(&mut times, 0.99),
    );
}
