"""The integral of a function over cells: against length on intervals, and as a sum on lattices."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from steinreg.arithmetic.numeric import Numeric, some
from steinreg.core.errors import ComputationError
from steinreg.core.expression import Exact, is_infinite, log_magnitude
from steinreg.core.family import Number
from steinreg.core.support import ordered
from steinreg.numerics.chart import Cell, Chart
from steinreg.numerics.lattice import (
    excess_of_sum,
    head_length,
    listed_sum,
    listing_limit,
    narrow_humps,
    weighty_run,
)
from steinreg.numerics.panels import Panel, Place, panels_between, refine
from steinreg.numerics.points import Integrand, Points
from steinreg.numerics.roots import brackets_between, polish
from steinreg.numerics.rules import clenshaw_curtis
from steinreg.numerics.survey import survey


def integrate(
    f: Integrand,
    cells: Sequence[Cell],
    m: Numeric,
    *,
    kinks: Sequence[Integrand] = (),
    depth: int | None = None,
    dominated: bool = False,
) -> Number:
    """∫ f over the cells, to `depth` bits of ∫|f| (by default the arithmetic's goal). May raise `Divergent`.

    `kinks` are functions that change sign where f has a kink. `dominated` promises that |f| is at most a
    few times a density.
    """
    depth = m.goal + 2 if depth is None else depth
    charts = [chart for cell in cells if not cell.span.step for chart in cell.charts]
    total = _over_charts(f, charts, m, kinks, depth, dominated) if charts else m.number(0)
    # Short runs first: their size lets the long ones stop sooner.
    for cell in sorted((cell for cell in cells if cell.span.step), key=lambda cell: cell.span.count):
        least = float(m.log2(total)) if m.sign(total) else -math.inf
        total = total + _over_run(f, cell, m, kinks, depth, dominated, least)
    return total


def weighted(log_weight: Number, value: Number, m: Numeric) -> Number:
    """exp(log_weight) × value, which is 0 where the weight has underflowed beyond any value's reach."""
    product = m.exp(log_weight) * value
    vanishes = m.floats(log_weight) < -1e200
    if not some(vanishes):
        return product
    return m.where(
        vanishes & (m.sign_or_overflow(log_weight) < 0) & (m.log2_bound(product) == math.inf), 0, product
    )


def _over_charts(
    f: Integrand,
    charts: Sequence[Chart],
    m: Numeric,
    kinks: Sequence[Integrand],
    depth: int,
    dominated: bool,
    least: float = -math.inf,
) -> Number:
    found, left_out = survey(f, charts, m, depth, dominated=dominated, least=least)
    pending: dict[Chart, list[Panel]] = {}
    for chart, y, active in found:
        if some(active):
            first, last = np.flatnonzero(active)[[0, -1]]
            pending[chart] = panels_between(y, active, _cuts(kinks, chart, m, y[first], y[last + 1]))
    batches = refine(f, pending, clenshaw_curtis(depth, m), lambda _, size: max(size, least) - depth - 1)
    if not batches:
        return m.widen(m.number(0), left_out)
    truncation = np.logaddexp2.reduce(
        np.concatenate([batch.truncation for batch in batches]), initial=left_out
    )
    return m.widen(m.sum(m.concatenate([batch.integrals for batch in batches])), truncation)


def _cuts(kinks: Sequence[Integrand], chart: Chart, m: Numeric, low: float, high: float) -> list[Place]:
    return [cut for kink in kinks for cut in _sign_changes(kink, chart, m, low, high)]


def _sign_changes(kink: Integrand, chart: Chart, m: Numeric, low: float, high: float) -> list[Place]:
    """Kept with the chart, so that integrals with a kink in common have panels in common."""
    seen_low, seen_high, roots = chart.roots.get((kink, m), (math.inf, -math.inf, {}))
    if low < seen_low or seen_high < high:
        for bracket in brackets_between(kink, chart, m, low, high):
            if bracket.low not in roots:
                roots[bracket.low] = polish(kink, chart, bracket, m, m.depth_bits)[0]
        chart.roots[kink, m] = low, high, roots
    return list(roots.values())


def _over_run(
    f: Integrand,
    cell: Cell,
    m: Numeric,
    kinks: Sequence[Integrand],
    depth: int,
    dominated: bool,
    least: float,
) -> Number:
    if cell.span.count <= (2000 if m.vectorised else 128):
        return listed_sum(f, cell.span, m)
    span, left_out = weighty_run(f, cell, m, depth, dominated=dominated, least=least)
    if span is None:
        return m.widen(m.number(0), left_out)
    # An end at which the terms have died away needs no head, so the integral pays off sooner.
    faded = [end for end in (span.low, span.high) if end not in (cell.span.low, cell.span.high)]
    if span.count <= listing_limit(cell, m) // (6 if cell.smooth and len(faded) == 2 else 1):
        return m.widen(listed_sum(f, span, m), left_out)
    if not cell.smooth:
        raise ComputationError("The sum has too many terms, and the mass is known only at whole numbers.")
    whole = Cell(span, cell.landmarks)
    ends = [span.low - span.step, *_rough_points(whole, kinks, m), span.high]
    parts = filter(None, (whole.part(low + span.step, high) for low, high in pairwise(ends)))
    least = max(least, left_out + depth)
    total = sum((_smooth_sum(f, part, faded, m, depth, dominated, least) for part in parts), m.number(0))
    return m.widen(total, left_out + 1)


def _rough_points(cell: Cell, kinks: Sequence[Integrand], m: Numeric) -> list[Exact]:
    """The lattice points at which a long run must be cut for each part to be smooth."""
    span = cell.span
    places = narrow_humps(cell)
    for chart in cell.charts:
        first_step = -80.0 if chart.whole_line else log_magnitude(span.step) - log_magnitude(chart.unit)
        for y in _cuts(kinks, chart, m, min(first_step, -1), 80.0):
            places.append(chart.anchor + m.fraction(chart.points(m.number(y), m).offset))
    return ordered(span.floor(place) for place in places if span.low <= place < span.high)


def _smooth_sum(
    f: Integrand, cell: Cell, faded: Sequence[Exact], m: Numeric, depth: int, dominated: bool, least: float
) -> Number:
    """The heads term by term, and between them an integral with Gregory's corrections."""
    span = cell.span
    low_head, high_head = (not is_infinite(end) and end not in faded for end in (span.low, span.high))
    if span.count <= head_length(m) * (1 + low_head + high_head):
        return listed_sum(f, span, m)
    margin = head_length(m) * span.step
    start, stop = span.low + margin * low_head, span.high - margin * high_head
    charts = [
        chart.between_points() for chart in Cell(span.clipped(start, stop) or span, cell.landmarks).charts
    ]
    total = _over_charts(f, charts, m, (), depth, dominated, least) / m.number(span.step)
    if low_head:
        total = total + listed_sum(f, span.clipped(span.low, start - span.step), m)
        total = total + excess_of_sum(f, Points.at(start, m, step=span.step))
    if high_head:
        total = total + listed_sum(f, span.clipped(stop, span.high), m)
        total = total - excess_of_sum(f, Points.at(stop, m, step=span.step))
    return total
