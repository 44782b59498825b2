"""How far apart are two probability distributions? The true distance, beside bounds from Stein's method."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from steinreg.arithmetic.base import Arithmetic
from steinreg.core.conjugacy import Conjugacy, Exponents, exact_sqrt
from steinreg.core.errors import ComputationError, InputError, NotApplicable, PluginError, SteinregError
from steinreg.core.expression import PI
from steinreg.core.factors import FactorFormula, SteinFactors
from steinreg.core.family import (
    Family,
    Formula,
    Number,
    families_in,
    lookalikes,
    mean_and_deviation,
    scipy_names,
)
from steinreg.core.hookspecs import hookimpl
from steinreg.core.parameters import (
    COUNT,
    INTEGER,
    NON_NEGATIVE,
    POSITIVE,
    PROBABILITY,
    REAL,
    ListOf,
    Range,
    parameter,
)
from steinreg.core.registry import Registry, default_registry, register
from steinreg.core.results import METRICS, Bound, BoundMethod, Comparison
from steinreg.core.setting import Function, Operator, Setting
from steinreg.core.summands import Addend, Summands
from steinreg.core.support import Support, integers, interval
from steinreg.core.value import Value

if TYPE_CHECKING:
    from steinreg.bounds.stein_pair import SteinPair
    from steinreg.comparison import compare, compare_each, distance
    from steinreg.laws.distribution import Distribution, distribution
    from steinreg.numerics.accuracy import Divergent

# These need NumPy, so they are imported at their first use: plugins and `steinreg list` start without it.
_DEFERRED = {
    "Distribution": "laws.distribution",
    "Divergent": "numerics.accuracy",
    "Finding": "conformance",
    "SteinPair": "bounds.stein_pair",
    "assert_conforms": "conformance",
    "check": "conformance",
    "compare": "comparison",
    "compare_each": "comparison",
    "distance": "comparison",
    "distribution": "laws.distribution",
}

__all__ = [
    "COUNT",
    "INTEGER",
    "METRICS",
    "NON_NEGATIVE",
    "PI",
    "POSITIVE",
    "PROBABILITY",
    "REAL",
    "Addend",
    "Arithmetic",
    "Bound",
    "BoundMethod",
    "Comparison",
    "ComputationError",
    "Conjugacy",
    "Distribution",
    "Divergent",
    "Exponents",
    "FactorFormula",
    "Family",
    "Formula",
    "Function",
    "InputError",
    "ListOf",
    "NotApplicable",
    "Number",
    "Operator",
    "PluginError",
    "Range",
    "Registry",
    "Setting",
    "SteinFactors",
    "SteinPair",
    "SteinregError",
    "Summands",
    "Support",
    "Value",
    "compare",
    "compare_each",
    "default_registry",
    "distance",
    "distribution",
    "exact_sqrt",
    "families_in",
    "hookimpl",
    "integers",
    "interval",
    "lookalikes",
    "mean_and_deviation",
    "parameter",
    "register",
    "scipy_names",
]


def __getattr__(name: str) -> Any:
    if name not in _DEFERRED:
        for package in (
            "calculus",
            "symbolic",
            "adapters",
            "data",
            "bayes",
            "lecam",
            "sums",
            "multivariate",
            "sweeps",
            "plots",
            "conformance",
        ):
            if (
                name != package
                and find_spec(f"steinreg.{package}")
                and not name.startswith("_")
                and not find_spec(f"steinreg.{name}")
            ):
                module = import_module(f"steinreg.{package}")
                if name in getattr(module, "__all__", ()):
                    return getattr(module, name)
        raise AttributeError(f"module 'steinreg' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"steinreg.{_DEFERRED[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
