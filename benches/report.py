"""Figures that have a target. Each is printed as it is found, and all again at the end."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from enum import StrEnum, auto

from machine import SCRATCH

KEPT = SCRATCH / "figures"


class Kind(StrEnum):
    PACE = auto()
    GROWTH = auto()
    BOUND = auto()


@dataclass(frozen=True)
class Figure:
    kind: Kind
    work: str
    value: float
    target: float
    unit: str
    # Whether a target that the work may meet instead of this one was met.
    is_excused: bool = False

    def is_met(self) -> bool:
        reaches = self.value >= self.target if self.kind is Kind.PACE else self.value <= self.target
        return reaches or self.is_excused

    def __str__(self) -> str:
        side = "at least" if self.kind is Kind.PACE else "at most"
        verdict = "met" if self.is_met() else "MISSED"
        return f"{verdict:6} {self.work}: {number(self.value)} {self.unit} ({side} {self.target:g})"


FIGURES: list[Figure] = []


def pace(work: str, ratio: float, peer: str, *, target: float, is_excused: bool = False) -> None:
    """Tacita's pace over a peer's, which should reach `target`."""
    add(Figure(Kind.PACE, work, ratio, target, f"times {peer}", is_excused))


def growth(work: str, ratio: float, *, target: float) -> None:
    """The time in a large home over that in a small one, which should stay within `target`."""
    add(Figure(Kind.GROWTH, work, ratio, target, "times as long"))


def bound(work: str, value: float, unit: str, *, target: float) -> None:
    """Any other figure that should stay within `target`."""
    add(Figure(Kind.BOUND, work, value, target, unit))


def add(figure: Figure) -> None:
    FIGURES.append(figure)
    print(figure)


def keep(benchmark: Callable[[], None]) -> None:
    """Runs a benchmark, and keeps its figures for the chart."""
    first = len(FIGURES)
    benchmark()
    KEPT.mkdir(parents=True, exist_ok=True)
    found = [asdict(figure) for figure in FIGURES[first:]]
    (KEPT / f"{benchmark.__name__}.json").write_text(json.dumps(found))


def kept(name: str) -> list[Figure]:
    """The figures of a benchmark's last run."""
    path = KEPT / f"{name}.json"
    if not path.exists():
        raise SystemExit(f"{name} has not been measured yet; run `cargo xtask bench {name}`")
    found = json.loads(path.read_text())
    return [Figure(**fields | {"kind": Kind(fields["kind"])}) for fields in found]


def number(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"
