"""A target's textbook Stein factors."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import attrs

from steinreg.core.family import Number

if TYPE_CHECKING:
    from steinreg.arithmetic.base import Arithmetic


@attrs.frozen(kw_only=True)
class SteinFactors:
    """Constants that bound a distance from the target p. One that the literature lacks is None.

    tv ≤ score · E_q|ρ_p − ρ_q|, and tv ≤ kernel · E_q|τ_p − τ_q| + mean · |m_p − m_q|, with the plain scores and
    kernels. KL(q‖p) ≤ entropy · E_q(ρ_p − ρ_q)², with the scores of the setting that the hook answered for.
    """

    score: Number = None
    kernel: Number = None
    mean: Number = None
    entropy: Number = None


FactorFormula: TypeAlias = Callable[[Any, "Arithmetic"], SteinFactors]
"""`formula(family, m)`, with the family's parameters as numbers of the arithmetic `m`."""
