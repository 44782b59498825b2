"""The five metrics between densities, on a grid. Each result carries its error, which may be infinite."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from steinreg.arithmetic.floats import EPSILON, Float
from steinreg.arithmetic.numeric import Floats, Plain, every, some
from steinreg.arithmetic.rough import ROUGH
from steinreg.core.errors import Unresolved
from steinreg.core.expression import free_names
from steinreg.core.family import Number
from steinreg.distances.batch.grid import Grid, grid_for, side_by_side
from steinreg.distances.batch.rows import Rows
from steinreg.distances.batch.turns import Turns, find_turns
from steinreg.distances.integrands import deviance, squared_root_gap
from steinreg.numerics.accuracy import FLOATS

_UNDERFLOWED = -800
_MASS_TOLERANCE = 1e-7


def on_grid(p: Rows, q: Rows, metric: str, points_per_unit: int) -> Float:
    grid = grid_for(p, q, points_per_unit)
    if not some(grid.fits):
        return Float(np.float64(math.nan), np.float64(math.inf))
    return _only(grid.fits, _METRICS[metric](p, q, grid))


def _only(rows: Plain, result: Float) -> Float:
    """The result, with nothing known of it in the other rows."""
    return (
        result if every(rows) else Float(result.value, result.size + np.where(np.squeeze(rows), 0, math.inf))
    )


def _total_variation(p: Rows, q: Rows, grid: Grid) -> Float:
    gaps, doubt = _gaps_at_turns(p, q, grid)
    return _variation(gaps, FLOATS.number(0), 2 * doubt) / 2


def _kolmogorov(p: Rows, q: Rows, grid: Grid) -> Float:
    gaps, doubt = _gaps_at_turns(p, q, grid)
    return Float(abs(gaps.value).max(-1, initial=0), gaps.size.max(-1, initial=0) + doubt / EPSILON)


def _gaps_at_turns(p: Rows, q: Rows, grid: Grid) -> tuple[Float, Plain]:
    def relative_gap(x: Floats, _: Plain) -> Plain:
        return np.tanh((p.formula("density", x, ROUGH) - q.formula("density", x, ROUGH)) / 2)

    first, second = _densities(p, q, grid)
    turns = find_turns(grid, first, second, relative_gap)
    roots = _points(turns.x)
    doubt = turns.doubt(*(FLOATS.exp(rows.formula("density", roots, FLOATS)) for rows in (p, q)))
    x = _with_edges(p, q, turns)
    return _tail(p, x, False) - _tail(q, x, False), doubt + _in_doubt(
        p, q, grid, (first, second), first + second
    )


def _densities(p: Rows, q: Rows, grid: Grid) -> tuple[Floats, Floats]:
    first, second = (np.exp(rows.formula("density", grid.x, ROUGH) + 0 * grid.dx) for rows in (p, q))
    return first, second


def _in_doubt(p: Rows, q: Rows, grid: Grid, densities: tuple[Floats, Floats], integrand: Plain) -> Plain:
    """How much of an integral rounding x could move; infinite if the grid does not find all the mass."""
    found = True
    for rows, density in zip((p, q), densities, strict=True):
        mass = np.fmax(density * grid.dx, 0).sum(-1, keepdims=True)
        for edge, upper in _inner_edges(p, q):
            mass = mass + np.where(
                edge == (rows.high if upper else rows.low), 0, rows.tail(edge, upper, ROUGH)
            )
        found = found & (abs(mass[..., 0] - 1) < _MASS_TOLERANCE)
    return np.where(found, 4 * EPSILON * np.fmax.reduce(integrand * abs(grid.x), -1), math.inf)


def _wasserstein(p: Rows, q: Rows, grid: Grid) -> Float:
    """The lower tails left of the middle of the grid, and the upper ones right of it, where 1 − F would cancel."""
    if not some(have_means := p.has_mean() & q.has_mean()):
        raise Unresolved("without means there is no antiderivative")
    middle = grid.x.shape[-1] // 2
    halves = [(grid.x[..., :middle], False), (grid.x[..., middle:], True)]
    (p_left, p_right), (q_left, q_right) = ([rows.tail(*half, ROUGH) for half in halves] for rows in (p, q))

    def relative_gap(x: Floats, columns: Plain) -> Plain:
        upper = columns >= middle
        first, second = (_either_tail(rows, x, upper) for rows in (p, q))
        return (first - second) / (first + second) * np.where(upper, -1, 1)

    turns = find_turns(grid, side_by_side([p_left, q_right]), side_by_side([q_left, p_right]), relative_gap)
    x = _with_edges(p, q, turns)
    lower = [_tail(rows, x, False) for rows in (p, q)]
    at_roots = lower if x.value is turns.x else [_tail(rows, _points(turns.x), False) for rows in (p, q)]
    means = [FLOATS.number(rows.parameters(FLOATS).mean(FLOATS)) for rows in (p, q)]
    first, second = (
        _clamped(rows, x, _balance(rows, x), 0, 0) + (x - mean) * cdf
        for rows, mean, cdf in zip((p, q), means, lower, strict=True)
    )
    final = means[1] - means[0]
    values = FLOATS.where(x.value < math.inf, first - second, final)
    doubt = 2 * turns.doubt(*at_roots) + _in_doubt(p, q, grid, _densities(p, q, grid), 0)
    return _only(have_means, _variation(values, final, doubt))


def _either_tail(rows: Rows, x: Floats, upper: Plain) -> Plain:
    if (count := np.count_nonzero(upper)) in (0, upper.size):
        return rows.tail(x, bool(count), ROUGH)
    return np.where(upper, rows.tail(x, True, ROUGH), rows.tail(x, False, ROUGH))


def _balance(rows: Rows, x: Float) -> Number:
    return FLOATS.exp(rows.formula("density", x, FLOATS)) * rows.formula("kernel", x, FLOATS)


def _points(x: Floats) -> Float:
    return Float(x, abs(x))


def _inner_edges(p: Rows, q: Rows) -> list[tuple[Plain, bool]]:
    """The ends of the common stretch at which one law goes on, each with whether it is the upper end."""
    ends = ((p.low, q.low, np.maximum, False), (p.high, q.high, np.minimum, True))
    return [(inner(a, b), upper) for a, b, inner, upper in ends if some(a != b)]


def _with_edges(p: Rows, q: Rows, turns: Turns) -> Float:
    """The crossings and the inner edges, in order, with padding moved to +∞."""
    x = turns.x if every(turns.real) else np.where(turns.real, turns.x, math.inf)
    edges = [edge for edge, _ in _inner_edges(p, q)]
    return _points(np.sort(side_by_side([x, *edges])) if edges else x)


def _tail(rows: Rows, x: Float, upper: bool) -> Number:
    return _clamped(rows, x, rows.tail(x, upper, FLOATS), int(upper), int(not upper))


def _clamped(rows: Rows, x: Float, inside: Number, below: int, above: int) -> Number:
    outside = (x.value <= rows.low) | (x.value >= rows.high)
    if not some(outside):
        return inside
    constant = np.where(x.value <= rows.low, below, above)
    return Float(np.where(outside, constant, inside.value), np.where(outside, 0, inside.size))


def _variation(values: Float, final: Float, doubt: Plain) -> Float:
    """The total rise and fall from 0, through the values, to `final`."""
    path = side_by_side([0.0, values.value, final.value])
    total = abs(path[..., 1:] - path[..., :-1]).sum(-1)
    return Float(total, 2 * values.size.sum(-1) + final.size.squeeze() + total + doubt / EPSILON)


def _hellinger(p: Rows, q: Rows, grid: Grid) -> Number:
    squared = _integral(squared_root_gap, p, q, grid) + _unshared_mass(p, q, (p, q))
    return FLOATS.sqrt(squared / 2)


def _kl(p: Rows, q: Rows, grid: Grid) -> Float:
    # An edge of q inside p's support, by however little, makes the divergence infinite.
    covered: Plain = True
    for own, other, outwards in ((p.span.low, q.span.low, -1), (p.span.high, q.span.high, 1)):
        if free_names(own) or own != other:
            room = outwards * (q.rough(other) - p.rough(own))
            covered = covered & (room >= 1e-9 * abs(p.rough(own))) & (room > 0)
    return _only(covered, _integral(deviance, p, q, grid) + _unshared_mass(p, q, (q,)))


def _integral(integrand: Callable[..., Number], p: Rows, q: Rows, grid: Grid) -> Float:
    """The sum over the grid. The sum over every other point must agree with it."""
    x = _points(grid.x)
    log_p, log_q = (FLOATS.number(rows.formula("density", x, FLOATS)) for rows in (p, q))
    values = integrand(log_p, log_q, FLOATS)
    terms, sizes = values.value * grid.dx, values.size * grid.dx
    if not every(np.isfinite(size := sizes.sum(-1))):
        # Overflow is harmless where both laws have died away, unless it is q's alone, which may hide a rise.
        dead = (np.maximum(log_p.value, log_q.value) < _UNDERFLOWED) & (log_q.value >= 1e300 * log_p.value)
        terms, size = np.where(dead, 0, terms), np.where(dead, 0, sizes).sum(-1)
    cells = terms.reshape(*terms.shape[:-1], -1, grid.cell_size)
    odd = cells[..., 1::2].sum(-1)
    whole = cells.sum(-1)
    doubt = abs(whole - 2 * odd).sum(-1) + grid.at_ends(abs(terms))
    doubt = doubt + _in_doubt(p, q, grid, (np.exp(log_p.value), np.exp(log_q.value)), values.value)
    return Float(whole.sum(-1), size + doubt / EPSILON)


def _unshared_mass(p: Rows, q: Rows, counted: tuple[Rows, ...]) -> Number:
    tails = [_tail(rows, _points(edge), upper) for edge, upper in _inner_edges(p, q) for rows in counted]
    return sum(Float(tail.value.squeeze(), tail.size.squeeze()) for tail in tails)


_METRICS: dict[str, Callable[[Rows, Rows, Grid], Float]] = {
    "tv": _total_variation,
    "kolmogorov": _kolmogorov,
    "wasserstein": _wasserstein,
    "hellinger": _hellinger,
    "kl": _kl,
}
