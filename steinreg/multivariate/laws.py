"""The laws of vectors: independent coordinates, or normal ones with any covariance."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.expression import Exact, needs_value
from steinreg.core.family import Family, Number
from steinreg.core.registry import Registry
from steinreg.laws.law import Law, once_per_arithmetic
from steinreg.laws.resolve import law_of
from steinreg.multivariate.matrices import dots, transposed, whitening, with_diagonal
from steinreg.sums.terms import is_limit, variance_of


def joint_law(family: Any, registry: Registry) -> JointLaw:
    if free := family.free_parameters():
        raise needs_value(free)
    return family.joint(registry)  # type: ignore[no-any-return]


class JointLaw(ABC):
    independent: bool
    normal: bool

    def __init__(self, family: Any, registry: Registry) -> None:
        self.family, self.registry = family, registry
        self.dimension: int = family.dimension

    @cached_property
    def marginals(self) -> list[Law]:
        """Equal coordinates share one law, and so its work."""
        families: list[Family] = self.family.marginals(self.registry)
        objects = {id(family): family for family in families}
        laws = {family: law_of(family, self.registry) for family in objects.values()}
        by_object = {key: laws[family] for key, family in objects.items()}
        return [by_object[id(family)] for family in families]

    def has_moment(self, order: Exact) -> bool:
        return self.normal or all(law.has_moment(order) for law in set(self.marginals))

    @abstractmethod
    def mean(self, m: Numeric) -> Number: ...

    @abstractmethod
    def covariance(self, m: Numeric) -> Number: ...

    @once_per_arithmetic
    def whitening(self, m: Numeric) -> tuple[Number, Number]:
        """The W that gives W·X the covariance I, and the log of the covariance's determinant."""
        return whitening(self.covariance(m), m)

    @once_per_arithmetic
    def precision(self, m: Numeric) -> Number:
        columns = transposed(self.whitening(m)[0], m)
        return dots(columns, columns, m)


class ProductLaw(JointLaw):
    independent = True

    @cached_property
    def normal(self) -> bool:  # type: ignore[override]
        return all(is_limit(law, "central") for law in set(self.marginals))

    def mean(self, m: Numeric) -> Number:
        return m.concatenate([law.mean(m) for law in self.marginals])

    def covariance(self, m: Numeric) -> Number:
        return with_diagonal(m.concatenate([variance_of(law, m) for law in self.marginals]), m)


class NormalLaw(JointLaw):
    independent, normal = False, True

    def __init__(
        self, family: Any, registry: Registry, moments: Callable[[Numeric], tuple[Number, Number]]
    ) -> None:
        super().__init__(family, registry)
        self._given = moments

    @once_per_arithmetic
    def _moments(self, m: Numeric) -> tuple[Number, Number]:
        return self._given(m)

    def mean(self, m: Numeric) -> Number:
        return self._moments(m)[0]

    def covariance(self, m: Numeric) -> Number:
        return self._moments(m)[1]
