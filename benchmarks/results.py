"""Figures, and how they are shown."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

Samples = dict[str, list[float]]
"""One figure a round, by engine."""


@dataclass(frozen=True)
class Row:
    measure: str
    result: str
    target: str = ""
    met: bool | None = None
    samples: Samples = field(default_factory=dict)
    """A row that has them goes in the chart."""


def spread(values: Sequence[float], digits: int = 1) -> str:
    """The median, then the least and the most."""
    return f"{median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def markdown(rows: Sequence[Row]) -> str:
    verdicts = {True: "met", False: "**missed**", None: ""}
    lines = [
        f"| {row.measure} | {row.result} | {row.target} | {verdicts[row.met]} |" for row in rows
    ]
    return "\n".join(["| Measure | Result | Target | |", "|---|---|---|---|", *lines])


def draw(rows: Sequence[Row], path: Path) -> None:
    """One panel a row. A bar is the median, and each dot a round."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(3.4 * len(rows), 2.2), layout="constrained")
    for row, axes in zip(rows, figure.subplots(1, len(rows), squeeze=False)[0], strict=True):
        names = list(reversed(row.samples))
        medians = [median(row.samples[name]) for name in names]
        labels = [f"{name}\n{value:.3g}" for name, value in zip(names, medians, strict=True)]
        axes.barh(labels, medians, color=["#b4bcc6", "#2f6fdb"], height=0.6)
        for label, name in zip(labels, names, strict=True):
            axes.plot(row.samples[name], [label] * len(row.samples[name]), ".", color="#1c2430")
        axes.set_title(row.measure, fontsize=10, loc="left")
        axes.spines[["top", "right"]].set_visible(False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)
