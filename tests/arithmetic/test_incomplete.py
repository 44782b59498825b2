"""Tails with large shapes, against the sums of Poisson and binomial terms that they equal."""

import pytest

import steinreg as sr
from helpers import assert_digits, mp


def sum_outwards(log_first, ratio):
    total, term, k = 0, mp.exp(log_first), 0
    while term > total * mp.mpf(10) ** -70:
        total, term, k = total + term, term * ratio(k), k + 1
    return total


@pytest.mark.parametrize(("mean", "digits"), [(3_000, 13), (25_000, 13), (100_000, 60)])
@pytest.mark.parametrize("widths", [0, 0.5, 4, 13, 17])
def test_both_tails(mean, widths, digits):
    low, high = (mean + side * round(widths * mean**0.5) for side in (-1, 1))
    n, p = 7 * mean, mp.mpf(1) / 7

    def log_poisson(x):
        return x * mp.log(mean) - mean - mp.loggamma(x + 1)

    def log_binomial(x):
        return mp.log(mp.binomial(n, x)) + x * mp.log(p) + (n - x) * mp.log(1 - p)

    poisson, binomial = sr.distribution("poisson", mean), sr.distribution("binomial", n, "1/7")
    for got, log_first, ratio in (
        (poisson.cdf(low, digits), log_poisson(low), lambda k: mp.mpf(low - k) / mean),
        (poisson.sf(high - 1, digits), log_poisson(high), lambda k: mean / mp.mpf(high + k + 1)),
        (binomial.cdf(low, digits), log_binomial(low), lambda k: mp.mpf(6 * (low - k)) / (n - low + k + 1)),
        (
            binomial.sf(high - 1, digits),
            log_binomial(high),
            lambda k: mp.mpf(n - high - k) / (6 * (high + k + 1)),
        ),
    ):
        assert_digits(got, sum_outwards(log_first, ratio), digits)
