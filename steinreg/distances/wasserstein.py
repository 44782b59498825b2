"""The Wasserstein distance ∫|F − G|, from the antiderivative of F − G at the points where it changes sign."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import ComputationError, Unresolved
from steinreg.core.expression import Exact, is_infinite, log_magnitude
from steinreg.core.family import Number
from steinreg.core.support import Span, ordered
from steinreg.distances.extremes import section_crossings
from steinreg.distances.pair import Pair
from steinreg.distances.sections import Section, Shape, sections
from steinreg.distances.staircase import straddled_area
from steinreg.numerics.accuracy import zero_test_bits
from steinreg.numerics.chart import Cell
from steinreg.numerics.crossings import lattice_crossings
from steinreg.numerics.integrate import integrate
from steinreg.numerics.points import Points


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

    def over(cell: Cell) -> Number:
        kink = pair.gap_switch().signed
        return integrate(lambda points: points.m.abs(pair.gap(points)), [cell], m, kinks=[kink])

    try:
        area = over(section.cell) * m.number(section.cell.span.step or 1)
    except Unresolved:
        if section.shape is not Shape.SMOOTH or m.bits < zero_test_bits(pair.own_digits):
            raise
        # Cancellation hides the tails before they have died away, so they are cut and continued as power laws.
        ends = [_power_law_end(pair, end, m) for end in (section.low, section.high)]
        return over(Cell(Span(ends[0][0], ends[1][0]), section.cell.landmarks)) + ends[0][1] + ends[1][1]
    if section.shape is Shape.STAIRCASE:
        # The sum at the atoms has shown that it is finite, but not what it is.
        if is_infinite(section.low) or is_infinite(section.high):
            raise ComputationError(
                "A lattice and a density, both without a mean, have tails that nearly cancel."
            )
        return straddled_area(pair, section.varying[-1], section.cell, m)
    return area


def _power_law_end(pair: Pair, end: Exact, m: Numeric) -> tuple[Exact, Number]:
    """A finite point in place of an infinite end, and the area beyond it."""
    if not is_infinite(end):
        return end, 0
    stride = m.bits // 8
    places = [(1 if end > 0 else -1) * 2 ** (k * stride) for k in (3, 4, 5)]
    gaps = [pair.gap(Points.at(x, m)) for x in places]
    rough, fine = (m.log(near / far) / (stride * m.log(2)) - 1 for near, far in pairwise(gaps))
    if m.sign(rough) <= 0 or m.sign(fine) <= 0:
        raise Unresolved("a tail does not fall off within reach")
    beyond = m.abs(gaps[1] * m.number(places[1])) / fine
    return places[1], m.widen(
        beyond, m.log2_bound(beyond * (rough - fine) / m.square(m.minimum(fine, 1))) + 8
    )
