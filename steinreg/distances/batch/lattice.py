"""The five metrics between laws on the whole numbers, as sums over one window of them for each pair."""

from __future__ import annotations

import math

import numpy as np

from steinreg.arithmetic.doubled import DOUBLED
from steinreg.arithmetic.floats import EPSILON
from steinreg.arithmetic.numeric import Numeric, Plain, some
from steinreg.core.family import Number
from steinreg.distances.batch.rows import Rows
from steinreg.distances.integrands import deviance, squared_root_gap
from steinreg.numerics.accuracy import FLOATS

LONGEST_WINDOW = 1 << 13


def _window(p: Rows, q: Rows, m: Numeric) -> tuple[Plain, Plain]:
    """The first and last point of what is likely to hold all the mass that shows, if the tails are light."""
    widths = 1.4 * math.sqrt(m.bits)
    starts = (np.maximum(rows.low, np.floor(rows.centre - widths * rows.width) - 8) for rows in (p, q))
    ends = (np.minimum(rows.high, rows.centre + widths * rows.width + 16) for rows in (p, q))
    return np.minimum(*starts), np.maximum(*ends)


def window_length(p: Rows, q: Rows, m: Numeric) -> Plain:
    start, end = _window(p, q, m)
    return np.where(abs(end) < 2**52, end - start + 1, math.inf).squeeze()[()]


def in_window(p: Rows, q: Rows, metric: str, length: int, m: Numeric) -> Number:
    start, _ = _window(p, q, m)
    x = (start.flat[0] if np.ptp(start) == 0 else start) + np.arange(float(length))
    log_p, log_q = (_log_mass(rows, x, m) for rows in (p, q))
    masses = m.exp(log_p), m.exp(log_q)
    left_out = _beyond(p, masses[0], x, m) + _beyond(q, masses[1], x, m)
    if metric == "kl":
        # Only a finite sum shows for certain that no far term rises again.
        covered = (q.low <= p.low) & (p.high <= q.high) & (x[..., :1] <= p.low) & (p.high <= x[..., -1:])
        total = m.sum(m.where((x < p.low) | (x > p.high), masses[1], deviance(log_p, log_q, m)))
        return m.widen(total, np.log2(np.where(covered[..., 0], left_out, math.inf)))
    if metric == "hellinger":
        return m.sqrt(m.widen(m.sum(squared_root_gap(log_p, log_q, m)), np.log2(left_out)) / 2)
    difference = masses[0] - masses[1]
    if metric == "tv":
        return m.widen(m.sum(m.abs(difference)) / 2, np.log2(left_out))
    gaps = m.abs(m.cumsum(difference))
    if metric == "wasserstein":
        return m.widen(m.sum(gaps), np.log2(left_out))
    peak = m.floats(gaps).argmax(-1)[..., None]
    largest = m.rearrange(lambda values: np.take_along_axis(values, peak, -1)[..., 0], gaps)
    # The peak is picked by its leading float, which may miss it by that float's rounding.
    slip = np.maximum(m.log2_error(gaps).max(-1), m.log2(largest) - 52)
    return m.widen(largest, np.logaddexp2(np.log2(left_out), slip))


def turns_in_window(p: Rows, q: Rows) -> tuple[list[int], float] | None:
    """For one pair, the last point of each run of one sign of p − q, and the share of tv that others could hold."""
    if (length := window_length(p, q, DOUBLED)) > LONGEST_WINDOW:
        return None
    m, x = FLOATS, _window(p, q, DOUBLED)[0] + np.arange(length)
    masses = [m.exp(_log_mass(rows, x, m)) for rows in (p, q)]
    difference = masses[0] - masses[1]
    known = np.flatnonzero(signs := m.sign(difference))
    unsure = 4 * EPSILON * difference.size[signs == 0].sum()
    share = (unsure + _beyond(p, masses[0], x, m) + _beyond(q, masses[1], x, m)) / abs(difference.value).sum()
    changes = signs[known[:-1]] != signs[known[1:]]
    return [int(place) for place in x[known[:-1][changes]]], float(share)


def _log_mass(rows: Rows, x: Plain, m: Numeric) -> Number:
    outside = (x < rows.low) | (x > rows.high)
    log = rows.formula("density", m.number(x), m)
    return m.where(outside, -1e4, log) if some(outside) or m.shape(log)[-1:] != x.shape[-1:] else log


def _beyond(rows: Rows, masses: Number, x: Plain, m: Numeric) -> Plain:
    """A bound on the mass outside the window, each point weighed by its distance; infinite if it is not small."""
    values, length = m.floats(masses), x.shape[-1]
    cut = values[..., :1] * (x[..., :1] > rows.low) + values[..., -1:] * (x[..., -1:] < rows.high)
    return np.where(m.sign(m.sum(masses) - 1) == 0, cut[..., 0] * length**2, math.inf)
