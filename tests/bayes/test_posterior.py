import math
import pickle
from decimal import Decimal
from fractions import Fraction

import attrs
import numpy as np
import pandas as pd
import pytest

import steinreg as sr
from helpers import assert_digits, mp
from steinreg.bayes.domain import moving_ends
from steinreg.bayes.model import Model

CAUCHY = [round(x, 2) for x in (27 + 3 * np.random.default_rng(1).standard_cauchy(14)).tolist()]
WAITS = [3, 5.5, 7, 18, 43]


def mean_of(density, cuts):
    """By mpmath's quadrature, over cuts that the test lays at each hump and kink."""
    with mp.workdps(22):
        scale = max(density(mp.mpf(x)) for x in cuts[1:-1])
        mass, moment = (mp.quad(lambda t, k=k: t**k * density(t) / scale, cuts, maxdegree=6) for k in (0, 1))
        return moment / mass


def cauchy_likelihood(t, data=CAUCHY, scale=3):
    return 1 / mp.fprod(scale**2 + (mp.mpf(str(x)) - t) ** 2 for x in data)


CONJUGATE = [
    ("poisson(mu=theta)", [0, 3, 1], "gamma(2, rate=3)", "gamma(6, rate=6)"),
    ("poisson(mu=theta)", [0, 3, 1], "jeffreys", "gamma(4.5, rate=3)"),
    ("poisson(mu=2*theta)", [0, 3, 1], "flat", "gamma(5, rate=6)"),
    ("binomial(20, theta)", 7, "haldane", "beta(7, 13)"),
    ("bernoulli(p)", [True, False, True], "jeffreys", "beta(2.5, 1.5)"),
    ("geometric(theta)", [1, 4], "beta(2, 3)", "beta(4, 6)"),
    ("negative_binomial(3, theta)", [1, 4], "jeffreys", "beta(6, 5.5)"),
    ("normal(theta, 2)", [0.1, 0.2, 0.6], "normal(1, 2)", "normal(0.475, 1)"),
    ("normal(1, sqrt(v))", [0, 3], "inverse_gamma(2, 1)", "inverse_gamma(3, 3.5)"),
    ("normal(1, 1/sqrt(tau))", [0, 3], "gamma(2, rate=1)", "gamma(3, rate=3.5)"),
    ("exponential(rate=theta)", WAITS, "jeffreys", "gamma(5, rate=76.5)"),
    ("exponential(scale=theta)", WAITS, "jeffreys", "inverse_gamma(5, 76.5)"),
    ("gamma(2, rate=theta)", WAITS, "exponential(rate=0.5)", "gamma(11, rate=77)"),
    ("inverse_gamma(2, theta)", [2, 4], "flat", "gamma(5, rate=0.75)"),
    ("laplace(1, theta)", [0, 3, 4], "jeffreys", "inverse_gamma(3, 6)"),
    ("uniform(0, theta)", WAITS, "pareto(2, 10)", "pareto(7, 43)"),
]


@pytest.mark.parametrize(("model", "data", "prior", "expected"), CONJUGATE)
def test_conjugate_pairs_come_back_by_name(model, data, prior, expected):
    assert sr.posterior(model, data, prior) == sr.distribution(expected)


@pytest.fixture(scope="module")
def unaided():
    """A registry whose plugins declare no conjugate pair."""

    class Silent:
        @sr.hookimpl(wrapper=True)
        def steinreg_likelihood(self):
            yield

    registry = sr.Registry()
    registry.register(Silent())
    return registry


@pytest.mark.parametrize(("model", "data", "prior", "expected"), CONJUGATE)
def test_conjugate_pairs_agree_with_the_generic_route(model, data, prior, expected, unaided):
    generic, named = sr.posterior(model, data, prior, registry=unaided), sr.distribution(expected)
    assert generic.name == "posterior"
    x = named.quantile(0.3, 4)
    assert_digits(generic.cdf(x, 9), str(named.cdf(x)), 9)


def test_every_declared_jeffreys_prior_is_the_root_of_the_information():
    registry, compared = sr.default_registry(), 0
    for family in registry.families.values():
        example = sr.distribution(family.examples[0]).family if family.examples else None
        for name, value in example.arguments().items() if example and not hasattr(family, "law") else ():
            found = registry.resolve("likelihood", family=example, parameter=name, x=Fraction(1))
            if found is None or found.jeffreys is None:
                continue
            model = Model(attrs.evolve(example, **{name: "theta"}), "theta", registry)
            if moving_ends(model, {}, Fraction(37, 61)):
                continue
            rest = []
            for t in (Fraction(value), Fraction(value) * Fraction(3, 4) + Fraction(1, 8)):
                # Hellinger's distance over a short step is the root of the information times a constant.
                root = float(
                    sr.distance(model.member(t), model.member(t + Fraction(1, 1000)), "hellinger", digits=4)
                )
                rest.append(
                    root / float(t) ** found.jeffreys.power / float(1 - t) ** found.jeffreys.complement
                )
            assert rest[0] == pytest.approx(rest[1], rel=0.01), model
            compared += 1
    assert compared > 40


def test_a_million_floats_are_summed_as_the_decimals_that_they_print_as():
    data = np.tile(np.random.default_rng(2).normal(size=1000), 1000)
    assert sr.posterior("normal(theta, 1)", data).parameters["mu"] == sum(
        Fraction(repr(x)) for x in data[:1000].tolist()
    ) / Fraction(1000)


def test_every_way_to_give_the_data(tmp_path):
    (file := tmp_path / "trials.csv").write_text("hits,n,times\n1,4,2\n3,5,1\n0,9,0\n")
    table, model = {"hits": [1, 3, 0], "n": [4, 5, 9], "times": [2, 1, 0]}, "binomial(n=n, p=theta)"
    ways = [
        sr.posterior(model, data, weights="times") for data in (table, pd.DataFrame(table), file, str(file))
    ]
    ways.append(sr.posterior(model, "1, 1, 3", columns={"n": (4, 4, 5)}))
    ways.append(
        sr.posterior(model, iter([Fraction(1), Decimal(3)]), columns={"n": ["4", "5"]}, weights=[2, 1])
    )
    assert set(ways) == {sr.distribution("beta(6, 9)")}


def test_columns_that_vary_by_row():
    exposure = sr.posterior("poisson(theta*t)", [3, 0, 7], "jeffreys", columns={"t": [1.5, 0.2, 4]})
    assert exposure == sr.distribution("gamma(10.5, rate=5.7)")
    errors = sr.posterior("normal(theta, s)", {"y": [1, 4], "s": [1, 2]})
    assert errors == sr.distribution("normal(1.6, sqrt(0.8))")


def test_a_long_likelihood_against_quadrature():
    want = mean_of(lambda t: cauchy_likelihood(t) * mp.npdf(t, 0, 30), [-mp.inf, 15, 24, 27, 30, 40, mp.inf])
    assert_digits(sr.posterior("cauchy(theta, 3)", CAUCHY, "normal(0, 30)").mean(), want, 12)
    written = sr.posterior(
        lambda t, x: -math.log(9 + (x - t) ** 2), CAUCHY, lambda t: math.exp(-t * t / 1800)
    )
    assert_digits(written.mean(), want, 12)
    assert_digits(sr.posterior("cauchy(theta, 3)", CAUCHY, "exp(-theta**2/1800)").mean(16), want, 16)


def test_thousands_of_rows_against_a_closed_form(unaided):
    data = np.random.default_rng(3).exponential(size=5000)
    named = sr.posterior("exponential(rate=theta)", data)
    generic = sr.posterior("exponential(rate=theta)", data, registry=unaided)
    assert_digits(generic.variance(), str(named.variance(20)), 12)
    assert_digits(generic.log_density(3), str(named.log_density(3, 20)), 12)
    far = np.array([0.8, 0.9, 1.0, 1.2])
    assert generic.cdf(far, 6) == pytest.approx(named.cdf(far), rel=1e-5)


def test_functions_with_branches_or_only_floats():
    def coin(p, x):
        return math.log(p if x == 1 else 1 - p)

    assert_digits(sr.posterior(coin, [1, 0, 1]).mean(), "0.6", 12)
    assert_digits(
        sr.posterior(lambda p: 2 * np.log(p) + np.log1p(-p), prior="haldane", low=0, high=1).mean(),
        mp.mpf(2) / 3,
        12,
    )
    in_floats = sr.posterior(lambda t, x: -(float(repr(float(x - t))) ** 2) / 2, [1, 2, 6])
    assert_digits(in_floats.variance(8), mp.mpf(1) / 3, 8)
    stepped = sr.posterior("normal(theta, 1)", 0, lambda t: 1 if t > 0 else 0)
    assert_digits(stepped.mean(), mp.sqrt(2 / mp.pi), 12)


def test_a_strangers_family_with_jeffreys_prior():
    @attrs.frozen
    class Ramp(sr.Family):
        name = "ramp"
        width: sr.Number = sr.parameter(sr.POSITIVE)

        def support(self):
            return sr.interval(0)

        def log_density(self, x, m):
            return m.log(2 * x / self.width) - m.square(x) / self.width

        def bulk(self, m):
            return m.sqrt(self.width), m.sqrt(self.width)

    # A scale family, so the prior is 1/width and the posterior is an inverse gamma.
    found = sr.posterior(Ramp("theta"), [1, 2, 3, 1, 2, 1], "jeffreys")
    assert_digits(found.quantile(0.5, 8), str(sr.distribution("inverse_gamma(6, 20)").quantile(0.5)), 8)


def test_jeffreys_prior_of_a_natural_parameter_and_through_a_link():
    def shape(t):
        return mp.sqrt(mp.psi(1, t)) * mp.mpf(24) ** t / mp.gamma(t) ** 3

    assert_digits(
        sr.posterior("gamma(theta, rate=1)", [2, 3, 4], "jeffreys").mean(),
        mean_of(shape, [0, 1, 3, 7, 40]),
        12,
    )

    def dose(t):
        chances = [1 / (1 + mp.exp(-t * z)) for z in (-1, 2)]
        information = 5 * chances[0] * (1 - chances[0]) + 4 * 3 * chances[1] * (1 - chances[1])
        return (
            mp.sqrt(information)
            * chances[0] ** 2
            * (1 - chances[0]) ** 3
            * chances[1] ** 2
            * (1 - chances[1])
        )

    found = sr.posterior(
        "binomial(n, 1/(1 + exp(-theta*z)))", {"x": [2, 2], "n": [5, 3], "z": [-1, 2]}, "jeffreys"
    )
    assert_digits(found.mean(9), mean_of(dose, [-20, -3, 0, 1, 4, 20]), 9)


def test_ranges_that_the_data_sets():
    assert str(sr.posterior("uniform(theta, theta + 3)", [1, 2, 3.5]).support) == "(0.5, 1)"
    assert (
        str(sr.posterior("uniform(0, theta*t)", [4, 6, 7, 1], columns={"t": [2, 2.5, 7, 1]}).support)
        == "(2.4, inf)"
    )
    assert str(sr.posterior("gev(shape=theta)", [-2, 0, 4], "normal").support) == "(-0.25, 0.5)"
    assert str(sr.posterior("hypergeometric(50, k, 10)", [3, 6]).support) == "{6, …, 43}"


def test_kinks():
    want = mean_of(lambda t: mp.exp(-abs(t - 1) - abs(t - 2) - abs(t - 6)), [-mp.inf, 1, 2, 6, mp.inf])
    assert_digits(sr.posterior("laplace(theta, 1)", [1, 2, 6]).mean(), want, 12)


def test_kinks_that_are_left_to_the_quadrature():
    data = [-90, -70, 0, 1, 3, 60, 100]
    found = sr.posterior("laplace(theta, 1)", data)
    assert found.support.knots == [0, 1, 3]
    cuts = [-mp.inf, -90, -70, -20, -5, 0, 1, 3, 8, 20, 60, 100, mp.inf]
    assert_digits(found.mean(), mean_of(lambda t: mp.exp(-sum(abs(t - x) for x in data)), cuts), 12)


def test_a_model_built_from_others():
    def likelihood(t):
        return (3 + 7 * mp.exp(-t)) ** 2 * t**4 * mp.exp(-2 * t)

    found = sr.posterior("mixture([finite([0]), poisson(theta)], [0.3, 0.7])", [0, 0, 1, 3])
    assert_digits(found.mean(), mean_of(likelihood, [0, 1, 4, 10, mp.inf]), 12)


def test_whole_parameters_and_priors_with_atoms():
    tanks = sr.posterior("discrete_uniform(1, N)", [19, 40, 42, 60], "1/N")
    assert_digits(tanks.mean(), mp.zeta(4, 60) / mp.zeta(5, 60), 12)
    assert_digits(
        sr.posterior("bernoulli(theta)", [1, 1, 0], "finite([0, 0.25, 0.5, 1])").density(0.5),
        mp.mpf(8) / 11,
        12,
    )
    spike = sr.posterior("bernoulli(theta)", [1, 1, 0], "mixture([finite([0.5]), uniform])")
    assert_digits(spike.density(0.5), "0.6", 12)


def test_humps_that_are_narrow_and_close_together():
    data, scale = [1000, 1001, -250], mp.mpf("0.001")
    # The likelihood is rational, so its moments are sums of residues.
    poles = [x + 1j * scale for x in data]
    residues = [1 / mp.fprod((z - x) ** 2 + scale**2 for x in data if x != z.real) for z in poles]
    want = mp.re(mp.fdot(residues, poles) / mp.fsum(residues))
    assert_digits(sr.posterior("cauchy(theta, 0.001)", data).mean(), want, 12)


def test_two_far_humps():
    found = sr.posterior("normal(theta**2, 0.001)", [400], "laplace(30, 40)")
    assert_digits(found.cdf(0, 6), 1 / (1 + mp.e), 6)


def test_data_far_from_the_prior():
    def density(t):
        return mp.exp(-((t - 10**6) ** 2) / 2) / (1 + t * t)

    found = sr.posterior("normal(theta, 1)", 10**6, "cauchy")
    assert_digits(found.mean(15), mean_of(density, [10**6 + k for k in (-12, -4, 0, 4, 12)]), 15)


def test_a_hump_narrower_than_floats_can_place():
    far = sr.posterior("logistic(theta)", [10**15 + x for x in range(-5, 6)], "flat")
    assert_digits(far.cdf(10**15, 4), 0.5, 4)


def test_a_parameter_on_the_log_scale():
    assert_digits(sr.posterior("poisson(exp(theta))", [1, 2, 4]).variance(), mp.psi(1, 7), 12)


def test_huge_counts():
    # The prior is a beta(2, 1) that does not say so.
    found = sr.posterior("binomial(1e20, theta)", 10**20 - 3, "triangular(0, 1, 1)")
    a, b = mp.mpf(10**20 - 1), 4
    assert_digits(found.variance(), a * b / ((a + b) ** 2 * (a + b + 1)), 12)


def test_a_posterior_is_a_distribution_like_any_other():
    found = sr.posterior("cauchy(theta, 1)", [0], "flat")
    assert_digits(sr.distance(found, "cauchy(1, 1)", "kolmogorov"), 2 * mp.atan(0.5) / mp.pi, 12)
    assert_digits(sr.distribution("affine", found, shift=1, scale=2).cdf(3), "0.75", 12)
    assert str(found.variance()) == "inf"
    for each in (
        found,
        sr.posterior("gamma(theta, rate=1)", [2, 3], "jeffreys"),
        sr.posterior("poisson(theta)", 3),
    ):
        assert (copy := pickle.loads(pickle.dumps(each))) == each
        assert copy.cdf(2, 6) == each.cdf(2, 6)


@pytest.mark.parametrize(
    ("model", "data", "options", "message"),
    [
        (
            "binomial(20, theta)",
            0,
            {"prior": "haldane"},
            "improper: its mass is infinite as theta tends to 0",
        ),
        ("bernoulli(theta)", [1, 1], {"prior": "haldane"}, "improper.* tends to 1"),
        ("student_t(df)", CAUCHY, {}, "improper.* df tends to inf"),
        ("student_t(df)", np.random.default_rng(0).standard_cauchy(3000), {}, "improper"),
        ("exponential(scale=theta)", 2, {}, "improper"),
        ("binomial(20, theta)", [3, 21], {}, "Observation 2 is 21, which is outside the support"),
        ("poisson(theta)", [1, 2.5, 7], {}, "Observation 2 is 2.5"),
        ("exponential(rate=theta)", [1, -1e-300], {}, "Observation 2"),
        ("gamma(theta, rate=1)", [1, 0], {}, "Observation 2 is 0"),
        ("mixture([finite([0]), poisson(theta)])", [0, 0.5, 3], {}, "Observation 2 is 0.5"),
        ("binomial(n, theta)", [1, 1], {"columns": {"n": [3, 2.5]}}, "Row 2 .* n must be a whole number"),
        ("uniform(theta, theta + 1)", [0, 3], {}, "No value of theta"),
        ("uniform(0, theta)", [5], {"prior": "uniform(0, 4)"}, "no mass where the likelihood has any"),
        ("bernoulli(theta)", [0, 1], {"prior": "finite([0, 1])"}, "no mass where the likelihood has any"),
        ("uniform(0, theta)", [5, 6], {"prior": "jeffreys"}, "no Fisher information"),
        ("binomial(n, 0.3)", [5], {"prior": "normal"}, "n is a whole number"),
        ("poisson(theta)", [5], {"prior": "haldane"}, "for a probability"),
        ("poisson(theta)", [5], {"prior": "jefreys"}, "Did you mean 'jeffreys'"),
        ("poisson(theta)", [5], {"prior": "gamma(a, rate=1)"}, "'a' is a free parameter"),
        ("poisson(3)", [5], {}, "needs one free parameter"),
        ("normal(a, b)", [5], {}, "has a, b"),
        ("poisson(theta)", None, {}, "needs data"),
        ("poisson(theta)", [], {}, "at least one value"),
        ("poisson(theta)", [1, math.nan], {}, "item 1 is nan"),
        ("poisson(theta)", [[1, 2], [3, 4]], {}, "The data"),
        ("poisson(theta)", [1, 2], {"weights": [1]}, "one value for each of the 2 rows"),
        ("poisson(theta)", [1, 2], {"weights": [1, -1]}, "weights must"),
        ("poisson(theta)", [1, 2], {"weights": [0, 0]}, "At least one weight"),
        ("poisson(theta)", {"a": [1], "b": [2]}, {}, "Name the column"),
        ("laplace(theta, 1)", np.arange(600), {}, "The limit is 500"),
        (lambda t, x: -((x - t) ** 2), [1], {"prior": "jeffreys"}, "needs a family"),
    ],
)
def test_bad_input_names_its_cause(model, data, options, message):
    with pytest.raises(sr.InputError, match=message):
        sr.posterior(model, data, **options)
