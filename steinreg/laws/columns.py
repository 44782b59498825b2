"""From the arrays, series and long lists that users hold to exact numbers."""

from __future__ import annotations

from typing import Any

import numpy as np

from steinreg.arithmetic.exact_array import EXACT_IN_FLOATS, DecimalArray, ExactArray
from steinreg.core.errors import InputError
from steinreg.core.limits import MAX_ROWS
from steinreg.core.parameters import Constraint


def exact_column(given: Any, constraint: Constraint) -> ExactArray | list[Any]:
    """Floats and whole numbers, checked, as an `ExactArray`. Anything else as a list that is yet to be checked."""
    if isinstance(given, ExactArray):
        return given
    array = _flat_array(given)
    if array.dtype.kind not in "fiub" or array.dtype.itemsize > 8 or not len(array):
        return list(array)
    for index in (array.argmin(), array.argmax()):
        try:
            constraint.convert(array[index].item())
        except InputError:
            raise InputError(f"must each be {constraint}, but item {index} is {array[index]}.") from None
    if array.dtype.kind == "f":
        # A float32 prints as a shorter decimal than the float64 that equals it.
        return DecimalArray((array.astype(str) if array.itemsize < 8 else array).astype(float))
    fits = max(-int(array.min()), int(array.max())) < EXACT_IN_FLOATS
    return DecimalArray(array.astype(float)) if fits else ExactArray(array)


def _flat_array(given: Any) -> Any:
    if len(given) > MAX_ROWS:
        raise InputError(f"must be at most {MAX_ROWS:,} numbers, not {len(given):,}.")
    if np.ma.is_masked(given):
        raise InputError("must have no masked items. Drop them with .compressed().")
    if hasattr(given, "__array__"):
        array = np.asarray(given)
    else:
        array, kinds = np.fromiter(given, object, len(given)), set(map(type, given))
        # Left to itself, NumPy would round a long int, or widen a float32, to suit the floats beside it.
        plain = kinds <= {int, float, np.int64, np.float64}
        if plain and (kinds <= {float, np.float64} or not any(abs(x) >= EXACT_IN_FLOATS for x in given)):
            array = array.astype(float)
    if array.shape[1:] not in ((), (1,)):
        raise InputError(f"must be one column of numbers, not an array of shape {array.shape}.")
    return array.reshape(-1)
