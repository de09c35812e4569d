"""Draws docs/images/performance.svg from the last run of each headline benchmark."""

import math
from collections.abc import Iterator
from html import escape
from pathlib import Path

import report
from report import Figure, Kind

HEADLINES = ("scrub", "scan", "snapshot", "memory", "scale")
FILE = Path(__file__).parents[1] / "docs/images/performance.svg"
TITLES = {
    Kind.PACE: "Pace beside the peer (further right is better)",
    Kind.GROWTH: "Time in a larger home (further left is better)",
}
WIDTH, ROW, MARGIN = 860, 24, 20
# The axis that all rows share. It is logarithmic, so a row is a dot and not a bar.
LEFT, RIGHT = 290, 620
STYLE = """
text { font: 13px system-ui, sans-serif; fill: #1f2328 }
.title { font-weight: 600 }
.tick { fill: #59636e; font-size: 11px; text-anchor: middle }
.grid { stroke: #d1d9e0 }
.target { stroke: #1f2328; stroke-width: 2 }
.met { fill: #0969da; stroke: #0969da; stroke-width: 2 }
.missed { fill: #fff; stroke: #cf222e; stroke-width: 2 }
"""


def chart() -> None:
    figures = [figure for name in HEADLINES for figure in report.kept(name)]
    shapes: list[str] = []
    top = MARGIN
    for kind, title in TITLES.items():
        rows = [figure for figure in figures if figure.kind is kind]
        shapes += panel(title, rows, top)
        top += (len(rows) + 3) * ROW
    shapes.append(text(MARGIN, top, "A dot is the measured ratio, and a stroke its target."))
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {top + MARGIN}" role="img">'
        f"<title>Each measured ratio beside its target</title><style>{STYLE}</style>"
        '<rect width="100%" height="100%" rx="6" fill="#fff"/>'
    )
    FILE.write_text("\n".join([head, *shapes, "</svg>\n"]))
    print(f"drew {FILE}")


def panel(title: str, rows: list[Figure], top: int) -> Iterator[str]:
    ratios = [1, *(ratio for row in rows for ratio in (row.value, row.target))]
    low, high = math.log10(min(ratios) / 1.25), math.log10(max(ratios) * 1.25)

    def x(ratio: float) -> float:
        return round(LEFT + (math.log10(ratio) - low) / (high - low) * (RIGHT - LEFT), 1)

    yield text(MARGIN, top + ROW // 2, title, "title")
    bottom = top + (len(rows) + 1) * ROW
    steps = (1, 2, 5) if high - low < 3 else (1,)
    for tick in (step * 10.0**power for power in range(-3, 5) for step in steps):
        if low <= math.log10(tick) <= high:
            yield line(x(tick), top + ROW, x(tick), bottom, "grid")
            yield text(x(tick), bottom + 12, f"{tick:g}", "tick")
    for number, row in enumerate(rows, 1):
        y, verdict = top + number * ROW + ROW // 2, "met" if row.is_met() else "missed"
        yield text(MARGIN, y, row.work)
        yield line(x(row.target), y, x(row.value), y, verdict)
        yield line(x(row.target), y - 7, x(row.target), y + 7, "target")
        yield f'<circle cx="{x(row.value)}" cy="{y}" r="5" class="{verdict}"/>'
        yield text(RIGHT + 12, y, f"{report.number(row.value)} {row.unit}")


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y + 4}" class="{style}">{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, style: str) -> str:
    return f'<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" class="{style}"/>'
