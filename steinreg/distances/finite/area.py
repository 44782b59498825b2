"""∫|F − G| for a finite law F, from the antiderivative of F − G at the places where that changes sign."""

from __future__ import annotations

import math

import numpy as np

from steinreg.arithmetic.exact_array import ExactArray
from steinreg.arithmetic.numeric import Floats, Numeric, Plain
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.distances.finite.stations import Sightings, scout
from steinreg.laws.at_places import BLOCK, at_places, quickest
from steinreg.laws.atoms import Atoms
from steinreg.laws.law import Law
from steinreg.numerics.points import EVERYWHERE, Points

_BISECT_EVERY = 4
_NEAR_HALF = 0.4823
"""A bisection that is slightly off centre does not land on the round numbers where G may jump."""


def area_between(atoms: Atoms, law: Law, m: Numeric) -> Number:
    """The law's mean must be finite."""
    seen = scout(atoms, law, m, _may_change_sign)
    signs, doubt = _settled_signs(atoms, seen)
    changes = np.flatnonzero(signs[1:] != signs[:-1])
    total = m.widen(law.mean(m) - m.number(atoms.mean), doubt)
    law, in_step = quickest(law, len(changes), m), seen.stations[changes] % 2 == 1
    for kind, antiderivative in ((~in_step, _at_atoms), (in_step, _at_crossings)):
        chosen = changes[kind]
        for start in range(0, len(chosen), BLOCK):
            block = chosen[start : start + BLOCK]
            values = antiderivative(atoms, law, seen, block, m)
            total = total + 2 * m.sum(m.where(signs[block] > 0, values, -values))
    return total


def _may_change_sign(seen: Sightings, least: Floats, most: Floats) -> Plain:
    return ((least <= 0) & (most >= 0)) | (seen.signs[1:] * seen.signs[:-1] <= 0)


def _settled_signs(atoms: Atoms, seen: Sightings) -> tuple[Plain, float]:
    """A sign for each sighting, and log₂ of the error from those that had to be guessed."""
    signs = seen.signs.copy()
    signs[[0, -1]] = -1, 1
    unsure = np.flatnonzero(signs == 0)
    # The other end of the same step is a neighbour, since nothing next to an unknown sign was skipped.
    stations = seen.stations[unsure]
    signs[unsure] = np.where(signs[unsure + np.where(stations % 2, 1, -1)] > 0, 1, -1)
    areas = _widths(atoms, (stations + 1) // 2).log2() + seen.log2_errors[unsure] + 3
    return signs, np.logaddexp2.reduce(areas, initial=-math.inf)


def _widths(atoms: Atoms, passed: Plain) -> ExactArray:
    """The length of the step of F that follows `passed` atoms."""
    return atoms.values[passed] - atoms.values[passed - 1]


def _own_antiderivative(atoms: Atoms, passed: Plain, x: Number, m: Numeric) -> Number:
    """∫F up to places that have `passed` atoms before them."""
    return atoms.shares(atoms.below[passed]).numbers(m) * x - atoms.moments_below[passed].numbers(m)


def _at_exact(atoms: Atoms, law: Law, passed: Plain, places: ExactArray, m: Numeric) -> Number:
    other = at_places(lambda points: law.excess(points, False), law, places, m)
    return _own_antiderivative(atoms, passed, places.numbers(m), m) - other


def _at_atoms(atoms: Atoms, law: Law, seen: Sightings, sightings: Plain, m: Numeric) -> Number:
    passed = seen.stations[sightings] // 2
    return _at_exact(atoms, law, passed, atoms.values[passed], m)


def _at_crossings(atoms: Atoms, law: Law, seen: Sightings, sightings: Plain, m: Numeric) -> Number:
    """The antiderivative where G passes through the step of F that starts at each sighting."""
    passed = seen.stations[sightings] // 2 + 1
    starts, stops = atoms.values[passed - 1], atoms.values[passed]
    levels = atoms.shares(atoms.below[passed]).numbers(m)
    if lattice := law.support.lattice:
        places, log2_gaps = _lattice_roots(law, lattice, levels, starts, stops, m)
        return m.widen(_at_exact(atoms, law, passed, places, m), log2_gaps + _widths(atoms, passed).log2())
    left, right = m.array(seen.gaps[sightings]), m.array(seen.gaps[sightings + 1])
    roots, log2_errors = _roots(law, levels, starts.numbers(m), stops.numbers(m), left, right, m)
    other = law.excess(Points(m, 0, roots, EVERYWHERE), False)
    return m.widen(_own_antiderivative(atoms, passed, roots, m) - other, log2_errors)


def _lattice_roots(
    law: Law, lattice: Span, levels: Number, starts: ExactArray, stops: ExactArray, m: Numeric
) -> tuple[ExactArray, Floats]:
    """The first point at which G exceeds each level, and log₂ of any gap whose sign had to be guessed."""
    (low, _), (high, _) = starts.steps_on(lattice), stops.steps_on(lattice)
    guessed = np.full(len(low), -math.inf)
    while np.any(high - low > 1):
        middle = (low + high) // 2
        gaps = levels - at_places(
            lambda points: law.tail(points, False), law, ExactArray.along(lattice, middle), m
        )
        signs = m.sign(gaps)
        low, high = np.where(signs >= 0, middle, low), np.where(signs < 0, middle, high)
        guessed = np.maximum(guessed, np.where(signs == 0, m.log2_bound(gaps) + 1, -math.inf))
    return ExactArray.along(lattice, high), guessed


def _roots(
    law: Law, levels: Number, low: Number, high: Number, left: Number, right: Number, m: Numeric
) -> tuple[Number, Floats]:
    """Where G reaches each level, by the Illinois method, and log₂ of the area that each may be off by.

    That area is at most the gap there times the width of the bracket, across jumps and flat stretches too.
    """
    roots, errors = low, np.full(m.shape(low), math.inf)
    wanted = m.log2(high - low) + m.log2(left - right) - m.goal - 4
    pending, moved = np.ones(len(errors), bool), 0
    for turn in range(1, _BISECT_EVERY * m.bits):
        share = left / (left - right)
        share = m.where((m.log2(share) < 0) & bool(turn % _BISECT_EVERY), share, _NEAR_HALF)
        probes = m.sharp(low + (high - low) * share)
        gaps = levels[pending] - law.tail(Points(m, 0, probes, EVERYWHERE), False)
        signs = m.sign(gaps)
        low, high = m.where(signs > 0, probes, low), m.where(signs < 0, probes, high)
        roots, errors[pending] = (
            m.placed(roots, pending, probes),
            m.log2_bound(gaps) + m.log2_bound(high - low) + 1,
        )
        if not np.any(keep := (signs != 0) & (errors[pending] > wanted[pending]) & (m.sign(high - low) > 0)):
            break
        # An end that stays put twice has its gap halved, which draws the next probe across the root.
        damping = m.array(np.where(signs == moved, 0.5, 1.0))
        left, right = m.where(signs > 0, gaps, left * damping), m.where(signs < 0, gaps, right * damping)
        low, high, left, right, moved = (x[keep] for x in (low, high, m.sharp(left), m.sharp(right), signs))
        pending[np.flatnonzero(pending)] = keep
    return roots, errors
