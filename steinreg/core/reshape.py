"""What shifting, scaling and cutting do to a support."""

from __future__ import annotations

import math

from steinreg.core.expression import Exact, free_names, is_infinite
from steinreg.core.support import Span, Support, atom, plain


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
