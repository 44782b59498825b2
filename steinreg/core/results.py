"""The metrics, what a bound method declares, and what a comparison returns."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

import attrs

from steinreg.core.display import html_from, text_from
from steinreg.core.errors import unknown
from steinreg.core.estimate import estimate_fields
from steinreg.core.family import Number
from steinreg.core.value import INFINITY, ONE, ZERO, Value

METRICS = ("tv", "kolmogorov", "wasserstein", "hellinger", "kl")

Side = Literal["lower", "upper"]


def checked_metric(metric: object) -> str:
    name = str(metric).lower()
    if name not in METRICS:
        raise unknown("metric", metric, METRICS)
    return name


@attrs.frozen
class BoundMethod:
    """A way to bound a distance.

    `compute(pair, metric, m)` returns the bound in the arithmetic `m`, or raises `NotApplicable`. It is tried
    with each law as `pair.target`, unless `targeted` is False.
    """

    name: str
    metrics: tuple[str, ...]
    compute: Callable[[Any, str, Any], Number]
    summary: str = ""
    side: Side = "upper"
    targeted: bool = True
    concerns: Callable[[Any], bool] | None = None
    """For a method made for one kind of pair, such as a sum and a normal law: other pairs do not list it."""
    vectors: bool = False
    """Whether a method for all pairs holds for vectors too."""

    def is_listed(self, pair: Any) -> bool:
        return self.concerns(pair) if self.concerns else self.vectors or not of_vectors(pair)


def of_vectors(pair: Any) -> bool:
    return hasattr(pair.target, "dimension")


@attrs.frozen
class Bound:
    """One bound, rounded outwards. If it does not apply, `value` is None and `reason` says why."""

    method: str
    side: Side
    target: Literal["p", "q"] | None
    value: Value | None
    reason: str | None = None

    def as_dict(self) -> dict[str, Any]:
        return {
            **attrs.asdict(self, recurse=False),
            "value": _text(self.value),
            **estimate_fields(self.value),
        }


@attrs.frozen
class Comparison:
    """The true distance between p and q beside every bound on it."""

    p: str
    q: str
    metric: str
    digits: int
    distance: Value | None
    bounds: tuple[Bound, ...]
    reason: str | None = None
    """Why `distance` is None, if it is."""

    _repr_html_ = html_from("comparison:comparison_table")
    __str__ = text_from("comparison:comparison_table")

    def best(self, side: Side) -> Bound | None:
        """The tightest bound on one side."""
        found = [(b.value, b) for b in self.bounds if b.side == side and b.value is not None]
        choose = min if side == "upper" else max
        return choose(found, key=lambda entry: entry[0])[1] if found else None

    @property
    def lower(self) -> Value:
        """The best lower bound, found without the true distance; 0 if none applies."""
        best = self.best("lower")
        return ZERO if best is None or best.value is None else best.value

    @property
    def upper(self) -> Value:
        """The best upper bound, found without the true distance; the metric's maximum if none applies."""
        best = self.best("upper")
        if best is None or best.value is None:
            return INFINITY if self.metric in ("wasserstein", "kl") else ONE
        return best.value

    def as_dict(self) -> dict[str, Any]:
        """Plain data for JSON, with numbers as decimal strings."""
        return {
            "metric": self.metric,
            "distance": _text(self.distance),
            **proof_of(self.distance),
            "reason": self.reason,
            "lower": _text(self.lower),
            "upper": _text(self.upper),
            "bounds": [bound.as_dict() for bound in self.bounds],
        }


def proof_of(value: Value | None) -> dict[str, Any]:
    """For JSON: the interval of a proved value, and nothing for an estimate."""
    return {} if value is None or value.enclosure is None else {"interval": list(value.enclosure)}


def _text(value: Value | None) -> str | None:
    return None if value is None else str(value)
