"""Closing in on the first value at which a gauge is within its tolerance.

Only values that could be the answer are tried: whole numbers, or decimals with the digits asked for. The search
ends on two neighbours, one within the tolerance and one not, so the answer needs no error estimate.
"""

from __future__ import annotations

import math
from fractions import Fraction

import attrs

from steinreg.core.errors import ComputationError
from steinreg.core.expression import log_magnitude, own_digits, rational
from steinreg.sweeps.axis import power_of_ten
from steinreg.sweeps.gauge import Gauge, Reading

_GOLDEN = Fraction(382, 1000)
_FEWEST_DIP_STEPS, _MOST_DIP_STEPS = 12, 300
_LOOK_BACK, _LOOK_BACK_IF_ZIGZAG, _MOST_LOOKS = 6, 100, 2000


@attrs.frozen
class Search:
    gauge: Gauge
    digits: int | None
    """None for a whole parameter."""

    def unit(self, x: Fraction) -> Fraction:
        """The gap between candidates near x."""
        return power_of_ten(x) / 10 ** (self.digits - 1) if self.digits and x else Fraction(1)

    def _inside(self, guess: Fraction, a: Fraction, b: Fraction) -> Fraction | None:
        """A candidate next to the guess and strictly between a and b."""
        unit = self.unit(guess)
        near = ((round(guess / unit) + shift) * unit for shift in (0, -1, 1))
        return next((x for x in near if min(a, b) < x < max(a, b)), None)

    def boundary(self, miss: Reading, hit: Reading) -> Reading:
        """Secant steps, with a halving whenever three of them have not done as well."""
        miss, hit = self._clear_of_zero(miss, hit)
        older, newer, widths = miss, hit, [abs(hit.x - miss.x)]
        while miss.x and hit.x if self.digits else True:
            if (middle := self._inside(_between(miss.x, hit.x, Fraction(1, 2)), miss.x, hit.x)) is None:
                break
            stalled = len(widths) > 3 and 2 * widths[-1] > widths[-4]
            guess = None if stalled else self._secant(older, newer)
            x = None if guess is None else self._inside(guess, miss.x, hit.x)
            older, newer = newer, self.gauge(middle if x is None else x)
            miss, hit = (miss, newer) if newer.within else (newer, hit)
            widths.append(abs(hit.x - miss.x))
        return hit

    def _clear_of_zero(self, miss: Reading, hit: Reading) -> tuple[Reading, Reading]:
        """Decimals crowd together at 0, so get both ends to one side of it, unless it is the answer."""
        nearest = Fraction(1, 10 ** (3 * own_digits(self.gauge.tolerance) + 60))
        shrink = Fraction(1, 10)
        while self.digits and miss.x * hit.x <= 0:
            x = Fraction(0) if miss.x * hit.x else (miss.x + hit.x) * shrink
            if 0 < abs(x) < nearest:
                if hit.tie and not hit.x:
                    break
                raise ComputationError(
                    f"The answer cannot be told from 0: it lies between 0 and {self.gauge.place(miss.x + hit.x)}."
                )
            shrink *= shrink if x else 1
            reading = self.gauge(x)
            miss, hit = (miss, reading) if reading.within else (reading, hit)
        return miss, hit

    def _secant(self, a: Reading, b: Reading) -> Fraction | None:
        """On log axes while the two are far apart, since distances mostly fall as powers."""
        if math.inf in (a.level, b.level) or a.level == b.level:
            return None
        tolerance = rational(self.gauge.tolerance)
        if not _far_apart(a.x, b.x):
            return a.x + (b.x - a.x) * Fraction((tolerance - a.level) / (b.level - a.level))
        fall = log_magnitude(b.level / a.level)
        share = log_magnitude(tolerance / a.level) / fall if fall else math.inf
        return _between(a.x, b.x, Fraction(share)) if abs(share) < 10 else None

    def dip(self, before: Reading, lowest: Reading, after: Reading) -> None:
        """A golden-section search of a local minimum, until it is within the tolerance or plainly will not be."""
        tolerance = rational(self.gauge.tolerance)
        for step in range(_MOST_DIP_STEPS):
            near, far = sorted((before, after), key=lambda end: abs(end.x - lowest.x))
            x = self._inside(_between(lowest.x, far.x, _GOLDEN), lowest.x, far.x)
            rise = max((end.level for end in (near, far) if not end.refusal), default=math.inf) - lowest.level
            if x is None or (step >= _FEWEST_DIP_STEPS and 4 * rise < lowest.level - tolerance):
                return
            reading = self.gauge(x)
            if reading.within:
                return
            before, lowest, after = (
                (lowest, reading, far) if reading.level < lowest.level else (near, lowest, reading)
            )

    def look_back(self, hit: Reading, start: Fraction, *, zigzags: bool) -> Reading:
        """Along whole numbers a distance may zigzag, so go on towards the start until a long run has missed."""
        step, x = (1 if start > hit.x else -1), hit.x
        for _ in range(_MOST_LOOKS):
            if x == start or abs(x - hit.x) >= (_LOOK_BACK_IF_ZIGZAG if zigzags else _LOOK_BACK):
                break
            previous, reading = self.gauge(x), self.gauge(x := x + step)
            zigzags |= reading.level < previous.level
            hit = reading if reading.within else hit
        return hit


def _far_apart(a: Fraction, b: Fraction) -> bool:
    return a * b > 0 and not Fraction(99, 100) < a / b < Fraction(100, 99)


def _between(a: Fraction, b: Fraction, share: Fraction) -> Fraction:
    if not _far_apart(a, b):
        return a + (b - a) * share
    whole, rest = divmod(log_magnitude(b / a) / math.log(2) * share, 1)
    return a * Fraction(2) ** int(whole) * Fraction(2**rest)
