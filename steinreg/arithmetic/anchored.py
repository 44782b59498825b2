"""A point held as an edge plus an offset, so that a formula's `1 - x` keeps every digit next to 1."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING, Any

from steinreg.arithmetic.dual import Dual
from steinreg.core.family import Number

if TYPE_CHECKING:
    from steinreg.arithmetic.numeric import Numeric


class Anchored:
    """anchor + offset, kept apart through arithmetic with constants, logs and powers.

    The anchor starts as an edge or break of the very family whose formula is running. So when it cancels to
    within rounding it has cancelled exactly, and the offset is left alone. Any other use adds the two up.
    """

    __slots__ = ("anchor", "m", "offset")
    __array_ufunc__ = None

    def __init__(self, m: Numeric, anchor: Number, offset: Number) -> None:
        self.m, self.anchor, self.offset = m, anchor, offset

    def collapse(self) -> Number:
        return self.anchor + self.offset

    def _with(self, anchor: Number, offset: Number) -> Number:
        if self.m.sign(anchor):
            return Anchored(self.m, anchor, offset)
        cancelled = self.m.log2_error(anchor) < self.m.log2(self.anchor) - self.m.bits + 12
        return offset if cancelled else anchor + offset

    def _is_constant(self, other: Any) -> bool:
        return isinstance(other, int | float | Fraction) or not self.m.shape(other)

    def __neg__(self) -> Anchored:
        return Anchored(self.m, -self.anchor, -self.offset)

    def __add__(self, other: Any) -> Number:
        if isinstance(other, Dual):
            return NotImplemented
        if isinstance(other, Anchored):
            return self._with(self.anchor + other.anchor, self.offset + other.offset)
        if self._is_constant(other):
            return self._with(self.anchor + other, self.offset)
        return self.collapse() + other

    __radd__ = __add__

    def __sub__(self, other: Any) -> Number:
        return self + -other

    def __rsub__(self, other: Any) -> Number:
        return -self + other

    def __mul__(self, other: Any) -> Number:
        if isinstance(other, Dual):
            return NotImplemented
        if isinstance(other, Anchored):
            offset = self.anchor * other.offset + self.offset * other.collapse()
            return Anchored(self.m, self.anchor * other.anchor, offset)
        if self._is_constant(other):
            return Anchored(self.m, self.anchor * other, self.offset * other)
        return self.collapse() * other

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Number:
        if isinstance(other, Dual):
            return NotImplemented
        return self * (1 / self.m.number(other))

    def __rtruediv__(self, other: Any) -> Number:
        return other / self.collapse()

    def __pow__(self, exponent: Any) -> Number:
        if isinstance(exponent, Dual):
            return NotImplemented
        if not isinstance(exponent, int):
            return self.m.power(self, exponent)
        # By products, since the number may be negative.
        if exponent < 2:
            return self if exponent == 1 else self.collapse() ** exponent
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def __rpow__(self, base: Any) -> Number:
        return self.m.power(base, self.collapse())

    def __abs__(self) -> Number:
        return self.m.abs(self.collapse())

    def power(self, exponent: Number, collapsed: Number) -> Number:
        """The power, kept apart only at an anchor of 1, where `1 - x**a` needs it."""
        if self.m.sign(self.anchor - 1) or not self._is_constant(exponent):
            return collapsed
        return Anchored(self.m, self.m.number(1), self.m.expm1(self.m.log1p(self.offset) * exponent))

    def log(self) -> Number:
        return self.m.log(self.collapse()) if self.m.sign(self.anchor - 1) else self.m.log1p(self.offset)

    def log1p(self) -> Number:
        return self.m.log1p(self.collapse()) if self.m.sign(self.anchor + 1) else self.m.log(self.offset)
