"""The support of a sum: every point that is one point of each term's support added up."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import product
from typing import NoReturn, TypeVar

import attrs

from steinreg.core.errors import ComputationError, OutOfReach
from steinreg.core.expression import Exact, Expression, is_infinite
from steinreg.core.reshape import moved_span, moved_support
from steinreg.core.support import Span, Support, atom, plain, ratio

T = TypeVar("T")

_MOST_PIECES = 5000
_MOST_IRRATIONAL = 8
_LARGEST_DENOMINATOR = 10**9


def pairwise_total(items: Sequence[T], add: Callable[[T, T], T]) -> T:
    """Halves are added to halves, which keeps formulas shallow and the operands of a product alike in size."""
    half = len(items) // 2
    return add(pairwise_total(items[:half], add), pairwise_total(items[half:], add)) if half else items[0]


def repeated(item: T, count: int, add: Callable[[T, T], T]) -> T:
    """`count` copies added up, by doubling."""
    total = item
    for bit in bin(count)[3:]:
        total = add(total, total)
        total = add(total, item) if bit == "1" else total
    return total


def _common_unit(lengths: Iterable[Exact]) -> Exact | None:
    """The longest length that all are whole multiples of; None if there is none, or all are 0."""
    nonzero = [abs(length) for length in lengths if length != 0]
    shares = [_rational_ratio(length, nonzero[0]) for length in nonzero]
    exact = [share for share in shares if share is not None]
    if not nonzero or len(exact) < len(shares):
        return None
    return ratio(nonzero[0], math.lcm(*(share.denominator for share in exact)))


def _rational_ratio(top: Exact, bottom: Exact) -> Fraction | None:
    share = ratio(top, bottom)
    if not isinstance(share, Expression):
        return Fraction(share)
    guess = share.approximation.limit_denominator(_LARGEST_DENOMINATOR)
    return guess if share == guess else None


def lattice_holding(spans: Sequence[Span]) -> Span | None:
    """The coarsest lattice that holds all the spans, if there is one."""
    if not all(span.step for span in spans):
        return None
    first, *others = (span.low if span.is_atom else span.origin for span in spans)
    unit = _common_unit([*(span.step for span in spans if not span.is_atom), *(x - first for x in others)])
    return None if unit is None else Span(-math.inf, math.inf, unit, first)


def support_of_sum(parts: Sequence[tuple[Support, Exact, int]], shift: Exact) -> Support:
    """The support of `shift` plus, for each (support, scale, count), that many scaled copies."""
    try:
        counts: Counter[tuple[Span, ...]] = Counter()
        for support, scale, count in parts:
            counts[tuple(support.spans if scale == 1 else moved_support(support, 0, scale).spans)] += count
        multiples = [_multiple(spans, count) for spans, count in counts.items()]
        return Support(tuple(pairwise_total([[atom(shift)], *multiples], _sumset)))
    except ComputationError as error:
        return unknown_support(str(error))


def unknown_support(reason: str) -> Support:
    """A support that raises `OutOfReach` at whatever is asked of it."""
    return Support(_Unlisted(reason))  # type: ignore[arg-type]


@attrs.frozen
class _Unlisted:
    reason: str

    def __iter__(self) -> NoReturn:
        raise OutOfReach(self.reason)

    __len__ = __iter__


def _plus(x: Exact, y: Exact) -> Exact:
    return x if is_infinite(x) else y if is_infinite(y) else x + y


def _multiple(spans: Sequence[Span], count: int) -> Sequence[Span]:
    """The support of `count` copies added up."""
    if len(spans) == 1:
        return [attrs.evolve(moved_span(spans[0], 0, count), step=spans[0].step)]
    if count > _MOST_IRRATIONAL and any(isinstance(x, Expression) for s in spans for x in (s.low, s.high)):
        raise _too_intricate()
    return repeated(spans, count, _sumset)


def _sumset(first: Sequence[Span], second: Sequence[Span]) -> Sequence[Span]:
    pieces: list[Span] = []
    for a, b in product(first, second):
        pieces += _added(a, b)
        if max(len(pieces), len(first) * len(second)) > _MOST_PIECES:
            raise _too_intricate()
    return _merged(pieces)


def _added(a: Span, b: Span) -> list[Span]:
    if a.is_atom or b.is_atom:
        return [moved_span(b, a.low, 1) if a.is_atom else moved_span(a, b.low, 1)]
    fine, coarse = sorted((a, b), key=lambda span: span.step)
    stride = _rational_ratio(coarse.step, fine.step) if fine.step else Fraction(1)
    reach = _plus(_plus(fine.high, -fine.low), fine.step)
    if stride is not None and stride.denominator == 1 and reach >= coarse.step:
        return [Span(_plus(a.low, b.low), _plus(a.high, b.high), fine.step, a.origin + b.origin)]
    listed = min((span for span in (a, b) if span.step), key=lambda span: span.count)
    if stride is not None and 1 < stride.denominator < min(listed.count, _MOST_PIECES):
        # Every so many points of the coarse run lie on one translate of the fine lattice.
        step = coarse.step * stride.denominator
        origins = (coarse.origin + k * coarse.step for k in range(stride.denominator))
        cosets = (Span(-math.inf, math.inf, step, x).clipped(coarse.low, coarse.high) for x in origins)
        return [piece for coset in cosets if coset for piece in _added(fine, coset)]
    if listed.count > _MOST_PIECES:
        raise _too_intricate()
    return [
        moved_span(b if listed is a else a, listed.low + k * listed.step, 1) for k in range(int(listed.count))
    ]


def _merged(spans: Sequence[Span]) -> list[Span]:
    """The same points, with the spans that touch or overlap on one lattice joined."""
    if len(spans) == 1:
        return list(spans)
    lattice = lattice_holding([span for span in spans if span.step] or spans)
    unit = lattice.step if lattice else 1
    groups: dict[tuple[Exact, Exact], list[Span]] = {}
    for span in spans:
        if span.is_atom:
            span = Span(span.low, span.high, unit, span.low)
        groups.setdefault((span.step, _phase(span)), []).append(span)
    joined: list[Span] = []
    for group in groups.values():
        first, *rest = sorted(group, key=lambda span: span.low)
        joined.append(first)
        for span in rest:
            last = joined[-1]
            if span.low <= _plus(last.high, last.step):
                joined[-1] = Span(last.low, max(last.high, span.high), last.step, last.origin)
            else:
                joined.append(span)
    return joined


def _phase(span: Span) -> Exact:
    """Which translate of its lattice a span lies on."""
    if not span.step:
        return 0
    steps = _rational_ratio(span.origin, span.step)
    return span.floor(0) if steps is None else plain(steps % 1)


def _too_intricate() -> OutOfReach:
    return OutOfReach("The law of this sum is out of reach: its support falls into too many pieces.")
