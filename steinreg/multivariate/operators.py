"""The score, the matrix Stein kernel and the Stein operators of a vector."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from steinreg.arithmetic.numeric import BITS_PER_DIGIT, Floats, Numeric, Plain
from steinreg.calculus.callables import adapt
from steinreg.calculus.function import SteinFunction
from steinreg.calculus.interface import SteinCalculus
from steinreg.core.errors import InputError, shorten
from steinreg.core.exact import to_exact
from steinreg.core.expression import Exact, own_digits
from steinreg.core.family import Number
from steinreg.core.limits import DEFAULT_DIGITS, checked_digits
from steinreg.core.registry import Registry
from steinreg.laws.distribution import Distribution
from steinreg.multivariate.draws import finite_array
from steinreg.multivariate.laws import joint_law
from steinreg.multivariate.matrices import diagonal
from steinreg.multivariate.priors import in_floats
from steinreg.numerics.accuracy import settle

Field = Callable[[Any], Any]
"""A function from a vector to a vector."""
Terms = Callable[[list[Exact], Numeric], Iterator[Number]]

_FLOAT_BITS = 50


class VectorCalculus:
    """Each function takes one point, or an array with the coordinates along its last axis."""

    def __init__(self, family: Any, setting: Any, registry: Registry) -> None:
        self.target, self._law = Distribution(family, registry), joint_law(family, registry)
        each = {
            law: SteinCalculus(Distribution(law.family, registry), setting)
            for law in set(self._law.marginals)
        }
        self._coordinates = [each[law] for law in self._law.marginals]

    def __repr__(self) -> str:
        return f"stein({str(self.target)!r})"

    def score(self, x: object) -> Plain:
        """∇log p. A coordinate on a lattice has the score of its own setting."""
        points, law = self._points(x), self._law
        if law.independent:
            return self._by_coordinate("score", points)
        mean, precision = (in_floats(part, law, _FLOAT_BITS) for part in (law.mean, law.precision))
        return (mean - points) @ precision

    def kernel(self, x: object) -> Plain:
        """The matrix τ with E⟨τ(X), ∇g(X)⟩ = E[(X − mean)·g(X)]."""
        points, law = self._points(x), self._law
        if not law.independent:
            return np.zeros_like(points)[..., None] + in_floats(law.covariance, law, _FLOAT_BITS)
        return np.where(
            np.eye(law.dimension, dtype=bool), self._by_coordinate("kernel", points)[..., None], 0.0
        )

    def T(self, f: Field) -> Callable[..., Any]:
        """The canonical operator div(f·p)/p = div f + f·score."""

        def terms(x: list[Exact], m: Numeric) -> Iterator[Number]:
            law = self._law
            for i, coordinate in enumerate(self._coordinates):
                yield _at(coordinate.T(_along(f, x, i, i)), x[i], m)
            if not law.independent:
                towards = law.mean(m) - m.array(x)
                beyond_marginals = m.sum(law.precision(m) * towards) - towards / diagonal(
                    law.covariance(m), m
                )
                for i in range(law.dimension):
                    yield adapt(_along(f, x, i, i))(m.number(x[i]), m) * beyond_marginals[i]

        return self._summed(f, terms)

    def standard(self, g: Field) -> Callable[..., Any]:
        """⟨τ, ∇g⟩ + (mean − x)·g."""

        def terms(x: list[Exact], m: Numeric) -> Iterator[Number]:
            for i, coordinate in enumerate(self._coordinates):
                yield _at(coordinate.standard(_along(g, x, i, i)), x[i], m)
                for j in () if self._law.independent else (j for j in range(len(x)) if j != i):
                    slope = _at(self._coordinates[j].D_star(_along(g, x, i, j)), x[j], m)
                    yield self._law.covariance(m)[i, j] * slope

        return self._summed(g, terms)

    def _summed(self, field: Field, terms: Terms) -> Callable[..., Any]:
        if not callable(field):
            raise InputError(f"Expected a function from a vector to a vector, not {shorten(repr(field))}.")

        def at(x: Any, digits: int = DEFAULT_DIGITS) -> Any:
            points, digits = self._points(x, exact=True), checked_digits(digits)
            if points.ndim > 1:
                return np.array([at(point, digits) for point in points], float)
            exact = list(points)
            if np.shape(field(points.astype(float))) != points.shape:
                raise InputError(f"The function must give {len(exact)} numbers, one for each coordinate.")

            def subtlety() -> int:
                return int(max(self._law.family.own_digits(), *map(own_digits, exact)))

            return settle(lambda m: sum(terms(exact, m), m.number(0)), digits, subtlety)

        return at

    def _points(self, x: object, *, exact: bool = False) -> Any:
        points = (
            np.asarray(np.frompyfunc(to_exact, 1, 1)(np.array(x, object))) if exact else finite_array(x, "x")
        )
        if points.shape[-1:] != (self._law.dimension,):
            raise InputError(
                f"A point has {self._law.dimension:,} coordinates, but x has the shape {points.shape}."
            )
        return points

    def _by_coordinate(self, name: str, points: Floats) -> Floats:
        result = np.empty_like(points)
        for calculus in set(self._coordinates):
            chosen = np.array([own is calculus for own in self._coordinates])
            result[..., chosen] = getattr(calculus, name)(points[..., chosen])
        return result


def _along(field: Field, x: list[Exact], component: int, axis: int) -> Callable[[Any], Any]:
    """One component of a field, as a function of one coordinate."""

    def sliced(t: Any) -> Any:
        # Adding 0·t makes the other coordinates numbers of t's own kind, on which the field can work exactly.
        point = np.empty(len(x), object)
        point[:] = [t if i == axis else 0 * t + value for i, value in enumerate(x)]
        return field(point.astype(float) if isinstance(t, float) else point)[component]

    sliced.__name__ = getattr(field, "__name__", "the function")
    return sliced


def _at(function: SteinFunction, x: Exact, m: Numeric) -> Number:
    """A value with the digits that the arithmetic aims for."""
    digits = math.floor(m.goal / BITS_PER_DIGIT) + 1
    value = to_exact(function(x, digits))
    number = m.number(value)
    return m.widen(number, m.log2(number) + (1 - digits) * BITS_PER_DIGIT) if value else number
