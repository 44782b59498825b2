"""The Wasserstein distance ∫|F − G|, from the antiderivative of F − G at the points where it changes sign."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

from steinreg.arithmetic.numeric import Numeric, some
from steinreg.core.errors import ComputationError, Unresolved
from steinreg.core.expression import Exact, is_infinite, log_magnitude
from steinreg.core.family import Number
from steinreg.core.support import ordered
from steinreg.distances.extremes import section_crossings
from steinreg.distances.pair import Pair
from steinreg.distances.sections import Section, Shape, sections
from steinreg.distances.staircase import straddled_area
from steinreg.numerics.accuracy import zero_test_bits
from steinreg.numerics.crossings import lattice_crossings
from steinreg.numerics.integrate import integrate
from steinreg.numerics.points import Integrand, Points

_STRIDE = 8


def wasserstein(pair: Pair, m: Numeric) -> Number:
    means = pair.p.has_moment(1), pair.q.has_moment(1)
    if means[0] != means[1]:
        return math.inf
    if not means[0] and m.vectorised:
        raise Unresolved("floats cannot tell whether two heavy tails cancel")
    area = _area_by_antiderivative if means[0] else _area_by_quadrature
    return sum((area(pair, section, m) for section in sections(pair, m)), m.number(0))


def _antiderivative(pair: Pair, place: Points | Exact, m: Numeric) -> Number:
    """∫(F − G) from −∞ to the place."""
    if isinstance(place, float):
        return pair.q.mean(m) - pair.p.mean(m) if place > 0 else m.number(0)
    points = place if isinstance(place, Points) else Points.at(place, m)
    upper = bool(pair.is_right(points))
    difference = pair.p.excess(points, upper) - pair.q.excess(points, upper)
    return difference + _antiderivative(pair, math.inf, m) if upper else difference


def _variation(pair: Pair, places: Sequence[Points | Exact], m: Numeric) -> Number:
    values = [_antiderivative(pair, place, m) for place in places]
    return sum((abs(after - before) for before, after in pairwise(values)), m.number(0))


def _area_by_antiderivative(pair: Pair, section: Section, m: Numeric) -> Number:
    supports = pair.p.support, pair.q.support
    if not section.varying or any(s.high <= section.low or section.high <= s.low for s in supports):
        return _variation(pair, [section.low, section.high], m)
    if section.shape is Shape.SMOOTH:
        roots, doubt = section_crossings(pair.gap_switch(), section, m)
        return m.widen(_variation(pair, [section.low, *roots, section.high], m), doubt + 1)
    step = section.cell.span.step
    if (most := _log2_outer_area(pair, section, m)) < log_magnitude(step) / math.log(2) - m.bits - 8:
        return m.widen(m.number(0), most)
    ends, doubt = lattice_crossings(pair.gap_switch(), section.cell, m)
    if section.shape is Shape.STEPS:
        area = _variation(pair, [section.low, *(end + step for end in ends), section.high], m)
    else:
        more, missed = lattice_crossings(pair.gap_switch(step), section.cell, m)
        cuts = [section.low, *(end + step for end in ordered(ends + more)), section.high]
        area = sum((_staircase_area(pair, section, a, b, m) for a, b in pairwise(cuts)), m.number(0))
        doubt = max(doubt, missed)
    return m.widen(area, doubt + 1 + log_magnitude(step) / math.log(2))


def _log2_outer_area(pair: Pair, section: Section, m: Numeric) -> float:
    """A bound on the area of a section that lies in a tail, which may be beyond the reach of tables."""
    upper = bool(section.low > pair.p.centre)
    if not (upper or section.high < pair.p.centre):
        return math.inf
    inner = Points.at(section.low if upper else section.high, m)
    return float(m.log2_bound(pair.p.excess(inner, upper) + pair.q.excess(inner, upper))) + 1


def _staircase_area(pair: Pair, section: Section, low: Exact, high: Exact, m: Numeric) -> Number:
    """Over [low, high), where F − G keeps one sign at the atoms and one just short of them."""
    step = section.cell.span.step
    run = section.cell.part(low, high - step)
    assert run is not None
    sample = Points.at(min(max(run.span.floor(pair.p.centre), run.span.low), run.span.high), m, step=step)
    if m.sign(pair.gap(sample)) * m.sign(pair.gap(sample.shifted(step).just_before())) > 0:
        return _variation(pair, [low, high], m)
    return straddled_area(pair, section.varying[-1], run, m)


def _area_by_quadrature(pair: Pair, section: Section, m: Numeric) -> Number:
    """Without means there is no antiderivative, yet two heavy tails may still cancel."""

    def over(gap: Integrand) -> Number:
        return integrate(gap, [section.cell], m, kinks=[pair.gap_switch().signed])

    try:
        area = over(lambda points: m.abs(pair.gap(points))) * m.number(section.cell.span.step or 1)
    except Unresolved:
        if section.shape is not Shape.SMOOTH or m.bits < zero_test_bits(pair.own_digits):
            raise
        return over(_continued_gap(pair, section, m))
    if section.shape is Shape.STAIRCASE:
        # The sum at the atoms has shown that it is finite, but not what it is.
        if is_infinite(section.low) or is_infinite(section.high):
            raise ComputationError(
                "A lattice and a density, both without a mean, have tails that nearly cancel."
            )
        return straddled_area(pair, section.varying[-1], section.cell, m)
    return area


def _continued_gap(pair: Pair, section: Section, m: Numeric) -> Integrand:
    """|F − G|, continued as a power law from where cancellation has taken half the digits."""
    start = m.bits // 2
    sides = [side for side, end in ((-1, section.low), (1, section.high)) if is_infinite(end)]
    tails = {side: _power_law(pair, side * 2**start, m) for side in sides}

    def gap(points: Points) -> Number:
        far = m.log2(points.x) > start
        values = (
            m.placed(points.full(0), ~far, m.abs(pair.gap(points[~far]))) if some(~far) else points.full(0)
        )
        for side, (height, exponent) in tails.items():
            if some(here := far & (m.sign(points.x) == side)):
                values = m.placed(
                    values, here, m.power(points.x[here] / (side * 2**start), exponent) * height
                )
        return values

    return gap


def _power_law(pair: Pair, x: int, m: Numeric) -> tuple[Number, Number]:
    """|F − G| at x, and its exponent there, which is as uncertain as it is still changing."""
    gaps = [pair.gap(Points.at(place, m)) for place in (x >> _STRIDE, x, x << _STRIDE)]
    inner, outer = (m.log(far / near) / (_STRIDE * m.log(2)) for near, far in pairwise(gaps))
    exponent = m.widen(outer, m.log2_bound((outer - inner) / m.minimum(m.abs(outer + 1), 1)) + 8)
    if m.sign(exponent + 1) >= 0:
        raise Unresolved("a tail does not fall off within reach")
    return m.abs(gaps[1]), exponent
