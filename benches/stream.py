"""`tacita scrub`, with detection, beside `rg -F -f` with the same values."""

import subprocess
import time

from machine import TACITA, Machine, log_lines, machine, peak_mib

PIECE = 20_000_000


def scrub() -> None:
    piece = log_lines(PIECE)
    for values, size in [(100, 10_000_000_000), (10_000, 200_000_000)]:
        with machine(values) as home:
            text = piece + "\n".join(home.values[:100]).encode() + b"\n"
            patterns = home.folder / "values"
            patterns.write_text("\n".join(home.values))
            ours, client = pace(home, [TACITA, "scrub"], text, size)
            theirs, _ = pace(home, ["rg", "-F", "-f", str(patterns)], text, size // 10)
            memory = client + peak_mib(home.daemon["pid"])
        print(
            f"scrub of {size / 1e9:g} GB, {values} values: {ours:.0f} MB/s in {memory:.0f} MiB "
            f"with the daemon (target 64); rg {theirs:.0f} MB/s: {ours / theirs:.2f} of its pace "
            "(target 0.1)"
        )


def pace(home: Machine, command: list[str], text: bytes, size: int) -> tuple[float, float]:
    """MB/s through a pipe, and the command's peak memory in MiB."""
    repeats = max(1, size // PIECE)
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=home.env
    ) as child:
        assert child.stdin
        for _ in range(repeats):
            child.stdin.write(text)
        memory = peak_mib(child.pid)
    assert child.returncode == 0
    return repeats * len(text) / 1e6 / (time.perf_counter() - start), memory
