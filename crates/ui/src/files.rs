//! Files between the browser and the daemon. They stream through memory, and nothing of them touches the disk.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use http::{HeaderMap, StatusCode};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use tacita_agent::Failure;
use tacita_agent::protocol::{DriveItem, FindFile, ReadFile, Reading, UploadFile};
use tacita_drive::Item;
use tokio::sync::mpsc;

use crate::App;
use crate::names::{mask_failure, masked, meant};
use crate::reply::{Refusal, blocking};
use crate::tickets::Tickets;

const PIECES_IN_FLIGHT: usize = 4;
const TICKET_LIFE: Duration = Duration::from_secs(60);

/// Never a type that a browser would show, and no script if one did.
const INERT: [(http::HeaderName, &str); 2] = [
    (CONTENT_TYPE, "application/octet-stream"),
    (CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox allow-downloads"),
];

/// The files that the browser is about to fetch, with their lengths.
pub(crate) type Downloads = Tickets<(DriveItem, u64)>;

#[derive(Deserialize)]
pub(crate) struct Limit {
    limit: u64,
}

pub(crate) async fn upload(
    State(app): State<Arc<App>>,
    to: Result<Query<DriveItem>, QueryRejection>,
    body: Body,
) -> Result<Response, Refusal> {
    let (pieces, mut arriving) = mpsc::channel(PIECES_IN_FLIGHT);
    let saving = blocking(move || {
        // A request that is dropped closes the channel without sending its end.
        let broke_off = || Err(io::Error::other("the upload broke off"));
        let next = || arriving.blocking_recv().map_or_else(broke_off, Ok);
        masked(&app, || {
            Ok(app.client()?.upload_file(&UploadFile(meant(&app, query(to)?)?), next)?)
        })
    });
    let feeding = async move {
        let mut body = body.into_data_stream();
        // A browser shows no answer until it has sent all, so after a refusal the rest is read too.
        while let Ok(piece) = body.next().await.transpose() {
            let is_end = piece.is_none();
            let _ = pieces.send(piece).await;
            if is_end {
                break;
            }
        }
    };
    Ok(Json(tokio::join!(saving, feeding).0?).into_response())
}

/// What the page's script may read of a file: its start, with secrets masked.
pub(crate) async fn preview(
    State(app): State<Arc<App>>,
    file: Result<Query<DriveItem>, QueryRejection>,
    limit: Result<Query<Limit>, QueryRejection>,
) -> Result<Response, Refusal> {
    let (shown, reading) = (query(file)?, Reading::Preview(query(limit)?.limit));
    let asker = Arc::clone(&app);
    let request = ReadFile(blocking(move || meant(&asker, shown)).await?, reading);
    Ok((INERT, content(app, request).await?).into_response())
}

/// A download cannot carry the token, so the page buys a ticket for it.
pub(crate) fn ticket(app: &App, shown: DriveItem) -> Result<String, Failure> {
    let mut file = FindFile(meant(app, shown)?);
    let entry = app.call(&file)?;
    if let Item::File { version, .. } = entry.item {
        file.0.version = Some(version);
    }
    Ok(app.downloads.issue((file.0, entry.bytes), TICKET_LIFE)?.to_string())
}

/// The exact bytes, which may hold values. They go only to a navigation: no script can claim to be one, or read it.
pub(crate) async fn download(
    State(app): State<Arc<App>>,
    Path(ticket): Path<String>,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    let is_navigation = headers.get("sec-fetch-mode").is_some_and(|mode| mode == "navigate");
    let Some((file, length)) = app.downloads.claim(&ticket).filter(|_| is_navigation) else {
        let text = "This download has been used. Start it again from Tacita's page.\n";
        return Ok((StatusCode::GONE, text).into_response());
    };
    let name = utf8_percent_encode(file.path.name(), NON_ALPHANUMERIC).to_string();
    let attachment = [
        (CONTENT_DISPOSITION, format!("attachment; filename*=UTF-8''{name}")),
        (CONTENT_LENGTH, length.to_string()),
    ];
    Ok((INERT, attachment, content(app, ReadFile(file, Reading::Exact)).await?).into_response())
}

/// A failure before the first byte is the answer. A later one breaks the connection, which the browser reports.
async fn content(app: Arc<App>, request: ReadFile) -> Result<Body, Failure> {
    let (pieces, mut leaving) = mpsc::channel(PIECES_IN_FLIGHT);
    tokio::task::spawn_blocking(move || {
        let read = || Ok(app.client()?.read_file(&request, &mut Pieces(&pieces))?);
        if let Err(failure) = read() {
            let _ = pieces.blocking_send(Err(mask_failure(&app, failure)));
        }
    });
    let first = leaving.recv().await.transpose()?;
    let rest = stream::poll_fn(move |context| leaving.poll_recv(context));
    Ok(Body::from_stream(stream::iter(first.map(Ok)).chain(rest)))
}

struct Pieces<'a>(&'a mpsc::Sender<Result<Bytes, Failure>>);

impl Write for Pieces<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = self.0.blocking_send(Ok(Bytes::copy_from_slice(bytes)));
        sent.map(|()| bytes.len()).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn query<T>(parsed: Result<Query<T>, QueryRejection>) -> Result<T, Failure> {
    parsed.map(|Query(it)| it).map_err(|rejection| {
        let text = rejection.body_text();
        let cause = text.split_once(": ").map_or(text.as_str(), |(_, cause)| cause);
        Failure::usage(cause.strip_prefix("path: ").unwrap_or(cause), "Use another name.")
    })
}
