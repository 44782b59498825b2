"""The base class of the families of random vectors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from steinreg.core.errors import InputError, shorten
from steinreg.core.family import Family
from steinreg.core.registry import default_registry
from steinreg.core.support import Support

if TYPE_CHECKING:
    from steinreg.core.registry import Registry
    from steinreg.laws.law import Law
    from steinreg.multivariate.laws import JointLaw


class VectorFamily(Family):
    """With one coordinate, a member is a law on the line like any other."""

    __slots__ = ()

    @property
    def dimension(self) -> int:
        raise NotImplementedError

    def marginals(self, registry: Registry) -> Sequence[Family]:
        raise NotImplementedError

    def joint(self, registry: Registry) -> JointLaw:
        from steinreg.multivariate.laws import ProductLaw

        return ProductLaw(self, registry)

    def paired(self, p: Family, q: Family, registry: Registry) -> Any:
        """The pair that `compare` works on, when this is p or q."""
        from steinreg.multivariate.pair import vector_pair

        return vector_pair(p, q, registry)

    def calculus(self, setting: object, registry: Registry) -> Any:
        """What `stein` gives for this target."""
        from steinreg.multivariate.operators import VectorCalculus

        return VectorCalculus(self, setting, registry)

    def support(self) -> Support:
        return self._on_the_line(default_registry()).support()

    def law(self, registry: Registry) -> Law:
        from steinreg.laws.affine_law import affine_law
        from steinreg.laws.resolve import law_of

        return affine_law(self, law_of(self._on_the_line(registry), registry), 0, 1)

    def _on_the_line(self, registry: Registry) -> Family:
        if self.dimension > 1:
            found = f"{shorten(self)} has {self.dimension:,} dimensions"
            raise InputError(f"{found}, but a law on the line is needed here.")
        return self.marginals(registry)[0]
