"""The members of a family that are checked, and the points that they are checked at."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product

from steinreg.core.errors import InputError
from steinreg.core.expression import Exact
from steinreg.core.family import Family
from steinreg.core.parameters import Range, parameters_of
from steinreg.core.registry import Registry
from steinreg.core.spec import parse
from steinreg.laws.law import Law
from steinreg.laws.quantile import quantile
from steinreg.numerics.accuracy import settle

_TYPICAL = tuple(map(Fraction, ("2.5", "0.3", "7", "3", "-1.5", "12", "40")))
_MOST_GUESSES = 2000
_LEVELS = tuple(map(Fraction, ("0.0001", "0.13", "0.47", "0.86", "0.9999")))
_POINT_DIGITS = 5


def members_of(family: type[Family], registry: Registry) -> list[Family]:
    """The family's examples; without any, one member with typical values in its parameters' ranges."""
    if family.examples:
        return [parse(spec, registry) for spec in family.examples]
    fields = [field for field in parameters_of(family) if isinstance(field.constraint, Range)]
    # Each parameter starts further along, since equal values would hide a mix-up of two.
    choices = [
        [value for value in _TYPICAL[i:] + _TYPICAL[:i] if value in field.constraint]  # type: ignore[operator]
        for i, field in enumerate(fields)
    ]
    for values in islice(product(*choices), _MOST_GUESSES):
        with suppress(InputError, TypeError):
            return [family(**{field.name: value for field, value in zip(fields, values, strict=True)})]
    raise InputError(f'no member could be guessed. Give the family `examples = ("{family.name}(…)",)`')


def neighbours(member: Family) -> Iterator[Family]:
    """Other members that differ a little in one parameter."""
    for name, value in member.arguments().items():
        for other in (
            (value * Fraction(7, 8), value + 1) if isinstance(value, int | Fraction) and value else ()
        ):
            with suppress(InputError):
                yield type(member)(**{**member.arguments(), name: other})


def places_in(law: Law) -> list[Exact]:
    """Short exact numbers from far in one tail to far in the other, clear of a density's edges and kinks."""
    found = (quantile(law, level, law.own_digits) for level in _LEVELS)
    digits = _POINT_DIGITS + max(0, len(str(round(abs(law.centre)))) - 1)
    places = {Fraction(settle(x, digits, law.own_digits).decimal) if callable(x) else x for x in found}
    support = law.support
    return sorted(
        x for x in places if support.step_at(x) or (x not in support.knots and support.low < x < support.high)
    )
