"""What the engine needs of an arithmetic beyond formulas: arrays, and numbers that know their own error."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from steinreg.arithmetic.anchored import Anchored
from steinreg.arithmetic.base import Arithmetic
from steinreg.core.expression import Exact
from steinreg.core.family import Number

Floats: TypeAlias = NDArray[np.floating[Any]]
Plain: TypeAlias = Any
"""An ordinary float, bool or NumPy array: good for steering an algorithm, never for a result."""

BITS_PER_DIGIT = math.log2(10)
LARGEST_LOG2 = 2.0**810
"""A larger size is an overflow, even in multiprecision."""


def choose(condition: Plain, x: Plain, y: Plain) -> Plain:
    """`np.where`, but single values stay single values."""
    return np.asarray(np.where(condition, x, y))[()]


def some(mask: Plain) -> bool:
    """`np.any`, at a fraction of its cost on single values and short arrays."""
    return bool(np.count_nonzero(mask) if type(mask) is np.ndarray else mask)


def every(mask: Plain) -> bool:
    """`np.all`, likewise."""
    return bool(np.count_nonzero(mask) == mask.size if type(mask) is np.ndarray else mask)


class Numeric(Arithmetic):
    """An arithmetic that carries a running error bound with every number.

    An algorithm is written once over these methods. It adds what it truncates to the error with `widen`, so
    the error of a result says how many of its digits stand. Sizes and errors are read as base-2 logarithms,
    since multiprecision numbers outrun the range of floats.
    """

    bits: int
    """The working precision."""
    goal: int
    """The relative accuracy, in bits, that a final integral or sum is taken to."""
    vectorised: bool
    """Whether a long array costs about the same as one number."""

    @abstractmethod
    def array(self, values: Sequence[Exact] | Floats) -> Number:
        """Exact numbers as an array. Here a float means its binary value."""

    @abstractmethod
    def floats(self, x: Number, scale: float = 0) -> Plain:
        """The nearest floats to x·2^scale."""

    @abstractmethod
    def fraction(self, x: Number) -> Fraction:
        """The value of one finite number, exactly, without its error."""

    @abstractmethod
    def log2(self, x: Number) -> Plain:
        """log₂|x|."""

    @abstractmethod
    def log2_error(self, x: Number) -> Plain:
        """log₂ of the error bound; +∞ or NaN where nothing is known."""

    @abstractmethod
    def sign(self, x: Number) -> Plain:
        """1 or −1, and 0 where the error hides the sign."""

    @abstractmethod
    def widen(self, x: Number, log2_error: Plain) -> Number:
        """x with more error."""

    @abstractmethod
    def sharp(self, x: Number) -> Number:
        """x with no error: for a point that is chosen rather than computed."""

    @abstractmethod
    def floor(self, x: Number) -> Number:
        """The floor of the value, as a sharp number."""

    @abstractmethod
    def shape(self, x: Number) -> tuple[int, ...]: ...

    @abstractmethod
    def rearrange(self, how: Any, *arrays: Number) -> Number:
        """Apply a NumPy function that moves elements about without changing them."""

    @abstractmethod
    def sum(self, x: Number) -> Number:
        """The sum along the last axis."""

    @abstractmethod
    def cumsum(self, x: Number) -> Number: ...

    @abstractmethod
    def fixed(self, x: Number) -> Plain:
        """Numbers of size about 1 or less, in the form that `transform` multiplies by fastest."""

    @abstractmethod
    def transform(self, x: Number, matrix: Plain) -> Number:
        """x @ matrix, for a matrix from `fixed` or `chebyshev`."""

    @abstractmethod
    def chebyshev(self, u: Number, count: int) -> Plain:
        """The first `count` Chebyshev polynomials (rows) at points of [−1, 1] (columns), like `fixed`."""

    @property
    def depth_bits(self) -> int:
        """The relative accuracy for inner integrals, whose errors cancellation may magnify."""
        return self.bits - (5 if self.vectorised else 16)

    def power(self, x: Number, y: Number) -> Number:
        collapsed = super().power(x, y)
        return x.power(y, collapsed) if type(x) is Anchored else collapsed

    def log_beta(self, a: Number, b: Number) -> Number:
        """The larger argument goes into `log_rising`, where its two large terms cancel on paper."""
        a, b = self.number(a), self.number(b)
        if some(swap := self.floats(a) < self.floats(b)):
            a, b = (b, a) if every(swap) else (self.where(swap, b, a), self.where(swap, a, b))
        return self.log_gamma(b) - self.log_rising(a, b)

    def transform_each(self, x: Number, rows: Plain, matrix: Plain) -> Number:
        """Each column of the matrix times one row of x: the row that `rows` names for it."""
        parts = [self.transform(x[row], matrix[:, rows == row]) for row in np.unique(rows)]
        return self.concatenate(parts)[np.argsort(np.argsort(rows, kind="stable"))]

    def where(self, condition: Plain, x: Number, y: Number) -> Number:
        return self.rearrange(lambda a, b: choose(condition, a, b), x, y)

    def concatenate(self, parts: Sequence[Number]) -> Number:
        """Numbers and arrays, joined along the last axis."""
        return self.rearrange(lambda *arrays: np.concatenate([np.atleast_1d(a) for a in arrays], -1), *parts)

    def broadcast(self, x: Number, shape: tuple[int, ...]) -> Number:
        x = self.number(x)
        return x if self.shape(x) == shape else self.rearrange(lambda a: np.broadcast_to(a, shape), x)

    def reshape(self, x: Number, shape: tuple[int, ...]) -> Number:
        return self.rearrange(lambda a: np.reshape(a, shape)[()], x)

    def placed(self, whole: Number, mask: Plain, part: Number) -> Number:
        """A copy of `whole` with `part` where `mask` is true."""

        def place(old: Plain, new: Plain) -> Plain:
            copy = np.array(old)
            copy[mask] = new
            return copy[()]

        return self.rearrange(place, whole, part)

    def log2_bound(self, x: Number) -> Plain:
        """log₂ of the most that |x| can be; +∞ where nothing is known."""
        bound = np.maximum(self.log2(x), self.log2_error(x))
        return np.where(np.isnan(bound), np.inf, bound)[()]

    def sign_or_overflow(self, x: Number) -> Plain:
        """Like `sign`, but a number that has overflowed, or is the log of 0, keeps its sign."""
        sign, infinite = self.sign(x), self.log2(x) == math.inf
        if not some(infinite):
            return sign
        overflowed = infinite & ~np.isnan(self.log2_error(x))
        return sign + overflowed * ((self.floats(x) > 0) * 2 - 1)

    def upper_estimate(self, log: Number) -> Plain:
        """A logarithm as floats, erring high; NaN where even its size is unknown."""
        value, log2_error = self.floats(log), self.log2_error(log)
        if every(sure := log2_error < -4):
            return value
        error = np.exp2(log2_error)
        vanishes = (self.sign_or_overflow(log) < 0) & ~(error < math.inf)
        return choose(
            sure | vanishes, value, np.where(error < np.maximum(-value / 2, 1), value + error, np.nan)
        )

    def good_bits(self, x: Number) -> Plain:
        """How many leading bits stand; −∞ where the number is zero or unknown."""
        return np.fmax(self.log2(x) - self.log2_error(x), -np.inf)

    def better(self, x: Number, y: Number) -> Number:
        """Whichever of two estimates of one quantity has the smaller error."""
        return self.where(np.fmin(self.log2_error(y), np.inf) < np.fmin(self.log2_error(x), np.inf), y, x)
