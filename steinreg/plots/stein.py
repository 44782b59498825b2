"""The score and the Stein kernel, whose differences between two laws the bounds are made of."""

from __future__ import annotations

import numpy as np

from steinreg.calculus import stein
from steinreg.core.errors import shorten
from steinreg.core.registry import Registry
from steinreg.plots.figure import BLUE, RED, Axes, Destination, Plot, figure
from steinreg.plots.window import DIGITS, MOST_STEMS, Window


def plot_stein(
    p: object,
    q: object = None,
    path: Destination = None,
    *,
    setting: str | None = None,
    registry: Registry | None = None,
) -> Plot:
    """The score and the Stein kernel of one law or two. A law with no mean has no kernel."""
    views = [stein(spec, setting, registry=registry) for spec in ([p] if q is None else [p, q])]
    window = Window([view.target for view in views])
    with figure(path, columns=2, panel=(4.2, 3.6)) as (plot, [scores, kernels]):
        for view, colour in zip(views, (BLUE, RED), strict=False):
            law = view.target
            at = [atom for run in window.runs(law) for atom in window.atoms(run)]
            line = "o" if 0 < len(at) <= MOST_STEMS else "-"
            at = at or [x for x in window.grid() if law.support.low < x < law.support.high]
            x, has_mean = np.array(at, float), law.law.has_moment(1)
            label = f"{shorten(law, 44)}, {view.setting.name}" + ": no mean, so no kernel" * (not has_mean)
            scores.plot(x, view.score(at, DIGITS), line, color=colour, label=label)
            if has_mean:
                kernels.plot(x, view.kernel(at, DIGITS), line, color=colour)
        for panel, title in ((scores, "score ρ"), (kernels, "Stein kernel τ")):
            panel.set(title=title, xlabel="x", xlim=window.limits)
            _leave_out_poles(panel)
        plot.legend(loc="outside lower center")
    return plot


def _leave_out_poles(panel: Axes) -> None:
    if not panel.lines:
        return
    y = np.concatenate([line.get_ydata() for line in panel.lines])
    first, third = np.quantile(y[np.isfinite(y)], [0.15, 0.85])
    if reach := 2 * (third - first):
        low, high = panel.get_ylim()
        panel.set_ylim(max(low, first - reach), min(high, third + reach))
