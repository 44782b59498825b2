"""The places in a cell where a function changes sign, on an interval or on a lattice."""

from __future__ import annotations

import math
from bisect import bisect_left

import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import Unresolved
from steinreg.core.expression import Exact
from steinreg.core.support import Span, ordered
from steinreg.numerics.accuracy import FLOATS, ladder_up_to
from steinreg.numerics.chart import Cell, Chart
from steinreg.numerics.lattice import listing_limit, weighty_run
from steinreg.numerics.points import Points
from steinreg.numerics.roots import Switch, polish, scout


def crossings(switch: Switch, chart: Chart, m: Numeric) -> tuple[list[Points], float]:
    """The sign changes along a chart, from left to right, and log₂ of what their errors put at stake.

    What rides on a crossing is stationary there, so half the digits are enough for the root.
    """
    found = scout(switch, chart, m, m.goal + 2)
    roots, doubt = [], found.doubt
    for bracket in found.brackets:
        stake = bracket.log2_weight + bracket.log2_slope + 2 * math.log2(bracket.high - bracket.low)
        bits = (m.goal + 4 + (stake - found.scale if stake < found.scale else 0)) / 2
        y, log2_error = polish(switch.signed, chart, bracket, m, math.ceil(max(bits, 2)))
        roots.append(chart.points(m.sharp(m.number(y)), m))
        doubt = max(doubt, bracket.log2_weight + min(bracket.log2_slope + log2_error, 0) + log2_error)
    return (roots if chart.unit > 0 else roots[::-1]), doubt


def lattice_crossings(switch: Switch, cell: Cell, m: Numeric) -> tuple[list[Exact], float]:
    """The last point of each run of one sign, and log₂ of what may have been missed."""
    for arithmetic in ladder_up_to(m):
        try:
            # One depth for every ordinary precision, so that a second attempt finds the listing done.
            key = (switch, FLOATS if arithmetic.bits == FLOATS.bits else arithmetic, max(m.bits, 128) + 8)
            if key not in cell.listings:
                cell.listings[key] = _by_listing(cell, *key)
            found = cell.listings[key]
        except Unresolved:
            continue
        if found is not None and (arithmetic is m or found[1] < found[2] - m.goal - 2):
            return found[0], found[1]
    if not cell.smooth:
        raise Unresolved("the lattice is too long to go through point by point")
    return _by_scouting(switch, cell, m)


def _by_listing(
    cell: Cell, switch: Switch, m: Numeric, depth: int
) -> tuple[list[Exact], float, float] | None:
    """The same from every point that carries weight, with the scale of the stakes; None if they are too many."""
    span: Span | None = cell.span
    doubt, limit = -math.inf, listing_limit(cell, m) // (1 if not cell.smooth else 4 if m.vectorised else 2)
    if cell.span.count > min(limit, 300):

        def weight(points: Points) -> object:
            log = np.maximum(switch.log2_weight(points) * math.log(2), -1e300)
            return points.m.exp(points.m.array(log))

        span, doubt = weighty_run(weight, cell, m, depth, dominated=True)
    if span is None:
        return [], doubt, math.inf
    if span.count > limit:
        return None
    points = Points.along(span, m)
    values = points.full(switch.signed(points))
    sign = m.sign_or_overflow(values)
    stake = np.nan_to_num(switch.log2_weight(points), nan=math.inf, neginf=-math.inf)
    if switch.stationary:
        stake = stake + np.minimum(m.log2_bound(values), 0)
    # One doubtful point needs no sign, since it can be a run of its own. Several in a row do.
    unsure = sign == 0
    if (in_a_row := unsure[:-1] & unsure[1:]).any():
        doubt = max(doubt, float(np.logaddexp2.reduce(np.maximum(stake[:-1], stake[1:])[in_a_row])))
    ends = np.flatnonzero(sign[:-1] != sign[1:]).tolist()
    return (
        [span.low + span.step * i for i in ends],
        doubt,
        float(np.max(stake, initial=-math.inf, where=~unsure)),
    )


def _by_scouting(switch: Switch, cell: Cell, m: Numeric) -> tuple[list[Exact], float]:
    """Take the formulas between the lattice points too, and find their roots as on an interval."""
    span, doubt = cell.span, -math.inf
    ends: list[Exact] = []
    for chart in cell.charts:
        roots, missed = crossings(switch, chart, m)
        doubt = max(doubt, missed + 1)
        ends += [span.floor(end) for end in chart.ends]
        for root in roots:
            ends += _run_ends_near(switch, span, span.floor(root.anchor + m.fraction(root.offset)), m)
    return ordered(end for end in ends if span.low <= end < span.high), doubt


def _run_ends_near(switch: Switch, span: Span, near: Exact, m: Numeric) -> list[Exact]:
    """The lattice's own sign change next to a root, which a tail from a table of steps may have misplaced."""

    def sign_at(steps: int) -> int:
        place = min(max(near + steps * span.step, span.low), span.high)
        return int(m.sign_or_overflow(m.number(switch.signed(Points.at(place, m, step=span.step)))))

    if own := sign_at(0):
        for far in (side * 4**k for k in range(6) for side in (1, -1)):
            if sign_at(far) != own:
                path = range(0, far, 1 if far > 0 else -1)
                beyond = bisect_left(path, True, 1, key=lambda steps: sign_at(steps) != own)
                last = near + (beyond - 1 if far > 0 else -beyond) * span.step
                return [last - span.step, last, last + span.step]
    return [near - span.step, near]
