"""Taylor models: polynomials with a proved remainder, for ranges, integrals and long sums."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import attrs
from flint import arb, arb_poly

from steinreg.proofs.jet import Frame, Jet
from steinreg.proofs.real import INFINITE, NOTHING, ZERO, Real

Function = Callable[[Any, Frame], Real | Jet]
"""A function of x, given with the frame that x belongs to."""


@attrs.frozen
class TaylorModel:
    """f(centre + t) lies in `polynomial(t)` for |t| ≤ radius: its last coefficient is Lagrange's remainder."""

    polynomial: Any
    centre: Any
    radius: Any

    def values(self) -> Any:
        return self.polynomial(arb(0, self.radius))

    def is_monotone(self) -> bool:
        slope = self.polynomial.derivative()(arb(0, self.radius))
        return bool(slope > 0 or slope < 0)

    def integral(self, start: Any, end: Any) -> Any:
        # Each end is integrated from the centre, where every power of t keeps one sign.
        antiderivative = self.polynomial.integral()
        return antiderivative(end - self.centre) - antiderivative(start - self.centre)

    def sum(self, first: int, last: int) -> Any:
        """The sum over whole numbers. The order must be even, so that the remainder's power keeps one sign."""
        stop, start = last + 1 - self.centre, first - self.centre
        terms = (
            coefficient * ((stop.bernoulli_poly(k) - start.bernoulli_poly(k)) / k)
            for k, coefficient in enumerate(self.polynomial.coeffs(), 1)
        )
        return sum(terms, NOTHING)

    def bounds(self, total: Callable[..., Any], start: Any, end: Any) -> tuple[Any, Any]:
        """Two balls around the `integral` or `sum` of a function that is never negative. Their radii show rounding."""
        whole = total(self, start, end)
        if not whole.is_finite():
            return NOTHING, INFINITE
        known = attrs.evolve(self, polynomial=arb_poly(self.polynomial.coeffs()[:-1]))
        rounding = arb(0, total(known, start, end).rad())
        return whole.lower() + rounding if whole > 0 else NOTHING, whole.upper() + rounding


def taylor_model(
    ball: Any,
    variable: Callable[[Frame], Any],
    combine: Callable[..., Any],
    functions: Sequence[Function],
    order: int,
) -> TaylorModel:
    """A model of `combine` of the functions: of this order, or of order 0 where that is sharper.

    Each function is first made a model of its own, since the large terms of a log-density cancel in its
    polynomial but not on a ball.
    """
    centre, radius = ball.mid(), ball.rad()
    here, around = Frame(centre, order), Frame(ball, order + 1)
    points, spreads = ([f(variable(frame), frame) for f in functions] for frame in (here, around))
    for k, (point, spread) in enumerate(zip(points, spreads, strict=True)):
        rough = around.coefficients(spread)
        sharp = arb_poly([*here.coefficients(point), rough[-1]])(arb_poly([arb(0, radius), 1]))
        if _all_finite(rough) and sharp[0].rad() < rough[0].rad():
            best = (min(sharp[j], rough[j], key=arb.rad) for j in range(order + 1))
            spreads[k] = around.function(ZERO, 0, around.series(*best))
    whole = around.coefficients(combine(*spreads))
    if _all_finite(whole):
        model = TaylorModel(arb_poly([*here.coefficients(combine(*points)), whole[-1]]), centre, radius)
        if model.values().rad() <= 64 * whole[0].rad():
            return model
    return TaylorModel(arb_poly(whole[:1]), centre, radius)


def _all_finite(balls: Sequence[Any]) -> bool:
    return all(ball.is_finite() for ball in balls)
