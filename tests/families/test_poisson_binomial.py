from fractions import Fraction

import numpy as np
from scipy import stats

import steinreg as sr
from helpers import assert_digits, mp


def test_far_masses_against_the_exact_recursion():
    chances = [Fraction(k, 97) for k in range(1, 41)]
    masses = np.array([Fraction(1)])
    for p in chances:
        masses = np.convolve(masses, [1 - p, p])
    law = sr.distribution("poisson_binomial", chances)
    for k in (0, 8, 40):
        assert_digits(law.density(k, 30), mp.mpf(masses[k].numerator) / masses[k].denominator, 30)


def test_thousands_of_terms():
    chances = np.random.default_rng(1).uniform(size=2000).round(4)
    k = np.arange(2001)
    expected = abs(stats.poisson_binom(chances).pmf(k) - stats.binom.pmf(k, 2000, 0.5)).sum() / 2
    assert_digits(sr.distance(stats.poisson_binom(chances), "binomial(2000, 0.5)"), expected, 11)


def test_certain_trials_only_shift_it():
    law = sr.distribution("poisson_binomial([1, 0, 0.5, 1, 0.5])")
    assert str(sr.distance(law, "affine(binomial(2, 0.5), shift=2)")) == "0"
