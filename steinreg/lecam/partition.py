"""The line cut into the pieces on which q exceeds p, and those on which it does not.

Total variation is stationary at a crossing and blind to a tie. The mass on one side of a crossing is neither,
so here every root is taken to full precision and every tie is decided.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import attrs
import numpy as np

from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.core.errors import Unresolved
from steinreg.core.expression import Exact, is_infinite, log_magnitude, own_digits
from steinreg.core.family import Number
from steinreg.core.support import Span, ordered
from steinreg.distances.pair import Pair
from steinreg.laws.law import once_per_arithmetic
from steinreg.lecam.components import without_common_part
from steinreg.numerics.accuracy import FLOATS, sign_of
from steinreg.numerics.chart import Cell, Chart
from steinreg.numerics.crossings import lattice_crossings
from steinreg.numerics.points import Points
from steinreg.numerics.roots import Bracket, Switch, polish, scout

_SHORT_RUN = 64
_LADDER = 16
_WIDENINGS = (1, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096)


@attrs.frozen
class Crossing:
    """A root of p − q: the point that stands for it, and its place with the error."""

    point: Points
    exact: Exact
    x: Number


@attrs.frozen
class Piece:
    """A part of a cell on which q − p keeps one sign. An end that is no crossing is exact."""

    span: Span
    sign: int
    start: Crossing | None = None
    stop: Crossing | None = None


class _OnCell(Pair):
    """A pair that looks at one cell only."""

    def __init__(self, pair: Pair, cell: Cell) -> None:
        super().__init__(pair.p, pair.q)
        self.cells = [cell]


class Partition:
    def __init__(self, pair: Pair) -> None:
        self.pair, self.difference = pair, without_common_part(pair)
        # A piece put on the wrong side takes only the smaller density with it, however small that is.
        self._switch = Switch(self.log_ratio, self._log2_smaller, stationary=False)

    def log_ratio(self, points: Points) -> Number:
        """A number with the sign of q − p."""
        return -self.difference.log_ratio(points)

    def _log2_smaller(self, points: Points) -> Plain:
        first, second = (points.m.floats(law.log_density(points)) for law in (self.pair.p, self.pair.q))
        return np.minimum(first, second) / math.log(2)

    @cached_property
    def constant_signs(self) -> dict[Cell, int]:
        """The cells on which a law is absent, or the two are equal throughout."""
        signs = {}
        for cell in self.pair.cells:
            has_p, has_q = (law.support.covers(cell.span) for law in (self.difference.p, self.difference.q))
            if not (has_p and has_q) or (len(self.pair.cells) > 1 and _OnCell(self.difference, cell).same):
                signs[cell] = has_q - has_p
        return signs

    def sign_at(self, x: Exact, step: Exact) -> int:
        """The sign of q − p at one point, where both have mass (if there is a `step`) or a density."""

        def relative_gap(m: Numeric) -> Number:
            point = Points.at(x, m, step=step)
            logs = [law.log_density(point) for law in (self.difference.p, self.difference.q)]
            if not m.vectorised and any(m.log2(log) == math.inf for log in logs):
                first, second = (m.floats(log) for log in logs)
                return m.number(int(second > first) - int(second < first))
            return logs[1] - logs[0]

        return sign_of(relative_gap, lambda: max(self.pair.own_digits(), own_digits(x)))

    @once_per_arithmetic
    def pieces(self, m: Numeric) -> tuple[list[Piece], float]:
        """Every piece, cell by cell, and log₂ of the mass that may be on the wrong side."""
        pieces: list[Piece] = []
        doubts = [-math.inf]
        for cell in self.pair.cells:
            if cell in self.constant_signs:
                pieces.append(Piece(cell.span, self.constant_signs[cell]))
            else:
                found, doubt = (self._of_run if cell.span.step else self._of_interval)(cell, m)
                pieces, doubts = pieces + joined(found), [*doubts, doubt]
        return pieces, float(np.logaddexp2.reduce(doubts))

    def _of_interval(self, cell: Cell, m: Numeric) -> tuple[list[Piece], float]:
        pieces, doubt = [], -math.inf
        for chart in cell.charts:
            found = scout(self._switch, chart, m, m.goal + 2)
            # Floats take an overflow far out in a tail for a change of sign.
            brackets = [
                b for b in found.brackets if m.vectorised or self._change(chart, b.low, b.high, m) <= 0
            ]
            located = [self._crossing(chart, bracket, m) for bracket in brackets]
            doubt = max(doubt, found.doubt, *(stake for _, stake in located))
            sign = (-1 if brackets[0].rising else 1) if located else self._sign_along(chart, m)
            roots = [crossing for crossing, _ in located]
            if chart.unit < 0:
                roots, sign = roots[::-1], sign * (-1) ** len(roots)
            ends = [chart.ends[0], *(root.exact for root in roots), chart.ends[1]]
            for (low, high), (start, stop) in zip(
                pairwise(ends), pairwise([None, *roots, None]), strict=True
            ):
                pieces.append(Piece(Span(low, high), sign, start, stop))
                sign = -sign
        return pieces, doubt + 2

    def _sign_along(self, chart: Chart, m: Numeric) -> int:
        """The sign on a chart with no crossing that matters, taken where the weight is."""
        y = chart.grid(0.25)
        for arithmetic in dict.fromkeys([FLOATS, m]):
            try:
                points = chart.points(arithmetic.array(y), arithmetic)
                signs = arithmetic.sign_or_overflow(points.full(self.log_ratio(points)))
            except Unresolved:
                continue
            weight = np.nan_to_num(self._log2_smaller(points) + chart.log2_jacobian(y), nan=-math.inf)
            if len(known := np.flatnonzero(signs)):
                return int(signs[known[np.argmax(weight[known])]])
        raise Unresolved("the two densities could not be told apart")

    def _change(self, chart: Chart, low: Number, high: Number, m: Numeric) -> int:
        """−1 if the sign surely differs at two places on a chart, 1 if it is surely the same, else 0."""
        first, second = (m.sign(self.log_ratio(chart.points(m.sharp(m.number(y)), m))) for y in (low, high))
        return int(first * second)

    def _crossing(self, chart: Chart, bracket: Bracket, m: Numeric) -> tuple[Crossing, float]:
        """A root, and log₂ of the mass within its error."""
        root, log2_error = polish(self.log_ratio, chart, bracket, m, m.bits - 4 * (not m.vectorised))
        y = m.sharp(m.number(root))
        log2_error = math.ceil(max(log2_error, float(m.log2(y)) + 1 - m.bits, -m.bits))
        # The error from the slope is too small at a multiple root, so see that the signs on both sides stand.
        for widening in _WIDENINGS:
            if (log2_reach := log2_error + widening) > -4:
                break
            reach = m.number(Fraction(2) ** log2_reach)
            if self._change(chart, y - reach, y + reach, m) < 0:
                point = chart.points(y, m)
                weight = self._log2_smaller(point) + chart.log2_jacobian(np.array(float(root)))
                exact = chart.anchor + m.fraction(point.offset)
                return Crossing(point, exact, chart.points(m.widen(y, log2_reach), m).x), weight + log2_reach
        raise Unresolved("a crossing of the densities could not be located")

    def _of_run(self, cell: Cell, m: Numeric) -> tuple[list[Piece], float]:
        span = cell.span
        if span.count <= _SHORT_RUN:
            return list(self._point_by_point(span)), -math.inf
        found, doubt = lattice_crossings(self._switch, cell, m)
        # A crossing may be some points off, so signs are taken at growing distances on both sides of it.
        humps = [*self.pair.p.landmarks, *self.pair.q.landmarks]
        cuts = {span.floor(self.pair.p.centre), *found}
        for end in found:
            log_reach = max(max(h.log_distance(end), h.log_width) for h in humps)
            rungs = range(max(math.ceil((log_reach - log_magnitude(span.step)) / math.log(_LADDER)), 0) + 1)
            cuts.update(end + side * span.step * _LADDER**rung for rung in rungs for side in (-1, 1))
        runs = (
            span.clipped(low + span.step, high)
            for low, high in pairwise([-math.inf, *ordered(cuts), math.inf])
        )
        return [piece for run in filter(None, runs) for piece in self._confirmed(run)], doubt

    def _confirmed(self, run: Span) -> Iterator[Piece]:
        """A run that is thought to have one sign, split wherever its ends say otherwise."""
        if run.count <= _SHORT_RUN:
            yield from self._point_by_point(run)
            return
        signs = {self.sign_at(end, run.step) for end in (run.low, run.high) if not is_infinite(end)}
        if signs == {0}:
            raise Unresolved("the two masses could not be told apart along a run of points")
        if len(signs) == 1:
            yield Piece(run, signs.pop())
            return
        cut = run.low + run.step * (int(run.count) // 2)
        yield from self._confirmed(attrs.evolve(run, high=cut))
        yield from self._confirmed(attrs.evolve(run, low=cut + run.step))

    def _point_by_point(self, run: Span) -> Iterator[Piece]:
        try:
            points = Points.along(run, FLOATS)
            signs = FLOATS.sign(points.full(self.log_ratio(points))).tolist()
        except Unresolved:
            signs = [0] * int(run.count)
        for index, sign in enumerate(signs):
            x = run.low + run.step * index
            yield Piece(Span(x, x, run.step, run.origin), sign or self.sign_at(x, run.step))


def joined(pieces: list[Piece]) -> list[Piece]:
    """The same pieces, with neighbours of one sign made one."""
    merged: list[Piece] = []
    for piece in pieces:
        last, span = merged[-1] if merged else None, piece.span
        touches = last and last.span.step == span.step and last.span.high + span.step == span.low
        if last and touches and last.sign == piece.sign:
            merged[-1] = Piece(attrs.evolve(last.span, high=span.high), last.sign, last.start, piece.stop)
        else:
            merged.append(piece)
    return merged
