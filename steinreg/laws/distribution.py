"""The distribution that users hold."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, overload

import attrs
import numpy as np

from steinreg.arithmetic.numeric import Floats
from steinreg.core.errors import ComputationError, InputError, shorten
from steinreg.core.exact import to_exact
from steinreg.core.expression import Exact, free_names, is_infinite, own_digits, symbol
from steinreg.core.family import Family, Number
from steinreg.core.limits import DEFAULT_DIGITS, checked_digits
from steinreg.core.parameters import PROBABILITY, Component, Constraint, ListOf, Range
from steinreg.core.registry import Registry, default_registry, or_default
from steinreg.core.spec import build, parse
from steinreg.core.support import Support
from steinreg.core.value import INFINITY, Value
from steinreg.laws.distribution_array import DistributionArray
from steinreg.laws.law import Law
from steinreg.laws.pointwise import at_points, in_floats, is_array, log_density_up_to_edges, over_array
from steinreg.laws.quantile import quantile, quantiles_in_floats
from steinreg.laws.resolve import law_of
from steinreg.laws.tail_ratios import tail_ratios
from steinreg.numerics.accuracy import settle
from steinreg.numerics.points import Integrand, Points

_LOG_UNDERFLOW = -746
_CALLED_HERE = {
    **dict.fromkeys(("pdf", "pmf"), "d.density(x)"),
    **dict.fromkeys(("logpdf", "logpmf"), "d.log_density(x)"),
    **dict.fromkeys(("ppf", "icdf"), "d.quantile(level)"),
    **{name: f"sr.stein(d).{name}(x)" for name in ("score", "kernel")},
}


@attrs.frozen(slots=False, repr=False)
class Distribution:
    """A member of a family. `str()` gives a spec that parses back to it.

    A function of x gives a `Value` for a number, and a float array for an array.
    """

    family: Family
    registry: Registry = attrs.field(eq=False, factory=default_registry)

    def __str__(self) -> str:
        return str(self.family)

    __repr__ = __str__

    def __reduce__(self) -> tuple[Any, ...]:
        return Distribution, (self.family, self.registry)

    # Hidden from type checkers, which would otherwise accept any attribute.
    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name in _CALLED_HERE:
                raise AttributeError(f"A distribution d has no {name!r}: use {_CALLED_HERE[name]}.")
            return object.__getattribute__(self, name)

    @cached_property
    def law(self) -> Law:
        """What the engine evaluates."""
        return law_of(self.family, self.registry)

    @property
    def name(self) -> str:
        return self.family.name

    @property
    def parameters(self) -> dict[str, Any]:
        """The exact parameters, by name."""
        return self.family.arguments()

    @property
    def free_parameters(self) -> list[str]:
        return self.family.free_parameters()

    @property
    def support(self) -> Support:
        return self.law.support

    def substitute(self, **values: object) -> Any:
        """This distribution with numbers in place of free parameters; with arrays, a `DistributionArray`."""
        if strange := sorted(values.keys() - self.free_parameters):
            raise InputError(f"{shorten(self)} has no free parameter {strange[0]!r}.")
        arrays = {name: value for name, value in values.items() if is_array(value)}
        family = self.family.substitute({k: to_exact(v) for k, v in values.items() if k not in arrays})
        return _members(family, arrays, self.registry)

    def log_density(self, x: object, digits: int = DEFAULT_DIGITS) -> Any:
        """The log of the mass at an atom, and of the density elsewhere."""
        return at_points(
            self.law, partial(log_density_up_to_edges, self.law), x, digits, (-math.inf, -math.inf)
        )

    def density(self, x: object, digits: int = DEFAULT_DIGITS) -> Any:
        """The mass at an atom, and the density elsewhere."""
        law = self.law
        if not is_array(x):
            return at_points(law, lambda p: p.m.exp(log_density_up_to_edges(law, p)), x, digits, (0, 0))

        def quickly(x: Floats, digits: int) -> Floats:
            underflows = in_floats(law, law.log_density, x, 4) < _LOG_UNDERFLOW
            return np.where(underflows, 0.0, in_floats(law, law.density, x, digits))

        return over_array(x, digits, quickly, self.density)

    def cdf(self, x: object, digits: int = DEFAULT_DIGITS) -> Any:
        """Pr(X ≤ x)."""
        return at_points(self.law, self._tail(False), x, digits, (0, 1), monotone=True)

    def sf(self, x: object, digits: int = DEFAULT_DIGITS) -> Any:
        """Pr(X > x)."""
        return at_points(self.law, self._tail(True), x, digits, (1, 0), monotone=True)

    def log_cdf(self, x: object, digits: int = DEFAULT_DIGITS) -> Any:
        return at_points(self.law, self._log_tail(False), x, digits, (-math.inf, 0), monotone=True)

    def log_sf(self, x: object, digits: int = DEFAULT_DIGITS) -> Any:
        return at_points(self.law, self._log_tail(True), x, digits, (0, -math.inf), monotone=True)

    def _tail(self, upper: bool) -> Integrand:
        def tail(points: Points) -> Number:
            value = self.law.tail(points, upper)
            far = self._far_log_tail(points, upper, value)
            return value if far is None else points.m.better(value, points.m.exp(far))

        return tail

    def _log_tail(self, upper: bool) -> Integrand:
        def log_tail(points: Points) -> Number:
            m, value = points.m, self.law.tail(points, upper)
            if np.any(large := m.floats(value) > 0.5):
                return m.where(large, m.log1p(-self._tail(not upper)(points)), m.log(value))
            far = self._far_log_tail(points, upper, value)
            return m.log(value) if far is None else m.better(m.log(value), far)

        return log_tail

    def _far_log_tail(self, points: Points, upper: bool, value: Number) -> Number | None:
        """The log of a tail too far out for the law's table, from the density at one exact point."""
        m, law = points.m, self.law
        if m.vectorised or m.good_bits(value) > m.goal or not -math.inf < m.log2_bound(value) < -16:
            return None
        if lattice := law.support.lattice:
            points = points.floored(lattice)
        ratio = tail_ratios(law, points).near
        return law.log_density(points) + m.log(ratio + 1 if lattice and not upper else ratio)

    def quantile(self, level: object, digits: int = DEFAULT_DIGITS) -> Any:
        """The least x with Pr(X ≤ x) ≥ level."""
        digits = checked_digits(digits)
        if is_array(level):
            return over_array(level, digits, partial(quantiles_in_floats, self.law), self.quantile)
        exact = to_exact(level)
        if free_names(exact) or exact not in PROBABILITY:
            raise InputError(f"A level must be {PROBABILITY}, not {shorten(level)}.")

        def subtlety() -> int:
            return max(self.law.own_digits(), own_digits(exact))

        found = quantile(self.law, exact, subtlety)
        if isinstance(found, int) and abs(found) < 10**digits:
            return Value(str(found))
        return settle(found if callable(found) else _constant(found), digits, subtlety)

    def mean(self, digits: int = DEFAULT_DIGITS) -> Value:
        law, digits = self.law, checked_digits(digits)
        if law.has_moment(1):
            return settle(law.mean, digits, law.own_digits)
        if is_infinite(law.support.low) and is_infinite(law.support.high):
            raise ComputationError(f"{shorten(self)} has no mean: E|X| is infinite.")
        return INFINITY if is_infinite(law.support.high) else Value("-inf")

    def variance(self, digits: int = DEFAULT_DIGITS) -> Value:
        law, digits = self.law, checked_digits(digits)
        return settle(law.variance, digits, law.own_digits) if law.has_moment(2) else INFINITY


def _constant(value: Exact) -> Callable[[Any], Number]:
    return lambda m: value if is_infinite(value) else m.number(value)


def _members(family: Family, arrays: Mapping[str, object], registry: Registry) -> Any:
    return DistributionArray.of(family, arrays, registry) if arrays else Distribution(family, registry)


@overload
def distribution(spec: object, /, *, registry: Registry | None = None) -> Distribution: ...
@overload
def distribution(
    spec: str, /, *arguments: object, registry: Registry | None = None, **named: object
) -> Any: ...
def distribution(
    spec: object, /, *arguments: object, registry: Registry | None = None, **named: object
) -> Any:
    """A distribution from a spec, a family's name and its parameters, a member of a family, or data.

    Where a parameter is an array, the result is a `DistributionArray`.
    """
    if isinstance(spec, Distribution) and not (arguments or named):
        own = registry is None or registry is spec.registry
        return spec if own else Distribution(spec.family, or_default(registry))
    if isinstance(spec, DistributionArray):
        raise InputError("One distribution is needed here. Only `distance` takes array parameters.")
    chosen = or_default(registry)
    arrays: dict[str, object] = {}

    def read(value: Any, constraint: Constraint) -> Any:
        if isinstance(constraint, Range) and is_array(value):
            arrays[name := f"array{len(arrays) + 1}"] = value
            return symbol(name)
        if isinstance(constraint, Component):
            return distribution(value, registry=chosen).family
        if isinstance(constraint, ListOf) and constraint.item == Component():
            if isinstance(value, list | tuple):
                return [read(item, Component()) for item in value]
            return [read(value, Component())] if constraint.or_one else value
        return value

    if isinstance(spec, Family) and not (arguments or named):
        return Distribution(spec, chosen)
    if is_array(spec) and not (arguments or named):
        return distribution("finite", values=spec, registry=chosen)
    if not isinstance(spec, str):
        if not (arguments or named) and (adapter := chosen.resolve("adapter", value=spec)):
            return Distribution(adapter(spec, chosen), chosen)
        raise InputError(
            f"Expected a distribution or a spec such as 'normal(0, 1)', not {shorten(repr(spec))}."
            + " `sr.density` makes one from a function." * callable(spec)
        )
    if spec.startswith("@"):
        raise InputError("@FILE is for the command line. In Python, pass sr.read_table(FILE).column(NAME).")
    family = (
        build(chosen.family(spec.strip()), arguments, named, read, chosen)
        if arguments or named
        else parse(spec, chosen)
    )
    return _members(family, arrays, chosen)


def distributions(p: object, q: object, registry: Registry | None) -> list[Distribution]:
    registry = shared_registry(p, q, registry)
    return [distribution(spec, registry=registry) for spec in (p, q)]


def shared_registry(p: object, q: object, registry: Registry | None) -> Registry | None:
    """A spec is read with the plugins of the distribution that it is paired with."""
    return (getattr(p, "registry", None) or getattr(q, "registry", None)) if registry is None else registry
