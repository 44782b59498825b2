"""The answer to an inverse question."""

from __future__ import annotations

from typing import Any

import attrs

from steinreg.core.display import html_from
from steinreg.core.value import Value


@attrs.frozen(repr=False)
class Solution:
    parameter: str
    value: int | Value
    """Rounded to the side on which the tolerance is met."""
    metric: str
    by: str
    reached: Value
    """The distance or bound at that value."""
    monotone: bool
    """Whether it moved one way only, over every value that was tried."""
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return "\n".join([f"{self.parameter} = {self.value}", *self.notes])

    def __float__(self) -> float:
        return float(self.value)

    def as_dict(self) -> dict[str, Any]:
        return attrs.asdict(self, recurse=False) | {"value": str(self.value), "reached": str(self.reached)}

    _repr_html_ = html_from("sweep:solution_table")
