//! The processor time of a small read, beside that of verifying its two signatures.

use std::thread;
use std::time::Duration;

use jiff::Timestamp;
use tacita_api::signature::{Audience, Claim};
use ureq::http::HeaderMap;

use crate::owner::{Owner, Signed};
use crate::rig::{Rig, cpu_in};

const ROUNDS: usize = 5;
const READS_FOR_EACH_ACCOUNT: usize = 4;

pub(crate) fn measure(rig: &Rig) {
    let accounts = rig.accounts.len();
    for (connections, members) in [(1, 1), (1, accounts), (16, accounts)] {
        let [verifying, serving] = microseconds(rig, connections, members);
        println!(
            "a read of 1 kB, by {members} members over {connections} connections: {serving:.0} µs of the \
             server's processor time; verifying takes {verifying:.0} µs: {:.2} times (target 2)",
            serving / verifying
        );
    }
}

/// The same requests are verified here and then served, in rounds, since a machine's speed drifts.
fn microseconds(rig: &Rig, connections: usize, members: usize) -> [f64; 2] {
    let reads = READS_FOR_EACH_ACCOUNT * rig.accounts.len();
    let (mut verifying, mut serving) = (Duration::ZERO, Duration::ZERO);
    for _ in 0..ROUNDS {
        let accounts = rig.accounts[..members].iter().cycle().take(reads);
        let requests: Vec<_> =
            accounts.map(|account| (&account.owner, account.small_read())).collect();
        verifying += verify(&requests);

        let before = rig.cpu();
        thread::scope(|scope| {
            for (share, sender) in requests.chunks(reads.div_ceil(connections)).zip(&rig.accounts) {
                scope.spawn(move || {
                    for (_, request) in share {
                        rig.time(&sender.owner, request);
                    }
                });
            }
        });
        serving += rig.cpu() - before;
    }
    [verifying, serving].map(|time| time.as_secs_f64() * 1e6 / (ROUNDS * reads) as f64)
}

/// With headers that are already parsed and keys that are already expanded: the least that a server could do.
fn verify(requests: &[(&Owner, Signed)]) -> Duration {
    let claim = |request: &Signed| {
        let fields = request.headers.iter();
        let headers: HeaderMap =
            fields.map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        Claim::read(&request.method, &request.target, &headers).unwrap()
    };
    let now = Timestamp::now().as_second();
    let pass = || {
        let claims: Vec<_> =
            requests.iter().map(|(owner, request)| (owner, claim(request))).collect();
        let before = cpu_in("/proc/thread-self/stat");
        for (owner, claim) in claims {
            let audience = Audience { server: owner.server, urls: &[] };
            claim.verify(owner.keys.public(), &audience, now).unwrap();
        }
        cpu_in("/proc/thread-self/stat") - before
    };
    // The first pass may expand keys.
    pass();
    pass()
}
