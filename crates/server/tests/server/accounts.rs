//! Invitations, end dates and deletion.

use std::time::Duration;

use http::Method;
use jiff::Timestamp;
use tacita_api::messages::Account;
use tacita_api::{Code, Route};
use tacita_core::Rights;
use tacita_server::ServerError;

use crate::cluster::{Cluster, DAY, race};
use crate::parties::{Owner, Party};
use crate::samples::{Log, new_space, noise, pack};

fn days(count: u64) -> Duration {
    Duration::from_secs(count * DAY as u64)
}

pub(crate) fn an_invitation_makes_one_account(cluster: &Cluster) {
    let (admin, owner) = (&cluster.admin, Owner::new(cluster));
    let log_in = |code: Option<&str>| owner.device.login(code, &owner.chain);
    let [expired, withdrawn] = [1, 9].map(|count| admin.invite(None, days(count), None).unwrap());
    admin.withdraw(&withdrawn.invitation.id).unwrap();
    assert!(matches!(admin.withdraw(&withdrawn.invitation.id), Err(ServerError::NoInvitation)));
    assert_eq!(admin.invitations().unwrap(), [expired.invitation]);
    cluster.wait(DAY);
    for code in [None, Some(""), Some("\0'"), Some(&expired.code), Some(&withdrawn.code)] {
        log_in(code).refused(Code::BadInvitation);
    }
    assert_eq!(admin.accounts().unwrap(), []);

    // A failed attempt does not use the code up, and pasting may change its looks.
    let ends = Timestamp::from_second(cluster.now() + DAY).unwrap();
    let code = admin.invite(Some(1 << 20), days(1), Some(ends)).unwrap().code;
    Party::new(cluster, owner.device.account)
        .login(Some(&code), &owner.chain)
        .refused(Code::NotRecognised);
    owner.device.login(Some(&code), &[]).refused(Code::NotRecognised);
    owner.device.ask(Route::Login, "", b"{\"chain\": 7}").refused(Code::Malformed);
    let pasted = format!("\u{feff} {}\r\n", code.to_uppercase().replace('-', " "));
    for account in race(2, |_| log_in(Some(&pasted)).json::<Account>()) {
        let (quota, ends) = (Some(1 << 20), ends.as_second());
        assert_eq!(
            (account.quota, account.ends, account.deletes),
            (quota, Some(ends), Some(ends + 30 * DAY))
        );
    }

    let code = cluster.invite(None);
    log_in(Some(&code)).ok();
    let rivals = [(); 4].map(|()| Owner::new(cluster));
    let mut codes = race(4, |it| rivals[it].device.login(Some(&code), &rivals[it].chain).code());
    codes.retain(|code| *code != Some(Code::BadInvitation));
    assert_eq!(codes, [None]);
    assert_eq!((admin.accounts().unwrap().len(), admin.invitations().unwrap().len()), (2, 0));
    for unknown in ["", "xyz", &"0".repeat(65), &rivals[0].device.id().to_string()] {
        assert!(matches!(admin.set_quota(unknown, None), Err(ServerError::NoAccount)));
    }
}

pub(crate) fn an_ended_account_is_read_only_and_goes_at_the_announced_time(cluster: &Cluster) {
    let (mut owner, neighbour) =
        (Owner::with_account(cluster, None), Owner::with_account(cluster, None));
    let (space, id) = (new_space(), hex::encode(noise(32)));
    let agent = owner.admit(Rights::READ | Rights::ADD, space, None);
    let (object, log) = (pack(space, 4096), Log::new(space, 2));
    owner.device.put(&object).ok();
    agent.put(&log.head(0..2, &agent.keys)).ok();
    neighbour.device.put(&object).ok();

    let short = format!("{:.12}", owner.device.account).to_uppercase();
    let set_end = |ends: Option<i64>, keep| {
        let ends = ends.map(|ends| Timestamp::from_second(ends).unwrap());
        cluster.admin.set_end(&short, ends, days(keep))
    };
    assert!(matches!(set_end(Some(0), 6), Err(ServerError::ShortNotice)));
    // An end in the past cannot shorten the notice.
    set_end(Some(0), 7).unwrap();
    assert_eq!(agent.account().deletes, Some(cluster.now() + 7 * DAY));
    owner.device.put(&pack(space, 4096)).refused(Code::ReadOnly);
    set_end(None, 0).unwrap();
    cluster.wait(8 * DAY);
    cluster.sweep();

    set_end(Some(cluster.now() + DAY), 7).unwrap();
    agent.put(&pack(space, 4096)).ok();
    cluster.wait(DAY);
    agent.put(&pack(space, 4096)).refused(Code::ReadOnly);
    owner.device.delete(&object).refused(Code::ReadOnly);
    owner.revoke(&agent);
    cluster.wait(7 * DAY - 1);
    cluster.sweep();
    assert_eq!(owner.device.get(&object).ok(), object.bytes);
    owner.device.ask(Route::LeaveDrop, &id, b"sealed").ok();

    let logged = cluster.services[0].totals().unwrap().log_size;
    cluster.wait(1);
    owner.device.get(&object).refused(Code::NotRecognised);
    assert!(matches!(set_end(None, 0), Err(ServerError::NoAccount)));
    cluster.sweep();
    let totals = cluster.services[1].totals().unwrap();
    assert_eq!((totals.accounts, totals.objects, totals.log_size), (1, 3, logged));
    assert_eq!(cluster.stored().len(), 1);
    assert_eq!(neighbour.device.get(&object).ok(), object.bytes);
    cluster.unsigned(Method::POST, &Route::OpenDrop.public_path(&id), &[]).refused(Code::NoDrop);

    // The same owner starts afresh.
    owner.device.login(Some(&cluster.invite(None)), &owner.chain).ok();
    assert_eq!(owner.device.list("").len(), 2);
    agent.page("").refused(Code::NotRecognised);
    owner.device.put(&log.head(1..2, &owner.device.keys)).refused(Code::Conflict);
}
