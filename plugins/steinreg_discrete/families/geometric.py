import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class Geometric(sr.Family):
    """The number of trials up to and including the first success: 1, 2, …"""

    name = "geometric"
    lookalikes = sr.lookalikes(
        geom="SciPy's geom(p) is geometric(p), which counts trials; R's is negative_binomial(1, p), which counts failures."
    )
    scipy = sr.scipy_names(geom="geometric(p={p})")
    examples = ("geometric(p=0.3)", "geometric(p=0.9)")

    p: Number = sr.parameter(sr.Range(0, 1, closed_high=True))

    def support(self) -> sr.Support:
        return sr.integers(1, 1) if self.p == 1 else sr.integers(1)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return m.xlog1py(x - 1, -self.p) + m.log(self.p)

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return -m.expm1(x * m.log1p(-self.p))

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.exp(x * m.log1p(-self.p))

    def score(self, x: Number, m: Arithmetic) -> Number:
        return -self.p

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return (x - 1) / self.p

    def mean(self, m: Arithmetic) -> Number:
        return 1 / self.p

    def variance(self, m: Arithmetic) -> Number:
        return (1 - self.p) / m.square(self.p)

    bulk = sr.mean_and_deviation
