"""From the data that users hold (arrays, tables, files, inline text) to `Rows`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sized
from typing import Any

import numpy as np

from steinreg.arithmetic.exact_array import ExactArray
from steinreg.bayes.rows import OBSERVED, Rows
from steinreg.core.errors import InputError, shorten, unknown
from steinreg.core.expression import Expression, spell
from steinreg.core.parameters import NON_NEGATIVE, REAL, Range
from steinreg.data import DataTable, read_table
from steinreg.laws.columns import exact_column

_INLINE = re.compile(r"[\[(]?\s*[-+]?\.?\d[-+\d\s.,;/eE]*[\])]?")


def read_rows(
    data: object,
    names: Collection[str],
    *,
    column: str | int | None = None,
    weights: object = None,
    columns: Mapping[str, object] | None = None,
) -> Rows:
    """The observations, and those of a model's free `names` that are columns of the data or of `columns`."""
    if not isinstance(columns := {} if columns is None else columns, Mapping):
        raise InputError("columns must map each name to its values, as in columns={'n': [20, 14]}.")
    if strange := [name for name in columns if name not in names]:
        raise InputError(f"The model has no free name {shorten(strange[0])!r} for that column to fill.")
    given: dict[str, object] = dict(columns)
    if isinstance(data, os.PathLike) or (isinstance(data, str) and not _is_inline(data)):
        data = read_table(data)
    if (table := _as_table(data)) is None:
        if column is not None or (isinstance(weights, str) and not _INLINE.fullmatch(weights.strip())):
            raise InputError("A column can be named only when the data is a table or a file.")
        given[OBSERVED] = data
    else:
        headings, read = table
        given = {name: read(name) for name in names if name in headings} | given
        taken = set(given)
        if isinstance(weights, str):
            taken.add(weights.casefold())
            taken.add(weights)
            weights = read(weights)
        left = [name for name in headings if name not in taken and name.casefold() not in taken]
        given[OBSERVED] = read(left[0] if column is None and len(left) == 1 else column)
    return _rows(given, weights)


def _is_inline(text: str) -> bool:
    return bool(_INLINE.fullmatch(text.strip())) and not os.path.exists(text)


def _as_table(data: Any) -> tuple[list[str], Callable[[Any], object]] | None:
    """The names of a table's columns, and a way to read one."""
    if isinstance(data, DataTable):
        return list(data.names), data.column
    if not isinstance(data, Mapping) and not hasattr(data, "columns"):
        return None
    keys = {str(key): key for key in (data if isinstance(data, Mapping) else data.columns)}

    def read(name: object) -> object:
        if name is None:
            raise InputError(
                f"Name the column of observations with column=: {shorten(', '.join(keys), 200)}."
            )
        if str(name) not in keys:
            raise unknown("column", name, keys)
        return data[keys[str(name)]]

    return list(keys), read


def _rows(given: Mapping[str, object], weights: object) -> Rows:
    observed = _column(given[OBSERVED], "The data", REAL)
    count = len(observed)

    def beside(values: Any, subject: str, allowed: Range) -> ExactArray:
        found = _column(values, subject, allowed)
        if len(found) != count and not (len(found) == 1 and np.ndim(values) == 0):
            raise InputError(
                f"{subject} must have one value for each of the {count:,} rows, not {len(found):,}."
            )
        return found if len(found) == count else found[np.zeros(count, int)]

    others = {name: beside(given[name], f"The column {name}", REAL) for name in given if name != OBSERVED}
    counts = None if weights is None else beside(weights, "The weights", NON_NEGATIVE)
    rows = Rows({OBSERVED: observed, **others}, counts, np.arange(count))
    if counts is None:
        return rows
    if not (used := counts.sort_keys()[0] > 0).any():
        raise InputError("At least one weight must be positive.")
    return rows[used]


def _column(values: Any, subject: str, allowed: Range) -> ExactArray:
    if isinstance(values, str):
        values = re.split(r"[\s,;]+", values.strip("[]() ,\n"))
    elif isinstance(values, Iterator):
        values = list(values)
    elif not isinstance(values, Sized) or getattr(values, "shape", None) == ():
        values = [values]
    if not len(values):
        raise InputError(f"{subject} must have at least one value.")
    try:
        found = exact_column(values, allowed)
        if isinstance(found, list):
            numbers = [allowed.convert(value) for value in found]
            if formula := [number for number in numbers if isinstance(number, Expression)]:
                raise InputError(f"must be decimals or fractions, not {shorten(spell(formula[0]))}.")
            return ExactArray.of(numbers)
    except InputError as error:
        raise InputError(f"{subject}{' ' if str(error).startswith('must') else ': '}{error}") from None
    return found
