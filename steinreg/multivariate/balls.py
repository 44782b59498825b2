"""The mass of a ball, and the smallest ball that holds a given mass, from draws in any dimension.

The norm is Euclidean, which for draws of matrices is Frobenius'.
"""

from __future__ import annotations

import math
from fractions import Fraction

import attrs
import numpy as np

from steinreg.arithmetic.numeric import Floats, Plain
from steinreg.core.arguments import checked
from steinreg.core.errors import InputError
from steinreg.core.estimate import Estimate
from steinreg.core.parameters import NON_NEGATIVE, Range
from steinreg.multivariate.draws import checked_float, finite_array, lengths, mean_of, read_draws

_BATCHES = 8
_STEPS = 40
_MOST_DISTANCES = 2 * 10**8
_BLOCK = 2**21


@attrs.frozen(eq=False)
class BallOfDraws:
    """An estimate. `center_error` is the Monte Carlo error of the centre, as a distance."""

    center: Floats
    radius: Estimate
    center_error: float


def ball_mass_of_draws(draws: object, center: object, radius: object) -> Estimate:
    """The share of the draws that are nearer than `radius` to `center`. The first axis runs over the draws."""
    sample, point = read_draws(draws), finite_array(center, "center")
    if point.shape != sample.shape[1:] and not point.size == sample[0].size == 1:
        raise InputError(f"Each draw has the shape {sample.shape[1:]}, but center has {point.shape}.")
    reach = checked_float(radius, NON_NEGATIVE, "radius")
    return _share(lengths(sample.reshape(len(sample), -1) - point.ravel()) < reach)


def smallest_ball_of_draws(draws: object, mass: object = Fraction(1, 2)) -> BallOfDraws:
    """A closed ball that holds this share of the draws, and is no larger than any such ball centred on a draw."""
    sample, share = read_draws(draws), checked(mass, Range(0, 1), "mass")
    rows = sample.reshape(len(sample), -1)
    count = math.ceil(share * len(rows))
    center = _center(rows, count, _MOST_DISTANCES)
    distances = lengths(rows - center)
    radius = np.partition(distances, count - 1)[count - 1]
    doubt = _share(distances <= radius).standard_error
    low, high = np.quantile(distances, np.clip([float(share) - doubt, float(share) + doubt], 0, 1))
    batches = np.array_split(rows, min(_BATCHES, len(rows) // 4))
    centers = np.array([_center(batch, math.ceil(share * len(batch)), 0) for batch in batches])
    # Such a centre converges only as the cube root of the number of draws.
    spread = (
        lengths((centers - centers.mean(0)).ravel()) / math.sqrt(len(batches) - 1) / len(batches) ** (1 / 3)
    )
    return BallOfDraws(
        center.reshape(sample.shape[1:])[()], Estimate.of(radius, (high - low) / 2), float(spread)
    )


def _share(inside: Plain) -> Estimate:
    """Even where no draw falls on one side, the share is in doubt by about one draw."""
    found = mean_of(inside.astype(float))
    return Estimate.of(float(found), max(found.standard_error, 1 / len(inside)))


def _center(rows: Floats, count: int, budget: int) -> Floats:
    if rows.shape[1] == 1:
        line = np.sort(rows, axis=0)
        start = np.argmin(line[count - 1 :] - line[: len(line) - count + 1])
        return line[start] / 2 + line[start + count - 1] / 2  # type: ignore[no-any-return]
    median = np.median(rows, axis=0)
    unit = float(np.median(lengths(rows - median))) or 1.0
    x = np.clip((rows - median) / unit, -1e70, 1e70)
    radius, center = _descend(x, np.zeros(x.shape[1]), count)
    if (better := _best_draw(x, count, radius, budget)) is not None:
        _, center = _descend(x, x[better], count)
    return median + center * unit


def _descend(x: Floats, center: Floats, count: int) -> tuple[float, Floats]:
    """Move the ball towards the side of its surface that has more draws; give the smallest ball that was met."""
    best: tuple[float, Floats] = math.inf, center
    squares = np.square(x).sum(1)
    for step in range(_STEPS):
        distances = squares - 2 * x @ center + center @ center
        half_width = math.ceil(min(count, len(x) - count + 1) / (1 + step / 4))
        low, high = max(count - 1 - half_width, 0), min(count - 1 + half_width, len(x) - 1)
        order = np.argpartition(distances, [low, count - 1, high])
        radius = math.sqrt(max(distances[order[count - 1]], 0))
        best = min(best, (radius, center), key=lambda ball: ball[0])
        outwards = x[order[low : high + 1]] - center
        center = center + radius * (outwards / np.maximum(lengths(outwards), 1e-300)[:, None]).mean(0)
    return best


def _best_draw(x: Floats, count: int, radius: float, budget: int) -> int | None:
    """The draw with the smallest ball, if that is below `radius`. Lower bounds rule most out unvisited."""
    squares, best = np.square(x).sum(1), None
    least = _least_radii(x, squares, count) if budget else np.full(len(x), math.inf)
    while budget > 0 and len(open_draws := np.flatnonzero(least < radius)):
        tried = open_draws[:: math.ceil(len(open_draws) / max(min(_BLOCK // len(x), 64), 1))]
        distances = np.sqrt(np.maximum(squares[tried, None] + squares - 2 * x[tried] @ x.T, 0))
        radii = np.partition(distances, count - 1, axis=1)[:, count - 1]
        if radii.min() < radius:
            radius, best = radii.min(), int(tried[radii.argmin()])
        # Moving a centre by t changes its radius by t at the most.
        least = np.maximum(least, (radii[:, None] - distances).max(0))
        least[tried], budget = math.inf, budget - distances.size
    return best


def _least_radii(x: Floats, squares: Floats, count: int) -> Floats:
    """By Cantelli's inequality for the squared distances from each draw, which is sharp in many dimensions."""
    features = np.column_stack([squares, x])
    weights = np.column_stack([np.ones(len(x)), -2 * x])
    mean = squares + weights @ features.mean(0)
    variance = np.maximum((weights @ np.cov(features, rowvar=False) * weights).sum(1), 0)
    return np.sqrt(np.maximum(mean - np.sqrt(variance * (len(x) - count) / count), 0))  # type: ignore[no-any-return]
