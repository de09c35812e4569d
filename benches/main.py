"""Runs the benchmarks that are named, or all. `cargo xtask bench` builds what they need."""

import sys

from detection import scan
from latency import hook, run
from proxy import proxy
from stream import scrub

BENCHMARKS = {benchmark.__name__: benchmark for benchmark in (hook, run, proxy, scan, scrub)}

if __name__ == "__main__":
    chosen = sys.argv[1:] or list(BENCHMARKS)
    if unknown := set(chosen) - set(BENCHMARKS):
        sys.exit(f"no benchmark is named {', '.join(unknown)}; there are {', '.join(BENCHMARKS)}")
    for name in chosen:
        BENCHMARKS[name]()
