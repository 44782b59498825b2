"""A term's value in any arithmetic. At `Points`, branches are decided exactly wherever that is possible."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from steinreg.arithmetic.anchored import Anchored
from steinreg.arithmetic.base import Arithmetic
from steinreg.arithmetic.dual import Dual, DualArithmetic
from steinreg.arithmetic.numeric import BITS_PER_DIGIT, Numeric
from steinreg.calculus.outline import Outline, exact_value, outline_of_sign, sign
from steinreg.calculus.terms import Term
from steinreg.core.errors import ComputationError, Unresolved
from steinreg.core.expression import OPERATORS, Exact, evaluate, is_infinite, log_magnitude
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.numerics.points import Points


class Leaf(ABC):
    """A function that needs `Points` rather than bare numbers, such as a law's score."""

    outline: Outline

    @abstractmethod
    def at(self, points: Points) -> Number: ...

    @abstractmethod
    def derivative(self) -> Term: ...

    @cached_property
    def term(self) -> Term:
        return Term("leaf", detail=self)

    @cached_property
    def slope(self) -> Term:
        return self.derivative()


def value_at(term: Term, points: Points) -> Number:
    m, x = points.m, points.x
    if points.anchor and points.anchor in (points.hull.low, points.hull.high) and not _are_exact(points):
        x = Anchored(m, m.number(points.anchor), points.offset)
    return points.full(Site(x, m, points).value(term))


def _are_exact(points: Points) -> bool:
    return bool(points.hull.step) or points.hull.is_atom


def exact_place(points: Points, index: tuple[int, ...]) -> Exact:
    """One of the points exactly: on a lattice the very point, and elsewhere the centre of its error."""
    hull = points.hull
    if hull.is_atom:
        return hull.low
    place = points.anchor + points.m.fraction(points.offset[index] if index else points.offset)
    return hull.floor(place + hull.step * Fraction(1, 2)) if hull.step else place


class Site:
    """Where a term is being evaluated: x in the arithmetic m, which may be one of dual numbers."""

    def __init__(self, x: Number, m: Arithmetic, points: Points | None = None) -> None:
        self.x, self.m, self.points = x, m, points
        self._values: dict[int, tuple[Term, Number]] = {}
        self._neighbours: dict[object, Site] = {}

    def value(self, term: Term) -> Number:
        if id(term) not in self._values:
            if term.operation in _SPECIAL:
                found = _SPECIAL[term.operation](self, term)
            else:
                function = OPERATORS.get(term.operation) or getattr(self.m, term.operation)
                found = function(*[self.value(operand) for operand in term.operands])
            self._values[id(term)] = term, found
        return self._values[id(term)][1]

    @cached_property
    def below(self) -> Site:
        """The same place, with one derivative fewer."""
        assert isinstance(self.m, DualArithmetic)
        return Site(self.m.value_of(self.x), self.m.base, self.points)

    @cached_property
    def ground(self) -> Site:
        return self.below.ground if isinstance(self.m, DualArithmetic) else self

    @cached_property
    def _above(self) -> Site:
        duals = DualArithmetic(self.m)
        above = Site(duals.variable(self.x), duals, self.points)
        above.below = self
        return above

    def numeric(self, what: str) -> Numeric:
        if not isinstance(self.ground.m, Numeric):
            raise ComputationError(f"{what} can only be evaluated numerically.")
        return self.ground.m

    def _constant(self, term: Term) -> Number:
        m = self.ground.m
        value = evaluate(term.detail, m)
        # With points, the caller has held the digits asked for against the outline. Here nobody has.
        if term.rounded_to is None or self.points is not None or not isinstance(m, Numeric):
            return value
        return m.widen(
            value, log_magnitude(term.detail) / math.log(2) - (term.rounded_to + 0.5) * BITS_PER_DIGIT
        )

    def _shift(self, term: Term) -> Number:
        by = term.detail
        if by not in self._neighbours:
            points = None if self.points is None else self.points.shifted(by)
            self._neighbours[by] = Site(self.x + self.m.number(by), self.m, points)
        return self._neighbours[by].value(term.operands[0])

    def _slope(self, term: Term) -> Number:
        above: Any = self._above
        return above.m.slope_of(above.value(term.operands[0]))

    def _leaf(self, term: Term) -> Number:
        if isinstance(self.m, DualArithmetic):
            return Dual(self.m, self.below.value(term), self.below.value(term.detail.slope))
        assert self.points is not None
        # Kept with the points, so that the integrands that share them share the work.
        if term.detail not in self.points.memo:
            self.points.memo[term.detail] = self.points.full(term.detail.at(self.points))
        return self.points.memo[term.detail]

    def _opaque(self, term: Term) -> Number:
        return term.detail.apply(self.value(term.operands[0]), self.m, whole=self._is_whole(term.operands[0]))

    def _is_whole(self, term: Term) -> bool:
        """Whether the term is x, at whole numbers."""
        if self.points is None or term.operation != "x" or not _are_exact(self.points):
            return False
        hull = self.points.hull
        return Span(-math.inf, math.inf, 1).covers(Span(hull.low, hull.high, hull.step or 1, hull.origin))

    def _choose(self, term: Term) -> Number:
        switch, negative, zero, positive = term.operands
        if (side := self._side_throughout(switch)) is not None:
            return self.value(term.operands[2 + side])
        t, m = self._decided(switch), self.m
        if zero is positive:
            found = m.piecewise(t, self.value(negative), self.value(positive))
        else:
            found = m.piecewise(-t, self.value(positive), self.value(zero))
            found = found if zero is negative else m.piecewise(t, self.value(negative), found)
        ground = self.ground.m
        if isinstance(ground, Numeric) and np.any(lost := np.isnan(ground.floats(t))):
            return found * ground.where(lost, math.nan, 1)
        return found

    def _side_throughout(self, switch: Term) -> int | None:
        """The sign of a switch, if it is plainly the same at all the points."""
        if self.points is None:
            return None
        hull, shape = self.points.hull, outline_of_sign(switch)
        if (key := ("side", hull)) not in switch.kept:
            ends = (hull.low, hull.high) if hull.step else ()
            turns = shape.switches or any(hull.low < b < hull.high or b in ends for b in shape.breaks)
            value = None if turns and not hull.is_atom else exact_value(switch, inner_point(hull))
            if hull.is_atom:
                return None if value is None else sign(value)
            switch.kept[key] = None if value is None else sign(value)
        return switch.kept[key]  # type: ignore[no-any-return]

    def _decided(self, switch: Term) -> Number:
        """The value of a switch, with its exact sign in place of any value that is too close to call."""
        t = self.ground.value(switch)
        if self.points is None:
            return self.ground.m.number(t) if isinstance(t, Anchored) else t
        return self._with_exact(
            self.points.full(t), switch, sign, self.points.m.sign(self.points.full(t)) == 0
        )

    def _with_exact(self, value: Number, term: Term, read: Callable[[Exact], int], doubtful: Any) -> Number:
        """`value`, with `read` of the term's exact value at the doubtful points."""
        points = self.points
        if points is None or not _are_exact(points):
            return value
        m = points.m
        doubtful = np.array(doubtful & (m.log2_error(value) > -math.inf))
        if points.hull.step and not points.hull.is_atom:
            step = m.number(points.hull.step)
            past = points.minus(points.hull.origin) / step
            # Long sums take a lattice's formulas between its points too.
            doubtful &= (m.log2_error(past) < -3) & (m.sign(past - m.floor(past + m.number(1) / 2)) == 0)
        found = [exact_value(term, exact_place(points, tuple(index))) for index in np.argwhere(doubtful)]
        if points.hull.is_atom and any(each is None for each in found):
            raise Unresolved("the point is too close to a break of the function to tell its side")
        if not found:
            return value
        exact = m.array([math.nan if each is None else read(each) for each in found])
        return m.placed(value, doubtful, exact if points.shape else exact[0])

    def _floor(self, term: Term) -> Number:
        m = self.numeric("A floor")
        t = m.number(self.ground.value(term.operands[0]))
        t = t if self.points is None else self.points.full(t)
        whole = m.floor(t)
        doubtful = (m.sign(t - whole) == 0) | (m.sign(whole + 1 - t) == 0)
        whole = m.widen(whole, np.where(doubtful, np.maximum(m.log2_error(t), 0) + 1, -math.inf))
        return self._with_exact(whole, term.operands[0], math.floor, doubtful)

    def _annulling(self, term: Term) -> Number:
        first, second = map(self.value, term.operands)
        m = self.numeric("This product")
        weight = m.number(self.ground.value(term.operands[0]))
        vanishes = (m.floats(weight) == 0) & (m.log2_error(weight) < -900)
        return first * self.m.piecewise(m.where(vanishes, -1, 1), 0, second)


def annulling(weight: Term, other: Term) -> Term:
    """A product that is 0 where the weight is, even if the other factor has no value there."""
    return Term("annulling", (weight, other))


def inner_point(hull: Span) -> Exact:
    if is_infinite(hull.low):
        return 0 if is_infinite(hull.high) else hull.high - 1
    return hull.low + 1 if is_infinite(hull.high) else (hull.low + hull.high) * Fraction(1, 2)


_SPECIAL: dict[str, Callable[[Site, Term], Number]] = {
    "x": lambda site, term: site.x,
    "neg": lambda site, term: -site.value(term.operands[0]),
    "whole_power": lambda site, term: site.value(term.operands[0]) ** term.detail,
    "constant": Site._constant,
    "shift": Site._shift,
    "slope": Site._slope,
    "leaf": Site._leaf,
    "opaque": Site._opaque,
    "choose": Site._choose,
    "floor": Site._floor,
    "annulling": Site._annulling,
}
