"""The check that every bound lies on its own side of the true distance."""

from __future__ import annotations

from collections.abc import Container

from steinreg.comparison import compare_each
from steinreg.conformance.findings import Mismatch
from steinreg.conformance.members import neighbours
from steinreg.core.family import Family, dimension_of
from steinreg.core.registry import Registry
from steinreg.core.results import METRICS

_DIGITS = 6


def check_bounds(member: Family, methods: Container[str], registry: Registry) -> None:
    """Between a member and a neighbour, where bounds are at their tightest."""
    other = next((near for near in neighbours(member) if dimension_of(near) == dimension_of(member)), None)
    if other is None:
        return
    for found in compare_each(member, other, METRICS, digits=_DIGITS, methods=methods, registry=registry):
        if found.distance is None:
            raise Mismatch(f"against {other}, {found.metric} is not found. {found.reason}")
        for bound in found.bounds:
            subject = f"against {other}, the {bound.side} bound {bound.method}"
            if str(bound.reason).startswith("the method failed"):
                raise Mismatch(f"{subject}: {bound.reason}")
            low, high = (
                (found.distance, bound.value) if bound.side == "upper" else (bound.value, found.distance)
            )
            # The distance is good to one unit of its last digit.
            if (
                low is not None
                and high is not None
                and float(low) > float(high) * (1 + 10.0 ** (1 - _DIGITS))
            ):
                raise Mismatch(f"{subject} is {bound.value}, but {found.metric} is {found.distance}")
