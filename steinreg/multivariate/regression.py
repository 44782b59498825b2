"""The Gaussian linear model y = Xβ + σ·noise, and its normal posteriors."""

from __future__ import annotations

import math
from functools import cached_property

import attrs
import numpy as np

from steinreg.arithmetic.exact_array import DecimalArray
from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.core.arguments import checked
from steinreg.core.errors import ComputationError, InputError
from steinreg.core.expression import Exact, own_digits
from steinreg.core.family import Number
from steinreg.core.limits import MAX_CORRELATED, MAX_ROWS
from steinreg.core.parameters import POSITIVE
from steinreg.core.registry import Registry
from steinreg.core.support import ratio
from steinreg.multivariate.draws import finite_array
from steinreg.multivariate.laws import JointLaw, NormalLaw
from steinreg.multivariate.matrices import dots, transposed, whitening
from steinreg.numerics.accuracy import FLOATS, escalate

_LIMB_BITS = 16
_BLOCK_ROWS = 2**14


@attrs.frozen(eq=False)
class _Described:
    """What stands for the family of a posterior, whose parameters are computed."""

    text: str
    dimension: int
    digits: int

    def own_digits(self) -> int:
        return self.digits

    def __str__(self) -> str:
        return self.text


class LinearModel:
    def __init__(self, design: object, response: object, sigma: object, registry: Registry) -> None:
        x, y = finite_array(design, "design"), finite_array(response, "response")
        x, y = x[:, None] if x.ndim == 1 else x, y[:, 0] if y.shape[1:] == (1,) else y
        if x.ndim != 2 or not x.size or len(x) > MAX_ROWS or x.shape[1] > MAX_CORRELATED:
            limits = f"at most {MAX_ROWS:,} rows and {MAX_CORRELATED} columns"
            raise InputError(f"design must be a matrix of {limits}, not of the shape {x.shape}.")
        if y.shape != x.shape[:1]:
            raise InputError(f"design has {len(x):,} rows, but response has the shape {y.shape}.")
        self.dimension, self.registry = x.shape[1], registry
        self._data = np.column_stack([x, y])
        self._variance: Exact = checked(sigma, POSITIVE, "sigma") ** 2

    def _products(self, m: Numeric) -> Number:
        """[X y]ᵀ[X y]/σ²."""
        if m.bits == FLOATS.bits:
            rough = m.transform(m.array(self._data.T), self._data)
            products = m.widen(rough, m.log2_error(rough) + math.log2(len(self._data)) / 2)
        else:
            products = m.reshape(m.array(self._exact_products), (self.dimension + 1, -1))
        return products / m.number(self._variance)

    @cached_property
    def _exact_products(self) -> list[Exact]:
        total = np.zeros((self.dimension + 1,) * 2, object)
        for start in range(0, len(self._data), _BLOCK_ROWS):
            columns = [DecimalArray(column) for column in self._data[start : start + _BLOCK_ROWS].T]
            units = np.array([column.denominator for column in columns], object)
            whole = _gram(np.array([column.numerators for column in columns], object))
            total += np.frompyfunc(ratio, 2, 1)(whole, np.outer(units, units))
        return list(total.flat)

    def posterior(self, prior: JointLaw | None, name: str) -> NormalLaw:
        """Under a normal prior, or a flat one."""

        def moments(m: Numeric) -> tuple[Number, Number]:
            products = self._products(m)
            precision, pull = products[:-1, :-1], products[-1, :-1]
            if prior is not None:
                precision, pull = (
                    precision + prior.precision(m),
                    pull + m.sum(prior.precision(m) * prior.mean(m)),
                )
            columns = transposed(whitening(precision, m)[0], m)
            covariance = dots(columns, columns, m)
            return m.sum(covariance * pull), covariance

        digits = DecimalArray(self._data.ravel()).own_digits() + own_digits(self._variance)
        described = _Described(name, self.dimension, max(digits, prior.family.own_digits() if prior else 0))
        law = NormalLaw(described, self.registry, moments)
        try:
            escalate(law.covariance, described.own_digits)
        except ComputationError:
            raise InputError(
                "The columns of design are linearly dependent, so a flat prior has no posterior."
                " Give a normal baseline=."
            ) from None
        return law


def _gram(rows: Plain) -> Plain:
    """rows·rowsᵀ for Python ints, from limbs that are short enough for floats to multiply exactly."""
    sizes, signs = abs(rows), np.where(rows < 0, -1.0, 1.0)
    words = int(sizes.max()).bit_length() // 64 + 1
    packed = np.stack([(sizes >> 64 * k & 2**64 - 1).astype("<u8", order="C") for k in range(words)], -1)
    limbs = np.moveaxis(packed.view("<u2"), -1, 0) * signs
    used = [k for k, limb in enumerate(limbs) if limb.any()]
    blocks = (
        (limbs[i] @ limbs[j].T).astype(np.int64).astype(object) << _LIMB_BITS * (i + j)
        for i in used
        for j in used
    )
    return sum(blocks, np.zeros((len(rows), len(rows)), object))
