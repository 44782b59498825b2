"""Functions that cannot be looked into, and are called number by number."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from steinreg.arithmetic.base import Arithmetic
from steinreg.arithmetic.dual import Dual, DualArithmetic
from steinreg.arithmetic.numeric import Numeric
from steinreg.calculus.outline import Outline
from steinreg.calculus.terms import Term
from steinreg.core.errors import ComputationError, InputError, SteinregError, shorten
from steinreg.core.exact import to_exact
from steinreg.core.family import Number
from steinreg.core.value import Value

_TRUSTED_BITS = 50
"""How far a function of floats is taken at its word."""
_TRUSTED_DIGITS = 13
_HOPELESS_GOAL = 110
_OUT_OF_DOMAIN = (ArithmeticError, ValueError, LookupError, AssertionError)


class Opaque(ABC):
    outline = Outline(smooth=False)

    def of(self, argument: Term) -> Term:
        return Term("opaque", (argument,), self)

    def apply(self, x: Number, m: Arithmetic, *, whole: bool = False) -> Number:
        """The function at x. `whole` promises that x is a whole number exactly."""
        if isinstance(m, DualArithmetic):
            value = self.apply(m.value_of(x), m.base)
            return (
                Dual(m, value, self.derivative().apply(x.value, m.base) * x.slope) if m.varies(x) else value
            )
        if not isinstance(m, Numeric):
            raise ComputationError("The function has no formula: it can only be evaluated numerically.")
        x = m.number(x)
        return m.reshape(self._values(m.reshape(x, (-1,)), m, whole), m.shape(x))

    @abstractmethod
    def _values(self, x: Number, m: Numeric, whole: bool) -> Number: ...

    @abstractmethod
    def derivative(self) -> Opaque: ...


class InFloats(Opaque):
    """A function of Python floats. How it moves across the error of x is added to its own error."""

    def __init__(self, function: Callable[[Any], Any], name: str) -> None:
        self.function, self._accuracy = function, 2.0**-_TRUSTED_BITS
        self._reason = f"{name} can only be run on floats"
        self.outline = Outline(smooth=False, most_digits=_TRUSTED_DIGITS, limited_by=self._reason, noisy=True)

    def derivative(self) -> Opaque:
        raise ComputationError(
            f"The derivative is needed, but {self._reason}. Write it with arithmetic, comparisons and the"
            " functions of math, NumPy or mpmath."
        )

    def _values(self, x: Number, m: Numeric, whole: bool) -> Number:
        if m.goal > _HOPELESS_GOAL:
            raise ComputationError(f"The digits asked for cannot be had: {self._reason}.")
        places = np.asarray(m.floats(x), float)
        if whole:
            values = np.array([self.call(round(p)) if abs(p) < 2**53 else math.nan for p in places.tolist()])
            swing = 0 * values
        else:
            reach = np.maximum(np.exp2(m.log2_error(x)), np.spacing(abs(places)))
            values, *sides = (
                np.array([self.call(p) for p in (places + side * reach).tolist()]) for side in (0, -1, 1)
            )
            swing = np.fmax(*(abs(side - values) for side in sides))
        return m.widen(m.array(values), np.log2(swing + abs(values) * self._accuracy))

    def call(self, x: float) -> float:
        """The value; NaN outside the function's domain."""
        try:
            found = self.function(x) if math.isfinite(x) else math.nan
        except SteinregError:
            raise
        except _OUT_OF_DOMAIN:
            return math.nan
        except Exception as error:
            cause = f"{type(error).__name__}: {shorten(error, 120)}"
            raise InputError(f"The function failed at {x!r} with {cause}.") from error
        if isinstance(found, Value) and 0 < abs(float(found)) < math.inf and found.text != "1":
            self._accuracy = max(self._accuracy, 10.0 ** (1 - len(found.decimal.as_tuple().digits)))
        return _as_float(found)


def _as_float(found: Any) -> float:
    if isinstance(found, np.ndarray) and found.size == 1:
        found = found.flat[0]
    if isinstance(found, complex) or hasattr(found, "_mpc_"):
        return math.nan
    if getattr(found, "dtype", None) in (np.float32, np.float16):
        raise InputError("The function returns single-precision numbers; it must work in float64 at least.")
    if isinstance(found, str) or np.ndim(found) or not hasattr(found, "__float__"):
        raise InputError(f"The function must return one real number, not {shorten(repr(found))}.")
    try:
        return float(found)
    except OverflowError:
        return math.nan


class InMpmath(Opaque):
    """`function(context, x)`, run in a context of our own at whatever precision is needed."""

    def __init__(self, function: Callable[[Any, Any], Any]) -> None:
        self.function = function

    def derivative(self) -> Opaque:
        def slope(context: Any, x: Any) -> Any:
            # A step in proportion to x cannot cross an edge at 0.
            step = context.ldexp(min(abs(x), 1) or 1, -context.prec)
            with context.extraprec(context.prec + max(-context.mag(step) - context.prec, 0) + 20):
                return (self.function(context, x + step) - self.function(context, x - step)) / (2 * step)

        return InMpmath(slope)

    def _values(self, x: Number, m: Numeric, whole: bool) -> Number:
        return m.concatenate([self._value(x[i], m) for i in range(m.shape(x)[0])])

    def _value(self, x: Number, m: Numeric) -> Number:
        # Special functions can take for ever at arguments that only the survey of a tail asks for.
        if not (m.log2_bound(x) < m.bits and m.log2(x) > -20 * m.bits) and m.log2(x) != -math.inf:
            return m.number(math.nan)
        context = _context()
        with context.workprec(m.bits + 20):
            place, reach = m.fraction(x), context.ldexp(1, math.ceil(max(m.log2_error(x), -30 * m.bits)))
            centre = context.mpf(place.numerator) / place.denominator
            try:
                value, *sides = (
                    to_exact(self.function(context, centre + side * reach)) for side in (0, -1, 1)
                )
            except (*_OUT_OF_DOMAIN, context.NoConvergence):
                return m.number(math.nan)
        if not all(isinstance(each, Fraction) for each in (value, *sides)):
            return m.number(math.nan)
        swing = max(abs(side - value) for side in sides)
        if m.vectorised:
            return m.widen(m.number(_as_float(value)), np.log2(_as_float(swing) + 1e-300))
        return m.widen(m.number(value), m.log2(m.number(swing)))


@cache
def _context() -> Any:
    import mpmath

    return mpmath.mp.clone()
