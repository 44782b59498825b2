import itertools
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from scipy import integrate, stats

import steinreg as sr
from helpers import assert_digits, mp
from steinreg.sums.convolution import Table


def exactly(fraction):
    return mp.mpf(fraction.numerator) / fraction.denominator


def added(laws):
    total = {0: Fraction(1)}
    for law in laws:
        following = Counter()
        for (x, p), (y, q) in itertools.product(total.items(), law.items()):
            following[x + y] += p * q
        total = following
    return total


@pytest.mark.parametrize(
    "spec, closed",
    [
        ("sum_of(exponential(scale=2), n=10**9)", "gamma(10**9, scale=2)"),
        ("sum_of([chi_squared(3), exponential(scale=2), affine(gamma(4), scale=2)])", "gamma(6.5, scale=2)"),
        ("sum_of([normal(1, 3), affine(normal(1, 2), shift=5, scale=-2)])", "normal(4, 5)"),
        ("sum_of([cauchy(1, 2), cauchy], n=3)", "cauchy(3, 9)"),
        ("sum_of([sum_of(bernoulli(0.3), n=4), binomial(6, 0.3)], n=2)", "binomial(20, 0.3)"),
        ("sum_of([poisson(1.5), bernoulli(1)], n=2)", "affine(poisson(3), shift=2)"),
        ("sum_of(geometric(0.4), n=3)", "affine(negative_binomial(3, 0.4), shift=3)"),
        (
            "sum_of(affine(bernoulli(0.5), shift=-1, scale=2), n=9)",
            "affine(binomial(9, 0.5), shift=-9, scale=2)",
        ),
        ("sum_of(skellam(1, 2), n=3)", "skellam(3, 6)"),
        ("sum_of([laplace])", "laplace"),
    ],
)
def test_closed_families(spec, closed):
    assert sr.distance(spec, closed, "kolmogorov") == 0
    assert sr.distribution(str(sr.distribution(spec))) == sr.distribution(spec)


@pytest.mark.parametrize("seed", range(8))
def test_lattice_terms_with_gaps_and_steps(seed):
    rng = random.Random(seed)
    laws, specs = [], []
    for _ in range(rng.randint(2, 3)):
        scale, values = rng.choice([1, 1, 2, -3, Fraction(1, 2)]), rng.sample(range(7), rng.randint(2, 4))
        weights = [rng.randint(1, 9) for _ in values]
        laws.append({scale * x: Fraction(w, sum(weights)) for x, w in zip(values, weights, strict=True)})
        specs.append(f"affine(finite({values}, {weights}), scale={scale})")
    n = rng.randint(1, 3)
    law, masses = sr.distribution(f"sum_of([{', '.join(specs)}], n={n})"), added(laws * n)
    for x in [min(masses), max(masses) - Fraction(1, 2), max(masses) - 1, *rng.sample(sorted(masses), 3)]:
        assert_digits(law.density(x, 25), exactly(masses.get(x, Fraction(0))), 25)
        assert_digits(law.cdf(x), exactly(sum((p for y, p in masses.items() if y <= x), Fraction(0))), 12)
    middle = sorted(masses)[len(masses) // 2] + Fraction(1, 3)
    moved = sum(p * abs(x - middle) for x, p in masses.items())
    assert_digits(sr.distance(law, f"affine(poisson(0), shift={middle})", "wasserstein"), exactly(moved), 12)


@pytest.mark.parametrize("digits", [12, 35])
def test_every_metric_for_unbounded_terms(digits):
    first = [mp.exp(-2) * 2**k / mp.factorial(k) for k in range(130)]
    second = [mp.mpf("0.7") * mp.mpf("0.3") ** k for k in range(130)]
    p = [mp.fdot(first[: k + 1], second[k::-1]) for k in range(130)]
    q = [mp.exp(-2.5) * mp.mpf(2.5) ** k / mp.factorial(k) for k in range(130)]
    gaps = [abs(gap) for gap in itertools.accumulate(a - b for a, b in zip(p, q, strict=True))]
    wanted = {
        "tv": mp.fsum(abs(a - b) for a, b in zip(p, q, strict=True)) / 2,
        "kolmogorov": max(gaps),
        "wasserstein": mp.fsum(gaps),
        "hellinger": mp.sqrt(1 - mp.fsum(mp.sqrt(a * b) for a, b in zip(p, q, strict=True))),
        "kl": mp.fsum(a * mp.log(a / b) for a, b in zip(p, q, strict=True)),
    }
    spec = "sum_of([poisson(2), negative_binomial(1, 0.7)])"
    for metric, value in wanted.items():
        assert_digits(sr.distance(spec, "poisson(2.5)", metric, digits=digits), value, digits)
    reverse = mp.fsum(b * mp.log(b / a) for a, b in zip(p, q, strict=True))
    assert_digits(sr.distance("poisson(2.5)", spec, "kl", digits=digits), reverse, digits)


@pytest.mark.parametrize(
    "first, second, total",
    [
        ("levy(0, 1)", "levy(0, 4)", (stats.levy(0, 1), stats.levy(0, 4))),
        (
            "inverse_gaussian(1, 2)",
            "inverse_gaussian(2, 8)",
            (stats.invgauss(0.5, 0, 2), stats.invgauss(0.25, 0, 8)),
        ),
        (
            "noncentral_chi_squared(3, 1)",
            "noncentral_chi_squared(4, 2)",
            (stats.ncx2(3, 1), stats.ncx2(4, 2)),
        ),
    ],
)
def test_closed_forms_against_the_convolution_integral(first, second, total):
    wanted, _ = integrate.quad(lambda x: total[0].pdf(x) * total[1].pdf(5 - x), 0, 5)
    assert float(sr.distribution(f"sum_of([{first}, {second}])").density(5)) == pytest.approx(
        wanted, rel=1e-7
    )


def test_many_dice_against_the_normal():
    ways = np.ones(1, object)
    for _ in range(300):
        ways = np.convolve(ways, np.ones(6, object))
    levels = [0, *(mp.mpf(total) / 6**300 for total in itertools.accumulate(ways))]
    normal = {k: mp.ncdf(300 + k, 1050, 30) for k in range(600, 900)}
    wanted = max(abs(levels[k + side] - normal[k]) for k in normal for side in (0, 1))
    dice = sr.distribution("sum_of(discrete_uniform(1, 6), n=300)")
    assert_digits(sr.distance(dice, "normal(1050, 30)", "kolmogorov"), wanted, 12)
    assert_digits(dice.density(301), mp.mpf(300) / 6**300, 12)
    assert_digits(dice.cdf(301), mp.mpf(301) / 6**300, 12)


def test_a_mass_beyond_the_table_is_not_taken_for_zero():
    law = sr.distribution("sum_of([poisson(2), bernoulli(0.5)])")
    assert_digits(law.density(300), mp.exp(-2) * 2**299 / mp.factorial(299) * (1 + mp.mpf(2) / 300) / 2, 12)
    for function in (law.density, law.sf):
        with pytest.raises(sr.ComputationError):
            function(20_000)


def test_a_far_hump_is_not_missed():
    spec = "sum_of([mixture([poisson(1), poisson(900)], weights=[1 - 1e-6, 1e-6]), bernoulli(0.5)])"
    moved = sr.distance(spec, "sum_of([poisson(1), bernoulli(0.5)])", "tv")
    assert_digits(moved, "1e-6", 12)


def test_long_tables_convolve_exactly():
    rng = random.Random(1)
    first, second = (np.array([rng.getrandbits(390) + 1 for _ in range(n)], object) for n in (300, 200))
    table = Table(3, first, 400, 0) + Table(-1, second, 400, 0)
    assert (table.start, list(table.masses)) == (2, list(np.convolve(first, second) >> 400))


@pytest.mark.parametrize(
    "spec, cause",
    [
        ("sum_of(uniform, n=3)", "closed form"),
        ("sum_of(discrete_uniform(1, 6), n=10**12)", "too many points"),
        ("sum_of(zipf(4), n=2)", "heavy tail"),
        ("sum_of([bernoulli(0.5), affine(binomial(3, 0.5), scale=pi)], n=10**4)", "too many pieces"),
    ],
)
def test_out_of_reach_has_a_reason(spec, cause):
    result = sr.compare(spec, "normal", "kolmogorov")
    assert result.distance is None and cause in result.reason
    with pytest.raises(sr.ComputationError, match=cause):
        sr.distance(spec, "normal", "kolmogorov")


def test_supports_alone_can_settle_a_distance():
    assert sr.distance("sum_of(discrete_uniform(1, 6), n=10**12)", "normal", "tv") == 1
    assert sr.distance("normal", "sum_of(uniform, n=3)", "kl") == float("inf")


def test_moments_need_no_density():
    law = sr.distribution("sum_of", ["uniform(0, 3)", sr.distribution("laplace(1, 2)")], n=10**15)
    assert (law.mean(), law.variance()) == (2.5e15, 8.75e15)


@pytest.mark.parametrize(
    "spec, message",
    [
        ("sum_of([])", "a list"),
        ("sum_of(normal, n=0)", "whole number"),
        ("sum_of(normal, n=2.5)", "whole number"),
        ("sum_of(3)", "Expected a distribution"),
        ("sum_of(normal, n=k)", "free parameter"),
        ("sum_of(product(normal, n=2), n=2)", "2 dimensions"),
    ],
)
def test_bad_sums(spec, message):
    with pytest.raises(sr.InputError, match=message):
        sr.distance(spec, "normal")
