//! TLS on both sides of the broker.

use std::io::{self, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::thread;

use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};
use rustls::{
    ClientConfig, ClientConnection, RootCertStore, ServerConfig, ServerConnection, StreamOwned,
};
use tempfile::NamedTempFile;

use super::rig::*;
use tacita_net::{Egress, provider};

/// An echo with a certificate like those of `openssl req -x509`, and a file that holds it.
fn secure_echo(name: &str, until_year: i32) -> (Mock, NamedTempFile) {
    let (key, mut params) =
        (KeyPair::generate().unwrap(), CertificateParams::new([name.to_owned()]).unwrap());
    (params.is_ca, params.not_after) =
        (IsCa::Ca(BasicConstraints::Unconstrained), rcgen::date_time_ymd(until_year, 1, 1));
    let certificate = params.self_signed(&key).unwrap();
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(certificate.pem().as_bytes()).unwrap();
    let builder = ServerConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth();
    let config = Arc::new(
        builder
            .with_single_cert(
                vec![certificate.into()],
                PrivatePkcs8KeyDer::from(key.serialize_der()).into(),
            )
            .unwrap(),
    );
    let open =
        move |stream| StreamOwned::new(ServerConnection::new(Arc::clone(&config)).unwrap(), stream);
    (
        Mock::behind(open, |head, mut stream| {
            drop(stream.write_all(&response("200 OK", "", head)))
        }),
        file,
    )
}

fn trusting(file: &NamedTempFile) -> Egress {
    Egress { cert_file: Some(file.path().to_owned()), ..Egress::default() }
}

/// As a client that trusts the broker's bundle.
fn get(rig: &Rig, name: &str, port: u16) -> Reply {
    let mut roots = RootCertStore::empty();
    roots
        .add_parsable_certificates(CertificateDer::pem_slice_iter(rig.bundle.as_bytes()).flatten());
    let builder = ClientConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()
        .unwrap();
    let config = Arc::new(builder.with_root_certificates(roots).with_no_client_auth());
    let connection = ClientConnection::new(config, name.to_owned().try_into().unwrap()).unwrap();
    let mut stream = StreamOwned::new(connection, rig.connect(&format!("{name}:{port}")).0);
    stream.write_all(request("/", BEARER).as_bytes()).unwrap();
    Reply::read(stream)
}

#[test]
fn a_value_reaches_a_verified_server() {
    for name in ["localhost", "127.0.0.1"] {
        let (server, file) = secure_echo(name, 3000);
        let rig = Rig::allowing(&[], &trusting(&file));
        let value = rig.bind(&format!("{name}:{}", server.port));
        assert!(get(&rig, name, server.port).is(200).body.contains(BEARER));
        assert_eq!(bearer(&server.seen()), value);
    }
}

#[test]
fn a_server_that_is_unknown_misnamed_or_expired_gets_nothing() {
    let (_, unrelated) = secure_echo("localhost", 3000);
    for (name, until_year, trusted) in
        [("localhost", 3000, false), ("other.example", 3000, true), ("localhost", 2001, true)]
    {
        let (server, file) = secure_echo(name, until_year);
        let rig = Rig::allowing(&[], &trusting(if trusted { &file } else { &unrelated }));
        rig.bind(&format!("localhost:{}", server.port));
        get(&rig, "localhost", server.port).is(502).names("upstream_tls");
        assert_eq!(server.seen(), "");
    }
}

#[test]
fn an_outer_proxy_carries_the_value_without_seeing_it() {
    let (server, file) = secure_echo("api.example.com", 3000);
    let target = server.host.clone();
    let proxy = Mock::serving(move |_, mut client| {
        let mut server = TcpStream::connect(&target).unwrap();
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        let (mut from, mut to) = (client.try_clone().unwrap(), server.try_clone().unwrap());
        thread::spawn(move || io::copy(&mut from, &mut to));
        let _ = io::copy(&mut server, &mut client);
    });
    let rig = Rig::allowing(&[], &Egress { https_proxy: Some(proxy.url("")), ..trusting(&file) });
    let value = rig.bind("api.example.com");
    get(&rig, "api.example.com", 443).is(200);
    assert_eq!(bearer(&server.seen()), value);
    assert!(
        proxy.seen().starts_with("CONNECT api.example.com:443 ") && !proxy.seen().contains(&value)
    );
}
