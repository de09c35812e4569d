"""What the model proxy adds to a call, to a streamed event, and to memory."""

import json
import multiprocessing
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPResponse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import report
from machine import TACITA, Machine, log_lines, machine, medians, peak_mib

ROUNDS = 200
EVENTS = 300
STREAMS = 200


class Upstream(BaseHTTPRequestHandler):
    """Each event is the time at which it was sent. `/open` sends one and stays open."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for _ in range({"/events": EVENTS, "/open": 1}.get(self.path, 0)):
            event = f"data: {time.monotonic()}\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(event), event))
            time.sleep(60 if self.path == "/open" else 0.005)
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, format: str, *arguments: object) -> None:
        pass


def proxy() -> None:
    with machine() as home, proxied(home) as (direct_address, address, pid):
        body, new_bodies = conversation(home), iter([conversation(home) for _ in range(ROUNDS)])
        direct, through = HTTPConnection(direct_address), HTTPConnection(address)

        bare, repeated, new = medians(
            ROUNDS,
            lambda: post(direct, "/v1/chat/completions", body).read(),
            lambda: post(through, "/v1/chat/completions", body).read(),
            lambda: post(through, "/v1/chat/completions", next(new_bodies)).read(),
        )
        print(f"a direct call of {len(body) // 1000} kB: {bare:.1f} ms")
        report.bound("proxy, on a history seen before", repeated - bare, "ms added", target=5)
        report.bound("proxy, on new text", new - bare, "ms added", target=5)
        added = event_delay(through) - event_delay(direct)
        report.bound("proxy, on a streamed event", added, "ms added", target=1)

        streams = [post(HTTPConnection(address), "/open", body) for _ in range(STREAMS)]
        assert all(stream.readline() for stream in streams)
        memory = peak_mib(pid) + peak_mib(home.daemon["pid"])
        report.bound(f"proxy and daemon, {STREAMS} streams", memory, "MiB", target=150)


def conversation(home: Machine) -> bytes:
    texts = [*(log_lines(1900).decode() for _ in range(100)), home.values[0]]
    messages = [{"role": "user", "content": text} for text in texts]
    return json.dumps({"model": "any", "messages": messages}).encode()


@contextmanager
def proxied(home: Machine) -> Iterator[tuple[str, str, int]]:
    """The upstream's address, the proxy's, and its process."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Upstream)
    upstream = multiprocessing.get_context("fork").Process(target=server.serve_forever)
    upstream.start()
    address = f"127.0.0.1:{server.server_port}"
    command = [TACITA, "proxy", "--listen", "127.0.0.1:0", "--upstream", f"http://{address}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=home.env, text=True) as child:
        try:
            assert child.stdout
            yield address, child.stdout.readline().strip().removeprefix("http://"), child.pid
        finally:
            child.terminate()
            upstream.kill()


def post(connection: HTTPConnection, path: str, body: bytes) -> HTTPResponse:
    connection.request("POST", path, body, {"Content-Type": "application/json"})
    response = connection.getresponse()
    assert response.status == 200
    return response


def event_delay(connection: HTTPConnection) -> float:
    events = post(connection, "/events", b"{}")
    return statistics.median(time.monotonic() - float(line.split()[1]) for line in events) * 1000
