"""Vectors and matrices in any arithmetic, with the errors of their entries."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations

import numpy as np

from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.core.errors import InputError, Unresolved
from steinreg.core.family import Number
from steinreg.numerics.accuracy import FLOATS

_MOST_SWEEPS = 30
_SPARE_BITS = 16
_LARGE = 16


class Indefinite(InputError):
    """A matrix is not positive definite."""


def stacked(rows: Sequence[Number], m: Numeric) -> Number:
    return m.rearrange(lambda *arrays: np.stack(arrays), *rows)


def transposed(a: Number, m: Numeric) -> Number:
    return m.rearrange(lambda array: np.ascontiguousarray(array.T), a)


def diagonal(a: Number, m: Numeric) -> Number:
    return m.rearrange(np.diagonal, a)


def with_diagonal(entries: Number, m: Numeric) -> Number:
    return m.where(np.eye(m.shape(entries)[0], dtype=bool), entries, 0)


def dots(a: Number, b: Number, m: Numeric) -> Number:
    """a·bᵀ: each row of a against each row of b."""
    if m.vectorised or m.shape(b)[1] < _LARGE or not np.all(np.isfinite(sizes := m.log2_bound(b).max(1))):
        return stacked([m.sum(b * a[i]) for i in range(m.shape(a)[0])], m)
    # In multiprecision, products of integers are many times faster.
    units = m.array([Fraction(2) ** math.ceil(size) for size in sizes])
    products = m.transform(a, m.fixed(transposed(b / units[:, None], m))) * units
    return m.widen(products, np.logaddexp2.reduce(m.log2_bound(a), 1)[:, None] + m.log2_error(b).max(1))


def squared_norm(x: Number, m: Numeric) -> Number:
    return m.sum(m.reshape(m.square(x), (-1,)))


def largest(x: Number, m: Numeric) -> Number:
    """The largest of some numbers, of which any within the errors of the top one may be the largest."""
    top = x[int(np.argmax(m.floats(x, -np.nan_to_num(np.max(m.log2(x)), neginf=0, posinf=0))))]
    gaps = x - top
    return m.widen(top, np.max(m.log2_bound(gaps), initial=-math.inf, where=m.sign(gaps) >= 0))


def whitening(a: Number, m: Numeric) -> tuple[Number, Number]:
    """The triangular W with W·a·Wᵀ = I, and log det a."""
    if m.shape(a)[0] >= _LARGE:
        # Bounds on the error of an elimination grow with each step, unless the matrix is close to I already.
        with suppress(np.linalg.LinAlgError):
            rough = np.tril(np.linalg.inv(np.linalg.cholesky(m.floats(a))))
            if np.all(np.isfinite(rough)):
                first = m.array(rough)
                second, log_det = _eliminate(dots(dots(first, a, m), first, m), m)
                return dots(second, transposed(first, m), m), log_det - 2 * m.sum(m.log(diagonal(first, m)))
    return _eliminate(a, m)


def _eliminate(a: Number, m: Numeric) -> tuple[Number, Number]:
    size = m.shape(a)[0]
    rows, pivots, lower = [], [], m.array(np.zeros((size, 0)))
    for k in range(size):
        pivots.append(pivot := a[0, 0])
        if m.sign(pivot) < 0:
            raise Indefinite(f"its leading {k + 1} × {k + 1} block has a negative determinant")
        if m.good_bits(pivot) < 8:
            raise Unresolved("a matrix is too close to singular")
        lower = m.concatenate([lower, m.array(np.eye(size - k, 1))])
        rows.append(m.concatenate([lower[0], m.array(np.zeros(size - k - 1))]) / m.sqrt(pivot))
        factors = a[1:, :1] / pivot
        a, lower = a[1:, 1:] - factors * a[0, 1:], lower[1:] - factors * lower[0]
    return stacked(rows, m), m.sum(m.log(m.concatenate(pivots)))


def spectrum(a: Number, m: Numeric) -> tuple[Number, Number]:
    """The eigenvalues of a symmetric matrix, and as rows the eigenvectors of one that is within their error."""
    size, scale = m.shape(a)[0], float(np.max(m.log2_bound(a)))
    if not -900 < scale < 900 and (m.vectorised or not math.isfinite(scale)):
        raise Unresolved("a matrix is beyond the range of this arithmetic")
    inherited = np.logaddexp2.reduce(2 * m.log2_error(a), axis=None) / 2
    if m.bits == FLOATS.bits:
        values, columns = np.linalg.eigh(m.floats(a))
        rounding = math.log2(4 + size / 4) - 52
        error = np.logaddexp2(inherited, np.log2(abs(values).max()) + rounding)
        return m.widen(m.array(values), error), m.widen(m.array(columns.T.copy()), rounding)
    point, unit = m.bits + _SPARE_BITS, m.number(2) ** math.ceil(scale)
    scaled = m.reshape(a / unit, (-1,))
    whole = np.array([round(m.fraction(scaled[i]) * 2**point) for i in range(size * size)], object)
    values, vectors = _jacobi(whole.reshape(size, size), point)
    values, vectors = (m.array(list(x.flat)) / m.number(2**point) for x in (values, vectors))
    rounding = 2 * math.log2(size) + 8 - point
    error = np.logaddexp2(inherited, scale + rounding)
    return m.widen(values * unit, error), m.reshape(m.widen(vectors, rounding), (size, size))


def _jacobi(a: Plain, point: int) -> tuple[Plain, Plain]:
    """Jacobi's rotations on integers in units of 2^−point. From the eigenvectors in floats, few sweeps are left."""
    one, size = 1 << point, len(a)
    start = np.linalg.eigh((a / one).astype(float))[1].T
    v = (start * 2.0**52).astype(np.int64).astype(object) << point - 52
    for _ in range(math.ceil(math.log2(point / 40))):
        v = (3 * v - ((v @ v.T >> point) @ v >> point)) >> 1
    both = np.hstack([(v @ a >> point) @ v.T >> point, v])
    for _ in range(_MOST_SWEEPS):
        turned = False
        for i, j in combinations(range(size), 2):
            off, gap = both[i, j], both[j, j] - both[i, i]
            if abs(off) > 16 * size:
                turned = True
                root = abs(gap << point) + math.isqrt(gap**2 + 4 * off**2 << 2 * point)
                tangent = ((2 if gap >= 0 else -2) * off << 2 * point) // root
                cos = one**2 // math.isqrt(one**2 + tangent**2)
                sin = tangent * cos >> point
                rows = np.array([[cos, -sin], [sin, cos]], object) @ both[[i, j]] >> point
                step = tangent * off >> point
                rows[:, [i, j]] = [[both[i, i] - step, 0], [0, both[j, j] + step]]
                both[[i, j]], both[:, [i, j]] = rows, rows[:, :size].T
        if not turned:
            return both.diagonal(), both[:, size:]
    raise Unresolved("the eigenvalues of a matrix did not settle")
