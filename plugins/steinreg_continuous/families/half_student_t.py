import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class HalfStudentT(sr.Family):
    """The law of |X|, for X Student's t about 0."""

    name = "half_student_t"
    aliases = ("half_student", "half_t")
    examples = ("half_student_t(df=5)", "half_student_t(df=3, scale=2.5)")

    df: Number = sr.parameter(sr.POSITIVE)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    def support(self) -> sr.Support:
        return sr.interval(0)

    def _odds(self, x: Number, m: Arithmetic) -> Number:
        return m.square(x / self.scale) / self.df

    def _log_peak(self, m: Arithmetic) -> Number:
        return -m.log_beta(self.df / 2, m.number(1) / 2) - m.log(self.scale * m.sqrt(self.df) / 2)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return (self.df + 1) / -2 * m.log1p(self._odds(x, m)) + self._log_peak(m)

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        odds = self._odds(x, m)
        return m.beta_lower(m.number(1) / 2, self.df / 2, odds / (1 + odds), 1 / (1 + odds))

    def sf(self, x: Number, m: Arithmetic) -> Number:
        odds = self._odds(x, m)
        return m.beta_lower(self.df / 2, m.number(1) / 2, 1 / (1 + odds), odds / (1 + odds))

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        log_biased_tail = (self.df - 1) / -2 * m.log1p(self._odds(x, m))
        from_below = self.cdf(x, m) + m.expm1(log_biased_tail)
        from_above = m.exp(log_biased_tail) - self.sf(x, m)
        gap = m.piecewise(x - self.scale, from_below, from_above)
        return self.mean(m) * gap * m.exp(-self.log_density(x, m))

    def mean(self, m: Arithmetic) -> Number:
        return m.square(self.scale) * self.df / (self.df - 1) * m.exp(self._log_peak(m))

    def variance(self, m: Arithmetic) -> Number:
        return m.square(self.scale) * self.df / (self.df - 2) - m.square(self.mean(m))

    def tail_index(self) -> Number:
        return self.df

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        return 0, self.scale
