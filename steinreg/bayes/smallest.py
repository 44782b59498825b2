"""The smallest ball that holds a given mass.

Such a ball is the hull of an interval. Either an end of that interval is a knot or an atom, or the radius is
stationary as the interval slides. A scan in floats finds the candidates of each kind, in every hump.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.bayes.places import solve
from steinreg.bayes.rulers import Enclosure, LawRuler, Ruler
from steinreg.bayes.stations import Stations
from steinreg.core.errors import ComputationError, InputError, Unresolved
from steinreg.core.expression import Exact, rational
from steinreg.core.family import Number
from steinreg.laws.law import Law
from steinreg.numerics.accuracy import FLOATS, escalate, goal_for, precise, zero_test_bits
from steinreg.numerics.points import Points

Candidate = Callable[[Numeric], Enclosure]

_SLACK = 1e-9
"""More than the error of the stations' floats."""
_MOST_MEASURED = 32
_MOST_CANDIDATES = 60
_FAR = 10**300
_GUARD_BITS = 48
_TIE_DIGITS = 6
"""Radii that agree to this many more digits than were asked for are a tie, which the leftmost ball wins."""


class _OutOfMass(Exception):
    """Too little mass lies beyond one end for there to be another."""


class Search:
    def __init__(self, law: Law, level: Exact, ruler: Ruler) -> None:
        self.law, self.level, self.ruler = law, level, ruler
        self.stations = Stations(law)
        centre = rational(self.stations.places[len(self.stations) // 2])
        self._centre, self._x = (
            centre,
            np.array([float(min(max(x - centre, -_FAR), _FAR)) for x in self.stations.places]),
        )

    def best(self, digits: int) -> Candidate:
        winner = None
        for candidate in map(cache, self._candidates()):
            try:
                escalate(candidate, self.law.own_digits)
            except (_OutOfMass, InputError):
                continue
            winner = candidate if winner is None or self._beats(candidate, winner, digits) else winner
        if winner is None:
            raise ComputationError("No smallest ball was found.")
        # The search has already run in floats, to all the digits that they give.
        return lambda m: winner(FLOATS if m.bits == FLOATS.bits else m)

    def _beats(self, candidate: Candidate, winner: Candidate, digits: int) -> bool:
        enough = goal_for(digits + _TIE_DIGITS)

        def attempt(m: Numeric) -> bool:
            if not m.vectorised:
                m = precise(max(m.bits, enough + _GUARD_BITS), enough)
            mine, theirs = candidate(m), winner(m)
            lead, shift = mine.radius - theirs.radius, mine.centre - theirs.centre
            if not m.sign(lead) and m.log2_error(lead) > m.log2(mine.radius) - (
                enough if m.sign(shift) else 20
            ):
                raise Unresolved("two radii could not be compared")
            return bool((m.sign(lead) or m.sign(shift)) < 0)

        return escalate(attempt, self.law.own_digits)

    def _candidates(self) -> Iterator[Candidate]:
        stations = self.stations
        starts = np.flatnonzero(stations.below + float(self.level) < 1 + _SLACK)
        sizes = self._sizes(starts, 1)
        measured = np.isfinite(sizes)
        starts, sizes = starts[measured], sizes[measured]
        if not self.law.support.intervals:
            yield from self._among_atoms(starts, sizes)
            return
        good_enough = sizes.min(initial=math.inf) * (1.3 if isinstance(self.ruler, LawRuler) else 1.1)
        for direction in (1, -1):
            hard = np.flatnonzero(stations.hard)
            for index in hard[self._sizes(hard, direction) <= good_enough]:
                yield self._anchored(int(index), direction)
        padded = np.concatenate([[math.inf], sizes, [math.inf]])
        dips = np.flatnonzero((sizes <= padded[:-2]) & (sizes < padded[2:]) & (sizes <= good_enough))
        brackets = (
            self._bracket(starts, int(dip)) for dip in dips[np.argsort(sizes[dips])][:_MOST_CANDIDATES]
        )
        yield from (self._stationary(*bracket) for bracket in dict.fromkeys(filter(None, brackets)))

    def _among_atoms(self, starts: Plain, sizes: Plain) -> Iterator[Candidate]:
        """Of equally small balls, the fullest. Any that the floats leave in doubt are tried too."""
        ends = self._ends(self.stations.below[starts], 1)
        spare = self.stations.through[ends] - self.stations.below[starts] - float(self.level)
        for k in np.lexsort([-np.round(spare, 12), np.round(np.log(sizes + 1e-300), 9)])[:_MOST_CANDIDATES]:
            yield self._anchored(int(starts[k]), 1)
            if spare[k] > _SLACK and not isinstance(self.ruler, LawRuler):
                return

    def _ends(self, passed: Plain, direction: int) -> Plain:
        """The first station at which an interval may hold the mass, if the CDF is `passed` where it starts."""
        wanted = passed + direction * (float(self.level) - _SLACK)
        if direction > 0:
            return np.searchsorted(self.stations.through, wanted)
        return np.searchsorted(self.stations.below, wanted, "right") - 1

    def _sizes(self, starts: Plain, direction: int) -> Plain:
        """Roughly how large the ball is that starts at each of these stations; infinite if there is none."""
        stations = self.stations
        passed = (stations.below if direction > 0 else stations.through)[starts]
        ends, wanted = self._ends(passed, direction), passed + direction * float(self.level)
        levels = np.column_stack([stations.below, stations.through]).ravel()
        far = np.interp(wanted - direction * _SLACK, levels, np.repeat(self._x, 2))
        sizes = np.where((ends >= 0) & (ends < len(stations)), abs(far - self._x[starts]), math.inf)
        if not isinstance(self.ruler, LawRuler):
            return sizes
        # Distances between laws are slow, so only stations evenly spread in mass are measured.
        spread = np.linspace(0, 1 - float(self.level), _MOST_MEASURED)
        few = len(starts) <= 4 * _MOST_MEASURED and stations.hard[starts].all()
        chosen = np.arange(len(starts)) if few else np.searchsorted(stations.below[starts], spread)
        measured = np.full(len(starts), math.inf)
        for k in np.unique(chosen[chosen < len(starts)]):
            if sizes[k] < math.inf:
                end = stations.places[ends[k]] if stations.hard[ends[k]] else self._centre + rational(far[k])
                measured[k] = self._rough_distance(stations.places[starts[k]], end)
        return measured

    def _rough_distance(self, first: Exact, second: Exact) -> float:
        ruler = self.ruler
        assert isinstance(ruler, LawRuler)
        try:
            return escalate(lambda m: float(m.floats(ruler.distance(first, second, m))), self.law.own_digits)
        except InputError:  # An edge of the range, at which there is no law.
            return math.inf

    def _surplus(self, start: Points, end: Points, direction: int) -> Number:
        low, high = (start, end)[::direction]
        return (
            self.law.tail(high, False) - self.law.tail(low.just_before(), False) - start.m.number(self.level)
        )

    def _other_end(self, start: Points, direction: int) -> Points:
        """Where the interval from `start` first holds the mass."""
        m, stations = start.m, self.stations
        passed = float(m.floats(self.law.tail(start.just_before() if direction > 0 else start, False)))
        first = int(self._ends(np.array(passed if math.isfinite(passed) else 0.0), direction)) - 2 * direction
        previous, doubts = None, 0
        for index in range(len(stations))[min(max(first, 0), len(stations) - 1) :: direction]:
            end = Points.at(stations.places[index], m)
            surplus = self._surplus(start, end, direction)
            sign = self._decided(surplus, m) if stations.hard[index] else m.sign(surplus)
            if sign < 0:
                previous = stations.places[index], surplus
            elif sign > 0 or stations.hard[index]:
                return self._between(start, previous, end, surplus, direction)
            elif (doubts := doubts + 1) > 1:
                raise Unresolved("the mass of an interval is lost in rounding")
        raise _OutOfMass

    def _between(
        self,
        start: Points,
        previous: tuple[Exact, Number] | None,
        end: Points,
        surplus: Number,
        direction: int,
    ) -> Points:
        m, place = start.m, end.hull.low
        if self.law.support.runs:
            surplus = surplus - (self.law.tail(end, False) - self.law.tail(end.just_before(), False))
        if not self.law.support.intervals or self._decided(surplus, m) <= 0:
            return end
        if previous is None:
            raise Unresolved("the mass of an interval is lost in rounding")
        (low, at_low), (high, at_high) = (previous, (place, surplus))[::direction]
        return solve(lambda point: self._surplus(start, point, direction), low, high, (at_low, at_high), m)

    def _decided(self, surplus: Number, m: Numeric) -> int:
        """A sign that is 0 only for an exact tie."""
        if not (sign := int(m.sign(surplus))) and (
            m.vectorised or m.bits < zero_test_bits(self.law.own_digits)
        ):
            raise Unresolved("the mass of an interval could not be told from the mass asked for")
        return sign

    def _anchored(self, index: int, direction: int) -> Candidate:
        def candidate(m: Numeric) -> Enclosure:
            start = Points.at(self.stations.places[index], m)
            return self.ruler.enclose(*(start, self._other_end(start, direction))[::direction])

        return candidate

    def _growth(self, low: Points) -> Number:
        """A number with the sign of the radius' change as the interval slides right."""
        high = self._other_end(low, 1)
        if high.hull.is_atom:
            return low.m.number(-1)
        pull = self.ruler.enclose(low, high).pull
        return self.law.log_density(low) - self.law.log_density(high) + low.m.log(pull)

    def _sliding(self, place: Exact, m: Numeric) -> Number:
        try:
            return self._growth(Points.at(place, m))
        except _OutOfMass:
            return m.number(1)

    def _bracket(self, starts: Plain, dip: int) -> tuple[Exact, Exact] | None:
        """Two stations around a dip, at which the radius is falling and rising."""
        places = [self.stations.places[index] for index in starts if not self.stations.hard[index]]
        dip = int(np.count_nonzero(~self.stations.hard[starts[:dip]]))

        @cache
        def sign(k: int) -> int:
            return escalate(
                lambda m: int(m.sign_or_overflow(self._sliding(places[k], m))), self.law.own_digits
            )

        if not places:
            return None
        dip = min(dip, len(places) - 1)
        if not any(sign(k) for k in range(max(dip - 1, 0), min(dip + 2, len(places)))):
            return None
        low = next((k for k in range(dip, -1, -1) if sign(k) < 0), None)
        high = (
            next((k for k in range(low or 0, len(places)) if sign(k) > 0), None) if low is not None else None
        )
        if low is None or high is None:
            return None
        return places[max(k for k in range(low, high) if sign(k) < 0)], places[high]

    def _stationary(self, low: Exact, high: Exact) -> Candidate:
        def candidate(m: Numeric) -> Enclosure:
            start = solve(self._growth, low, high, (self._sliding(low, m), self._sliding(high, m)), m)
            return self.ruler.enclose(start, self._other_end(start, 1))

        return candidate
