"""What this machine allows: the limits that the other benchmarks run into."""

import hashlib
import os
import subprocess
from pathlib import Path

from detection import published_source
from machine import EXAMPLES, MIB, medians, scratch

PIECE = 4 * MIB
PIECES = 128
SIZE = PIECE * PIECES


def hardware() -> None:
    print(f"limits of {processor()}; each is on one core:")
    with scratch() as folder:
        for line in stages(folder):
            print(f"  {line}")
        piece = os.urandom(PIECE)
        hashed, piped, written = medians(
            3,
            lambda: [hashlib.sha256(piece) for _ in range(PIECES)],
            lambda: pipe(piece),
            lambda: write(folder / "file"),
        )
        print(f"  SHA-256: {SIZE / hashed / 1000:.0f} MB/s")
        print(f"  a pipe: {SIZE / piped / 1000:.0f} MB/s")
        print(f"  the disk, written durably: {SIZE / written / 1000:.0f} MB/s")
        durable = os.open(folder / "durable", os.O_WRONLY | os.O_CREAT | os.O_SYNC)
        small, started = medians(
            200,
            lambda: os.write(durable, bytes(1024)),
            lambda: subprocess.run(["true"], capture_output=True, check=True),
        )
        os.close(durable)
        print(f"  a durable write of 1 kB: {small:.2f} ms")
        print(f"  starting a process: {started:.2f} ms")


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return f"{next(names, 'this processor')} with {len(os.sched_getaffinity(0))} cores"


def stages(folder: Path) -> list[str]:
    """Memory, the cipher and the rest, by the crates that Tacita uses for them."""
    text = folder / "text"
    files = sorted(path for path in published_source().rglob("*") if path.is_file())
    text.write_bytes(b"".join(path.read_bytes() for path in files[::4]))
    ran = subprocess.run([EXAMPLES / "stages", text], capture_output=True, text=True, check=True)
    return ran.stdout.splitlines()


def pipe(piece: bytes) -> None:
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as reader:
        assert reader.stdin
        reader.stdin.writelines([piece] * PIECES)


def write(path: Path) -> None:
    size = [f"bs={PIECE}", f"count={PIECES}"]
    command = ["dd", "if=/dev/zero", f"of={path}", *size, "conv=fsync", "status=none"]
    subprocess.run(command, check=True)
    path.unlink()
