import attrs

import steinreg as sr
from steinreg import Number
from steinreg_discrete.families.binomial import BinomialShaped


@attrs.frozen
class Bernoulli(BinomialShaped):
    """1 with probability p, and otherwise 0."""

    name = "bernoulli"
    scipy = sr.scipy_names(bernoulli="bernoulli(p={p})")
    examples = ("bernoulli(p=0.3)",)

    p: Number = sr.parameter(sr.PROBABILITY)

    n = 1
