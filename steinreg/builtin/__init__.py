"""The host's own plugin: the distributions built from others, the generic bounds, and the default hooks."""

from collections.abc import Callable
from typing import Any

from steinreg.builtin import bounds, families, sum_bounds, vector_bounds
from steinreg.core.family import Family, Formula, families_in
from steinreg.core.hookspecs import hookimpl
from steinreg.core.results import BoundMethod
from steinreg.core.setting import Setting


@hookimpl
def steinreg_families() -> list[type[Family]]:
    return families_in(families)


@hookimpl
def steinreg_bounds() -> list[BoundMethod]:
    return [*bounds.METHODS, *sum_bounds.METHODS, *vector_bounds.METHODS]


@hookimpl(trylast=True)
def steinreg_adapter(value: object) -> Callable[[Any, Any], Family] | None:
    if not any(parent.__module__.startswith("scipy.stats") for parent in type(value).__mro__):
        return None
    from steinreg.adapters.scipy_objects import from_scipy, is_scipy_distribution

    return from_scipy if is_scipy_distribution(value) else None


def _own_method(family: Family, name: str, setting: Setting) -> Formula | None:
    """A family's own formulas are those of the standard setting."""
    return getattr(type(family), name, None) if setting.standard and not hasattr(family, "law") else None


@hookimpl(trylast=True)
def steinreg_density(family: Family, setting: Setting) -> Formula | None:
    return _own_method(family, "log_density", setting)


@hookimpl(trylast=True)
def steinreg_score(family: Family, setting: Setting) -> Formula | None:
    return _own_method(family, "score", setting)


@hookimpl(trylast=True)
def steinreg_kernel(family: Family, setting: Setting) -> Formula | None:
    return _own_method(family, "kernel", setting)
