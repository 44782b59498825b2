"""Bare NumPy floats, with no error bound: for steering a search, never for a result."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import numpy as np

from steinreg.arithmetic import float_special as special
from steinreg.arithmetic.base import Arithmetic
from steinreg.arithmetic.floats import float_arithmetic
from steinreg.arithmetic.numeric import choose
from steinreg.core.expression import Expression, evaluate
from steinreg.core.family import Number


def _from_numpy(name: str) -> Any:
    return getattr(np, name)


def _from_scipy(name: str) -> Any:
    return staticmethod(lambda *arguments: getattr(special.scipy_special(), name)(*arguments))


def _from_tracked(name: str) -> Any:
    return staticmethod(lambda *arguments: getattr(float_arithmetic(0), name)(*arguments).value)


class RoughArithmetic(Arithmetic):
    pi = np.float64(np.pi)

    def number(self, value: Any) -> Number:
        if type(value) is Fraction:
            return np.float64(value.numerator / value.denominator)
        return evaluate(value, self) if type(value) is Expression else np.float64(value)

    exp, expm1, log, log1p, sqrt, abs = map(_from_numpy, ("exp", "expm1", "log", "log1p", "sqrt", "abs"))
    sin, cos, atan, sinh = map(_from_numpy, ("sin", "cos", "arctan", "sinh"))
    minimum, maximum = map(_from_numpy, ("minimum", "maximum"))
    log_gamma, digamma, normal_cdf, zeta = map(_from_scipy, ("gammaln", "digamma", "ndtr", "zeta"))
    gamma_lower, gamma_upper, log_beta = map(_from_scipy, ("gammainc", "gammaincc", "betaln"))
    log_normal_cdf = _from_scipy("log_ndtr")
    log_bessel, scaled_e1, ein = map(_from_tracked, ("log_bessel", "scaled_e1", "ein"))

    def beta_lower(self, a: Number, b: Number, x: Number, y: Number) -> Number:
        # SciPy's own complement takes ten times as long as the function.
        flip, incomplete = y * (a + b) < 0.01, special.scipy_special().betainc
        if not np.count_nonzero(flip):
            return incomplete(a, b, x)
        value = incomplete(np.where(flip, b, a), np.where(flip, a, b), np.where(flip, y, x))
        return np.where(flip, 1 - value, value)

    def piecewise(self, t: Number, negative: Number, positive: Number) -> Number:
        return choose(t < 0, negative, positive)


ROUGH = RoughArithmetic()
