"""Each documented limit: the largest input must work, and one a little larger be refused whole."""

import gzip
import json
import resource
import secrets
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection

import report
from machine import MIB, TACITA, Machine, log_lines, machine, peak_mib
from proxy import proxied

# No process may have more, and no step take longer.
MEMORY_CAP = 4096 * MIB
SECONDS_CAP = 300
# A refusal is quick.
REFUSAL_SECONDS = 5


def limits() -> None:
    usual = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, usual[1]))
    try:
        for trial in (values, dotenv, secret_count, requests, document, card_count):
            with machine(1) as home:
                trial(home)
                peak = peak_mib(home.daemon["pid"])
                report.bound(f"{trial.__name__}, the daemon", peak, "MiB", target=MEMORY_CAP // MIB)
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, usual)


def values(home: Machine) -> None:
    refused(home, "a value over 1 MiB", "1 MiB", ["secret", "set", "BIG"], token(MIB + 1))
    first = token(MIB)
    with timed("a value of 1 MiB"):
        home.tacita("secret", "set", "BIG", stdin=first)
    with timed("64 MiB of values, most of them former"):
        for _ in range(62):
            home.tacita("secret", "set", "BIG", "--yes", stdin=token(MIB))
        home.tacita("secret", "set", "REST", stdin=token(MIB - len(home.values[0])))
    refused(home, "a byte over 64 MiB", "64 MiB", ["secret", "set", "MORE"], b"x")
    assert count(home, "secret") == 3
    still_masks(home, "64 MiB of values", first, "BIG")


def dotenv(home: Machine) -> None:
    lines = [b"V%05d=%s\n" % (number, token(1016)) for number in range(16 * 1024)]
    file = b"".join(lines)
    assert len(file) == 16 * MIB
    refused(home, "a .env over 16 MiB", "16 MiB", ["secret", "import", "-"], file + b"\n")
    assert count(home, "secret") == 1
    with timed("a .env of 16 MiB"):
        home.tacita("secret", "import", "-", stdin=file)
    still_masks(home, "a .env of 16 MiB", lines[-1][7:-1], "V16383")


def secret_count(home: Machine) -> None:
    lines = [b"V%05d=%s\n" % (number, token(40)) for number in range(100_000)]
    refused(home, "100,001 secrets", "100000", ["secret", "import", "-"], b"".join(lines))
    assert count(home, "secret") == 1
    with timed("100,000 secrets"):
        home.tacita("secret", "import", "-", stdin=b"".join(lines[1:]))
    refused(home, "one secret more", "100000", ["secret", "set", "MORE"], token(40))
    assert count(home, "secret") == 100_000
    still_masks(home, "100,000 secrets", lines[-1][7:-1], "V99999")


def requests(home: Machine) -> None:
    def of_size(size: int) -> bytes:
        text = json.dumps(log_lines(MIB).decode())[1:-1].encode()
        return (b'{"input": "%s' % (text * (size // len(text)))).ljust(size - 2) + b'"}'

    largest, packed = of_size(128 * MIB), {"Content-Encoding": "gzip"}
    with proxied(home) as (_, address, pid):
        for work, body, headers, status in [
            ("a request of 128 MiB", largest, {}, 200),
            ("a request of 128 MiB, packed", gzip.compress(largest, 1), packed, 200),
            ("a request over 128 MiB", largest + b" ", {}, 413),
            ("a request over 128 MiB, packed", gzip.compress(largest + b" ", 1), packed, 413),
            ("JSON of 128 levels", b"[" * 128 + b"]" * 128, {}, 200),
            ("JSON of 129 levels", b"[" * 129 + b"]" * 129, {}, 400),
        ]:
            connection = HTTPConnection(address, timeout=SECONDS_CAP)
            with timed(work, SECONDS_CAP if status == 200 else REFUSAL_SECONDS):
                connection.request(
                    "POST", "/", body, {"Content-Type": "application/json"} | headers
                )
                response = connection.getresponse()
            assert response.status == status, (work, response.status, response.read())
        report.bound("requests, the proxy", peak_mib(pid), "MiB", target=MEMORY_CAP // MIB)


def document(home: Machine) -> None:
    refused(home, "a card of 1,501 characters", "1500", ["memory", "add", "é" * 1501])
    with timed("a card of 1,500 characters"):
        home.tacita("memory", "add", "é" * 1500)
    paragraph = b"Order %d was packed on a Tuesday, and the customer asked for a receipt. "
    text = b"\n\n".join(paragraph % number * 5 for number in range(100_000))[: 32 * MIB]
    path = home.folder / "document.md"
    path.write_bytes(text + b"\n")
    refused(home, "a document over 32 MiB", "32 MiB", ["memory", "import", str(path)])
    assert count(home, "memory") == 1
    path.write_bytes(text)
    with timed("a document of 32 MiB"):
        home.tacita("memory", "import", str(path))
    recalls(home, "80000")


def card_count(home: Machine) -> None:
    lines = [b'{"text": "Order %d was packed."}\n' % number for number in range(1_000_001)]
    path = home.folder / "cards.jsonl"
    path.write_bytes(b"".join(lines))
    refused(home, "1,000,001 cards", "1000000", ["memory", "import", str(path)])
    assert count(home, "memory") == 0
    path.write_bytes(b"".join(lines[1:]))
    with timed("1,000,000 cards"):
        home.tacita("memory", "import", str(path))
    refused(home, "one card more", "1000000", ["memory", "add", "One more."])
    with timed("1,000,000 cards, first recall"):
        recalls(home, "999999")


def refused(home: Machine, work: str, limit: str, arguments: list[str], stdin: bytes = b"") -> None:
    with timed(work, REFUSAL_SECONDS):
        ran = subprocess.run([TACITA, *arguments], input=stdin, env=home.env, capture_output=True)
    said = ran.stderr.decode()
    assert ran.returncode == 2, (work, ran.returncode, said)
    assert limit in said.replace(",", ""), (work, said)


def still_masks(home: Machine, work: str, value: bytes, name: str) -> None:
    with timed(f"{work}, first scrub"):
        scrubbed = home.tacita("scrub", stdin=b"a " + value + b" z")
    assert scrubbed == b"a {{SECRET:%s}} z" % name.encode()


def recalls(home: Machine, word: str) -> None:
    found = json.loads(home.tacita("memory", "recall", word, "-k", "1", "--json"))
    assert word in found["cards"][0]["text"]


def count(home: Machine, command: str) -> int:
    listed = json.loads(home.tacita(command, "list", "--json"))
    return len(listed["secrets" if command == "secret" else "cards"])


@contextmanager
def timed(work: str, target: float = SECONDS_CAP) -> Iterator[None]:
    def give_up(*_: object) -> None:
        raise TimeoutError(f"{work} took over {SECONDS_CAP} s")

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(SECONDS_CAP)
    start = time.perf_counter()
    try:
        yield
    finally:
        signal.alarm(0)
    report.bound(work, time.perf_counter() - start, "s", target=target)


def token(size: int) -> bytes:
    return secrets.token_urlsafe(size).encode()[:size]
