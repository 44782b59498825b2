"""Priors on a vector, as their log-density and its gradient on arrays of floats."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from steinreg.arithmetic.numeric import Floats, Numeric
from steinreg.bounds.stein_pair import SteinPair
from steinreg.core.errors import InputError, NotApplicable, Unresolved, shorten
from steinreg.core.family import Number, dimension_of
from steinreg.core.registry import Registry
from steinreg.core.support import Span
from steinreg.distances.pair import Pair
from steinreg.laws.distribution import distribution
from steinreg.laws.law import Law
from steinreg.laws.resolve import law_of
from steinreg.multivariate.draws import finite_array
from steinreg.multivariate.laws import JointLaw, joint_law
from steinreg.numerics.accuracy import FLOATS, escalate, working
from steinreg.numerics.points import EVERYWHERE, Points
from steinreg.sums.terms import limit_family

OnRows = Callable[[Floats], Floats]
"""A function of vectors, which run along the last axis."""


@attrs.frozen
class SmoothPrior:
    log_density: OnRows
    gradient: OnRows


def prior_law(given: object, dimension: int, registry: Registry) -> JointLaw:
    """A law on the line is taken for each coordinate, independently."""
    family = distribution(given, registry=registry).family
    if dimension_of(family) == 1:
        family = distribution("product", family, n=dimension, registry=registry).family
    if (found := dimension_of(family)) != dimension:
        raise InputError(
            f"The dimensions differ: {shorten(family)} has {found:,}, but the parameter {dimension:,}."
        )
    return joint_law(family, registry)


def smooth_prior(law: JointLaw) -> SmoothPrior:
    if not law.independent:
        mean, precision = (in_floats(part, law) for part in (law.mean, law.precision))
        return SmoothPrior(
            lambda x: ((mean - x) @ precision * (x - mean)).sum(-1) / 2, lambda x: (mean - x) @ precision
        )
    places: dict[Law, list[int]] = {}
    for index, part in enumerate(law.marginals):
        places.setdefault(part, []).append(index)
    for part in places:
        _check_smooth(part)

    def by_coordinate(method: str, x: Floats) -> Floats:
        result = np.empty_like(x)
        with working():
            for part, indices in places.items():
                points = Points(FLOATS, 0, FLOATS.array(x[..., indices].ravel()), EVERYWHERE)
                result[..., indices] = FLOATS.floats(getattr(part, method)(points)).reshape(*x.shape[:-1], -1)
        return finite_array(result, "The log prior and its gradient")

    return SmoothPrior(
        lambda x: by_coordinate("log_density", x).sum(-1), lambda x: by_coordinate("log_slope", x)
    )


def _check_smooth(law: Law) -> None:
    support, name = law.support, shorten(law.family)
    if support.runs or support.has_gaps or Span(support.low, support.high) != Span(-math.inf, math.inf):
        raise InputError(
            f"The bound needs a prior with a density that is positive everywhere, unlike {name}."
        )
    normal = law_of(limit_family("central", law.registry)(0, 1), law.registry)
    try:
        with working():
            SteinPair(Pair(normal, law), normal).require_no_jump()
    except NotApplicable:
        raise InputError(f"The bound needs a prior with a continuous density, unlike {name}.") from None


def one_by_one(function: Any, name: str, *, vector: bool) -> OnRows:
    """A user's function of one vector, on many."""

    def on_rows(x: Floats) -> Floats:
        rows = x.reshape(-1, x.shape[-1]).copy()
        values = finite_array([function(row) for row in rows], f"The values of {name}")
        if values.size != (rows.size if vector else len(rows)):
            wanted = f"{x.shape[-1]} numbers" if vector else "one number"
            raise InputError(f"{name} must give {wanted} for a parameter, not the shape {values.shape[1:]}.")
        return values.reshape(x.shape if vector else x.shape[:-1])

    return on_rows


def in_floats(array: Callable[[Numeric], Number], law: JointLaw, bits: int = 24) -> Floats:
    """An array of a law, with so many good bits beside its largest entry."""

    def attempt(m: Numeric) -> Floats:
        values = array(m)
        if np.max(m.log2_error(values)) > max(
            np.max(m.log2(values)) - bits, -900 if m.vectorised else -2 * bits
        ):
            raise Unresolved("a matrix is too close to singular")
        return np.asarray(m.floats(values))

    return escalate(attempt, law.family.own_digits)
