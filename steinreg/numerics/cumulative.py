"""Integrals of one function below and above any number of points, from a table that is built once."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import numpy as np

from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.core.errors import ComputationError
from steinreg.core.expression import is_infinite
from steinreg.core.family import Number
from steinreg.core.support import Span, ordered
from steinreg.numerics.accuracy import FLOATS
from steinreg.numerics.chart import Cell, Chart
from steinreg.numerics.lattice import excess_of_sum, head_length, listing_limit, narrow_humps, weighty_run
from steinreg.numerics.panels import Batch, panels_between, refine
from steinreg.numerics.points import Integrand, Points
from steinreg.numerics.rules import ClenshawCurtis, clenshaw_curtis
from steinreg.numerics.survey import survey


class Cumulative:
    """∫ f over cells, up to or beyond given points. On a lattice the points must be on it.

    Each tail is summed from its own end, so it keeps its relative accuracy far out. Beyond the table a tail is
    0, with an error that says how small it is.
    """

    def __init__(self, f: Integrand, cells: Sequence[Cell], m: Numeric, *, dominated: bool = False) -> None:
        self.m = m
        reach = m.depth_bits + max(m.depth_bits // 3, 40)
        self._tables: list[_Table] = []
        charts = [chart for cell in cells if not cell.span.step for chart in cell.charts]
        if charts:
            self._tables += _chart_tables(f, charts, m, reach, dominated)
        for cell in cells:
            if cell.span.step:
                self._tables += [_RunTable(f, part, m, reach, dominated) for part in _smooth_parts(cell, m)]

    @cached_property
    def total(self) -> Number:
        return sum((table.total for table in self._tables), self.m.number(0))

    def tail(self, points: Points, upper: bool) -> Number:
        """The integral above each point if `upper`, or else up to and including it."""
        return sum((table.tail(points, upper) for table in self._tables), points.full(0))


def _smooth_parts(cell: Cell, m: Numeric) -> list[Cell]:
    """A long run cut at its narrow humps, so that each lies in a head, which is added up term by term."""
    span, margin = cell.span, head_length(m) // 2 * cell.span.step
    if span.count <= listing_limit(cell, m):
        return [cell]
    cuts = ordered(x for x in narrow_humps(cell) if span.low + margin < x < span.high - margin)
    ends = pairwise([span.low - span.step, *cuts, span.high])
    return [part for low, high in ends if (part := cell.part(low + span.step, high))]


class _Table:
    total: Number

    def tail(self, points: Points, upper: bool) -> Number:
        raise NotImplementedError

    def _outside(self, upper: bool) -> tuple[Number, Number]:
        """The tail for points below the table, and for points above it."""
        return (self.total, 0) if upper else (0, self.total)


def _chart_tables(
    f: Integrand, charts: Sequence[Chart], m: Numeric, reach: int, dominated: bool
) -> list[_Table]:
    found, left_out = survey(f, charts, m, reach, dominated=dominated)
    rule = clenshaw_curtis(m.depth_bits, m)
    steepest = 3 if m.bits == FLOATS.bits else m.bits // 12

    def tolerance(batch: Batch, _: float) -> Plain:
        # A tail is only as accurate as the panel's largest value allows, so steep panels are split too.
        sizes = m.log2_bound(batch.values)
        left, right = sizes[:, : rule.order // 2 + 1], sizes[:, rule.order // 2 :]
        middle = sizes[:, rule.order // 3 : -(rule.order // 3)].max(1)
        peak, least_peak = sizes.max(1), np.minimum(np.minimum(left.max(1), right.max(1)), middle)
        edge = np.minimum(sizes[:, : rule.order // 4].max(1), sizes[:, -(rule.order // 4) :].max(1))
        steep = (peak - np.minimum(least_peak, edge) > 2 * steepest) & (peak > left_out + reach - m.bits)
        return np.where(
            steep & (edge > -math.inf), -math.inf, np.maximum(peak - m.depth_bits - 3, left_out - 4)
        )

    batches = refine(f, {chart: panels_between(y, active) for chart, y, active in found}, rule, tolerance)
    return [_ChartTable(chart, [b for b in batches if b.chart is chart], rule, left_out) for chart in charts]


class _ChartTable(_Table):
    def __init__(self, chart: Chart, batches: list[Batch], rule: ClenshawCurtis, left_out: float) -> None:
        self.chart, self.rule, self.left_out = chart, rule, left_out
        m = self.m = rule.m
        rows = sorted(
            ((*panel, b, i) for b in batches for i, panel in enumerate(b.panels)), key=lambda r: r[0]
        )
        self._rows = rows
        self._lows = np.array([float(row[0]) for row in rows])
        self._highs = np.array([float(row[1]) for row in rows])
        self._series: dict[int, Number] = {}
        integrals = m.concatenate([0, *(m.widen(b.integrals[i], b.truncation[i]) for _, _, b, i in rows), 0])
        self._before = m.widen(m.cumsum(integrals), left_out)
        self._after = m.widen(m.cumsum(integrals[::-1])[::-1], left_out)
        self.total = self._before[-1]

    def tail(self, points: Points, upper: bool) -> Number:
        outwards = upper == (self.chart.unit > 0)
        if points.hull.step and not self.chart.hull.step:
            points = points.off_lattice()
        return points.between(
            *self.chart.ends,
            lambda inside: self._inside(inside, outwards),
            *self._outside(upper),
            closed=False,
        )

    def _inside(self, points: Points, outwards: bool) -> Number:
        """The integral over greater y if `outwards`, else over lesser y."""
        m = self.m
        y = m.reshape(self.chart.coordinate(points), (-1,))
        places = m.floats(y)
        passed: Plain = np.searchsorted(self._highs, places)
        result = self._after[passed + 1] if outwards else self._before[passed]
        in_panel = np.append(self._lows, math.nan)[passed] <= places
        if in_panel.any():
            rows = passed[in_panel]
            rest = self._after[rows + 2] if outwards else self._before[rows]
            result = m.placed(result, in_panel, rest + self._within_panels(rows, y[in_panel], outwards))
        return m.reshape(m.where(np.isnan(places), math.nan, result), points.shape)

    def _within_panels(self, rows: Plain, y: Number, outwards: bool) -> Number:
        m, (used, which) = self.m, np.unique(rows, return_inverse=True)
        if new := [row for row in used.tolist() if row not in self._series]:
            series = self.rule.antiderivative(self._values[new])
            self._series.update({row: series[i] for i, row in enumerate(new)})
        series = m.rearrange(lambda *parts: np.stack(parts), *(self._series[row] for row in used.tolist()))
        middles, halves, slopes, truncations = (column[rows] for column in self._measures)
        u = (y - middles) / halves
        basis = m.chebyshev(m.concatenate([u, 1 if outwards else -1]), self.rule.order + 2)
        part = m.transform_each(series, which, basis[:, :-1] - basis[:, -1:])
        return m.widen(-part if outwards else part, np.logaddexp2(truncations, slopes + m.log2_error(u)))

    @cached_property
    def _values(self) -> Number:
        return self.m.rearrange(lambda *parts: np.stack(parts), *(b.values[i] for _, _, b, i in self._rows))

    @cached_property
    def _measures(self) -> tuple[Number, Number, Plain, Plain]:
        """For each panel its middle and half-width, and log₂ of its largest value and of its error."""
        ends = [(Fraction(low), Fraction(high)) for low, high, _, _ in self._rows]
        return (
            self.m.array([(low + high) / 2 for low, high in ends]),
            self.m.array([(high - low) / 2 for low, high in ends]),
            self.m.log2_bound(self._values).max(1),
            np.array([batch.truncation[i] for _, _, batch, i in self._rows]),
        )


class _RunTable(_Table):
    """Sums of the terms one by one where that is affordable; otherwise, and between lattice points, integrals."""

    def __init__(self, f: Integrand, cell: Cell, m: Numeric, reach: int, dominated: bool) -> None:
        self.f, self.cell, self.m, self.reach = f, cell, m, reach
        self.span: Span | None = cell.span
        self.left_out = -math.inf
        if cell.span.count > listing_limit(cell, m) // 8:
            self.span, self.left_out = weighty_run(f, cell, m, reach, dominated=dominated)
        self._count = 0 if self.span is None else self.span.count
        self._affordable = self._count <= (2 if m.vectorised else 6) * listing_limit(cell, m)
        if not (self._affordable or cell.smooth):
            raise ComputationError("The sum has too many terms, and the mass is known only at whole numbers.")

    @cached_property
    def total(self) -> Number:
        return sum((table.total for table in self._tables(whole=True)), self.m.number(0))

    def tail(self, points: Points, upper: bool) -> Number:
        position = points.minus(self.cell.span.origin) / self.m.number(self.cell.span.step)
        whole = not np.any(self.m.sign(position - self.m.floor(position + 0.5)))
        return sum((table.tail(points, upper) for table in self._tables(whole=whole)), points.full(0))

    def _tables(self, *, whole: bool) -> list[_Table]:
        return self._listed if (whole and self._affordable) or self._count < 3 * self._head else self._smooth

    @property
    def _head(self) -> int:
        return head_length(self.m) * 3 // 4

    @cached_property
    def _listed(self) -> list[_Table]:
        return [_ListedTable(self.f, self.span, self.m, self.left_out)]

    @cached_property
    def _smooth(self) -> list[_Table]:
        f, m, span = self.f, self.m, self.span
        assert span is not None
        # The heads are shorter than a sum's, so that a sum's integral never reaches into them.
        # An end at which the terms have died away needs none.
        head, whole = self._head * span.step, self.cell.span
        start, stop = span.low + head * (span.low == whole.low), span.high - head * (span.high == whole.high)
        middle = Cell(span.clipped(start, stop) or span, self.cell.landmarks)
        heads = [span.clipped(span.low, start - span.step), span.clipped(stop, span.high)]
        listed = [_ListedTable(f, head, m, self.left_out) for head in heads if head is not None]
        return [_SmoothTable(f, middle, m, self.reach), *listed]


class _ListedTable(_Table):
    def __init__(self, f: Integrand, span: Span | None, m: Numeric, left_out: float) -> None:
        self.span, self.m, self.left_out = span, m, left_out
        if span is None:
            self.total = m.widen(m.number(0), left_out)
            return
        points = Points.along(span, m)
        terms = points.full(f(points))
        self._before, self._after = m.cumsum(terms), m.cumsum(terms[::-1])[::-1]
        self.total = self._before[-1]

    def tail(self, points: Points, upper: bool) -> Number:
        m, span = self.m, self.span
        if span is None:
            return points.full(self.total)

        def look_up(inside: Points) -> Number:
            position = m.floats(inside.minus(span.low) / m.number(span.step))
            known = (position > -0.5) & (position < span.count - 1)
            index = np.floor(np.where(known, position, 0) + 1e-6).astype(int)
            return m.where(known, self._after[index + 1] if upper else self._before[index], math.nan)

        found = points.between(span.low, span.high - span.step, look_up, *self._outside(upper), closed=True)
        return m.widen(found, self.left_out)


class _SmoothTable(_Table):
    """The points of a long run from its first up to, but not including, its last."""

    def __init__(self, f: Integrand, cell: Cell, m: Numeric, reach: int) -> None:
        self.f, self.span, self.m = f, cell.span, m
        self._integrals = _chart_tables(f, [chart.between_points() for chart in cell.charts], m, reach, False)
        self._excess_low, self._excess_high = (
            m.number(0) if is_infinite(end) else excess_of_sum(f, Points.at(end, m, step=cell.span.step))
            for end in (cell.span.low, cell.span.high)
        )
        integral = sum((table.total for table in self._integrals), m.number(0)) / m.number(self.span.step)
        self.total = integral + self._excess_low - self._excess_high

    def tail(self, points: Points, upper: bool) -> Number:
        def from_next(following: Points) -> Number:
            parts = (table.tail(following, upper) for table in self._integrals)
            integral = sum(parts, following.full(0)) / self.m.number(self.span.step)
            excess = excess_of_sum(self.f, following)
            return integral + excess - self._excess_high if upper else integral - excess + self._excess_low

        span = self.span
        return points.shifted(span.step).between(
            span.low, span.high, from_next, *self._outside(upper), closed=False
        )
