"""What a look over its range shows of a density in floats: its bulk, edges, breaks, ends and noise."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from steinreg.adapters.float_ends import End
from steinreg.adapters.sampler import MOST_BREAKS, Sampler, shortest_between
from steinreg.arithmetic.floats import EPSILON
from steinreg.arithmetic.numeric import Floats
from steinreg.core.errors import ComputationError, InputError, shorten
from steinreg.core.expression import Exact, is_infinite
from steinreg.core.support import Span, Support, ordered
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
        median: Callable[[], float] | None,
        label: str,
    ) -> None:
        self._sampler, self._range, self._label = sampler, whole, shorten(label)
        self._x, self._values = np.empty(0), np.empty(0)
        centre, width = self._find_bulk(median)
        self.bulk = Landmark(centre, math.log(width))
        spans = list(self._spans())
        if not whole.step:
            near = self._weighty(2 * _NEGLIGIBLE)
            breaks = [*breaks, *(b for s in spans for b in sampler.breaks(*self._within(s, near)))]
        self.support = Support(
            tuple(spans), tuple(ordered(b for b in breaks if any(s.low < b < s.high for s in spans)))
        )
        self._knots, self._width = np.array([math.inf, *map(float, self.support.knots)]), width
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
        return np.asarray(np.minimum(to_knots, self._width + abs(x - self.bulk.centre) / 16))

    def _find_bulk(self, median: Callable[[], float] | None) -> tuple[float, float]:
        """Look about ever better guesses at the centre and the width, until the points resolve the mass."""
        low, high, step = float(self._range.low), float(self._range.high), self._range.step
        centre = (low + high) / 2 if high - low < math.inf else min(max(0.0, low), high)
        width = min((high - low) / 4, 1.0) or 1.0
        reach = (high - low) / 2 if high - low < math.inf else 1.0
        self._look(low + reach * _NEARNESSES, high - reach * _NEARNESSES, np.array([low, high]))
        for _ in range(_MOST_LOOKS):
            self._look(centre - width * _DISTANCES, centre + width * _DISTANCES)
            if not np.isfinite(self._values).any():
                if median is None:
                    raise InputError(
                        f"{self._label} is 0 wherever it was tried. Give its range with low= and high=."
                    )
                centre, median = float(median()), None
                continue
            first, centre, third = self._quantiles(np.array([0.25, 0.5, 0.75])).tolist()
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

    def _weighty(self, depth: float = _NEGLIGIBLE) -> Floats:
        masses = self._log_masses()
        return np.asarray(masses >= masses.max() - depth)

    def _quantiles(self, levels: Floats) -> Floats:
        logs = self._log_masses()
        masses = np.exp(logs - logs.max())
        return np.asarray(np.interp(levels, (masses.cumsum() - masses / 2) / masses.sum(), self._x))

    def _within(self, span: Span, among: Floats) -> tuple[Floats, Floats]:
        low, high = float(span.low), float(span.high)
        inside = (low <= self._x) & (self._x <= high) if span.step else (low < self._x) & (self._x < high)
        return self._x[inside & among], self._values[inside & among]

    def _spans(self) -> Iterator[Span]:
        """The range without the stretches at which the density drops to 0. Fading out makes no edge."""
        finite, weighty, step = np.isfinite(self._values), self._weighty(), self._range.step
        changes = np.flatnonzero((finite[:-1] != finite[1:]) & (weighty[:-1] | weighty[1:]))
        if len(changes) > MOST_BREAKS:
            raise ComputationError(f"{self._label} drops to 0 in too many places. Is its step right?")
        falls = finite[changes]
        inner, outer = self._sampler.last_finite(self._x[changes + ~falls], self._x[changes + falls])
        sudden = self._sampler(inner) > _LOG_UNDERFLOW
        low: Exact | None = self._range.low
        for fall, last, lost, beyond in zip(
            *(a[sudden].tolist() for a in (falls, inner, outer, changes + falls)), strict=True
        ):
            edge = round(last) if step else shortest_between(last, lost)
            if not self._values[beyond] == -math.inf:
                raise fault_at(self._label, "not a finite real number", self._x[beyond])
            if fall and low is not None:
                yield Span(low, edge, step)
            low = None if fall else edge
        if low is not None:
            yield Span(low, self._range.high, step)

    def _ends(self) -> Iterator[End]:
        usable = np.isfinite(self._values) & ~((self._values < _LOG_UNDERFLOW + 20) & self._underflows)
        for whole in self.support.spans:
            cuts = [b for b in self.support.breaks if whole.low < b < whole.high]
            for span in (Span(a, b, whole.step) for a, b in pairwise([whole.low, *cuts, whole.high])):
                x, _ = self._within(span, usable)
                for side, edge in ((-1, span.low), (1, span.high)):
                    if len(x) > 8 and (is_infinite(edge) or not span.step or edge not in (x[0], x[-1])):
                        inner = (
                            min(max(self.bulk.centre, x[4]), x[-5])
                            if span.step or not cuts
                            else x[len(x) // 2]
                        )
                        yield End.fit(self.sample, span, side, float(inner), float(x[-1 if side > 0 else 0]))
