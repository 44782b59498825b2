"""What a look over its range shows of a density in floats: its bulk, edges, breaks, ends and noise."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from steinreg.adapters.float_ends import End
from steinreg.adapters.sampler import MOST_BREAKS, Sampler, shortest_between
from steinreg.arithmetic.floats import EPSILON
from steinreg.arithmetic.numeric import Floats, Plain
from steinreg.core.errors import ComputationError, InputError, shorten
from steinreg.core.expression import Exact
from steinreg.core.support import Span, Support, ordered
from steinreg.laws.cells import spans_of
from steinreg.laws.positivity import fault_at
from steinreg.numerics.chart import Landmark

_FAR = np.exp(np.concatenate([np.arange(5.25, 40, 0.5), np.arange(40, 690, 12)]))
_DISTANCES = np.concatenate([np.sinh((np.arange(368) + 0.37) / 64), _FAR])
_NEARNESSES = np.concatenate([1 / _FAR, np.exp(np.arange(-5, 0, 0.25))])
_SIDES = np.array([1, -1]).reshape(2, 1, 1)
_CENTRAL_DIFFERENCES = np.array([2100, -600, 150, -25, 2]) / 2520, np.array([672, -168, 32, -3, 0]) / 840
"""Of orders 10 and 8."""
_MOST_LOOKS = 12
_NOISE_STRIDE = 6
_RETREAT = 5
_MOST_LISTED = 100_000
_FARTHEST_BULK = 1e60
_FAR_WIDTHS = 1e6
_NEGLIGIBLE = 36
"""A stretch whose mass is this far below the largest, in its logarithm, is lost in the rounding."""
_LOG_UNDERFLOW = -690
_LOG_OF_ZERO, _ERROR_OF_LOG_OF_ZERO = -1500.0, 800.0
"""A 0 among positive values may be anything below the range of floats."""


class Scan:
    def __init__(
        self,
        sampler: Sampler,
        whole: Span,
        breaks: Sequence[Exact],
        spikes: Sequence[Landmark],
        median: Callable[[], float] | None,
        label: str,
    ) -> None:
        self._sampler, self._range, self._label = sampler, whole, shorten(label)
        self._x: Floats = np.empty(0)
        self._values: Floats = np.empty(0)
        self._humps = [(float(spike.centre), math.exp(spike.log_width)) for spike in spikes]
        for hump in self._humps:
            self._look_about(*hump)
        centre, width = self._find_bulk(median)
        self._humps.append((centre, width))
        self._centre = centre
        edges = self._edges()
        spans = list(self._spans(edges))
        if not whole.step:
            near = self._weighty(2 * _NEGLIGIBLE)
            breaks = [
                *breaks,
                *edges.values(),
                *(b for s in spans for b in sampler.breaks(*self._within(s, near))),
            ]
        self.support = Support(
            tuple(spans), tuple(ordered(b for b in breaks if any(s.low < b < s.high for s in spans)))
        )
        self._knots = np.array([math.inf, *map(float, self.support.knots)])
        if not whole.step:
            for knot in set(self._knots[1:]) - {float(whole.low), float(whole.high)}:
                self._look(knot - width * _NEARNESSES, knot + width * _NEARNESSES)
            self._noise_places, self._noise = self._noise_profile()
        self.ends = list(self._ends())

    def sample(self, x: Floats, error_of_x: Floats) -> tuple[Floats, Floats]:
        """The log-density, and a bound on its error. SciPy and users alike may round x once on the way."""
        if self._range.step:
            values = self._sampler(np.rint(x))
            # Masses tend to come from a few log-gammas of about this size, which cancel.
            errors = 2 * EPSILON * (abs(values) + (abs(x) + 4) * np.log(abs(x) + 4))
        else:
            nudge = np.maximum(self._room(x) * 2.0**-12, np.spacing(abs(x)))
            values, nudged = self._sampler(np.stack([x, x + nudge]))
            slope = np.nan_to_num(abs(nudged - values) / nudge, posinf=0)
            errors = slope * np.maximum(error_of_x, EPSILON * abs(x)) + 2 * EPSILON * (abs(values) + 1)
            errors = np.maximum(errors, 2 * self._noise[np.searchsorted(self._noise_places, x)])
        lost = (values == -math.inf) | (values < _LOG_UNDERFLOW) & self._underflows
        errors = np.where(lost, _ERROR_OF_LOG_OF_ZERO, errors)
        return np.where(lost, _LOG_OF_ZERO, np.where(values == math.inf, math.nan, values)), errors

    def sample_slope(self, x: Floats, error_of_x: Floats) -> tuple[Floats, Floats]:
        """The derivative of the log-density by central differences, and a bound on its error."""
        spacing = np.exp2(np.floor(np.log2(self._room(x))) - 5)
        ahead, behind = self._sampler(x[:, None] + spacing[:, None] * _SIDES * np.arange(1, 6))
        slope, rougher = ((ahead - behind) @ weights / spacing for weights in _CENTRAL_DIFFERENCES)
        return slope, 2 * abs(slope - rougher) + 2 * self.sample(x, error_of_x)[1] / spacing

    def landmarks(self) -> list[Landmark]:
        """The bulk of each stretch between knots, and every hump that those do not already resolve."""
        found, least = list(self._humps), float(self._range.step)
        for span in spans_of([self.support]):
            x, values = self._within(span, self._weighty(2 * _NEGLIGIBLE))
            if len(x) < 3:
                continue
            first, middle, third = _quartiles(x, values + np.log(np.gradient(x)))
            found.append((middle, max((third - first) / 2, least, 4 * math.ulp(middle))))
            peaks = np.flatnonzero((values[1:-1] > values[:-2]) & (values[1:-1] >= values[2:])) + 1
            for i in peaks[np.argsort(-values[peaks])][:MOST_BREAKS]:
                lower = values < values[i] - 0.5
                width = abs(x[lower] - x[i]).min(initial=math.inf)
                is_hump = lower[:i].any() and lower[i:].any()
                if is_hump and all(math.hypot(own, centre - x[i]) > 3 * width for centre, own in found):
                    found.append((x[i], width))
        return [Landmark(float(centre), math.log(width)) for centre, width in sorted(set(found))]

    def _noise_profile(self) -> tuple[Floats, Floats]:
        """Some places, and for each gap around them the most noise that was seen nearby."""
        chosen = np.flatnonzero(self._weighty(2 * _NEGLIGIBLE))
        chosen = np.union1d(chosen[::_NOISE_STRIDE], chosen[-1])
        steps = np.pad(abs(np.diff(self._values)), 1, mode="edge")
        places = self._x[chosen]
        noise = self._sampler.noise(places, self._room(places), np.fmin(steps[chosen], steps[chosen + 1]))
        return places, sliding_window_view(np.pad(noise, 2, mode="edge"), 4).max(1)

    def _room(self, x: Floats) -> Floats:
        """How far the function can be taken to be smooth around each point."""
        to_knots = abs(x[:, None] - self._knots).min(1)
        return np.asarray(
            np.min([to_knots, *(width + abs(x - centre) / 16 for centre, width in self._humps)], 0)
        )

    def _find_bulk(self, median: Callable[[], float] | None) -> tuple[float, float]:
        """Look about ever better guesses at the centre and the width, until the points resolve the mass."""
        low, high, step = float(self._range.low), float(self._range.high), self._range.step
        centre = (low + high) / 2 if high - low < math.inf else min(max(0.0, low), high)
        width = min((high - low) / 4, 1.0) or 1.0
        reach = (high - low) / 2 if high - low < math.inf else 1.0
        self._look(low + reach * _NEARNESSES, high - reach * _NEARNESSES, np.array([low, high]))
        for _ in range(_MOST_LOOKS):
            self._look_about(centre, width)
            if not np.isfinite(self._values).any():
                if median is None:
                    raise InputError(
                        f"{self._label} is 0 wherever it was tried. Give its range with low= and high=."
                    )
                centre, median = float(median()), None
                continue
            first, centre, third = _quartiles(self._x, self._log_masses())
            width = max((third - first) / 2, float(step), 4 * math.ulp(centre))
            if np.count_nonzero((first <= self._x) & (self._x <= third)) >= (min(width, 24) if step else 24):
                break
        # A formula that has given out far in a tail may return anything further on.
        lost = ~np.isfinite(self._values) & (abs(self._x - centre) > _FAR_WIDTHS * width)
        past = np.logical_or.accumulate(lost & (self._x > centre))
        past |= np.logical_or.accumulate((lost & (self._x < centre))[::-1])[::-1]
        self._values[past & np.isfinite(self._values)] = math.nan
        self._underflows = not (np.isfinite(self._values) & (self._values < 2 * _LOG_UNDERFLOW)).any()
        if step and np.ptp(weighty := self._x[self._weighty()]) < _MOST_LISTED:
            self._look(np.arange(weighty[0] - 2, weighty[-1] + 3))
        return centre, width

    def _look_about(self, centre: float, width: float) -> None:
        self._look(centre - width * _DISTANCES, centre + width * _DISTANCES)

    def _look(self, *places: Floats) -> None:
        x, low, high = np.concatenate(places), float(self._range.low), float(self._range.high)
        if self._range.step:
            x = np.rint(x[(low <= x) & (x <= high) & (abs(x) < 2**53)]) + 0.0
        else:
            x = x[(low < x) & (x < high)]
        x = np.setdiff1d(x, self._x)
        order = np.argsort(merged := np.concatenate([self._x, x]))
        self._x, self._values = merged[order], np.concatenate([self._values, self._sampler(x)])[order]

    def _log_masses(self) -> Floats:
        """About the log of the mass that each point stands for."""
        widths = np.gradient(self._x) if len(self._x) > 1 else np.ones(1)
        usable = np.isfinite(self._values) & (abs(self._x) < _FARTHEST_BULK)
        return np.where(usable, self._values + np.log(widths), -math.inf)

    def _weighty(self, depth: float = _NEGLIGIBLE) -> Plain:
        masses = self._log_masses()
        return masses >= masses.max() - depth

    def _within(self, span: Span, among: Plain) -> tuple[Floats, Floats]:
        low, high = float(span.low), float(span.high)
        inside = (low <= self._x) & (self._x <= high) if span.step else (low < self._x) & (self._x < high)
        return self._x[inside & among], self._values[inside & among]

    def _edges(self) -> dict[int, Exact]:
        """Where the density drops to 0, by the index of the point before. Fading out makes no edge."""
        finite, weighty = np.isfinite(self._values), self._weighty()
        changes = np.flatnonzero((finite[:-1] != finite[1:]) & (weighty[:-1] | weighty[1:]))
        if len(changes) > MOST_BREAKS:
            raise ComputationError(f"{self._label} drops to 0 in too many places. Is its step right?")
        last, lost = changes + ~finite[changes], changes + finite[changes]
        inner, outer = self._sampler.last_finite(self._x[last], self._x[lost])
        sudden = self._sampler(inner) > _LOG_UNDERFLOW
        if (undefined := sudden & (self._values[lost] != -math.inf)).any():
            raise fault_at(self._label, "not a finite real number", self._x[lost[undefined][0]])
        return {
            int(change): round(a) if self._range.step else shortest_between(a, b)
            for change, a, b in zip(
                changes[sudden], inner[sudden].tolist(), outer[sudden].tolist(), strict=True
            )
        }

    def _spans(self, edges: dict[int, Exact]) -> Iterator[Span]:
        """The range without the stretches of zeros that have an edge, or the end of the range, on both sides."""
        low, step = self._range.low, self._range.step
        zeros = np.flatnonzero(np.diff(~np.isfinite(self._values), prepend=False, append=False)) - 1
        for before, last in zeros.reshape(-1, 2).tolist():
            if before in edges and last == len(self._x) - 1:
                yield Span(low, edges[before], step)
                return
            if last in edges and (before in edges or before < 0):
                if before >= 0:
                    yield Span(low, edges[before], step)
                low = edges[last]
        yield Span(low, self._range.high, step)

    def _ends(self) -> Iterator[End]:
        usable = np.isfinite(self._values) & ~((self._values < _LOG_UNDERFLOW + 20) & self._underflows)
        for span in spans_of([self.support]):
            x, tried = self._within(span, usable)[0], self._within(span, True)[0]
            if len(x) < 2 * _RETREAT + 3:
                continue
            inner = self._centre if x[_RETREAT] < self._centre < x[-1 - _RETREAT] else x[len(x) // 2]
            for side, edge, index in ((-1, span.low, 0), (1, span.high, -1)):
                if not span.step or edge != x[index]:
                    # Values that fade out have often lost their digits just before.
                    fades = not span.step and x[index] != tried[index]
                    yield End.fit(
                        self.sample, span, side, float(inner), float(x[index - side * _RETREAT * fades])
                    )


def _quartiles(x: Floats, log_masses: Floats) -> list[float]:
    masses = np.exp(log_masses - log_masses.max())
    return list(map(float, np.interp([0.25, 0.5, 0.75], (masses.cumsum() - masses / 2) / masses.sum(), x)))
