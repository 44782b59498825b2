"""Any law at an array of exact places, which may fall on its edges and atoms."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from steinreg.arithmetic.exact_array import ExactArray
from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.laws.bare_law import BareLaw
from steinreg.laws.cells import spans_of
from steinreg.laws.law import Law
from steinreg.numerics.accuracy import FLOATS
from steinreg.numerics.points import Integrand, Points

BLOCK = 1 << 11
_WORTH_A_TABLE = 100


def quickest(law: Law, count: int, m: Numeric) -> Law:
    """The law to evaluate at `count` places. Beyond floats, special functions soon cost more than a table."""
    tabulable = not law.support.runs or (law.support.lattice is not None and law.smooth)
    if not tabulable or m.bits == FLOATS.bits or (count < _WORTH_A_TABLE and not m.vectorised):
        return law
    return vars(law).setdefault("_bare", BareLaw(law))  # type: ignore[no-any-return]


def at_places(f: Integrand, law: Law, places: ExactArray, m: Numeric, before: Plain = False) -> Number:
    """f at sorted places; with tails that stop just short of those where `before` is true."""
    flags, order, values = np.broadcast_to(before, len(places)), [], []
    for hull, inside in _hulls(law, places):
        for flag in (False, True):
            chosen = inside[flags[inside] == flag]
            for start in range(0, len(chosen), BLOCK):
                order.append(chosen[start : start + BLOCK])
                points = _points(places[order[-1]], hull, m, flag)
                values.append(points.full(f(points)))
    return m.concatenate(values)[np.argsort(np.concatenate(order))]


def atoms_among(law: Law, places: ExactArray) -> Plain:
    """The indices of the sorted places at which the law has an atom."""
    return np.sort(
        np.concatenate([inside for hull, inside in _hulls(law, places) if hull.step] + [np.arange(0)])
    )


def _points(places: ExactArray, hull: Span, m: Numeric, before: bool) -> Points:
    if not (hull.step or hull.is_atom):
        return Points(m, 0, places.numbers(m), hull, before)
    # Offsets from an exact point keep neighbours on a lattice apart, however far out they are.
    return Points(m, places.item(0), (places - places[[0]]).numbers(m), hull, before)


def _hulls(law: Law, places: ExactArray) -> Iterator[tuple[Span, Plain]]:
    """Each run of the law, each knot and each stretch between knots, with the indices of its places."""
    support, left = law.support, np.ones(len(places), bool)
    hulls = [span for span in spans_of([support]) if span.step] + [Span(knot, knot) for knot in support.knots]
    for hull in hulls + [Span(*ends) for ends in pairwise([-math.inf, *support.knots, math.inf])]:
        start, stop = places.rank(hull.low, strictly=True), places.rank(hull.high)
        inside = start + np.flatnonzero(left[start:stop])
        if hull.step and not hull.is_atom:
            inside = inside[places[inside].steps_on(hull)[1]]
        left[inside] = False
        yield hull, inside
