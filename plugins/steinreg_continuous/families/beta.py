import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class Beta(sr.Family):
    """The beta law on (0, 1)."""

    name = "beta"
    scipy = sr.scipy_names(
        beta="beta(a={a}, b={b})",
        arcsine="beta(a=1/2, b=1/2)",
        powerlaw="beta(a={a}, b=1)",
        rdist="affine(beta(a={c}/2, b={c}/2), shift=-1, scale=2)",
    )
    examples = ("beta(a=2, b=3)", "beta(a=0.5, b=0.7)")

    a: Number = sr.parameter(sr.POSITIVE)
    b: Number = sr.parameter(sr.POSITIVE)

    def support(self) -> sr.Support:
        return sr.interval(0, 1)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return m.xlogy(self.a - 1, x) + m.xlog1py(self.b - 1, -x) - m.log_beta(self.a, self.b)

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return m.beta_lower(self.a, self.b, x, 1 - x)

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.beta_lower(self.b, self.a, 1 - x, x)

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return x * (1 - x) / (self.a + self.b)

    def mean(self, m: Arithmetic) -> Number:
        return self.a / (self.a + self.b)

    def variance(self, m: Arithmetic) -> Number:
        total = self.a + self.b
        return self.a / total * self.b / total / (total + 1)

    bulk = sr.mean_and_deviation
