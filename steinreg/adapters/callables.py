"""Densities written as Python callables."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import attrs
import numpy as np

from steinreg.adapters.float_density import FloatDensity
from steinreg.adapters.recorded import RecordedDensity, as_formula, check_recorded, log_of, without_factors
from steinreg.arithmetic.numeric import Floats
from steinreg.calculus.callables import Adapted, adapt
from steinreg.calculus.opaque import InFloats
from steinreg.calculus.terms import Term
from steinreg.core.exact import to_exact
from steinreg.core.expression import apply, is_infinite, needs_value
from steinreg.core.extent import Extent
from steinreg.core.registry import Registry, default_registry
from steinreg.core.support import Span, Support, ratio
from steinreg.laws.distribution import Distribution, distribution
from steinreg.laws.positivity import fault_at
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
    registry = registry or default_registry()
    extent = Extent(low, high, step, tuple(breaks) or None)
    if free := extent.free_parameters() * callable(function):
        raise needs_value(free)
    term = adapt(function).term if callable(function) else None
    if (formula := to_exact(function) if term is None else as_formula(term)) is not None:
        formula = apply("exp", formula) if log else formula
        return distribution(extent.name, formula, registry=registry, **extent.arguments())
    assert callable(function) and term is not None
    name = getattr(function, "__name__", type(function).__name__).strip("<>")
    label = extent.spelt(f"exp(<{name}>)" if log else f"<{name}>")
    whole = Adapted(without_factors(Term("exp", (term,)) if log else term))
    if whole.outline.most_digits == math.inf and not whole.switches:
        return Distribution(RecordedDensity((function, extent), label, whole, extent), registry)
    if whole.outline.noisy:
        in_floats = _Logged(_Vectorised(function, name, bool(extent.step)), label, log)
    else:
        check_recorded(whole, Support((extent.whole(),)), label)
        in_floats = _Recorded(Adapted(log_of(whole.term)))
    reason = whole.outline.limited_by or "its kinks and jumps can only be found in floats"
    return _float_density(function, label, in_floats, extent, reason, registry)


def _float_density(
    source: object,
    label: str,
    log: Callable[[Floats], Floats],
    extent: Extent,
    reason: str,
    registry: Registry,
) -> Distribution:
    span = extent.whole()
    if not span.step or (Span(-math.inf, math.inf, 1).covers(span) and span.step == 1):
        return Distribution(
            FloatDensity(source, label, log, span, extent.breaks or (), limited_by=reason), registry
        )
    low, high = (
        end if is_infinite(end) else ratio(end - span.origin, span.step) for end in (span.low, span.high)
    )
    label = Extent(low, high, 1).spelt(f"<{label} by steps>")
    counted = FloatDensity(source, label, _AtSteps(log, span), Span(low, high, 1), limited_by=reason)
    return distribution("affine", counted, span.origin, span.step, registry=registry)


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
