"""Pairs on which quadrature fails silently, each against its closed form."""

import attrs
import pytest

import steinreg as sr
from helpers import assert_digits, mp


def normal_shift(gap):
    return mp.erf(mp.mpf(gap) / mp.sqrt(8))


def geometric_affinity(a, b):
    return mp.sqrt(a * b) / (1 - mp.sqrt((1 - a) * (1 - b)))


A, B = mp.mpf("1e-9"), mp.mpf("2e-9")
CASES = [
    ("normal(800, 1)", "normal(801, 1)", "tv", normal_shift(1)),
    ("normal(1e40, 1)", "normal(1e40 + 1, 1)", "tv", normal_shift(1)),
    ("normal", "normal(1e-300)", "tv", normal_shift("1e-300")),
    ("normal", "normal(10000)", "wasserstein", 10000),
    ("normal(0, 1e-300)", "normal(0, 1e300)", "kl", 600 * mp.log(10) - 0.5),
    ("nakagami(21)", "generalised_normal(0.01, scale=2)", "tv", 1),
    ("kumaraswamy(0.0226, 580)", "pareto(3.42, 0.5)", "hellinger", 1),
    ("zipf(2.008)", "poisson(0.1)", "wasserstein", mp.zeta("1.008") / mp.zeta("2.008") - mp.mpf("0.1")),
    (
        "zipf(2.008)",
        "negative_binomial(2, 0.95)",
        "wasserstein",
        mp.zeta("1.008") / mp.zeta("2.008") - mp.mpf(2) / 19,
    ),
    ("student_t(0.05)", "student_t(0.05, 3)", "wasserstein", 3),
    ("pareto(1 + 1e-20)", "exponential", "kl", 10**20 - 1 + mp.mpf("2e-20")),
    ("pareto(1)", "exponential", "kl", mp.inf),
    ("beta(1e-20, 1)", "beta(2e-20, 1)", "tv", 0.25),
    ("student_t(3)", "gumbel", "kl", mp.inf),
    ("logistic", "gumbel", "kl", mp.inf),
    ("normal(0, 100)", "gumbel", "kl", mp.exp(5000)),
    ("cauchy", "cauchy(0, 2)", "wasserstein", mp.inf),
    ("cauchy", "cauchy(3)", "wasserstein", 3),
    ("geometric(1e-9)", "geometric(2e-9)", "hellinger", mp.sqrt(1 - geometric_affinity(A, B))),
    ("geometric(1e-9)", "geometric(2e-9)", "kl", mp.log(A / B) + (1 / A - 1) * mp.log((1 - A) / (1 - B))),
    ("geometric(1e-9)", "geometric(2e-9)", "wasserstein", 1 / A - 1 / B),
    ("poisson(1e9)", "poisson(1e9 + 1)", "kl", 1 - 10**9 * mp.log1p(A)),
    ("poisson(1e40)", "poisson(1e40 + 1)", "tv", 1 / mp.sqrt(2 * mp.pi * 10**40)),
    ("mixture([bernoulli(0), exponential], weights=[3, 7])", "exponential", "tv", mp.mpf("0.3")),
    (
        "mixture([poisson(2), normal])",
        "mixture([poisson(3), normal(1)])",
        "kl",
        (1 - 2 * mp.log(1.5) + 0.5) / 2,
    ),
]


@pytest.mark.parametrize(("p", "q", "metric", "want"), CASES)
@pytest.mark.parametrize("digits", [12, 30])
def test_closed_forms(p, q, metric, want, digits):
    assert_digits(sr.distance(p, q, metric, digits=digits), want, digits)


@pytest.mark.parametrize("size", ["1e14", "1e15", "1e16", "1e18"])
@pytest.mark.parametrize(
    "pair", ["poisson({0})|negative_binomial({0}, 0.5)", "beta({0}, {0})|beta(2*{0}, 2*{0})"]
)
def test_log_densities_that_are_noise_in_floats(pair, size):
    # To this accuracy both are normal, and one variance is twice the other.
    crossing = mp.sqrt(mp.log(2))
    assert_digits(
        sr.distance(*pair.format(size).split("|")), mp.erf(crossing) - mp.erf(crossing / mp.sqrt(2)), 12
    )


@pytest.mark.parametrize(
    ("p", "q"),
    [
        ("generalised_normal(199, scale=28.5)", "beta(15.8, 34)"),
        ("student_t(1.2)", "gumbel"),
        ("burr_xii(0.0484, 24.1, 3)", "triangular(-1, 2.2, 3)"),
    ],
)
def test_floats_know_of_underflow_and_of_a_grid_that_is_too_coarse(p, q):
    assert_digits(
        sr.distance(p, q, "wasserstein"), str(sr.distance(p, q, "wasserstein", digits=16, certify=True)), 12
    )


@pytest.mark.parametrize("digits", [12, 30])
def test_a_probability_that_floats_round_to_one(digits):
    n, mean = 10**18, mp.mpf("2.28")
    p = n / (n + mean)
    gaps = (
        mp.binomial(n + k - 1, k) * p**n * (1 - p) ** k - mp.exp(-mean) * mean**k / mp.factorial(k)
        for k in range(80)
    )
    got = sr.distance("negative_binomial(1e18, 1e18/(1e18 + 2.28))", "poisson(2.28)", digits=digits)
    assert_digits(got, mp.fsum(map(abs, gaps)) / 2, digits)


@pytest.mark.parametrize("digits", [12, 15])
@pytest.mark.parametrize(("shape", "sigma"), [("7e6", 0.5), ("8e4", 0.381)])
def test_a_crossing_on_a_cliff(shape, sigma, digits):
    pair = f"generalised_normal({shape})", f"normal(0, {sigma})"
    assert_digits(sr.distance(*pair, digits=digits), str(sr.distance(*pair, digits=18, certify=True)), digits)


def test_a_thousand_digits():
    fine = mp.clone()
    fine.dps = 1020
    got = fine.mpf(str(sr.distance("normal", "normal(1)", digits=1000)))
    assert abs(got - fine.erf(1 / fine.sqrt(8))) < fine.mpf(10) ** -1000


@pytest.mark.parametrize("n", [10**6, 10**9])
def test_a_long_binomial_against_its_poisson_limit(n):
    p = mp.mpf(1000) / n
    binomial, poisson, total = (1 - p) ** n, mp.exp(-1000), 0
    for k in range(2000):
        total += abs(binomial - poisson) / 2
        binomial, poisson = binomial * (n - k) / (k + 1) * p / (1 - p), poisson * 1000 / (k + 1)
    assert_digits(sr.distance(f"binomial({n}, 1000/{n})", "poisson(1000)"), total, 12)


@pytest.mark.parametrize(
    ("formula", "rest", "share"),
    [
        ("exp(-x**2) + 1e-3*exp(-1e4*(x - 50)**2)", "normal(0, sqrt(1/2))", mp.mpf("1e-5")),
        ("1/(1 + x**2) + exp(-1e3*abs(x + 1e6))", "cauchy", 2 / (1000 * mp.pi)),
        ("1/(1 + x**2) + 1e-12/(1e-12 + (x - 7e5)**2)*1e3", "cauchy", mp.mpf("1e-3")),
    ],
)
def test_a_far_narrow_spike_in_a_formula(formula, rest, share):
    # F − G is largest just beside the spike, where the rest has next to no mass beyond.
    assert_digits(sr.distance(f"density({formula})", rest, "kolmogorov", digits=5), share / (1 + share), 5)


@attrs.frozen
class YuleSimonByGammas(sr.Family):
    """Far out its two large logarithms cancel to noise."""

    name = "yule_simon_by_gammas"

    def support(self):
        return sr.integers(1)

    def log_density(self, x, m):
        return m.log(18) + m.log_gamma(x) - m.log_gamma(x + 4)


def test_noise_in_a_far_tail_is_not_taken_for_humps():
    law = sr.distribution(YuleSimonByGammas())
    assert_digits(law.mean(20), 1.5, 20)
    assert_digits(law.variance(), 2.25, 12)


def test_a_very_heavy_tail_against_one_that_overflows():
    def log_student(x):
        return -0.525 * mp.log1p(20 * x * x) - mp.log(mp.beta(0.025, 0.5) / mp.sqrt(20))

    def over_gumbel(f):
        return mp.quad(lambda x: f(-x - mp.exp(-x), log_student(x)), [-6, -2, -0.5, 0, 0.5, 2, 8, 30, 100])

    kl, affinity = (
        over_gumbel(lambda p, q: mp.exp(p) * (p - q)),
        over_gumbel(lambda p, q: mp.exp((p + q) / 2)),
    )
    assert_digits(sr.distance("gumbel", "student_t(0.05)", "kl"), kl, 12)
    assert_digits(sr.distance("gumbel", "student_t(0.05)", "hellinger"), mp.sqrt(1 - affinity), 12)
