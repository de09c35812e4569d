//! Opening a database.

use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::time::Duration;

use tacita_server::{Admin, Database, ServerError, SystemClock};

use crate::cluster::race;
use crate::services::Postgres;

const A_LATER_MIGRATION: &str = "INSERT INTO migrations SELECT MAX(version) + 1 FROM migrations";

fn open(database: &Database) -> Result<Admin, ServerError> {
    Admin::open(database, Arc::new(SystemClock))
}

fn instances_that_start_together_share_a_key(database: &Database) {
    let keys = race(4, |_| open(database).unwrap().log_key().unwrap());
    assert!(keys.iter().all(|key| *key == keys[0]));
}

#[test]
fn sqlite_is_private_and_refuses_a_newer_schema() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tacita.db");
    let database = Database::Sqlite(path.clone());
    instances_that_start_together_share_a_key(&database);
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    rusqlite::Connection::open(&path).unwrap().execute(A_LATER_MIGRATION, []).unwrap();
    assert!(matches!(open(&database), Err(ServerError::NewerSchema(_))));
}

fn writes_are_durable_whatever_the_default(postgres: &Postgres) {
    let url = postgres.new_database();
    let name = url.rsplit('/').next().unwrap();
    postgres.sql(name, &format!("ALTER DATABASE {name} SET synchronous_commit = off"));
    let admin = open(&url.parse().unwrap()).unwrap();
    let witness = "ADD written_with TEXT DEFAULT current_setting('synchronous_commit')";
    postgres.sql(name, &format!("ALTER TABLE invitations {witness}"));
    admin.invite(None, Duration::from_secs(60), None).unwrap();
    assert_eq!(postgres.sql(name, "SELECT written_with FROM invitations"), "on");
}

pub(crate) fn on_postgresql(postgres: &Postgres) {
    writes_are_durable_whatever_the_default(postgres);
    let url = postgres.new_database();
    let (database, name) = (url.parse().unwrap(), url.rsplit('/').next().unwrap());
    instances_that_start_together_share_a_key(&database);

    // After the server has cut the connection, at most one call fails.
    let admin = open(&database).unwrap();
    let cut = format!(
        "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = '{name}'"
    );
    postgres.sql("postgres", &cut);
    admin.accounts().or_else(|_| admin.accounts()).unwrap();

    let refusal = open(&format!("{url}?sslmode=require").parse().unwrap()).err().unwrap();
    assert!(refusal.to_string().contains("TLS"), "{refusal}");
    postgres.sql(name, A_LATER_MIGRATION);
    assert!(matches!(open(&database), Err(ServerError::NewerSchema(_))));
}
