"""What the two families of extreme value theory have in common."""

import math

from steinreg import Arithmetic, Number
from steinreg_continuous.location_scale import LocationScale


class ExtremeValue(LocationScale):
    """A law in which 1 + shape·z is a power of the variable that it has at shape 0."""

    __slots__ = ()

    shape: Number

    def by_shape(self, general: Number, at_zero: Number, m: Arithmetic) -> Number:
        """A formula that divides by the shape, with its limit where that is 0."""
        return m.piecewise(-m.abs(self.shape), general, at_zero)

    def reduced(self, z: Number, m: Arithmetic) -> Number:
        """The same quantile at shape 0."""
        return self.by_shape(m.log1p(self.shape * z) / self.shape, z, m)

    def edge(self) -> Number:
        """Where 1 + shape·z vanishes."""
        return self.loc - self.scale / self.shape

    def tail_index(self) -> Number:
        return 1 / self.shape if self.shape > 0 else math.inf
