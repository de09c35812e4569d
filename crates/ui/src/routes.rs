//! The addresses, and what a request must show for each.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{ConnectInfo, Path, Request, State};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post, put};
use axum::{Json, Router};
use bytes::Bytes;
use http::header::{CACHE_CONTROL, CONTENT_TYPE};
use http::{HeaderValue, StatusCode};
use tacita_agent::Failure;
use tacita_pages::Backend;

use crate::reply::{Refusal, blocking};
use crate::{App, calls, files};

/// Fits the largest document, as the text of a call.
const LARGEST_CALL: usize = 64 << 20;
const LONGEST_KEY: usize = 256;

pub(crate) fn router(app: Arc<App>) -> Router {
    Router::new()
        .route("/api/calls/{name}", post(call))
        .route("/api/upload", put(files::upload))
        .route("/api/preview", get(files::preview))
        .route_layer(from_fn_with_state(Arc::clone(&app), with_token))
        .route("/api/enter", post(enter))
        .route("/api/downloads/{ticket}", get(files::download))
        .fallback(page)
        .layer(from_fn_with_state(Arc::clone(&app), from_this_origin))
        .with_state(app)
}

async fn from_this_origin(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let mut response = match app.door.check_origin(request.uri().path(), request.headers()) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    let headers = response.headers_mut();
    // The app's own files have their headers already.
    if !headers.contains_key(CACHE_CONTROL) {
        headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
        tacita_pages::protect(headers);
    }
    response
}

async fn with_token(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    app.door.check_token(request.headers())?;
    Ok(next.run(request).await)
}

async fn page(request: Request) -> Response {
    tacita_pages::respond(Backend::Local, request.method(), request.uri().path(), request.headers())
        .unwrap_or_else(|| (StatusCode::NOT_FOUND, "There is no such page.\n").into_response())
}

async fn enter(
    State(app): State<Arc<App>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    body: Body,
) -> Result<Response, Refusal> {
    let key = axum::body::to_bytes(body, LONGEST_KEY).await.unwrap_or_default();
    let token = app.door.enter(&String::from_utf8_lossy(&key), peer)?;
    Ok(Json(token.as_str()).into_response())
}

async fn call(
    State(app): State<Arc<App>>,
    Path(name): Path<String>,
    body: Body,
) -> Result<Response, Refusal> {
    let request = whole(body).await?;
    let reply = blocking(move || calls::answer(&app, &name, &request)).await?;
    Ok(([(CONTENT_TYPE, "application/json")], reply).into_response())
}

async fn whole(body: Body) -> Result<Bytes, Failure> {
    axum::body::to_bytes(body, LARGEST_CALL).await.map_err(|_| {
        let message = format!("the request broke off, or is over {} MiB", LARGEST_CALL >> 20);
        Failure::usage(message, "Send less at once.")
    })
}
