"""The law of shift + scale·X, evaluated by carrying the points back to X."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from steinreg.arithmetic.base import Arithmetic
from steinreg.arithmetic.numeric import Numeric
from steinreg.core.expression import Exact, Expression, is_infinite, log_magnitude, rational
from steinreg.core.family import Family, Formula, Number
from steinreg.core.reshape import moved_support
from steinreg.core.setting import Setting
from steinreg.core.support import Span, plain, ratio
from steinreg.laws.atoms import Scattered
from steinreg.laws.finite_law import FiniteLaw
from steinreg.laws.law import Law, once_per_arithmetic
from steinreg.laws.point_law import PointLaw
from steinreg.numerics.chart import Landmark
from steinreg.numerics.points import Points, once_per_points


def affine_law(family: Family, base: Law, shift: Exact, scale: Exact) -> Law:
    if isinstance(base, AffineLaw):
        return affine_law(family, base.base, shift + scale * base.shift, scale * base.scale)
    if scale == 0 or base.support.low == base.support.high:
        point = shift + scale * base.support.low if scale != 0 else shift
        return PointLaw(family, base.registry, moved_support(base.support, point, 0))
    irrational = isinstance(shift, Expression) or isinstance(scale, Expression)
    if isinstance(base, FiniteLaw) and isinstance(base.support, Scattered) and not irrational:
        return FiniteLaw(family, base.registry, base.atoms.moved(shift, scale))
    return AffineLaw(family, base, shift, scale)


def moved_law(law: Law, shift: Exact, scale: Exact) -> Law:
    """The law of shift + scale·X; where that undoes an earlier move, the very law that was moved."""
    moved = affine_law(law.registry.family("affine")(law.family, shift, scale), law, shift, scale)  # type: ignore[call-arg]
    return moved.base if isinstance(moved, AffineLaw) and moved.shift == 0 and moved.scale == 1 else moved


class AffineLaw(Law):
    def __init__(self, family: Family, base: Law, shift: Exact, scale: Exact) -> None:
        super().__init__(family, base.registry, moved_support(base.support, shift, scale))
        self.base, self.shift, self.scale = base, plain(shift), plain(scale)
        self.reflects = bool(scale < 0)
        self._places: dict[tuple[Exact, Span], tuple[Exact, Span]] = {}

    @cached_property
    def landmarks(self) -> Sequence[Landmark]:
        shift, scale, stretch = rational(self.shift), rational(self.scale), log_magnitude(self.scale)
        marks = [
            Landmark(shift + scale * rational(mark.centre), mark.log_width + stretch)
            for mark in self.base.landmarks
        ]
        return marks[::-1] if self.reflects else marks

    @property
    def smooth(self) -> bool:
        return self.base.smooth

    @once_per_arithmetic
    def _scale(self, m: Numeric) -> Number:
        return m.number(self.scale)

    def _source(self, x: Exact) -> Exact:
        """The x of the base law. Where irrational numbers have cancelled to an edge or an atom, that itself."""
        if is_infinite(x):
            return -x if self.reflects else x
        source = ratio(x - self.shift, self.scale) if x != self.shift else 0
        if not isinstance(source, Expression):
            return source
        support = self.base.support
        atoms = (run.floor(rational(source) + rational(run.step) / 2) for run in support.runs)
        return next((known for known in (*support.knots, *atoms) if known == source), source)

    def _source_place(self, anchor: Exact, hull: Span) -> tuple[Exact, Span]:
        if (anchor, hull) not in self._places:
            low, high = map(self._source, (hull.high, hull.low) if self.reflects else (hull.low, hull.high))
            step = ratio(hull.step, abs(self.scale)) if hull.step else 0
            step = next((run.step for run in self.base.support.runs if run.step == step), step)
            source = Span(low, high, step, self._source(hull.origin)) if step else Span(low, high)
            self._places[anchor, hull] = self._source(anchor), source
        return self._places[anchor, hull]

    @once_per_points
    def _back(self, points: Points) -> Points:
        """Under a reflection, Y ≤ y is X ≥ x: the tail that stops short of x is the other one."""
        anchor, hull = self._source_place(points.anchor, points.hull)
        offset = points.offset if self.scale == 1 else points.offset / self._scale(points.m)
        before = bool(self.base.support.runs) and points.before != self.reflects
        return Points(points.m, anchor, offset, hull, before)

    @once_per_points
    def log_density(self, points: Points) -> Number:
        log, m = self.base.log_density(self._back(points)), points.m
        return log if points.hull.step or abs(self.scale) == 1 else log - m.log(abs(self._scale(m)))

    @once_per_points
    def log_slope(self, points: Points) -> Number:
        return self.base.log_slope(self._back(points)) / self._scale(points.m)

    def tail(self, points: Points, upper: bool) -> Number:
        return self.base.tail(self._back(points), upper != self.reflects)

    def balance(self, points: Points) -> Number:
        return self.base.balance(self._back(points)) * abs(self._scale(points.m))

    def excess(self, points: Points, upper: bool) -> Number:
        return self.base.excess(self._back(points), upper != self.reflects) * abs(self._scale(points.m))

    def from_mean(self, points: Points) -> Number:
        return self.base.from_mean(self._back(points)) * self._scale(points.m)

    def formula(self, hook: str, setting: Setting | None = None) -> Formula | None:
        """The base law's kernel carries over to a density, and to a lattice that is only shifted."""
        own = super().formula(hook, setting)
        if own is not None or hook != "kernel" or setting not in (None, self.setting):
            return own
        carries_over = self.scale == 1 or not self.support.runs
        return self._kernel if carries_over and self.base.formula("kernel") is not None else None

    def _kernel(self, _: Any, x: Number, m: Arithmetic) -> Number:
        kernel, scale = self.base.formula("kernel"), m.number(self.scale)
        assert kernel is not None
        family = self.base.family.converted(m.number)
        return m.square(scale) * kernel(family, (x - m.number(self.shift)) / scale, m)

    def evaluate(self, formula: Formula, points: Points) -> Number:
        if formula != self._kernel or (kernel := self.base.formula("kernel")) is None:
            return super().evaluate(formula, points)
        # Through exact anchors, a large shift costs no digits.
        return self.base.evaluate(kernel, self._back(points)) * points.m.square(self._scale(points.m))

    def tail_index(self) -> Exact | None:
        return self.base.tail_index()

    def has_moment(self, order: Exact) -> bool:
        return self.base.has_moment(order)

    def _mean(self, m: Numeric) -> Number:
        return m.number(self.shift) + self._scale(m) * self.base.mean(m)

    def variance(self, m: Numeric) -> Number:
        return m.square(self._scale(m)) * self.base.variance(m)
