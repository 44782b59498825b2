"""Two laws: where they cross, the event on which they differ most, and their distances beside the bounds."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from steinreg.core.errors import InputError, SteinregError, shorten
from steinreg.core.exact import to_exact
from steinreg.core.limits import DEFAULT_DIGITS
from steinreg.core.registry import Registry
from steinreg.core.results import Comparison
from steinreg.core.value import Value
from steinreg.distances.metrics import settled_distance
from steinreg.distances.pair import Pair
from steinreg.laws.atoms import Scattered
from steinreg.laws.distribution import Distribution, distributions
from steinreg.laws.pointwise import at_points
from steinreg.lecam.event import Event
from steinreg.plots.bounds import draw_bounds
from steinreg.plots.figure import BLUE, INK, ORANGE, PURPLE, RED, Axes, Destination, Plot, figure
from steinreg.plots.window import DIGITS, MOST_STEMS, Window


def plot_laws(
    p: object,
    q: object,
    path: Destination = None,
    *,
    comparisons: Iterable[Comparison] = (),
    registry: Registry | None = None,
) -> Plot:
    """The two densities and the difference of the CDFs. Results of `compare` are drawn beside them."""
    laws = distributions(p, q, registry)
    results = list(comparisons) if isinstance(comparisons, Iterable) else [comparisons]
    if strange := [result for result in results if not isinstance(result, Comparison)]:
        raise InputError(f"Expected the results of compare, not {shorten(repr(strange[0]))}.")
    try:
        pair, window = Pair(laws[0].law, laws[1].law), Window(laws)
    except SteinregError:
        if not results or any(law.free_parameters for law in laws):
            raise
        # A sum that is out of reach, or a vector, has bounds but no curve.
        with figure(path) as (plot, [panel]):
            draw_bounds(panel, results)
        return plot
    mosaic = ";".join(row * 3 + "CC" * bool(results) for row in "AAB")
    with figure(path, mosaic=mosaic, panel=(9.4 if results else 6.4, 4.4)) as (plot, panels):
        top, bottom = (panel for panel in panels if panel.get_label() != "C")
        crossings: list[float] = []
        if any(isinstance(law.support, Scattered) for law in laws):
            _draw_cdfs(top, laws, window)
        else:
            _draw_densities(
                top, laws, window, per_step=bool(pair.p.support.intervals or pair.q.support.intervals)
            )
            crossings = _draw_event(top, pair, laws[0], window)
        top.legend(loc="upper left", fontsize=8)
        x = window.grid(crossings)
        gap = np.zeros_like(x) if pair.same else at_points(pair.p, pair.gap, x, DIGITS, (0, 0))
        bottom.plot(x, gap, color=PURPLE)
        bottom.fill_between(x, gap, color=PURPLE, alpha=0.2, linewidth=0)
        bottom.plot(crossings, gap[np.searchsorted(x, crossings)], "o", color=INK)
        bottom.set(title="P(x) − Q(x): its peak is kolmogorov, and its area wasserstein", xlabel="x")
        top.set_xlim(window.limits)
        bottom.set_xlim(window.limits)
        if results:
            draw_bounds(panels[1], results)
    return plot


def _labels(laws: Sequence[Distribution]) -> Iterable[tuple[Distribution, dict[str, Any]]]:
    """p is the wider line, so that it still shows where q lies on top of it."""
    for law, name, colour, width in zip(laws, "pq", (BLUE, RED), (2.4, 1.3), strict=True):
        yield law, {"label": f"{name} = {shorten(law, 44)}", "color": colour, "linewidth": width}


def _draw_cdfs(panel: Axes, laws: Sequence[Distribution], window: Window) -> None:
    x = window.grid()
    for law, style in _labels(laws):
        panel.plot(x, law.cdf(x, DIGITS), **style)
    panel.set_title("The two CDFs")


def _draw_densities(panel: Axes, laws: Sequence[Distribution], window: Window, *, per_step: bool) -> None:
    """Beside a density, a mass is spread over its step so that the two are on one scale."""
    x, tallest = window.grid(), 0.0
    for (law, style), fill in zip(_labels(laws), ("full", "none"), strict=True):
        if law.support.intervals:
            between = x[[not law.support.step_at(to_exact(point)) for point in x]] if law.support.runs else x
            y = law.density(between, DIGITS)
            panel.plot(between, y, **style)
            # A pole would flatten everything else.
            typical = np.quantile(y[y > 0], 0.9) if y.any() else 0
            tallest = max(tallest, min(y.max(), 4 * typical))
            style.pop("label")
        for run in window.runs(law):
            atoms = window.atoms(run)
            at, y = np.array(atoms, float), law.density(atoms, DIGITS) / (float(run.step) if per_step else 1)
            if run.count > MOST_STEMS:
                panel.plot(at, y, **style)
            else:
                panel.vlines(at, 0, y, color=style["color"], linewidth=0.8, alpha=0.5)
                panel.plot(at, y, "o", fillstyle=fill, markersize=4 if fill == "full" else 7, **style)
            tallest = max(tallest, y.max())
            style.pop("label", None)
    panel.set_ylim(0, 1.35 * tallest or None)


def _draw_event(panel: Axes, pair: Pair, first: Distribution, window: Window) -> list[float]:
    """Shade {q > p}, and return the crossings that are in view."""
    if pair.same or not pair.shared_cells:
        panel.set_title("The two laws are equal" if pair.same else "The two laws share no mass: tv = 1")
        return []
    region = Event(pair).region(DEFAULT_DIGITS)
    bands = [*region.intervals, *((run.low - run.step / 2, run.high + run.step / 2) for run in region.runs)]
    for low, high in bands:
        if low < window.high and high > window.low:
            ends = float(max(low, window.low)), float(min(high, window.high))
            panel.axvspan(*ends, color=ORANGE, alpha=0.16, linewidth=0)
    ends_found = (end for interval in region.intervals for end in interval if isinstance(end, Value))
    crossings = [float(end) for end in ends_found if window.low < end < window.high]
    if crossings:
        panel.plot(crossings, first.density(crossings, DIGITS), "o", color=INK)
    panel.set_title(f"On the shaded event q exceeds p, by tv = {settled_distance(pair, 'tv', DIGITS)} in all")
    return crossings
