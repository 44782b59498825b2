"""Coordinates in which edges and tails are as tame as the bulk.

A cell is a stretch of the line on which everything is smooth. Charts cover it: x = anchor + unit·sinh(y) on the
whole line, and x = anchor + unit·exp(y) from each finite end. A power law, at an edge or in a tail, is then an
exponential in y. Landmarks say where the mass is, and grids are fine there and coarse far away.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

import attrs
import numpy as np

from steinreg.arithmetic.numeric import Floats, Numeric, Plain
from steinreg.core.errors import Unresolved
from steinreg.core.expression import Exact, is_infinite, log_magnitude, rational
from steinreg.core.family import Number
from steinreg.core.support import Span, ordered, plain
from steinreg.numerics.points import Points

FLOAT_REACH = 690.0
"""How far y can go before exp(y) leaves the range of floats."""
FAR_FOR_FLOATS = 2.0**40
"""Beyond this y the logs of a density and of dx cancel, and floats keep too little of their sum."""

_FINEST_FEATURE = 1e-5
_SPLIT = Fraction(15, 32)
"""Where the charts from the two ends of an interval meet: off centre, since laws often cross at the centre."""
_LOG_2 = math.log(2)

Feature = tuple[float, float]
"""A landmark in a chart's coordinate: its place and its width."""


@attrs.frozen
class Landmark:
    """A hump of a density. `centre` is a float where that is accurate enough, and otherwise exact."""

    centre: Exact
    log_width: float

    def log_distance(self, point: Exact) -> float:
        if type(self.centre) is float and type(point) is int and abs(point) < 2**53:
            return log_magnitude(self.centre - point)
        return log_magnitude(rational(self.centre) - rational(point))

    def repeats(self, other: Landmark) -> bool:
        """Whether a grid that follows the other follows this one too."""
        return max(other.log_width, self.log_distance(other.centre)) < self.log_width + 1.5

    def rounded(self) -> Exact:
        """A short exact number well within the width of the centre."""
        if not self.centre:
            return 0
        grain = _power_of_two(self.log_width - 3)
        return plain(round(rational(self.centre) / grain) * grain)


@lru_cache(256)
def _two_to(exponent: int) -> Exact:
    return plain(Fraction(2) ** exponent)


def _power_of_two(log_size: float) -> Exact:
    return _two_to(round(log_size / _LOG_2))


@attrs.frozen(eq=False)
class Chart:
    """y runs from −∞ to `top`, which is 0 or ∞."""

    hull: Span
    anchor: Exact
    unit: Exact
    whole_line: bool
    top: float
    features: tuple[Feature, ...]
    step: Exact
    """The lattice step that probes are rounded to; 0 if they may fall anywhere."""
    nodes: dict[object, tuple[Points, Number]] = attrs.field(factory=dict)
    """Points already placed by the quadrature, kept so that integrals share their evaluations."""
    roots: dict[object, tuple[float, float, dict[Exact, Exact]]] = attrs.field(factory=dict)
    """For each function, the stretch of y last searched for its sign changes, and those found so far."""

    @property
    def ends(self) -> tuple[Exact, Exact]:
        """The lowest and the highest x."""
        if self.whole_line:
            return -math.inf, math.inf
        far = self.anchor + self.unit if self.top == 0 else math.copysign(math.inf, (self.unit > 0) - 0.5)
        return (self.anchor, far) if self.unit > 0 else (far, self.anchor)

    def between_points(self) -> Chart:
        """This chart for integrating a lattice's formulas, continued between its points."""
        return attrs.evolve(self, step=0, nodes={}, roots={})

    def points(self, y: Number, m: Numeric) -> Points:
        growth = m.sinh(y) if self.whole_line else m.exp(y)
        return Points(m, self.anchor, growth if self.unit == 1 else growth * m.number(self.unit), self.hull)

    def jacobian(self, y: Number, points: Points) -> Number:
        """|dx/dy|."""
        m = points.m
        if not self.whole_line:
            return m.abs(points.offset)
        return m.abs(points.offset) + m.exp(-m.abs(y)) * m.number(self.unit)

    def log2_jacobian(self, y: Floats) -> Floats:
        log = np.logaddexp(y, -y) - _LOG_2 if self.whole_line else y
        return np.asarray((log + log_magnitude(self.unit)) / _LOG_2)

    def coordinate(self, points: Points) -> Number:
        """The y of points in this chart."""
        m = points.m
        scaled = points.minus(self.anchor) / m.number(self.unit)
        if not self.whole_line:
            return m.log(scaled)
        size = m.abs(scaled)
        y = m.log1p(size + size / (1 / size + m.sqrt(1 + 1 / m.square(size))))
        return m.where(m.log2_bound(size) < -m.bits, scaled, m.where(m.floats(scaled) < 0, -y, y))

    def grid(self, step: float, reach: float = FLOAT_REACH) -> Plain:
        """Values of y up to ±reach, about `step` widths apart at each feature and ever wider beyond."""
        if len(self.features) == 1:
            ((place, width),) = self.features
            y = place + width * _template(step, math.ceil(math.asinh((reach + abs(place)) / width) / step))
        else:
            y = self._walk(step, reach)
        far = reach + max(abs(place) for place, _ in self.features) * (reach > FLOAT_REACH)
        if self.top:
            return y[abs(y) <= far]
        clearance = step / 2 * min(math.hypot(*feature) for feature in self.features)
        return np.append(y[(y >= -far) & (y < -clearance)], 0.0)

    def _walk(self, step: float, reach: float) -> Floats:
        far, sides = reach + max(abs(place) for place, _ in self.features), []
        for direction, end in ((-1, math.inf), (1, self.top)):
            walked = [y := self.features[0][0]]
            while abs(y) < far and direction * y < end:
                y += direction * step * min(math.hypot(width, place - y) for place, width in self.features)
                if y == walked[-1]:
                    raise Unresolved("a hump lies too far out for a grid")
                walked.append(y)
            sides.append(walked)
        return np.array(sides[0][:0:-1] + sides[1])


@lru_cache(128)
def _template(step: float, count: int) -> Plain:
    return np.sinh(step * np.arange(-count, count + 1))


@attrs.frozen(eq=False, slots=False)
class Cell:
    """A span without a knot inside. A run that is not `smooth` can only be gone through point by point."""

    span: Span
    landmarks: Sequence[Landmark] = ()
    smooth: bool = True
    _parts: dict[Span, Cell] = attrs.field(factory=dict, init=False, repr=False)
    listings: dict[object, Any] = attrs.field(factory=dict, init=False, repr=False)
    """What has been found by going through its points."""

    def part(self, low: Exact, high: Exact) -> Cell | None:
        if (span := self.span.clipped(low, high)) is None:
            return None
        return self._parts.setdefault(span, Cell(span, self.landmarks, self.smooth))

    @cached_property
    def charts(self) -> list[Chart]:
        """Charts that cover the cell, from left to right."""
        span = self.span
        charts = self._cover(span.low, span.high)
        if all(width >= _FINEST_FEATURE for chart in charts for _, width in chart.features):
            return charts
        # A hump too narrow for its distance from the anchor becomes an anchor itself.
        centres = (self._anchor(mark) for mark in self.landmarks)
        cuts = [span.low, *ordered(c for c in centres if span.low < c < span.high), span.high]
        return [chart for low, high in pairwise(cuts) for chart in self._cover(low, high)]

    def _anchor(self, mark: Landmark) -> Exact:
        return self.span.floor(mark.rounded()) if self.span.step else mark.rounded()

    def _cover(self, low: Exact, high: Exact) -> list[Chart]:
        if is_infinite(low) and is_infinite(high):
            return [self._line()]
        if is_infinite(low) or is_infinite(high):
            return [self._ray(high, -1, None) if is_infinite(low) else self._ray(low, 1, None)]
        first = (high - low) * _SPLIT
        return [self._ray(low, 1, first), self._ray(high, -1, high - low - first)]

    def _line(self) -> Chart:
        marks = self.landmarks or [Landmark(0, 0.0)]
        narrowest = min(marks, key=lambda mark: mark.log_width)
        anchor, unit = self._anchor(narrowest), _power_of_two(narrowest.log_width)
        log_unit = log_magnitude(unit)
        features = [(0.0, 1.0)]
        for mark in marks:
            if mark is not narrowest:
                log_distance = mark.log_distance(anchor)
                if log_distance > mark.log_width:
                    place = math.copysign(
                        _asinh_of_exp(log_distance - log_unit), (mark.centre > anchor) - 0.5
                    )
                    features.append((place, math.exp(mark.log_width - log_distance)))
                else:
                    place = _asinh_of_exp(mark.log_width - log_unit)
                    features += [(-place, 1.0), (place, 1.0)]
        return Chart(self.span, anchor, unit, True, math.inf, _essential(features), self.span.step)

    def _ray(self, anchor: Exact, direction: int, length: Exact | None) -> Chart:
        found = []
        for mark in self.landmarks:
            log_distance = mark.log_distance(anchor)
            ahead = log_distance > mark.log_width and (mark.centre > anchor) == (direction > 0)
            width = math.exp(mark.log_width - log_distance) if ahead else 1.0
            found.append((max(log_distance, mark.log_width), width))
            if not ahead and log_distance > mark.log_width + 2:
                # A light tail that enters from behind falls off faster the farther it has come.
                found.append((2 * mark.log_width - log_distance, 1.0))
        if length is None:
            found = found or [(0.0, 1.0)]
            unit = _power_of_two(min(found, key=lambda feature: feature[1])[0])
        else:
            unit = length
        log_unit = log_magnitude(unit)
        features = [(place - log_unit, width) for place, width in found]
        if length is not None:
            # A hump past the far end matters here only through its flank.
            features = [(0.0, math.hypot(*f)) if f[0] > 0 else f for f in features]
            features = [(place, min(width, 1.0)) for place, width in features] + [(0.0, 1.0)]
        top = math.inf if length is None else 0.0
        return Chart(
            self.span, anchor, plain(direction * unit), False, top, _essential(features), self.span.step
        )


def _asinh_of_exp(log: float) -> float:
    return log + _LOG_2 if log > 20 else math.asinh(math.exp(log))


def _essential(features: Iterable[Feature]) -> tuple[Feature, ...]:
    """The features that are not already resolved by the grid around a narrower one."""
    kept: list[Feature] = []
    for place, width in sorted(features, key=lambda feature: feature[1]):
        if not any(math.hypot(own, place - near) <= 3 * width for near, own in kept):
            kept.append((place, max(width, _FINEST_FEATURE / 2)))
    return tuple(kept)
