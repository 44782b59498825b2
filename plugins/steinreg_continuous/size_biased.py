"""The Stein kernel of a positive variable, from its size-biased law."""

import steinreg as sr
from steinreg import Arithmetic, Number


class SizeBiased(sr.Family):
    """E[mean − X; X ≤ x] is the mean times the gap between the CDFs of X and of its size-biased law."""

    __slots__ = ()

    cdf: Number
    sf: Number
    mean: Number

    def biased_tails(self, x: Number, m: Arithmetic) -> tuple[Number, Number]:
        """The CDF and the upper tail of the law with density x·p(x)/mean."""
        raise NotImplementedError

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        mean, (below, above) = self.mean(m), self.biased_tails(x, m)
        gap = m.piecewise(x - mean, self.cdf(x, m) - below, above - self.sf(x, m))
        return mean * gap * m.exp(-self.log_density(x, m))
