"""The functions of `math`, NumPy, SciPy and mpmath, as functions of terms."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from steinreg.arithmetic.base import Arithmetic
from steinreg.calculus.opaque import InFloats, InMpmath
from steinreg.calculus.outline import pieces
from steinreg.calculus.terms import ONE, ZERO, Term, Unrecordable, X, choose, constant, select, term
from steinreg.core.expression import PI
from steinreg.core.setting import Function


def _recorded(name: str) -> Any:
    return lambda self, *operands: Term(name, tuple(map(term, operands)))


class Recorder(Arithmetic):
    """The arithmetic of terms: a formula or a setting's operator that runs in it is recorded."""

    def number(self, value: object) -> Term:
        return term(value)

    @property
    def pi(self) -> Term:
        return constant(PI)

    exp, expm1, log, log1p, sqrt = map(_recorded, ("exp", "expm1", "log", "log1p", "sqrt"))
    sin, cos, atan, sinh, times_log = map(_recorded, ("sin", "cos", "atan", "sinh", "times_log"))
    log_gamma, digamma, normal_cdf, zeta = map(_recorded, ("log_gamma", "digamma", "normal_cdf", "zeta"))
    gamma_lower, gamma_upper, beta_lower = map(_recorded, ("gamma_lower", "gamma_upper", "beta_lower"))
    softplus = _recorded("softplus")

    def abs(self, x: Any) -> Term:
        return abs(term(x))

    def power(self, x: Any, y: Any) -> Term:
        return term(term(x) ** y)

    def piecewise(self, t: Any, negative: Any, positive: Any) -> Term:
        above = term(positive)
        return choose(term(t), term(negative), above, above)

    def derivative(self, f: Function, x: Any) -> Term:
        return composed(term(f(X, self)).slope, x)


m = RECORDER = Recorder()


def composed(function: Term, argument: Term) -> Term:
    """function(argument), where the argument must be x plus a constant."""
    match pieces(argument):
        case [(by, 1)]:
            return function.shifted(by)
    raise Unrecordable


def _erf(x: Term) -> Any:
    size = m.gamma_lower(Fraction(1, 2), x * x)
    # Near 0 the difference of two tails cancels; at 0 itself the other form has no slope.
    return choose(x, -size, 2 * m.normal_cdf(x * m.sqrt(2)) - 1, size)


def _tanh(x: Term) -> Any:
    rising, falling = m.expm1(2 * x), m.expm1(-2 * x)
    return m.piecewise(x, rising / (rising + 2), -falling / (falling + 2))


def _asinh(x: Term) -> Any:
    def from_right(t: Term) -> Term:
        return term(m.log1p(t + t * t / (1 + m.sqrt(1 + t * t))))

    return m.piecewise(x, -from_right(-x), from_right(x))


def _log_abs_gamma(x: Term) -> Any:
    return m.piecewise(x, m.log(m.pi / abs(m.sin(m.pi * x))) - m.log_gamma(1 - x), m.log_gamma(x))


def _gamma(x: Term) -> Any:
    return m.piecewise(x, m.pi / m.sin(m.pi * x) / m.exp(m.log_gamma(1 - x)), m.exp(m.log_gamma(x)))


_SPELLINGS: dict[str, Callable[..., Any]] = {
    **{name: getattr(m, name) for name in ("exp", "expm1", "log1p", "sqrt", "sin", "cos", "sinh", "xlogy")},
    **{name: getattr(operator, name) for name in ("add", "pow", "mod", "abs")},
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "power float_power": operator.pow,
    "negative": operator.neg,
    "positive float mpf mpmathify float64": operator.pos,
    "absolute fabs": operator.abs,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "logical_and bitwise_and": operator.and_,
    "logical_or bitwise_or": operator.or_,
    "logical_not invert": operator.invert,
    "floor": math.floor,
    "ceil": math.ceil,
    "square": m.square,
    "reciprocal": lambda x: 1 / x,
    "max maximum fmax": lambda *values: reduce(m.maximum, values),
    "min minimum fmin": lambda *values: reduce(m.minimum, values),
    "clip": lambda x, low, high: select(x < low, low, select(x > high, high, x)),
    "where": select,
    "sign": lambda x: choose(x, -ONE, ZERO, ONE),
    "heaviside": lambda x, middle: choose(x, ZERO, middle, ONE),
    "log ln": lambda x, base=None: m.log(x) if base is None else m.log(x) / m.log(base),
    "log2": lambda x: m.log(x) / m.log(2),
    "log10": lambda x: m.log(x) / m.log(10),
    "exp2": lambda x: 2**x,
    "logaddexp": lambda x, y: y + m.softplus(x - y),
    "hypot": lambda x, y: m.sqrt(x * x + y * y),
    "tan": lambda x: m.sin(x) / m.cos(x),
    "atan arctan": m.atan,
    "asin arcsin": lambda x: 2 * m.atan(x / (1 + m.sqrt((1 - x) * (1 + x)))),
    "acos arccos": lambda x: 2 * m.atan(m.sqrt((1 - x) / (1 + x))),
    "cosh": lambda x: (m.exp(x) + m.exp(-x)) / 2,
    "tanh": _tanh,
    "asinh arcsinh": _asinh,
    "atanh arctanh": lambda x: (m.log1p(x) - m.log1p(-x)) / 2,
    "expit sigmoid": lambda x: m.exp(-m.softplus(-x)),
    "erf": _erf,
    "erfc": lambda x: 2 * m.normal_cdf(-x * m.sqrt(2)),
    "ndtr": m.normal_cdf,
    "ncdf": lambda x, mu=0, sigma=1: m.normal_cdf((x - mu) / sigma),
    "npdf": lambda x, mu=0, sigma=1: m.exp(m.square((x - mu) / sigma) / -2) / (sigma * m.sqrt(2 * m.pi)),
    "gamma": _gamma,
    "lgamma gammaln": _log_abs_gamma,
    "loggamma": m.log_gamma,
    "factorial": lambda x: m.exp(m.log_gamma(x + 1)),
}
FUNCTIONS = {name: function for names, function in _SPELLINGS.items() for name in names.split()}


def on_terms(ufunc: np.ufunc, inputs: Sequence[Any]) -> Any:
    """A NumPy or SciPy ufunc with a term among its inputs, the others being numbers or arrays."""

    def once(*arguments: Any) -> Any:
        if ufunc.__name__ in FUNCTIONS:
            return FUNCTIONS[ufunc.__name__](*map(term, arguments))
        varying, fill = _one_varying(arguments)
        function = InFloats(lambda x: ufunc(*fill(x, float)), ufunc.__name__)
        return function.of(varying)

    boxed = [
        np.array([each], dtype=object).reshape(()) if isinstance(each, Term) else each for each in inputs
    ]
    return np.frompyfunc(once, len(inputs), 1)(*boxed)


def in_mpmath(name: str, arguments: Sequence[Any], options: dict[str, Any]) -> Term:
    """Any other function of mpmath, with a term as one of its arguments."""
    varying, fill = _one_varying(arguments)

    def function(context: Any, x: Any) -> Any:
        return getattr(context, name)(*fill(x, lambda c: context.mpf(c.numerator) / c.denominator), **options)

    return InMpmath(function).of(varying)


def _one_varying(arguments: Sequence[Any]) -> tuple[Term, Callable[..., list[Any]]]:
    """The one argument that is not a plain rational, and a function that puts a number in its place."""
    terms = [term(argument) for argument in arguments]
    varying = [each for each in terms if not isinstance(each.known, Fraction)]
    if len(varying) != 1:
        raise Unrecordable
    return varying[0], lambda x, convert: [x if each is varying[0] else convert(each.known) for each in terms]
