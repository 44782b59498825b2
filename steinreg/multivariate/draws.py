"""Arrays of draws, and the Monte Carlo error of a mean over them."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

import numpy as np

from steinreg.arithmetic.numeric import Floats
from steinreg.core.arguments import checked
from steinreg.core.errors import InputError, shorten
from steinreg.core.estimate import Estimate
from steinreg.core.limits import MAX_ROWS
from steinreg.core.parameters import Range

_LEAST_DRAWS = 10
_SMALLEST = Fraction(1, 10**300)


def finite_array(given: Any, name: str) -> Floats:
    try:
        array = np.asarray(given)
        if array.dtype.kind == "c" or np.ma.is_masked(given):
            raise TypeError
        array = array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be an array of real numbers, not {shorten(repr(given))}.") from None
    if not (finite := np.isfinite(array)).all():
        raise InputError(f"{name} must be finite, but {array[~finite][0]} was found.")
    return array


def read_draws(given: object) -> Floats:
    """The first axis runs over the draws."""
    draws = finite_array(given, "draws")
    if not draws.ndim or not draws.size or not _LEAST_DRAWS <= len(draws) <= MAX_ROWS:
        wanted = f"from {_LEAST_DRAWS} to {MAX_ROWS:,} rows, one for each draw"
        raise InputError(f"draws must have {wanted}, not the shape {draws.shape}.")
    return draws


def checked_float(given: object, allowed: Range, name: str) -> float:
    number = checked(given, allowed, name)
    if number and not _SMALLEST <= abs(number) <= 1 / _SMALLEST:
        raise InputError(f"{name} must lie within 10^±300, as draws do, not {shorten(given)}.")
    return float(number)


def lengths(rows: Floats) -> Floats:
    """The Euclidean norm along the last axis, for numbers whose squares may be out of range."""
    unit = float(abs(rows).max()) or 1.0
    return np.sqrt(np.square(rows / unit).sum(-1)) * unit  # type: ignore[no-any-return]


def mean_of(values: Floats) -> Estimate:
    """The values may come from a Markov chain, or from several laid end to end."""
    count, unit = len(values), float(abs(values).max()) or 1.0
    size = 1 << (2 * count).bit_length()
    centred = (values - values.mean()) / unit
    covariances = np.fft.irfft(abs(np.fft.rfft(centred, size)) ** 2)[: count // 2 * 2] / count
    # Geyer's rule: sums of neighbouring autocovariances are positive and falling, until noise takes over.
    pairs = np.maximum(np.minimum.accumulate(covariances[::2] + covariances[1::2]), 0)
    variance = max(2 * pairs.sum() - covariances[0], covariances[0])
    return Estimate.of(values.mean(), unit * math.sqrt(variance / (count - 1)))
