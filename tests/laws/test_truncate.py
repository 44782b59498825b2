import numpy as np
import pytest
from scipy import stats

import steinreg as sr
from helpers import assert_digits, mp


@pytest.mark.parametrize("digits", [12, 30])
@pytest.mark.parametrize(
    ("low", "high", "x"),
    [
        ("-1", "2", "0.5"),
        ("50", "inf", "50.01"),
        ("-inf", "-9", "-9.2"),
        ("1", "1.000000001", "1.0000000002"),
    ],
)
def test_a_truncated_normal(low, high, x, digits):
    d = sr.distribution(f"truncate(normal, low={low}, high={high})")
    a, b, at = map(mp.mpf, (low, high, x))

    def mass(a, b):
        return mp.ncdf(-a) - mp.ncdf(-b) if a > 0 else mp.ncdf(b) - mp.ncdf(a)

    assert_digits(d.density(x, digits), mp.npdf(at) / mass(a, b), digits)
    assert_digits(d.cdf(x, digits), mass(a, at) / mass(a, b), digits)
    assert_digits(d.sf(x, digits), mass(at, b) / mass(a, b), digits)
    assert_digits(d.mean(digits), (mp.npdf(a) - mp.npdf(b)) / mass(a, b), digits)
    assert_digits(sr.distance(d, "normal", "kl", digits=digits), -mp.log(mass(a, b)), digits)


@pytest.mark.parametrize(
    ("built", "named"),
    [
        ("truncate(normal, low=0)", "half_normal"),
        ("truncate(exponential, low=3)", "affine(exponential, shift=3)"),
        ("truncate(truncate(uniform(0, 9), low=1), high=2)", "uniform(1, 2)"),
        ("truncate(poisson(2), high=1.5)", "bernoulli(2/3)"),
        ("truncate(poisson(2), low=0.5, high=1)", "bernoulli(1)"),
    ],
)
def test_one_law_under_two_names(built, named):
    assert [str(sr.distance(built, named, metric)) for metric in sr.METRICS] == ["0"] * 5


def test_both_ends_of_a_lattice_window_are_kept():
    k = np.arange(60)
    whole = stats.poisson(4).pmf(k)
    cut = np.where((k >= 2) & (k <= 7), whole, 0)
    gap = np.cumsum(whole - cut / cut.sum())
    for metric, want in [
        ("tv", 1 - cut.sum()),
        ("kolmogorov", abs(gap).max()),
        ("wasserstein", abs(gap).sum()),
    ]:
        got = sr.distance("truncate(poisson(4), low=2, high=7)", "poisson(4)", metric)
        assert float(got) == pytest.approx(want, rel=1e-11)


def test_atoms_beside_a_density():
    built = "truncate(mixture([bernoulli(0.5), uniform(-1, 3)]), low=0, high=2)"
    named = "mixture([bernoulli(0.5), uniform(0, 2)], weights=[2, 1])"
    for metric in ("tv", "kolmogorov", "wasserstein"):
        assert_digits(
            sr.distance(built, "exponential", metric),
            str(sr.distance(named, "exponential", metric, digits=16)),
            12,
        )


def test_moments_are_those_of_the_tails_that_remain():
    assert_digits(sr.distribution("truncate(cauchy, low=0, high=5)").mean(), mp.log(26) / 2 / mp.atan(5), 12)
    assert str(sr.distribution("truncate(cauchy, low=0)").mean()) == "inf"
    light = sr.distribution("truncate(mixture([normal, pareto(0.5)]), high=1)")
    assert_digits(light.mean(), -mp.npdf(1) / mp.ncdf(1), 12)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("truncate(beta(2, 2), low=1)", "no mass from 1 to inf"),
        ("truncate(poisson(2), low=0.2, high=0.8)", "no mass"),
        ("truncate(normal, low=1, high=1)", "no mass"),
        ("truncate(normal, low=2, high=1)", "high must be ≥ low"),
    ],
)
def test_an_empty_window_is_refused(spec, message):
    with pytest.raises(sr.InputError, match=message):
        sr.distribution(spec)
