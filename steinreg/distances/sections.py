"""The line cut at every knot, into sections on which F − G has one kind of shape."""

from __future__ import annotations

import math
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise

import attrs

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import ComputationError
from steinreg.core.expression import Exact
from steinreg.core.support import Span, ordered
from steinreg.distances.pair import Pair
from steinreg.laws.law import Law, cell_for
from steinreg.numerics.chart import Cell
from steinreg.numerics.lattice import weighty_run

_MOST_LOOSE_ATOMS = 20_000


class Shape(Enum):
    SMOOTH = auto()
    """No atom inside."""
    STEPS = auto()
    """Atoms of one lattice, and no density."""
    STAIRCASE = auto()
    """One law has atoms of one lattice, and the other a density."""


@attrs.frozen
class Section:
    """[low, high). If it has atoms, the cell holds those from `low` on, and `high` is the next one."""

    low: Exact
    high: Exact
    shape: Shape
    cell: Cell
    varying: tuple[Law, ...]
    """The laws whose CDF changes inside."""


def sections(pair: Pair, m: Numeric) -> list[Section]:
    """From left to right, from the lowest point of either support to the highest."""
    p, q = pair.p.support, pair.q.support
    low, high = min(p.low, q.low), max(p.high, q.high)
    knots = [-math.inf] * (low == -math.inf) + ordered(p.knots + q.knots) + [math.inf] * (high == math.inf)
    return [section for a, b in pairwise(knots) for section in _between_knots(pair, a, b, m)]


def _between_knots(pair: Pair, low: Exact, high: Exact, m: Numeric) -> Iterator[Section]:
    laws, whole = (pair.p, pair.q), Span(low, high)
    dense = tuple(law for law in laws if law.support.covers(whole))
    runs = [(law, run) for law in laws for run in law.support.runs if run.low <= low and high <= run.high]

    def smooth(*cuts: Exact) -> Iterator[Section]:
        for a, b in pairwise(cuts):
            if a < b:
                yield Section(a, b, Shape.SMOOTH, cell_for(Span(a, b), laws if dense else ()), dense)

    if not runs:
        yield from smooth(low, high)
        return
    model = runs[0][1]
    stepping = tuple(dict.fromkeys(law for law, _ in runs))
    if any(law in dense for law in stepping) or not all(model.aligned(run) for _, run in runs):
        yield from smooth(low, *_loose_atoms(runs, low, high, m), high)
        return
    first, stop = min(model.ceil(low), high), max(model.floor(high), low)
    if first >= stop:
        yield from smooth(low, first, high)
        return
    cell = pair.cell(Span(first, stop - model.step, model.step, model.origin))
    yield from smooth(low, first)
    yield Section(first, stop, Shape.STAIRCASE if dense else Shape.STEPS, cell, stepping + dense)
    yield from smooth(stop, high)


def _loose_atoms(runs: list[tuple[Law, Span]], low: Exact, high: Exact, m: Numeric) -> list[Exact]:
    """Every atom whose mass the arithmetic could show, for sections with no regular shape."""
    atoms: list[Exact] = []
    for law, run in runs:
        span = run.clipped(low, high)
        if span is not None and span.count > 64:
            span, _ = weighty_run(law.density, cell_for(span, [law]), m, m.bits + 16, dominated=True)
        if span is None:
            continue
        if span.count + len(atoms) > _MOST_LOOSE_ATOMS:
            raise ComputationError(
                f"More than {_MOST_LOOSE_ATOMS:,} atoms are interleaved with a density or another lattice."
            )
        atoms += [span.low + span.step * k for k in range(int(span.count))]
    return ordered(atoms)
