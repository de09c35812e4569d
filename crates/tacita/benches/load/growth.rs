//! What ten times the accounts and objects do to latency.

use crate::owner::Signed;
use crate::rig::{Account, OBJECTS_EACH, Rig, SMALL, percentile};

const ROUNDS_FOR_EACH_ACCOUNT: usize = 4;

pub(crate) fn measure(small: &Rig, large: &Rig) {
    let [few, many] = [small, large].map(|rig| rig.accounts.len());
    println!(
        "{few} accounts and {} objects, against {many} and {} (target: twice)",
        few * OBJECTS_EACH,
        many * OBJECTS_EACH
    );
    compare("read", [small, large], Account::small_read);
    compare("list", [small, large], |account| account.owner.list_packs());
    compare("write", [small, large], |account| account.owner.new_pack(SMALL).1);
}

/// The two take turns, so that a busy moment hits both alike. Each has one connection, for all its accounts.
fn compare(work: &str, rigs: [&Rig; 2], request_of: fn(&Account) -> Signed) {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS_FOR_EACH_ACCOUNT * rigs[1].accounts.len() {
        for (rig, times) in rigs.iter().zip(&mut times) {
            times.push(rig.time(&rig.accounts[0].owner, &request_of(rig.any_account())));
        }
    }
    let [[small, large], [small_tail, large_tail]] =
        [0.5, 0.99].map(|share| times.each_mut().map(|times| percentile(times, share)));
    println!(
        "  {work}: median {small:.2} ms, then {large:.2} ms: {:.2} times; \
         99th percentile {small_tail:.2} ms, then {large_tail:.2} ms",
        large / small
    );
}
