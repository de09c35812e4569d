"""Runs the benchmarks that are named. `cargo xtask bench` builds what they need."""

import sys

import report
from chart import HEADLINES, chart
from detection import scan
from hardware import hardware
from latency import hook, run
from limits import limits
from memory import memory, memory_large
from proxy import proxy
from scale import scale
from snapshot import snapshot
from soak import soak
from stream import scrub, scrub_large

ALL = (
    chart,
    hardware,
    hook,
    limits,
    memory,
    memory_large,
    proxy,
    run,
    scale,
    scan,
    scrub,
    scrub_large,
    snapshot,
    soak,
)
BENCHMARKS = {benchmark.__name__: benchmark for benchmark in ALL}
DEFAULT = [*HEADLINES, "hardware", "chart"]

if __name__ == "__main__":
    chosen = sys.argv[1:] or DEFAULT
    if unknown := set(chosen) - set(BENCHMARKS):
        sys.exit(f"no benchmark is named {', '.join(unknown)}; there are {', '.join(BENCHMARKS)}")
    for name in chosen:
        report.keep(BENCHMARKS[name])
    if len(chosen) > 1:
        print("", *report.FIGURES, sep="\n")
