"""A setting: the measure that the operators D and D* of the hooks are adjoint under."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

import attrs

from steinreg.core.expression import Exact
from steinreg.core.family import Number

if TYPE_CHECKING:
    from steinreg.arithmetic.base import Arithmetic

Function: TypeAlias = Callable[[Number, "Arithmetic"], Number]
"""`f(x, m)`: a function that can be evaluated in any arithmetic."""

Operator: TypeAlias = Callable[[Function, Number, "Arithmetic"], Number]
"""`operator(f, x, m)`: the value at x of the operator applied to f."""


@attrs.frozen
class Setting:
    """Lebesgue measure if `step` is 0, else counting measure on a lattice; either may carry a weight."""

    name: str
    summary: str = ""
    step: Exact = 0
    log_weight: Function | None = None
    standard: bool = False
    """Whether a family's own `score` and `kernel` refer to this setting. One setting per step is."""
    low: Exact = -math.inf
    """Where the measure starts. It fits only laws with no mass below that."""
