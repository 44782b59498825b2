"""Weighted draws from a standard normal law times a smooth factor, by sequential Monte Carlo.

The factor is brought in by powers. Islands of particles never mix, so their spread gives the Monte Carlo error.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import attrs
import numpy as np

from steinreg.arithmetic.numeric import Floats, Plain
from steinreg.core.errors import ComputationError

ISLANDS = 32
_MOST_STAGES = 100
_KEPT_SHARE = 0.6
"""Each stage goes as far as keeps this share of the effective sample size."""
_MOST_MOVES = 30

LogFactor = Callable[[Floats], Floats]


@attrs.frozen(eq=False)
class Particles:
    """`points` has the axes island, particle and coordinate. The weights sum to 1 over the first two."""

    points: Floats
    weights: Floats

    def mean(self, values: Floats) -> tuple[Floats, Floats]:
        """The mean of a vector for each particle, and each island's share of its error."""
        mean = np.einsum("ij,ijk->k", self.weights, values)
        shares = np.einsum("ij,ijk->ik", self.weights, values - mean)
        return mean, shares * math.sqrt(ISLANDS / (ISLANDS - 1))


def tempered(log_factor: LogFactor, dimension: int, count: int, random: np.random.Generator) -> Particles:
    z: Floats = random.standard_normal((ISLANDS, -(-count // ISLANDS), dimension))
    logs, power, log_masses = log_factor(z), 0.0, np.zeros((ISLANDS, 1))
    for _ in range(_MOST_STAGES):
        rise = _largest_rise(logs, 1 - power)
        log_weights = log_masses + rise * logs
        weights = np.exp(log_weights - log_weights.max())
        if _effective_share(masses := weights.sum(1)) < 1 / 3 or not masses.all():
            break
        if rise == 1 - power:
            return Particles(z, weights / weights.sum())
        power, log_masses = power + rise, np.log(masses)[:, None]
        chosen = np.arange(ISLANDS)[:, None], _resample(weights / masses[:, None], random)
        z, logs = _move(z[chosen], logs[chosen], log_factor, power, random)
    raise ComputationError(
        "The prior takes the posterior too far from the baseline's to follow. Raise draws=, or bring draws from a"
        " sampler to prior_impact_of_draws."
    )


def _effective_share(weights: Floats) -> float:
    return float(weights.mean() ** 2 / np.square(weights).mean())


def _largest_rise(logs: Floats, most: float) -> float:
    rise, below_top = most, logs - logs.max()
    while rise > 1e-300 and _effective_share(np.exp(rise * below_top)) < _KEPT_SHARE:
        rise *= 0.8
    return rise


def _resample(weights: Floats, random: np.random.Generator) -> Plain:
    count = weights.shape[1]
    chosen = [np.searchsorted(row.cumsum(), (np.arange(count) + random.random()) / count) for row in weights]
    return np.minimum(chosen, count - 1)


def _move(
    z: Floats, logs: Floats, log_factor: LogFactor, power: float, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """Metropolis steps that would leave the particles' own normal fit as it is, until the start is forgotten."""
    flat = z.reshape(-1, z.shape[-1])
    centre = flat.mean(0)
    root = np.linalg.qr((flat - centre) / math.sqrt(len(flat)), mode="r")
    white = (z - centre) @ np.linalg.pinv(root)

    def excess(z: Floats, white: Floats, logs: Floats) -> Floats:
        return power * logs + (np.square(white).sum(-1) - np.square(z).sum(-1)) / 2  # type: ignore[no-any-return]

    start, angle = white, math.pi / 2
    for _ in range(_MOST_MOVES):
        new_white = math.cos(angle) * white + math.sin(angle) * random.standard_normal(z.shape)
        new_z = centre + new_white @ root
        new_logs = log_factor(new_z)
        gain = excess(new_z, new_white, new_logs) - excess(z, white, logs)
        taken = gain > -random.standard_exponential(logs.shape)
        z, white = np.where(taken[..., None], new_z, z), np.where(taken[..., None], new_white, white)
        logs = np.where(taken, new_logs, logs)
        angle = min(angle * math.exp(taken.mean() - 0.4), math.pi / 2)
        if (start * white).mean((0, 1)).max() < 0.15:
            break
    return z, logs
