"""Array parameters, against closed forms and against the multiprecision engine, which shares no grid with them."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import special

import steinreg as sr

TWELVE_DIGITS = 1e-11


def test_arrays_broadcast():
    mu, sigma = np.linspace(0.01, 3, 40)[:, None], np.array([0.5, 1, 7])
    p, q = sr.distribution("normal", mu, sigma), sr.distribution("normal", sigma=sigma)
    gap = mu / sigma
    for metric, want in {
        "tv": special.erf(gap / 8**0.5),
        "kolmogorov": special.erf(gap / 8**0.5),
        "wasserstein": mu + 0 * sigma,
        "hellinger": np.sqrt(-np.expm1(-(gap**2) / 8)),
        "kl": gap**2 / 2,
    }.items():
        got = sr.distance(p, q, metric)
        assert got.dtype == np.float64
        np.testing.assert_allclose(got, want, rtol=TWELVE_DIGITS, strict=True)


@pytest.mark.parametrize(
    ("p", "q", "values"),
    [
        ("normal", "student_t(a)", [0.7, 3, 50, 1e7]),
        ("gamma(a, rate=2)", "lognormal(0, a/3)", [0.2, 1, 4]),
        ("beta(a, 2)", "beta(3, a)", [0.3, 1, 2.5]),
        ("uniform(0, a)", "triangular(0, 1, 2)", [0.5, 1, 2, 3]),
        ("laplace(a)", "laplace(1, 2)", [-1, 1, 1.5]),
        ("uniform(a, a + 1)", "exponential", [-2, -0.5, 0, 1]),
        ("binomial(a, 3/a)", "poisson(3)", [3, 10, 5000]),
        ("poisson(a)", "geometric(0.3)", [0, 0.1, 40]),
        ("truncate(normal, low=a)", "normal", [0, 1]),
    ],
)
@pytest.mark.parametrize("metric", sr.METRICS)
def test_each_element_is_the_distance_of_its_members(p, q, values, metric):
    def bind(spec, a):
        law = sr.distribution(spec)
        return law.substitute(a=a) if law.free_parameters else law

    got = sr.distance(bind(p, np.array(values)), bind(q, values), metric)
    want = [float(sr.distance(bind(p, a), bind(q, a), metric, digits=14)) for a in values]
    np.testing.assert_allclose(got, want, rtol=TWELVE_DIGITS)


def test_elements_are_exact_numbers():
    near = sr.distribution("normal", [Fraction(1, 10**30), "1e-40", 0])
    np.testing.assert_allclose(
        sr.distance(near, "normal", "wasserstein"), [1e-30, 1e-40, 0], rtol=TWELVE_DIGITS
    )
    assert sr.distribution("poisson", np.array([0.1], np.float32))[0] == sr.distribution("poisson(0.1)")


def test_parameters_whose_squares_leave_the_range_of_floats():
    sigma = np.array([1e-200, 1e-160, 1, 1e200])
    got = sr.distance(
        sr.distribution("normal", 0, sigma), sr.distribution("normal", sigma / 4, 3 * sigma), "wasserstein"
    )
    want = 2 * (2 / np.pi) ** 0.5 * np.exp(-1 / 128) + special.erf(1 / 128**0.5) / 4
    np.testing.assert_allclose(got, want * sigma, rtol=TWELVE_DIGITS)


def test_an_empty_array():
    assert sr.distance("normal", sr.distribution("student_t", df=np.empty((0, 3)))).shape == (0, 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sr.distribution("student_t", df=[3, -1]), r"index \[1\].*df must be a number > 0"),
        (lambda: sr.distribution("student_t", df=[3, np.nan]), r"index \[1\].*nan"),
        (lambda: sr.distribution("binomial", [3, 2.5], 0.1), "whole number"),
        (lambda: sr.distribution("uniform", [0, 2], 1), "high must be > low"),
        (lambda: sr.distribution("normal", [1, 2], [1, 2, 3]), "do not broadcast"),
        (lambda: sr.distribution("normal", np.zeros((4000, 1)), np.ones(4000)), "at most 10,000,000"),
        (lambda: sr.compare("normal", sr.distribution("normal", [1, 2])), "Only `distance`"),
    ],
)
def test_bad_arrays(call, message):
    with pytest.raises(sr.InputError, match=message):
        call()
