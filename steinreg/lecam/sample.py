"""Observations, sorted into the cells of a pair of laws so that each cell's can be evaluated at once."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np

from steinreg.arithmetic.exact_array import EXACT_IN_FLOATS, ExactArray
from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.bayes.reading import read_rows
from steinreg.bayes.rows import OBSERVED, Rows
from steinreg.core.errors import InputError
from steinreg.core.expression import Expression
from steinreg.core.support import Span, ordered
from steinreg.numerics.chart import Cell
from steinreg.numerics.points import Points

_BLOCK = 1 << 16


@attrs.frozen(eq=False)
class Group:
    """Distinct observations that lie in one hull. `cell` is None for one at an edge or a break of a density."""

    values: ExactArray
    counts: Plain
    hull: Span
    cell: Cell | None

    def points(self, m: Numeric) -> Points:
        if self.hull.is_atom:
            return Points(m, self.hull.low, m.array([0]), self.hull)
        anchor, offsets = self.hull.origin, self.values.numbers(m)
        return Points(m, anchor, offsets - m.number(anchor) if anchor else offsets, self.hull)


class Sample:
    """The distinct values in order, and how often each occurs."""

    def __init__(self, rows: Rows) -> None:
        given = np.ones(1) if rows.weights is None else rows.weights.floats
        if not given.clip(max=EXACT_IN_FLOATS).sum() < EXACT_IN_FLOATS or (given % 1).any():
            raise InputError(
                "The weights of a test count observations: whole numbers, with a sum below 2^53."
            )
        rows = rows.merged([OBSERVED])
        rows = rows[np.argsort(rows.columns[OBSERVED].sort_keys()[0])]
        self.values = rows.columns[OBSERVED]
        self.counts = np.ones(len(rows)) if rows.weights is None else rows.weights.floats
        self.size = int(self.counts.sum())

    def split(self, cells: Sequence[Cell]) -> tuple[list[Group], ExactArray]:
        """The groups within the cells and at their edges, and the values that are left over."""
        edges = ordered(
            end for cell in cells if not cell.span.step for end in (cell.span.low, cell.span.high)
        )
        # An atom takes precedence over an interval around it.
        places: list[tuple[Span, Cell | None]] = [
            (c.span, c) for c in sorted(cells, key=lambda c: not c.span.step)
        ]
        groups, left = [], np.ones(len(self.values), bool)
        for span, cell in places + [(Span(edge, edge), None) for edge in edges]:
            members = self._members(span)
            members = members[left[members]]
            left[members] = False
            blocks = (members[start : start + _BLOCK] for start in range(0, len(members), _BLOCK))
            groups += [Group(self.values[block], self.counts[block], span, cell) for block in blocks]
        return groups, self.values[left]

    def _members(self, span: Span) -> Plain:
        closed = bool(span.step) or span.is_atom
        within = np.arange(
            self.values.rank(span.low, strictly=closed), self.values.rank(span.high, strictly=not closed)
        )
        if span.is_atom or not span.step or not len(within):
            return within
        if isinstance(span.origin, Expression) or isinstance(span.step, Expression):
            return within[[span.on_lattice(x) for x in self.values[within].tolist()]]
        return within[self.values[within].steps_on(span)[1]]


def sample_of(data: object, weights: object, column: str | None) -> Sample:
    """From an array, a table, a file or inline text."""
    return data if isinstance(data, Sample) else Sample(read_rows(data, (), column=column, weights=weights))
