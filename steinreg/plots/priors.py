"""Priors beside their posteriors, and a posterior's concentration against the sample size."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np

from steinreg.bayes import Concentration, Posterior, PriorImpact
from steinreg.core.errors import InputError, shorten
from steinreg.core.exact import to_exact
from steinreg.numerics.accuracy import FLOATS, working
from steinreg.numerics.points import EVERYWHERE, Points
from steinreg.plots.figure import BLUE, COLOURS, GREEN, GREY, INK, RED, Axes, Destination, Plot, figure
from steinreg.render.impact import percentage

_POINTS = 500
_TAIL = 0.002


def plot_impact(impact: PriorImpact | Sequence[PriorImpact], path: Destination = None) -> Plot:
    """The priors and the posteriors; and below them the gaps between the CDFs, whose areas are the impacts."""
    impacts = list(impact) if isinstance(impact, list | tuple) else [impact]
    if not impacts or not all(isinstance(each, PriorImpact) for each in impacts):
        raise InputError(f"Expected the result of prior_impact, not {shorten(repr(impact))}.")
    results: list[Any] = impacts
    baseline = results[0].baseline
    x = _grid([baseline, *(each.posterior for each in results)])
    with figure(path, rows=2, panel=(7.0, 2.9)) as (plot, [densities, gaps]):
        label = f"{shorten(baseline.prior_name, 40)} (baseline)"
        height = _draw_posterior(densities, baseline, x, color=INK, label=label, linewidth=2.6, alpha=0.55)
        for each, colour in zip(results, cycle(COLOURS), strict=False):
            _draw_posterior(densities, each.posterior, x, color=colour, label=shorten(each.prior, 40))
            densities.plot(x, _prior_shape(each.posterior, x) * height / 2, ":", color=colour, linewidth=1.2)
            gap = _cdf_gap(each, x)
            share = "" if each.share is None else f", {percentage(each.share)} of the sd"
            size = "unknown" if each.distance is None else f"{each.distance:.3g}"
            step: Any = "post" if each.posterior.support.runs else None
            gaps.fill_between(
                x, gap, color=colour, alpha=0.3, step=step, label=f"{each.metric} {size}{share}"
            )
        densities.plot([], [], ":", color=GREY, label="priors, not to scale")
        densities.set(ylabel="posterior", ylim=(0, None), xlim=(x[0], x[-1]))
        densities.set_title(shorten(baseline.likelihood, 90))
        gaps.set(xlabel=baseline.parameter, ylabel="baseline's CDF − prior's CDF", xlim=(x[0], x[-1]))
        densities.legend()
        gaps.legend()
    return plot


def _grid(posteriors: Sequence[Posterior]) -> Any:
    """Points across each posterior's own bulk, so that a narrow one beside a wide one is drawn too."""
    quartiles = [
        [float(each.quantile(level, 6)) for level in (_TAIL, 0.25, 0.75, 1 - _TAIL)] for each in posteriors
    ]
    ranges = [
        (max(a, b - 6 * (c - b)), min(d, c + 6 * (c - b))) if c > b else (a, d) for a, b, c, d in quartiles
    ]
    low, high = min(a for a, _ in ranges), max(b for _, b in ranges)
    margin = (high - low) / 10 or 1
    return np.unique([np.linspace(a, b, _POINTS) for a, b in [(low - margin, high + margin), *ranges]])


def _draw_posterior(panel: Axes, posterior: Posterior, x: Any, **style: Any) -> float:
    """Gives the height of the drawing."""
    support, top = posterior.support, 0.0
    if support.intervals:
        heights = _in_floats(posterior.law.density, x)
        panel.plot(x, heights, **style)
        top, style = float(np.quantile(heights, 0.99)), {**style, "label": None}
    for run in filter(None, (run.clipped(to_exact(x[0]), to_exact(x[-1])) for run in support.runs)):
        atoms = [run.low + k * run.step for k in range(0, int(run.count), int(run.count) // _POINTS + 1)]
        masses = [float(posterior.density(atom, 4)) for atom in atoms]
        panel.plot([float(atom) for atom in atoms], masses, "o", **style)
        top, style = max(top, *masses), {**style, "label": None}
    return top


def _in_floats(f: Any, x: Any) -> Any:
    with working():
        points = Points(FLOATS, 0, FLOATS.array(x), EVERYWHERE)
        return np.nan_to_num(FLOATS.floats(points.full(f(points))), posinf=0)


def _cdf_gap(impact: PriorImpact, x: Any) -> Any:
    first, second = impact.baseline.law, impact.posterior.law
    return _in_floats(lambda points: first.tail(points, False) - second.tail(points, False), x)


def _prior_shape(posterior: Posterior, x: Any) -> Any:
    """The prior over the posterior's support, scaled to a height of about 1: it may have no total mass."""
    heights = np.full(len(x), np.nan)
    for span in posterior.support.intervals:
        if np.any(inside := (float(span.low) < x) & (x < float(span.high))):
            logs = _in_floats(lambda p: posterior.prior.log(Points(FLOATS, 0, p.offset, span)), x[inside])  # noqa: B023
            heights[inside] = logs
    if np.isnan(heights).all():
        return heights
    return np.where(
        (lift := heights - np.nanquantile(heights, 0.97)) < 0.7, np.exp(np.minimum(lift, 1)), np.nan
    )


def plot_concentration(result: Concentration, path: Destination = None) -> Plot:
    """Against n: the mass of the ball, the smallest-ball estimate and its radius, and the prior's impact."""
    if not isinstance(result, Concentration):
        raise InputError(f"Expected the result of concentration, not {shorten(repr(result))}.")
    steps = [step.as_dict() for step in result.steps]
    n, mass, centre, radius, impact = (
        np.array([step[key] or "nan" for step in steps], float)
        for key in ("n", "mass", "center", "radius", "impact")
    )
    with figure(path, columns=3, panel=(3.6, 3.3)) as (plot, [masses, estimates, impacts]):
        masses.plot(n, mass, "o-", color=BLUE, clip_on=False)
        masses.set(ylim=(0, 1))
        masses.set_title(f"mass within {shorten(result.radius, 12)} of {shorten(result.center, 12)}")
        estimates.plot(n, centre, "o-", color=GREEN)
        estimates.axhline(float(to_exact(result.center)), color=GREY, linestyle=":")
        if result.metric == "parameter":
            estimates.fill_between(n, centre - radius, centre + radius, color=GREEN, alpha=0.2)
        estimates.set_title("smallest ball with half the mass")
        impacts.plot(n, impact, "o-", color=RED)
        impacts.set_yscale("log" if np.any((impact > 0) & (impact < np.inf)) else "linear")
        impacts.set_title(f"impact against {shorten(result.baseline, 24)}")
        for panel in (masses, estimates, impacts):
            panel.set(xscale="log", xlabel="n", xlim=(n[0] / 1.3, n[-1] * 1.3))
            panel.tick_params(axis="x", which="minor", labelbottom=False)
        plot.suptitle(f"{shorten(result.model)}, prior {shorten(result.prior)}, balls in {result.metric}")
    return plot
