"""Two vectors side by side, and the distances between them that can be had exactly."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from operator import add

import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.bounds.vanishing import vanishes
from steinreg.core.errors import InputError, OutOfReach, shorten
from steinreg.core.family import Family, Number, dimension_of
from steinreg.core.registry import Registry
from steinreg.core.sumset import pairwise_total, repeated
from steinreg.core.value import ZERO, Value
from steinreg.distances.metrics import distance_in
from steinreg.distances.pair import Pair
from steinreg.laws.law import once_per_arithmetic
from steinreg.multivariate.laws import JointLaw, joint_law
from steinreg.multivariate.matrices import diagonal, squared_norm
from steinreg.multivariate.normals import CorrelatedNormals, IndependentNormals
from steinreg.numerics.accuracy import settle
from steinreg.sums.two_normals import between_normals

Counted = list[tuple[Number, int]]


def vector_pair(p: Family, q: Family, registry: Registry) -> VectorPair:
    if dimension_of(p) != dimension_of(q):
        sizes = f"{shorten(p)} has {dimension_of(p):,}, but {shorten(q)} has {dimension_of(q):,}"
        raise InputError(f"The dimensions differ: {sizes}.")
    return VectorPair(joint_law(p, registry), joint_law(q, registry))


class VectorPair:
    def __init__(self, p: JointLaw, q: JointLaw) -> None:
        self.p, self.q = p, q
        self.independent = p.independent and q.independent
        self.normal = p.normal and q.normal
        self._correlated_normals = self.normal and not self.independent

    def own_digits(self) -> int:
        return self._own_digits

    @cached_property
    def _own_digits(self) -> int:
        return int(max(self.p.family.own_digits(), self.q.family.own_digits()))

    def with_target(self, target: JointLaw) -> TargetedVectors:
        return TargetedVectors(self, target)

    @cached_property
    def coordinates(self) -> list[tuple[Pair, int]]:
        """Each distinct pair of marginal laws that differ, with its count."""
        counts = Counter(zip(self.p.marginals, self.q.marginals, strict=True))
        return [(pair, count) for laws, count in counts.items() if not (pair := Pair(*laws)).same]

    def normals(self, target: JointLaw) -> IndependentNormals | CorrelatedNormals:
        if not self.independent:
            return CorrelatedNormals(target, self.q if target is self.p else self.p)
        order = 1 if target is self.p else -1
        laws = [((pair.p, pair.q)[::order], count) for pair, count in self.coordinates]
        return IndependentNormals([(first, second, count) for (first, second), count in laws])

    @cached_property
    def shifted(self) -> bool:
        """Whether the two are normal with one covariance."""
        return self.normal and self._vanishes(self.normals(self.p).spread_gaps)

    @cached_property
    def same(self) -> bool:
        if self.p.family == self.q.family:
            return True
        if self.independent:
            return not self.coordinates
        return self.shifted and self._vanishes(lambda m: self.p.mean(m) - self.q.mean(m))

    def _vanishes(self, array: Callable[[Numeric], Number]) -> bool:
        return vanishes(lambda m: m.sum(m.reshape(m.abs(array(m)), (-1,))), self.own_digits)

    @once_per_arithmetic
    def marginal_distances(self, m: Numeric, metric: str) -> Counted:
        if not self._correlated_normals:
            return [(distance_in(pair, m, metric), count) for pair, count in self.coordinates]
        shift = self.p.mean(m) - self.q.mean(m)
        first, second = (m.sqrt(diagonal(law.covariance(m), m)) for law in (self.p, self.q))
        return [
            (between_normals(metric, shift[i], first[i], second[i], m), 1) for i in range(self.p.dimension)
        ]

    def mean_distance(self, m: Numeric) -> Number:
        if not self.independent:
            return m.sqrt(squared_norm(self.p.mean(m) - self.q.mean(m), m))
        return length([(pair.p.mean(m) - pair.q.mean(m), count) for pair, count in self.coordinates], m)

    def settled(self, metric: str, digits: int) -> Value:
        if self.same:
            return ZERO
        return settle(lambda m: self.distance(m, metric), digits, self.own_digits, is_zero=lambda: False)

    @once_per_arithmetic
    def distance(self, m: Numeric, metric: str) -> Number:
        if metric == "kl":
            return self.divergence(m, self.p)
        if metric == "hellinger" and self._correlated_normals:
            return CorrelatedNormals(self.p, self.q).hellinger(m)
        if self.p.dimension == 1 or (self.independent and sum(count for _, count in self.coordinates) == 1):
            return self.marginal_distances(m, metric)[0][0]
        if metric == "hellinger" and self.independent:
            either = union([(h**2, count) for h, count in self.marginal_distances(m, metric)])
            return either if isinstance(either, int) else m.sqrt(either)
        if metric == "wasserstein" and self.shifted:
            return self.mean_distance(m)
        if metric == "tv" and self.shifted:
            shift = m.sqrt(self.normals(self.p).squared_mahalanobis(m))
            return between_normals(metric, shift, m.number(1), m.number(1), m)
        if not self.normal and (extreme := self._extreme_marginal(metric, m)) is not None:
            return extreme
        raise OutOfReach(f"The {metric} distance between these vectors is out of reach.")

    def _extreme_marginal(self, metric: str, m: Numeric) -> Number | None:
        """The metric's maximum, if the supports or the means of one coordinate force it."""
        for pair, _ in self.coordinates:
            if metric == "wasserstein" and pair.p.has_moment(1) != pair.q.has_moment(1):
                return math.inf
            if metric in ("tv", "hellinger") and isinstance(distance_in(pair, m, "tv"), int):
                return 1
        return None

    @once_per_arithmetic
    def divergence(self, m: Numeric, first: JointLaw) -> Number:
        """KL(first‖second)."""
        second = self.q if first is self.p else self.p
        if self._correlated_normals:
            return CorrelatedNormals(second, first).divergence(m)
        parts = [
            (distance_in(pair if first is self.p else Pair(pair.q, pair.p), m, "kl"), count)
            for pair, count in self.coordinates
        ]
        whole = total(parts, m)
        return whole if self.independent or whole is math.inf else whole + _correlation_cost(first, second, m)


class TargetedVectors:
    """What a bound method is given for two vectors."""

    def __init__(self, pair: VectorPair, target: JointLaw) -> None:
        self.pair, self.target = pair, target
        self.other = pair.q if target is pair.p else pair.p

    def distance(self, metric: str, m: Numeric) -> Number:
        return self.pair.distance(m, metric)

    def mean_gap(self, m: Numeric) -> Number:
        return self.pair.mean_distance(m)


def _correlation_cost(first: JointLaw, second: JointLaw, m: Numeric) -> Number:
    """What KL(first‖second) has beyond the sum over the marginals, if one law is a correlated normal."""
    normal = second if first.independent else first
    variances = diagonal(normal.covariance(m), m)
    information = (m.sum(m.log(variances)) - normal.whitening(m)[1]) / 2
    if normal is first:
        return information
    shift = first.mean(m) - normal.mean(m)
    moments = first.covariance(m) + shift * shift[:, None]
    return (
        m.sum(m.sum(normal.precision(m) * moments)) - m.sum(diagonal(moments, m) / variances)
    ) / 2 - information


def total(parts: Counted, m: Numeric) -> Number:
    if any(type(value) is float and np.isinf(value) for value, _ in parts):
        return math.inf
    return pairwise_total([m.number(value) * count for value, count in parts], add) if parts else m.number(0)


def length(parts: Counted, m: Numeric) -> Number:
    """The Euclidean norm of a vector with so many of each entry."""
    square = total([(value**2, count) for value, count in parts], m)
    return square if square is math.inf else m.sqrt(square)


def union(parts: Counted) -> Number:
    """1 − Π(1 − x), in a form that keeps its digits when every x is small and when one is near 1."""

    def either(x: Number, y: Number) -> Number:
        return x + y * (1 - x)

    if any(isinstance(value, int) and value == 1 for value, _ in parts):
        return 1
    return pairwise_total([repeated(value, count, either) for value, count in parts], either)
