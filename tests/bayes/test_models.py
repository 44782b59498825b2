"""Models whose constant is an integral, and data that floats cannot hold."""

import attrs
import numpy as np
import pytest

import steinreg as sr
from helpers import assert_digits, mp
from steinreg.bayes import likelihood

COUNTS = [1, 2, 0, 3]


@attrs.frozen
class Dispersed(sr.Family):
    """A stranger's family, given by an unnormalised mass alone."""

    name = "dispersed"
    normalised = False

    lam: sr.Number = sr.parameter(sr.POSITIVE)

    def support(self):
        return sr.integers(0)

    def log_density(self, x, m):
        return x * m.log(self.lam) - 2 * m.log_gamma(x + 1)


class Plugin:
    @sr.hookimpl
    def steinreg_families(self):
        return [Dispersed]


def mass_below(x, density, low, high):
    with mp.workdps(20):
        below, above = (mp.quad(density, cuts, maxdegree=5) for cuts in ([*low, x], [x, *high]))
        return below / (below + above)


def test_an_unnormalised_mass_under_jeffreys_prior():
    def density(root):
        """In the root of lam. The constant is I₀(2·root), and E X² is lam."""
        total = mp.besseli(0, 2 * root)
        variance = root**2 * (1 - (mp.besseli(1, 2 * root) / total) ** 2)
        return root ** (2 * sum(COUNTS) - 1) / total ** len(COUNTS) * mp.sqrt(variance)

    registry = sr.Registry()
    registry.register(Plugin())
    posterior = sr.posterior("dispersed(theta)", COUNTS, "jeffreys", registry=registry)
    assert_digits(posterior.cdf(4, 10), mass_below(2, density, [0, 1], [4, 12]), 10)


@pytest.mark.parametrize(
    ("model", "data", "prior", "same"),
    [
        ("density(exp(-theta*x**4))", [1, 2, 0.5, 0], "exponential", "gamma(2, rate=18.0625)"),
        ("density(exp(-theta*x), low=0)", [1, 2, 4, 5, 3, 1], "jeffreys", "gamma(6, rate=16)"),
        ("truncate(exponential(rate=theta), low=1)", [2, 3, 5, 6, 4, 2], "jeffreys", "gamma(6, rate=16)"),
    ],
)
def test_a_density_or_a_truncation_as_the_model(model, data, prior, same):
    x = sr.distribution(same).quantile(0.3, 3)
    assert_digits(sr.posterior(model, data, prior).cdf(x, 9), str(sr.distribution(same).cdf(x)), 9)


@pytest.mark.parametrize(
    ("model", "low"),
    [
        ("density(exp(-theta*x**4))", 0),
        ("density(x**-theta, low=1)", 1),
        ("density((1 + x**2)**-theta)", 0.5),
    ],
)
def test_a_density_keeps_its_parameter_where_its_mass_is_finite(model, low):
    assert sr.posterior(model, [2, 3], "normal").support.low == low


def test_the_kinks_of_a_density_are_the_likelihood_s():
    assert sr.posterior("density(exp(-abs(x - theta)))", [2, 3, 7]).support.breaks == (2, 3, 7)


def test_a_model_that_takes_too_long_is_refused(monkeypatch):
    monkeypatch.setattr(likelihood, "_MOST_SECONDS", -1)
    with pytest.raises(sr.ComputationError, match="needs an integral at each value of theta"):
        sr.posterior("density(exp(-theta*x**4))", [1, 2]).mean()


def test_jeffreys_prior_for_degrees_of_freedom():
    data = [1, 2, 0.5, -7]

    def density(log):
        with mp.workdps(90):
            df = mp.exp(log)
            information = (mp.psi(1, df / 2) - mp.psi(1, (df + 1) / 2)) / 4
            information -= (df + 5) / (2 * df * (df + 1) * (df + 3))
            terms = ((1 + x**2 / df) ** (-(df + 1) / 2) / mp.sqrt(df) / mp.beta(df / 2, 0.5) for x in data)
            return df * mp.fprod(terms) * mp.sqrt(information)

    with mp.workdps(12):
        below, above = (
            mp.quad(density, c, method="gauss-legendre", maxdegree=3) for c in ([-7, -2, 0], [0, 3, 9, 24])
        )
    assert_digits(sr.posterior("student_t(theta)", data, "jeffreys").cdf(1, 8), below / (below + above), 8)


def test_a_stated_information_is_the_variance_of_the_score():
    def log_density(df, x):
        return -(df + 1) / 2 * mp.log1p(x**2 / df) - mp.log(mp.sqrt(df) * mp.beta(df / 2, 0.5))

    def information(df):
        return mp.quad(
            lambda x: mp.diff(lambda t: log_density(t, x), df) ** 2 * mp.exp(log_density(df, x)),
            [0, 2, mp.inf],
        )

    posterior = sr.posterior("student_t(theta)", [0], "jeffreys")
    with mp.workdps(12):
        first, second = (mp.exp(log_density(df, 0)) * mp.sqrt(information(df)) for df in map(mp.mpf, (3, 8)))
    assert float(posterior.density(3, 8)) / float(posterior.density(8, 8)) == pytest.approx(
        first / second, rel=1e-6
    )


def test_jeffreys_prior_for_an_exponential_family_with_a_heavy_tail():
    data = [1, 1, 1, 2, 2, 3, 5, 9]

    def density(scale):
        """In −log(1 − p), which is the constant of the mass."""
        p = -mp.expm1(-scale)
        return p ** (sum(data) - 1) / scale ** (len(data) + 1) * mp.sqrt(p * (scale - p))

    expected = mass_below(mp.log(5), density, [0, 1], [4, 20, mp.inf])
    assert_digits(sr.posterior("logarithmic(theta)", data, "jeffreys").cdf(0.8, 10), expected, 10)


def test_one_observation_far_beyond_the_prior():
    posterior = sr.posterior("normal(theta, 1)", [1e30], "cauchy")
    assert_digits(posterior.cdf(10**30 + 1), mp.ncdf(1), 12)


def test_moving_the_data_and_the_prior_changes_no_bound():
    near, far = (
        sr.prior_impact("cauchy(theta, 3)", [at + k for k in (1, 4, 5, 9)], f"normal({at}, 10)", digits=4)
        for at in (0, 1_700_000_000)
    )
    assert (near.distance, near.bounds) == (far.distance, far.bounds)


def test_posteriors_that_hardly_overlap():
    data = np.random.default_rng(1).standard_cauchy(2500)
    first, second = (sr.posterior("cauchy(theta, 1)", data, prior) for prior in ("flat", "normal(1000, 1)"))
    assert_digits(sr.distance(first, second, "tv"), 1, 12)


def test_a_likelihood_that_is_straight_between_many_kinks():
    data = [0, 1, 1.5, 2, 3.25, 4, 6]

    def density(t):
        return mp.exp(-sum(abs(x - t) for x in data) - t**2 / 18)

    expected = mass_below(2.5, density, [-12, 0, 1, 1.5, 2], [3.25, 4, 6, 16])
    assert_digits(sr.posterior("laplace(theta)", data, "normal(0, 3)").cdf(2.5), expected, 12)


@pytest.mark.parametrize(
    ("model", "data", "prior", "weights"),
    [
        ("cauchy(theta, 3)", [1, 2.5, "1/3"], "normal(0, 30)", [1, 2, 0.5]),
        ("weibull(k, 2)", np.array([1, 2.2]), "1/k", None),
        ("logistic(theta)", 1, "jeffreys", None),
    ],
)
def test_a_posterior_prints_as_a_spec(model, data, prior, weights):
    posterior = sr.posterior(model, data, prior, weights=weights)
    assert sr.distribution(str(posterior)) == posterior
    assert sr.distribution(str(posterior)) != sr.posterior(model, [7, 8], prior)


def test_the_spec_of_a_conjugate_posterior_is_its_named_family():
    assert sr.distribution("posterior(poisson(mu), [1, 2], jeffreys)") == sr.distribution(
        "gamma(3.5, rate=2)"
    )


def test_a_rounded_constant_in_a_log_likelihood_is_named_when_digits_run_out():
    constant = -0.12078223763524526
    posterior = sr.posterior(lambda t, x: constant - (x - t) ** 4, [1, 2])
    with pytest.raises(sr.ComputationError, match="holds the rounded number"):
        posterior.variance(30)
