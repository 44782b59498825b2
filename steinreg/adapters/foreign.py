"""The base of families that hold a user's object in place of parameters."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Self

import attrs

from steinreg.core.expression import Exact
from steinreg.core.family import Family, Number


@attrs.frozen(slots=False)
class Foreign(Family):
    """Two members are equal if their sources and labels are. The label describes; it is not a spec."""

    name = "density"
    normalised = False

    source: object
    label: str

    def __attrs_post_init__(self) -> None:
        self.check()

    def arguments(self) -> dict[str, Any]:
        return {}

    def substitute(self, bindings: Mapping[str, Exact]) -> Self:
        return self

    def converted(self, convert: Callable[[Exact], Number]) -> Self:
        return self

    def __str__(self) -> str:
        return self.label
