"""The errors of a test against the sample size."""

from __future__ import annotations

import numpy as np

from steinreg.core.errors import InputError, shorten
from steinreg.lecam import LeCamTest
from steinreg.lecam.hoeffding import checked_level
from steinreg.plots.figure import BLUE, GREEN, GREY, INK, RED, Destination, Plot, figure

_SIZES_SHOWN = 240
_TOO_FINE_TO_SEE = 10**6
"""From this size on the zigzag does not show, and each error is slow to find."""


def plot_errors(
    test: LeCamTest, path: Destination = None, *, level: object = 0.05, type_ii: object = None
) -> Plot:
    """The exact worst-case errors and their bounds, up to a little past the size that Hoeffding's asks for."""
    if not isinstance(test, LeCamTest):
        raise InputError(f"Expected the result of lecam_test, not {shorten(repr(test))}.")
    levels = dict.fromkeys(checked_level(given) for given in (level, type_ii) if given is not None)
    rates, enough = [float(rate) for rate in levels], test.sample_size(level, type_ii)
    last = test.hoeffding_sample_size(min(levels)) * 6 // 5
    count = _SIZES_SHOWN if last < _TOO_FINE_TO_SEE else _SIZES_SHOWN // 8
    sizes = sorted({1 + last * i // (count - 1) for i in range(count)})
    rough = test.with_digits(3)
    first, second = np.array([rough.errors(n) for n in sizes], float).T
    with figure(path, panel=(7.0, 4.0)) as (plot, [panel]):
        for errors, colour, label in (
            (first, BLUE, "type I"),
            (second, RED, "type II, at the worst of the ball"),
        ):
            panel.plot(
                sizes, errors, color=colour, linewidth=1, label=label if errors.any() else f"{label}: 0"
            )
        for bound, colour, label in (
            (rough.error_bound, INK, "Hoeffding's bound on both"),
            (rough.simple.error_bound, GREEN, "bound for the simple test"),
        ):
            panel.plot(sizes, [float(bound(n)) for n in sizes], "--", color=colour, label=label)
        panel.hlines(rates, 0, last, color=GREY, linewidth=1)
        wanted = " and ".join(f"{rate:g}" for rate in rates)
        panel.axvline(enough, color=GREY, linestyle=":", label=f"within {wanted} from n = {enough:,}")
        panel.set(
            yscale="log",
            ylim=(max(min(rates) ** 2.5 / 2, 1e-300), 1.1),
            xlim=(0, last),
            xlabel="n",
            ylabel="error",
        )
        panel.set_title(f"{shorten(test.null, 40)} against a ball around {shorten(test.alternative, 40)}")
        plot.legend(loc="outside lower center", ncols=3)
    return plot
