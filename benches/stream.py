"""`tacita scrub`, with detection, beside `rg -F -f` with the same values."""

import subprocess
import time
from pathlib import Path

import report
from machine import TACITA, Machine, log_lines, machine, medians, peak_mib

SIZE = 100_000_000
ROUNDS = 5
ENDLESS = 10_000_000_000


def scrub() -> None:
    with machine(100) as few, machine(10_000) as many:
        few_log, many_log = write_logs(few, many)
        patterns = few.folder / "values"
        patterns.write_text("\n".join(few.values))
        for home, log in (few, few_log), (many, many_log):
            masked = home.tacita("scrub", stdin=log.read_bytes())
            assert masked.count(b"{{SECRET:KEY_") == 100
        ours, slower, theirs = medians(
            ROUNDS,
            lambda: filter_file(few, [TACITA, "scrub"], few_log),
            lambda: filter_file(many, [TACITA, "scrub"], many_log),
            lambda: filter_file(few, ["rg", "-F", "-f", str(patterns)], few_log),
        )
    version = subprocess.check_output(["rg", "--version"], text=True).splitlines()[0]
    print(
        f"scrub of {SIZE / 1e6:.0f} MB: {SIZE / ours / 1e3:.0f} MB/s with 100 values, and "
        f"{SIZE / slower / 1e3:.0f} with 10,000; {version}: {SIZE / theirs / 1e3:.0f} with 100"
    )
    report.pace("scrub, 100 values", theirs / ours, "rg -F -f", target=0.2)
    report.growth("scrub, 10,000 values against 100", slower / ours, target=3)


def scrub_large() -> None:
    """Memory does not grow with the input."""
    piece = log_lines(SIZE // 5)
    with machine() as home:
        start = time.perf_counter()
        with subprocess.Popen(
            [TACITA, "scrub"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=home.env
        ) as child:
            assert child.stdin
            for _ in range(ENDLESS // len(piece)):
                child.stdin.write(piece)
            memory = peak_mib(child.pid) + peak_mib(home.daemon["pid"])
        assert child.returncode == 0
        pace = ENDLESS / 1e6 / (time.perf_counter() - start)
    print(f"scrub of {ENDLESS / 1e9:g} GB through a pipe: {pace:.0f} MB/s")
    report.bound("scrub's memory, with the daemon", memory, "MiB", target=64)


def write_logs(*homes: Machine) -> list[Path]:
    """One log for all, which ends in a hundred of each home's own values."""
    lines = log_lines(SIZE)
    for home in homes:
        (home.folder / "log").write_bytes(lines + "\n".join([*home.values[:100], ""]).encode())
    return [home.folder / "log" for home in homes]


def filter_file(home: Machine, command: list[str], log: Path) -> None:
    """The output goes through a pipe, as it does in use."""
    with (
        log.open("rb") as source,
        subprocess.Popen(command, stdin=source, stdout=subprocess.PIPE, env=home.env) as child,
    ):
        subprocess.run(["cat"], stdin=child.stdout, stdout=subprocess.DEVNULL, check=True)
    assert child.returncode == 0
