//! Storing, listing and reading, within a quota.

use std::sync::atomic::Ordering::SeqCst;

use http::Method;
use tacita_api::messages::Page;
use tacita_api::{Code, Route};
use tacita_core::{Authority, Rights};

use crate::cluster::{Cluster, DAY, race};
use crate::parties::{Owner, Party};
use crate::samples::{Log, Object, new_space, noise, pack, witness};

fn listed_bytes(party: &Party<'_>) -> u64 {
    party.page("").json::<Page>().objects.iter().map(|object| object.size).sum()
}

pub(crate) fn objects_come_back_as_they_were_sent(cluster: &Cluster) {
    let (owner, space) = (Owner::with_account(cluster, None), new_space());
    let device = &owner.device;
    let sizes = [1 << 12, 1 << 16, (1 << 16) + 1, 1 << 17, 3 << 20];
    let objects: Vec<_> =
        sizes.map(|size| pack(space, size)).into_iter().chain([witness(space, 1)]).collect();
    let part = |object: &Object, range: &str| {
        let target = Route::Get.path(device.account, &object.name);
        let mut headers = device.sign(&Method::GET, &target, &[]);
        headers.push(("range", range.to_owned()));
        cluster.send(Method::GET, &target, &headers, &[])
    };
    for object in &objects {
        let size = object.bytes.len();
        device.put(object).ok();
        assert!(device.get(object).ok() == object.bytes, "{size}");
        for (asked, range) in
            [("5-9", 5..10), ("7-", 7..size), ("-76", size - 76..size), ("0-99999999", 0..size)]
        {
            let answer = part(object, &format!("bytes={asked}"));
            let stated = format!("bytes {}-{}/{size}", range.start, range.end - 1);
            assert_eq!(
                (answer.status, answer.headers["content-range"].to_str().unwrap()),
                (206, &*stated)
            );
            assert!(answer.body == object.bytes[range], "{asked} of {size}");
        }
        part(object, &format!("bytes={size}-")).refused(Code::BadRange);
    }
    assert_eq!(part(&objects[0], "bytes=0-1,4-5").ok(), objects[0].bytes);

    let mut names: Vec<_> = objects.iter().map(|object| object.name.clone()).collect();
    names.sort();
    assert_eq!(device.list(&format!("{space}/")), names);
    assert_eq!(device.list(&names[2]), names[2..3]);
    assert_eq!(device.list("").len(), names.len() + 2);
    device.page("prefix=%00").refused(Code::Malformed);
    device.page("limit=-1").refused(Code::Malformed);

    let other = Object { bytes: noise(4096), ..objects[0].clone() };
    device.put(&other).refused(Code::BadObject);
    device.put(&pack(space, (16 << 20) + 1)).refused(Code::TooLarge);
    let shouted = format!("{space}/packs/{}", "A".repeat(64));
    for name in ["notes.txt", "control/%2e%2e/x", "control/00", &shouted] {
        device.ask(Route::Put, name, b"x").refused(Code::Malformed);
    }

    // What the store damages or loses, a device can send again.
    for (index, name) in cluster.stored().iter().enumerate() {
        match index % 2 {
            0 => cluster.store().put(name, b"cut short").unwrap(),
            _ => cluster.store().delete(name).unwrap(),
        }
    }
    for object in &objects[..sizes.len()] {
        let answer = device.get(object);
        assert!(answer.code() == Some(Code::NoObject) || answer.body == b"cut short");
        device.put(object).ok();
        assert!(device.get(object).ok() == object.bytes);
    }
    assert_eq!(
        (cluster.stored().len(), device.account().used),
        (sizes.len(), listed_bytes(device))
    );

    for object in objects.iter().chain(&objects[..1]) {
        device.delete(object).ok();
        device.get(object).refused(Code::NoObject);
    }
    assert_eq!((cluster.stored().len(), device.account().used), (0, listed_bytes(device)));
}

pub(crate) fn a_quota_holds_under_a_race(cluster: &Cluster) {
    let (quota, space) = (1 << 20, new_space());
    let mut owner = Owner::with_account(cluster, Some(quota));
    let agent = owner.admit(Rights::READ | Rights::ADD, space, None);
    let packs = [(); 12].map(|()| pack(space, 200_000));
    let codes = race(12, |it| [&owner.device, &agent][it % 2].put(&packs[it]).code());
    assert!(codes.iter().flatten().all(|code| *code == Code::OverQuota), "{codes:?}");
    let taken: Vec<_> = packs.iter().zip(codes).filter(|(_, code)| code.is_none()).collect();
    assert_eq!((taken.len(), cluster.stored().len()), (4, 4));
    let used = agent.account().used;
    assert_eq!(used, listed_bytes(&owner.device));

    // Full to the byte, it can still mend, write the records of a prune, and revoke.
    agent.put(&pack(space, (quota - quota / 16 - used) as usize)).ok();
    agent.put(&witness(space, 1)).refused(Code::OverQuota);
    agent.put(taken[0].0).ok();
    owner.device.put(&witness(space, 1)).ok();
    let account = owner.device.account.to_string();
    cluster.admin.set_quota(&account, Some(0)).unwrap();
    owner.device.put(&witness(space, 2)).refused(Code::OverQuota);
    owner.revoke(&agent);

    cluster.admin.set_quota(&account, Some(quota)).unwrap();
    owner.device.delete(taken[0].0).ok();
    owner.device.put(&pack(space, 100_000)).ok();
}

pub(crate) fn an_account_far_over_a_lowered_quota_can_prune_revoke_and_restore(cluster: &Cluster) {
    let (mut owner, space) = (Owner::with_account(cluster, None), new_space());
    let (agent, large) = (owner.admit(Rights::READ, space, None), pack(space, 5 << 20));
    owner.device.put(&large).ok();
    cluster.admin.set_quota(&owner.device.account.to_string(), Some(1024)).unwrap();
    owner.revoke(&agent);
    let restored = Party::new(cluster, owner.device.account);
    let chain = Authority::found(&owner.seed, restored.keys.public()).unwrap();
    restored.login(None, &[owner.chain[0].clone(), chain[1].clone()]).ok();

    let records = |space| Log::new(space, 1).head(0..1, &restored.keys);
    restored.put(&pack(space, 4096)).refused(Code::OverQuota);
    restored.put(&records(new_space())).refused(Code::OverQuota);
    restored.put(&records(space)).ok();
    // What is freed is not to be had again.
    restored.delete(&large).ok();
    restored.put(&large).refused(Code::OverQuota);
}

/// The server's thread dies each time that it reads the clock, which it does at every step.
pub(crate) fn an_upload_that_dies_at_any_step_leaves_nothing(cluster: &Cluster) {
    let owner = Owner::with_account(cluster, Some(1 << 20));
    let (device, object) = (&owner.device, pack(new_space(), 900_000));
    let (target, before) = (Route::Put.path(device.account, &object.name), device.account().used);
    let mut left_bytes_behind = false;
    for step in 1.. {
        let headers = device.sign(&Method::PUT, &target, &object.bytes);
        cluster.clock.dies_at.store(step, SeqCst);
        let answer = cluster.try_send(Method::PUT, &target, &headers, &object.bytes);
        if cluster.clock.dies_at.swap(0, SeqCst) > 0 {
            answer.unwrap().ok();
            break;
        }
        device.get(&object).refused(Code::NoObject);
        if !cluster.stored().is_empty() {
            left_bytes_behind = true;
            cluster.sweep();
            assert_eq!(device.account().used, before + 900_000);
        }
        for _ in 0..2 {
            cluster.wait(10 * 60);
            cluster.sweep();
            assert_eq!(device.account().used, before);
        }
        assert_eq!(cluster.stored(), [""; 0]);
    }
    assert!(left_bytes_behind);
    cluster.wait(DAY);
    cluster.sweep();
    assert!(device.get(&object).ok() == object.bytes);
}
