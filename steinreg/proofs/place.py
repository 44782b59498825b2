"""Points of the line, in an order that is proved."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from steinreg.core.errors import Unresolved
from steinreg.core.expression import Exact, is_infinite, spell
from steinreg.proofs.arithmetic import ARB
from steinreg.proofs.real import INFINITE, Real, within

Method = TypeVar("Method", bound=Callable[..., Any])


class Place:
    """A point x, or with `before` the limit from its left. What laws work out there is kept in `memo`."""

    __slots__ = ("before", "exact", "memo", "x")

    def __init__(self, x: Real, exact: Exact = None, before: bool = False) -> None:
        self.x, self.exact, self.before = x.named(), exact, before
        self.memo: dict[object, Any] = {}

    @property
    def is_finite(self) -> bool:
        return not is_infinite(self.exact)

    def sides(self) -> tuple[Place, Place]:
        """The limit from the left, and the point itself."""
        if not self.is_finite:
            return self, self
        left, right = Place(self.x, self.exact, before=True), Place(self.x, self.exact)
        left.memo = right.memo = self.memo
        return left, right

    def side_of(self, other: Place) -> int:
        """The sign of x − other.x."""
        if not (self.is_finite or other.is_finite):
            return int(self.exact > other.exact) - int(self.exact < other.exact)
        if self.x.ball < other.x.ball:
            return -1
        if self.x.ball > other.x.ball:
            return 1
        gap = self.x - other.x
        if gap.ball > 0 or gap.ball < 0:
            return 1 if gap.ball > 0 else -1
        named = self.exact is not None and other.exact is not None
        if gap.is_zero or (named and spell(self.exact) == spell(other.exact)):
            return 0
        raise Unresolved("two edges or atoms could neither be told apart nor proved equal")

    def __lt__(self, other: Place) -> bool:
        return (side := self.side_of(other)) < 0 or (side == 0 and self.before and not other.before)


def once_per_point(method: Method) -> Method:
    """Keep the result of a method with its place, and share it between the two sides of a point."""

    @wraps(method)
    def remembering(self: object, place: Place) -> Any:
        if (key := (method, self)) not in place.memo:
            place.memo[key] = method(self, place)
        return place.memo[key]

    return cast(Method, remembering)


def place_at(point: Exact, *, before: bool = False) -> Place:
    if is_infinite(point):
        return Place(within(INFINITE if point > 0 else -INFINITE), point)
    return Place(ARB.number(point), point, before)
