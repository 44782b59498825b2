"""The incomplete gamma and beta functions on balls. Arb's own lose every digit, or seconds, at some large shapes."""

from __future__ import annotations

from typing import Any

from flint import arb, ctx

from steinreg.proofs.real import NOTHING, ONE, ZERO, Real, within

_TERMS_PER_BIT = 24
_SERIES_SHAPE = 1000
_UNKNOWN = within(arb.nan())


def gamma_lower(shape: Real, point: Real) -> Real:
    a, x = shape.ball, point.ball
    if not (a + x).is_finite():
        return _UNKNOWN
    if x.contains(0):
        return ZERO if x.is_zero() else ZERO.hull(gamma_lower(shape, within(x.abs_upper())))
    if x < a + 1 and (a < _SERIES_SHAPE or x < 0.9 * a):
        return within(_series((a * x.log() - x - (a + 1).lgamma()).exp(), x, NOTHING, a + 1))
    return 1 - within(x.gamma_upper(a, regularized=1))


def beta_lower(first: Real, second: Real, point: Real, complement: Real) -> Real:
    a, b, x, y = first.ball, second.ball, point.ball, complement.ball
    if not (a + b + x + y).is_finite():
        return _UNKNOWN
    if x.contains(0):
        top = within(x.abs_upper())
        return ZERO if x.is_zero() else ZERO.hull(beta_lower(first, second, top, 1 - top))
    if y.contains(0) or x * (b + 1) > y * (a + 1):
        return ONE - beta_lower(second, first, complement, point)
    front = (
        a * point.log().ball + b * complement.log().ball + (a + b).lgamma() - a.lgamma() - b.lgamma()
    ).exp()
    # Next to 1 the series crawls, and that of the other tail is quick.
    if x > 0.9 and (a + b) * y < 2 * ctx.prec:
        return within(1 - _series(front / b, (a + b) * y, y, b + 1))
    tail = _series(front / a, (a + b) * x, x, a + 1)
    if tail.rel_one_accuracy_bits() < min(front.rel_accuracy_bits(), ctx.prec) - 32:
        tail = min(tail, x.beta_lower(a, b, regularized=1), key=lambda ball: ball.rad())
    return within(tail)


def _series(term: Any, top: Any, growth: Any, bottom: Any) -> Any:
    """The sum of positive terms whose n-th ratio is (top + n·growth)/(bottom + n), with what is left of it.

    The ratios move steadily towards `growth`, so the rest is below a geometric series.
    """
    total, least = NOTHING, arb(2) ** -ctx.prec
    for _ in range(_TERMS_PER_BIT * ctx.prec // 8):
        for _ in range(8):
            total += term
            term = term * top / bottom
            top, bottom = top + growth, bottom + 1
        if not term.mid() > total.mid() * least:
            break
    room = 1 - (top / bottom).max(growth)
    return total + NOTHING.union(term / room) if room > 0 else arb(0.5, 0.5)
