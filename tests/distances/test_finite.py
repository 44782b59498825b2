from collections import Counter
from fractions import Fraction
from itertools import accumulate, pairwise

import numpy as np
import pytest
from scipy import stats

import steinreg as sr
from helpers import assert_digits, mp

OTHERS = [
    "normal(1, 2)",
    "gamma(0.5, scale=3)",
    "uniform(0, 2)",
    "beta(0.3, 0.6)",
    "cauchy",
    "poisson(2)",
    "binomial(4, 0.5)",
    "zipf(3)",
    "affine(geometric(0.3), shift=-1, scale=0.25)",
    "mixture([finite([0]), exponential], weights=[1, 3])",
    "mixture([poisson(1), uniform(-2, 1)])",
    "mixture([uniform(-3, -1), uniform(1, 2)])",
    "finite([0, 0.5, sqrt(2)])",
    "finite([1])",
    "finite([-1, 0.25, 2, 6], weights=[1, 2, 3, 1/3])",
]


def as_mixture(values, weights):
    """The same law, by a route that knows nothing of samples."""
    return f"mixture([{', '.join(f'finite([{x}])' for x in values)}], weights={weights})"


@pytest.mark.parametrize("other", OTHERS)
def test_agrees_with_the_generic_route(other):
    rng = np.random.default_rng(len(other))
    for grain in (1, 4):
        values, weights = (
            (rng.integers(-grain, 5 * grain, 5) / grain).tolist(),
            rng.integers(1, 9, 5).tolist(),
        )
        sample, generic = sr.empirical(values, weights), as_mixture(values, weights)
        for metric in sr.METRICS:
            assert_digits(
                sr.distance(sample, other, metric), str(sr.distance(generic, other, metric, digits=15)), 12
            )
        assert_digits(sr.distance(other, sample, "kl"), str(sr.distance(other, generic, "kl", digits=15)), 12)


def against_exponential(values, weights):
    """Both distances, step by step, from the CDF 1 − e^−x."""
    pairs = sorted(zip(*([mp.mpf(repr(x)) for x in c.tolist()] for c in (values, weights)), strict=True))
    total = sum(weight for _, weight in pairs)
    above = [1 - level / total for level in accumulate(weight for _, weight in pairs)]
    points = [(x, mp.exp(-x)) for x, _ in [(mp.mpf(0), 0), *pairs]]
    largest = area = points[-1][1]
    for ((a, tail_a), (b, tail_b)), level in zip(pairwise(points), [1, *above], strict=False):
        cut, tail = (
            (a, tail_a) if tail_a <= level else (b, tail_b) if tail_b >= level else (-mp.log(level), level)
        )
        area += tail_a - tail - level * (cut - a) + level * (b - cut) - (tail - tail_b)
        largest = max(largest, abs(tail_a - level), abs(tail_b - level))
    return {"kolmogorov": largest, "wasserstein": area}


@pytest.mark.parametrize("kind", ["drawn", "weighted", "quantiles", "zeros"])
def test_large_samples_keep_every_digit(kind):
    rng, count = np.random.default_rng(1), 1500
    values = (
        -np.log1p(-(np.arange(count) + 0.5) / count) if kind == "quantiles" else rng.exponential(size=count)
    )
    values[: 3 * (kind == "zeros")] = 0
    weights = rng.random(count) if kind == "weighted" else np.ones(count)
    for metric, want in against_exponential(values, weights).items():
        for digits in (12,) if kind == "quantiles" else (12, 30):
            assert_digits(
                sr.distance(sr.empirical(values, weights), "exponential", metric, digits=digits), want, digits
            )


def test_a_million_points():
    values = np.random.default_rng(2).normal(3, 2, 10**6)
    assert_digits(
        sr.distance(values, "normal(3, 2)", "kolmogorov"), stats.kstest(values, stats.norm(3, 2).cdf)[0], 10
    )
    # Where F − G keeps one sign, the area is the difference of the means.
    assert_digits(sr.distance("normal(30, 2)", values, "wasserstein"), 30 - values.mean(), 12)
    assert [str(sr.distance(values, "normal", metric)) for metric in ("tv", "hellinger", "kl")] == [
        "1",
        "1",
        "inf",
    ]


def test_counts_with_many_gaps_against_a_wide_lattice():
    counts, points = np.random.default_rng(3).poisson(10**6, 2000), np.arange(990_000, 1_010_000)
    gaps = abs(np.searchsorted(np.sort(counts), points, "right") / 2000 - stats.poisson.cdf(points, 1e6))
    tv = (
        abs(
            np.bincount(counts - points[0], minlength=len(points)) / 2000 - stats.poisson.pmf(points, 1e6)
        ).sum()
        / 2
    )
    for metric, want in (("kolmogorov", gaps.max()), ("wasserstein", gaps.sum()), ("tv", tv)):
        assert_digits(sr.distance(counts, "poisson(1e6)", metric), want, 7)


def test_two_samples_exactly():
    rng = np.random.default_rng(4)
    samples = rng.normal(size=1200).round(2), rng.normal(0.1, size=1700).round(2)
    p, q = (Counter(Fraction(repr(x)) for x in sample.tolist()) for sample in samples)
    points = sorted(p | q)
    surplus = [Fraction(p[x], 1200) - Fraction(q[x], 1700) for x in points]
    gaps = list(map(abs, accumulate(surplus)))
    area = sum(gap * (b - a) for gap, (a, b) in zip(gaps, pairwise(points), strict=False))
    for metric, want in (
        ("tv", sum(map(abs, surplus)) / 2),
        ("kolmogorov", max(gaps)),
        ("wasserstein", area),
    ):
        assert_digits(sr.distance(*samples, metric, digits=40), mp.mpf(want.numerator) / want.denominator, 40)


@pytest.mark.parametrize("metric", sr.METRICS)
def test_one_law_under_two_names_is_at_distance_zero(metric):
    assert sr.distance([0, 1, 1, 2], "binomial(2, 0.5)", metric) == 0
    assert sr.distance(np.repeat([0.1, 0.7], 900), "finite([0.7, 0.1])", metric) == 0


def test_extreme_sizes():
    assert_digits(
        sr.distance("finite([0, 1], [1, 1 + 1e-400])", "bernoulli(0.5)", "kolmogorov"), "2.5e-401", 12
    )
    assert_digits(sr.distance("finite([0, 1e500])", "uniform(0, 1e500)", "wasserstein"), "2.5e499", 12)
    assert_digits(sr.distance([10**20, 10**20 + 1], "discrete_uniform(1e20, 1e20 + 3)", "wasserstein"), 1, 12)
