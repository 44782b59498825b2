"""A family's members with arrays for parameters, which broadcast as in NumPy."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from steinreg.arithmetic.numeric import Plain
from steinreg.arithmetic.rough import ROUGH
from steinreg.core.errors import InputError, shorten
from steinreg.core.exact import to_exact
from steinreg.core.expression import evaluate, free_names, needs_value
from steinreg.core.family import Family
from steinreg.core.limits import MAX_ROWS
from steinreg.core.parameters import RELATIONS, Range, parameters_of
from steinreg.core.registry import Registry


@attrs.frozen(eq=False, repr=False)
class DistributionArray:
    """What `distribution` and `substitute` return when given arrays. `distance` takes it; indexing gives a member."""

    family: Family
    """With a free parameter for each array."""
    arrays: Mapping[str, Plain]
    registry: Registry
    ordinary: Plain
    """Which members lie well inside the family's ranges, where the general formulas hold."""

    @classmethod
    def of(cls, family: Family, given: Mapping[str, object], registry: Registry) -> DistributionArray:
        if unbound := sorted(set(family.free_parameters()) - given.keys()):
            raise needs_value(unbound)
        arrays = {name: _numbers(name, values) for name, values in given.items()}
        shape = common_shape(*(array.shape for array in arrays.values()))
        arrays = {name: np.broadcast_to(array, shape) for name, array in arrays.items()}
        members = cls(family, arrays, registry, np.broadcast_to(_ordinary(family, arrays), shape))
        # The family itself judges the rest, so that the message is the one that a single member would give.
        for index in np.argwhere(~members.ordinary | (type(family).check is not Family.check)):
            members.member(tuple(index.tolist()))
        return members

    @property
    def shape(self) -> tuple[int, ...]:
        return self.ordinary.shape  # type: ignore[no-any-return]

    def member(self, index: tuple[int, ...]) -> Family:
        try:
            return self.family.substitute(
                {name: to_exact(array[index]) for name, array in self.arrays.items()}
            )
        except InputError as error:
            raise InputError(f"At index {list(index)}: {error}") from None

    def broadcast_to(self, shape: tuple[int, ...]) -> DistributionArray:
        return self._each(lambda array: np.broadcast_to(array, shape))

    def __getitem__(self, index: Any) -> Any:
        from steinreg.laws.distribution import Distribution

        part = self._each(lambda array: np.asarray(array[index]))
        return part if part.shape else Distribution(part.member(()), self.registry)

    def _each(self, change: Any) -> DistributionArray:
        arrays = {name: change(array) for name, array in self.arrays.items()}
        return DistributionArray(self.family, arrays, self.registry, change(self.ordinary))

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"an array of {self.family}, of shape {self.shape}"


def common_shape(*shapes: tuple[int, ...]) -> tuple[int, ...]:
    try:
        shape = np.broadcast_shapes(*shapes)
    except ValueError:
        raise InputError(f"Arrays of shapes {' and '.join(map(str, shapes))} do not broadcast.") from None
    if math.prod(shape) > MAX_ROWS:
        raise InputError(f"An array may hold at most {MAX_ROWS:,} distributions.")
    return shape


def _numbers(name: str, values: object) -> Plain:
    """Whole numbers, 64-bit floats, or exact numbers as objects."""
    try:
        array = np.array(values)
    except ValueError:
        raise InputError(f"{name}: expected an array of numbers, not {shorten(repr(values))}.") from None
    common_shape(array.shape)
    if array.dtype.kind in "iu" or array.dtype == np.float64:
        return array
    exact = [to_exact(value) for value in array.flat]
    if free := sorted({name for value in exact for name in free_names(value)}):
        raise needs_value(free)
    return np.array(exact, dtype=object).reshape(array.shape)


def _ordinary(family: Family, arrays: Mapping[str, Plain]) -> Plain:
    declared = parameters_of(type(family))
    if not all(isinstance(field.constraint, Range) for field in declared):
        return False
    try:
        with np.errstate(all="ignore"):
            columns = {name: array.astype(float) for name, array in arrays.items()}
            given = family.arguments().items()
            values = {name: evaluate(value, ROUGH, columns) for name, value in given if value is not None}
    except OverflowError:
        return False
    ordinary = True
    for field in declared:
        if isinstance(allowed := field.constraint, Range) and free_names(getattr(family, field.name)):
            value = values[field.name]
            ordinary &= (value > float(allowed.low)) & (value < float(allowed.high)) & (abs(value) < 1e100)
            if allowed.whole:
                ordinary &= (value == np.floor(value)) & (abs(value) < 2**52)
        for relation, other in field.relations:
            mine, theirs = values[field.name], values[other]
            ordinary = ordinary & RELATIONS[relation][1](mine, theirs) & (mine != theirs)
    return ordinary
