"""Cells cut wherever a term is not smooth, and expectations of terms over them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.calculus.evaluation import inner_point, value_at
from steinreg.calculus.outline import Outline, outline
from steinreg.calculus.terms import Term
from steinreg.core.errors import ComputationError, InputError, Unresolved, shorten
from steinreg.core.expression import Exact, rational, spell
from steinreg.core.family import Number
from steinreg.core.support import ordered
from steinreg.laws.law import Law
from steinreg.numerics.chart import Cell
from steinreg.numerics.integrate import integrate
from steinreg.numerics.points import Integrand, Points
from steinreg.numerics.roots import brackets_between, polish
from steinreg.numerics.survey import survey

_MOST_ROOTS = 400


def partition(cells: Iterable[Cell], shape: Outline, weight: Integrand, m: Numeric) -> list[Cell]:
    """Breaks with no exact form are located to the working precision, as far out as the weight matters."""
    breaks = ordered(shape.breaks)
    found = []
    for part in (part for cell in cells for part in cut(cell, breaks)):
        if part.span.step:
            found.append(part if shape.smooth else Cell(part.span, part.landmarks, smooth=False))
        else:
            found += cut(part, sign_changes(shape.switches, part, weight, m))
    return found


def cut(cell: Cell, points: Sequence[Exact]) -> Iterator[Cell]:
    """The parts between points in order. A lattice point among them is a part of its own."""
    span = cell.span
    inner = [x for x in points if span.low < x < span.high or (span.step and x in (span.low, span.high))]
    if not inner or span.is_atom:
        yield cell
        return
    if span.step:
        inner = ordered(end for x in inner for end in (span.ceil(x) - span.step, span.floor(x)))
    ends = pairwise([-math.inf, *inner, math.inf])
    yield from filter(None, (cell.part(low + span.step, high) for low, high in ends))


def sign_changes(switches: Sequence[Term], cell: Cell, weight: Integrand, m: Numeric) -> list[Exact]:
    if not switches:
        return []
    roots: list[Exact] = []
    for chart, y, active in survey(weight, cell.charts, m, 2 * m.bits, dominated=True)[0]:
        reach = np.append(y[:-1][active], y[1:][active])
        for switch in switches if len(reach) else ():
            signed = partial(value_at, switch)
            brackets = brackets_between(signed, chart, m, reach.min(), reach.max())
            if len(roots) + len(brackets) > _MOST_ROOTS:
                raise ComputationError(f"The function has more than {_MOST_ROOTS} kinks or jumps.")
            for bracket in brackets:
                place = m.sharp(m.number(polish(signed, chart, bracket, m, m.bits)[0]))
                roots.append(rational(chart.anchor) + m.fraction(chart.points(place, m).offset))
    return ordered(roots)


def weighing(law: Law, term: Term) -> Integrand:
    """The term times the density. Where a user's function overflows this has no value, however small the density."""
    return lambda points: law.density(points) * value_at(term, points)


def expectation(law: Law, term: Term, m: Numeric, cells: Sequence[Cell] | None = None) -> Number:
    """To the full working precision, since in this calculus most expectations cancel. May raise `Divergent`."""
    parts = partition(law.cells if cells is None else cells, outline(term), law.density, m)
    try:
        return integrate(weighing(law, term), parts, m, depth=m.depth_bits)
    except Unresolved:
        for span in (part.span for part in parts if not m.vectorised):
            x = span.floor(inner_point(span)) if span.step else inner_point(span)
            if np.isnan(m.floats(value_at(term, Points.at(x, m, step=span.step)))):
                raise InputError(f"The function has no real value at {shorten(spell(x))}.") from None
        raise
