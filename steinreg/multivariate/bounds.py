"""Bounds on the distance between two vectors. The Wasserstein distance has the Euclidean cost."""

from __future__ import annotations

import math

from steinreg.arithmetic.numeric import Numeric
from steinreg.bounds.stein_pair import SteinPair
from steinreg.core.errors import NotApplicable
from steinreg.core.family import Number
from steinreg.multivariate.laws import JointLaw
from steinreg.multivariate.matrices import diagonal, largest, with_diagonal
from steinreg.multivariate.normals import largest_variance, squared_bures
from steinreg.multivariate.pair import TargetedVectors, length, total, union
from steinreg.numerics.accuracy import Divergent


def marginals(vectors: TargetedVectors, metric: str, m: Numeric) -> Number:
    if vectors.pair.normal and not vectors.pair.independent and metric == "hellinger":
        raise NotApplicable("the distance itself is no harder to find")
    distances = vectors.pair.marginal_distances(m, metric)
    if metric == "wasserstein" or not distances:
        return length(distances, m)
    if any(isinstance(value, int) for value, _ in distances):
        return 1
    return largest(m.concatenate([value for value, _ in distances]), m)


def coupling(vectors: TargetedVectors, metric: str, m: Numeric) -> Number:
    """Each coordinate is coupled by itself."""
    pair = vectors.pair
    if metric == "wasserstein" and (pair.independent or not pair.normal):
        apart = total(pair.marginal_distances(m, metric), m)
        return apart if apart is math.inf else apart + _decorrelation(pair.p, m) + _decorrelation(pair.q, m)
    if not pair.independent:
        raise NotApplicable("the coordinates are not independent")
    return union(pair.marginal_distances(m, metric))


def from_kl(vectors: TargetedVectors, metric: str, m: Numeric) -> Number:
    """The inequalities of Pinsker and of Bretagnolle and Huber, and hellinger² ≤ 1 − exp(−kl/2)."""
    try:
        kl = vectors.pair.divergence(m, vectors.other)
    except Divergent:
        kl = math.inf
    if kl is math.inf:
        return 1
    return m.sqrt(m.abs(m.expm1(kl / -2) if metric == "hellinger" else m.minimum(kl / 2, -m.expm1(-kl))))


def quadratic(vectors: TargetedVectors, metric: str, m: Numeric) -> Number:
    """The Wasserstein distance of order 2."""
    pair = vectors.pair
    if not pair.normal:
        raise NotApplicable("the laws are not both normal")
    return pair.mean_distance(m) if pair.shifted else m.sqrt(m.abs(pair.normals(pair.p).squared_quadratic(m)))


def log_concave(vectors: TargetedVectors, metric: str, m: Numeric) -> Number:
    """E_q‖∇log q − ∇log p‖/k. Unless q is normal too, the root mean square stands in for the mean."""
    pair, target = vectors.pair, vectors.target
    if not target.normal:
        raise NotApplicable("the target is not normal, so the curvature of its log-density is not known")
    if pair.normal:
        return pair.normals(target).mean_score_gap(m) * largest_variance(target, m)
    informations = []
    for laws, count in pair.coordinates:
        coordinate = SteinPair(laws, laws.p if target is pair.p else laws.q)
        coordinate.require_setting()
        coordinate.require_no_jump()
        informations.append((coordinate.fisher_information(m), count))
    if target.independent:
        return m.sqrt(total(informations, m)) * largest_variance(target, m)
    widest = largest(diagonal(target.covariance(m), m), m)
    return m.sqrt(total(informations, m)) * widest + _decorrelation(target, m)


def _decorrelation(law: JointLaw, m: Numeric) -> Number:
    """A bound on the distance from a normal law to the product of its marginals."""
    if law.independent:
        return 0
    return m.sqrt(m.abs(squared_bures(with_diagonal(diagonal(law.covariance(m), m), m), law, m)))
