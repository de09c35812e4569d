"""`tacita scan` beside Kingfisher: on the generated corpus, and on published source."""

import csv
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import report
from machine import EXAMPLES, SCRATCH, TACITA, children_cpu

# None of these was used to develop the detector.
PACKAGES = [
    "astropy==7.1.0",
    "azure-mgmt-network==29.0.0",
    "azure-mgmt-web==9.0.0",
    "networkx==3.5",
    "plotly==5.24.1",
    "pygments==2.19.2",
    "scikit-learn==1.7.1",
    "scipy==1.16.1",
    "statsmodels==0.14.5",
]
SOURCE = re.compile(r"\.(py[ix]?|[ch]|js|json|toml|ya?ml|cfg|md|rst)")
ROUNDS = 3

Places = set[tuple[str, int]]


def scan() -> None:
    source = published_source()
    size = sum(path.stat().st_size for path in source.rglob("*") if path.is_file()) / 1e6
    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
        corpus = Path(folder) / "corpus"
        labelled = generate(corpus)
        ours, theirs = (
            measure(scanner, corpus, labelled, source, size) for scanner in (tacita, kingfisher)
        )
    report.pace("scan, per CPU second", ours / theirs, "Kingfisher", target=5)


def measure(
    scanner: Callable[[Path], Places], corpus: Path, labelled: Places, source: Path, size: float
) -> float:
    """Prints a scanner's figures, and returns its MB per CPU second."""
    found = scanner(corpus)
    right = len(found & labelled)
    # This round is not timed, or whichever scanner came first would pay for reading the disk.
    findings = scanner(source)
    pace = size / statistics.median(cpu_seconds(scanner, source) for _ in range(ROUNDS))
    print(
        f"{scanner.__name__}: recall {right / len(labelled):.1%} and precision "
        f"{right / len(found):.1%} on {len(labelled)} lines; {len(findings)} findings in "
        f"{size:.0f} MB at {pace:.0f} MB per CPU second"
    )
    return pace


def cpu_seconds(scanner: Callable[[Path], Places], folder: Path) -> float:
    before = children_cpu()
    scanner(folder)
    return children_cpu() - before


def tacita(folder: Path) -> Places:
    command = [TACITA, "scan", "--no-ignore", "--format", "json", "."]
    ran = subprocess.run(
        command, cwd=folder, env={"TACITA_HOME": str(SCRATCH / "none")}, capture_output=True
    )
    return {
        (str(Path(found["path"])), found["line"]) for found in json.loads(ran.stdout)["findings"]
    }


def kingfisher(folder: Path) -> Places:
    """It runs without a network, since it would otherwise call home."""
    program = str(Path(sys.executable).with_name("kingfisher"))
    offline = ["--no-validate", "--no-update-check", "--no-dedup", "--git-history", "none"]
    command = ["unshare", "-rn", program, "scan", *offline, "--format", "jsonl", str(folder)]
    ran = subprocess.run(command, capture_output=True)
    findings = (json.loads(line).get("finding") for line in ran.stdout.splitlines())
    return {
        (str(Path(found["path"]).relative_to(folder)), found["line"]) for found in findings if found
    }


def generate(corpus: Path) -> Places:
    subprocess.run([EXAMPLES / "corpus", corpus], capture_output=True, check=True)
    with (corpus / "labels.tsv").rename(corpus.with_name("labels.tsv")).open() as labels:
        return {(row["path"], int(row["line"])) for row in csv.DictReader(labels, delimiter="\t")}


def published_source() -> Path:
    """Unpacked once, with nothing of it run. Compiled and data files are left out."""
    source, partial = SCRATCH / "source", SCRATCH / "source.partial"
    if not source.exists():
        shutil.rmtree(partial, ignore_errors=True)
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
        subprocess.run([*pip, "--only-binary", ":all:", "--target", partial, *PACKAGES], check=True)
        for path in partial.rglob("*"):
            if path.is_file() and not SOURCE.fullmatch(path.suffix):
                path.unlink()
        partial.rename(source)
    return source
