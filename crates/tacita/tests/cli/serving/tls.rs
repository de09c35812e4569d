//! TLS, by the server itself and by nginx in front of it.

use std::fs::{self, File};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Arc;

use rustix::process::{Signal, kill_process};
use rustls::pki_types::CertificateDer;
use rustls::{ClientConfig, ClientConnection, NamedGroup, RootCertStore};

use super::wire::Wire;
use crate::server::Server;
use crate::services::free_port;
use crate::support::{Ran, Sandbox, TACITA, eventually, finish, from_powershell, letters};

/// A self-signed certificate for loopback, and its key.
struct Identity(rcgen::CertifiedKey<rcgen::KeyPair>);

impl Identity {
    fn new() -> Self {
        Self(rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap())
    }

    fn write_chain(&self, machine: &Sandbox) -> PathBuf {
        machine.write("fullchain.pem", self.0.cert.pem())
    }

    fn write_key(&self, machine: &Sandbox) -> PathBuf {
        machine.write("privkey.pem", self.0.signing_key.serialize_pem())
    }

    /// The key exchange, if the server at `address` proves to be this identity.
    fn handshake(&self, address: &str) -> Option<NamedGroup> {
        let mut roots = RootCertStore::empty();
        roots.add(CertificateDer::clone(self.0.cert.der())).unwrap();
        let config = (ClientConfig::builder_with_provider(tacita_net::provider()))
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(roots)
            .with_no_client_auth();
        let mut tls =
            ClientConnection::new(Arc::new(config), "127.0.0.1".try_into().unwrap()).unwrap();
        tls.complete_io(&mut TcpStream::connect(address).ok()?).ok()?;
        Some(tls.negotiated_key_exchange_group()?.name())
    }
}

fn trusting(home: &Sandbox, chain: &Path, arguments: &[&str]) -> Ran {
    finish(home.command(TACITA).env("SSL_CERT_FILE", chain).args(arguments), "")
}

#[test]
fn tls_is_post_quantum_and_takes_up_a_renewed_certificate() {
    let (home, first, second) = (Sandbox::new(), Identity::new(), Identity::new());
    let (chain, key) = (first.write_chain(&home), first.write_key(&home));
    let flags = ["--tls-cert", chain.to_str().unwrap(), "--tls-key", key.to_str().unwrap()];
    let server = Server::with(&flags);
    assert!(server.url.starts_with("https://127.0.0.1:"));
    assert_eq!(first.handshake(server.address()), Some(NamedGroup::X25519MLKEM768));

    let mut plain = Wire::to(&server);
    plain.say("GET /healthz HTTP/1.1\r\n\r\n");
    assert_eq!(plain.status(), None);

    let code = server.invite();
    assert_ne!(
        home.tacita(["login", &server.url, "--invite", &code]).says("certificate").status,
        0
    );
    trusting(&home, &chain, &["login", &server.url, "--invite", &code]).ok();
    home.tacita(["sync"]).ok();

    // Half way through a renewal the files do not match.
    second.write_chain(&home);
    kill_process(server.pid(), Signal::HUP).unwrap();
    eventually("it has looked", || server.log().contains("the former certificate stays in use"));
    assert!(first.handshake(server.address()).is_some());
    let start = ["server", "--listen", "0", "--data", "data"].into_iter().chain(flags);
    home.tacita(start).exits(2).says("privkey.pem").says("not the key of");

    home.write("privkey.pem", from_powershell(&second.0.signing_key.serialize_pem()));
    eventually("the new certificate is served", || second.handshake(server.address()).is_some());
    assert!(first.handshake(server.address()).is_none());
}

struct Nginx(Child);

impl Nginx {
    /// With the project's own configuration, in which only ports, paths and the prefix are changed.
    fn start(machine: &Sandbox, port: u16, server: &Server) -> Self {
        let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let site = (fs::read_to_string(project.join("deploy/nginx.conf")).unwrap())
            .replace("listen 443", &format!("listen 127.0.0.1:{port}"))
            .replace("127.0.0.1:8470", server.address())
            .replace("/etc/tacita/", "")
            .replace("location /", "location /sync/")
            .replace("http://tacita;", "http://tacita/;");
        let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|module| format!("{module}_temp_path {module};"))
            .concat();
        // `user` counts only under root, where the default may name a group that does not exist.
        let main = "user root; daemon off; master_process off; pid nginx.pid; events {}";
        let config = machine
            .write("nginx.conf", format!("{main} http {{ access_log off; {folders}\n{site} }}"));
        let nginx = Command::new(project.join("target/tools/nginx/sbin/nginx"))
            .args(["-e", "stderr", "-p"])
            .arg(machine.path(""))
            .arg("-c")
            .arg(config)
            .stderr(File::create(machine.path("nginx.log")).unwrap())
            .spawn();
        let mut nginx = Self(nginx.expect("nginx is missing: run `cargo xtask test` once"));
        eventually("nginx listens", || {
            assert!(nginx.0.try_wait().unwrap().is_none(), "{}", machine.read("nginx.log"));
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        nginx
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
#[ignore = "needs nginx and curl"]
fn a_home_syncs_and_is_restored_through_nginx_under_a_prefix() {
    let (home, new, identity, port) =
        (Sandbox::new(), Sandbox::empty(), Identity::new(), free_port());
    let (chain, url) = (identity.write_chain(&home), format!("https://127.0.0.1:{port}/sync"));
    identity.write_key(&home);
    let server = Server::with(&["--trusted-proxy", "127.0.0.1", "--public-url", &url]);
    let _nginx = Nginx::start(&home, port, &server);
    assert_eq!(identity.handshake(&format!("127.0.0.1:{port}")), Some(NamedGroup::X25519MLKEM768));

    // It is larger than what nginx takes by default.
    let file = letters(3 << 20);
    home.write("large.txt", &file);
    home.tacita(["drive", "save", "large.txt"]).ok();
    home.tacita(["recovery", "kit", "--out", new.path("kit.txt").to_str().unwrap()]).ok();
    let code = server.invite();
    home.tacita(["login", &server.url, "--invite", &code]).exits(3);
    trusting(&home, &chain, &["login", &url, "--invite", &code]).ok();
    home.tacita(["sync"]).ok();

    let restore =
        ["recovery", "restore", "--kit", "kit.txt", "--keystore", "file", "--remote", &url];
    let saved_on_windows = new.write("root.pem", from_powershell(&home.read("fullchain.pem")));
    trusting(&new, &saved_on_windows, &restore).ok();
    new.tacita(["drive", "fetch", "large.txt", "--to", "large.txt"]).ok();
    assert!(new.read("large.txt") == file);

    let curl = |path| home.bash(&format!("curl -s --cacert fullchain.pem {url}/{path}")).ok();
    curl("healthz").says("ok");
    curl("metrics").says("no_route");
}
