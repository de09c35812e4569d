"""A throwaway home, and ways to time things in it."""

import json
import os
import resource
import secrets
import statistics
import string
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

TACITA = os.environ["TACITA_BIN"]
# On the build's disk and not in /tmp, which may be memory, where a durable write costs nothing.
SCRATCH = Path(TACITA).parents[1] / "bench"
EXAMPLES = Path(TACITA).with_name("examples")
MIB = 1 << 20


class Machine:
    def __init__(self, folder: Path, count: int) -> None:
        self.folder = folder
        self.env = {"PATH": os.environ["PATH"], "TACITA_HOME": str(folder / "home")}
        self.values = [letters(40) for _ in range(count)]
        self.tacita("init", "--keystore", "file")
        dotenv = "".join(f"KEY_{number}={value}\n" for number, value in enumerate(self.values))
        self.tacita("secret", "import", "-", stdin=dotenv.encode())
        self.start()

    def start(self) -> None:
        self.daemon = json.loads(self.tacita("daemon", "start", "--json"))

    def tacita(self, *arguments: str, stdin: bytes = b"") -> bytes:
        command = [TACITA, *arguments]
        ran = subprocess.run(command, input=stdin, env=self.env, capture_output=True, check=True)
        return ran.stdout


@contextmanager
def machine(values: int = 100) -> Iterator[Machine]:
    with scratch() as folder:
        made = Machine(folder, values)
        try:
            yield made
        finally:
            made.tacita("daemon", "stop")


@contextmanager
def scratch() -> Iterator[Path]:
    SCRATCH.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
        yield Path(folder)


def letters(count: int) -> str:
    return "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(count))


def medians(rounds: int, *works: Callable[[], object]) -> list[float]:
    """Milliseconds for each work. They take turns, so that a busy moment hits all alike."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(rounds):
        for work, taken in zip(works, times, strict=True):
            start = time.perf_counter()
            work()
            taken.append((time.perf_counter() - start) * 1000)
    return [statistics.median(taken) for taken in times]


def children_cpu() -> float:
    """Seconds of processor time that finished child processes have used."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def peak_mib(pid: int) -> float:
    return process_status(pid, "VmHWM") / 1024


def process_status(pid: int, field: str) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:"))


def log_lines(size: int) -> bytes:
    """A server's log of about `size` bytes, with ids, addresses and paths, and no secret."""
    words = ["accounts", "billing", "cache", "deploy", "export", "images", "jobs", "orders"]
    lines, length = [], 0
    while length < size:
        n = secrets.randbelow(1 << 32)
        lines.append(
            f"2026-03-{n % 28 + 1:02}T{n % 24:02}:{n % 60:02}:{n % 59:02}Z INFO {words[n % 8]} "
            f"request_id={secrets.token_hex(8)} 10.0.{n % 251}.{n % 241} "
            f'"GET /v1/{words[n % 7]}/{n % 99991}" 200 finished in {n % 900} ms\n'
        )
        length += len(lines[-1])
    return "".join(lines).encode()
