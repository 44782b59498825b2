"""The nodes and weights of the quadrature rules, at any precision."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.core.family import Number
from steinreg.numerics.accuracy import FLOATS, precise

_TAIL_COEFFICIENTS = 3


class ClenshawCurtis:
    """Chebyshev points on [−1, 1], ends included so that no kink can hide between a node and an end."""

    def __init__(self, order: int, m: Numeric) -> None:
        self.order, self.m = order, m
        # Sines are exact at the middle, and symmetric about it.
        self.nodes = m.sharp(m.sin(m.pi * m.array(np.arange(-order / 2, order / 2 + 1)) / order))
        self._halved_ends = np.ones(order + 1, dtype=int)
        self._halved_ends[1:-1] = 2
        even = np.arange(0, order + 1, 2)
        moments = [Fraction(2 * int(self._halved_ends[k]), order * (1 - k * k)) for k in even.tolist()]
        half = m.transform(m.array(moments), self._polynomials(even)[:, : order // 2 + 1])
        weights = m.concatenate([half, half[-2::-1]]) * m.array(self._halved_ends / 2)
        tail = self._polynomials(np.arange(order - _TAIL_COEFFICIENTS, order)).T * self._halved_ends[:, None]
        self._matrix = np.column_stack([m.fixed(weights), tail])

    def _polynomials(self, degrees: Plain) -> Plain:
        """The Chebyshev polynomials of these degrees (rows) at the nodes (columns)."""
        cosines = self.m.fixed(self.nodes)[::-1]
        circle = np.concatenate([cosines, cosines[-2:0:-1]])
        return circle[np.outer(degrees, np.arange(self.order, -1, -1)) % (2 * self.order)]

    def apply(self, values: Number) -> tuple[Number, Plain]:
        """The integral of each row over [−1, 1], and log₂ of its last Chebyshev coefficients: its error."""
        sums = self.m.transform(values, self._matrix)
        return sums[..., 0], self.m.log2(sums[..., 1:]).max(-1) - math.log2(self.order)

    @cached_property
    def _to_coefficients(self) -> Plain:
        return self._polynomials(np.arange(self.order + 1)).T * self._halved_ends[:, None]

    def coefficients(self, values: Number) -> Number:
        """Chebyshev coefficients of the polynomial through each row of values."""
        halves = self.m.array(self._halved_ends / 2)
        return self.m.transform(values, self._to_coefficients) * (halves / self.order)

    def antiderivative(self, values: Number) -> Number:
        """Chebyshev coefficients of an antiderivative of the polynomial through each row of values."""
        m, c = self.m, self.coefficients(values)
        zero = m.broadcast(0, (m.shape(c)[0], 1))
        # Doubling the first coefficient makes one formula serve every degree.
        c = m.concatenate([c[:, :1] * 2, c[:, 1:], zero, zero])
        return m.concatenate([zero, (c[:, :-2] - c[:, 2:]) / m.array(2.0 * np.arange(1, self.order + 2))])


@lru_cache(32)
def clenshaw_curtis_of_order(order: int, m: Numeric) -> ClenshawCurtis:
    return ClenshawCurtis(order, m)


def clenshaw_curtis(depth: int, m: Numeric) -> ClenshawCurtis:
    """The rule that reaches `depth` bits with the fewest evaluations on typical panels."""
    return clenshaw_curtis_of_order(32 if m.bits == FLOATS.bits else 4 * math.ceil(depth / 10 + 2), m)


@lru_cache(128)
def gauss_laguerre(count: int, m: Numeric) -> tuple[Number, Number]:
    """Nodes and weights for integrals against exp(−v) over v > 0."""
    nodes, weights = np.polynomial.laguerre.laggauss(count)
    if m.bits == FLOATS.bits:
        return m.array(nodes), m.array(weights)
    fine = precise(m.bits + 32)
    v = fine.array(nodes)
    for _ in range((m.bits // 40).bit_length() + 1):
        previous, current = fine.broadcast(1, (count,)), 1 - v
        for k in range(1, count):
            previous, current = current, fine.sharp((current * (2 * k + 1 - v) - previous * k) / (k + 1))
        slope = (current - previous) * count / v
        at, v = v, fine.sharp(v - current / slope)
    exact = [[fine.fraction(x) for x in row] for row in (at, 1 / (at * slope * slope))]
    return m.array(exact[0]), m.array(exact[1])


@lru_cache(32)
def gregory(order: int, m: Numeric) -> tuple[Number, Number]:
    """Weights on f(k), …, f(k + order) for Σ_{j≥k} f(j) − ∫_k f, and for the last term of that series."""
    coefficients = [Fraction(1)]
    for n in range(1, order + 2):
        coefficients.append(
            sum(coefficients[n - j] * Fraction((-1) ** (j + 1), j + 1) for j in range(1, n + 1)) + Fraction(0)
        )

    def term(degree: int, j: int) -> Fraction:
        return coefficients[degree + 1] * (1 - (degree + j) % 2 * 2) * math.comb(degree, j)

    weights = [sum(term(degree, j) for degree in range(j, order + 1)) for j in range(order + 1)]
    last = [term(order, j) + term(order - 1, j) / 2 for j in range(order + 1)]
    return m.array(weights), m.array(last)
