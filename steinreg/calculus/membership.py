"""Whether a function is in the Stein class: Tf is integrable, and summing by parts leaves no edge terms."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise

import attrs
import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.calculus.operators import TermOperators
from steinreg.calculus.outline import outline
from steinreg.calculus.partition import cut, partition, weighing
from steinreg.calculus.terms import Term
from steinreg.core.errors import Unresolved
from steinreg.core.expression import Exact, is_infinite, log_magnitude, spell
from steinreg.core.family import Number
from steinreg.core.support import Span, ordered
from steinreg.core.value import INFINITY
from steinreg.numerics.accuracy import Divergent, escalate, settle
from steinreg.numerics.integrate import integrate
from steinreg.numerics.limits import limit_along
from steinreg.numerics.points import Integrand, Points

_REACH = 2.0**24
"""How far a limit is followed, as the log of the distance."""


@attrs.frozen
class Membership:
    """True if the function is in the class. If not, `condition` is "edge", "jump", "integrable" or "tail"."""

    condition: str | None = None
    reason: str | None = None

    def __bool__(self) -> bool:
        return self.condition is None

    def __str__(self) -> str:
        return "in the Stein class" if self else f"not in the Stein class: {self.reason}"

    __repr__ = __str__


def membership(operators: TermOperators, f: Term) -> Membership:
    check = _Check(operators, f)
    at_knots = check.entries if operators.shift else check.knots
    failure = escalate(lambda m: next(at_knots(m), None), check.own_digits, floats=False)
    if failure is None and settle(check.size_of_image, 1, check.own_digits) == INFINITY:
        return Membership("integrable", "E|Tf| is infinite")
    if failure is None:
        failure = escalate(lambda m: next(check.tails(m), None), check.own_digits, floats=False)
    return Membership() if failure is None else failure


class _Check:
    def __init__(self, operators: TermOperators, f: Term) -> None:
        self.operators, self.law, self.f = operators, operators.law, f
        self.shape = outline(operators.restricted(f))

    def own_digits(self) -> int:
        return 2 * self.shape.own_digits + 15

    def flux(self, points: Points) -> Number:
        """What D differentiates: f·p, with the setting's gain."""
        return weighing(self.law, self.f)(points) * self.operators.view.operators.gain(points)

    def size_of_image(self, m: Numeric) -> Number:
        """1 + E|Tf|, roughly."""
        image = self.operators.canonical(self.f)
        signed, cells = (
            weighing(self.law, image),
            partition(self.law.cells, outline(image), self.law.density, m),
        )
        return 1 + integrate(lambda points: abs(signed(points)), cells, m, depth=10)

    def knots(self, m: Numeric) -> Iterator[Membership]:
        """With a derivative, f·p must be continuous on the whole line."""
        spans = [cell.span for cell in partition(self.law.cells, self.shape, self.law.density, m)]
        for knot in ordered(end for span in spans for end in (span.low, span.high)):
            sides = [span for span in spans if knot in (span.low, span.high)]
            exact = knot in self.shape.breaks
            place = spell(knot) if exact else f"about {float(knot):.6g}"
            try:
                first, *other = (
                    end_value(self.flux, knot, side, m, _REACH if exact else m.bits / 2) for side in sides
                )
                fails = m.sign(first - sum(other))
            except Divergent:
                fails = True
            if fails and len(sides) == 1:
                yield Membership("edge", f"f·p does not vanish at the edge {place}")
            elif fails:
                yield Membership("jump", f"f·p is not continuous at {place}")

    def entries(self, m: Numeric) -> Iterator[Membership]:
        """With a difference, f·p must vanish at the points that no step from within the support leads to."""
        law, shift = self.law, self.operators.shift
        cuts = ordered([*self.shape.breaks, *(knot - shift for knot in law.support.knots)])
        for cell in (part for whole in law.cells for part in cut(whole, cuts)):
            span = cell.span
            if law.support.covers(Span(span.low + shift, span.high + shift, span.step, span.origin + shift)):
                continue
            if m.sign(total := integrate(lambda points: abs(self.flux(points)), [cell], m, depth=10)):
                place = spell(span.low) if span.is_atom else str(span)
                yield Membership("edge", f"f·p does not vanish at the edge {place}")
            elif not m.log2_bound(total) < math.inf:
                raise Unresolved("f has no finite value at an edge")

    def tails(self, m: Numeric) -> Iterator[Membership]:
        support, centre = self.law.support, self.law.centre
        lattice = support.lattice or Span(-math.inf, math.inf)
        ends = [-math.inf, *ordered([*self.shape.breaks, centre]), math.inf]
        first, *_, last = (lattice.clipped(low, high) for low, high in pairwise(ends))
        for end, side in ((support.low, first), (support.high, last)):
            if is_infinite(end) and side is not None:
                try:
                    fails = m.sign(end_value(self.flux, end, side, m))
                except Divergent:
                    fails = True
                if fails:
                    yield Membership("tail", f"f·p does not tend to 0 at {spell(end)}")


def end_value(f: Integrand, end: Exact, side: Span, m: Numeric, reach: float = _REACH) -> Number:
    """The limit of f at either end of a span, from the last points on the way at which it still has digits."""
    y = reach / np.exp2(np.arange(int(math.log2(reach)) + 1))[::-1]
    inwards = 1 if end == side.low else -1
    if is_infinite(end):
        anchor = side.high if end < 0 else side.low
        offsets = m.exp(m.array(y))
        offsets = -inwards * (m.floor(offsets) * m.number(side.step) if side.step else offsets)
    else:
        length = 0 if is_infinite(side.high - side.low) else min(log_magnitude(side.high - side.low), 0)
        anchor, offsets = end, inwards * m.exp(m.array(length - y))
    points = Points(m, anchor, offsets, side)
    values = points.full(f(points))
    sound = (m.good_bits(values) > 16) | (m.log2_bound(values) < -m.bits / 2)
    if sound.sum() < 3:
        raise Unresolved("a limit is lost in rounding")
    return limit_along(y[sound], values[sound], m)
