"""SciPy's distributions, frozen or new-style, as members of families."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import stats

from steinreg.adapters.float_density import FloatDensity
from steinreg.core.errors import InputError, shorten
from steinreg.core.exact import to_exact
from steinreg.core.expression import apply, spell
from steinreg.core.family import Family
from steinreg.core.registry import Registry
from steinreg.core.spec import parse
from steinreg.core.support import Span

_CLASSIC = (stats.rv_continuous, stats.rv_discrete)
_VECTOR_NORMAL = type(stats.multivariate_normal())
_NEW_AS_CLASSIC: dict[str, Callable[[Any], tuple[str, dict[str, Any]]]] = {
    "Normal": lambda new: ("norm", {"loc": new.mu, "scale": new.sigma}),
    "StandardNormal": lambda new: ("norm", {}),
    "Logistic": lambda new: ("logistic", {}),
    "Uniform": lambda new: ("uniform", {"loc": new.a, "scale": to_exact(new.b) - to_exact(new.a)}),
    "Binomial": lambda new: ("binom", {"n": new.n, "p": new.p}),
}


def is_scipy_distribution(value: object) -> bool:
    return isinstance(getattr(value, "dist", value), (*_CLASSIC, _VECTOR_NORMAL)) or hasattr(value, "iccdf")


def from_scipy(value: Any, registry: Registry) -> Family:
    """One of our families where a plugin claims the distribution; otherwise SciPy's own density, in floats."""
    if isinstance(value, _VECTOR_NORMAL):
        return _built(registry, "multivariate_normal", mean=value.mean.tolist(), cov=value.cov.tolist())
    if isinstance(value, _CLASSIC):
        if value.shapes and not hasattr(value, "xk"):
            raise InputError(f"SciPy's {value.name} needs its parameters: {value.name}({value.shapes}).")
        value = value.freeze()
    with warnings.catch_warnings(action="ignore"):
        ends = value.support()
    if np.ndim(ends[0]) or np.ndim(ends[1]):
        raise InputError(f"{shorten(_describe(value))} has arrays for parameters; give one distribution.")
    if np.isnan(ends).any():
        raise InputError(f"SciPy does not allow the parameters of {shorten(_describe(value))}.")
    return (_from_new if hasattr(value, "iccdf") else _from_frozen)(value, registry)


def _from_frozen(frozen: Any, registry: Registry) -> Family:
    source, given = frozen.dist, _arguments(frozen)
    if _is_stock(source) and (twin := _twin(source.name, given, registry)):
        return twin
    place = given.pop("loc", 0), given.pop("scale", 1)
    if hasattr(source, "xk"):
        standard = _built(registry, "finite", values=source.xk, weights=source.pk)
    elif type(source) is stats.rv_histogram:
        standard = _from_histogram(source, registry)
    else:
        standard = _wrapped(source(**given), type(source) if _is_stock(source) else source)
    return _moved(standard, *place, registry)


def _arguments(frozen: Any) -> dict[str, Any]:
    shapes = (frozen.dist.shapes or "").replace(",", " ").split() * (not hasattr(frozen.dist, "xk"))
    return dict(zip([*shapes, "loc", "scale"], frozen.args, strict=False), **frozen.kwds)


def _is_stock(source: Any) -> bool:
    """A name alone proves nothing, and a subclass may change any formula."""
    return type(source) is type(getattr(stats, source.name, None))


def _from_histogram(histogram: Any, registry: Registry) -> Family:
    edges = histogram._hbins
    bins = [_twin("uniform", {"loc": a, "scale": b - a}, registry) for a, b in pairwise(map(to_exact, edges))]
    heights = histogram.pdf((edges[:-1] + edges[1:]) / 2)
    return _built(registry, "mixture", components=bins, weights=list(heights * np.diff(edges)))


def _from_new(new: Any, registry: Registry) -> Family:
    kind = type(new).__name__ if type(new).__module__.startswith("scipy.") else ""
    if kind == "Mixture":
        parts = [from_scipy(part, registry) for part in new.components]
        return _built(registry, "mixture", components=parts, weights=list(new.weights))
    if kind == "ShiftedScaledDistribution":
        return _moved(from_scipy(new._dist, registry), new.loc, new.scale, registry)
    if kind == "TruncatedDistribution":
        return _built(registry, "truncate", base=from_scipy(new._dist, registry), low=new.lb, high=new.ub)
    classic = _as_classic(new, kind)
    return (classic and _twin(*classic, registry)) or _wrapped(new, new)


def _as_classic(new: Any, kind: str) -> tuple[str, dict[str, Any]] | None:
    """The name in `scipy.stats`, and the arguments, of the same law."""
    if kind in _NEW_AS_CLASSIC:
        return _NEW_AS_CLASSIC[kind](new)
    if (
        kind == "MonotonicTransformedDistribution"
        and new._g is np.exp
        and isinstance(new._dist, stats.Normal)
    ):
        return "lognorm", {"s": new._dist.sigma, "scale": apply("exp", to_exact(new._dist.mu))}
    # `make_distribution` borrows the bound methods of the classic distribution.
    source = getattr(
        getattr(new, "_pmf_formula" if _is_discrete(new) else "_pdf_formula", None), "__self__", None
    )
    if kind == "CustomDistribution" and isinstance(source, _CLASSIC) and _is_stock(source):
        return source.name, dict(new._parameters)
    return None


def _twin(name: str, given: Mapping[str, Any], registry: Registry) -> Family | None:
    """What a plugin says that SciPy's distribution is. None if none does, or not for these parameters."""
    template = next((f.scipy[name] for f in registry.families.values() if name in f.scipy), None)
    if template is None:
        return None
    given = {"loc": 0, "scale": 1, **given}
    try:
        family = parse(template.format(**{key: _spelt(value) for key, value in given.items()}), registry)
    except InputError:
        return None
    shift, scale = (
        unmoved if f"{{{key}}}" in template else given[key] for key, unmoved in (("loc", 0), ("scale", 1))
    )
    return _moved(family, shift, scale, registry)


def _spelt(value: Any) -> str:
    return f"[{', '.join(map(_spelt, value))}]" if np.ndim(value) else f"({spell(to_exact(value))})"


def _moved(family: Family, shift: Any, scale: Any, registry: Registry) -> Family:
    return (
        family
        if shift == 0 and scale == 1
        else _built(registry, "affine", base=family, shift=shift, scale=scale)
    )


def _built(registry: Registry, name: str, **arguments: object) -> Family:
    return registry.family(name)(**arguments)


def _is_discrete(value: Any) -> bool:
    lineage = type(getattr(value, "dist", value)).__mro__
    return any(parent.__name__ in ("rv_discrete", "DiscreteDistribution") for parent in lineage)


def _wrapped(value: Any, source: object) -> FloatDensity:
    low, high = map(to_exact, value.support())
    log, step = (value.logpmf, 1) if _is_discrete(value) else (value.logpdf, 0)
    return FloatDensity(
        source, _describe(value), log, Span(low, high, step), median=value.median, has_unit_mass=True
    )


def _describe(value: Any) -> str:
    if not hasattr(value, "dist"):
        return " ".join(str(value).split())
    arguments = ", ".join(f"{name}={given}" for name, given in _arguments(value).items())
    return f"{'scipy.stats.' * _is_stock(value.dist)}{value.dist.name}({arguments})"
