"""The score transform of Y for a target with score ρ, whose density is u(x) = −E[ρ(Y); Y > x] if it exists."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from steinreg.arithmetic.numeric import Numeric
from steinreg.calculus.evaluation import value_at
from steinreg.calculus.function import settled
from steinreg.calculus.inverse import Inverse
from steinreg.calculus.leaves import Computed, Restricted, outline_of
from steinreg.calculus.outline import outline
from steinreg.calculus.partition import cut, expectation, partition, sign_changes
from steinreg.calculus.terms import ONE, Term, X
from steinreg.core.errors import InputError, shorten
from steinreg.core.expression import Exact
from steinreg.core.family import Family, Number
from steinreg.core.support import Span
from steinreg.laws.biased_law import BiasedLaw, PartialMean
from steinreg.laws.in_setting import InSetting
from steinreg.laws.law import Law, once_per_arithmetic
from steinreg.numerics.accuracy import escalate
from steinreg.numerics.chart import Cell
from steinreg.numerics.points import Points, once_per_points


class ScoreTransformLaw(BiasedLaw):
    def __init__(self, family: Family, base: Law, target: Law) -> None:
        super().__init__(family, base, target.support.knots)
        self.target = target
        self._score = Restricted(target, Computed(target, target.log_slope, outline_of(target)).term).term
        if reason := next(self._obstacles(), None):
            raise InputError(
                f"{shorten(base.family)} has no score transform for {shorten(target.family)}: {reason}."
            )
        self._inverse = (
            None
            if base.support.runs or base.support.has_gaps
            else Inverse(InSetting.fitted(base, None), self._score, ONE, ONE)
        )

    def _obstacles(self) -> Iterator[str]:
        if self.target.support.runs:
            yield "the target must have a density"
        parts = (part.span for cell in self.base.cells for part in cut(cell, self.target.support.knots))
        spans = (Span(span.low, span.high) for span in parts)
        if not all(map(self.target.support.covers, spans)):
            yield "it has mass outside the target's support"
        for name, term, needed in (("E ρ(Y)", self._score, 0), ("E[Y·ρ(Y)]", X * self._score, -1)):
            try:
                if self._expect(term, needed):
                    yield f"{name} is {self._expect(term, 0)}, not {needed}"
            except InputError:
                yield f"{name} is not finite"
        if (place := escalate(self._negative_place, self.own_digits, floats=False)) is not None:
            yield f"its density would be negative at {float(place):.6g}"

    def _expect(self, term: Term, less: int) -> object:
        return settled(lambda m: expectation(self.base, term, m) - less, term, self.base, 6)

    def _base_cells(self, m: Numeric) -> list[Cell]:
        return partition(self.base.cells, outline(self._score), self.base.density, m)

    def _negative_place(self, m: Numeric) -> Exact | None:
        """Since u′ = ρ·q, u is least where the score changes sign."""
        cells = self._base_cells(m)
        hulls = (Cell(Span(c.span.low, c.span.high), c.landmarks) for c in cells if not c.span.is_atom)
        roots = [x for cell in hulls for x in sign_changes([self._score], cell, self.target.density, m)]
        places = (x for x in (*self.support.breaks, *roots) if self.support.low < x < self.support.high)
        return next((x for x in (self.support.low, *places) if self._is_negative(x, m)), None)

    def _is_negative(self, x: Exact, m: Numeric) -> bool:
        return type(x) is not float and m.sign(self._height(Points.at(x, m))) < 0

    def weight(self, points: Points) -> Number:
        return -value_at(self._score, points)

    @once_per_arithmetic
    def _table(self, m: Numeric) -> PartialMean:
        return PartialMean(self.base, partial(value_at, self._score), self._base_cells(m), m)

    def _height(self, points: Points) -> Number:
        table = self._table(points.m)
        return points.m.better(table.beyond(points, False), -table.beyond(points, True))

    @once_per_points
    def _log_height(self, points: Points) -> Number:
        m = points.m
        if self._inverse is None:
            return m.log(self._height(points))
        # Through u/q = T⁻¹ρ, which keeps its digits where u has outrun any table.
        return self.base.log_density(points) + m.log(self._inverse.at(points))
