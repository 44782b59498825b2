"""Distances between arrays of distributions: in batches where floats settle them, and one by one otherwise."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from steinreg.arithmetic.numeric import Floats
from steinreg.core.errors import ComputationError, InputError
from steinreg.core.value import Value
from steinreg.distances.batch.rows import Rows, fits_a_batch
from steinreg.distances.batch.settle import batch_distances
from steinreg.laws.distribution import Distribution
from steinreg.laws.distribution_array import DistributionArray, common_shape
from steinreg.laws.formula_law import FormulaLaw
from steinreg.numerics.accuracy import FLOAT64_DIGITS, FLOAT_DIGITS, working

Side = Distribution | DistributionArray


def broadcast_distance(p: Side, q: Side, metric: str, digits: int, single: Callable[..., Value]) -> Floats:
    """`single(p, q, metric, digits=…)` for every pair of members."""
    shape = common_shape(*(side.shape for side in (p, q) if isinstance(side, DistributionArray)))
    sides = [side.broadcast_to(shape) if isinstance(side, DistributionArray) else side for side in (p, q)]
    result, ordinary = np.full(shape, math.nan), np.ones(shape, bool)
    for side in sides:
        ordinary &= getattr(side, "ordinary", True)
    if (
        digits <= FLOAT_DIGITS
        and ordinary.any()
        and (first := _rows(sides[0]))
        and (second := _rows(sides[1]))
    ):
        result = batch_distances(first, second, metric, digits, ordinary.reshape(-1)).reshape(shape)
    for index in map(tuple, np.argwhere(np.isnan(result)).tolist()):
        members = (side[index] if isinstance(side, DistributionArray) else side for side in sides)
        try:
            result[index] = float(single(*members, metric, digits=min(digits, FLOAT64_DIGITS)))
        except ComputationError as error:
            raise ComputationError(f"At index {list(index)}: {error}") from None
    return result


def _rows(side: Side) -> Rows | None:
    """None if the family is built from others, or if the shape of its support depends on its parameters."""
    if hasattr(side.family, "law"):
        return None
    columns = {name: array.reshape(-1, 1) for name, array in getattr(side, "arrays", {}).items()}
    try:
        law = FormulaLaw(side.family, side.registry) if columns else side.law  # type: ignore[union-attr]
        with working():
            return Rows(law, columns) if fits_a_batch(law) else None
    except (InputError, ComputationError, TypeError):
        return None
