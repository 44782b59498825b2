"""What a law brings into terms: its support, and functions that the engine computes."""

from __future__ import annotations

import math
from functools import cached_property, partial

import numpy as np

from steinreg.calculus.evaluation import Leaf, value_at
from steinreg.calculus.outline import Outline, outline
from steinreg.calculus.terms import Term
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.laws.law import Law
from steinreg.numerics.points import Integrand, Points


def outline_of(law: Law) -> Outline:
    return Outline(frozenset(law.support.knots), smooth=law.smooth, own_digits=law.own_digits())


def as_points_of(law: Law, points: Points) -> Points | None:
    """The same places, as points at which the law has a density or a mass; None if they are off its lattice."""
    hull, lattice = points.hull, law.support.lattice
    step = lattice.step if lattice else 0
    if lattice:
        keeps_in_step = hull.is_atom or (hull.step and lattice.on_lattice(lattice.origin + hull.step))
        if not (keeps_in_step and lattice.on_lattice(hull.low if hull.is_atom else hull.origin)):
            return None
    if hull.step == step:
        return points
    origin = hull.low if hull.is_atom else hull.origin
    return Points(points.m, points.anchor, points.offset, Span(hull.low, hull.high, step, origin))


class Restricted(Leaf):
    """A term on a law's support, and 0 off it."""

    def __init__(self, law: Law, inner: Term) -> None:
        self.law, self.inner = law, inner
        self.outline = outline(inner) | outline_of(law)

    def at(self, points: Points) -> Number:
        if (own := as_points_of(self.law, points)) is None:
            return 0
        inside = partial(value_at, self.inner)
        first, *rest = (own.between(s.low, s.high, inside, 0, 0, closed=True) for s in self._stretches)
        return sum(rest, first)

    @cached_property
    def _stretches(self) -> list[Span]:
        """The support, in spans that do not touch."""
        merged: list[Span] = []
        for span in sorted((cell.span for cell in self.law.cells), key=lambda span: span.low):
            joins = merged and merged[-1].high + span.step == span.low
            merged.append(Span(merged.pop().low if joins else span.low, span.high))
        return merged

    def derivative(self) -> Term:
        return Restricted(self.law, self.inner.slope).term


class Computed(Leaf):
    """A function of points. Its slope is a central difference, whose error shrinks with the precision."""

    def __init__(self, law: Law, function: Integrand, shape: Outline) -> None:
        self.law, self.function, self.outline = law, function, shape

    def at(self, points: Points) -> Number:
        return self.function(points)

    def derivative(self) -> Term:
        return Computed(self.law, self._slope, self.outline).term

    def _slope(self, points: Points) -> Number:
        m, hull = points.m, points.hull
        room = np.min(
            [m.log2(points.minus(x)) for x in self.outline.breaks]
            + [
                np.maximum(m.log2(points.minus(mark.rounded())), mark.log_width / math.log(2))
                for mark in self.law.landmarks
            ],
            axis=0,
        )
        step = m.reshape(m.sharp(m.exp(m.array(np.ravel(room - m.bits / 5 - 2) * math.log(2)))), points.shape)
        around = Span(self.law.support.low, self.law.support.high) if hull.is_atom else hull

        def difference(by: Number) -> Number:
            right, left = (
                self.function(Points(m, points.anchor, points.offset + d, around)) for d in (by, -by)
            )
            return points.full((right - left) / (2 * by))

        fine, rough, roughest = (difference(step * k) for k in (1, 2, 4))
        # Richardson's extrapolation, and the same from the coarser pair for its error.
        best = fine + (fine - rough) / 3
        return m.widen(best, m.log2(best - rough - (rough - roughest) / 3))
