"""What shifting, scaling, cutting and rounding do to a support."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from steinreg.core.errors import InputError
from steinreg.core.expression import Exact, free_names, is_infinite
from steinreg.core.support import Span, Support, atom, plain

HALF = Fraction(1, 2)
_MOST_ROUNDED_RUNS = 1000


def moved_point(x: Exact, shift: Exact, scale: Exact) -> Exact:
    if is_infinite(x):
        return x if scale > 0 else -x
    return plain(shift + scale * x if x != 0 else shift)


def moved_span(span: Span, shift: Exact, scale: Exact) -> Span:
    """The image of a span under x ↦ shift + scale·x, for a scale that is not 0."""
    low, high = (moved_point(end, shift, scale) for end in (span.low, span.high))
    if scale < 0:
        low, high, size = high, low, -scale
    else:
        size = scale
    if not span.step:
        return Span(low, high)
    return Span(low, high, size * span.step, moved_point(span.origin, shift, scale))


def moved_support(support: Support, shift: Exact, scale: Exact) -> Support:
    if not free_names(scale) and scale == 0:
        return Support((atom(shift),))
    spans = tuple(moved_span(span, shift, scale) for span in support.spans)
    return Support(spans, tuple(moved_point(point, shift, scale) for point in support.breaks))


def cut_support(support: Support, low: Exact = -math.inf, high: Exact = math.inf) -> Support:
    """The part within [low, high]. It has no spans if that holds no mass."""
    spans = tuple(part for span in support.spans if (part := span.clipped(low, high)))
    return Support(spans, tuple(point for point in support.breaks if low < point < high))


def nearest_whole(x: Exact) -> Exact:
    """Halves go up."""
    return x if is_infinite(x) else math.floor(x + HALF)


def rounded_support(support: Support) -> Support:
    """The whole numbers that get mass, in runs that are cut around each knot, where the masses are not smooth."""
    rough = sorted({nearest_whole(knot) for knot in support.knots})
    runs = [run for span in support.spans for run in _rounded_runs(span)]
    return Support(tuple(dict.fromkeys(part for run in runs for part in _cut_around(run, rough))))


def _rounded_runs(span: Span) -> list[Span]:
    low, step = nearest_whole(span.low), span.step
    if not step:
        return [Span(low, -nearest_whole(-span.high), 1)]
    if step <= 1 or span.is_atom:
        return [Span(low, nearest_whole(span.high), 1)]
    if isinstance(step, int):
        return [Span(low, nearest_whole(span.high), step, nearest_whole(span.origin))]
    if span.count > _MOST_ROUNDED_RUNS:
        raise InputError(
            f"rounded: the points of {span} round to no regular lattice, and are too many to list."
        )
    return [atom(nearest_whole(span.low + k * step)) for k in range(int(span.count))]


def _cut_around(run: Span, points: list[Exact]) -> Iterator[Span]:
    inside = [point for point in points if run.low <= point <= run.high and run.step == 1]
    ends = [(point, point) for point in inside]
    ends += [(a + 1, b - 1) for a, b in pairwise([run.low - 1, *inside, run.high + 1])]
    return filter(None, (run.clipped(*pair) for pair in sorted(ends)))
