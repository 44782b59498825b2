"""From a member of a family to its law."""

from steinreg.core.expression import needs_value
from steinreg.core.family import Family
from steinreg.core.registry import Registry
from steinreg.laws.formula_law import FormulaLaw
from steinreg.laws.law import Law
from steinreg.laws.point_law import PointLaw


def law_of(family: Family, registry: Registry) -> Law:
    """A family that is built from others makes its own law, with a method `law(registry)`."""
    if free := family.free_parameters():
        raise needs_value(free)
    if hasattr(family, "law"):
        return family.law(registry)  # type: ignore[no-any-return]
    law = FormulaLaw(family, registry)
    return PointLaw(family, registry, law.support) if law.support.low == law.support.high else law
