"""Quantiles: the least x at which the CDF reaches a level."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from steinreg.arithmetic.numeric import Floats, Numeric
from steinreg.core.errors import ComputationError, Unresolved
from steinreg.core.expression import Exact, is_infinite
from steinreg.core.family import Number
from steinreg.core.support import Span, ratio
from steinreg.laws.finite_law import FiniteLaw
from steinreg.laws.law import Law, cell_for
from steinreg.numerics.accuracy import FLOATS, Computation, OwnDigits, sign_of, working
from steinreg.numerics.chart import Chart
from steinreg.numerics.points import EVERYWHERE, Integrand, Points
from steinreg.numerics.roots import Bracket, polish

_MOST_DOUBLINGS = 40_000
_FAR_BITS = np.float64(1e100).view(np.int64)


def quantile(law: Law, level: Exact, own_digits: OwnDigits) -> Exact | Computation:
    """For a level in [0, 1]: the quantile itself if it is an edge or an atom, else a computation of it."""
    support = law.support
    if level in (0, 1):
        return support.high if level else support.low
    if isinstance(law, FiniteLaw):
        return law.atoms.quantile(level)
    upper = bool(2 * level > 1)

    def surplus(points: Points) -> Number:
        return _surplus(law, points, points.m.number(1 - level if upper else level), upper)

    def side(x: Exact, *, before: bool = False) -> int:
        return sign_of(lambda m: surplus(Points.at(x, m, before=before)), own_digits)

    knots = [-math.inf, *support.knots, math.inf]
    index = bisect_left(knots, True, 1, len(knots) - 1, key=lambda x: side(x) >= 0)
    low, high = knots[index - 1 : index + 1]
    for run in support.runs:
        if (inner := run.clipped(low, high)) is not None and not run.is_atom:
            first = _first_reaching(inner, law.centre, lambda x: side(x) >= 0)
            short = min(first, inner.high + run.step) - run.step
            low, high = short if short >= inner.low else low, min(high, first)
    if not is_infinite(high) and (not support.covers(Span(low, high)) or side(high, before=True) <= 0):
        return high
    charts = cell_for(Span(low, high), [law]).charts
    for chart in charts[:-1]:
        if (found := side(chart.ends[1])) >= 0:
            return (lambda m: _root(surplus, chart, m)) if found else chart.ends[1]  # noqa: B023
    last = charts[-1]
    return last.anchor if last.whole_line and not side(last.anchor) else lambda m: _root(surplus, last, m)


def _surplus(law: Law, points: Points, share: Number, upper: bool) -> Number:
    """Rises through 0 where the tail holds this share. It is relative, so that far tails stay in scale."""
    tail = law.tail(points, upper)
    return (share - tail if upper else tail - share) / (tail + share)


def quantiles_in_floats(law: Law, levels: Floats, digits: int) -> Floats:
    """By bisection on all the levels at once; NaN where floats cannot show the CDF passing the level."""
    support, result = law.support, np.full(levels.shape, math.nan)
    if support.runs and not support.on_whole_numbers:
        return result
    for upper, chosen in ((False, (levels > 0) & (levels <= 0.5)), (True, (levels > 0.5) & (levels < 1))):
        if chosen.any():
            share = FLOATS.array(levels[chosen])
            with working(), suppress(Unresolved):
                result[chosen] = _bisected(law, 1 - share if upper else share, upper, digits)
    return result


def _bisected(law: Law, share: Number, upper: bool, digits: int) -> Floats:
    def surplus(x: Floats) -> Number:
        return _surplus(law, Points(FLOATS, 0, FLOATS.array(x), EVERYWHERE), share, upper)

    # Halving the range of a float's bits finds its exponent first, and then its digits.
    bits = np.zeros(share.value.shape, np.int64)
    outwards = np.where(surplus(bits.view(float) - 1e-300).value >= 0, -1, 1)
    for bit in range(62, 7, -1):
        trial = bits | 1 << bit
        x = np.minimum(trial, _FAR_BITS).view(float)
        bits = np.where((outwards * surplus(outwards * x).value < 0) & (trial < _FAR_BITS), trial, bits)
    x = outwards * bits.view(float)
    x, margin = (np.rint(x) + 0.0, 0.5) if law.support.runs else (x, 0.9 * 10.0**-digits * abs(x))
    passes = (FLOATS.sign(surplus(x - margin)) < 0) & (FLOATS.sign(surplus(x + margin)) > 0)
    return np.where(passes, x, math.nan)


def _first_reaching(run: Span, near: Exact, reaches: Callable[[Exact], bool]) -> Exact:
    """The first point of the run at which the level is reached; ∞ if there is none."""
    if not is_infinite(run.high) and not reaches(run.high):
        return math.inf
    start = min(max(run.floor(near), run.low), run.high)
    started_above = reaches(start)
    below = above = start
    for doubling in range(_MOST_DOUBLINGS):
        if started_above:
            above, below = below, max(start - run.step * 2**doubling, run.low - run.step)
            if below < run.low or not reaches(below):
                break
        else:
            below, above = above, min(start + run.step * 2**doubling, run.high)
            if reaches(above):
                break
    else:
        raise ComputationError("The quantile lies beyond the range of numbers.")
    while above - below > run.step:
        middle = below + run.step * (math.floor(ratio(above - below, run.step)) // 2)
        below, above = (below, middle) if reaches(middle) else (middle, above)
    return above


def _root(surplus: Integrand, chart: Chart, m: Numeric) -> Number:
    """The one root in a chart of a function that rises with x."""
    y = chart.grid(0.5, 690 if m.vectorised else 2.0 ** min(m.bits // 4, 60))
    rising = chart.unit > 0

    def value_at(index: int) -> Number:
        return surplus(chart.points(m.number(float(y[index])), m))

    index = bisect_left(range(len(y)), True, key=lambda i: bool((m.floats(value_at(i), 900) > 0) == rising))
    known = [i for i in range(max(index - 2, 0), min(index + 2, len(y))) if m.sign(value_at(i))]
    ends = [
        max((i for i in known if i < index), default=-1),
        min((i for i in known if i >= index), default=-1),
    ]
    if min(ends) < 0 or m.sign(value_at(ends[0])) == m.sign(value_at(ends[1])):
        raise Unresolved("the quantile lies beyond reach")
    low, high = (float(y[i]) for i in ends)
    log2_slope = float(m.log2(value_at(ends[1]) - value_at(ends[0])) - np.log2(high - low))
    bracket = Bracket(low, high, rising, (low + high) / 2, log2_slope, 0.0)
    root, log2_error = polish(surplus, chart, bracket, m, m.bits - 4 * (not m.vectorised))
    return chart.points(m.widen(m.number(root), log2_error), m).x
