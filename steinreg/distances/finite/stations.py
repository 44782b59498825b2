"""F − G at the atoms of a finite law F, looked at only where it can matter.

Station 2i is just short of atom i, and station 2i + 1 is at it. F and G both rise along the stations, so between
two of them F − G stays within its values at the ends, give or take the rise of F. That settles whole stretches
at once, and a sample of n points needs G at about √n·log n of them.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import attrs
import numpy as np

from steinreg.arithmetic.numeric import Floats, Numeric, Plain
from steinreg.core.errors import Unresolved
from steinreg.core.family import Number
from steinreg.laws.at_places import at_places, quickest
from steinreg.laws.atoms import Atoms
from steinreg.laws.law import Law
from steinreg.numerics.accuracy import FLOATS

_FIRST_LOOK = 256
_PARTS = 4
_ROUGHEST_BITS = 24
_ROUNDING = 2.0**-50


def level_at(atoms: Atoms, stations: Plain, m: Numeric) -> Number:
    return atoms.shares(atoms.below[(stations + 1) // 2]).numbers(m)


def gap_at(atoms: Atoms, law: Law, stations: Plain, m: Numeric) -> Number:
    """F − G at stations that are in order."""
    # Without atoms of its own, G is the same at an atom of F as just short of it.
    distinct, inverse = np.unique(stations if law.support.runs else stations | 1, return_inverse=True)
    law = quickest(law, len(distinct), m)
    cdf = at_places(
        lambda points: law.tail(points, False), law, atoms.values[distinct // 2], m, distinct % 2 == 0
    )
    return level_at(atoms, stations, m) - cdf[inverse]


@attrs.frozen
class Sightings:
    """What is known of F − G at some of the stations, in order."""

    stations: Plain
    gaps: Floats
    log2_errors: Floats
    signs: Plain
    """0 where the error hides the sign."""

    @property
    def slack(self) -> Floats:
        return np.exp2(self.log2_errors) + abs(self.gaps) * _ROUNDING + 1e-300  # type: ignore[no-any-return]

    def joined(self, other: Sightings) -> Sightings:
        """With another's sightings, which replace these where both have one."""
        both = [np.concatenate(pair) for pair in zip(_columns(other), _columns(self), strict=True)]
        _, order = np.unique(both[0], return_index=True)
        return Sightings(*(column[order] for column in both))


def _columns(sightings: Sightings) -> tuple[Plain, ...]:
    return attrs.astuple(sightings, recurse=False)


def _sight(atoms: Atoms, law: Law, stations: Plain, m: Numeric) -> Sightings:
    gaps = gap_at(atoms, law, stations, m)
    errors = np.where(np.isnan(m.floats(gaps)), math.inf, np.fmin(m.log2_error(gaps), math.inf))
    return Sightings(stations, m.floats(gaps), errors, m.sign(gaps))


def _look(atoms: Atoms, law: Law, stations: Plain, m: Numeric) -> Sightings:
    """In floats, and again in `m` wherever they fall short."""
    try:
        seen = _sight(atoms, law, stations, FLOATS)
    except Unresolved:
        if m.bits == FLOATS.bits:
            raise
        seen = _sight(atoms, law, stations, m)
    else:
        rough = (seen.signs == 0) | (seen.log2_errors > -_ROUGHEST_BITS)
        if rough.any() and m.bits > FLOATS.bits:
            seen = seen.joined(_sight(atoms, law, stations[rough], m))
    if np.any(seen.log2_errors > -_ROUGHEST_BITS):
        raise Unresolved("the distribution function could not be found at some of the points")
    return seen


def scout(
    atoms: Atoms, law: Law, m: Numeric, is_open: Callable[[Sightings, Floats, Floats], Plain]
) -> Sightings:
    """Look ever closer at each stretch that `is_open(sightings, least, most)`, given the bounds on F − G there."""
    last = 2 * len(atoms) - 1
    seen = _look(atoms, law, np.unique(np.linspace(0, last, _FIRST_LOOK).astype(int)), m)
    while True:
        rise = atoms.shares(np.diff(atoms.below[(seen.stations + 1) // 2])).floats * (1 + _ROUNDING)
        least, most = (seen.gaps - seen.slack)[1:] - rise, (seen.gaps + seen.slack)[:-1] + rise
        lengths = np.diff(seen.stations)
        chosen = is_open(seen, least, most) & (lengths > 1)
        if not chosen.any():
            return seen
        inner = seen.stations[:-1][chosen, None] + np.outer(lengths[chosen], np.arange(1, _PARTS)) // _PARTS
        seen = seen.joined(_look(atoms, law, np.setdiff1d(inner, seen.stations), m))


def largest_gap(atoms: Atoms, law: Law, m: Numeric) -> Number:
    """sup |F − G|."""

    def assured(seen: Sightings) -> float:
        return float((abs(seen.gaps) - seen.slack).max())

    seen = scout(atoms, law, m, lambda seen, least, most: np.maximum(-least, most) >= assured(seen))
    sizes = m.abs(gap_at(atoms, law, seen.stations[abs(seen.gaps) + seen.slack >= assured(seen)], m))
    error = np.max(m.log2_error(sizes))
    while (count := m.shape(sizes)[0]) > 1:
        sizes = m.maximum(sizes[: (count + 1) // 2], sizes[count // 2 :])
    return m.widen(sizes[0], error)
