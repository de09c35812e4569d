"""Real clients under `tacita wrap`, against servers on loopback with real TLS."""

import base64
import gzip
import hashlib
import json
import secrets
import select
import socket
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
import trustme
from botocore.auth import S3SigV4Auth, SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

KEY = "{{SECRET:KEY}}"
NODE = Path(__file__).parents[1] / "target/tools/node/bin"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        seen = SimpleNamespace(method=self.command, path=self.path, headers=self.headers, body=body)
        self.server.seen.append(seen)
        status, headers, body = self.server.answer(seen)
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = answer

    def do_CONNECT(self):
        """As a company's proxy, behind which every name is one test server."""
        self.server.seen.append(SimpleNamespace(path=self.path, headers=self.headers))
        with socket.create_connection(self.server.behind.server_address) as upstream:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            peers = {self.connection: upstream, upstream: self.connection}
            while data := (ready := select.select(list(peers), [], [])[0][0]).recv(65536):
                peers[ready].sendall(data)
        self.close_connection = True

    def log_message(self, *_):
        pass


def echo(request):
    text = f"{request.path} {request.headers['Authorization']}"
    return 200, {"Content-Encoding": "gzip"}, gzip.compress(text.encode())


@pytest.fixture
def serve(machine):
    authority, servers = trustme.CA(), []
    authority.cert_pem.write_to_path(machine.root / "authority.pem")
    machine.env["SSL_CERT_FILE"] = str(machine.root / "authority.pem")

    def start(answer=echo, name="localhost", tls=True):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority.issue_cert(name).configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.answer, server.seen = answer, []
        server.host = f"{name}:{server.server_port}"
        server.url = f"{'https' if tls else 'http'}://{server.host}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()


def wrap(machine, script, *flags, agent=()):
    """Through a file, so that no scrubber but the broker's has seen the output."""
    script = f"exec > output; {script}"
    machine.tacita(*agent, "wrap", *flags, "--", "bash", "-ec", script)
    return (machine.work / "output").read_text()


def python(machine, source):
    (machine.work / "client.py").write_text(source)
    machine.env["PATH"] = f"{Path(sys.executable).parent}:{machine.env['PATH']}"
    return wrap(machine, "python client.py")


def curl(url, key="$KEY"):
    return f'curl -sS -H "Authorization: Bearer {key}" {url}'


def receipts(machine):
    entries = json.loads(machine.tacita("audit", "show", "--json"))["entries"]
    return [
        (entry.get("rule", entry["event"]), entry.get("host"), entry.get("secrets"))
        for entry in entries
        if entry.get("tool") == "broker"
    ]


def authorizations(server):
    return [request.headers["Authorization"] for request in server.seen]


def basic(credentials):
    return f"Basic {base64.b64encode(credentials.encode()).decode()}"


def test_curl_delivers_a_value_to_its_own_host_alone(machine, serve):
    allowed, other = serve(), serve()
    own = serve(lambda request: (307, {"Location": allowed.url}, b""))
    value = machine.store("KEY", "--host", own.host)
    script = f"""
        curl -sS -u "$KEY:" {own.url}
        {curl(own.url)} --location-trusted --compressed
        {curl(other.url)} -w ' %{{http_connect}}' || true
    """
    assert wrap(machine, script, "--allow-host", allowed.host) == f"/ Bearer {KEY} 403"
    assert authorizations(own) == [basic(f"{value}:"), f"Bearer {value}"]
    assert (authorizations(allowed), other.seen) == ([f"Bearer {KEY}"], [])
    used = ("secret_used", own.host, ["KEY"])
    assert receipts(machine) == [used, used, ("host_not_allowed", other.host, None)]


def test_python_clients_trust_the_broker(machine, serve):
    server = serve(name="127.0.0.1")
    value = machine.store("KEY", "--host", server.host)
    source = f"""
import os, ssl, urllib.request, httpx, requests
url, headers = "{server.url}", {{"Authorization": "Bearer " + os.environ["KEY"]}}
strict = ssl.create_default_context()
strict.verify_flags |= ssl.VERIFY_X509_STRICT
request = urllib.request.Request(url, headers=headers)
print(urllib.request.urlopen(request, context=strict).read().decode())
print(requests.get(url, headers=headers).text)
print(httpx.post(url, headers=headers, content=b"body").text)
"""
    assert python(machine, source) == f"/ Bearer {KEY}\n" * 3
    assert authorizations(server) == [f"Bearer {value}"] * 3


def test_node_trusts_the_broker(machine, serve):
    server = serve()
    value = machine.store("KEY", "--host", server.host)
    machine.env["PATH"] = f"{NODE}:{machine.env['PATH']}"
    (machine.work / "client.mjs").write_text("""
import https from "node:https";
const [url, headers] = [process.argv[2], { authorization: `Bearer ${process.env.KEY}` }];
console.log(await (await fetch(url, { headers })).text());
https.get(url, { headers }, (response) => response.pipe(process.stdout));
""")
    assert wrap(machine, f"node client.mjs {server.url}") == f"/ Bearer {KEY}\n/ Bearer {KEY}"
    assert authorizations(server) == [f"Bearer {value}"] * 2


def test_a_body_may_end_with_its_connection_unless_it_promised_more(machine, serve):
    def answer(request):
        length = {"/open": None, "/short": 999}[request.path]
        return 200, {"Connection": "close", "Content-Length": length}, value.encode()

    server = serve(answer)
    value = machine.store("KEY", "--host", server.host)
    assert wrap(machine, curl(f"{server.url}/open")) == KEY
    assert "upstream_failed" in wrap(machine, curl(f"{server.url}/short"))


def test_git_clones_and_pushes_after_a_challenge(machine, serve):
    def git(*arguments, **options):
        env = machine.env | options.pop("env", {})
        return subprocess.check_output(["git", *arguments], cwd=machine.root, env=env, **options)

    def backend(request):
        if request.headers["Authorization"] != basic(f"bot:{value}"):
            return 401, {"WWW-Authenticate": 'Basic realm="git"'}, b""
        path, _, query = request.path.partition("?")
        env = {
            "GIT_PROJECT_ROOT": str(machine.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "bot",
            "REQUEST_METHOD": request.method,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        }
        head, _, body = git("http-backend", env=env, input=request.body).partition(b"\r\n\r\n")
        return 200, dict(line.split(": ", 1) for line in head.decode().splitlines()), body

    git("init", "--quiet", "--bare", "--initial-branch=main", "shop.git")
    server = serve(backend)
    value = machine.store("KEY", "--host", server.host)
    content = secrets.token_bytes(300_000)
    (machine.work / "file").write_bytes(content)
    script = f"""
        url="https://bot:$KEY@{server.host}/shop.git"
        git clone --quiet "$url" one; cp file one; git -C one add file
        git -C one -c user.name=Bot -c user.email=bot@example.com commit --quiet -m Add
        git -C one push --quiet origin HEAD:main
        git clone --quiet "$url" two
    """
    wrap(machine, script)
    assert git("-C", "shop.git", "show", "main:file") == content
    assert (machine.work / "two/file").read_bytes() == content
    assert value not in (machine.work / "two/.git/config").read_text()


def test_a_token_goes_into_the_path_once_the_owner_says_so(machine, serve):
    server, token = serve(), f"1234:{secrets.token_urlsafe(24)}"
    machine.tacita("secret", "set", "KEY", "--host", server.host, stdin=token)
    source = f"""
import os, requests
print(requests.get(f"{server.url}/bot{{os.environ['KEY']}}/getMe").headers.get("Tacita-Refusal"))
"""
    assert "--in-path" in python(machine, source)
    machine.tacita("secret", "set", "KEY", "--keep-value", "--in-path")
    assert python(machine, source) == "None\n"
    assert [token in request.path for request in server.seen] == [False, True]
    assert server.seen[1].path == f"/bot{token}/getMe"


def test_the_callers_projects_and_approvals_decide(machine, serve):
    server = serve()
    everyones = machine.store("KEY", "--host", server.host)
    shops = machine.store("KEY", "--project", "shop", "--host", server.host)
    machine.store("GUARDED", "--ask", "--host", server.host)
    machine.tacita("project", "link", "shop")
    machine.tacita("config", "set", "projects", "global", "--for", "bot")

    wrap(machine, curl(server.url, KEY))
    both = f"{curl(server.url, KEY)}; {curl(server.url, '{{SECRET:shop/KEY}}')}"
    wrap(machine, both, agent=["--agent", "bot"])
    refusal = json.loads(wrap(machine, curl(server.url, "{{SECRET:GUARDED}}")))
    assert refusal["error"]["rule"] == "needs_approval"
    sent = [shops, everyones, "{{SECRET:shop/KEY}}"]
    assert authorizations(server) == [f"Bearer {text}" for text in sent]


@pytest.mark.parametrize("tls", [False, True])
def test_the_authority_lasts_and_a_companys_proxy_is_used(machine, serve, tls):
    server, proxy = serve(name="api.example.test"), serve(name="127.0.0.1", tls=tls)
    proxy.behind = server
    value, password = machine.store("KEY", "--host", server.host), machine.store("PASSWORD")

    machine.env["HTTPS_PROXY"] = proxy.url
    wrap(machine, f'{curl(server.url)}; cp "$SSL_CERT_FILE" first.pem')
    machine.tacita("daemon", "stop")
    with_password = proxy.url.replace("//", "//ada:%s@")
    machine.tacita("config", "set", "outer_proxy", with_password % "typed", status=2)
    machine.tacita("config", "set", "outer_proxy", with_password % "{{SECRET:PASSWORD}}")
    wrap(machine, f"{curl(server.url)} --cacert first.pem")

    assert authorizations(server) == [f"Bearer {value}"] * 2
    tunnels = [(seen.path, seen.headers["Proxy-Authorization"]) for seen in proxy.seen]
    assert tunnels == [(server.host, None), (server.host, basic(f"ada:{password}"))]


def botocore_signature(server, request, credentials):
    """What AWS would work out from the request as it arrived."""
    fields = request.headers["Authorization"].split(" ", 1)[1].split(", ")
    claim = dict(field.split("=", 1) for field in fields)
    key_id, _, region, service, _ = claim["Credential"].split("/")
    assert key_id == credentials.access_key
    headers = {name: request.headers[name] for name in claim["SignedHeaders"].split(";")}
    again = AWSRequest(request.method, server.url + request.path, headers, request.body)
    again.context["timestamp"] = request.headers["X-Amz-Date"]
    auth = (S3SigV4Auth if service == "s3" else SigV4Auth)(credentials, service, region)
    return auth.signature(auth.string_to_sign(again, auth.canonical_request(again)), again)


def test_aws_requests_are_signed_as_botocore_would(machine, serve):
    server = serve(lambda request: (200, {}, b""), name="127.0.0.1")
    machine.tacita("project", "link", "cloud")
    bound = ["--host", server.host]
    credentials = Credentials(
        machine.store("AWS_ACCESS_KEY_ID", *bound),
        machine.store("AWS_SECRET_ACCESS_KEY", "--sigv4", *bound),
        machine.store("AWS_SESSION_TOKEN", *bound),
    )
    source = f"""
import os, botocore.session, requests
session = botocore.session.Session()
client = lambda service: session.create_client(service, "eu-west-1", endpoint_url="{server.url}")
s3 = client("s3")
s3.get_object(Bucket="shop", Key="a b/../ü+%.txt", ResponseContentType="a b/c+d", Range="bytes=5-9")
s3.put_bucket_policy(Bucket="shop", Policy="{{}}")
s3.put_object(Bucket="shop", Key="empty//", Metadata={{"note": "two  spaces"}})
client("dynamodb").list_tables(Limit=3)
client("lambda").invoke(FunctionName="shop:live", Qualifier="$LATEST", Payload=b"x" * 500_000)
requests.get("{server.url}", headers={{"Authorization": os.environ["AWS_SECRET_ACCESS_KEY"]}})
"""
    machine.env["AWS_REQUEST_CHECKSUM_CALCULATION"] = "when_required"
    python(machine, source)
    *signed, unsigned = server.seen
    assert len(signed) == 5
    for request in signed:
        signature = botocore_signature(server, request, credentials)
        assert request.headers["Authorization"].endswith(f"Signature={signature}"), request.path
        assert request.headers["X-Amz-Security-Token"] == credentials.token
    assert hashlib.sha256(signed[1].body).hexdigest() == signed[1].headers["X-Amz-Content-SHA256"]
    assert "SECRET:" in unsigned.headers["Authorization"]
    assert credentials.secret_key not in str([str(seen.headers) for seen in server.seen])
