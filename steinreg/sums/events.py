"""Events that are independent outside their neighbourhoods, and the law of how many of them happen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sized
from functools import cached_property
from typing import Any

import numpy as np

from steinreg.arithmetic.exact_array import DecimalArray, ExactArray
from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.core.errors import InputError, shorten
from steinreg.core.expression import Exact, Expression, free_names, needs_value
from steinreg.core.family import Family, Number
from steinreg.core.parameters import PROBABILITY
from steinreg.core.registry import Registry
from steinreg.core.summands import Summands
from steinreg.core.sumset import unknown_support
from steinreg.core.support import ratio
from steinreg.laws.columns import exact_column
from steinreg.laws.law import Law
from steinreg.sums.law import UnknownLaw, law_of_sum

_MOST_CONVOLVED = 10_000


class Events:
    """Probabilities, the ordered pairs of distinct neighbours, and Pr(both) for each pair or for all."""

    def __init__(self, probabilities: Any, neighbourhoods: Any = None, joint: Any = None) -> None:
        if not (_is_listed(probabilities) and len(probabilities)):
            raise InputError(f"probabilities must be a list of numbers, not {shorten(repr(probabilities))}.")
        if (neighbourhoods is None) != (joint is None):
            raise InputError(
                "Dependent events need both neighbourhoods and joint, the chance of both of a pair."
            )
        self.p = _probabilities(probabilities, "probabilities")
        self.rows = self.columns = np.zeros(0, int)
        self.joint = ExactArray.of([0])
        if neighbourhoods is not None:
            self._read_dependence(neighbourhoods, joint)

    def _read_dependence(self, neighbourhoods: Any, joint: Any) -> None:
        from steinreg.sums.neighbourhoods import check_joint, joint_at, neighbour_pairs

        p = self.p.floats
        self.rows, self.columns = pairs = neighbour_pairs(neighbourhoods, len(p))
        entries: Any = joint_at(joint, p, *pairs) if _is_listed(joint) else [joint]
        if len(self.rows):
            floats = getattr(entries, "dtype", None) == np.float64
            self.joint = DecimalArray(entries) if floats else _probabilities(entries, "joint")
            check_joint(np.broadcast_to(self.joint.floats, self.rows.shape), p, *pairs)

    @property
    def independent(self) -> bool:
        return not len(self.rows)

    @cached_property
    def mean(self) -> Exact:
        return ratio(self.p.numerators.sum(), self.p.denominator)

    def sums(self, m: Numeric) -> tuple[Number, Number, Number]:
        """Σ pᵢ², and over the pairs of neighbours Σ pᵢpⱼ and Σ Pr(both)."""
        if not m.vectorised:
            squares, products, both = map(m.number, self._exact_sums)
        else:
            rough = self._rough_sums
            squares, products, both = (m.widen(m.array(np.array(x)), np.log2(x) - 51) for x in rough)
        return squares, products, both

    @cached_property
    def _rough_sums(self) -> tuple[Plain, Plain, Plain]:
        return self._sums(self.p.floats, self.joint.floats)

    @cached_property
    def _exact_sums(self) -> list[Exact]:
        units = self.p.denominator**2, self.p.denominator**2, self.joint.denominator
        return list(map(ratio, self._sums(self.p.numerators, self.joint.numerators), units))

    def _sums(self, p: Plain, joint: Plain) -> tuple[Plain, Plain, Plain]:
        starts = np.flatnonzero(np.diff(self.rows, prepend=-1))
        products = (p[self.rows[starts]] * np.add.reduceat(p[self.columns], starts)).sum()
        return (p * p).sum(), products, joint.sum() * (len(self.rows) // len(joint))

    def law(self, family: Family, registry: Registry) -> Law:
        if not self.independent and self.mean != 0:
            return _CountLaw(family, registry, self, "pairs of events do not determine it")
        if len(np.unique(self.p.floats)) > _MOST_CONVOLVED:
            return _CountLaw(family, registry, self, f"over {_MOST_CONVOLVED:,} probabilities differ")
        whole, indicator = self.p.denominator, registry.family("finite")
        counts = Counter(self.p.numerators.tolist())
        terms = {(indicator((0, 1), (whole - part, part)), 1): count for part, count in counts.items()}  # type: ignore[call-arg]
        return law_of_sum(family, Summands(terms), registry)


class _CountLaw(UnknownLaw):
    def __init__(self, family: Family, registry: Registry, events: Events, cause: str) -> None:
        reason = f"The law of this count is out of reach: {cause}."
        super().__init__(family, registry, unknown_support(reason), reason)
        self.events = events

    def has_moment(self, order: Exact) -> bool:
        return True

    def _mean(self, m: Numeric) -> Number:
        return m.number(self.events.mean)

    def variance(self, m: Numeric) -> Number:
        squares, products, both = self.events.sums(m)
        return self.mean(m) - squares + (both - products)


def _is_listed(given: Any) -> bool:
    return isinstance(given, Sized) and not isinstance(given, str) and getattr(given, "ndim", 1) > 0


def _probabilities(given: Any, name: str) -> ExactArray:
    try:
        column = exact_column(given, PROBABILITY)
        if isinstance(column, ExactArray):
            return column
        numbers = [PROBABILITY.convert(item) for item in column]
    except InputError as error:
        raise InputError(f"{name}{' ' if str(error).startswith('must') else ': '}{error}") from None
    if free := sorted({name for number in numbers for name in free_names(number)}):
        raise needs_value(free)
    irrational = any(isinstance(number, Expression) for number in numbers)
    return ExactArray(np.array(numbers, object)) if irrational else ExactArray.of(numbers)
