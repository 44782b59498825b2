"""The masses of a sum of lattice terms, tabulated as deep into the tails as each arithmetic needs."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cached_property
from typing import Literal

import numpy as np

from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.core.errors import OutOfReach, Unresolved, shorten
from steinreg.core.expression import Exact, log_magnitude, rational
from steinreg.core.family import Number
from steinreg.core.support import Span, ratio
from steinreg.laws.atoms import Scattered
from steinreg.laws.law import Law
from steinreg.numerics.accuracy import OwnDigits, escalate, precise
from steinreg.numerics.chart import Landmark
from steinreg.numerics.lattice import weighty_run
from steinreg.numerics.points import Points
from steinreg.sums.convolution import Table, check_size, convolved
from steinreg.sums.terms import Term, Terms

_LEAST_BITS = 128
"""Floats, pairs of floats and the first multiprecision share one table."""
_SPARE_BITS = 24
_LEVEL_BITS = 16
_LISTED = 600
_DEEPEST = 4000
_LOG_2 = math.log(2)


class Masses:
    def __init__(self, terms: Terms, lattice: Span, own_digits: OwnDigits) -> None:
        """`lattice` runs from the lowest point of the sum to the highest."""
        self.terms, self.step, self._count, self._own_digits = terms, lattice.step, lattice.count, own_digits
        if heavy := terms.without_moment(8):
            raise OutOfReach(
                f"The law of this sum is out of reach: {shorten(heavy.family)} has a heavy tail."
            )
        self._log2_spread = escalate(self._log2_deviation, own_digits)
        self._origin = terms.shift + sum(term.count * term.scale * _origin(term.law) for term in terms.terms)
        self._tables: dict[int, tuple[Table, float]] = {}

    def _log2_deviation(self, m: Numeric) -> float:
        return float(m.log2_bound(self.terms.variance(m) / m.number(self.step) ** 2)) / 2

    @cached_property
    def _full_depth(self) -> int | None:
        """The bits that it takes to hold even the least mass; None if the support is too long for that."""
        if self._count > _LISTED:
            return None

        def depth(m: Numeric) -> float:
            least = (min(m.log2(x) for _, x in _atoms(term.law, m, 0)[0]) for term in self.terms.terms)
            return -sum(term.count * log2 for term, log2 in zip(self.terms.terms, least, strict=True))

        needed = escalate(depth, self._own_digits, floats=False)
        return math.ceil(needed) if needed < _DEEPEST else None

    @property
    def complete(self) -> bool:
        return self._full_depth is not None

    def _table(self, m: Numeric) -> tuple[Table, float]:
        """The table, and log₂ of the relative error that it inherits from the terms."""
        wanted = max(-(-m.bits // 64) * 64, _LEAST_BITS)
        bits = min((bits for bits in self._tables if bits >= wanted), default=wanted)
        if bits not in self._tables:
            terms = self.terms.terms
            spare = sum(term.count for term in terms).bit_length() + _SPARE_BITS
            depth = bits + spare + (self._full_depth or 2 * bits)
            # A bell reaches 2^−depth at 1.18·√depth deviations.
            check_size(min(2 ** min(self._log2_spread, 64) * 2.4 * math.sqrt(depth), self._count), depth)
            leaves = [self._leaf(term, precise(bits + spare), depth) for term in terms]
            errors = [error + math.log2(term.count) for (_, error), term in zip(leaves, terms, strict=True)]
            table = convolved([(leaf, term.count) for (leaf, _), term in zip(leaves, terms, strict=True)])
            self._tables[bits] = table, float(np.logaddexp2.reduce(errors)) + 1
        return self._tables[bits]

    def _leaf(self, term: Term, m: Numeric, depth: int) -> tuple[Table, float]:
        """One term's table, and log₂ of its relative error."""
        atoms, log2_left_out = _atoms(term.law, m, depth)
        stretch, origin = ratio(term.scale, self.step), _origin(term.law)
        places = [round(rational((x - origin) * stretch)) for x, _ in atoms]
        start = min(places)
        check_size(max(places) - start, depth)
        masses, error = np.zeros(max(places) - start + 1, object), -math.inf
        for place, (_, mass) in zip(places, atoms, strict=True):
            if m.log2_bound(mass) >= -depth - 1:
                if (good := float(m.good_bits(mass))) < _SPARE_BITS:
                    raise Unresolved("a mass of a term was lost in rounding")
                top, bottom = m.fraction(mass).as_integer_ratio()
                masses[place - start], error = (top << depth) // bottom, max(error, -good)
        return Table(start, masses, depth, len(atoms) + math.ceil(2 ** (log2_left_out + depth))), error

    def _places(self, points: Points, table: Table) -> tuple[Plain, Plain]:
        """Each point's index in the table, held at −1 and at its length; and log₂ of the unheld index."""
        m, size = points.m, len(table.masses)
        steps = m.reshape(points.minus(self._origin + table.start * self.step) / m.number(self.step), (-1,))
        index = np.clip(np.nan_to_num(np.rint(m.floats(steps))), -1, size).astype(int)
        if np.any((index >= 0) & (index < size) & ~(m.log2_error(steps) < -2)):
            raise Unresolved("a point of a lattice could not be told from its neighbours")
        return index, m.log2(steps)

    def log_at(self, points: Points) -> Number:
        """The log of the mass, at points of the support."""
        m = points.m
        table, log2_relative = self._table(m)
        index, log2_index = self._places(points, table)
        units, least = np.append(table.masses, 0)[index], table.lost.bit_length() + 8
        # Of a mass below the table's reach only that is known. Its log is given without a good digit, so that
        # whatever depends on more than its smallness asks for a deeper table.
        log2_ceiling = least - table.depth - 4 * np.maximum(log2_index, 0)
        log = m.widen(m.array(log2_ceiling * _LOG_2), np.log2(abs(log2_ceiling)) - 5)
        if np.any(known := units >> least > 0):
            mantissas, lengths = _split(units[known], m)
            found = m.log(mantissas) + m.array((lengths - table.depth).astype(float)) * m.log(2)
            log = m.placed(log, known, m.widen(found, np.logaddexp2(log2_relative, least - 7.0 - lengths)))
        return m.reshape(log, points.shape)

    def running(self, points: Points, column: Literal["below", "above", "balance"]) -> Number:
        """Pr(X ≤ x), Pr(X > x), or E[mean − X; X ≤ x] in steps, at points of the lattice."""
        m = points.m
        table, log2_relative = self._table(m)
        mantissas, lengths = _split(getattr(table, column)[self._places(points, table)[0] + 1], m)
        exponents = lengths - table.depth
        powers = np.exp2(exponents) if m.vectorised else [Fraction(2) ** int(k) for k in exponents]
        error = np.logaddexp2(log2_relative + exponents, math.log2(table.lost) - table.depth)
        leverage = math.log2(len(table.masses)) + 8 if column == "balance" else 0
        return m.reshape(m.widen(mantissas * m.array(powers), error + leverage), points.shape)

    def landmarks(self) -> list[Landmark]:
        """The bulk; and if there are several humps, the outermost point at which each height is reached."""
        table, _ = escalate(self._table, self._own_digits)
        masses, log_step = table.masses, log_magnitude(self.step)
        mode = int(np.argmax(masses))
        widths = {mode: log_step + max(self._log2_spread, 0) * _LOG_2}
        levels = _bit_lengths(masses)
        envelope = np.minimum(np.maximum.accumulate(levels), np.maximum.accumulate(levels[::-1])[::-1])
        if np.any(envelope > levels + 1):
            edges = np.flatnonzero(np.diff(envelope // _LEVEL_BITS, prepend=0, append=0))
            widths = dict.fromkeys((edges - (edges > mode)).tolist(), log_step) | widths
        first = rational(self._origin) + table.start * rational(self.step)
        return [Landmark(first + k * rational(self.step), width) for k, width in sorted(widths.items())]


def _origin(law: Law) -> Exact:
    run = law.support.runs[0]
    return run.low if run.is_atom else run.origin


def _atoms(law: Law, m: Numeric, depth: int) -> tuple[list[tuple[Exact, Number]], float]:
    """The points that hold all but about 2^−depth of the mass, with their masses; and log₂ of the rest."""
    if (chances := two_point_masses(law, m)) is not None:
        return list(zip((law.support.low, law.support.high), chances, strict=True)), -math.inf
    atoms: list[tuple[Exact, Number]] = []
    left_out = -math.inf
    for cell in law.cells:
        span: Span | None = cell.span
        if cell.span.count > _LISTED:
            span, rest = weighty_run(law.density, cell, m, depth, dominated=True, least=0)
            left_out = np.logaddexp2(left_out, rest)
        if span is not None:
            check_size(span.count, depth)
            points = Points.along(span, m)
            atoms += [(span.low + k * span.step, x) for k, x in enumerate(points.full(law.density(points)))]
    return atoms, left_out


def two_point_masses(law: Law, m: Numeric) -> tuple[Number, Number] | None:
    """The masses at the lower and the upper point of a law with two points, which its mean determines."""
    support = law.support
    if isinstance(support, Scattered) or support.intervals or sum(run.count for run in support.runs) != 2:
        return None
    low, high, mean = m.number(support.low), m.number(support.high), law.mean(m)
    return (high - mean) / (high - low), (mean - low) / (high - low)


def _bit_lengths(whole: Plain) -> Plain:
    return np.fromiter(map(int.bit_length, whole), int, len(whole))


def _split(units: Plain, m: Numeric) -> tuple[Number, Plain]:
    """Ints as numbers below 1, and the powers of two that floats could not hold."""
    lengths = _bit_lengths(units)
    leading = (units << m.bits + 8) >> lengths.astype(object)
    if m.vectorised:
        high = leading.astype(float)
        mantissas = m.array(high) + m.array((leading - np.frompyfunc(int, 1, 1)(high)).astype(float))
    else:
        mantissas = m.array(leading)
    return mantissas / m.number(2 ** (m.bits + 8)), lengths
