//! What makes a request count as signed.

use http::Method;
use serde_json::Value;
use tacita_api::signature::{MAX_SKEW, Signer};
use tacita_api::{Code, Route};

use crate::cluster::{Cluster, Headers, race};
use crate::parties::{Owner, Party, login};
use crate::samples::{new_space, pack};

pub(crate) fn only_a_fresh_request_with_both_signatures_passes(cluster: &Cluster) {
    let owner = Owner::with_account(cluster, None);
    let (device, target) = (&owner.device, Route::List.path(owner.device.account, ""));
    let send = |headers: &Headers| cluster.send(Method::GET, &target, headers, &[]);
    let sign = || device.sign(&Method::GET, &target, &[]);
    let members = |headers: &Headers, name: &str| -> Vec<String> {
        let (_, value) = headers.iter().find(|header| header.0 == name).unwrap();
        value.split(", ").map(Into::into).collect()
    };
    let with = |mut headers: Headers, name: &str, value: String| {
        headers.iter_mut().find(|header| header.0 == name).unwrap().1 = value;
        headers
    };

    for kept in 0..2 {
        let (headers, other) = (sign(), sign());
        let mut signatures = members(&headers, "signature");
        let single = with(headers.clone(), "signature", signatures[kept].clone());
        send(&single).refused(Code::Unsigned);
        let input = members(&headers, "signature-input").remove(kept);
        send(&with(single, "signature-input", input)).refused(Code::Unsigned);
        signatures[1 - kept] = members(&other, "signature").remove(1 - kept);
        send(&with(headers.clone(), "signature", signatures.join(", ")))
            .refused(Code::NotRecognised);
        // None of that used up the nonce.
        send(&headers).ok();
    }

    let headers = sign();
    let mut codes = race(6, |_| send(&headers).code());
    codes.retain(|code| *code != Some(Code::Replayed));
    assert_eq!(codes, [None]);
    cluster.wait(MAX_SKEW);
    cluster.sweep();
    send(&headers).refused(Code::Replayed);
    cluster.wait(1);
    send(&headers).refused(Code::Stale);
    let at = |signer: Signer<'_>, time| signer.headers(&Method::GET, &target, &[], time).unwrap();
    send(&at(device.signer(), cluster.now() + MAX_SKEW + 1)).refused(Code::Stale);

    // The signatures cover the server, the query, the method and the body.
    let elsewhere = Signer { server: device.id(), ..device.signer() };
    send(&at(elsewhere, cluster.now())).refused(Code::NotRecognised);
    cluster
        .send(Method::GET, &format!("{target}?limit=1"), &sign(), &[])
        .refused(Code::NotRecognised);
    let object = pack(new_space(), 4096);
    let path = Route::Put.path(device.account, &object.name);
    let reading = device.sign(&Method::GET, &path, &[]);
    cluster.send(Method::DELETE, &path, &reading, &[]).refused(Code::NotRecognised);
    let writing = device.sign(&Method::PUT, &path, b"another body");
    cluster.send(Method::PUT, &path, &writing, &object.bytes).refused(Code::WrongDigest);
    device.get(&object).refused(Code::NoObject);
    let writing = device.sign(&Method::PUT, &path, &object.bytes);
    cluster.send(Method::PUT, &path, &writing, &object.bytes).ok();
    device.delete(&object).ok();
    cluster.send(Method::PUT, &path, &writing, &object.bytes).refused(Code::Replayed);

    // What was refused for want of an account does not pass once there is one.
    let late = Owner::new(cluster);
    let (path, body) = (Route::Login.path(late.device.account, ""), login(None, &late.chain));
    let early = [(Method::GET, Vec::new()), (Method::PUT, body)].map(|(method, body)| {
        let headers = late.device.sign(&method, &path, &body);
        let path = &path;
        move || cluster.send(method.clone(), path, &headers, &body).code()
    });
    let codes = || early.each_ref().map(|send| send().unwrap());
    assert_eq!(codes(), [Code::NotRecognised, Code::BadInvitation]);
    late.device.login(Some(&cluster.invite(None)), &late.chain).ok();
    assert_eq!(codes(), [Code::Replayed; 2]);

    // Nothing tells an account that exists from one that does not.
    let answers = [device.account, Owner::new(cluster).device.account].map(|account| {
        let answer = Party::new(cluster, account).page("");
        (answer.status, answer.body)
    });
    assert_eq!(answers[0], answers[1]);
}

pub(crate) fn the_description_has_every_route(cluster: &Cluster) {
    let text = String::from_utf8(cluster.unsigned(Method::GET, "/openapi.json", &[]).ok()).unwrap();
    let document: Value = serde_json::from_str(&text).unwrap();
    let manual = include_str!("../../../../docs/api.md");
    for route in Route::ALL {
        let row = route.describe();
        let operation = &document["paths"][row.template][row.method.as_str().to_lowercase()];
        assert_eq!(operation["security"].as_array().unwrap().is_empty(), !row.signed, "{route:?}");
        let parameters = operation["parameters"].as_array().unwrap();
        let in_path = parameters.iter().filter(|parameter| parameter["in"] == "path");
        assert_eq!(in_path.count(), row.template.matches('{').count(), "{route:?}");
        assert!(manual.contains(&format!("`{} {}`", row.method, row.template)), "{route:?}");
    }
    for reference in text.split("\"$ref\":\"#").skip(1) {
        assert!(
            document.pointer(reference.split('"').next().unwrap()).is_some(),
            "{reference:.60}"
        );
    }
    for code in document["components"]["schemas"]["Code"]["oneOf"].as_array().unwrap() {
        let code = code["const"].as_str().unwrap();
        assert!(code == "unknown" || manual.contains(&format!("`{code}`")), "{code}");
    }
    cluster.unsigned(Method::POST, "/v1/log/key", &[]).refused(Code::WrongMethod);
    cluster.services[0].health().unwrap();
}
