"""The distance between two normal laws whose parameters are computed, and so may be equal without showing it."""

from __future__ import annotations

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.family import Number


def between_normals(metric: str, shift: Number, first: Number, second: Number, m: Numeric) -> Number:
    """tv, kolmogorov or wasserstein, for means `shift` apart and the deviations `first` and `second`."""
    shift, stretch = abs(shift), abs(second - first)
    alike = m.good_bits(stretch) < 8
    if metric == "wasserstein":
        return m.widen(shift, m.log2_bound(stretch)) if alike else _folded_mean(shift, stretch, m)
    if alike:
        return m.widen(_central_mass(shift / first / 2, m), m.log2_bound(stretch / first) + 1)
    near, far = (abs(gap) for gap in _gaps_at_crossings(shift / first, second / first, m))
    return near + far if metric == "tv" else m.maximum(near, far)


def _central_mass(z: Number, m: Numeric) -> Number:
    """Pr(|Z| < z), which is below 0.8·z."""
    return m.better(1 - 2 * m.normal_cdf(-z), m.widen(m.number(0), m.log2_bound(z)))


def _folded_mean(mean: Number, deviation: Number, m: Numeric) -> Number:
    """E|mean + deviation·Z|. It moves no faster than either argument, whatever the formula's errors suggest."""
    a, b = m.sharp(mean), m.sharp(deviation)
    value = b * m.sqrt(2 / m.pi) * m.exp(m.square(a / b) / -2) + a * _central_mass(a / b, m)
    return m.widen(m.widen(value, m.log2_error(mean)), m.log2_error(deviation))


def _gaps_at_crossings(mean: Number, deviation: Number, m: Numeric) -> list[Number]:
    """F − G where the densities of N(0, 1) and N(mean, deviation²) cross, for a mean ≥ 0."""
    curvature, log = (deviation - 1) * (deviation + 1), m.log(deviation)
    # The roots of curvature·z² + 2·mean·z − constant, each in the form that does not cancel.
    constant = m.square(mean) + 2 * m.square(deviation) * log
    pivot = mean + deviation * m.sqrt(m.square(mean) + 2 * curvature * log)

    def standardised(z: Number) -> Number:
        return (z - mean) / deviation

    gaps = []
    for root in (constant / pivot, -pivot / curvature):
        # F − G is stationary at the root, so the root's error counts only through the slope around it.
        slope = m.exp(m.square(root) / -2) - m.exp(m.square(standardised(root)) / -2) / deviation
        z = m.sharp(root)
        side = -1 if m.floats(z) > 0 else 1
        gap = m.normal_cdf(side * z) - m.normal_cdf(side * standardised(z))
        gaps.append(m.widen(gap, m.log2_error(root) + m.log2_bound(slope)))
    return gaps
