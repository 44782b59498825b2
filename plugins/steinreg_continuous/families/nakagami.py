import attrs

import steinreg as sr
from steinreg import Arithmetic, Number
from steinreg_continuous.families.chi import RootOfGamma


@attrs.frozen
class Nakagami(RootOfGamma):
    """The Nakagami law: X² is gamma with this shape and with mean spread."""

    name = "nakagami"
    scipy = sr.scipy_names(nakagami="nakagami(shape={nu}, spread={scale}**2)")
    examples = ("nakagami(shape=2, spread=1)", "nakagami(shape=0.6, spread=4)")

    shape: Number = sr.parameter(sr.POSITIVE)
    spread: Number = sr.parameter(sr.POSITIVE, default=1)

    order = property(lambda self: self.shape)

    def squared_unit(self, m: Arithmetic) -> Number:
        return self.spread / self.shape
