import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class F(sr.Family):
    """Fisher's F, with dfn degrees of freedom in the numerator and dfd in the denominator."""

    name = "f"
    examples = ("f(dfn=5, dfd=20)", "f(dfn=1, dfd=7)")

    dfn: Number = sr.parameter(sr.POSITIVE)
    dfd: Number = sr.parameter(sr.POSITIVE)

    def support(self) -> sr.Support:
        return sr.interval(0)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        a, b, ratio = self.dfn / 2, self.dfd / 2, self.dfn / self.dfd
        return m.xlogy(a - 1, ratio * x) - (a + b) * m.log1p(ratio * x) + (m.log(ratio) - m.log_beta(a, b))

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        odds = self.dfn / self.dfd * x
        return m.beta_lower(self.dfn / 2, self.dfd / 2, odds / (1 + odds), 1 / (1 + odds))

    def sf(self, x: Number, m: Arithmetic) -> Number:
        odds = self.dfn / self.dfd * x
        return m.beta_lower(self.dfd / 2, self.dfn / 2, 1 / (1 + odds), odds / (1 + odds))

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return 2 * x * (x + self.dfd / self.dfn) / (self.dfd - 2)

    def mean(self, m: Arithmetic) -> Number:
        return self.dfd / (self.dfd - 2)

    def variance(self, m: Arithmetic) -> Number:
        return 2 * m.square(self.mean(m)) * (self.dfn + self.dfd - 2) / (self.dfn * (self.dfd - 4))

    def tail_index(self) -> Number:
        return self.dfd / 2

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        return 1, m.sqrt(2 / self.dfn + 2 / self.dfd)
