from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import attrs

from steinreg.builtin.families.sum_of import COPIES, PARTS, Repeated
from steinreg.builtin.vector_family import VectorFamily
from steinreg.core.errors import InputError, shorten
from steinreg.core.expression import free_names, needs_value
from steinreg.core.family import Family, dimension_of
from steinreg.core.limits import MAX_COORDINATES
from steinreg.core.parameters import parameter

if TYPE_CHECKING:
    from steinreg.core.registry import Registry


@attrs.frozen
class Product(Repeated, VectorFamily):
    """A vector of independent coordinates: a list of them, or n copies of one."""

    name = "product"
    examples = ("product([normal(mu=0, sigma=1), gamma(shape=3, scale=2)])",)

    coordinates: tuple[Family, ...] = parameter(PARTS)
    n: Any = parameter(COPIES, default=1)

    def check(self) -> None:
        if self.dimension > MAX_COORDINATES:
            raise InputError(f"product: a vector may have at most {MAX_COORDINATES:,} coordinates.")
        for part in self.coordinates:
            if dimension_of(part) > 1:
                raise InputError(f"product: each coordinate must be a law on the line, not {shorten(part)}.")

    @property
    def dimension(self) -> int:
        if free_names(self.n):
            raise needs_value(self.free_parameters())
        return len(self.coordinates) * int(self.n)

    def marginals(self, registry: Registry) -> Sequence[Family]:
        return self.coordinates * int(self.n)
