from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import steinreg as sr
from helpers import assert_digits, mp


@pytest.mark.parametrize(
    ("built", "named"),
    [
        ("affine(normal, shift=3, scale=-2)", "normal(3, 2)"),
        ("affine(normal, shift=pi, scale=sqrt(2))", "normal(pi, sqrt(2))"),
        ("affine(beta(0.3, 2), shift=1, scale=-1)", "beta(2, 0.3)"),
        ("affine(binomial(10, 0.3), shift=10, scale=-1)", "binomial(10, 0.7)"),
        ("affine(affine(poisson(2), shift=1, scale=4), shift=-0.25, scale=0.25)", "poisson(2)"),
        ("affine(normal, shift=1, scale=0)", "bernoulli(1)"),
    ],
)
def test_one_law_under_two_names(built, named):
    assert [str(sr.distance(built, named, metric)) for metric in sr.METRICS] == ["0"] * 5


@pytest.mark.parametrize("digits", [12, 30])
@pytest.mark.parametrize(("shift", "scale"), [("0.5", "-3"), ("1e9", "1/8"), ("-sqrt(3)", "sqrt(2)")])
@pytest.mark.parametrize(
    ("p", "q"),
    [
        ("gamma(0.5)", "beta(2, 0.5)"),
        ("binomial(12, 0.25)", "poisson(3.5)"),
        ("binomial(4, 0.5)", "normal(2, 1)"),
        ("mixture([bernoulli(0.2), uniform(0, 2)])", "exponential"),
    ],
)
def test_distances_follow_a_common_map(p, q, shift, scale, digits):
    moved = [f"affine({d}, shift={shift}, scale={scale})" for d in (p, q)]
    size = abs(
        mp.sqrt(2) if "sqrt" in scale else mp.mpf(1) * Fraction(scale).numerator / Fraction(scale).denominator
    )
    for metric in sr.METRICS if digits == 12 else ["tv"]:
        want = mp.mpf(str(sr.distance(p, q, metric, digits=digits + 4)))
        got = sr.distance(*moved, metric, digits=digits)
        assert_digits(got, want * (size if metric == "wasserstein" else 1), digits)


def test_a_reflected_lattice_keeps_each_atom_on_the_right_side():
    d = sr.distribution("affine(poisson(3), shift=1, scale=-0.5)")
    x = np.array([1.2, 1, 0.75, 0.5, -1, -1.1])
    k = (1 - x) * 2
    assert d.cdf(x) == pytest.approx(stats.poisson(3).sf(np.ceil(k) - 1), rel=1e-11)
    assert d.density(x) == pytest.approx(stats.poisson(3).pmf(k), rel=1e-11)
    assert (float(d.mean()), float(d.variance()), float(d.quantile(0.5))) == (-0.5, 0.75, -0.5)


def test_a_standardised_binomial_against_the_normal():
    n = 30
    x, law = (np.arange(n + 1) - n / 2) / np.sqrt(n / 4), stats.binom(n, 0.5)
    want = max(abs(law.cdf(np.arange(n + 1) - lag) - stats.norm.cdf(x)).max() for lag in (0, 1))
    got = sr.distance("affine(binomial(30, 0.5), shift=-sqrt(30), scale=2/sqrt(30))", "normal", "kolmogorov")
    assert float(got) == pytest.approx(want, rel=1e-11)


def test_the_spec_parses_back():
    d = sr.distribution("affine", "gamma(3)", shift=0.1, scale=-2)
    assert sr.distribution(str(d)) == d
