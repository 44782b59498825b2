"""The last sample size at which a test that counts successes errs too often.

The error is Pr(at least ⌈n·share⌉ successes in n trials), which zigzags with the fractional part of n·share, so
bisection will not do, and there may be billions of sizes to rule out. They are ruled out in blocks.

With count = n·share + d for a fixed d, the error is an incomplete beta integral over the complete one. Both
have the form ∫ w(x)·exp(n·s(x)) dx, so both are log-convex in n; and the second derivative of the log of the
complete one is at most 3/n², because 1/x < ψ′(x) < 1/x + 1/x². Over the sizes from a to b, then, the error is
at most exp(3(b − a)²/8a²) times the larger of its values at the two ends. It falls as d rises, and the least d
in a block comes from Euclid's algorithm. Nothing is assumed to be monotone in n.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

import attrs

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.expression import Exact
from steinreg.core.family import Number
from steinreg.lecam.binomial import at_least
from steinreg.numerics.accuracy import Computation, OwnDigits, sign_of


@attrs.frozen
class CountingError:
    """One kind of error. n·share is never a whole number for the sizes that are asked about."""

    share: Fraction
    chance: Callable[[Numeric], Number]

    def at(self, n: int) -> Computation:
        return lambda m: at_least(math.ceil(n * self.share), n, self.chance(m), m)

    def is_within(self, level: Exact, first: int, last: int, own_digits: OwnDigits) -> bool:
        """True only if the error is within the level at every size of the block; exact for a single size."""
        top, bottom = self.share.as_integer_ratio()
        least = Fraction(least_residue(-first * top, -top, bottom, last - first + 1), bottom)
        bulge = Fraction(3 * (last - first) ** 2, 8 * first**2)

        def excess(n: int) -> Computation:
            def compute(m: Numeric) -> Number:
                error = m.number(at_least(n * self.share + least, n, self.chance(m), m))
                return error * m.exp(m.number(bulge)) - m.number(level)

            return compute

        return all(sign_of(excess(n), own_digits) <= 0 for n in dict.fromkeys([first, last]))


def last_failure(levels: Sequence[tuple[CountingError, Exact]], limit: int, own_digits: OwnDigits) -> int:
    """The greatest size up to `limit` at which an error exceeds its level; 0 if there is none."""
    blocks, suspects = [(1, limit)], list(levels)
    while blocks:
        first, last = blocks.pop()
        if last > 2 * first:
            blocks += [(first, last // 2), (last // 2 + 1, last)]
            continue
        failing = next((s for s in suspects if not s[0].is_within(s[1], first, last, own_digits)), None)
        if failing is None:
            continue
        if first == last:
            return first
        # The error that failed here is the likelier to fail next.
        suspects.sort(key=lambda suspect: suspect is not failing)
        middle = (first + last) // 2
        blocks += [(first, middle), (middle + 1, last)]
    return 0


def least_residue(start: int, step: int, modulus: int, count: int) -> int:
    """The least of (start + i·step) mod modulus over 0 ≤ i < count, in a number of steps that grows as a log."""
    start, step, least = start % modulus, step % modulus, modulus
    while count:
        if 2 * step <= modulus:
            # A rising sequence is least at its start, or just after it wraps round.
            least, count = min(least, start), (start + step * (count - 1)) // modulus
            if count:
                start, step, modulus = (start - modulus) % step, -modulus % step, step
        else:
            # A falling one is least at its end, or just before it wraps round.
            fall = modulus - step
            wraps, end = divmod(start - fall * (count - 1), modulus)
            least, count = min(least, end), -wraps
            start, step, modulus = start % fall, modulus % fall, fall
    return least
