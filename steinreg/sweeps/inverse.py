"""The least value of a free parameter at which a distance, or a bound, is within a tolerance."""

from __future__ import annotations

import math
from fractions import Fraction

import attrs

from steinreg.core.arguments import checked
from steinreg.core.errors import ComputationError, InputError, shorten, unknown
from steinreg.core.expression import rational, spell
from steinreg.core.limits import DEFAULT_DIGITS, checked_digits
from steinreg.core.parameters import POSITIVE, REAL
from steinreg.core.registry import Registry
from steinreg.core.results import checked_metric
from steinreg.sweeps.axis import spaced
from steinreg.sweeps.gauge import Gauge
from steinreg.sweeps.question import Question
from steinreg.sweeps.solution import Solution
from steinreg.sweeps.solver import NoSolution, Solver

_LADDER = [Fraction(10) ** power * times for power in range(-2, 6) for times in (1, 3)] + [
    Fraction(10) ** power for power in (6, 7, 8, 10, 12, 15, 20, 30)
]
_SCAN_POINTS, _ALL_WHOLE_NUMBERS = 21, 64


def solve(
    p: object,
    q: object,
    /,
    metric: str = "tv",
    *,
    tolerance: object,
    by: str | None = None,
    low: object = None,
    high: object = None,
    whole: bool = False,
    greatest: bool = False,
    digits: int = DEFAULT_DIGITS,
    registry: Registry | None = None,
) -> Solution:
    """The least value from `low` to `high` of the one free parameter that brings p and q within the tolerance.

    `by` is "distance", "upper" for the best upper bound, or a method's name. Without it, the distance is used
    if it is within reach. A parameter that counts something stays whole; `whole` asks that of any other.
    """
    question, metric = Question.about(p, q, registry), checked_metric(metric)
    if len(question.free) > 1:
        raise InputError(
            f"Only one parameter can be solved for, but there are {shorten(', '.join(question.free))}."
        )
    choices = ["distance", "upper", *question.upper_methods(metric)]
    if by is not None and str(by) not in choices:
        raise unknown(f"{metric} quantity", by, choices)
    wanted, digits = checked(tolerance, POSITIVE, "The tolerance"), checked_digits(digits)
    whole = whole or question.is_whole(question.free[0])
    if greatest and high is None:
        raise InputError("The greatest value needs a range with a high end.")
    scan = _scan_points(low, high, whole)[:: -1 if greatest else 1]

    def solve_by(quantity: str) -> Solution:
        gauge = Gauge(question, metric, quantity, wanted)
        return Solver(gauge, scan, digits, whole=whole, greatest=greatest).solve(open_ended=high is None)

    try:
        return solve_by(by or "distance")
    except NoSolution:
        raise
    except ComputationError as error:
        if by is not None:
            raise
        obstacle = error
    try:
        found = solve_by("upper")
    except ComputationError as error:
        raise ComputationError(f"{obstacle}\n{error}") from None
    note = "This is by the upper bound, so the distance itself may be within the tolerance elsewhere too."
    return attrs.evolve(found, notes=(note, str(obstacle), *found.notes))


def _scan_points(low: object, high: object, whole: bool) -> list[Fraction]:
    """Where to look first."""
    first = Fraction(1) if whole else _LADDER[0]
    first = first if low is None else rational(checked(low, REAL, "The low end"))
    first = Fraction(math.ceil(first)) if whole else first
    if high is None:
        return [first, *(x for x in _LADDER if x > first and not (whole and x < 1))]
    last = rational(checked(high, REAL, "The high end"))
    last = Fraction(math.floor(last)) if whole else last
    first = Fraction(0) if low is None and last <= 1 else first
    if first > last:
        raise InputError(f"There is no {'whole ' * whole}number from {spell(first)} up to {shorten(high)}.")
    count = _ALL_WHOLE_NUMBERS if whole and last - first < _ALL_WHOLE_NUMBERS else _SCAN_POINTS
    return list(spaced(first, last, count, logarithmic=0 < 20 * first < last, whole=whole))
