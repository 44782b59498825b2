"""The formulas of the distributions that are built from others."""

from __future__ import annotations

from collections.abc import Callable
from functools import singledispatch
from typing import Any

import attrs
import sympy

from steinreg.builtin.families.affine import Affine
from steinreg.builtin.families.mixture import Mixture
from steinreg.builtin.families.truncate import Truncate
from steinreg.builtin.families.zero_bias import ZeroBias
from steinreg.core.errors import NotApplicable
from steinreg.core.expression import free_names, is_infinite
from steinreg.core.family import Family
from steinreg.core.registry import Registry
from steinreg.symbolic.algebra import Algebra, Expr, exponential, factored
from steinreg.symbolic.law import SymbolicLaw, constraints, law_from_formulas, with_pearson_kernel
from steinreg.symbolic.region import Region


@singledispatch
def symbolic_law(family: Family, registry: Registry, m: Algebra) -> SymbolicLaw:
    if hasattr(family, "law"):
        raise NotApplicable(f"there are no formulas for {family.name}(…)")
    return law_from_formulas(family, registry, m)


def _if_known(build: Callable[[], Expr], *needed: Expr) -> Expr:
    return None if any(each is None for each in needed) else build()


@symbolic_law.register
def _affine(family: Affine, registry: Registry, m: Algebra) -> SymbolicLaw:
    base, shift, scale = (
        symbolic_law(family.base, registry, m),
        m.number(family.shift),
        m.number(family.scale),
    )
    if family.scale == 0 or (base.step and free_names(family.scale)):
        raise NotApplicable("the step of the lattice must be a number other than 0")
    sign = -1 if Region(base.facts).sign(m.revealed(scale)) == -1 else 1
    size, z = sign * scale, (m.x - shift) / scale
    low, high = [
        shift + scale * end if end.is_finite is not False else sign * end for end in (base.low, base.high)
    ][::sign]

    def kernel() -> Expr:
        if not base.step:
            return scale**2 * base.at(base.kernel, z)
        return size * base.at(base.kernel + (base.mean - m.x) * int(sign < 0), z)

    return attrs.evolve(
        base,
        low=low,
        high=high,
        step=base.step and base.step * abs(family.scale),
        origin=shift + scale * base.origin,
        log_density=base.at(base.log_density, z) - (0 if base.step else m.log(size)),
        change=None,
        kernel=_if_known(kernel, base.kernel, base.mean),
        mean=_if_known(lambda: shift + scale * base.mean, base.mean),
        variance=_if_known(lambda: scale**2 * base.variance, base.variance),
        cdf=base.at(base.cdf, z) if sign > 0 else None,
        facts=(*base.facts, (m.revealed(size), True)),
    )


@symbolic_law.register
def _truncated(family: Truncate, registry: Registry, m: Algebra) -> SymbolicLaw:
    base = symbolic_law(family.base, registry, m)
    region, ends = Region(base.facts), []
    for cut, own, inwards in ((family.low, base.low, 1), (family.high, base.high, -1)):
        end = own if is_infinite(cut) else m.number(cut)
        if base.step and not is_infinite(cut) and not free_names(cut):
            end = base.origin + base.step * inwards * sympy.ceiling(
                inwards * m.revealed(end - base.origin) / base.step
            )
        if (
            end is not own
            and not own.is_infinite
            and region.sign(m.revealed(inwards * (end - own))) in (0, -1)
        ):
            end = own
        ends.append(end)
    low, high = ends

    def rise(f: Any, whole: int) -> Expr:
        return (whole if high is base.high else f(high)) - (0 if low is base.low else f(low - base.step))

    mass = _if_known(lambda: rise(lambda x: base.at(base.cdf, x), 1), base.cdf) if base.normalised else None
    inside = [(m.revealed(gap), False) for gap in (low - base.low, base.high - high) if gap.is_finite]
    cut = attrs.evolve(
        base,
        low=low,
        high=high,
        log_density=base.log_density - (0 if mass is None else m.log(mass)),
        normalised=mass is not None,
        change=None,
        kernel=None,
        mean=None,
        variance=None,
        cdf=None,
        facts=(*base.facts, *inside, *constraints(family, m)),
    )
    if (pearson := with_pearson_kernel(cut)) is not cut or None in (mass, base.kernel, base.mean):
        return pearson
    drift = -rise(base.balance, 0) / mass
    below = (
        [0, 0]
        if low is base.low
        else [f(low - base.step) for f in (base.balance, lambda x: base.at(base.cdf, x))]
    )
    gained = drift * (base.at(base.cdf, m.x - base.step) - below[1]) - below[0]
    return attrs.evolve(
        cut, mean=base.mean + drift, kernel=base.kernel + gained / exponential(base.log_density)
    )


@symbolic_law.register
def _mixture(family: Mixture, registry: Registry, m: Algebra) -> SymbolicLaw:
    parts = [symbolic_law(component, registry, m) for component in family.components]
    if len({(p.low, p.high, p.step, p.origin) for p in parts}) > 1 or not all(p.normalised for p in parts):
        raise NotApplicable("a mixture has formulas only if its components share one support")
    weights = [m.number(weight) for weight in family.weights or [1] * len(parts)]

    def average(of: Any) -> Expr:
        return sum(weight / sum(weights) * of(part) for weight, part in zip(weights, parts, strict=True))

    density, before = average(lambda p: exponential(p.log_density)), m.x - parts[0].step
    mean = _if_known(lambda: average(lambda p: p.mean), *(p.mean for p in parts))

    def balance(p: SymbolicLaw) -> Expr:
        return p.kernel * exponential(p.log_density) + factored(mean - p.mean) * p.at(p.cdf, before)

    return attrs.evolve(
        parts[0],
        log_density=m.log(density),
        change=None,
        kernel=_if_known(
            lambda: average(balance) / density, mean, *(f for p in parts for f in (p.kernel, p.cdf))
        ),
        mean=mean,
        variance=None,
        cdf=_if_known(lambda: average(lambda p: p.cdf), *(p.cdf for p in parts)),
        tail_index=sympy.Min(*(p.tail_index for p in parts)),
        facts=(*(fact for p in parts for fact in p.facts), *((m.revealed(w), False) for w in weights)),
    )


@symbolic_law.register
def _zero_bias(family: ZeroBias, registry: Registry, m: Algebra) -> SymbolicLaw:
    base = symbolic_law(family.base, registry, m)
    if base.step or base.kernel is None:
        raise NotApplicable("the zero-bias law has formulas only for a density whose kernel has one")
    constant = 0 if base.variance is None else m.log(base.variance)
    biased = SymbolicLaw(
        m=m,
        low=base.low,
        high=base.high,
        log_density=base.log_density + m.log(base.kernel) - constant,
        normalised=base.normalised and base.variance is not None,
        change=(base.mean - m.x) / base.kernel,
        facts=(*base.facts, (m.revealed(base.tail_index) - 2, True)),
    )
    return with_pearson_kernel(biased)
