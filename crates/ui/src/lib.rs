//! Serves the web app for this machine's home.
//!
//! A page is trusted less than a command, since whatever runs in a browser can be talked into things. So it reaches
//! the daemon only through the list in `calls.rs`, where nothing returns a value or takes a path of this machine.
//!
//! Loopback is shared with every user of the machine, and a host name's cookies with every port. So there are no
//! cookies: a one-time link buys a token, which the page keeps under its own origin and sends in a header.

mod approval;
mod browser;
mod calls;
mod door;
mod files;
mod listen;
mod machine;
mod names;
mod reply;
mod routes;
mod secrets;
mod snapshots;
mod tickets;

use std::net::TcpListener;
use std::sync::Arc;

use tacita_agent::protocol::{BrowseCards, Call, Task};
use tacita_agent::{Client, Failure};
use zeroize::Zeroizing;

use self::approval::Approvals;
use self::door::Door;
use self::files::Downloads;

/// Connects to the daemon as the owner, starting it if need be, with this passphrase if one is given. It never prompts.
pub type Connect = dyn Fn(Option<&str>) -> Result<Client, Failure> + Send + Sync;

/// The pages, listening.
pub struct Ui {
    listeners: Vec<TcpListener>,
    app: Arc<App>,
}

/// What the requests share.
struct App {
    connect: Box<Connect>,
    door: Door,
    downloads: Downloads,
    approvals: Approvals,
}

impl Ui {
    /// Listens on loopback. Port 0 picks a free one.
    pub fn bind(port: u16, connect: Box<Connect>) -> Result<Self, Failure> {
        let (port, listeners) = listen::on_localhost(port)?;
        let (downloads, approvals) = Default::default();
        let app = Arc::new(App { connect, door: Door::new(port), downloads, approvals });
        Ok(Self { listeners, app })
    }

    /// A link that lets one browser in, and leads it to `section`.
    pub fn link(&self, section: Option<&str>) -> Result<Zeroizing<String>, Failure> {
        self.app.door.link(door::For::Anyone, section)
    }

    /// Has this machine's browser open a link of its own.
    pub fn open_browser(&self, section: Option<&str>) -> Result<(), Failure> {
        browser::open(&self.app.door, section)
    }

    /// Answers requests until the process ends.
    pub fn serve(self) -> Result<(), Failure> {
        let Self { listeners, app } = self;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let served = runtime.and_then(|runtime| {
            let early = Arc::clone(&app);
            // The daemon reads its cards at their first use, which need not wait for the click.
            runtime.spawn_blocking(move || early.call(&BrowseCards::default()));
            runtime.block_on(listen::serve(listeners, routes::router(app)))
        });
        served.map_err(|error| Failure::io("serve the pages", &error))
    }
}

impl App {
    fn client(&self) -> Result<Client, Failure> {
        (self.connect)(None)
    }

    fn call<C: Call>(&self, call: &C) -> Result<C::Reply, Failure> {
        self.client()?.call(call)
    }

    fn task<T: Task>(&self, task: &T) -> Result<T::Reply, Failure> {
        self.client()?.task(task, drop)
    }
}
