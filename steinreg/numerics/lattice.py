"""What sums over a lattice need: the run that matters, and Gregory's bridge from a sum to an integral."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from steinreg.arithmetic.numeric import Floats, Numeric, Plain
from steinreg.core.expression import Exact, log_magnitude
from steinreg.core.family import Number
from steinreg.core.limits import MAX_ROWS
from steinreg.core.support import Span
from steinreg.numerics.accuracy import precise
from steinreg.numerics.chart import Cell, Chart
from steinreg.numerics.points import Integrand, Points
from steinreg.numerics.rules import gregory
from steinreg.numerics.survey import Survey, survey

_FARTHEST_LISTED = 80.0
_NARROW_STEPS = 8
_TIGHTEN_FROM = 400
_BLOCK = 1 << 16

Marked = tuple[Chart, Floats, Plain]
"""Probes along a chart, and which gaps between them matter."""


def listing_limit(cell: Cell, m: Numeric) -> int:
    """The most terms that are worth taking one by one."""
    if not cell.smooth:
        return MAX_ROWS if m.vectorised else 200_000
    return 20_000 if m.vectorised else 24 * m.bits


def gregory_order(m: Numeric) -> int:
    return 8 if m.vectorised else m.bits // 6


def head_length(m: Numeric) -> int:
    """How far from an end, where the terms may behave like a power, their differences become small."""
    return 400 if m.vectorised else 12 * gregory_order(m)


def narrow_humps(cell: Cell) -> list[Exact]:
    """The lattice points at humps so few steps wide that their sums are not integrals."""
    narrow = math.log(_NARROW_STEPS) + log_magnitude(cell.span.step)
    return [cell.span.floor(mark.rounded()) for mark in cell.landmarks if mark.log_width < narrow]


def weighty_run(
    f: Integrand, cell: Cell, m: Numeric, depth: int, *, dominated: bool, least: float = -math.inf
) -> tuple[Span | None, float]:
    """The part of a run outside which the terms are negligible, and log₂ of their sum."""
    found, left_out = survey(f, cell.charts, m, depth, dominated=dominated, least=least)
    span = run_holding(found, cell)
    if span is not None and _TIGHTEN_FROM < span.count < math.inf:
        span = run_holding([_tightened(f, *entry, m, left_out - 1) for entry in found], cell)
    return span, left_out


def _tightened(f: Integrand, chart: Chart, y: Floats, marked: Plain, m: Numeric, floor: float) -> Marked:
    """Far probes are many times apart, so the last gap that matters is probed again."""
    last = int(np.flatnonzero(marked)[-1]) if marked.any() else 0
    if not (chart.top and marked.any() and y[last + 1] - y[last] > 0.5):
        return chart, y, marked
    closer = Survey.take(f, chart, m, np.linspace(y[last], y[last + 1], 9))
    alive = np.flatnonzero(~(closer.bound + closer.log2_widths < floor))
    end = closer.y[min(alive[-1] + 1, 8) if len(alive) else 1]
    return chart, np.append(y[: last + 1], end), marked[: last + 1]


def run_holding(found: Iterable[Marked], cell: Cell) -> Span | None:
    """The shortest part of a run that holds the marked gaps between each chart's values of y."""
    places: list[Exact] = []
    for chart, y, marked in found:
        if marked.any():
            first, last = np.flatnonzero(marked)[[0, -1]]
            near = chart.anchor if first == 0 and not chart.whole_line else _place(chart, y[first])
            places += [near, _place(chart, y[last + 1])]
    step = cell.span.step
    return cell.span.clipped(min(places) - step, max(places) + step) if places else None


def _place(chart: Chart, y: float) -> Exact:
    if y > _FARTHEST_LISTED or (chart.whole_line and y < -_FARTHEST_LISTED):
        return math.inf if (y > 0) == (chart.unit > 0) else -math.inf
    fine = precise(64)
    return chart.anchor + fine.fraction(chart.points(fine.number(float(y)), fine).offset)


def listed_sum(f: Integrand, span: Span | None, m: Numeric) -> Number:
    """The sum over every point of a finite run, in blocks of bounded memory."""
    total = m.number(0)
    while span is not None:
        last = span.low + span.step * (_BLOCK - 1)
        points = Points.along(span.clipped(span.low, last) or span, m)
        total, span = total + m.sum(points.full(f(points))), span.clipped(last + span.step, span.high)
    return total


def excess_of_sum(f: Integrand, start: Points) -> Number:
    """By how much the sum of a smooth f from each start onwards exceeds its integral, in steps."""
    m, hull = start.m, start.hull
    order = gregory_order(m)
    weights, last = gregory(order, m)
    ahead = m.array(np.arange(order + 1.0)) * m.number(hull.step)
    offsets = m.reshape(m.reshape(start.offset, (-1, 1)) + ahead, (-1,))
    points = Points(
        m, start.anchor, offsets, Span(hull.low, hull.high + order * hull.step, hull.step, hull.origin)
    )
    values = m.reshape(points.full(f(points)), (-1, order + 1))
    return m.reshape(m.widen(m.sum(values * weights), m.log2(m.sum(values * last)) + 1), start.shape)
