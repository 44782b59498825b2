"""A distance or a bound as a function of one parameter, held against a tolerance."""

from __future__ import annotations

import math
from decimal import Decimal
from fractions import Fraction

import attrs

from steinreg.arithmetic.numeric import BITS_PER_DIGIT
from steinreg.core.errors import ComputationError, InputError
from steinreg.core.expression import Exact, own_digits, rational, spell
from steinreg.core.limits import MAX_DIGITS, MAX_EXPONENT
from steinreg.core.results import Comparison
from steinreg.core.value import INFINITY, Value
from steinreg.numerics.accuracy import zero_test_bits
from steinreg.sweeps.question import Question

_NEGLIGIBLE = Decimal(f"1e-{2 * MAX_EXPONENT}")
_FIRST_DIGITS = 9


@attrs.frozen
class Reading:
    """The quantity at x. It is infinite where x is no valid parameter, and `refusal` then says why."""

    x: Fraction
    value: Value
    within: bool
    tie: bool = False
    refusal: str | None = None

    @property
    def level(self) -> Fraction | float:
        return math.inf if self.value == INFINITY else Fraction(max(self.value.decimal, _NEGLIGIBLE))


class Gauge:
    """`by` is "distance", "upper" for the best upper bound, or the name of a method."""

    def __init__(self, question: Question, metric: str, by: str, tolerance: Exact) -> None:
        self.question, self.metric, self.by, self.tolerance = question, metric, by, tolerance
        self.name = question.free[0]
        self.readings: dict[Fraction, Reading] = {}
        self._methods = {"distance": [], "upper": question.upper_methods(metric)}.get(by, [by])

    def __str__(self) -> str:
        kind = {"distance": "distance", "upper": "upper bound"}.get(self.by, f"bound {self.by!r}")
        return f"the {self.metric} {kind}"

    def place(self, x: Fraction) -> str:
        return f"{self.name} = {spell(x)}"

    def __call__(self, x: Fraction) -> Reading:
        if x not in self.readings:
            try:
                self.readings[x] = self._read(x)
            except InputError as error:
                self.readings[x] = Reading(x, INFINITY, within=False, refusal=str(error))
        return self.readings[x]

    def _read(self, x: Fraction) -> Reading:
        """With more digits until the side of the tolerance is plain, and some digits of the gap stand too."""
        digits, methods = _FIRST_DIGITS, self._methods
        # Agreement far beyond the inputs' own digits is equality.
        enough = int(zero_test_bits(lambda: max(own_digits(x), own_digits(self.tolerance))) / BITS_PER_DIGIT)
        while True:
            value, methods = self.measure(x, digits, methods)
            reading = Reading(x, value, within=False)
            gap, margin = reading.level / rational(self.tolerance) - 1, Fraction(10) ** (3 - digits)
            if not -margin <= gap <= margin:
                return Reading(x, value, within=gap < 0)
            if digits >= enough:
                return Reading(x, value, within=True, tie=True)
            if digits == MAX_DIGITS:
                raise ComputationError(f"{MAX_DIGITS} digits do not tell {self} from the tolerance.")
            digits = min(2 * digits + 2, enough, MAX_DIGITS)

    def measure(self, x: Fraction, digits: int, methods: list[str] | None = None) -> tuple[Value, list[str]]:
        """The quantity, and the methods that could still give it with more digits."""
        methods = self._methods if methods is None else methods
        [result] = self.question.compare({self.name: x}, [self.metric], digits, methods)
        if self.by == "distance" and result.distance is not None:
            return result.distance, []
        if self.by == "distance" or result.best("upper") is None:
            raise ComputationError(f"At {self.place(x)} {self} is not known: {_reason(result, self.by)}.")
        near = float(result.upper) * (1 + 1e-6)
        rivals = (b.method for b in result.bounds if b.value is not None and float(b.value) <= near)
        return result.upper, list(dict.fromkeys(rivals))


def _reason(result: Comparison, by: str) -> str:
    reasons = [result.reason] if by == "distance" else [b.reason for b in result.bounds if b.method == by]
    return "; ".join(dict.fromkeys(str(reason).rstrip(".") for reason in reasons)) or "no bound applies"
