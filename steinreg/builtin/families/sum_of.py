from __future__ import annotations

from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING, Any

import attrs

from steinreg.builtin.families.affine import Affine
from steinreg.core.expression import Exact, spell
from steinreg.core.family import Family
from steinreg.core.parameters import Component, ListOf, Range, parameter
from steinreg.core.summands import Summands, summands_of
from steinreg.core.sumset import support_of_sum
from steinreg.core.support import Support

if TYPE_CHECKING:
    from steinreg.core.registry import Registry
    from steinreg.laws.law import Law

PARTS = ListOf(Component(), or_one=True)
COPIES = Range(1, closed_low=True, whole=True)


class Repeated(Family):
    """A family of `n` independent copies of one distribution, or of a list of them."""

    __slots__ = ()

    def __str__(self) -> str:
        parts, n = self.arguments().values()
        listed = ", ".join(map(str, parts))
        if n == 1:
            return f"{self.name}([{listed}])"
        return f"{self.name}({listed if len(parts) == 1 else f'[{listed}]'}, n={spell(n)})"


@attrs.frozen
class SumOf(Repeated):
    """The sum of independent terms: a list of them, or n copies of one."""

    name = "sum_of"
    examples = ("sum_of(exponential(scale=2), n=5)", "sum_of([binomial(n=6, p=0.3), bernoulli(p=0.5)], n=2)")

    terms: tuple[Family, ...] = parameter(PARTS)
    n: Any = parameter(COPIES, default=1)

    def summands(self) -> Summands:
        return self._summands

    @cached_property
    def _summands(self) -> Summands:
        counts: Counter[tuple[Family, Exact]] = Counter()
        shift = 0
        for term, copies in Counter(self.terms).items():
            inner = _as_sum(term)
            shift += copies * self.n * inner.shift
            for part, count in inner.counts.items():
                counts[part] += copies * int(self.n) * count
        return Summands(counts, shift)

    def support(self) -> Support:
        summands = self._summands
        parts = [(family.support(), scale, count) for (family, scale), count in summands.counts.items()]
        return support_of_sum(parts, summands.shift)

    def law(self, registry: Registry) -> Law:
        from steinreg.sums.law import law_of_sum

        return law_of_sum(self, self._summands, registry)


def _as_sum(term: Family) -> Summands:
    """Copies of one law under different shifts and scales then share their moments."""
    if isinstance(term, Affine):
        return _as_sum(term.base).moved(term.shift, term.scale)
    return summands_of(term) or Summands({(term, 1): 1})
