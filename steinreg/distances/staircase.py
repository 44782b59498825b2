"""∫|F − G| over steps of a lattice law's CDF that a continuous CDF passes through."""

from __future__ import annotations

import math

import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import ComputationError
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.distances.pair import Pair
from steinreg.laws.law import Law
from steinreg.numerics.chart import Cell
from steinreg.numerics.integrate import integrate
from steinreg.numerics.points import Points


def straddled_area(pair: Pair, dense: Law, run: Cell, m: Numeric) -> Number:
    """The area over the steps that start at the points of the run. `dense` is the law with the density."""
    if not dense.has_moment(1):
        raise ComputationError("A lattice law against a density without a mean is out of reach here.")
    step, middle = run.span.step, run.span.floor(pair.p.centre)
    total = m.number(0)
    for upper, part in enumerate((run.part(-math.inf, middle), run.part(middle + step, math.inf))):
        if part is not None:

            def area(starts: Points, upper: bool = bool(upper)) -> Number:
                gap = pair.gap(starts) if dense is pair.p else -pair.gap(starts)
                return area_of_steps(dense, starts, starts.full(step), gap, upper)

            total = total + integrate(area, [part], m, dominated=True)
    return total


def area_of_steps(dense: Law, starts: Points, widths: Number, lead: Number, upper: bool) -> Number:
    """∫|G − level| over each step, where G starts `lead` above the step's level.

    `upper` says which tail to work with.
    """
    m, hull = starts.m, starts.hull
    open_hull = Span(hull.low, hull.high + hull.step if hull.step else math.inf)
    closed_hull = Span(hull.low, open_hull.high, hull.step, hull.origin)

    def rise(points: Points) -> Number:
        tail = dense.tail(points, upper)
        return -tail if upper else tail

    def integral_to(points: Points, length: Number) -> Number:
        return dense.excess(points, upper) - dense.excess(starts, upper) - level * length

    level = rise(starts) - lead
    ends = Points(m, starts.anchor, starts.offset + widths, closed_hull)
    final = rise(ends) - level
    whole = integral_to(ends, widths)
    # Far out, where tails come from a table, only this bound is left of the area.
    at_most = m.widen(starts.full(0), m.log2_bound((m.abs(lead) + m.abs(final)) * widths))
    crossed = (m.floats(lead, 900) < 0) & (m.floats(final, 900) > 0)
    if not np.any(crossed):
        return m.better(m.abs(whole), at_most)

    low, high = starts.full(0), widths
    length = m.sharp(m.where(crossed, widths * lead / (lead - final), widths / 2))
    span_of_gap = m.log2(final - lead)
    for _ in range(m.bits + 60):
        inner = Points(m, starts.anchor, starts.offset + length, open_hull)
        residual = rise(inner) - level
        short = m.floats(residual, 900) < 0
        low, high = m.where(short, length, low), m.where(short, high, length)
        newton = residual / dense.density(inner)
        # The area is stationary at the root, so the residual times the distance to the root bounds its error.
        close = m.log2_bound(residual) < span_of_gap - 12
        distance = np.where(close, np.fmin(m.log2_bound(newton) + 1, m.log2(high - low)), m.log2(high - low))
        error = m.log2_bound(residual) + distance + 1
        wanted = np.fmax(span_of_gap + m.log2(widths) - m.goal - 6, m.log2_error(whole))
        if not np.any(crossed & (error > wanted) & (m.sign(residual) != 0)):
            break
        following = m.sharp(length - newton)
        inside = (m.floats(following - low, 900) >= 0) & (m.floats(high - following, 900) >= 0)
        length = m.where(
            inside & (m.log2(newton) < m.log2(high - low) - 1), following, m.sharp((low + high) / 2)
        )
    area = m.where(crossed, m.widen(whole - 2 * integral_to(inner, length), error), m.abs(whole))
    return m.better(area, at_most)
