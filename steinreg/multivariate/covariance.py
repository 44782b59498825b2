"""A covariance matrix with exact entries, checked to be one."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import ComputationError, InputError, Unresolved, shorten
from steinreg.core.expression import Exact, spell
from steinreg.core.family import Number
from steinreg.core.support import ratio
from steinreg.multivariate.matrices import Indefinite, whitening
from steinreg.numerics.accuracy import FLOATS, OwnDigits, escalate, working

_SQUARED_ASYMMETRY = 10**20
"""A matrix worked out in floats is often a rounding away from symmetric. Its two halves are then averaged."""


class Covariance:
    def __init__(self, rows: Sequence[Sequence[Exact]], size: int, own_digits: OwnDigits) -> None:
        if any(len(row) != len(rows) for row in rows):
            raise _refusal("must be a square matrix")
        if len(rows) != size:
            raise _refusal(f"is {len(rows)} × {len(rows)}, but mean has {size} coordinates")
        self.entries = np.array(rows, object)
        for i, variance in enumerate(self.entries.diagonal()):
            if variance <= 0:
                raise _refusal(f"is not positive definite: cov[{i}][{i}] is {shorten(spell(variance))}")
        for i, j in combinations(range(size), 2):
            if rows[i][j] != rows[j][i]:
                if (rows[i][j] - rows[j][i]) ** 2 * _SQUARED_ASYMMETRY > rows[i][i] * rows[j][j]:
                    raise _refusal(f"is not symmetric: cov[{i}][{j}] and cov[{j}][{i}] differ")
                self.entries[i, j] = self.entries[j, i] = ratio(rows[i][j] + rows[j][i], 2)
        self.diagonal = np.count_nonzero(self.entries) == size
        if not (self.diagonal or self._plainly_definite()):
            self._check_pivots(own_digits)

    def numbers(self, m: Numeric) -> Number:
        return m.reshape(m.array(list(self.entries.flat)), self.entries.shape)

    def _plainly_definite(self) -> bool:
        with working():
            try:
                rough = FLOATS.floats(self.numbers(FLOATS))
            except Unresolved:
                return False
            deviations = np.sqrt(rough.diagonal())
            return bool(np.linalg.eigvalsh(rough / deviations / deviations[:, None])[0] > 1e-9)

    def _check_pivots(self, own_digits: OwnDigits) -> None:
        try:
            escalate(lambda m: whitening(self.numbers(m), m), own_digits)
        except Indefinite as error:
            raise _refusal(f"is not positive definite: {error}") from None
        except ComputationError:
            raise _refusal("is not positive definite: it is singular") from None


def _refusal(fault: str) -> InputError:
    return InputError(f"multivariate_normal: cov {fault}.")
