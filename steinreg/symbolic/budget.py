"""A cap on SymPy's work. It has no way to be interrupted, so its function calls are counted from outside."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TypeVar

from steinreg.core.errors import NotApplicable

T = TypeVar("T")

_MOST_CALLS = 3_000_000
"""About two seconds' worth."""


class _Spent(BaseException):
    """Not an `Exception`, so that no handler inside SymPy swallows it."""


class Budget:
    def __init__(self, share: float = 1) -> None:
        self._left = _MOST_CALLS * share

    def run(self, work: Callable[[], T]) -> T:
        """The result, or `NotApplicable` once this and the earlier work have spent the budget."""

        def count(*_: object) -> None:
            self._left -= 1
            if self._left < 0:
                raise _Spent

        previous = sys.gettrace()
        sys.settrace(count)
        try:
            return work()
        except _Spent:
            raise NotApplicable("no closed form: the formulas grow too large") from None
        finally:
            sys.settrace(previous)
