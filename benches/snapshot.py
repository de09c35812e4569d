"""Snapshots and restores beside restic and borg, each into a new repository in a local folder."""

import json
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import report
from detection import published_source
from machine import MIB, TACITA, letters, machine, peak_mib, scratch

RANDOM_MIB = int(os.environ.get("BENCH_MIB", "512"))
# The wait for a shared disk varies a lot from one round to the next.
ROUNDS = int(os.environ.get("BENCH_ROUNDS", "7"))
NEAR_A_COPY = 1.3


@dataclass
class Repository:
    """One tool's commands. They run beside the source, and a restore in the empty target."""

    create: list[str]
    restore: list[str]
    env: dict[str, str]
    folder: Path
    daemon: int | None = None


@dataclass
class Figures:
    create: float
    restore: float
    stored_mib: float
    memory_mib: float


@contextmanager
def tacita(_: Path) -> Iterator[Repository]:
    with machine() as home:
        create = [TACITA, "snapshot", "create", "source"]
        restore = [TACITA, "snapshot", "restore", "latest", "--to", "."]
        yield Repository(create, restore, home.env, home.folder / "home", home.daemon["pid"])


@contextmanager
def restic(folder: Path) -> Iterator[Repository]:
    program, repository = os.environ["RESTIC_BIN"], folder / "repository"
    env = {
        "RESTIC_REPOSITORY": str(repository),
        "RESTIC_PASSWORD": letters(20),
        "RESTIC_CACHE_DIR": str(folder / "cache"),
    }
    run([program, "init"], env, folder)
    restore = [program, "restore", "latest", "--target", "."]
    yield Repository([program, "backup", "source"], restore, env, repository)


@contextmanager
def borg(folder: Path) -> Iterator[Repository]:
    """With zstd, as the others have it. Its default, lz4, makes a far larger repository."""
    repository = folder / "repository"
    env = {
        "PATH": os.environ["PATH"],
        "BORG_REPO": str(repository),
        "BORG_PASSPHRASE": letters(20),
        "BORG_BASE_DIR": str(folder / "cache"),
    }
    run(["borg", "init", "--encryption", "repokey-blake2"], env, folder)
    create = ["borg", "create", "--compression", "zstd,3", "::first", "source"]
    yield Repository(create, ["borg", "extract", "::first"], env, repository)


Tool = Callable[[Path], AbstractContextManager[Repository]]
TOOLS: dict[str, Tool] = {"tacita": tacita, "restic": restic, "borg": borg}


def snapshot() -> None:
    with scratch() as folder:
        write_random(folder / "source/random", RANDOM_MIB)
        compare("random data", folder / "source")
    with scratch() as folder:
        tree = os.environ.get("BENCH_TREE") or published_source()
        shutil.copytree(tree, folder / "source", symlinks=True)
        compare("source", folder / "source")
    insertion(RANDOM_MIB // 2)


def compare(name: str, source: Path) -> None:
    rounds, copies = [], []
    # The tools take turns, so that a busy moment hits all alike.
    for _ in range(ROUNDS):
        rounds.append([measure(tool, source) for tool in TOOLS.values()])
        copies.append(copy(source))
    ours, *peers = medians = [median(taken) for taken in zip(*rounds, strict=True)]
    sizes, copied = file_sizes(source), statistics.median(copies)
    print(f"snapshot of {name}, {len(sizes):,} files, {sum(sizes) / MIB:.0f} MiB:")
    for tool, figures in zip(TOOLS, medians, strict=True):
        print(
            f"  {tool}: create {figures.create:.2f} s, restore {figures.restore:.2f} s, "
            f"{figures.stored_mib:.1f} MiB stored, {figures.memory_mib:.0f} MiB of memory"
        )
    print(
        f"  cp -a and sync: {copied:.2f} s; create takes {ours.create / copied:.2f} and restore "
        f"{ours.restore / copied:.2f} times that (at most {NEAR_A_COPY} also meets the target)"
    )
    for verb, seconds, faster in [
        ("create", ours.create, min(peer.create for peer in peers)),
        ("restore", ours.restore, min(peer.restore for peer in peers)),
    ]:
        work, is_near = f"snapshot {verb}, {name}", seconds <= NEAR_A_COPY * copied
        report.pace(work, faster / seconds, "restic or borg", target=1.5, is_excused=is_near)
    stored = ours.stored_mib / min(peer.stored_mib for peer in peers)
    report.bound(f"snapshot's size, {name}", stored, "times the smaller peer's", target=1.15)
    report.bound(f"snapshot's memory, {name}", ours.memory_mib, "MiB with the daemon", target=200)


def copy(source: Path) -> float:
    with scratch() as folder:
        command = ["sh", "-c", 'cp -a "$0" . && sync', str(source)]
        return run(command, {"PATH": os.environ["PATH"]}, folder)[0]


def measure(tool: Tool, source: Path) -> Figures:
    with scratch() as folder, tool(folder) as repository:
        empty = sum(file_sizes(repository.folder))
        create, creating_mib = run(repository.create, repository.env, source.parent)
        stored = sum(file_sizes(repository.folder)) - empty
        target = folder / "target"
        target.mkdir()
        restore, restoring_mib = run(repository.restore, repository.env, target)
        subprocess.run(["diff", "-rq", "--no-dereference", source, target / "source"], check=True)
        daemon_mib = peak_mib(repository.daemon) if repository.daemon else 0
    return Figures(create, restore, stored / MIB, max(creating_mib, restoring_mib) + daemon_mib)


def insertion(mib: int) -> None:
    with machine() as home:
        file = home.folder / "source/random"
        write_random(file, mib)
        home.tacita("snapshot", "create", str(file))
        with file.open("r+b") as edited:
            edited.seek(mib * MIB // 3)
            rest = edited.read()
            edited.seek(mib * MIB // 3)
            edited.write(b"\0" + rest)
        added = json.loads(home.tacita("snapshot", "create", str(file), "--json"))["bytes_added"]
    report.bound(f"one byte inserted into {mib} MiB", 100 * added / (mib * MIB), "% more", target=2)


def run(command: list[str], env: dict[str, str], folder: Path) -> tuple[float, float]:
    """Seconds taken and peak memory in MiB, with nothing of an earlier command left to write."""
    os.sync()
    start = time.perf_counter()
    # A child of Python would inherit its peak.
    timed = [shutil.which("time") or "time", "--format", "%M", *command]
    ran = subprocess.run(timed, env=env, cwd=folder, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if ran.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{ran.stderr}")
    return seconds, int(ran.stderr.split()[-1]) / 1024


def median(rounds: tuple[Figures, ...]) -> Figures:
    return Figures(
        statistics.median(figures.create for figures in rounds),
        statistics.median(figures.restore for figures in rounds),
        statistics.median(figures.stored_mib for figures in rounds),
        max(figures.memory_mib for figures in rounds),
    )


def write_random(path: Path, mib: int) -> None:
    path.parent.mkdir()
    with path.open("wb") as file:
        file.writelines(os.urandom(MIB) for _ in range(mib))


def file_sizes(folder: Path) -> list[int]:
    return [path.lstat().st_size for path in folder.rglob("*") if path.is_file()]
