import numpy as np
import pytest
from scipy import stats

import steinreg as sr
from helpers import assert_digits, mp

HALF = mp.mpf(1) / 2


def normal_bin(k, mu, sigma):
    z = -abs(mp.mpf(k) - mu)
    return mp.ncdf((z + HALF) / sigma) - mp.ncdf((z - HALF) / sigma)


@pytest.mark.parametrize("digits", [12, 30])
@pytest.mark.parametrize(
    ("spec", "k", "mass"),
    [
        ("normal(4, 2)", 3, normal_bin(3, 4, 2)),
        ("normal(4, 2)", -900, normal_bin(-900, 4, 2)),
        ("normal(0, 1e12)", 5, normal_bin(5, 0, 10**12)),
        ("normal(0.2, 0.01)", 1, normal_bin(1, mp.mpf("0.2"), mp.mpf("0.01"))),
        ("cauchy", 10**15, (mp.atan(10**15 + HALF) - mp.atan(10**15 - HALF)) / mp.pi),
        ("gamma(0.5)", 0, mp.erf(mp.sqrt(HALF))),
        ("laplace(0.25, 1e9)", 0, 1 - (mp.exp(-HALF / 2 / 10**9) + mp.exp(-3 * HALF / 2 / 10**9)) / 2),
        ("affine(binomial(4, 0.5), scale=0.5)", 1, mp.mpf(10) / 16),
        ("affine(geometric(0.5), scale=0.1)", 1, mp.mpf(2) ** -4 - mp.mpf(2) ** -14),
    ],
)
def test_each_whole_number_gets_its_bin(spec, k, mass, digits):
    assert_digits(sr.distribution(f"rounded({spec})").density(k, digits=digits), mass, digits)


@pytest.mark.parametrize(
    ("built", "named"),
    [
        ("rounded(uniform(0.5, 6.5))", "discrete_uniform(1, 6)"),
        ("rounded(affine(exponential(rate=log(2)), shift=0.5))", "geometric(0.5)"),
        ("rounded(poisson(3))", "poisson(3)"),
        ("rounded(affine(poisson(3), shift=0.2, scale=2))", "affine(poisson(3), scale=2)"),
        ("rounded(uniform(0.6, 1.5))", "bernoulli(1)"),
        ("rounded(affine(bernoulli(0.3), shift=-0.5, scale=1.9))", "bernoulli(0.3)"),
        ("rounded(mixture([uniform(-0.5, 0), uniform(2.9, 3)]))", "finite(values=[0, 3])"),
    ],
)
def test_one_law_under_two_names(built, named):
    assert str(sr.distance(built, named, "tv")) == "0"


@pytest.mark.parametrize(
    ("p", "dense", "q", "lattice"),
    [
        ("normal(10, 2.2)", stats.norm(10, 2.2), "binomial(20, 0.5)", stats.binom(20, 0.5)),
        ("gamma(3, scale=2)", stats.gamma(3, scale=2), "poisson(6)", stats.poisson(6)),
    ],
)
def test_the_error_of_the_continuity_correction(p, dense, q, lattice):
    k = np.arange(-50, 200)
    gaps = dense.cdf(k + 0.5) - lattice.cdf(k)
    wanted = {
        "tv": abs(np.diff(gaps)).sum() / 2,
        "kolmogorov": abs(gaps).max(),
        "wasserstein": abs(gaps).sum(),
    }
    for metric, want in wanted.items():
        assert float(sr.distance(f"rounded({p})", q, metric)) == pytest.approx(want, rel=1e-10)


def test_moments_follow_sheppard():
    d = sr.distribution("rounded(normal(0.3, 1e5))")
    assert_digits(d.variance(), 10**10 + mp.mpf(1) / 12, 12)
    assert_digits(
        sr.distribution("rounded(exponential(rate=0.1))").mean(), 1 / (2 * mp.sinh(mp.mpf(1) / 20)), 12
    )


def test_a_lattice_that_rounds_to_no_lattice_is_refused():
    with pytest.raises(sr.InputError, match="no regular lattice"):
        sr.distance("rounded(affine(poisson(3), scale=sqrt(2)))", "poisson(3)")
