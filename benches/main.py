"""Runs the benchmarks that are named, or all. `cargo xtask bench` builds what they need."""

import sys

from detection import scan
from latency import hook, run
from memory import memory, memory_large
from proxy import proxy
from snapshot import snapshot
from stream import scrub

ALL = (hook, memory, memory_large, run, proxy, scan, scrub, snapshot)
BENCHMARKS = {benchmark.__name__: benchmark for benchmark in ALL}

if __name__ == "__main__":
    chosen = sys.argv[1:] or list(BENCHMARKS)
    if unknown := set(chosen) - set(BENCHMARKS):
        sys.exit(f"no benchmark is named {', '.join(unknown)}; there are {', '.join(BENCHMARKS)}")
    for name in chosen:
        BENCHMARKS[name]()
