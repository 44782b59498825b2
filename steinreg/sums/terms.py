"""The distinct terms of a sum as laws, and the same sum with the terms that add in closed form joined."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from operator import add
from typing import Any, cast

import attrs

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import PluginError
from steinreg.core.expression import Exact
from steinreg.core.family import Family, Number
from steinreg.core.registry import Registry
from steinreg.core.summands import Addend, Summands, Theorem, summands_of
from steinreg.core.sumset import pairwise_total, support_of_sum
from steinreg.core.support import Support
from steinreg.laws.affine_law import AffineLaw
from steinreg.laws.law import Law, once_per_arithmetic
from steinreg.laws.resolve import law_of


@attrs.frozen
class Term:
    """`count` independent copies of scale·X."""

    law: Law
    scale: Exact
    count: int


class Terms:
    """A shift plus terms, none of which is constant."""

    def __init__(self, summands: Summands, registry: Registry) -> None:
        laws: dict[Family, Law] = {}
        self.terms: list[Term] = []
        self.shift = summands.shift
        for (family, scale), count in summands.counts.items():
            law = laws.get(family) or laws.setdefault(family, law_of(family, registry))
            if law.support.low == law.support.high:
                self.shift += count * scale * law.support.low
            else:
                self.terms.append(Term(law, scale, count))

    def support(self) -> Support:
        return support_of_sum([(term.law.support, term.scale, term.count) for term in self.terms], self.shift)

    def total(self, of: Callable[[Law, Numeric], Number], degree: int, m: Numeric) -> Number:
        """The sum over all terms of a quantity that grows as |scale| to the power `degree`."""
        return _weighted_sum(self.terms, of, lambda term: term.count * abs(term.scale) ** degree, m)

    @once_per_arithmetic
    def mean(self, m: Numeric) -> Number:
        means = _weighted_sum(self.terms, lambda law, m: law.mean(m), lambda term: term.count * term.scale, m)
        return means + m.number(self.shift)

    @once_per_arithmetic
    def variance(self, m: Numeric) -> Number:
        return self.total(variance_of, 2, m)

    def without_moment(self, order: Exact) -> Law | None:
        return next((term.law for term in self.terms if not term.law.has_moment(order)), None)


def terms_of(law: Law) -> Terms:
    """The terms as they were given, kept with the law of their sum."""
    kept = vars(law)
    if "_terms" not in kept:
        summands = summands_of(law.family)
        assert summands is not None
        kept["_terms"] = Terms(summands, law.registry)
    return cast(Terms, kept["_terms"])


@once_per_arithmetic
def variance_of(law: Law, m: Numeric) -> Number:
    return law.variance(m)


def _weighted_sum(
    terms: Sequence[Term], of: Callable[[Law, Numeric], Number], weight: Callable[[Term], Exact], m: Numeric
) -> Number:
    parts = [of(term.law, m) * m.number(weight(term)) for term in terms]
    return pairwise_total(parts, add) if parts else m.number(0)


def limit_family(theorem: Theorem, registry: Registry) -> Callable[..., Family]:
    family: Callable[..., Family] | None = registry.resolve("limit", theorem=theorem)
    if family is None:
        raise PluginError(f"No plugin supplies the {'normal' if theorem == 'central' else 'Poisson'} law.")
    return family


def is_limit(law: Law, theorem: Theorem) -> bool:
    """Whether this is a normal law, or a Poisson law, as the plugins name them."""
    if isinstance(law, AffineLaw) and (theorem == "central" or (law.shift, law.scale) == (0, 1)):
        law = law.base
    return type(law.family) is law.registry.resolve("limit", theorem=theorem)


def joined(summands: Summands, registry: Registry) -> Summands:
    """The same sum, with each group of terms that a plugin can add up as one term."""
    counts: Counter[tuple[Family, Exact]] = Counter()
    groups: dict[Any, list[tuple[Family, Addend, int]]] = defaultdict(list)
    for (family, scale), count in summands.counts.items():
        addend = registry.resolve("addend", family=family)
        if addend is not None and scale != 1 and addend.times and (scaled := addend.times(scale)):
            family, scale, addend = scaled, 1, registry.resolve("addend", family=scaled)
        if addend is None:
            counts[family, scale] += count
        else:
            groups[addend.build, addend.fixed, scale].append((family, addend, count))
    shift = summands.shift
    for (build, fixed, scale), members in groups.items():
        family, _, count = members[0]
        if len(members) > 1 or count > 1:
            rows = [[count * x for x in (addend.shift, *addend.amounts)] for _, addend, count in members]
            moved, *amounts = (pairwise_total(column, add) for column in zip(*rows, strict=True))
            family, shift = build(*fixed, *amounts), shift + scale * moved
        counts[family, scale] += 1
    return Summands(counts, shift)
