"""Densities written as Python callables."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import attrs
import numpy as np

from steinreg.adapters.float_density import FloatDensity
from steinreg.adapters.recorded import (
    RecordedDensity,
    as_formula,
    check_recorded,
    log_of,
    without_factors,
)
from steinreg.arithmetic.numeric import Floats
from steinreg.calculus.callables import Adapted, adapt
from steinreg.calculus.opaque import InFloats
from steinreg.calculus.terms import Term
from steinreg.core.exact import to_exact
from steinreg.core.expression import Exact, apply, is_infinite, needs_value
from steinreg.core.extent import Extent
from steinreg.core.family import Family
from steinreg.core.registry import Registry, or_default
from steinreg.core.support import Span, Support, ratio
from steinreg.laws.distribution import Distribution, distribution
from steinreg.laws.positivity import fault_at
from steinreg.laws.spikes import find_spikes
from steinreg.numerics.accuracy import FLOATS

_ROUNDING_BELOW_ZERO = 1e-14
_SPOT_CHECKS = 3


def density(
    function: object,
    low: object = -math.inf,
    high: object = math.inf,
    *,
    step: object = 0,
    breaks: Iterable[object] = (),
    log: bool = False,
    registry: Registry | None = None,
) -> Distribution:
    """The law whose density is proportional to a callable, or to a formula in x such as "exp(-x**4)".

    With a `step` it has mass on a lattice instead. With `log` the function is the logarithm of the density.
    `breaks` are kinks and jumps, for those that cannot be found.
    """
    registry = or_default(registry)
    extent = Extent(low, high, step, (tuple(breaks) or None) if isinstance(breaks, Iterable) else breaks)
    if not callable(function):
        return Distribution(_from_formula(to_exact(function), log, extent, registry), registry)
    return Distribution(_from_callable(function, log, extent, registry), registry)


def _from_formula(formula: Exact, log: bool, extent: Extent, registry: Registry) -> Family:
    arguments = {"formula": apply("exp", formula) if log else formula, **extent.arguments()}
    return registry.family(extent.name)(**arguments)


def _from_callable(function: Callable[[Any], Any], log: bool, extent: Extent, registry: Registry) -> Family:
    """The most exact form that the callable allows: a formula, a recording, or a function of floats."""
    if free := extent.free_parameters():
        raise needs_value(free)
    term = adapt(function).term
    if (formula := as_formula(term)) is not None:
        return _from_formula(formula, log, extent, registry)
    name = getattr(function, "__name__", type(function).__name__).strip("<>")
    label = extent.spelt(f"exp(<{name}>)" if log else f"<{name}>")
    whole = Adapted(without_factors(Term("exp", (term,)) if log else term))
    if whole.outline.most_digits == math.inf and not whole.switches:
        return RecordedDensity(function, label, whole, extent)
    span, reason = (
        extent.whole(),
        whole.outline.limited_by or "its kinks and jumps can only be found in floats",
    )
    in_floats: Callable[[Floats], Floats]
    if whole.outline.noisy:
        in_floats, spikes = _Logged(_Vectorised(function, name, bool(span.step)), label, log), []
    else:
        check_recorded(whole, Support((span,)), label)
        logged = Adapted(log_of(whole.term))
        in_floats = _Recorded(logged)
        spikes = find_spikes(lambda points, m: logged(points.x, m), Support((span,)))
    if span.step == 0 or (span.step == 1 and span.on_lattice(0)):
        return FloatDensity(function, label, in_floats, span, extent.breaks or (), spikes, limited_by=reason)
    low, high = (x if is_infinite(x) else ratio(x - span.origin, span.step) for x in (span.low, span.high))
    label = Extent(low, high, 1).spelt(f"<{label} by steps>")
    counted = FloatDensity(function, label, _AtSteps(in_floats, span), Span(low, high, 1), limited_by=reason)
    moved: Family = distribution("affine", counted, span.origin, span.step, registry=registry).family
    return moved


@attrs.frozen
class _AtSteps:
    """A function of the number of steps along a lattice."""

    function: Callable[[Floats], Floats]
    span: Span

    def __call__(self, steps: Floats) -> Floats:
        return self.function(np.array([float(self.span.origin + self.span.step * int(k)) for k in steps]))


@attrs.frozen
class _Recorded:
    function: Adapted

    def __call__(self, x: Floats) -> Floats:
        return np.asarray(FLOATS.floats(FLOATS.broadcast(self.function(FLOATS.array(x), FLOATS), x.shape)))


@attrs.frozen
class _Logged:
    function: Callable[[Floats], Floats]
    label: str
    is_log: bool

    def __call__(self, x: Floats) -> Floats:
        values = self.function(x)
        if self.is_log:
            return values
        if (negative := values < -_ROUNDING_BELOW_ZERO * np.nanmax(abs(values), initial=0)).any():
            raise fault_at(self.label, "negative", min(x[negative], key=abs))
        return np.asarray(np.log(np.maximum(values, 0)))


class _Vectorised:
    """A callable on arrays: in one call if it plainly works element by element, and otherwise in many."""

    def __init__(self, function: Callable[[Any], Any], name: str, on_lattice: bool) -> None:
        self._each, self._on_lattice = InFloats(function, name), on_lattice
        self._takes_arrays = True

    def __call__(self, x: Floats) -> Floats:
        if self._takes_arrays and len(x) > _SPOT_CHECKS:
            spots = np.linspace(0, len(x) - 1, _SPOT_CHECKS + 2, dtype=int)[1:-1]
            expected = self._one_by_one(x[spots])
            with suppress(Exception):
                values = np.asarray(self._each.function(x.copy()), float)
                if values.shape == x.shape and np.allclose(values[spots], expected, 1e-14, 0, equal_nan=True):
                    return values
            self._takes_arrays = False
        return self._one_by_one(x)

    def _one_by_one(self, x: Floats) -> Floats:
        # Code for a lattice may index with its argument, or hand it to math.comb.
        places = (int(p) if self._on_lattice and p.is_integer() else p for p in x.tolist())
        return np.array([self._each.call(place) for place in places], float)
