"""The numbers that define a test, each exact but for the two masses that stray across the rejection set."""

from __future__ import annotations

from fractions import Fraction

import attrs

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.expression import Exact, own_digits
from steinreg.core.family import Number
from steinreg.core.value import Value
from steinreg.lecam.event import Event
from steinreg.lecam.hoeffding import never
from steinreg.numerics.accuracy import settle, zero_test_bits


@attrs.frozen
class Linear:
    """constant + first·P(A) + second·(1 − Q(A)).

    The constant is kept apart because, for hypotheses far apart, a threshold is within 10⁻¹⁰⁰ of ¼ without
    being ¼, and which side it is on decides the test whenever 4 divides n.
    """

    event: Event
    constant: Exact
    first: Exact
    second: Exact

    def __add__(self, other: Linear) -> Linear:
        return Linear(
            self.event, self.constant + other.constant, self.first + other.first, self.second + other.second
        )

    def __sub__(self, other: Linear) -> Linear:
        return self + other / -1

    def __truediv__(self, by: int) -> Linear:
        return Linear(self.event, *(c / Fraction(by) for c in (self.constant, self.first, self.second)))

    def _terms(self, m: Numeric) -> list[Number]:
        strays = self.event.strays(m) if self.first or self.second else (0, 0)
        factors = zip((self.constant, self.first, self.second), (1, *strays), strict=True)
        return [m.number(factor) * mass for factor, mass in factors if factor != 0]

    def __call__(self, m: Numeric) -> Number:
        return sum(self._terms(m), m.number(0))

    def own_digits(self) -> int:
        return max(self.event.pair.own_digits(), own_digits(self.constant))

    def value(self, digits: int) -> Value:
        """Zero only if the terms cancel to far more digits than the inputs have."""

        def compute(m: Numeric) -> Number:
            total = self(m)
            if m.vectorised or m.sign(total):
                return total
            largest = max((m.log2(term) for term in self._terms(m)), default=0)
            return 0 if m.log2_bound(total) < largest - zero_test_bits(self.own_digits) else total

        return settle(compute, digits, self.own_digits, is_zero=never)

    def sign(self) -> int:
        value = self.value(1)
        return (value > 0) - (value < 0)

    def stand_in(self, limit: int) -> Fraction:
        """A rational r such that, for every n up to the limit, n·r is not whole and ⌊n·r⌋ = ⌊n × this number⌋.

        Fractions with denominators up to the limit are over 1/limit² apart, so only the nearest needs a side.
        """
        rough = self.value(2 * own_digits(limit) + 2)
        nearest = Fraction(rough.decimal if rough.decimal.adjusted() > -3 * own_digits(limit) - 9 else 0)
        nearest = nearest.limit_denominator(limit)
        below = attrs.evolve(self, constant=self.constant - nearest).sign() < 0
        return nearest + Fraction(-1 if below else 1, 2 * limit**2)
