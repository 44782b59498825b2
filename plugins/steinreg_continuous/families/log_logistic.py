import attrs

import steinreg as sr
from steinreg import Number
from steinreg_continuous.families.burr import BurrShaped


@attrs.frozen
class LogLogistic(BurrShaped):
    """Fisk's law, with upper tail 1/(1 + (x/scale)^shape)."""

    name = "log_logistic"
    aliases = ("loglogistic",)
    scipy = sr.scipy_names(fisk="log_logistic(shape={c}, scale={scale})")
    examples = ("log_logistic(shape=5, scale=1)", "log_logistic(shape=2.5, scale=3)")

    shape: Number = sr.parameter(sr.POSITIVE)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    c = property(lambda self: self.shape)
    k = 1
