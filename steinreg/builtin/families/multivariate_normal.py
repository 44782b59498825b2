from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import attrs

from steinreg.builtin.vector_family import VectorFamily
from steinreg.core.conjugacy import exact_sqrt
from steinreg.core.errors import InputError
from steinreg.core.family import Family
from steinreg.core.limits import MAX_CORRELATED
from steinreg.core.parameters import REAL, ListOf, parameter

if TYPE_CHECKING:
    from steinreg.core.registry import Registry
    from steinreg.multivariate.covariance import Covariance
    from steinreg.multivariate.laws import JointLaw


@attrs.frozen
class _Coordinates(ListOf):
    def convert(self, value: object) -> tuple[Any, ...]:
        if isinstance(value, list | tuple) or getattr(value, "ndim", False):
            listed: Any = value.__array__() if hasattr(value, "__array__") else value
            if len(listed) > MAX_CORRELATED:
                raise InputError(f"must have at most {MAX_CORRELATED} coordinates, not {len(listed):,}.")
            return super().convert(listed)
        return super().convert(value)


@attrs.frozen
class MultivariateNormal(VectorFamily):
    """The normal law of a vector, with a positive definite covariance matrix."""

    name = "multivariate_normal"
    aliases = ("mvnorm",)
    examples = ("multivariate_normal(mean=[0, 1], cov=[[2, 0.5], [0.5, 1]])",)

    mean: tuple[Any, ...] = parameter(_Coordinates(REAL))
    cov: tuple[tuple[Any, ...], ...] = parameter(_Coordinates(_Coordinates(REAL)))

    def check(self) -> None:
        _ = self._covariance

    @cached_property
    def _covariance(self) -> Covariance:
        from steinreg.multivariate.covariance import Covariance

        return Covariance(self.cov, len(self.mean), self.own_digits)

    @property
    def dimension(self) -> int:
        return len(self.mean)

    def marginals(self, registry: Registry) -> Sequence[Family]:
        from steinreg.sums.terms import limit_family

        normal = limit_family("central", registry)
        return [normal(mean, exact_sqrt(self.cov[i][i])) for i, mean in enumerate(self.mean)]

    def joint(self, registry: Registry) -> JointLaw:
        from steinreg.multivariate.laws import NormalLaw

        if self._covariance.diagonal:
            return super().joint(registry)
        return NormalLaw(self, registry, lambda m: (m.array(self.mean), self._covariance.numbers(m)))
