"""A lattice law against a density p: d ≤ d(p, p̂) + a lattice bound, with p̂ the density rounded to the lattice."""

from __future__ import annotations

import math
from collections.abc import Callable

from steinreg.arithmetic.numeric import Numeric
from steinreg.bounds import kernel, score
from steinreg.bounds.stein_pair import SteinPair, once_per_pair
from steinreg.core.errors import NotApplicable
from steinreg.core.family import Number
from steinreg.core.summands import summands_of
from steinreg.core.support import ratio
from steinreg.distances.metrics import distance_in
from steinreg.distances.pair import Pair
from steinreg.laws.affine_law import moved_law
from steinreg.laws.rounded_law import rounded_law

_MOST_TERMS = 30


def score_bound(pair: SteinPair, metric: str, m: Numeric) -> Number:
    return _through_rounding(score.score_bound, pair, metric, m)


def kernel_bound(pair: SteinPair, metric: str, m: Numeric) -> Number:
    return _through_rounding(kernel.kernel_bound, pair, metric, m)


def _through_rounding(
    lattice_bound: Callable[[SteinPair, str, Numeric], Number], pair: SteinPair, metric: str, m: Numeric
) -> Number:
    rounding = _rounding_of(pair.pair)
    bound = lattice_bound(rounding.stein_pair(pair), metric, m)
    if bound is math.inf:
        return bound
    total = bound + distance_in(rounding.error, m, metric)
    return total * m.number(rounding.step) if metric == "wasserstein" else total


class Rounding:
    """Both laws moved so that the lattice is the integers, and the density rounded to them."""

    def __init__(self, pair: Pair) -> None:
        self.dense, stepping = (pair.q, pair.p) if pair.p.support.runs else (pair.p, pair.q)
        lattice = stepping.support.lattice
        if lattice is None or self.dense.support.runs:
            raise NotApplicable("it is for a law on a lattice against a density")
        if (summands := summands_of(stepping.family)) and sum(summands.counts.values()) > _MOST_TERMS:
            raise NotApplicable("its cost grows with the number of terms, and this sum has many")
        self.step = lattice.step
        shift, scale = ratio(-lattice.origin, self.step), ratio(1, self.step)
        moved, self._stepping = (moved_law(law, shift, scale) for law in (self.dense, stepping))
        self._rounded = rounded_law(moved.registry.family("rounded")(moved.family), moved)  # type: ignore[call-arg]
        self.error = Pair(moved, self._rounded)
        self._on_lattice = Pair(self._rounded, self._stepping)
        self._targeted: dict[SteinPair, SteinPair] = {}

    def stein_pair(self, pair: SteinPair) -> SteinPair:
        if pair not in self._targeted:
            target = self._rounded if pair.target is self.dense else self._stepping
            self._targeted[pair] = SteinPair(self._on_lattice, target, pair.chosen_setting)
        return self._targeted[pair]


_rounding_of = once_per_pair(Rounding)
