//! PostgreSQL: connections that are made when needed, each with its prepared statements.

use std::collections::HashMap;
use std::error::Error;
use std::thread;
use std::time::Duration;

use bytes::BytesMut;
use postgres::config::SslMode;
use postgres::types::{IsNull, ToSql, Type, to_sql_checked};
use postgres::{Client, Config, NoTls, Row, Statement};
use tacita_net::{Egress, Trust};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::value::{Cell, Value};
use super::{Connection, Idle, Params, Result, Sql};
use crate::ServerError;

const CONNECT: Duration = Duration::from_secs(5);
const SILENCE: Duration = Duration::from_secs(30);
/// An instance that hangs must not keep an account's row locked against the others. And a statement
/// keeps its plan, so one that was planned while its table was small must use its index all the same.
/// A write is acknowledged only once it is durable, whatever the database's default.
const SESSION: &str =
    "SET statement_timeout = '30s'; SET idle_in_transaction_session_timeout = '60s';
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'";

pub(crate) struct Postgres {
    config: Config,
    /// `None` unless TLS is required. A certificate is always verified, host name included.
    tls: Option<MakeRustlsConnect>,
    idle: Idle<Session>,
}

struct Session {
    client: Client,
    prepared: HashMap<&'static str, Statement>,
    /// After any error the session is not used again, whatever state that left it in.
    failed: bool,
}

impl Postgres {
    pub(super) fn open(config: &Config) -> Result<Self> {
        let mut config = config.clone();
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(CONNECT);
        }
        if config.get_tcp_user_timeout().is_none() {
            config.tcp_user_timeout(SILENCE).keepalives_idle(SILENCE);
        }
        let wants_tls = !matches!(config.get_ssl_mode(), SslMode::Disable | SslMode::Prefer);
        let trust = wants_tls.then(|| Trust::load(&Egress::from_environment())).transpose();
        let tls = trust.map_err(|error| ServerError::Database(error.to_string()))?.map(|trust| {
            let mut tls = trust.into_config();
            tls.alpn_protocols = vec![b"postgresql".to_vec()];
            MakeRustlsConnect::new(tls)
        });
        Ok(Self { config, tls, idle: Idle::new() })
    }

    pub(super) fn lend<T>(&self, work: impl FnOnce(&mut Sql<'_>) -> T) -> Result<T> {
        let idle = self.idle.lock().pop();
        let mut session = idle.map_or_else(|| self.connect(), Ok)?;
        let done = work(&mut Sql(&mut session));
        if session.client.is_closed() {
            // The server has restarted or moved, so the others are dead too.
            let dead = std::mem::take(&mut *self.idle.lock());
            drop(dead);
        } else if !session.failed {
            self.idle.lock().push(session);
        }
        Ok(done)
    }

    fn connect(&self) -> Result<Session> {
        let mut client = match &self.tls {
            Some(tls) => self.config.connect(tls.clone())?,
            None => self.config.connect(NoTls)?,
        };
        client.batch_execute(SESSION)?;
        Ok(Session { client, prepared: HashMap::new(), failed: false })
    }
}

impl Drop for Postgres {
    /// A client blocks as it closes, which panics on a thread of the async runtime.
    fn drop(&mut self) {
        let sessions = std::mem::take(&mut *self.idle.lock());
        let _ = thread::spawn(move || drop(sessions)).join();
    }
}

impl Session {
    fn attempt<T>(
        &mut self,
        statement: &'static str,
        params: Params<'_>,
        run: impl FnOnce(&mut Client, &Statement, &[&(dyn ToSql + Sync)]) -> PostgresResult<T>,
    ) -> Result<T> {
        let values: Vec<_> = params.iter().map(|param| param.value()).collect();
        let values: Vec<_> = values.iter().map(|value| value as &(dyn ToSql + Sync)).collect();
        let done = self.prepare(statement).and_then(|it| run(&mut self.client, &it, &values));
        Ok(done.inspect_err(|_| self.failed = true)?)
    }

    fn prepare(&mut self, statement: &'static str) -> PostgresResult<Statement> {
        if let Some(prepared) = self.prepared.get(statement) {
            return Ok(prepared.clone());
        }
        let prepared = self.client.prepare(statement)?;
        self.prepared.insert(statement, prepared.clone());
        Ok(prepared)
    }
}

type PostgresResult<T> = std::result::Result<T, postgres::Error>;

impl Connection for Session {
    fn execute(&mut self, statement: &'static str, params: Params<'_>) -> Result<u64> {
        self.attempt(statement, params, |client, statement, values| {
            client.execute(statement, values)
        })
    }

    fn query(&mut self, statement: &'static str, params: Params<'_>) -> Result<Vec<Vec<Cell>>> {
        self.attempt(statement, params, |client, statement, values| {
            let cells = |row: &Row| (0..row.len()).map(|column| cell(row, column)).collect();
            client.query(statement, values)?.iter().map(cells).collect()
        })
    }

    fn script(&mut self, statements: &str) -> Result<()> {
        Ok(self.client.batch_execute(statements).inspect_err(|_| self.failed = true)?)
    }
}

fn cell(row: &Row, column: usize) -> PostgresResult<Cell> {
    let cell = match *row.columns()[column].type_() {
        Type::INT8 => row.try_get::<_, Option<_>>(column)?.map(Cell::Integer),
        Type::BYTEA => row.try_get::<_, Option<_>>(column)?.map(Cell::Bytes),
        _ => row.try_get::<_, Option<_>>(column)?.map(Cell::Text),
    };
    Ok(cell.unwrap_or(Cell::Null))
}

impl ToSql for Value<'_> {
    fn to_sql(
        &self,
        wanted: &Type,
        out: &mut BytesMut,
    ) -> std::result::Result<IsNull, Box<dyn Error + Sync + Send>> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Integer(integer) => integer.to_sql_checked(wanted, out),
            Self::Text(text) => text.to_sql_checked(wanted, out),
            Self::Bytes(bytes) => bytes.to_sql_checked(wanted, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl From<postgres::Error> for ServerError {
    /// The server's detail is left out, since it may quote a row.
    fn from(error: postgres::Error) -> Self {
        Self::Database(match (error.as_db_error(), error.source()) {
            (Some(said), _) => said.message().to_owned(),
            (None, Some(cause)) => format!("{error}: {cause}"),
            (None, None) => error.to_string(),
        })
    }
}
