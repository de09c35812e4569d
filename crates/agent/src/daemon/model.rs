//! One request of a foreground model proxy. Bodies travel as they are, and not inside JSON.

use std::io;

use tacita_platform::socket::UnixStream;
use tacita_proxy::model::Outgoing;

use super::Shared;
use crate::protocol::{Caller, ClearRequest, ClearedHead, Reply, frame};

pub(super) fn clear(
    mut socket: &UnixStream,
    shared: &Shared,
    caller: &Caller,
    ClearRequest { upstream, head }: ClearRequest,
) -> io::Result<()> {
    let mut body = Vec::new();
    frame::read(&mut socket, &mut body)?;
    let request = Outgoing { head, body: body.into() };
    let original = request.body.clone();

    let mut masked = None;
    let outcome = shared.with_session(caller, |session| {
        Ok(session.clear_request(&upstream, request)?.map(|cleared| {
            masked = (*cleared.body() != original).then(|| cleared.body().clone());
            ClearedHead { head: cleared.head().clone(), body_changed: masked.is_some() }
        }))
    });
    frame::write_json(&mut socket, &Reply::from(outcome))?;
    masked.map_or(Ok(()), |body| frame::write(&mut socket, &body))
}
