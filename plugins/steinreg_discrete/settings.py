"""Difference operators on the integers."""

from fractions import Fraction

import attrs

import steinreg as sr
from steinreg import Arithmetic, Function, Number


@attrs.frozen(kw_only=True)
class DifferenceSetting(sr.Setting):
    operator: sr.Operator
    adjoint: sr.Operator
    shift: int


def _forward(f: Function, x: Number, m: Arithmetic) -> Number:
    return f(x + 1, m) - f(x, m)


def _backward(f: Function, x: Number, m: Arithmetic) -> Number:
    return f(x, m) - f(x - 1, m)


FORWARD = DifferenceSetting(
    "forward",
    "Df = f(x+1) − f(x) on the integers",
    1,
    standard=True,
    operator=_forward,
    adjoint=_backward,
    shift=-1,
)
BACKWARD = DifferenceSetting(
    "backward", "Df = f(x) − f(x−1) on the integers", 1, operator=_backward, adjoint=_forward, shift=1
)


def poisson_setting(rate: int | Fraction = 1) -> sr.Setting:
    """The setting weighted by Poisson(rate). Scores and kernels do not depend on the rate; D itself does."""

    def operator(f: Function, x: Number, m: Arithmetic) -> Number:
        return m.number(rate) * f(x + 1, m) - x * f(x, m)

    def adjoint(g: Function, x: Number, m: Arithmetic) -> Number:
        return x * _backward(g, x, m)

    def log_weight(x: Number, m: Arithmetic) -> Number:
        return m.xlogy(x, rate) - m.number(rate) - m.log_gamma(x + 1)

    summary = f"Df = λ·f(x+1) − x·f(x) against Poisson(λ = {rate})"
    return DifferenceSetting(
        "poisson", summary, 1, log_weight, low=0, operator=operator, adjoint=adjoint, shift=-1
    )
