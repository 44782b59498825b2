"""A sum as its distinct independent terms, and how a plugin says that a family is closed under addition."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Literal

import attrs

from steinreg.core.expression import Exact
from steinreg.core.family import Family

Theorem = Literal["central", "rare"]
"""The central limit theorem, and the law of rare events."""


@attrs.frozen
class Addend:
    """The law `build(*fixed, *amounts)`, moved by `shift`.

    Independent terms that share `build` and `fixed` sum to the member whose amounts are the sums of theirs.
    """

    build: Callable[..., Family]
    amounts: tuple[Exact, ...]
    fixed: tuple[Exact, ...] = ()
    shift: Exact = 0
    times: Callable[[Exact], Family | None] | None = None
    """Gives the law of c·X for a number c, if that too is a member."""


@attrs.frozen
class Summands:
    """`shift` plus, for each (family, scale), so many independent copies of scale·X."""

    counts: Mapping[tuple[Family, Exact], int]
    shift: Exact = 0

    def moved(self, shift: Exact, scale: Exact) -> Summands:
        """Those of shift + scale·sum."""
        counts = {(family, scale * own): count for (family, own), count in self.counts.items() if scale != 0}
        return Summands(counts, shift + scale * self.shift)


def summands_of(family: Family) -> Summands | None:
    """A family that is a sum says so with a method `summands()`."""
    return family.summands() if hasattr(family, "summands") else None
