"""The bound methods that hold for any target, in any setting."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from steinreg.core.results import BoundMethod, Side

_WEAK_METRICS = ("kolmogorov", "wasserstein")
_CDF_METRICS = ("tv", *_WEAK_METRICS)


def deferred(name: str, package: str = "bounds") -> Callable[..., Any]:
    """A function of one of our packages, imported at its first call so that listing needs no numerics."""
    return lambda *arguments: resolve_name(f"steinreg.{package}.{name}")(*arguments)


def _stein(name: str, metrics: tuple[str, ...], function: str, summary: str) -> BoundMethod:
    return BoundMethod(name, metrics, deferred(function), summary)


def _relation(
    name: str, metric: str, side: Side, function: str, summary: str, vectors: bool = False
) -> BoundMethod:
    compute = deferred(f"relations:{function}")
    return BoundMethod(name, (metric,), compute, summary, side, targeted=False, vectors=vectors)


METHODS = [
    _stein("score", _CDF_METRICS, "score:score_bound", "from the difference of the scores"),
    _stein("kernel", _CDF_METRICS, "kernel:kernel_bound", "from the difference of the Stein kernels"),
    _stein("score-uniform", _CDF_METRICS, "score:uniform_bound", "Stein factor × score discrepancy"),
    _stein("kernel-uniform", _CDF_METRICS, "kernel:uniform_bound", "Stein factor × kernel discrepancy"),
    _stein("score-classical", ("tv",), "score:classical_bound", "textbook constant × score discrepancy"),
    _stein("kernel-classical", ("tv",), "kernel:classical_bound", "textbook constant × kernel discrepancy"),
    _stein("score-rounded", _WEAK_METRICS, "rounding:score_bound", "score, after rounding a density"),
    _stein("kernel-rounded", _WEAK_METRICS, "rounding:kernel_bound", "kernel, after rounding a density"),
    _stein("poincare", ("hellinger", "kl"), "poincare:poincare_bound", "from the Poincaré inequality"),
    _relation("le-cam", "tv", "upper", "tv_by_le_cam", "hellinger·√(2 − hellinger²)", vectors=True),
    _relation("root-tv", "hellinger", "upper", "hellinger_by_root_tv", "√tv"),
    _relation("from-kolmogorov", "tv", "lower", "tv_from_kolmogorov", "the Kolmogorov distance"),
    _relation("from-hellinger", "tv", "lower", "tv_from_hellinger", "hellinger²", vectors=True),
    _relation("from-tv", "hellinger", "lower", "hellinger_from_tv", "√(1 − √(1 − tv²))"),
    _relation(
        "mean-difference",
        "wasserstein",
        "lower",
        "mean_difference",
        "the distance between the means",
        vectors=True,
    ),
    _relation("pinsker", "kl", "lower", "pinsker", "2·tv²"),
]
