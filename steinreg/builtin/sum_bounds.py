"""The bound methods for sums. Each is listed only beside the kind of pair that it is made for."""

from functools import partial
from typing import Any

from steinreg.builtin.bounds import deferred
from steinreg.core.results import BoundMethod, Side
from steinreg.core.summands import summands_of

_deferred = partial(deferred, package="sums")


def _sum_and_normal(pair: Any) -> bool:
    return summands_of(pair.other.family) is not None and _deferred("normal_bounds:has_normal_target")(pair)


def _count_and_poisson(pair: Any) -> bool:
    counts = hasattr(pair.other.family, "events") or summands_of(pair.other.family) is not None
    return counts and _deferred("poisson_bounds:has_poisson_target")(pair)


def _poisson(name: str, metrics: tuple[str, ...], side: Side, summary: str) -> BoundMethod:
    return BoundMethod(
        name, metrics, _deferred(f"poisson_bounds:{side}_bound"), summary, side, concerns=_count_and_poisson
    )


def _normal(name: str, metrics: tuple[str, ...], side: Side, summary: str) -> BoundMethod:
    return BoundMethod(
        name, metrics, _deferred(f"normal_bounds:{side}_bound"), summary, side, concerns=_sum_and_normal
    )


METHODS = [
    _normal("zero-bias", ("wasserstein",), "upper", "a sum and a normal: from the terms' zero-bias laws"),
    _normal("sum-kernel", ("tv", "hellinger"), "upper", "a sum and a normal: from the terms' Stein kernels"),
    _normal("berry-esseen", ("kolmogorov",), "upper", "a sum and a normal: from the terms' third moments"),
    _normal(
        "mismatch",
        ("tv", "kolmogorov", "wasserstein"),
        "lower",
        "a sum and a normal: from the difference in mean and variance",
    ),
    _poisson("chen-stein", ("tv", "kolmogorov"), "upper", "a count of rare events and a Poisson law"),
    _poisson("barbour-hall", ("tv",), "lower", "a count of independent events and a Poisson law"),
]
