"""What a check finds, and how two routes to one number are held against each other."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from traceback import walk_tb

import attrs
import numpy as np

from steinreg.arithmetic.doubled import carried, doubled_arithmetic
from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import ComputationError, SteinregError
from steinreg.core.family import Family, Number
from steinreg.core.plugin import describe
from steinreg.numerics.accuracy import FLOATS, precise, rounded, working

PAIRS = doubled_arithmetic(64)
PRECISE = precise(112, 64)
LADDER = PAIRS, PRECISE, FLOATS
_SLACK_BITS = 3
_LEAST_BITS = 24
"""A comparison to fewer bits than this shows nothing."""


@attrs.frozen
class Finding:
    """One check of one member of a family, setting, bound or plugin. `failure` is None if it passed."""

    name: str
    subject: str
    check: str
    failure: str | None = None

    def __str__(self) -> str:
        return f"{self.subject}: {self.check}: {self.failure or 'passed'}"


class Mismatch(Exception):
    """A check has failed, for the reason in the message."""


def failure_of(check: Callable[[], object]) -> str | None:
    try:
        with working():
            check()
    except Mismatch as mismatch:
        return str(mismatch)
    except Exception as error:
        # What is being checked is somebody else's code.
        return _culprit(error) + describe(error)
    return None


def _culprit(error: Exception) -> str:
    """The innermost method of a family that an error passed through, with its line."""
    for frame, line in reversed(list(walk_tb(error.__traceback__))):
        if isinstance(frame.f_locals.get("self"), Family) and not isinstance(error, SteinregError):
            return f"{frame.f_code.co_name} ({Path(frame.f_code.co_filename).name}, line {line}) raised "
    return ""


@attrs.frozen
class Route:
    """A way to compute one number or an array of them. It takes the first arithmetic that can settle them."""

    label: str
    compute: Callable[[Numeric], Number]
    arithmetics: Sequence[Numeric] = LADDER

    def values(self) -> Number:
        for m in self.arithmetics[:-1]:
            try:
                if np.all(_is_settled(found := m.number(self.compute(m)), m)):
                    return carried(m.concatenate([found]), m, PRECISE)
            except ComputationError:
                continue
        m = self.arithmetics[-1]
        return carried(m.concatenate([self.compute(m)]), m, PRECISE)


def require_agreement(first: Route, second: Route, places: Sequence[str] = ("",)) -> None:
    """Raise `Mismatch` unless the two give one value at each place, to within their own error bounds."""
    m, a, b = PRECISE, first.values(), second.values()
    error = np.logaddexp2(m.log2_error(a), m.log2_error(b)) + _SLACK_BITS
    same_infinity = np.isinf(m.floats(a)) & (m.floats(a) == m.floats(b))
    agree = (_is_settled(a, m) & _is_settled(b, m) & (m.log2(a - b) <= error)) | same_infinity
    if not agree.all():
        # Of the places that disagree, the middle one is likeliest to be in the bulk.
        wrong = np.flatnonzero(~agree)
        i = wrong[len(wrong) // 2]
        digits = int(np.clip(np.nan_to_num(m.log2(a[i]) - m.log2(a[i] - b[i])) * 0.3 + 3, 8, 30))
        raise Mismatch(
            f"{places[i]}{first.label} {_text(a[i], digits)}, but {second.label} {_text(b[i], digits)}"
        )


def _is_settled(x: Number, m: Numeric) -> Number:
    return m.log2_error(x) < np.fmax(m.log2(x), 0) - _LEAST_BITS


def _text(x: Number, digits: int) -> str:
    shown = (rounded(x, PRECISE, count) for count in range(digits, 0, -1))
    found = next((value for value in shown if value is not None), None)
    return str(found) if found is not None else "0" if _is_settled(x, PRECISE) else "no finite value"
