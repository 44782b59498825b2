"""A panel of distances among their bounds."""

from __future__ import annotations

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context

from steinreg.core.results import Comparison
from steinreg.core.value import Value
from steinreg.plots.figure import GREEN, GREY, INK, Axes

_MOST_UPPER_BOUNDS = 8
_MARKS = {
    "lower": ("≥ ", ROUND_FLOOR, ">", GREEN),
    "distance": ("", ROUND_HALF_EVEN, "D", INK),
    "upper": ("≤ ", ROUND_CEILING, "<", GREY),
}


def draw_bounds(panel: Axes, results: Sequence[Comparison]) -> None:
    """For each metric: the best lower bound, the distance, and the best upper bounds."""
    lines = [
        (f"{result.metric}: " * (len(results) > 1) + name, kind, value)
        for result in results
        for name, kind, value in _entries(result, max(_MOST_UPPER_BOUNDS // len(results), 1))
        if 0 < float(value) < math.inf
    ]
    for place, (_, kind, value) in enumerate(lines):
        sign, rounding, marker, colour = _MARKS[kind]
        point, label = (float(value), place), f"{sign}{Context(3, rounding).plus(value.decimal):g}"
        panel.plot(*point, marker, color=colour, markersize=6)
        panel.annotate(label, point, (7, 0), textcoords="offset points", va="center", size=8)
    panel.set_yticks(range(len(lines)), [name for name, _, _ in lines])
    panel.set_ylim(max(len(lines), 1) - 0.5, -0.5)
    sizes = [float(value) for _, _, value in lines] or [1]
    if (spread := max(sizes) / min(sizes)) > 10:
        panel.set(xscale="log", xlim=(min(sizes) / 1.5, max(sizes) * min(spread, 1e30) ** 0.45))
    else:
        panel.set_xlim(0, 1.45 * max(sizes))
        panel.locator_params("x", nbins=4)
    panel.set_title(f"{results[0].metric} and its bounds" if len(results) == 1 else "Distances and bounds")


def _entries(result: Comparison, most: int) -> list[tuple[str, str, Value]]:
    upper: dict[str, Value] = {}
    for value, method in sorted((b.value, b.method) for b in result.bounds if b.side == "upper" and b.value):
        upper.setdefault(method, value)
    lower = result.best("lower")
    return [
        *([(lower.method, "lower", result.lower)] if lower else []),
        *([("distance", "distance", result.distance)] if result.distance else []),
        *((method, "upper", value) for method, value in list(upper.items())[:most]),
    ]
