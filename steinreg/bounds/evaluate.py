"""Running every bound method on a pair, so that one that fails costs the user nothing else."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from typing import Literal

from steinreg.arithmetic.numeric import Numeric
from steinreg.bounds.budget import allowance, check_time
from steinreg.bounds.stein_pair import SteinPair
from steinreg.core.errors import ComputationError, NotApplicable, shorten
from steinreg.core.family import Number
from steinreg.core.results import Bound, BoundMethod, of_vectors
from steinreg.core.value import ZERO, Value
from steinreg.numerics.accuracy import settle

Target = Literal["p", "q"]


def evaluate_bounds(
    methods: Iterable[BoundMethod], pairs: Mapping[Target, SteinPair], metric: str, digits: int
) -> tuple[Bound, ...]:
    """`pairs` has the two laws with each as the target. A bound on kl(p, q) has q as its target."""
    targets: tuple[Target, ...] = ("q",) if metric == "kl" else ("p", "q")
    return tuple(
        _evaluate(method, pairs[target], target if method.targeted else None, metric, digits)
        for method in methods
        if metric in method.metrics
        for target in (targets if method.targeted else targets[:1])
        if method.is_listed(pairs[target])
    )


def _evaluate(method: BoundMethod, pair: SteinPair, target: Target | None, metric: str, digits: int) -> Bound:
    try:
        return Bound(method.name, method.side, target, _value(method, pair, metric, digits))
    except NotApplicable as error:
        reason = str(error)
    except ComputationError as error:
        reason = f"not computed. {error}"
    except Exception as error:
        # A plugin's method is somebody else's code.
        reason = f"the method failed with {type(error).__name__}: {shorten(error, 200)}"
    return Bound(method.name, method.side, target, None, reason)


def _value(method: BoundMethod, pair: SteinPair, metric: str, digits: int) -> Value:
    if pair.pair.same:
        return ZERO
    upper = method.side == "upper"
    # A method made for one kind of pair takes it as it is, and its cost follows the size of the input.
    general = method.concerns is None and not of_vectors(pair)
    if method.targeted and general and (pair.target.censored or pair.other.censored):
        raise NotApplicable("the far tails of the sum are not tabulated")
    fitted, unit = pair.rescaled if method.targeted and general else (pair, 1)

    def compute(m: Numeric) -> Number:
        check_time()
        bound = method.compute(fitted, metric, m)
        return (
            bound * m.number(unit)
            if metric == "wasserstein" and unit != 1 and bound is not math.inf
            else bound
        )

    with allowance(digits) if general else nullcontext():
        return settle(
            compute,
            digits,
            pair.pair.own_digits,
            rounding="up" if upper else "down",
            # The laws differ, so no upper bound is 0.
            is_zero=(lambda: False) if upper else None,
        )
