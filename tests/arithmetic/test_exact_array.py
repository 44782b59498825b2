from fractions import Fraction

import numpy as np

from steinreg.arithmetic.exact_array import DecimalArray


def test_floats_mean_the_decimals_that_they_print_as():
    rng = np.random.default_rng(0)
    powers = np.concatenate([2.0 ** np.arange(-60, 70), 10.0 ** np.arange(-30, 30)])
    for floats in (
        rng.normal(size=4000),
        rng.normal(size=2000).round(3),
        rng.integers(1, 2**63 - 2**53, 1000).view(float),
        np.concatenate([powers, np.nextafter(powers, 0), np.nextafter(powers, np.inf)]),
        np.array([0, -0.0, 5e-324, 1.7976931348623157e308, 1e23, 9007199254740993.0, 0.1 + 0.2]),
    ):
        assert DecimalArray(floats).tolist() == [Fraction(repr(x)) for x in floats.tolist()]
