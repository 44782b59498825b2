"""Observations, sorted into the cells of a pair of laws so that each cell's can be evaluated at once."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import attrs
import numpy as np

from steinreg.arithmetic.numeric import Floats, Numeric, Plain
from steinreg.core.errors import InputError, shorten
from steinreg.core.exact import to_exact
from steinreg.core.expression import Exact, free_names, is_infinite, own_digits
from steinreg.core.limits import MAX_ROWS
from steinreg.core.support import Span, atom
from steinreg.numerics.chart import Cell
from steinreg.numerics.points import Points

_BLOCK = 1 << 16
_FLOAT_DIGITS = 17


@attrs.frozen(eq=False)
class Group:
    """Distinct observations that lie in one hull, by their indices in the sample.

    `cell` is None for one at an edge or a break of a density, or outside both supports.
    """

    sample: Sample
    indices: Plain
    hull: Span
    cell: Cell | None = None

    @property
    def counts(self) -> Plain:
        return self.sample.counts[self.indices]

    def points(self, m: Numeric) -> Points:
        sample, anchor = self.sample, self.hull.low if self.hull.is_atom else self.hull.origin
        if m.vectorised and not anchor and sample.are_floats:
            return Points(m, 0, m.array(sample.floats[self.indices]), self.hull)
        return Points(m, anchor, m.array([sample.exact(i) - anchor for i in self.indices]), self.hull)


class Sample:
    """The distinct values in order, and how often each occurs. A float means the decimal that it prints as."""

    def __init__(self, data: Any, weights: Any = None) -> None:
        values = _flat(data, "data")
        repeats = np.ones(len(values), int) if weights is None else _repeats(_flat(weights, "weights"))
        if len(repeats) != len(values):
            raise InputError(f"There are {len(values):,} observations but {len(repeats):,} weights.")
        self.size = int(repeats.sum())
        if not self.size:
            raise InputError("There are no observations.")
        values = values[repeats > 0]
        self.are_floats = _fits_floats(values)
        self._distinct, places = np.unique(
            values.astype(float) if self.are_floats else np.array([_finite(x) for x in values], object),
            return_inverse=True,
        )
        self.floats = self._distinct if self.are_floats else np.array([_float(x) for x in self._distinct])
        self.counts = np.bincount(places, repeats[repeats > 0])

    def exact(self, index: int) -> Exact:
        return to_exact(self._distinct[index])

    def own_digits(self) -> int:
        return _FLOAT_DIGITS if self.are_floats else max(map(own_digits, self._distinct))

    def groups(self, cells: Sequence[Cell]) -> Iterator[Group]:
        """Every distinct value once. An atom takes precedence over an interval around it."""
        left = np.ones(len(self.floats), bool)
        for cell in sorted(cells, key=lambda cell: not cell.span.step):
            members = self._members(cell.span, left)
            left[members] = False
            for start in range(0, len(members), _BLOCK):
                yield Group(self, members[start : start + _BLOCK], cell.span, cell)
        for index in np.flatnonzero(left):
            yield Group(self, np.array([index]), Span(self.exact(index), self.exact(index)))

    def _members(self, span: Span, left: Plain) -> Plain:
        """Floats pick the candidates, and exact numbers decide the close calls."""
        low, high = _float(span.low), _float(span.high)
        within = np.arange(np.searchsorted(self.floats, low), np.searchsorted(self.floats, high, "right"))
        within = within[left[within]]
        x = self.floats[within]
        if not span.step:
            keep = (low < x) & (x < high)
            keep[~keep] = [span.low < self.exact(i) < span.high for i in within[~keep]]
            return within[keep]
        with np.errstate(all="ignore"):
            origin, step = _float(span.origin), _float(span.step)
            position = (x - origin) / step
            far = abs(position - np.round(position)) > 1e-14 * (abs(x) + abs(origin)) / step
        return within[~far][np.array([span.covers(atom(self.exact(i))) for i in within[~far]], bool)]


def _flat(given: Any, what: str) -> Plain:
    """An array that keeps every digit of the numbers given."""
    if isinstance(given, str | bytes) or not isinstance(given, Iterable) or getattr(given, "ndim", 1) != 1:
        raise InputError(f"The {what} must be a list or a flat array of numbers, not {shorten(repr(given))}.")
    values = np.asarray(given) if hasattr(given, "dtype") else list(islice(given, MAX_ROWS + 1))
    if len(values) > MAX_ROWS:
        raise InputError(f"There may be at most {MAX_ROWS:,} rows of {what}.")
    if isinstance(values, list) and set(map(type, values)) not in ({float}, {int}):
        return np.fromiter(values, object, len(values))
    return np.asarray(values)


def _repeats(weights: Plain) -> Plain:
    counts = (
        weights.astype(float) if _fits_floats(weights) else np.array([_float(_finite(w)) for w in weights])
    )
    if (counts < 0).any() or not counts.sum() < 2**53 or (counts % 1).any():
        raise InputError(
            "The weights of a test count observations: whole numbers ≥ 0, with a sum below 2^53."
        )
    return counts.astype(int)


def _fits_floats(values: Floats) -> bool:
    if values.dtype == np.float64:
        return bool(np.isfinite(values).all())
    return values.dtype.kind in "iub" and bool(abs(values.astype(float)).max(initial=0) < 2**53)


def _finite(value: object) -> Exact:
    number = to_exact(value)
    if is_infinite(number) or free_names(number):
        raise InputError(f"Data must be finite numbers, not {shorten(value)}.")
    return number


def _float(x: Exact) -> float:
    return float(x) if abs(x) <= sys.float_info.max else math.inf if x > 0 else -math.inf
