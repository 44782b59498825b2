"""Reading dependency neighbourhoods and joint probabilities, and holding them against the probabilities."""

from __future__ import annotations

from collections.abc import Sized
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from steinreg.arithmetic.numeric import Floats, Plain
from steinreg.core.errors import InputError

_ROUNDING = 1e-9
"""Joint probabilities that the user worked out in floats may miss their limits by this share."""


def neighbour_pairs(given: Any, count: int) -> tuple[Plain, Plain]:
    """Every (i, j) with j ≠ i in the neighbourhood of i, in order."""
    if not sparse.issparse(given):
        if not isinstance(given, Sized) or isinstance(given, str | dict) or getattr(given, "ndim", 1) == 0:
            raise InputError("neighbourhoods must be a matrix, or a list of indices for each event.")
        if len(given) != count:
            raise InputError(f"There are {count:,} probabilities but {len(given):,} neighbourhoods.")
        given = _from_rows(given, count)
    _check_shape(given, count, "neighbourhoods")
    pattern = sparse.csr_array(given, copy=True)
    pattern.sum_duplicates()
    rows = np.repeat(np.arange(count, dtype=pattern.indices.dtype), np.diff(pattern.indptr))
    kept = (pattern.data != 0) & (rows != pattern.indices)
    return rows[kept], pattern.indices[kept]


def _from_rows(given: Any, count: int) -> Any:
    """A square table of zeros and ones is a matrix. Any other rows are lists of indices."""
    table = isinstance(given, np.ndarray) and given.ndim == 2
    try:
        lengths = np.full(count, given.shape[1]) if table else np.fromiter(map(len, given), int, count)
        entries = np.ravel(given) if table else np.array(list(chain.from_iterable(given)), float)
        whole = entries.ndim == 1 and np.all(entries % 1 == 0)
    except (TypeError, ValueError):
        whole = False
    if not whole:
        raise InputError("Each neighbourhood must be a list of whole numbers: the indices of events.")
    square = np.all(lengths == count) and (count > 2 or table)
    if entries.dtype == bool or (square and np.all((entries == 0) | (entries == 1))):
        return entries.reshape(count, -1) != 0
    ends = np.cumsum(lengths)
    if np.any(stray := (entries < 0) | (entries >= count)):
        place = np.argmax(stray)
        found = f"Neighbourhood {np.searchsorted(ends, place, 'right')} names event {entries[place]:.0f}"
        raise InputError(f"{found}, but the events are numbered from 0 to {count - 1}.")
    parts = np.ones(len(entries), bool), entries.astype(int), np.append(0, ends)
    return sparse.csr_array(parts, shape=(count, count))


def joint_at(given: Any, p: Floats, rows: Plain, columns: Plain) -> Plain:
    """The entries of a matrix of joint probabilities at the pairs of neighbours."""
    try:
        matrix = sparse.csr_array(given) if sparse.issparse(given) else np.asarray(given)
        _check_shape(matrix, len(p), "joint")
        stated = sparse.csr_array(matrix.astype(float))
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError("joint must be a number, or a square matrix of numbers.") from None
    others = (stated - stated.multiply(_matrix(np.ones(len(rows), bool), rows, columns, len(p)))).tocoo()
    i, j = others.coords
    _refuse(
        (i != j) & _differ(others.data, p[i] * p[j]),
        (i, j, others.data),
        "but as {1} is not in the neighbourhood of {0} they are independent",
    )
    return matrix[rows, columns] if len(rows) else np.zeros(0)


def check_joint(joint: Floats, p: Floats, rows: Plain, columns: Plain) -> None:
    """`joint` has an entry for each pair of neighbours."""
    first, second, found = p[rows], p[columns], (rows, columns, joint)
    _refuse(~(joint >= 0), found, "which is not a probability")
    _refuse(joint > np.minimum(first, second) * (1 + _ROUNDING), found, "which is more than one of them has")
    _refuse(joint < first + second - 1 - _ROUNDING, found, "but events that likely must overlap more")
    # A pair that is missing from the transpose is independent.
    places = _matrix(np.arange(1, len(rows) + 1), rows, columns, len(p)).T.tocsr()
    reverse = places[rows, columns] if len(rows) else rows
    mutual = reverse > 0
    _refuse(mutual & _differ(joint, joint[reverse - 1]), found, "but another is given for {1} and {0}")
    _refuse(
        ~mutual & _differ(joint, first * second),
        found,
        "but as {0} is not in the neighbourhood of {1} they are independent",
    )


def _matrix(entries: Plain, rows: Plain, columns: Plain, count: int) -> Any:
    starts = np.searchsorted(rows, np.arange(count + 1, dtype=rows.dtype))
    return sparse.csr_array((entries, columns, starts), shape=(count, count))


def _check_shape(matrix: Any, count: int, name: str) -> None:
    if matrix.shape != (count, count):
        raise InputError(f"There are {count:,} probabilities, but {name} has the shape {matrix.shape}.")


def _differ(x: Floats, y: Floats) -> Plain:
    return abs(x - y) > _ROUNDING * y


def _refuse(wrong: Plain, found: tuple[Plain, Plain, Floats], objection: str) -> None:
    if np.any(wrong):
        i, j, joint = (column[np.argmax(wrong)] for column in found)
        raise InputError(
            f"Events {i} and {j} have the joint probability {joint:g}, {objection.format(i, j)}."
        )
