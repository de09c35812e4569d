"""Everyday calls in a home with years of use behind it, beside one with a tenth of that."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import plugin
import report
from machine import EXAMPLES, Machine, machine, medians

RECEIPTS = int(os.environ.get("BENCH_RECEIPTS", "1000000"))
SECRETS = int(os.environ.get("BENCH_SECRETS", "10000"))
ROUNDS = 100

Works = dict[str, Callable[[], object]]


def scale() -> None:
    with used(RECEIPTS, SECRETS) as large, used(RECEIPTS // 10, SECRETS // 10) as small:
        os.sync()
        print(f"{RECEIPTS:,} receipts and {SECRETS:,} secrets, beside a tenth of each:")
        times = {name: medians(ROUNDS, large[name], small[name]) for name in large}
    for name, (slow, fast) in times.items():
        print(f"  {name}: {slow:.2f} ms and {fast:.2f} ms")
    for name, (slow, fast) in times.items():
        report.growth(f"{name}, ten times the home", slow / fast, target=2)


@contextmanager
def used(receipts: int, secrets: int) -> Iterator[Works]:
    """The works to time in such a home. Those that leave receipts come last."""
    with machine(secrets) as home:
        home.tacita("daemon", "stop")
        subprocess.run([EXAMPLES / "receipts", str(receipts), home.env["TACITA_HOME"]], check=True)
        home.start()
        home.tacita("remote", "add", "origin", str(home.folder / "remote"))
        home.tacita("sync")
        status = json.loads(home.tacita("status", "--json"))
        assert status["receipts"] >= receipts and status["secrets"] == secrets
        with plugin.connect(home) as daemon:
            yield {
                "sync": partial(sync_nothing, home),
                "status": partial(home.tacita, "status"),
                "guard hook": partial(plugin.hook, daemon, plugin.before_command(home)),
                "result hook": partial(plugin.hook, daemon, plugin.after_command(home)),
                "run --only": partial(home.tacita, "run", "--only", "KEY_0", "--", "true"),
                "run": partial(home.tacita, "run", "--", "true"),
            }


def sync_nothing(home: Machine) -> None:
    (remote,) = json.loads(home.tacita("sync", "--json"))["remotes"]
    assert remote["records_sent"] == remote["records_received"] == 0
