import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class Triangular(sr.Family):
    """The triangular law from low to high, with its peak at mode."""

    name = "triangular"
    scipy = sr.scipy_names(triang="triangular(low={loc}, mode={loc} + {c}*{scale}, high={loc} + {scale})")
    examples = ("triangular(low=0, mode=0.3, high=1)", "triangular(low=-2, mode=1, high=1)")

    low: Number = sr.parameter(sr.REAL)
    mode: Number = sr.parameter(sr.REAL, at_least="low", at_most="high")
    high: Number = sr.parameter(sr.REAL, above="low")

    def support(self) -> sr.Support:
        return sr.interval(self.low, self.high, breaks=[self.mode])

    def _by_side(self, x: Number, rising: Number, falling: Number, m: Arithmetic) -> Number:
        """A triangle whose peak is at the top has no falling side, even at the peak itself."""
        return m.piecewise(x - self.mode, rising, m.piecewise(self.mode - self.high, falling, rising))

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        rising, falling = (x - self.low) / (self.mode - self.low), (self.high - x) / (self.high - self.mode)
        return m.log(self._by_side(x, rising, falling, m)) - m.log((self.high - self.low) / 2)

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        rise, fall, past = self.mode - self.low, self.high - self.mode, x - self.mode
        area = self._by_side(x, m.square(x - self.low) / rise, rise + past * (2 - past / fall), m)
        return area / (self.high - self.low)

    def sf(self, x: Number, m: Arithmetic) -> Number:
        rise, fall, short = self.mode - self.low, self.high - self.mode, self.mode - x
        area = self._by_side(x, fall + short * (2 - short / rise), m.square(self.high - x) / fall, m)
        return area / (self.high - self.low)

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        left, right, mean = x - self.low, self.high - x, self.mean(m)
        rising, falling = (
            left * ((mean - self.low) / 2 - left / 3),
            right * ((self.high - mean) / 2 - right / 3),
        )
        return self._by_side(x, rising, falling, m)

    def mean(self, m: Arithmetic) -> Number:
        return (self.low + self.mode + self.high) / 3

    def variance(self, m: Arithmetic) -> Number:
        rise, fall = self.mode - self.low, self.high - self.mode
        return (m.square(rise) + rise * fall + m.square(fall)) / 18

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        return self.mode, self.high - self.low
