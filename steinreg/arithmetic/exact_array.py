"""Long arrays of rational numbers, held exactly and still worked on as arrays."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from steinreg.arithmetic.compensated import from_ratio
from steinreg.arithmetic.decimals import decimals_of
from steinreg.arithmetic.numeric import Floats, Numeric, Plain
from steinreg.core.errors import ComputationError, Unresolved
from steinreg.core.expression import Exact, is_infinite, own_digits, rational
from steinreg.core.family import Number
from steinreg.core.support import Span, ratio

EXACT_IN_FLOATS = 2**53
_FLOAT_RANGE = 1e250
_LARGEST_FLOAT = int(np.finfo(float).max)
_MOST_BITS = 2**32


class ExactArray:
    """Whole numbers over one denominator. The numerators are Python ints, so nothing overflows."""

    def __init__(self, numerators: Plain, denominator: int = 1) -> None:
        self._ratios = np.asarray(numerators, object), denominator

    @staticmethod
    def of(values: Sequence[int | Fraction]) -> ExactArray:
        common = 1
        for denominator in {value.denominator for value in values}:
            common = math.lcm(common, denominator)
            if common.bit_length() * len(values) > _MOST_BITS:
                raise ComputationError("These fractions have too large a common denominator. Round them.")
        return ExactArray([value.numerator * (common // value.denominator) for value in values], common)

    @staticmethod
    def along(lattice: Span, steps: Plain) -> ExactArray:
        """The points this many steps from the origin of a rational lattice."""
        grid = ExactArray.of([lattice.origin, lattice.step])
        return ExactArray(grid.numerators[0] + steps * grid.numerators[1], grid.denominator)

    @property
    def numerators(self) -> Plain:
        return self._ratios[0]

    @property
    def denominator(self) -> int:
        return self._ratios[1]

    @cached_property
    def floats(self) -> Floats:
        """The nearest floats. Numbers beyond their range are held at its ends."""
        limit = np.array(_LARGEST_FLOAT * self.denominator, object)
        return np.asarray(np.clip(self.numerators, -limit, limit) / self.denominator, float)

    def __len__(self) -> int:
        return len(self.numerators)

    def __getitem__(self, chosen: Plain) -> ExactArray:
        return ExactArray(self.numerators[chosen], self.denominator)

    def item(self, index: int) -> Exact:
        one = self[[index]]
        return ratio(one.numerators[0], one.denominator)

    def tolist(self) -> list[Fraction]:
        return [Fraction(numerator, self.denominator) for numerator in self.numerators]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ExactArray) and np.array_equal(*self.sort_keys(other))

    def __hash__(self) -> int:
        return len(self)

    def __sub__(self, other: ExactArray) -> ExactArray:
        common = math.lcm(self.denominator, other.denominator)
        return ExactArray(self._over(common) - other._over(common), common)

    def _over(self, denominator: int) -> Plain:
        return self.numerators * (denominator // self.denominator)

    def sort_keys(self, *others: ExactArray) -> list[Plain]:
        """For this array and each other, plain arrays that compare as the numbers do."""
        arrays = (self, *others)
        if all(isinstance(array, DecimalArray) for array in arrays):
            return [array.floats for array in arrays]
        common = math.lcm(*(array.denominator for array in arrays))
        return [array._over(common) for array in arrays]

    def rank(self, x: Exact, *, strictly: bool = False) -> int:
        """How many of these sorted numbers are at or below x; or `strictly` below it."""
        if is_infinite(x):
            return len(self) if x > 0 else 0
        # Floats narrow it down to the few that need an exact comparison.
        (near,) = ExactArray.of([rational(x)]).floats
        start, stop = int(self.floats.searchsorted(near)), int(self.floats.searchsorted(near, "right"))
        return (bisect_left if strictly else bisect_right)(range(stop), x, start, key=self.item)

    def ranks(self, places: ExactArray, *, strictly: bool = False) -> Plain:
        """`rank` at each of the places."""
        thresholds = (places.numerators * self.denominator - strictly) // places.denominator
        return np.searchsorted(self.numerators, thresholds, "right")

    def steps_on(self, lattice: Span) -> tuple[Plain, Plain]:
        """How many whole steps each number is from the origin of a rational lattice, and if it is on it."""
        offsets, step = self - ExactArray.of([lattice.origin]), Fraction(lattice.step)
        top, bottom = offsets.numerators * step.denominator, offsets.denominator * step.numerator
        return top // bottom, top % bottom == 0

    def log2(self) -> Floats:
        """Of positive numbers of any size."""
        return np.array([math.log2(n) - math.log2(self.denominator) for n in self.numerators])

    def numbers(self, m: Numeric) -> Number:
        if not m.vectorised:
            return m.array(self.numerators) / m.number(self.denominator)
        sizes = abs(self.floats)
        if self[(sizes > _FLOAT_RANGE) | (sizes < 1 / _FLOAT_RANGE)].numerators.any():
            raise Unresolved("a number is too large or too small for floats")
        if 2**m.bits <= EXACT_IN_FLOATS:
            return m.array(self.floats)
        _, rest = np.frompyfunc(from_ratio, 2, 2)(self.numerators, np.array(self.denominator, object))
        return m.array(self.floats) + m.array(rest.astype(float))

    def own_digits(self) -> int:
        return max(own_digits(self.denominator), own_digits(abs(self.numerators).max()))


class DecimalArray(ExactArray):
    """Finite floats, each meaning the decimal that it prints as. Those are worked out only when needed."""

    def __init__(self, floats: Floats) -> None:
        self.floats = floats

    @cached_property
    def _ratios(self) -> tuple[Plain, int]:  # type: ignore[override]
        floats = self.floats
        if np.all((abs(floats) < EXACT_IN_FLOATS) & (floats == np.floor(floats))):
            return floats.astype(np.int64).astype(object), 1
        significands, places = decimals_of(floats)
        most = max(int(places.max()), 0)
        powers = np.array([10**k for k in range(most - int(places.min()) + 1)], object)
        return significands.astype(object) * powers[most - places], 10**most

    def __len__(self) -> int:
        return len(self.floats)

    def __getitem__(self, chosen: Plain) -> DecimalArray:
        return DecimalArray(self.floats[chosen])

    def __reduce__(self) -> tuple[type, tuple[Floats]]:
        return DecimalArray, (self.floats,)

    def own_digits(self) -> int:
        sizes = abs(self.floats[self.floats != 0])
        return 17 + math.ceil(max(math.log10(sizes.max(initial=1)), -math.log10(sizes.min(initial=1))))
