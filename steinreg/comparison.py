"""How far apart two distributions are: the true distance, and the bounds beside it."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from pkgutil import resolve_name
from typing import Any

from steinreg.bounds.evaluate import Target, evaluate_bounds
from steinreg.bounds.stein_pair import SteinPair
from steinreg.broadcasting import broadcast_distance
from steinreg.core.errors import ComputationError, InputError
from steinreg.core.extras import require
from steinreg.core.family import dimension_of
from steinreg.core.limits import DEFAULT_DIGITS, checked_digits
from steinreg.core.registry import Registry
from steinreg.core.results import Comparison, checked_metric
from steinreg.core.value import Value
from steinreg.distances.metrics import settled_distance
from steinreg.distances.pair import Pair
from steinreg.laws.distribution import distribution, distributions, shared_registry
from steinreg.laws.distribution_array import DistributionArray


def distance(
    p: object,
    q: object,
    metric: str = "tv",
    *,
    digits: int = DEFAULT_DIGITS,
    certify: bool = False,
    registry: Registry | None = None,
) -> Any:
    """The distance between p and q, within one unit of the last of `digits` significant digits.

    It is a `Value`; or, where p or q has array parameters, an array of floats. With `certify`, the value
    has an `interval` that provably contains the distance.
    """
    metric, digits = checked_metric(metric), checked_digits(digits)
    if isinstance(p, DistributionArray) or isinstance(q, DistributionArray):
        if certify:
            raise InputError("certify needs one pair of distributions, not arrays of them.")
        registry = shared_registry(p, q, registry)
        p, q = (s if isinstance(s, DistributionArray) else distribution(s, registry=registry) for s in (p, q))
        return broadcast_distance(p, q, metric, digits, distance)
    return _true_distance(_pair(p, q, registry), metric, digits, certify)


def compare(
    p: object,
    q: object,
    metric: str = "tv",
    *,
    digits: int = DEFAULT_DIGITS,
    certify: bool = False,
    setting: str | None = None,
    registry: Registry | None = None,
) -> Comparison:
    """The true distance beside every bound. `setting` names the Stein operators that the bounds go through.

    With free parameters there is no distance, and the bounds are formulas.
    """
    return next(
        compare_each(p, q, [metric], digits=digits, certify=certify, setting=setting, registry=registry)
    )


def compare_each(
    p: object,
    q: object,
    metrics: Iterable[str],
    *,
    digits: int = DEFAULT_DIGITS,
    certify: bool = False,
    setting: str | None = None,
    methods: Container[str] | None = None,
    registry: Registry | None = None,
) -> Iterator[Comparison]:
    """`compare` for several metrics, which share their work. `methods` names the only bounds to try."""
    metrics, digits = [checked_metric(metric) for metric in metrics], checked_digits(digits)
    p, q = distributions(p, q, registry)
    if (p.free_parameters or q.free_parameters) and not certify:
        if setting is not None:
            p.registry.setting(setting)
        yield from resolve_name("steinreg.symbolic.interface:formula_comparisons")(p, q, metrics, digits)
        return
    yield from compare_pair(_pair(p, q, registry), metrics, digits, certify, setting, methods)


def compare_pair(
    pair: Any,
    metrics: Iterable[str],
    digits: int,
    certify: bool = False,
    setting: str | None = None,
    methods: Container[str] | None = None,
) -> Iterator[Comparison]:
    """The same for a `Pair` of laws on the line, or a pair of vectors."""
    plugins = pair.p.registry
    chosen = None if setting is None else plugins.setting(setting)
    sides: dict[Target, Any] = {"p": pair.p, "q": pair.q}
    targeted = {
        side: SteinPair(pair, law, chosen) if isinstance(pair, Pair) else pair.with_target(law)
        for side, law in sides.items()
    }
    tried = [method for name, method in plugins.bounds.items() if methods is None or name in methods]
    for metric in metrics:
        try:
            true, reason = _true_distance(pair, metric, digits, certify), None
        except ComputationError as error:
            true, reason = None, str(error)
        bounds = evaluate_bounds(tried, targeted, metric, digits)
        yield Comparison(str(pair.p.family), str(pair.q.family), metric, digits, true, bounds, reason)


def _true_distance(pair: Any, metric: str, digits: int, certify: bool) -> Value:
    if not certify:
        return (
            settled_distance(pair, metric, digits) if isinstance(pair, Pair) else pair.settled(metric, digits)
        )
    if not isinstance(pair, Pair):
        raise InputError("certify needs two laws on the line, not vectors.")
    require("flint")
    from steinreg.proofs.certify import certified_distance

    return certified_distance(pair, metric, digits)


def _pair(p: object, q: object, registry: Registry | None) -> Any:
    first, second = distributions(p, q, registry)
    widest: Any = max(first.family, second.family, key=dimension_of)
    if dimension_of(widest) > 1:
        return widest.paired(first.family, second.family, first.registry)
    return Pair(first.law, second.law)
