"""The shape that conjugate likelihoods and priors share, in which plugins declare them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import attrs

from steinreg.core.expression import Exact, apply, free_names


def _without_zeros(terms: Mapping[Exact, Exact]) -> dict[Exact, Exact]:
    return {degree: factor for degree, factor in terms.items() if free_names(factor) or factor != 0}


@attrs.frozen
class Exponents:
    """The function t^power · (1 − t)^complement · exp(Σ terms[k]·t^k), up to a constant factor."""

    power: Exact = 0
    complement: Exact = 0
    terms: Mapping[Exact, Exact] = attrs.field(factory=dict, converter=_without_zeros, hash=False)

    def __mul__(self, other: Exponents) -> Exponents:
        degrees = self.terms.keys() | other.terms.keys()
        terms = {k: self.terms.get(k, 0) + other.terms.get(k, 0) for k in degrees}
        return Exponents(self.power + other.power, self.complement + other.complement, terms)


@attrs.frozen
class Conjugacy:
    """One observation's likelihood as a function of one parameter t, and Jeffreys' prior on t.

    Either is None if it does not have this shape. Then `information(t, m)` may give the Fisher information.
    """

    likelihood: Exponents | None
    jeffreys: Exponents | None
    information: Callable[[Any, Any], Any] | None = None


def exact_sqrt(value: Exact) -> Exact:
    """The square root of an exact number, good to whatever precision is asked for later."""
    return apply("sqrt", value)
