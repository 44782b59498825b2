"""A sweep: the distance and its bounds along the main parameter."""

from __future__ import annotations

from steinreg.core.errors import ComputationError, InputError, shorten
from steinreg.plots.figure import COLOURS, GREY, INK, Axes, Destination, Plot, figure
from steinreg.sweeps import Sweep
from steinreg.sweeps.trend import Trend

_MOST_MARKERS = 40


def plot_sweep(sweep: Sweep, path: Destination = None) -> Plot:
    """One panel for each metric. The axes are logarithmic, unless the parameter's range is too short for that."""
    if not isinstance(sweep, Sweep):
        raise InputError(f"Expected the result of sweep, not {shorten(repr(sweep))}.")
    trends = [trend for trend in sweep.trends if len(trend.points()[0])]
    metrics = [metric for metric in sweep.metrics if any(trend.metric == metric for trend in trends)]
    if not metrics:
        raise ComputationError("The sweep has no positive, finite value to plot.")
    with figure(path, rows=len(metrics), panel=(8.0, 3.8)) as (plot, panels):
        for metric, panel in zip(metrics, panels, strict=True):
            own = [trend for trend in trends if trend.metric == metric]
            (_draw_groups if len(sweep.axes) > 1 else _draw_methods)(panel, own)
            low, high = panel.dataLim.intervalx
            panel.set(xscale="log" if 0 < 8 * low < high else "linear", yscale="log")
            panel.set(xlabel=own[0].parameter, ylabel=metric)
            panel.legend(loc="upper left", bbox_to_anchor=(1, 1))
        panels[0].set_title(f"{shorten(sweep.p, 50)} against {shorten(sweep.q, 50)}")
    return plot


def _draw_methods(panel: Axes, trends: list[Trend]) -> None:
    """The distance, the best lower bound, and the upper bounds that end lowest."""
    uppers = [trend for trend in trends if trend.side == "upper"]
    uppers = sorted(uppers, key=lambda trend: trend.points()[1].min())
    for trend, colour in reversed(list(zip(uppers, COLOURS, strict=False))):
        _draw(panel, trend, trend.column, colour, "--")
    for column, colour, line in (("distance", INK, "-"), ("lower", GREY, ":")):
        for trend in (trend for trend in trends if trend.column == column):
            _draw(panel, trend, column, colour, line)


def _draw_groups(panel: Axes, trends: list[Trend]) -> None:
    """The distance and the best upper bound, for an even selection of the other parameters' values."""
    places = list(dict.fromkeys(trend.where for trend in trends))
    colours = dict(zip(places[:: -(-len(places) // len(COLOURS))], COLOURS, strict=False))
    for trend in trends:
        if trend.where in colours and (line := {"distance": "-", "upper": "--"}.get(trend.column)):
            _draw(panel, trend, f"{trend.where}: {trend.column}", colours[trend.where], line)


def _draw(panel: Axes, trend: Trend, label: str, colour: str, line: str) -> None:
    (x, y), rate = trend.points(), trend.rate()
    marker = "o" if len(x) == 1 or (line == "-" and len(x) <= _MOST_MARKERS) else ""
    panel.plot(x, y, line, marker=marker, color=colour, label=f"{label} ≈ {rate}" if rate else label)
