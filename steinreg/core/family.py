"""The base class of every family of distributions."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

import attrs

from steinreg.core.errors import InputError, shorten
from steinreg.core.expression import Exact, free_names, own_digits, spell, substitute
from steinreg.core.parameters import RELATIONS, Parameter, parameters_of
from steinreg.core.support import Support

if TYPE_CHECKING:
    from steinreg.arithmetic.base import Arithmetic

Number: TypeAlias = Any
"""A number, or an array of them, in whichever arithmetic a formula is being evaluated."""

Formula: TypeAlias = Callable[[Any, Number, "Arithmetic"], Number]
"""`formula(family, x, m)`: the shape of a family's methods, and of what the per-family hooks return."""


class Family:
    """A family of distributions. Subclass it as a frozen attrs class, with a field for each parameter.

    Only `support` and `log_density` are required. These are optional shortcuts, each used where present:
    `cdf(x, m)`, `sf(x, m)`, `kernel(x, m)`, `score(x, m)`, `mean(m)`, `variance(m)` and `bulk(m)`.

    A method that takes `m` sees the parameters as numbers of that arithmetic, and must not branch on them
    or on x. A method without `m` sees them exactly, and may.
    """

    __slots__ = ()

    name: ClassVar[str]
    aliases: ClassVar[tuple[str, ...]] = ()
    lookalikes: ClassVar[Mapping[str, str]] = {}
    scipy: ClassVar[Mapping[str, str]] = {}
    """The distributions of `scipy.stats` that are members of this family; see `scipy_names`."""
    examples: ClassVar[tuple[str, ...]] = ()
    """Specs of typical members."""
    normalised: ClassVar[bool] = True
    """False if `log_density` leaves out its constant, which is then found numerically."""
    smooth: ClassVar[bool] = True
    """False if a lattice family's formulas make sense at whole numbers only."""

    def support(self) -> Support:
        raise NotImplementedError

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        """The log of the density or mass, at points inside the support."""
        raise NotImplementedError

    def tail_index(self) -> Exact | None:
        """The order from which moments are infinite, or None to have it worked out."""
        return math.inf if hasattr(self, "variance") else None

    def check(self) -> None:
        """Raise `InputError` for a combination of parameters that their constraints cannot rule out."""

    def __attrs_post_init__(self) -> None:
        declared = parameters_of(type(self))
        for field in declared:
            object.__setattr__(self, field.name, field.convert(getattr(self, field.name), self.name))
        for field in declared:
            for relation, other in field.relations:
                self._check_relation(field.name, relation, other)
        if type(self).check is not Family.check and not self.free_parameters():
            self.check()

    def _check_relation(self, name: str, relation: str, other: str) -> None:
        mine, theirs = getattr(self, name), getattr(self, other)
        sign, holds = RELATIONS[relation]
        if not (free_names(mine) or free_names(theirs) or holds(mine, theirs)):
            found = f"{name}={shorten(spell(mine))} and {other}={shorten(spell(theirs))}"
            raise InputError(f"{self.name}: {name} must be {sign} {other}, but {found}.")

    def arguments(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in parameters_of(type(self))}

    def numbers(self) -> Iterator[Exact]:
        """Every number among the parameters, those of components included."""
        pending = list(self.arguments().values())
        while pending:
            value = pending.pop()
            if isinstance(value, Family):
                yield from value.numbers()
            elif isinstance(value, tuple):
                pending.extend(value)
            elif value is not None:
                yield value

    def free_parameters(self) -> list[str]:
        return sorted({name for number in self.numbers() for name in free_names(number)})

    def own_digits(self) -> int:
        """The most digits that any parameter takes to write down."""
        return max(map(own_digits, self.numbers()), default=0)

    def substitute(self, bindings: Mapping[str, Exact]) -> Self:
        """The member with these exact values for free parameters."""

        def fill(value: Any) -> Any:
            if isinstance(value, Family):
                return value.substitute(bindings)
            return tuple(map(fill, value)) if isinstance(value, tuple) else substitute(value, bindings)

        return type(self)(**{name: fill(value) for name, value in self.arguments().items()})

    def converted(self, convert: Callable[[Exact], Number]) -> Self:
        """An unvalidated copy with each number passed through `convert`: what formulas see as `self`."""

        def each(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(each, value))
            if isinstance(value, Family):
                return value.converted(convert)
            return None if value is None else convert(value)

        copy = object.__new__(type(self))
        for field in parameters_of(type(self)):
            value = getattr(self, field.name)
            object.__setattr__(copy, field.name, convert(value) if type(value) is Fraction else each(value))
        return copy

    def __str__(self) -> str:
        given = [(field, getattr(self, field.name)) for field in parameters_of(type(self))]
        return f"{self.name}({', '.join(_spell_argument(*pair) for pair in given if pair[1] is not None)})"


def dimension_of(family: Any) -> int:
    """A family of vectors has a `dimension`, and makes the pair for `compare` with its method `paired`."""
    return family.dimension if hasattr(family, "paired") else 1


def mean_and_deviation(family: Any, m: Arithmetic) -> tuple[Number, Number]:
    """A `bulk` for families with one hump and light tails: write `bulk = mean_and_deviation`."""
    return family.mean(m), m.sqrt(family.variance(m))


def lookalikes(**advice: str) -> Mapping[str, str]:
    """Other libraries' names for a family whose parameters mean something else, each with the call to use."""
    return advice


def scipy_names(**specs: str) -> Mapping[str, str]:
    """Names in `scipy.stats`, each with the spec it stands for, as in `gamma="gamma({a}, scale={scale})"`.

    The braces hold SciPy's own parameters. A `loc` or `scale` that a spec leaves out is applied by `affine`.
    """
    return specs


def families_in(package: ModuleType) -> list[type[Family]]:
    """Every named family that is defined in the modules of a package."""
    modules = (import_module(f"{package.__name__}.{found.name}") for found in iter_modules(package.__path__))
    return [
        candidate
        for module in modules
        for candidate in vars(module).values()
        if is_family(candidate) and candidate.__module__ == module.__name__ and hasattr(candidate, "name")
    ]


def signature(family: type[Family]) -> str:
    """How a family is called, as in `gamma(shape, *, scale or rate=1)`."""
    parts: list[str] = []
    for field in parameters_of(family):
        if field.keyword_only and "*" not in parts:
            parts.append("*")
        name = f"{field.name} or {field.reciprocal}" if field.reciprocal else field.name
        parts.append(name if field.required else f"{name}={'…' if field.default is None else field.default}")
    return f"{family.name}({', '.join(parts)})"


def is_family(candidate: object) -> bool:
    return isinstance(candidate, type) and issubclass(candidate, Family) and attrs.has(candidate)


def _spell_argument(field: Parameter, value: Any) -> str:
    text = spell_value(value)
    if field.reciprocal and "/" in text and "/" not in (inverse := spell(1 / value)):
        return f"{field.reciprocal}={inverse}"
    first = value[0] if isinstance(value, tuple) else value
    return text if isinstance(first, Family) else f"{field.name}={text}"


def spell_value(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(spell_value, value))}]"
    return str(value) if isinstance(value, Family) else spell(value)
