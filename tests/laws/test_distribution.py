import numpy as np
import pytest
from scipy import stats

import steinreg as sr
from helpers import assert_digits, mp

FLOAT_TOLERANCE = 1e-11


def test_single_values_far_beyond_floats():
    mean = 5 * 10**15
    assert_digits(
        sr.distribution("poisson(5e15)").log_density(mean, 30),
        mean * mp.log(mean) - mean - mp.loggamma(mean + 1),
        30,
    )
    poisson = mp.fsum(mp.mpf(1000) ** k / mp.factorial(k) for k in range(6))
    assert_digits(sr.distribution("poisson(1000)").log_cdf(5, 30), mp.log(poisson) - 1000, 30)
    p = mp.mpf("0.01")
    failures = mp.fsum(mp.binomial(199 + k, k) * p**200 * (1 - p) ** k for k in range(6))
    assert_digits(sr.distribution("negative_binomial(200, 0.01)").log_cdf(5, 30), mp.log(failures), 30)
    trials = 128 + 1048704 - 1
    upper = mp.log(mp.fsum(mp.binomial(trials, k) for k in range(128))) - trials * mp.log(2)
    assert_digits(sr.distribution("beta(128, 1048704)").log_sf(0.5, 30), upper, 30)


@pytest.mark.parametrize("level", ["0.3", "1e-80", "1e-200", "1e-400", "1e-4000"])
@pytest.mark.parametrize("digits", [12, 30])
def test_quantiles_far_into_a_tail(level, digits):
    log_level = mp.log(mp.mpf(level))
    want = mp.findroot(lambda x: mp.log(mp.ncdf(x)) - log_level, -mp.sqrt(-log_level))
    assert_digits(sr.distribution("normal").quantile(level, digits), want, digits)
    assert_digits(sr.distribution("gumbel").quantile(level, digits), -mp.log(-log_level), digits)
    assert_digits(
        sr.distribution("weibull(50)").quantile(f"1 - {level}", digits), mp.root(-log_level, 50), digits
    )


def test_a_quantile_below_the_range_of_floats():
    # So near 0 the CDF is the first term of its series.
    assert_digits(sr.distribution("gamma(0.001)").quantile(0.2, 20), (mp.gamma("1.001") / 5) ** 1000, 20)


@pytest.mark.parametrize(
    ("spec", "twin"),
    [
        ("normal(1, 2)", stats.norm(1, 2)),
        ("gamma(0.7, rate=2)", stats.gamma(0.7, scale=0.5)),
        ("poisson(3)", stats.poisson(3)),
        ("discrete_uniform(-3, 3)", stats.randint(-3, 4)),
    ],
)
def test_arrays_of_points_and_levels(spec, twin):
    law, x = sr.distribution(spec), np.delete(np.arange(-120, 121) / 2, 120).reshape(-1, 2)
    density = twin.pdf if hasattr(twin, "pdf") else twin.pmf
    for mine, theirs in ((law.cdf, twin.cdf), (law.sf, twin.sf), (law.density, density)):
        np.testing.assert_allclose(mine(x), theirs(x), rtol=FLOAT_TOLERANCE)
    levels = np.linspace(0.003, 0.997, 200).reshape(2, -1)
    np.testing.assert_allclose(law.quantile(levels), twin.ppf(levels), rtol=FLOAT_TOLERANCE)


def test_an_array_that_underflows_ends_in_zeros():
    x = np.linspace(-400, -30, 3000)
    want = [float(mp.ncdf(mp.mpf(str(one)))) for one in x[-120:]]
    got = sr.distribution("normal").cdf(x)
    np.testing.assert_allclose(got[-120:], want, rtol=FLOAT_TOLERANCE, atol=5e-324)
    assert not got[:-120].any()


def test_a_level_that_the_cdf_meets_exactly():
    assert sr.distribution("discrete_uniform(1, 4)").quantile([0.25, 0.5, 0.75, 1]).tolist() == [1, 2, 3, 4]


def test_moments_that_do_not_exist():
    assert str(sr.distribution("pareto(1)").mean()) == str(sr.distribution("t(2)").variance()) == "inf"
    with pytest.raises(sr.ComputationError, match="no mean"):
        sr.distribution("cauchy").mean()


def test_a_tail_at_a_point_that_cannot_be_told_from_the_centre():
    assert_digits(sr.distribution("student_t(3.5, loc=sqrt(2))").cdf("2/sqrt(2)", 30), 0.5, 30)


@pytest.mark.parametrize("digits", [12, 25])
def test_a_narrow_hump_between_two_power_law_tails_on_a_lattice(digits):
    law = sr.distribution("density(1/(1 + x**2), step=1)")
    assert_digits(law.cdf(1, digits), 0.5 + mp.tanh(mp.pi) / mp.pi, digits)


def test_a_cdf_next_to_one():
    assert_digits(sr.distribution("half_student_t(1)").cdf(10**9), 2 * mp.atan(10**9) / mp.pi, 12)


@pytest.mark.parametrize(
    ("spec", "edge"), [("beta(91.7, 0.05)", 1), ("gamma(0.5)", 0), ("kumaraswamy(0.5, 0.6)", 1)]
)
def test_a_density_at_its_pole(spec, edge):
    assert str(sr.distribution(spec).density(edge)) == "inf"


@pytest.mark.parametrize("spec", ["lognormal", "inverse_gamma(2, 1)", "levy", "logit_normal"])
def test_a_density_whose_formula_has_no_value_at_its_edge(spec):
    law = sr.distribution(spec)
    assert (law.density([0, 0.5])[0], str(law.log_density(0))) == (0, "-inf")
