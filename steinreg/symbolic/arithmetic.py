"""The math namespace on SymPy expressions."""

from __future__ import annotations

from typing import Any

import sympy

from steinreg.arithmetic.base import Arithmetic
from steinreg.core.expression import Expression, evaluate
from steinreg.core.family import Number
from steinreg.core.setting import Function


def _lifted(function: Any) -> Any:
    return lambda self, *arguments: function(*map(self.number, arguments))


class Symbolic(Arithmetic):
    """A float that a formula lets in stays a `sympy.Float`, so `expression.atoms(sympy.Float)` finds it."""

    def number(self, value: object) -> Number:
        if isinstance(value, Expression):
            return evaluate(value, self, {name: self.symbol(name) for name in value.free})
        return sympy.sympify(value, strict=True)

    def symbol(self, name: str) -> Number:
        """What a free parameter stands for."""
        return sympy.Symbol(name, real=True)

    @property
    def pi(self) -> Number:
        return sympy.pi

    @property
    def euler(self) -> Number:
        return sympy.EulerGamma

    exp, log, sqrt, abs, power = map(_lifted, (sympy.exp, sympy.log, sympy.sqrt, sympy.Abs, sympy.Pow))
    sin, cos, atan, sinh = map(_lifted, (sympy.sin, sympy.cos, sympy.atan, sympy.sinh))
    digamma, minimum, maximum = map(_lifted, (sympy.digamma, sympy.Min, sympy.Max))
    expm1 = _lifted(lambda x: sympy.exp(x) - 1)
    log1p = _lifted(lambda x: sympy.log(1 + x))
    softplus = _lifted(lambda x: sympy.log(1 + sympy.exp(x)))
    times_log = _lifted(lambda x, logarithm: x if x == 0 else x * logarithm)
    log_gamma = _lifted(lambda x: sympy.log(sympy.gamma(x)))
    normal_cdf = _lifted(lambda x: sympy.erfc(-x / sympy.sqrt(2)) / 2)
    gamma_lower = _lifted(lambda a, x: sympy.lowergamma(a, x, evaluate=False) / sympy.gamma(a))
    gamma_upper = _lifted(lambda a, x: sympy.uppergamma(a, x, evaluate=False) / sympy.gamma(a))
    beta_lower = _lifted(lambda a, b, x, y: sympy.betainc_regularized(a, b, 0, x))
    zeta = _lifted(lambda s, a: sympy.zeta(s) if a == 1 else sympy.zeta(s, a))
    log_bessel = _lifted(lambda order, x: sympy.log(sympy.besseli(order, x)) - x)
    scaled_e1 = _lifted(lambda x: sympy.exp(x) * sympy.E1(x))
    piecewise = _lifted(lambda t, negative, positive: sympy.Piecewise((negative, t < 0), (positive, True)))

    def derivative(self, f: Function, x: Number) -> Number:
        z = sympy.Dummy(real=True)
        return self.number(f(z, self)).diff(z).xreplace({z: self.number(x)})
