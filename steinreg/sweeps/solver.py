"""From a scan of a range to its first value within a tolerance, and what a user should know of the rest."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

from steinreg.core.errors import ComputationError, InputError, SteinregError
from steinreg.core.expression import Exact, rational, spell
from steinreg.core.value import Value
from steinreg.numerics.accuracy import settle
from steinreg.sweeps.gauge import Gauge, Reading
from steinreg.sweeps.search import Search
from steinreg.sweeps.solution import Solution

_POINTS_BEYOND = 3
"""How far an open-ended scan goes on after it is first within the tolerance."""
_FAR = 10**5
_MOST_FAILURES_IN_A_ROW = 3
_ROUNDING = Fraction(1, 10**7)


class NoSolution(ComputationError):
    """The quantity is known all along the range, and is nowhere within the tolerance."""


class Solver:
    """`scan` runs from the end of the range at which the answer is wanted."""

    def __init__(
        self, gauge: Gauge, scan: Sequence[Fraction], digits: int, *, whole: bool, greatest: bool
    ) -> None:
        self._gauge, self._scan, self._digits, self._whole, self._greatest = (
            gauge,
            scan,
            digits,
            whole,
            greatest,
        )
        self._search = Search(gauge, None if whole else digits)
        self._failures: dict[Fraction, ComputationError] = {}

    def solve(self, *, open_ended: bool) -> Solution:
        self._read_scan(open_ended)
        self._search_dips(open_ended or bool(self._failures))
        hit, gauge = self._first_hit(), self._gauge
        unit = self._search.unit(hit.x)
        x = unit * (math.floor if self._greatest else math.ceil)(hit.x / unit)
        value = int(x) if self._whole else _decimal(x, self._digits)
        exactly = hit.tie and x == hit.x
        reached = _decimal(gauge.tolerance, self._digits) if exactly else gauge.measure(x, self._digits)[0]
        return Solution(
            gauge.name, value, gauge.metric, gauge.by, reached, not self._turn(), tuple(self._notes(hit))
        )

    def _tried(self) -> list[Reading]:
        return sorted(self._gauge.readings.values(), key=lambda reading: reading.x, reverse=self._greatest)

    def _valid(self) -> list[Reading]:
        return [reading for reading in self._tried() if not reading.refusal]

    def _read_scan(self, open_ended: bool) -> None:
        beyond = in_a_row = 0
        for x in self._scan:
            try:
                beyond += self._gauge(x).within or bool(beyond)
                in_a_row = 0
            except ComputationError as error:
                self._failures[x], in_a_row = error, in_a_row + 1
            if in_a_row == _MOST_FAILURES_IN_A_ROW or (
                open_ended and (beyond > _POINTS_BEYOND or self._stalls(x))
            ):
                return

    def _stalls(self, x: Fraction) -> bool:
        """Whether the quantity is levelling off above the tolerance. Larger parameters would only be slow."""
        levels = [reading.level for reading in self._valid()[-3:]]
        if x < _FAR or len(levels) < 3 or math.inf in levels:
            return False
        earlier, later = levels[0] - levels[1], levels[1] - levels[2]
        return bool(later <= max(earlier, 0) and 100 * later < levels[2] - rational(self._gauge.tolerance))

    def _search_dips(self, cut_short: bool) -> None:
        """Each local minimum before the first hit may hide an earlier one."""
        tried = self._tried()
        padded = tried[:1] + tried + ([] if cut_short else tried[-1:])
        for before, here, after in zip(padded, padded[1:], padded[2:], strict=False):
            if here.within:
                return
            if here.level <= min(before.level, after.level) and (_rises(here, before) or _rises(here, after)):
                self._search.dip(before, here, after)

    def _first_hit(self) -> Reading:
        tried = self._tried()
        index = next((i for i, reading in enumerate(tried) if reading.within), None)
        if index is None or (index == 0 and tried[0].x != self._scan[0]):
            raise next(iter(self._failures.values())) if self._failures else self._nowhere()
        hit = self._search.boundary(tried[index - 1], tried[index]) if index else tried[0]
        return self._search.look_back(hit, self._scan[0], zigzags=bool(self._turn())) if self._whole else hit

    def _turn(self) -> tuple[Reading, Reading] | None:
        """The step on which the quantity rises most, if there is also one on which it falls."""
        steps = list(pairwise(self._valid()))
        if any(_rises(b, a) for a, b in steps):
            return max((s for s in steps if _rises(*s)), key=lambda s: s[1].level - s[0].level, default=None)
        return None

    def _notes(self, hit: Reading) -> Iterator[str]:
        gauge, valid = self._gauge, self._valid()
        subject, index = f"T{str(gauge)[1:]}", valid.index(hit)
        if hit.x == self._scan[0]:
            yield f"{subject} is within the tolerance already at this end of the range."
        if turn := self._turn():
            step = " but ".join(f"{end.value:.4g} at {gauge.place(end.x)}" for end in turn)
            yield f"{subject} is not monotone: it is {step}."
            if index < abs(hit.x - valid[0].x) if self._whole else index:
                yield f"A narrow dip {'above' if self._greatest else 'below'} this value cannot be ruled out."
        if again := [reading for reading in valid[index:] if not reading.within]:
            yield f"It exceeds the tolerance again at {gauge.place(again[0].x)}."
        yield from (str(error) for x, error in self._failures.items() if (x < hit.x) != self._greatest)

    def _nowhere(self) -> SteinregError:
        gauge, valid = self._gauge, self._valid()
        where = f"{gauge.name} from {spell(min(gauge.readings))} to {spell(max(gauge.readings))}"
        if not valid:
            return InputError(f"No value tried for {where} is valid. {self._tried()[0].refusal}")
        best = min(valid, key=lambda reading: reading.level)
        return NoSolution(
            f"No solution for {where}: among {len(valid)} values tried, {gauge} is least at {gauge.place(best.x)},"
            f" where it is {best.value:.4g}." + " It is not monotone there." * bool(self._turn())
        )


def _rises(a: Reading, b: Reading) -> bool:
    return b.level > a.level * (1 + _ROUNDING)


def _decimal(x: Exact, digits: int) -> Value:
    return settle(lambda m: m.number(x) if x else 0, digits, lambda: digits)
