"""The bound methods that hold for any target, in any setting."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from steinreg.core.results import BoundMethod, Side

_CDF_METRICS = ("tv", "kolmogorov", "wasserstein")


def _deferred(name: str) -> Callable[..., Any]:
    """A function of `steinreg.bounds`, imported at its first call so that listing needs no numerics."""
    return lambda *arguments: resolve_name(f"steinreg.bounds.{name}")(*arguments)


def _relation(name: str, metric: str, side: Side, function: str, summary: str) -> BoundMethod:
    return BoundMethod(name, (metric,), _deferred(f"relations:{function}"), summary, side, targeted=False)


METHODS = [
    BoundMethod("score", _CDF_METRICS, _deferred("score:score_bound"), "from the difference of the scores"),
    BoundMethod(
        "kernel",
        _CDF_METRICS,
        _deferred("kernel:kernel_bound"),
        "from the difference of the Stein kernels",
    ),
    _relation("le-cam", "tv", "upper", "tv_by_le_cam", "hellinger·√(2 − hellinger²)"),
    _relation("root-tv", "hellinger", "upper", "hellinger_by_root_tv", "√tv"),
    _relation("from-kolmogorov", "tv", "lower", "tv_from_kolmogorov", "the Kolmogorov distance"),
    _relation("from-hellinger", "tv", "lower", "tv_from_hellinger", "hellinger²"),
    _relation("from-tv", "hellinger", "lower", "hellinger_from_tv", "√(1 − √(1 − tv²))"),
    _relation("mean-difference", "wasserstein", "lower", "mean_difference", "the distance between the means"),
    _relation("pinsker", "kl", "lower", "pinsker", "2·tv²"),
]
