import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class Zipf(sr.Family):
    """The zeta law on 1, 2, …, with mass proportional to x^−a."""

    name = "zipf"
    scipy = sr.scipy_names(zipf="zipf(a={a})", zipfian="truncate(zipf(a={a}), high={n})")
    examples = ("zipf(a=4.5)", "zipf(a=2.5)")

    a: Number = sr.parameter(sr.Range(1))

    def support(self) -> sr.Support:
        return sr.integers(1)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return -self.a * m.log(x) - m.log(m.zeta(self.a, 1))

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return 1 - self.sf(x, m)

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.zeta(self.a, x + 1) / m.zeta(self.a, 1)

    def score(self, x: Number, m: Arithmetic) -> Number:
        return m.expm1(-self.a * m.log1p(1 / x))

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return (m.zeta(self.a - 1, x) - self.mean(m) * m.zeta(self.a, x)) * m.power(x, self.a)

    def mean(self, m: Arithmetic) -> Number:
        return m.zeta(self.a - 1, 1) / m.zeta(self.a, 1)

    def variance(self, m: Arithmetic) -> Number:
        return m.zeta(self.a - 2, 1) / m.zeta(self.a, 1) - m.square(self.mean(m))

    def tail_index(self) -> Number:
        return self.a - 1

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        return 1, 1
