import random
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import steinreg as sr
from helpers import assert_digits, mp
from steinreg.lecam.binomial import _by_quadrature
from steinreg.lecam.sample_size import least_residue
from steinreg.numerics.accuracy import settle

SHIFT = sr.lecam_test("normal(0, 1)", "normal(1, 1)")


def binomial_mass(n, chance, counts):
    return mp.fsum(mp.binomial(n, k) * chance**k * (1 - chance) ** (n - k) for k in counts)


def poisson_sf(mean, k):
    return mp.gammainc(k + 1, 0, mean, regularized=True)


def test_the_published_figures():
    assert_digits(SHIFT.alpha, "0.3085375387", 10)
    assert SHIFT.gamma == 0.5
    assert str(SHIFT.rejection_set) == "(0.500000000000, inf)"
    for got, want in zip(SHIFT.errors(100), ("0.0201569396", "0.0284439668"), strict=True):
        assert_digits(got, want, 9)
    assert next(n for n in range(1, 100) if max(SHIFT.errors(n)) <= 0.05) == 71
    assert SHIFT.sample_size(0.05) == 78
    assert SHIFT.hoeffding_sample_size(0.05) == 164


def test_forty_digits():
    test = SHIFT.with_digits(40)
    alpha, gamma = mp.ncdf(-0.5), mp.mpf(0.5)
    assert_digits(test.threshold, (alpha + gamma) / 2, 40)
    assert_digits(test.errors(100)[0], binomial_mass(100, alpha, range(41, 101)), 40)
    assert_digits(test.errors(100)[1], binomial_mass(100, gamma, range(41)), 40)
    bound = mp.exp(-100 * (1 - 2 * alpha) ** 2 / 8)
    assert_digits(test.error_bound(100), bound, 40)
    assert mp.mpf(str(test.error_bound(100))) >= bound


WIDER = mp.sqrt(8 * mp.log(2) / 3)
SETS = [
    ("normal", "normal(0, 2)", None, 2 * mp.ncdf(-WIDER), 2 * mp.ncdf(-WIDER / 2)),
    ("normal", "normal(30, 1)", "(15.0000000000, inf)", mp.ncdf(-15), mp.ncdf(15)),
    ("cauchy", "cauchy(2, 1)", "(1.00000000000, inf)", 0.25, 0.75),
    ("exponential(rate=1)", "exponential(rate=2)", "(0, 0.693147180560)", 0.5, 0.75),
    ("uniform(0, 1)", "uniform(0.5, 2)", "(1, 2)", 0, mp.mpf(2) / 3),
    # The densities are equal on (1/2, 1), which is no part of the set.
    ("uniform(0, 1)", "uniform(0.5, 1.5)", "(1, 1.5)", 0, 0.5),
    ("poisson(3)", "poisson(4)", "{4, …}", poisson_sf(3, 3), poisson_sf(4, 3)),
    ("poisson(83)", "poisson(83 - 1e-13)", "{0, …, 82}", 1 - poisson_sf(83, 82), 1 - poisson_sf(83, 82)),
    # The masses at 1 are equal.
    ("binomial(2, 0.25)", "binomial(2, 0.75)", "{2}", 0.0625, 0.5625),
    ("poisson(3)", "normal(3, 2)", "(-inf, inf) without {0, …}", 0, 1),
    ("normal(3, 2)", "bernoulli(0.5)", "{0, 1}", 0, 1),
    (
        "mixture([normal, normal(50, 1)], weights=[0.5, 0.5])",
        "mixture([normal, normal(51, 1)], weights=[0.5, 0.5])",
        "(50.5000000000, inf)",
        mp.ncdf(-0.5) / 2,
        mp.ncdf(0.5) / 2,
    ),
]


@pytest.mark.parametrize(("null", "alternative", "region", "alpha", "beta"), SETS)
def test_the_rejection_set_and_its_chances(null, alternative, region, alpha, beta):
    test = sr.lecam_test(null, alternative, radius=0)
    assert region in (None, str(test.rejection_set))
    assert_digits(test.alpha, alpha, 12)
    assert_digits(test.gamma, beta, 12)


@pytest.mark.parametrize(("mean", "more"), [(10**6, 1000), (10**6, Fraction(1, 10**9)), (10**12, 12345)])
def test_the_set_on_a_long_lattice(mean, more):
    """Poisson masses cross at the logarithmic mean of the two means."""
    gap = mp.mpf(more.numerator) / more.denominator
    first = int(mp.floor(gap / mp.log1p(gap / mean))) + 1
    test = sr.lecam_test(f"poisson({mean})", f"poisson({mean} + {more})")
    assert str(test.rejection_set.runs[0].low) == str(first)
    assert float(test.alpha) == pytest.approx(stats.poisson.sf(first - 1, mean), rel=1e-8)


def test_an_overflow_in_a_far_tail_is_no_crossing():
    test = sr.lecam_test("lognormal(4.31, 0.221)", "student_t(1970, 0, 13.6)")
    assert_digits(test.tv, str(sr.distance(test.null, test.alternative, digits=20)), 12)
    assert len(test.rejection_set.intervals) == 2


def test_a_threshold_that_a_share_can_equal():
    """α = 1/4 and γ = 3/4: two out of four is no rejection."""
    test = sr.lecam_test("bernoulli(0.25)", "bernoulli(0.75)", radius=0)
    assert test.errors(4) == (Fraction(13, 256), Fraction(67, 256))
    assert not test.decide([1, 1, 0, 0]).reject


def test_a_threshold_just_off_a_share():
    """The threshold is (1/2 + Φ(−15))/2, which is above 1/4 by 2e-51. With a radius of 1/2 it is 1/4 itself."""
    assert sr.lecam_test("normal", "normal(30, 1)").critical_count(4) == 1
    assert sr.lecam_test("normal", "normal(30, 1)", radius="0.5 + 1e-60").critical_count(4) == 0


@pytest.mark.parametrize("seed", range(12))
def test_the_sample_size_against_every_smaller_one(seed):
    draw = random.Random(seed)
    alpha = draw.randint(1, 60) / 100
    gamma = round(alpha + draw.randint(3, 30) / 100, 2)
    levels = draw.choice([0.011, 0.051, 0.21]), draw.choice([0.0011, 0.051, 0.41])
    test = sr.lecam_test(f"bernoulli({alpha})", f"bernoulli({gamma})", radius=0)
    n = np.arange(1, 2 * test.hoeffding_sample_size(min(levels)))
    critical = n * round(100 * (alpha + gamma)) // 200
    fails = (stats.binom.sf(critical, n, alpha) > levels[0]) | (
        stats.binom.cdf(critical, n, gamma) > levels[1]
    )
    assert test.sample_size(*levels) == n[fails].max(initial=0) + 1


def test_a_sample_size_in_the_millions():
    test = sr.lecam_test("normal", "normal(0.005, 1)")
    alpha = stats.norm.sf(0.0025)
    n = np.arange(-1, 30_000) + test.sample_size(0.05)
    critical = np.floor(n * (alpha + 0.5) / 2)
    worst = np.maximum(stats.binom.sf(critical, n, alpha), stats.binom.cdf(critical, n, 0.5))
    assert worst[0] > 0.05 >= worst[1:].max()


def test_least_residue():
    draw = random.Random(0)
    for _ in range(500):
        start, step, modulus, count = (draw.randint(1, 300) for _ in range(4))
        assert least_residue(start, step, modulus, count) == min(
            (start + i * step) % modulus for i in range(count)
        )


def test_a_binomial_tail_by_quadrature():
    tail = settle(lambda m: _by_quadrature(Fraction(41), Fraction(60), m.number(3) / 10, m), 20, lambda: 3)
    assert_digits(tail, binomial_mass(100, mp.mpf(3) / 10, range(41, 101)), 20)


def test_hoeffding_bound():
    assert_digits(sr.hoeffding_bound(100, 0.1), mp.exp(-2), 12)
    assert_digits(sr.hoeffding_bound(100, 0.1, low=-1, high=1, digits=30), mp.exp(-0.5), 30)
    assert sr.hoeffding_bound(1, 0) == sr.hoeffding_bound(1, 1e-20) == 1
    assert sr.hoeffding_bound(50, 0.2) >= stats.binom.sf(35, 50, 0.5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sr.lecam_test("normal", "normal(0, 1)"), "identical"),
        (lambda: sr.lecam_test("chi_squared(2)", "exponential(scale=2)"), "identical"),
        (lambda: sr.lecam_test("normal", "normal(1, 1)", radius=0.4), "less than the distance"),
        (lambda: sr.lecam_test("bernoulli(0.25)", "bernoulli(0.75)", radius=0.5), "less than the distance"),
        (lambda: sr.lecam_test("normal", "normal(1, 1)", radius=-1), "radius must be"),
        (lambda: sr.lecam_test("normal", "normal(theta, 1)"), "'theta' is a free parameter"),
        (lambda: SHIFT.errors(0), "sample size must be"),
        (lambda: SHIFT.errors(2.5), "sample size must be"),
        (lambda: SHIFT.sample_size(1), "error rate must be"),
        (lambda: SHIFT.sample_size(0.05, 0), "error rate must be"),
        (lambda: sr.hoeffding_bound(10, 0.1, low=1, high=1), "high must be"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(sr.InputError, match=message):
        call()


def test_an_astronomical_sample_size_is_refused():
    with pytest.raises(sr.ComputationError, match="Hoeffding's bound asks for"):
        sr.lecam_test("normal", "normal(1e-20, 1)").sample_size(0.05)
