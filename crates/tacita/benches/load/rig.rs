//! A server with its default limits, filled through its API.

use std::time::{Duration, Instant};
use std::{fs, thread};

use tacita_api::Route;

use crate::owner::{Owner, Signed};
use crate::server::{Cluster, Server};

pub(crate) const OBJECTS_EACH: usize = 40;
pub(crate) const SMALL: usize = 1024;
const FILLERS: usize = 8;

pub(crate) struct Rig {
    pub(crate) server: Server,
    pub(crate) accounts: Vec<Account>,
    _cluster: Option<Cluster>,
}

pub(crate) struct Account {
    pub(crate) owner: Owner,
    objects: Vec<String>,
}

impl Rig {
    pub(crate) fn new(on_cluster: bool, accounts: usize) -> Self {
        let cluster = on_cluster.then(Cluster::start);
        let server = cluster.as_ref().map_or_else(Server::start, Server::on);
        let accounts = thread::scope(|scope| {
            let fill = |first| (first..accounts).step_by(FILLERS).map(|_| Account::new(&server));
            let fillers: Vec<_> = (0..FILLERS)
                .map(|first| scope.spawn(move || fill(first).collect::<Vec<_>>()))
                .collect();
            fillers.into_iter().flat_map(|filler| filler.join().unwrap()).collect()
        });
        Self { server, accounts, _cluster: cluster }
    }

    pub(crate) fn any_account(&self) -> &Account {
        fastrand::choice(&self.accounts).unwrap()
    }

    /// How long a request takes that must succeed.
    pub(crate) fn time(&self, sender: &Owner, request: &Signed) -> Duration {
        let started = Instant::now();
        sender.send(&self.server.url, request).unwrap().ok();
        started.elapsed()
    }

    /// The processor time that the server has used, in the kernel too.
    pub(crate) fn cpu(&self) -> Duration {
        cpu_in(&format!("/proc/{}/stat", self.server.pid()))
    }

    pub(crate) fn peak_mib(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.server.pid())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        peak.trim_end_matches("kB").trim().parse::<u64>().unwrap() / 1024
    }
}

impl Account {
    fn new(server: &Server) -> Self {
        let owner = Owner::admitted(&server.url, &server.invite());
        let store = |_| {
            let (name, request) = owner.new_pack(SMALL);
            owner.send(&server.url, &request).unwrap().ok();
            name
        };
        Self { objects: (0..OBJECTS_EACH).map(store).collect(), owner }
    }

    pub(crate) fn small_read(&self) -> Signed {
        self.owner.sign(Route::Get, fastrand::choice(&self.objects).unwrap(), &[])
    }
}

/// User and system time, which Linux gives in hundredths of a second after the program's name.
pub(crate) fn cpu_in(stat: &str) -> Duration {
    let stat = fs::read_to_string(stat).unwrap();
    let fields = stat.rsplit_once(") ").unwrap().1.split(' ').skip(11).take(2);
    Duration::from_millis(10 * fields.map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>())
}

/// Milliseconds that `share` of the times do not exceed.
pub(crate) fn percentile(times: &mut [Duration], share: f64) -> f64 {
    times.sort_unstable();
    times[((times.len() - 1) as f64 * share) as usize].as_secs_f64() * 1000.0
}
