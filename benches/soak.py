"""One daemon under every kind of work at once, for BENCH_SECONDS. It may leak nothing."""

import itertools
import json
import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

import plugin
import report
from machine import TACITA, Machine, letters, log_lines, machine, process_status
from proxy import conversation, post, proxied

SECONDS = int(os.environ.get("BENCH_SECONDS", "600"))
PARTS = 5
# Rounds enough to fill the caches, and for a steady median.
WINDOW = 50
# A connection's thread ends a moment after its client.
REST = 0.1


class Use(NamedTuple):
    """What the daemon holds between two rounds. Memory leaves out the program's own pages."""

    mib: float
    files: float
    threads: float


def soak() -> None:
    with machine() as home, proxied(home) as (_, address, _):
        rounds = Load(home, address).rounds()
        samples: list[Use] = []
        end = time.monotonic() + SECONDS
        while time.monotonic() < end or len(samples) < PARTS:
            samples.append(next(rounds))
        home.tacita("check")
        receipts = json.loads(home.tacita("status", "--json"))["receipts"]
        # The history is the owner's data, and takes room. A new daemon has all of it, and no leak.
        home.tacita("daemon", "stop")
        home.start()
        fresh = median(list(itertools.islice(rounds, WINDOW, 2 * WINDOW)))

    print(f"soak of {SECONDS} s, {len(samples):,} rounds, {receipts:,} receipts, by fifths:")
    bounds = [len(samples) * part // PARTS for part in range(PARTS + 1)]
    parts = [median(samples[start:stop]) for start, stop in itertools.pairwise(bounds)]
    for part in parts:
        print(f"  {part.mib:.1f} MiB, {part.files:g} open files, {part.threads:g} threads")
    # The first part opens what stays open.
    early, late = parts[1], median(samples[-WINDOW:])
    print(f"  {late.mib:.1f} MiB at the end, and {fresh.mib:.1f} MiB in a new daemon on that home")
    report.bound("soak's memory", late.mib / fresh.mib, "times a new daemon's", target=1.1)
    report.bound("soak's open files", late.files - early.files, "more", target=0)
    report.bound("soak's threads", late.threads - early.threads, "more", target=0)


class Load:
    """Each work removes what it adds, so only the history grows."""

    def __init__(self, home: Machine, proxy: str) -> None:
        self.home, self.proxy = home, proxy
        self.text = log_lines(200_000) + home.values[0].encode()
        self.tree = home.folder / "tree"
        self.tree.mkdir()
        # A former value stays masked for good, so one secret goes back and forth between two.
        self.rotation = itertools.cycle([letters(40).encode(), letters(40).encode()])
        home.tacita("remote", "add", "origin", str(home.folder / "remote"))

    def rounds(self) -> Iterator[Use]:
        works = [self.hooks, self.commands, self.model, self.cards, self.files, self.broken_clients]
        with ThreadPoolExecutor(len(works)) as pool:
            while True:
                for running in [pool.submit(work) for work in works]:
                    running.result()
                time.sleep(REST)
                yield use(self.home.daemon["pid"])

    def hooks(self) -> None:
        with plugin.connect(self.home) as daemon:
            for _ in range(20):
                plugin.hook(daemon, plugin.before_command(self.home))
                plugin.hook(daemon, plugin.after_command(self.home))

    def commands(self) -> None:
        tacita = self.home.tacita
        assert tacita("scrub", stdin=self.text).endswith(b"{{SECRET:KEY_0}}")
        tacita("secret", "set", "ROTATED", "--yes", stdin=next(self.rotation))
        assert tacita("run", "--", "printenv", "ROTATED") == b"{{SECRET:ROTATED}}\n"
        tacita("status")

    def model(self) -> None:
        with closing(HTTPConnection(self.proxy)) as connection:
            post(connection, "/v1/chat/completions", conversation(self.home)).read()

    def cards(self) -> None:
        text = f"The build of job {time.monotonic_ns() // 10**6} needs a larger disk."
        card = json.loads(self.home.tacita("memory", "add", text, "--json"))["id"]
        assert card.encode() in self.home.tacita("memory", "recall", text, "--json")
        self.home.tacita("memory", "forget", card, "--yes")

    def files(self) -> None:
        tacita, file, back = self.home.tacita, self.tree / "file", self.home.folder / "back"
        file.write_bytes(os.urandom(1_000_000))
        tacita("snapshot", "create", str(self.tree))
        tacita("snapshot", "restore", "latest", "--to", str(back), "--overwrite", "--yes")
        assert (back / "tree/file").read_bytes() == file.read_bytes()
        tacita("snapshot", "forget", "--keep-last", "2", "--yes")
        tacita("snapshot", "prune", "--yes")
        tacita("sync")

    def broken_clients(self) -> None:
        """One leaves in the middle of a request, and one is killed in the middle of a stream."""
        with plugin.connect(self.home) as daemon:
            daemon.sendall((1000).to_bytes(4) + b"{")
        pipe, env = subprocess.PIPE, self.home.env
        with subprocess.Popen([TACITA, "scrub"], stdin=pipe, stdout=pipe, env=env) as scrub:
            assert scrub.stdin and scrub.stdout
            scrub.stdin.write(self.text[:10_000])
            scrub.stdin.flush()
            assert scrub.stdout.readline()
            scrub.kill()


def use(pid: int) -> Use:
    files = len(list(Path(f"/proc/{pid}/fd").iterdir()))
    return Use(process_status(pid, "RssAnon") / 1024, files, process_status(pid, "Threads"))


def median(samples: list[Use]) -> Use:
    return Use(*(statistics.median_low(column) for column in zip(*samples, strict=True)))
