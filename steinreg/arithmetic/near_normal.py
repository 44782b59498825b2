"""The tails of gamma and beta laws with large shapes, near their modes, where continued fractions crawl.

At u widths from the mode both densities obey f′/f = −u/(1 + αu + βu²), with α and β small. So f is the normal
density times a power series, whose terms integrate to incomplete normal moments.
"""

from __future__ import annotations

from mpmath.libmp import from_rational, to_fixed, to_float

from steinreg.arithmetic import ball
from steinreg.arithmetic.ball import Ball, sharp

_SPARE_BITS = 32


def upper_tail(z: Ball, alpha: Ball, beta: Ball, bits: int) -> Ball | None:
    """The mass beyond u = z ≥ 0, to `bits` bits; None where the series would not converge quickly."""
    # u is measured in units of 2^scale, which keeps the moments below 1 and fit for fixed point.
    scale = (4 * bits - 1).bit_length() + 1 >> 1
    if max(alpha.mag, beta.mag / 2) + scale > -2 or z.mag > scale - 1:
        return None
    working = bits + _SPARE_BITS + 2 ** max(max(alpha.mag + 3 * scale, beta.mag + 4 * scale) - 1, 0)
    start = sharp(z.raw, working)
    density = ball.exp(start * start / -2) / ball.sqrt(2 * ball.pi(working))
    a, b = to_fixed(alpha.raw, working + scale), to_fixed(beta.raw, working + 2 * scale)
    at, one = to_fixed(z.raw, working - scale), 1 << working

    # The last four coefficients; the moments beyond z, over the normal density there; and the whole moments.
    c3, c2, c1, c0 = 0, 0, 0, one
    earlier, moment, power = 0, to_fixed((ball.normal_cdf(-start) / density).raw, working), one >> scale
    part, whole, even, quiet = moment, one, one, 0
    for k in range(1, int((2**scale - to_float(z.raw)) ** 2)):
        rise = ((a * c2 + b * c3) << 2 * scale) - (k - 1) * a * c0 - (k - 2) * b * c1
        c3, c2, c1, c0 = c2, c1, c0, (rise >> working) // k
        earlier, moment, power = moment, power + ((k - 1) * earlier >> 2 * scale), power * at >> working
        part += (term := c0 * moment >> working)
        if k % 2 == 0:
            even = (k - 1) * even >> 2 * scale
            whole += c0 * even >> working
        quiet = quiet + 1 if abs(term) < 1 << (working - bits - _SPARE_BITS // 2) else 0
        if quiet == 8:
            tail = density * sharp(from_rational(part, whole, working, "n"), working)
            return Ball(tail.raw, tail.mag + max(-bits - 4, z.error + scale), working)
    return None
