"""Observations, with their weights and the other columns that a model names, held exactly."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from steinreg.arithmetic.exact_array import DecimalArray, ExactArray
from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.core.expression import Exact, own_digits
from steinreg.core.family import Number
from steinreg.laws.law import once_per_arithmetic

_BLOCK = 1 << 15
_FEW = 500

OBSERVED = "the observation"
"""The name of the observed column in formulas. It is no identifier, so no name in a model can clash."""


@attrs.frozen(slots=False)
class Rows:
    columns: Mapping[str, ExactArray] = attrs.field(hash=False)
    weights: ExactArray | None
    positions: Plain = attrs.field(eq=False)
    """Where each row first stood in the user's data, counted from 0."""

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, chosen: Plain) -> Rows:
        columns = {name: column[chosen] for name, column in self.columns.items()}
        return Rows(columns, None if self.weights is None else self.weights[chosen], self.positions[chosen])

    def __reduce__(self) -> tuple[Any, ...]:
        return Rows, (self.columns, self.weights, self.positions)

    def blocks(self) -> Iterator[Rows]:
        """Parts short enough that exact arithmetic on one takes little memory."""
        return (self[slice(start, start + _BLOCK)] for start in range(0, len(self), _BLOCK))

    def row(self, index: int) -> dict[str, Exact]:
        return {name: column.item(index) for name, column in self.columns.items()}

    def weight(self, index: int) -> Exact:
        return 1 if self.weights is None else self.weights.item(index)

    def merged(self, names: Iterable[str]) -> Rows:
        """Only these columns, with equal rows made one and their weights added."""
        columns = {name: self.columns[name] for name in names}
        keys = [column.sort_keys()[0] for column in columns.values()] or [np.zeros(len(self))]
        order = np.argsort(keys[0]) if len(keys) == 1 else np.lexsort([_ranks(key) for key in keys])
        changes = np.any([(ranked := key[order])[1:] != ranked[:-1] for key in keys], axis=0)
        starts = np.flatnonzero(np.concatenate([[True], changes]))
        if len(starts) == len(self):
            return Rows(columns, self.weights, self.positions)
        weights: ExactArray
        if self.weights is None:
            weights = DecimalArray(np.diff(starts, append=len(self)).astype(float))
        else:
            weights = ExactArray(
                np.add.reduceat(self.weights.numerators[order], starts), self.weights.denominator
            )
        first = np.minimum.reduceat(order, starts)
        return Rows({name: column[first] for name, column in columns.items()}, weights, self.positions[first])

    @cached_property
    def extremes(self) -> list[int]:
        """The rows in which some column is at its least or its greatest."""
        keys = [column.sort_keys()[0] for column in self.columns.values()]
        return sorted({0, *(int(pick(key)) for key in keys for pick in (np.argmin, np.argmax))})

    @once_per_arithmetic
    def numbers(self, m: Numeric) -> tuple[dict[str, Number], Number | None]:
        """The columns and the weights in an arithmetic."""
        columns = {name: column.numbers(m) for name, column in self.columns.items()}
        return columns, None if self.weights is None else self.weights.numbers(m)

    @cached_property
    def own_digits(self) -> int:
        columns = [column for column in (*self.columns.values(), self.weights) if column]
        # A long column gives a quick estimate, which takes every float to have 17 digits.
        if len(self) > _FEW:
            return max(column.own_digits() for column in columns)
        return max(own_digits(number) for column in columns for number in column.tolist())


def _ranks(key: Plain) -> Plain:
    return np.unique(key, return_inverse=True)[1] if key.dtype == object else key
