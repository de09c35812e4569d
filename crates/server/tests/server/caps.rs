//! What one account may ask of a server, whatever its quota.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use http::Method;
use tacita_api::{Code, Route};
use tacita_core::{Grant, Rights, Role};
use tacita_server::Caps;

use crate::cluster::Cluster;
use crate::parties::{Owner, Party};
use crate::samples::{Log, new_space, noise, pack};

pub(crate) const LOW: Caps = Caps { grants: 3, segments: 2, spool: 1 << 20, drops: 2 };

pub(crate) fn no_cap_keeps_a_member_in_or_touches_another_account(cluster: &Cluster) {
    let [mut owner, neighbour] = [(); 2].map(|()| Owner::with_account(cluster, None));
    let space = new_space();
    let agent = owner.admit(Rights::READ | Rights::ADD | Rights::SHARE, space, None);
    let grant = Grant::on_spaces(agent.keys.public(), Role::Agent, vec![space], Rights::READ);
    let grant = owner.authority.grant(&owner.device.keys, &grant).unwrap();
    owner.device.put_control(&grant).refused(Code::TooManyGrants);

    let log = Log::new(space, 3);
    let [first, second, third] = [0..1, 0..2, 2..3].map(|range| log.head(range, &agent.keys));
    agent.put(&first).ok();
    agent.put(&second).ok();
    agent.delete(&first).ok();
    agent.put(&third).refused(Code::TooManySegments);
    owner.device.delete(&first).ok();
    agent.put(&third).ok();

    let [ids @ .., last] = [(); 3].map(|()| hex::encode(noise(32)));
    ids.iter().for_each(|id| drop(agent.ask(Route::LeaveDrop, id, b"sealed").ok()));
    owner.device.ask(Route::LeaveDrop, &last, b"sealed").refused(Code::TooManyDrops);
    owner.revoke(&agent);
    agent.page("").refused(Code::Revoked);
    let open = Route::OpenDrop.public_path(&ids[0]);
    cluster.unsigned(Method::POST, &open, &[]).refused(Code::NoDrop);
    owner.device.ask(Route::LeaveDrop, &last, b"sealed").ok();

    let objects = [(); 2].map(|()| pack(space, 600_000));
    let begin = |party: &Party<'_>, index: usize| {
        let (object, mut stream) =
            (&objects[index], TcpStream::connect(cluster.urls[0].authority()).unwrap());
        let target = Route::Put.path(party.account, &object.name);
        let headers = party.sign(&Method::PUT, &target, &object.bytes).into_iter();
        let headers: String =
            headers.map(|(name, it)| [name, ": ", &it, "\r\n"].concat()).collect();
        let more = "host: here\r\ncontent-length: 600000\r\nexpect: 100-continue";
        write!(stream, "PUT {target} HTTP/1.1\r\n{headers}{more}\r\n\r\n").unwrap();
        BufReader::new(stream)
    };
    let status = |stream: &mut BufReader<TcpStream>| {
        let line = stream.lines().map(Result::unwrap).find(|line| line.starts_with("HTTP/"));
        line.unwrap()[9..12].to_owned()
    };
    let mut waiting = begin(&owner.device, 0);
    assert_eq!(status(&mut waiting), "100");
    assert_eq!(status(&mut begin(&owner.device, 1)), "429");
    assert_eq!(status(&mut begin(&neighbour.device, 1)), "100");
    waiting.get_mut().write_all(&objects[0].bytes).unwrap();
    assert_eq!(status(&mut waiting), "204");
    assert_eq!(status(&mut begin(&owner.device, 1)), "100");
}
