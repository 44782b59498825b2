"""Two normal vectors side by side: what their distances and bounds need of the means and covariances."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import Unresolved
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.laws.law import Law, once_per_arithmetic
from steinreg.multivariate.laws import JointLaw
from steinreg.multivariate.matrices import (
    diagonal,
    dots,
    largest,
    spectrum,
    squared_norm,
    transposed,
    whitening,
)
from steinreg.numerics.chart import Cell, Landmark
from steinreg.numerics.integrate import integrate
from steinreg.numerics.points import Points
from steinreg.sums.terms import variance_of


class IndependentNormals:
    """Both have independent coordinates. `coordinates` has each distinct pair of them, with its count."""

    def __init__(self, coordinates: Sequence[tuple[Law, Law, int]]) -> None:
        self.coordinates = coordinates

    @once_per_arithmetic
    def _columns(self, m: Numeric) -> list[Number]:
        """The shift from p to q, the two variances, and the count."""
        rows = [
            (q.mean(m) - p.mean(m), variance_of(p, m), variance_of(q, m), n) for p, q, n in self.coordinates
        ]
        return [m.concatenate(column) for column in zip(*rows, strict=True)]

    def spread_gaps(self, m: Numeric) -> Number:
        _, first, second, _ = self._columns(m)
        return (first - second) / first

    def squared_mahalanobis(self, m: Numeric) -> Number:
        shift, variance, _, count = self._columns(m)
        return m.sum(count * m.square(shift) / variance)

    def squared_quadratic(self, m: Numeric) -> Number:
        shift, first, second, count = self._columns(m)
        return m.sum(count * (m.square(shift) + m.square(m.sqrt(first) - m.sqrt(second))))

    def mean_score_gap(self, m: Numeric) -> Number:
        shift, first, second, count = self._columns(m)
        return mean_length(shift / first, m.square(second / first - 1) / second, m.floats(count), m)


class CorrelatedNormals:
    """p's covariance is the one that is inverted where only one need be."""

    def __init__(self, p: JointLaw, q: JointLaw) -> None:
        self.p, self.q = p, q

    def shift(self, m: Numeric) -> Number:
        return self.q.mean(m) - self.p.mean(m)

    def spread_gaps(self, m: Numeric) -> Number:
        deviations = m.sqrt(diagonal(self.p.covariance(m), m))
        return (self.p.covariance(m) - self.q.covariance(m)) / deviations / deviations[:, None]

    def squared_mahalanobis(self, m: Numeric) -> Number:
        return squared_norm(m.sum(self.p.whitening(m)[0] * self.shift(m)), m)

    def hellinger(self, m: Numeric) -> Number:
        white, log_det = whitening((self.p.covariance(m) + self.q.covariance(m)) / 2, m)
        spread = (self.p.whitening(m)[1] + self.q.whitening(m)[1]) / 4 - log_det / 2
        return m.sqrt(m.abs(m.expm1(spread - squared_norm(m.sum(white * self.shift(m)), m) / 8)))

    def divergence(self, m: Numeric) -> Number:
        """KL(q‖p)."""
        excess = self.p.precision(m) * (self.q.covariance(m) - self.p.covariance(m))
        spread = m.sum(m.sum(excess)) + self.p.whitening(m)[1] - self.q.whitening(m)[1]
        return (spread + self.squared_mahalanobis(m)) / 2

    def squared_quadratic(self, m: Numeric) -> Number:
        return squared_norm(self.shift(m), m) + squared_bures(self.p.covariance(m), self.q, m)

    def mean_score_gap(self, m: Numeric) -> Number:
        """E_q‖∇log q − ∇log p‖. That gap is a normal vector."""
        precision = self.p.precision(m)
        slope = precision - self.q.precision(m)
        variances, axes = spectrum(dots(dots(slope, self.q.covariance(m), m), slope, m), m)
        means = m.sum(axes * m.sum(precision * self.shift(m)))
        return mean_length(means, variances, np.ones(self.p.dimension), m)


def squared_bures(covariance: Number, law: JointLaw, m: Numeric) -> Number:
    """The least mean squared distance between centred normal vectors with this covariance and the law's."""
    root = dots(law.whitening(m)[0], law.covariance(m), m)
    values, _ = spectrum(dots(dots(root, transposed(covariance, m), m), root, m), m)
    return m.sum(diagonal(covariance + law.covariance(m), m) - 2 * m.sqrt(values))


@once_per_arithmetic
def largest_variance(law: JointLaw, m: Numeric) -> Number:
    """In any direction. For a normal law it is 1/k, where k·I is the most that the Hessian of −log p exceeds."""
    if law.independent:
        return largest(m.concatenate([variance_of(part, m) for part in dict.fromkeys(law.marginals)]), m)
    return largest(spectrum(law.covariance(m), m)[0], m)


def mean_length(means: Number, variances: Number, counts: Number, m: Numeric) -> Number:
    """E‖Y‖ for independent normal coordinates, so many of each: ∫(1 − E exp(−u²‖Y‖²))/u² du over √π."""
    square = m.sum((m.square(means) + variances) * m.array(counts))
    if m.good_bits(square) < 8:
        raise Unresolved("two scores could not be told apart")
    square = m.sharp(square)
    shares = [m.square(means) / square, m.abs(variances) / square]
    exact = [[m.fraction(share[i]) for i in range(len(counts))] for share in shares]

    @cache
    def parameters(m: Numeric) -> list[Number]:
        return [m.array([x if x > 2.0**-300 or not m.vectorised else 0 for x in column]) for column in exact]

    def deficit(points: Points) -> Number:
        m, (drift, spread) = points.m, parameters(points.m)
        t = m.square(points.x)
        growth = 2 * t[..., None] * spread
        log = m.sum((m.log1p(growth) / 2 + t[..., None] * drift / (1 + growth)) * m.array(counts))
        return -m.expm1(-log) / t

    length = integrate(deficit, [Cell(Span(0, math.inf), [Landmark(1.0, 0.0)])], m) / m.sqrt(m.pi)
    # A variance near 0 moves the length by its error times the log of that error, at the most.
    doubt = np.logaddexp2.reduce(np.concatenate([m.log2_error(share) + np.log2(counts) for share in shares]))
    return m.widen(length, doubt + math.log2(m.bits / 4)) * m.sqrt(square)
