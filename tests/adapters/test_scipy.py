import pickle

import numpy as np
import pytest
from scipy import integrate, stats

import steinreg as sr
from helpers import assert_digits, mp
from shifted import EXAMPLES, shifted_pair

NORMAL = stats.Normal(mu=1, sigma=2)
# Smooth, kinked, with a pole, with cancellation at an edge or in a tail, without a mean, and on a lattice.
SAMPLE = {
    "johnsonsu",
    "crystalball",
    "trapezoid",
    "dweibull",
    "cosine",
    "jf_skew_t",
    "skewcauchy",
    "dlaplace",
}
SAMPLE |= {"kappa4", "nchypergeom_fisher", "arcsine", "levy_l", "randint"}


@pytest.mark.parametrize(
    ("name", "shapes"),
    [example for example in EXAMPLES if example[0] in SAMPLE] + [("jf_skew_t", (3.32, 1.94))],
)
def test_the_distance_to_a_shifted_copy(name, shapes):
    p, q, expected = shifted_pair(name, shapes)
    assert_digits(sr.distance(p, q, "kolmogorov", digits=6), expected, 6)


@pytest.mark.parametrize(
    ("theirs", "spec"),
    [
        (stats.norm, "normal"),
        (stats.gamma(3, 0, 0.1), "gamma(3, scale=0.1)"),
        (stats.chi2(df=4, loc=1), "affine(chi_squared(4), shift=1)"),
        (stats.uniform(0.1, 0.2), "uniform(0.1, 0.3)"),
        (stats.binom(10, 0.3, 2), "affine(binomial(10, 0.3), shift=2)"),
        (stats.rv_discrete(values=([1, 2, 5], [0.2, 0.3, 0.5])), "finite([1, 2, 5], [2, 3, 5])"),
        (stats.rv_histogram(([1, 0, 3], [0, 1, 2, 3])), "mixture([uniform(0, 1), uniform(2, 3)], [1, 3])"),
        (stats.Normal(), "normal"),
        (2 * NORMAL + 1, "normal(3, 4)"),
        (1 - (2 * NORMAL + 1) * 3, "normal(-8, 12)"),
        (stats.truncate(2 * NORMAL + 1, lb=0), "truncate(normal(3, 4), low=0)"),
        (stats.exp(NORMAL), "lognormal(1, 2)"),
        (stats.Uniform(a=0.1, b=0.3), "uniform(0.1, 0.3)"),
        (
            stats.Mixture([NORMAL, stats.Normal()], weights=[0.3, 0.7]),
            "mixture([normal(1, 2), normal], [3, 7])",
        ),
        (stats.make_distribution(stats.gamma)(a=2), "gamma(2)"),
    ],
)
def test_what_we_have_is_mapped_exactly(theirs, spec):
    assert str(sr.distance(theirs, spec, "kolmogorov", digits=30)) == "0"


@pytest.mark.skipif(not hasattr(stats, "Binomial"), reason="this SciPy has no new-style lattice laws")
def test_a_new_style_lattice_law_does_not_interpolate():
    assert_digits(sr.distribution(stats.Binomial(n=4, p=0.5)).cdf(1.5, 30), mp.mpf(5) / 16, 30)


def test_a_normal_vector():
    theirs = stats.multivariate_normal([0, 1], [[2, 0.5], [0.5, 1]])
    assert sr.distribution(theirs) == sr.distribution("multivariate_normal([0, 1], [[2, 0.5], [0.5, 1]])")


def test_nothing_is_proved_from_floats():
    pytest.importorskip("flint")
    with pytest.raises(sr.ComputationError, match="no formula"):
        sr.distance(stats.moyal(), "normal", digits=6, certify=True)


def test_a_subclass_is_not_taken_for_its_parent():
    class Impostor(type(stats.norm)):
        def _logpdf(self, x):
            return stats.logistic.logpdf(x)

    impostor = Impostor(name="norm")()
    expected = stats.logistic.cdf(0.5) - stats.logistic.cdf(-0.5)
    assert_digits(sr.distance(impostor, "logistic(loc=1)", digits=10), expected, 10)


@pytest.mark.parametrize("metric", sr.METRICS)
@pytest.mark.parametrize(
    ("wrapped", "spec", "other"),
    [
        (stats.exponweib(1, 0.7, scale=2), "weibull(0.7, 2)", "gamma(2)"),
        (stats.nct(5, 0), "student_t(5)", "cauchy(1)"),
        (
            abs(stats.Uniform(a=-1, b=2)),
            "mixture([uniform(0, 1), uniform(0, 2)], [1, 2])",
            "triangular(0, 1, 2)",
        ),
    ],
)
def test_what_is_wrapped_agrees_with_its_formulas(wrapped, spec, other, metric):
    assert_digits(sr.distance(wrapped, other, metric, digits=9), str(sr.distance(spec, other, metric)), 9)


def test_a_wrapped_law_has_the_bounds_of_its_formulas():
    wrapped, exact = (sr.compare(p, "normal", digits=6).bounds for p in (stats.nct(7, 0), "student_t(7)"))
    pairs = [(a.value, b.value) for a, b in zip(wrapped, exact, strict=True) if b.value is not None]
    assert len(pairs) > 8
    for ours, expected in pairs:
        assert_digits(ours, str(expected), 6)


def test_twelve_digits_from_floats():
    law = stats.moyal()
    expected = integrate.quad(
        lambda x: law.pdf(x) * (law.logpdf(x) - stats.norm.logpdf(x)), -6, 120, epsrel=1e-13
    )
    assert_digits(sr.distance(law, "normal", "kl"), expected[0], 12)


@pytest.mark.parametrize("digits", [16, 30, 500])
def test_more_digits_than_floats_have_are_refused(digits):
    with pytest.raises(sr.ComputationError, match=r"scipy\.stats\.moyal.*floats"):
        sr.distance(stats.moyal(), "normal", digits=digits)


def test_a_difference_lost_in_the_noise_is_not_called_zero():
    with pytest.raises(sr.ComputationError, match="floats"):
        sr.distance(stats.exponweib(1, 1), "exponential(scale=1 + 1e-16)", digits=3)
    with pytest.raises(sr.ComputationError, match="floats"):
        sr.distribution(stats.dweibull(2, loc=1e-20)).mean(3)


def test_a_density_that_does_not_integrate_to_one_is_reported():
    class Heavy(stats.rv_continuous):
        def _pdf(self, x):
            return np.exp(-x * x)

    with pytest.raises(sr.ComputationError, match=r"total mass of 1\.77245"):
        sr.distance(Heavy()(), "normal", digits=6)


def test_a_wrapped_law_pickles_and_equals_itself():
    law = sr.distribution(stats.johnsonsu(1, 2, loc=3))
    assert pickle.loads(pickle.dumps(law)) == law
    assert str(sr.distance(law, stats.johnsonsu(1, 2, loc=3), digits=50)) == "0"


@pytest.mark.parametrize(
    ("theirs", "message"),
    [
        (stats.gamma, "needs its parameters"),
        (stats.norm(0, -1), "does not allow"),
        (stats.Normal(sigma=-1), "does not allow"),
        (stats.norm([1, 2]), "arrays for parameters"),
        (stats.gaussian_kde([1, 2, 4]), "Expected a distribution"),
    ],
)
def test_bad_objects(theirs, message):
    with pytest.raises(sr.InputError, match=message):
        sr.distribution(theirs)
