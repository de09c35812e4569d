//! The flags and variables that say where a server keeps things.

use std::env;
use std::path::{Path, PathBuf};

use tacita_agent::Failure;
use tacita_platform::folder;
use tacita_server::{Database, ObjectStore, Storage};
use tacita_sync::{Access, Remote};
use zeroize::Zeroizing;

use crate::{input, output};

const LONGEST_PASSWORD: u64 = 16 << 10;

/// `server admin` takes the same, so that one line of flags serves both.
#[derive(clap::Args)]
#[command(next_help_heading = "Storage")]
pub(super) struct Flags {
    /// The server's folder [default: $TACITA_SERVER_DATA, or ~/.local/share/tacita-server]
    #[arg(long, global = true, value_name = "DIR")]
    data: Option<PathBuf>,
    /// postgres://USER@HOST/NAME [default: $TACITA_SERVER_DATABASE, or SQLite in DIR]
    #[arg(long, global = true, value_name = "URL")]
    database: Option<String>,
    /// A file with the database's password, or - for standard input [default: $PGPASSWORD]
    #[arg(long, global = true, value_name = "FILE")]
    database_password_file: Option<PathBuf>,
    /// s3://BUCKET/PREFIX with the AWS_* variables, or a folder [default: $TACITA_SERVER_OBJECTS, or DIR/objects]
    #[arg(long, global = true, value_name = "URL")]
    objects: Option<String>,
}

impl Flags {
    /// Checks every setting, then makes the folders.
    pub(super) fn storage(&self) -> Result<Storage, Failure> {
        let (data, database) = (self.data()?, self.database()?);
        let objects = match self.objects.clone().or_else(|| variable("TACITA_SERVER_OBJECTS")) {
            Some(url) => objects(&url)?,
            None => ObjectStore::Folder(data.join("objects")),
        };
        let spool = data.join("spool");
        make_private_folder(&spool)?;
        Ok(Storage { database, objects, spool })
    }

    pub(super) fn database(&self) -> Result<Database, Failure> {
        let from_variable = || variable("TACITA_SERVER_DATABASE");
        let Some(url) = self.database.clone().or_else(from_variable).map(Zeroizing::new) else {
            return Ok(Database::Sqlite(self.data()?.join("tacita.db")));
        };
        let next_step = "Write it like postgres://USER@HOST:5432/NAME?sslmode=require.";
        let mut database = url.parse().map_err(|error| Failure::usage(error, next_step))?;
        if let Database::Postgres(config) = &mut database {
            let is_in_url = config.get_password().is_some();
            if is_in_url && self.database.is_some() {
                output::note(
                    "warning: other users of this machine can read a password in --database. \
                     Use --database-password-file or PGPASSWORD.",
                );
            }
            if let Some(file) = &self.database_password_file {
                config.password(password_in(file)?.as_slice());
            } else if let Some(password) = env::var("PGPASSWORD").ok().filter(|_| !is_in_url) {
                config.password(Zeroizing::new(password).as_bytes());
            }
        }
        Ok(database)
    }

    fn data(&self) -> Result<PathBuf, Failure> {
        let usual = || {
            let shared = variable("XDG_DATA_HOME").map(PathBuf::from);
            let home = || Some(PathBuf::from(variable("HOME")?).join(".local/share"));
            let home =
                || if cfg!(windows) { variable("LOCALAPPDATA").map(PathBuf::from) } else { home() };
            Some(shared.or_else(home)?.join("tacita-server"))
        };
        let given = self.data.clone().or_else(|| variable("TACITA_SERVER_DATA").map(Into::into));
        match given.or_else(usual) {
            Some(data) if data.starts_with("~") => {
                Err(Failure::usage("the shell did not expand the `~`", "Give the whole path."))
            }
            Some(data) => Ok(data),
            None => Err(Failure::usage("the server has no folder", "Name one with `--data DIR`.")),
        }
    }
}

pub(super) fn make_private_folder(path: &Path) -> Result<(), Failure> {
    folder::create_private(path)
        .map_err(|error| Failure::io(format!("make the folder {}", path.display()), &error))
}

fn objects(url: &str) -> Result<ObjectStore, Failure> {
    let unusable = || {
        Failure::usage(
            "`--objects` names no folder or bucket",
            "Give a folder, or s3://BUCKET/PREFIX.",
        )
    };
    let place = Remote::parse("objects", url.trim(), Access::from_environment())?;
    let bucket = place.busy_bucket()?.map(Box::new).map(ObjectStore::S3);
    bucket.or_else(|| place.real_folder().map(ObjectStore::Folder)).ok_or_else(unusable)
}

fn password_in(file: &Path) -> Result<Zeroizing<Vec<u8>>, Failure> {
    let bytes = input::read_up_to(input::open(file)?, LONGEST_PASSWORD)
        .map_err(|error| input::unreadable(file, &error))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    let line = text.trim_matches(['\r', '\n']).as_bytes();
    let is_too_long = bytes.len() as u64 > LONGEST_PASSWORD;
    if is_malformed || is_too_long || line.is_empty() || line.contains(&b'\n') {
        let message = format!("{} does not hold one password", file.display());
        return Err(Failure::usage(message, "Put the password alone in it, as one line of UTF-8."));
    }
    Ok(Zeroizing::new(line.to_vec()))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}
