"""Total variation and the Kolmogorov distance, from F − G at the points where it turns."""

from __future__ import annotations

import math
from collections.abc import Callable

import attrs
import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.expression import Exact, is_infinite
from steinreg.core.family import Number
from steinreg.distances.pair import Pair, tail_scale
from steinreg.distances.sections import Section, Shape, sections
from steinreg.numerics.chart import Cell
from steinreg.numerics.crossings import crossings, lattice_crossings
from steinreg.numerics.integrate import integrate
from steinreg.numerics.lattice import run_holding
from steinreg.numerics.points import Points
from steinreg.numerics.roots import Switch
from steinreg.numerics.survey import probe_points


def total_variation(pair: Pair, m: Numeric) -> Number:
    if not (pair.continuous or pair.lattice):
        return _by_quadrature(pair, m) if pair.shared_cells else 1
    if not pair.shared_cells and not any(len(section.varying) == 2 for section in sections(pair, m)):
        return 1
    gaps, doubt = _gaps_at_turns(pair, m)
    total = sum(
        (abs(after - before) for before, after in zip([0, *gaps], [*gaps, 0], strict=True)), m.number(0)
    )
    return m.widen(total / 2, doubt + 1)


def kolmogorov(pair: Pair, m: Numeric) -> Number:
    p, q = pair.p.support, pair.q.support
    if p.high < q.low or q.high < p.low or (pair.continuous and (p.high == q.low or q.high == p.low)):
        return 1
    gaps, doubt = _gaps_at_turns(pair, m)
    largest = m.number(0)
    for gap in gaps:
        largest = m.maximum(largest, abs(gap))
        doubt = max(doubt, float(np.nan_to_num(m.log2_error(gap), nan=math.inf, neginf=-math.inf)))
    return m.widen(largest, doubt + 1)


def _by_quadrature(pair: Pair, m: Numeric) -> Number:
    """For laws with both atoms and a density, where one CDF cannot tell the two kinds of mass apart."""

    def difference(points: Points) -> Number:
        return points.m.abs(pair.p.density(points) - pair.q.density(points))

    return integrate(difference, pair.cells, m, kinks=[pair.log_ratio], dominated=True) / 2


def _gaps_at_turns(pair: Pair, m: Numeric) -> tuple[list[Number], float]:
    """F − G, in order, at points between which it is monotone; and log₂ of what a missed turn could add."""
    if pair.quick_turns and pair.quick_turns[1] < 2.0 ** -(m.goal + 8):
        places, share = pair.quick_turns
        gaps = [pair.gap(Points.at(place, m, step=1)) for place in places]
        if gaps:
            return gaps, max(map(m.log2_bound, gaps)) + math.log2(4 * len(gaps) * share + 1e-300)
    found = sections(pair, m)
    turns: list[Points] = []
    doubt = -math.inf
    knots = [section.low for section in found] + [max(pair.p.support.high, pair.q.support.high)]
    for knot, section in zip(knots, [*found, None], strict=True):
        if not is_infinite(knot):
            turns += [Points.at(knot, m, before=True)] * (not pair.continuous) + [Points.at(knot, m)]
        if section is not None and len(section.varying) == 2:
            inner, missed = _TURNS_INSIDE[section.shape](pair, section, m)
            turns, doubt = turns + inner, max(doubt, missed)
    return [pair.gap(turn) for turn in turns], doubt


def _smooth_turns(pair: Pair, section: Section, m: Numeric) -> tuple[list[Points], float]:
    return section_crossings(pair.density_switch, section, m)


def section_crossings(switch: Switch, section: Section, m: Numeric) -> tuple[list[Points], float]:
    """The sign changes in a smooth section and the joints between its charts, from left to right."""
    points: list[Points] = []
    doubt = -math.inf
    for chart in section.cell.charts:
        roots, missed = crossings(switch, chart, m)
        points += [Points.at(chart.ends[0], m)] * (chart.ends[0] != section.low) + roots
        doubt = max(doubt, missed)
    return points, doubt


def _step_turns(pair: Pair, section: Section, m: Numeric) -> tuple[list[Points], float]:
    step = section.cell.span.step
    inner = section.cell.part(section.low + step, section.high)
    ends, doubt = lattice_crossings(pair.density_switch, inner, m) if inner else ([], -math.inf)
    return [Points.at(end, m, step=step) for end in ends], doubt


def _staircase_turns(pair: Pair, section: Section, m: Numeric) -> tuple[list[Points], float]:
    """F − G zigzags. Its values at the atoms form one smooth sequence, and those just short of them another."""
    step = section.cell.span.step
    places: list[Exact] = [end for end in (section.low + step, section.high - step) if not is_infinite(end)]
    doubt = -math.inf
    inner = section.cell.part(section.low + step, section.high - 2 * step)
    if inner := inner and _where_gap_can_peak(pair, inner, m):
        for before in (False, True):
            ends, missed = lattice_crossings(_rise_switch(pair, step, before), inner, m)
            edges = [end for end in (inner.span.low, inner.span.high) if not is_infinite(end)]
            places += [end + step for end in ends] + edges
            doubt = max(doubt, missed)
    return [Points.at(x, m, step=step, before=before) for x in places for before in (True, False)], doubt


def _where_gap_can_peak(pair: Pair, cell: Cell, m: Numeric) -> Cell | None:
    """The run without its far tails, which are smaller than a gap that has already been seen."""
    if cell.span.count < 64:
        return cell
    looks = []
    seen = -math.inf
    for chart in cell.charts:
        y = chart.grid(0.5, 60)
        points = probe_points(chart, m.array(y), m)
        gaps = pair.gap(points)
        seen = max(seen, float(np.max(m.log2(gaps), initial=-math.inf, where=m.sign(gaps) != 0)))
        looks.append((chart, y, np.maximum(*map(m.log2_bound, pair.nearer_tails(points)))))
    marked = []
    for chart, y, tails in looks:
        heavy = np.append(tails >= seen - 2, False)
        # Past the last probe nothing is known, so a tail that is still heavy there stays in.
        marked.append((chart, np.append(y, math.inf if chart.top else 0), heavy[:-1] | heavy[1:]))
    span = run_holding(marked, cell)
    return None if span is None else cell.part(span.low, span.high)


def _rise_switch(pair: Pair, step: Exact, before: bool) -> Switch:
    """The sign of the change in F − G from one atom to the next."""
    switch = pair.gap_switch()

    def rise(points: Points) -> Number:
        here, following = (p.just_before() if before else p for p in (points, points.shifted(step)))
        return (pair.gap(following) - pair.gap(here)) / tail_scale(*pair.nearer_tails(points))

    return attrs.evolve(switch, signed=rise)


_TURNS_INSIDE: dict[Shape, Callable[[Pair, Section, Numeric], tuple[list[Points], float]]] = {
    Shape.SMOOTH: _smooth_turns,
    Shape.STEPS: _step_turns,
    Shape.STAIRCASE: _staircase_turns,
}
