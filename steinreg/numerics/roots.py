"""Every sign change of a smooth function along a chart: scout on a grid, then polish each root."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

import attrs
import numpy as np

from steinreg.arithmetic.numeric import Floats, Numeric, Plain
from steinreg.core.errors import ComputationError, Unresolved
from steinreg.core.family import Number
from steinreg.numerics.accuracy import ladder_up_to
from steinreg.numerics.chart import FAR_FOR_FLOATS, FLOAT_REACH, Chart
from steinreg.numerics.panels import Place
from steinreg.numerics.points import Integrand, Points

GRID_STEP = 1 / 12
_SUBDIVISION = 8
_BULK_WIDTHS = 2
_MOST_GRIDS = 2000
_FARTHEST = 2.0**200


def _too_far_out() -> ComputationError:
    return ComputationError("Some of the mass lies too far out in a tail, or too close to an edge.")


@attrs.frozen
class Switch:
    """A function whose sign matters, and what rides on it.

    Mistaking the sign over a stretch dx costs about min(|signed|, 1) × 2^log2_weight × dx; or, if what rides on
    it is not `stationary` at a root, the whole 2^log2_weight × dx.
    """

    signed: Integrand
    log2_weight: Callable[[Points], Plain]
    stationary: bool = True
    log_weight: Integrand | None = None
    """The weight's logarithm with all its digits, for points so far out that dx cancels those of a float."""

    def log2_weight_along(self, chart: Chart, y: Floats, points: Points) -> Plain:
        """The weight for each unit of y."""
        m, weight = points.m, self.log2_weight(points) + chart.log2_jacobian(y)
        if np.any(far := abs(y) > FAR_FOR_FLOATS):
            if self.log_weight is None:
                raise _too_far_out()
            weight[far] = m.floats(
                self.log_weight(points)[far] + m.log(m.abs(points.offset[far]))
            ) / math.log(2)
        return weight


@attrs.frozen
class Bracket:
    """A sign change between two values of y, with a first guess at the root and the slope there."""

    low: Place
    high: Place
    rising: bool
    guess: Place
    log2_slope: float
    log2_weight: float


@attrs.define
class Scouting:
    """The brackets found, with log₂ of all that is at stake and of what may have been missed."""

    switch: Switch
    chart: Chart
    m: Numeric
    depth: int
    scale: float = -math.inf
    doubt: float = -math.inf
    beyond_reach: float = -math.inf
    brackets: list[Bracket] = attrs.field(factory=list)
    grids: int = 0

    def scan(self, base: Place, y: Floats, *, inner: bool = False) -> None:
        """Look along base + y. The first and last cells of an inner grid only lend their slopes."""
        m, self.grids = self.m, self.grids + 1
        points = self.chart.points(m.array(y) + m.number(base) if base else m.array(y), m)
        values = points.full(self.switch.signed(points))
        sign, size = m.sign_or_overflow(values), m.log2(values)
        weight = self.switch.log2_weight_along(self.chart, y + float(base), points)
        known = np.flatnonzero(sign)
        gaps = np.diff(y)
        stake = weight + np.log2(np.append(gaps, gaps[-1]))
        if self.switch.stationary:
            stake += np.fmin(size if len(known) == len(y) else m.log2_bound(values), 0)
        if not inner:
            self.scale = max(self.scale, np.fmax.reduce(stake[known], initial=-math.inf))
        self._note_doubts(known, stake, inner)
        if len(lost := y[np.isnan(stake)] + float(base)) and any(
            (abs(lost - place) < _BULK_WIDTHS * width).any() for place, width in self.chart.features
        ):
            # Nothing excuses a formula that has failed in the bulk.
            self.doubt = math.inf
        if len(known) < 2:
            return
        # Scaled, since the values of near-equal laws can lie below the range of floats.
        scale = 0 if m.vectorised else -int(min(np.median(size[known]), 0))
        v = np.clip(m.floats(values, scale)[known], -1e100, 1e100)
        self._examine(base, y[known], v, weight[known] - scale, known, scale, inner)

    def _note_doubts(self, known: Plain, stake: Floats, inner: bool) -> None:
        """One unknown sign between known ones is harmless. A run of them may hide anything within its noise."""
        if not len(known):
            finite = np.flatnonzero(~np.isnan(stake))
            self._doubt(stake[finite[0] : finite[-1] + 1] if len(finite) else stake)
            known = finite
        elif len(known) <= known[-1] - known[0]:
            for i in np.flatnonzero(np.diff(known) > 2):
                self._doubt(stake[known[i] + 1 : known[i + 1]])
        if inner or not len(known):
            return
        for outwards, is_open in ((stake[known[0] :: -1], True), (stake[known[-1] :], bool(self.chart.top))):
            # Far out the formulas may overflow, and then the last stake before that stands for the rest.
            usable = outwards[~np.isnan(outwards)] if len(outwards) > 1 else outwards
            self._doubt(usable[1:])
            if is_open or len(usable) < len(outwards):
                self.beyond_reach = max(self.beyond_reach, usable[-1] + 4 if len(usable) else -math.inf)

    def _doubt(self, stakes: Floats) -> None:
        if len(stakes):
            largest = stakes.max()
            self.doubt = max(self.doubt, largest + 2 if largest == largest else math.inf)

    def _examine(
        self, base: Place, y: Floats, v: Floats, weight: Floats, known: Plain, scale: int, inner: bool
    ) -> None:
        widths, changes = np.diff(y), (v[:-1] > 0) != (v[1:] > 0)
        suspect, bend = suspect_cells(widths, v)
        if inner:
            counted = (y[:-1] >= 0) & (known[1:] <= _SUBDIVISION + 1)
            suspect, changes = suspect & counted, changes & counted
        for i in np.flatnonzero(suspect).tolist():
            swing = min(max(abs(v[i]), abs(v[i + 1])) + bend[i], 2.0 ** min(scale, 1000))
            stake = max(weight[i], weight[i + 1]) + math.log2(widths[i])
            stake += math.log2(swing or 5e-324) if self.switch.stationary else scale
            lost_in_noise = known[i + 1] - known[i] > 3 or (self.m.vectorised and widths[i] < 1e-11)
            if not stake > self.scale - self.depth - 4 or lost_in_noise or self.grids > _MOST_GRIDS:
                self.doubt = max(self.doubt, stake)
            else:
                changes[i] = False
                offsets = np.arange(-1, _SUBDIVISION + 2) * (widths[i] / _SUBDIVISION)
                self.scan(Fraction(base) + Fraction(y[i]), offsets, inner=True)
        for i in np.flatnonzero(changes).tolist():
            near = slice(max(i - 1, 0), i + 3)
            guess, slope = _interpolate_root(y[near].tolist(), v[near].tolist(), min(i, 1))
            low, high, guess = (base + Fraction(t) if base else float(t) for t in (y[i], y[i + 1], guess))
            log2_slope = math.log2(abs(slope)) - scale
            log2_weight = max(weight[i], weight[i + 1]) + scale
            self.brackets.append(Bracket(low, high, bool(v[i] < 0), guess, log2_slope, log2_weight))


def suspect_cells(widths: Plain, v: Floats) -> tuple[Plain, Floats]:
    """Which cells of a grid may hide more roots than their ends show, and how much each may bend."""
    slopes = (v[..., 1:] - v[..., :-1]) / widths
    padded = np.concatenate([slopes[..., :1], slopes, slopes[..., -1:]], -1)
    before, after = padded[..., :-2], padded[..., 2:]
    bend = np.maximum(abs(slopes - before), abs(after - slopes)) * widths
    monotone = (before * slopes > 0) & (slopes * after > 0) & (slopes * slopes > 0.4 * before * after)
    clear = (v[..., :-1] * v[..., 1:] > 0) & (2 * np.minimum(abs(v[..., :-1]), abs(v[..., 1:])) > bend)
    return ~(monotone | clear), bend


def _interpolate_root(y: list[float], v: list[float], i: int) -> tuple[float, float]:
    """The root in the i-th gap and the slope there, from the polynomial through the points."""
    slope = (v[i + 1] - v[i]) / (y[i + 1] - y[i])
    linear = y[i] - v[i] / slope
    differences = list(v)
    for level in range(1, len(y)):
        for j in range(len(y) - 1, level - 1, -1):
            differences[j] = (differences[j] - differences[j - 1]) / (y[j] - y[j - level])
    root = linear
    for _ in range(2):
        value = derivative = 0.0
        for node, difference in zip(reversed(y), reversed(differences), strict=True):
            value, derivative = value * (root - node) + difference, derivative * (root - node) + value
        if not 0.3 < derivative / slope < 3:
            return linear, slope
        root -= value / derivative
    return (root, derivative) if y[i] < root < y[i + 1] else (linear, slope)


def scout(switch: Switch, chart: Chart, m: Numeric, depth: int, scale: float = -math.inf) -> Scouting:
    """Brackets for every sign change that matters to `depth` bits: from floats if they leave no doubt."""
    for quicker in ladder_up_to(m)[:-1]:
        with suppress(Unresolved):
            found = _scout_within(switch, chart, quicker, depth, scale, FLOAT_REACH)
            if found.doubt < found.scale - depth:
                return found
    if m.vectorised:
        return _scout_within(switch, chart, m, depth, scale, FLOAT_REACH)
    reach, farthest = FLOAT_REACH + 1, 2.0 ** min(m.bits - 40, math.log2(_FARTHEST))
    while True:
        found = _scout_within(switch, chart, m, depth, scale, reach)
        negligible = found.beyond_reach <= found.scale - depth or found.beyond_reach < found.doubt
        if negligible or _FARTHEST > reach >= farthest:
            return found
        if reach == _FARTHEST:
            raise _too_far_out()
        reach = min(reach**1.9, farthest)


def _scout_within(
    switch: Switch, chart: Chart, m: Numeric, depth: int, scale: float, reach: float
) -> Scouting:
    found = Scouting(switch, chart, m, depth, scale)
    y = chart.grid(GRID_STEP, reach)
    found.scan(0.0, y if m.vectorised else _where_weighty(switch, chart, y, m))
    found.doubt = max(found.doubt, found.beyond_reach, found.scale - depth - 6)
    found.brackets.sort(key=lambda bracket: bracket.low)
    return found


def _where_weighty(switch: Switch, chart: Chart, y: Floats, m: Numeric) -> Floats:
    """The grid without its far ends, where the weight is beyond what the working precision could show."""
    stride = 6
    coarse = y[::stride]
    weight = switch.log2_weight_along(chart, coarse, chart.points(m.array(coarse), m))
    weighty = np.flatnonzero(weight >= np.fmax.reduce(weight[abs(coarse) < FLOAT_REACH]) - m.bits - 20)
    if not len(weighty):
        return y
    return y[max(weighty[0] - 1, 0) * stride : (weighty[-1] + 1) * stride + 2]


def brackets_between(signed: Integrand, chart: Chart, m: Numeric, low: float, high: float) -> list[Bracket]:
    """The sign changes that a grid shows between two values of y, with no promise that they are all."""
    y = chart.grid(GRID_STEP, min(max(-low, high), 1e6) + FLOAT_REACH)
    y = y[max(np.searchsorted(y, low) - 1, 0) : np.searchsorted(y, high) + 1]
    flat = Switch(signed, lambda points: -chart.log2_jacobian(0 * y[:1]) + np.zeros(points.shape))
    for arithmetic in ladder_up_to(m):
        found = Scouting(flat, chart, arithmetic, depth=24)
        try:
            found.scan(0.0, y)
        except Unresolved:
            continue
        if found.doubt < found.scale - 16:
            break
    return found.brackets


def polish(signed: Integrand, chart: Chart, bracket: Bracket, m: Numeric, bits: int) -> tuple[Place, float]:
    """The root, to `bits` bits of the bracket's width or to the noise, and log₂ of its error in y.

    Secant steps, with a bisection whenever one leaves the bracket or fails to shrink. A short step counts as
    arrival only while the slope holds steady: a chord to a far, huge value makes every step short.
    """
    place: Callable[[Place], Place] = float if m.bits <= sys.float_info.mant_dig else Fraction
    low, high, y = place(bracket.low), place(bracket.high), place(bracket.guess)
    log2_width = _log2(high - low)
    log2_slope, log2_last_step, drift = bracket.log2_slope, log2_width - 2, 0.0
    previous: tuple[Place, Number] | None = None
    earlier = previous
    for _ in range(3 * bits + 100):
        value = m.number(signed(chart.points(m.sharp(m.number(y)), m)))
        sign, size, noise = m.sign_or_overflow(value), float(m.log2(value)), float(m.log2_error(value))
        if not sign:
            reach = noise + 1 - log2_slope + drift if noise < math.inf else math.inf
            return y, min(reach, _log2(high - low))
        ahead = (sign < 0) == bracket.rising
        low, high = (y, high) if ahead else (low, y)
        if _log2(high - low) < log2_width - bits or not low < (low + high) / 2 < high:
            return y, _log2(high - low)
        if previous is not None and m.good_bits(change := value - previous[1]) > 4:
            chord = float(m.log2(change)) - _log2(y - previous[0])
            # Two chords that share one huge value agree whatever the function does, so all three must.
            across = chord if earlier is None else float(m.log2(value - earlier[1])) - _log2(y - earlier[0])
            log2_slope, drift = chord, max(abs(chord - log2_slope), abs(chord - across))
            step = (previous[0] - y) * place(float(m.floats(value / change)))
        else:
            # A step that left a value well clear of its noise unchanged has shown the slope to be wrong.
            drift = 0.0 if previous is None else max(size - noise - 6, 0)
            step = _power(size - log2_slope, place) * (1 if ahead else -1)
        log2_step, steady = _log2(step), drift < 1 and (previous is not None or size < noise + 6)
        if not (low < y + step < high and log2_step < log2_last_step - 0.5 + (previous is None)):
            if log2_step <= log2_width - bits and steady:
                return y, max(log2_step + 1, noise - log2_slope)
            step, log2_last_step = (low + high) / 2 - y, log2_width
            log2_step = _log2(step)
        # A secant step leaves an error of about the product of the last two.
        log2_error = log2_step + max(log2_last_step - log2_width + 1, -40)
        if log2_error < log2_width - bits and steady:
            return y + step, max(log2_error, noise - log2_slope)
        earlier, previous, y, log2_last_step = previous, (y, value), y + step, log2_step
    raise ComputationError("A root could not be located.")


def _log2(x: Place) -> float:
    if isinstance(x, float):
        return math.log2(abs(x)) if x else -math.inf
    return math.log2(abs(x.numerator)) - math.log2(x.denominator) if x else -math.inf


def _power(log2: float, place: Callable[[Place], Place]) -> Place:
    whole = math.floor(min(max(log2, -1e6), 1000))
    return place(2 ** min(log2 - whole, 1)) * place(2.0) ** whole
