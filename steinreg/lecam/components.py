"""Mixtures taken apart, so that what two laws have in common drops out of their difference exactly."""

from __future__ import annotations

from steinreg.core.expression import Exact
from steinreg.core.support import ratio
from steinreg.distances.pair import Pair
from steinreg.laws.law import Law
from steinreg.laws.mixture_law import MixtureLaw

Components = list[tuple[Exact, Law]]


def components(law: Law) -> Components:
    """The laws that are not mixtures of which this one is made, with their weights."""
    if not isinstance(law, MixtureLaw):
        return [(1, law)]
    return [(outer * inner, part) for outer, mixed in law.parts for inner, part in components(mixed)]


def without_common_part(pair: Pair) -> Pair:
    """Two laws whose difference is a positive multiple of this pair's.

    Under a shared hump p − q can be thousands of digits smaller than p, and its sign out of reach.
    """
    net: dict[object, tuple[Exact, Law]] = {}
    signed = components(pair.p) + [(-weight, part) for weight, part in components(pair.q)]
    for weight, part in signed:
        net[part.family] = net.get(part.family, (0, part))[0] + weight, part
    first, second = ([(side * w, part) for w, part in net.values() if side * w > 0] for side in (1, -1))
    if len(net) == len(signed) or not first:
        return pair
    return Pair(_rescaled(pair.p, first), _rescaled(pair.q, second))


def _rescaled(whole: Law, parts: Components) -> Law:
    if len(parts) == 1:
        return parts[0][1]
    total = sum(weight for weight, _ in parts)
    return MixtureLaw(whole.family, whole.registry, [(ratio(w, total), part) for w, part in parts])
