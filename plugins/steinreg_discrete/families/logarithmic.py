import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class Logarithmic(sr.Family):
    """Fisher's log-series law on 1, 2, …, with mass proportional to p^x/x."""

    name = "logarithmic"
    aliases = ("logser", "log_series")
    scipy = sr.scipy_names(logser="logarithmic(p={p})")
    examples = ("logarithmic(p=0.6)", "logarithmic(p=0.95)")

    p: Number = sr.parameter(sr.Range(0, 1))

    def support(self) -> sr.Support:
        return sr.integers(1)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return x * m.log(self.p) - m.log(x) - m.log(-m.log1p(-self.p))

    def score(self, x: Number, m: Arithmetic) -> Number:
        return ((self.p - 1) * x - 1) / (x + 1)

    def mean(self, m: Arithmetic) -> Number:
        return self.p / ((self.p - 1) * m.log1p(-self.p))

    def variance(self, m: Arithmetic) -> Number:
        return self.mean(m) * (1 / (1 - self.p) - self.mean(m))

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        return 1, 1
