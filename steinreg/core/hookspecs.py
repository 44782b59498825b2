"""The hooks that a plugin may implement."""

from collections.abc import Callable, Iterable
from typing import Any

import pluggy

from steinreg.core.conjugacy import Conjugacy, Exponents
from steinreg.core.expression import Exact
from steinreg.core.factors import FactorFormula
from steinreg.core.family import Family, Formula
from steinreg.core.results import BoundMethod
from steinreg.core.setting import Operator, Setting
from steinreg.core.summands import Addend, Theorem

hookspec = pluggy.HookspecMarker("steinreg")
hookimpl = pluggy.HookimplMarker("steinreg")


@hookspec
def steinreg_families() -> Iterable[type[Family]] | None:
    """The families that this plugin adds."""


@hookspec
def steinreg_settings() -> Iterable[Setting] | None:
    """The settings that this plugin adds. Each needs the three hooks that follow."""


@hookspec
def steinreg_bounds() -> Iterable[BoundMethod] | None:
    """The bound methods that this plugin adds."""


@hookspec(firstresult=True)
def steinreg_adapter(value: object) -> Callable[[Any, Any], Family] | None:
    """How to read another library's object as a distribution, as `adapter(value, registry)`."""


@hookspec(firstresult=True)
def steinreg_operator(setting: Setting) -> Operator | None:
    """The operator D of a setting, as `D(f, x, m)`."""


@hookspec(firstresult=True)
def steinreg_adjoint(setting: Setting) -> Operator | None:
    """The operator D*, such that D(f·g(· + l)) = g·Df + f·D*g."""


@hookspec(firstresult=True)
def steinreg_shift(setting: Setting) -> Exact | None:
    """The shift l in that product rule."""


@hookspec(firstresult=True)
def steinreg_density(family: Family, setting: Setting) -> Formula | None:
    """The log of the density against the setting's measure, as `formula(family, x, m)`."""


@hookspec(firstresult=True)
def steinreg_score(family: Family, setting: Setting) -> Formula | None:
    """The score in a setting. Without one it is derived from D and the density."""


@hookspec(firstresult=True)
def steinreg_kernel(family: Family, setting: Setting) -> Formula | None:
    """The Stein kernel in a setting. Without one it is found by integration."""


@hookspec(firstresult=True)
def steinreg_stein_factor(family: Family, setting: Setting) -> FactorFormula | None:
    """The textbook Stein factors of a target, as `formula(family, m)`, for the classical bounds."""


@hookspec(firstresult=True)
def steinreg_likelihood(family: Family, parameter: str, x: Exact) -> Conjugacy | None:
    """The likelihood of one observation `x` in the named parameter. `x` and the others may be formulas."""


@hookspec(firstresult=True)
def steinreg_exponents(family: Family) -> Exponents | None:
    """A density in the shape of conjugate priors, if it has that shape on its support."""


@hookspec(firstresult=True)
def steinreg_conjugate(exponents: Exponents, low: Exact, high: Exact) -> Family | None:
    """The named distribution whose density is proportional to `exponents` between `low` and `high`."""


@hookspec(firstresult=True)
def steinreg_addend(family: Family) -> Addend | None:
    """How this distribution adds to others, if it belongs to a family that is closed under addition."""


@hookspec(firstresult=True)
def steinreg_limit(theorem: Theorem) -> type[Family] | None:
    """The family that sums tend to: called with a mean and a deviation if "central", with a mean if "rare"."""
