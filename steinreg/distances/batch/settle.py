"""Which pairs the batch routes settle, trying ever finer grids and longer windows on those that remain."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from steinreg.arithmetic.doubled import DOUBLED
from steinreg.arithmetic.numeric import Floats, Numeric, Plain
from steinreg.core.errors import InputError, Unresolved
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.core.value import Value
from steinreg.distances.batch.continuous import on_grid
from steinreg.distances.batch.lattice import LONGEST_WINDOW, in_window, turns_in_window, window_length
from steinreg.distances.batch.rows import Rows, fits_a_batch
from steinreg.laws.law import Law
from steinreg.numerics.accuracy import FLOATS, float_digits_stand, rounded, working

_BLOCK = 1 << 15
"""How many grid points are worked on at a time, so that they stay in the processor's cache."""
_WHOLE_NUMBERS = Span(0, 1, 1)
_UNFIT = (Unresolved, InputError, OverflowError, TypeError)
"""What a formula raises when bare floats, or free parameters in its support, do not suit it."""

Attempt = tuple[Callable[[Rows, Rows], Number], Numeric, int, Plain]
"""A route, its arithmetic, its number of points, and the rows that it is worth trying on."""


def quick_distance(p: Law, q: Law, metric: str, digits: int) -> Value | None:
    """One pair's distance, if it is an everyday pair."""
    if not (fits_a_batch(p) and fits_a_batch(q)):
        return None
    with working(), suppress(*_UNFIT):
        first, second = Rows(p), Rows(q)
        if _have_densities(first, second):
            return rounded(on_grid(first, second, metric, 16), FLOATS, digits)
        for m in (FLOATS, DOUBLED) if _on_whole_numbers(first, second) else ():
            length = 1.25 * window_length(first, second, m) + 32
            # Beyond a short window in floats, a few tails at the turns are quicker than a sum.
            by_tails = metric in ("tv", "kolmogorov") and (m is DOUBLED or length > 400)
            if by_tails or length > LONGEST_WINDOW:
                break
            if found := rounded(in_window(first, second, metric, int(length), m), m, digits):
                return found
    return None


def quick_turns(p: Law, q: Law) -> tuple[list[int], float] | None:
    """`turns_in_window`, if the pair suits it."""
    with suppress(*_UNFIT):
        if fits_a_batch(p) and fits_a_batch(q) and _on_whole_numbers(first := Rows(p), second := Rows(q)):
            return turns_in_window(first, second)
    return None


def _have_densities(p: Rows, q: Rows) -> bool:
    return not p.span.step and not q.span.step


def _on_whole_numbers(p: Rows, q: Rows) -> bool:
    return all(rows.span.step == 1 and _WHOLE_NUMBERS.on_lattice(rows.span.origin) for rows in (p, q))


def batch_distances(p: Rows, q: Rows, metric: str, digits: int, wanted: Plain) -> Floats:
    """The distance in each wanted row that can be settled, and NaN in the others."""
    result, pending = np.full(len(wanted), math.nan), wanted.copy()
    with working():
        try:
            for route, m, points, suited in _attempts(p, q, metric):
                rows, step = np.flatnonzero(pending & suited), max(_BLOCK // points, 1)
                for block in (rows[start : start + step] for start in range(0, len(rows), step)):
                    found = route(p[block], q[block])
                    result[block] = np.where(float_digits_stand(found, digits, m), m.floats(found), math.nan)
                pending &= np.isnan(result)
        except _UNFIT:
            pass
    return result


def _attempts(p: Rows, q: Rows, metric: str) -> Iterator[Attempt]:
    if _have_densities(p, q):
        for density in (8, 16, 64, 256)[metric in ("hellinger", "kl") :]:
            yield partial(on_grid, metric=metric, points_per_unit=density), FLOATS, 16 * density, True
    elif _on_whole_numbers(p, q):
        for m, longest in ((FLOATS, LONGEST_WINDOW), (DOUBLED, LONGEST_WINDOW // 4)):
            needed = window_length(p, q, m)
            for length in (round(2 ** (k / 2)) for k in range(8, 2 * longest.bit_length() - 1)):
                route = partial(in_window, metric=metric, length=length, m=m)
                yield route, m, length, (needed <= length) & (length < 4 * needed + 16)
