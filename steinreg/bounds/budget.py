"""How much processor time one bound may take, so that a hard one does not hold up the rest."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from steinreg.core.errors import ComputationError
from steinreg.core.family import Number
from steinreg.core.limits import DEFAULT_DIGITS
from steinreg.numerics.points import Integrand, Points

SECONDS = 5.0
"""The allowance at the default digits. It grows with their square."""

_deadline = ContextVar("deadline", default=math.inf)


class OutOfTime(ComputationError):
    """A bound has spent its allowance."""


@contextmanager
def allowance(digits: int) -> Iterator[None]:
    token = _deadline.set(time.thread_time() + SECONDS * max(digits / DEFAULT_DIGITS, 1) ** 2)
    try:
        yield
    finally:
        _deadline.reset(token)


def check_time() -> None:
    if time.thread_time() > _deadline.get():
        raise OutOfTime("It needs more time than one bound is allowed.")


def metered(f: Integrand) -> Integrand:
    def checked(points: Points) -> Number:
        check_time()
        return f(points)

    return checked
