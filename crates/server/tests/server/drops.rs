//! Drops.

use http::Method;
use tacita_api::{Code, Route};
use tacita_core::Rights;

use crate::cluster::{Cluster, DAY, race};
use crate::parties::Owner;
use crate::samples::{new_space, noise};

pub(crate) fn a_drop_is_filled_once_and_opened_once(cluster: &Cluster) {
    let (mut owner, other) =
        (Owner::with_account(cluster, None), Owner::with_account(cluster, None));
    let agent = owner.admit(Rights::READ | Rights::SHARE, new_space(), None);
    let (device, new_id) = (&owner.device, || hex::encode(noise(32)));
    let fill = |id: &str, content: &[u8]| {
        cluster.unsigned(Method::PUT, &Route::FillDrop.public_path(id), content)
    };
    let open = |id: &str| cluster.unsigned(Method::POST, &Route::OpenDrop.public_path(id), &[]);
    let lasting = |id: &str, seconds: i64, content: &[u8]| {
        device.ask(Route::LeaveDrop, &format!("{id}?seconds={seconds}"), content)
    };

    let id = new_id();
    fill(&id, b"unasked").refused(Code::NoDrop);
    open("short").refused(Code::Malformed);
    lasting(&id, 7 * DAY + 1, b"").refused(Code::Malformed);
    lasting(&id, 601, b"sealed").refused(Code::Malformed);
    for _ in 0..2 {
        lasting(&id, DAY, b"").ok();
    }
    open(&id).refused(Code::DropEmpty);
    other.device.ask(Route::LeaveDrop, &id, b"").refused(Code::DropUsed);
    for meddler in [&other.device, &agent] {
        meddler.ask(Route::WithdrawDrop, &id, &[]).ok();
    }

    cluster.wait(DAY - 1);
    let filled = race(6, |it| fill(&id, &[it as u8]).code());
    let winner = filled.iter().position(Option::is_none).unwrap() as u8;
    assert_eq!(filled.iter().filter(|code| **code == Some(Code::DropUsed)).count(), 5);
    fill(&id, &[winner]).ok();
    let mut opened = race(6, |_| open(&id));
    opened.retain(|answer| answer.code() != Some(Code::DropUsed));
    assert_eq!(opened.into_iter().map(|answer| answer.body).collect::<Vec<_>>(), [[winner]]);
    // Sending it again does not let it be opened again.
    fill(&id, &[winner]).ok();
    open(&id).refused(Code::DropUsed);

    let ([early, late, withdrawn], content) = ([(); 3].map(|()| new_id()), noise(1 << 20));
    for id in [&early, &late, &withdrawn] {
        agent.ask(Route::LeaveDrop, id, &content).ok();
    }
    fill(&early, b"other").refused(Code::DropUsed);
    device.ask(Route::WithdrawDrop, &withdrawn, &[]).ok();
    open(&withdrawn).refused(Code::NoDrop);
    cluster.wait(599);
    assert!(open(&early).ok() == content);
    cluster.wait(1);
    open(&late).refused(Code::NoDrop);

    // One member cannot take the room of another.
    for _ in 0..64 {
        agent.ask(Route::LeaveDrop, &new_id(), b"sealed").ok();
    }
    agent.ask(Route::LeaveDrop, &new_id(), b"sealed").refused(Code::TooManyDrops);
    lasting(&new_id(), 1, b"").ok();
    cluster.wait(600);
    cluster.sweep();
    agent.ask(Route::LeaveDrop, &new_id(), b"sealed").ok();
}
