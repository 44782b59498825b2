import json

import numpy as np
import pytest

import steinreg as sr
from helpers import assert_digits, mp, run
from steinreg.bayes.growth import draw

QUARTILE = mp.sqrt(2) * mp.erfinv(0.5)


def assert_ball(ball, centre, radius, digits=12):
    assert_digits(ball.center, centre, digits)
    assert_digits(ball.radius, radius, digits)


@pytest.mark.parametrize(
    ("spec", "centre", "radius"),
    [
        ("normal(0, 2)", 0, 2 * QUARTILE),
        ("normal(1e9, 1e-6)", 10**9, QUARTILE / 10**6),
        ("exponential(rate=1)", mp.log(2) / 2, mp.log(2) / 2),
        ("beta(3, 1)", (1 + mp.cbrt(0.5)) / 2, (1 - mp.cbrt(0.5)) / 2),
        ("beta(0.001, 1)", mp.mpf(2) ** -1001, mp.mpf(2) ** -1001),
        ("beta(0.5, 0.5)", 0.25, 0.25),
        ("uniform(2, 4)", 2.5, 0.5),
        ("laplace(1, 1)", 1, mp.log(2)),
        ("mixture([normal(-30, 1), normal(30, 2)], [0.2, 0.8])", 30, 2 * mp.sqrt(2) * mp.erfinv(0.625)),
        ("mixture([uniform(0, 1), uniform(2, 3), uniform(5, 9)])", 1.25, 1.25),
        ("mixture([finite([1]), uniform(2, 6)], [3, 5])", "1.9", "0.9"),
        ("binomial(3, 0.5)", 1.5, 0.5),
        ("poisson(0.2)", 0, 0),
        ("geometric(0.001)", 347, 346),
        ("finite([1, 2.5, 2.6, 9])", "2.55", "0.05"),
    ],
)
def test_smallest_balls(spec, centre, radius):
    assert_ball(sr.smallest_ball(spec), centre, radius)


def stationary_ends(shape, stretch, guess, mass=0.5):
    """Where a gamma's density per unit of a stretched parameter is level across an interval with this mass."""

    def level(t):
        return t ** (shape - 1) * mp.exp(-t) / stretch(t)

    with mp.workdps(40):
        return mp.findroot(
            lambda a, b: (level(a) - level(b), mp.gammainc(shape, a, b, regularized=True) - mass), guess
        )


def test_a_skewed_posterior_to_many_digits():
    low, high = stationary_ends(3, lambda t: 1, (0.4, 5.5), mp.mpf("0.9"))
    assert_ball(sr.smallest_ball("gamma(3, rate=1)", 0.9, digits=25), (low + high) / 2, (high - low) / 2, 25)


def test_balls_in_the_hellinger_distance():
    # Between Poisson laws it is a function of the difference of the roots.
    posterior = sr.posterior("poisson(theta)", 2)
    low, high = map(mp.sqrt, stationary_ends(3, lambda t: 1 / mp.sqrt(t), (1.5, 3.5)))
    radius = mp.sqrt(1 - mp.exp(-((high - low) ** 2) / 8))
    assert_ball(sr.smallest_ball(posterior, metric="hellinger", digits=8), (low + high) ** 2 / 4, radius, 8)
    reach = mp.sqrt(-2 * mp.log(1 - mp.mpf("0.09")))
    for centre, ends in (
        (4, ((2 - reach) ** 2, (2 + reach) ** 2)),
        (0.04, (0, (mp.mpf("0.2") + reach) ** 2)),
    ):
        assert_digits(
            sr.ball_mass(posterior, centre, 0.3, metric="hellinger"),
            mp.gammainc(3, *ends, regularized=True),
            12,
        )


def test_balls_in_tv():
    ball = sr.smallest_ball("normal(3, 0.5)", metric="tv", model="normal(theta, 2)", digits=8)
    assert_ball(ball, 3, 2 * mp.ncdf(QUARTILE / 8) - 1, 8)
    assert_digits(sr.ball_mass(sr.posterior("bernoulli(theta)", 1), 0.5, 0.1, metric="tv"), "0.2", 12)


def test_a_ball_that_falls_into_two_intervals():
    model, reach = "normal(theta**2, 1)", 2 * mp.sqrt(2) * mp.erfinv(mp.mpf("0.2"))
    want = 2 * (mp.ncdf(mp.sqrt(1 + reach)) - mp.ncdf(mp.sqrt(1 - reach)))
    assert_digits(sr.ball_mass("normal", 1, 0.2, metric="tv", model=model), want, 12)


def test_masses():
    assert_digits(sr.ball_mass("normal", 1, 1), mp.ncdf(2) - 0.5, 12)
    assert_digits(sr.ball_mass("normal", 50, 1), mp.ncdf(-49) - mp.ncdf(-51), 12)
    assert_digits(sr.ball_mass("normal", 0, 1e-30), mp.erf(mp.mpf("1e-30") / mp.sqrt(2)), 12)
    assert [str(sr.ball_mass("beta(2, 3)", centre, 1)) for centre in (0.5, 3)] == ["1", "0"]


@pytest.mark.parametrize(
    ("centre", "radius", "eighths"),
    [(1.5, 0.5, 0), (1.5, 1.5, 6), (1, 1, 3), (0, 3, 7), (1.5, 1.6, 8), (1, 0, 0)],
)
def test_a_ball_leaves_out_the_atoms_on_its_edge(centre, radius, eighths):
    assert_digits(sr.ball_mass("binomial(3, 0.5)", centre, radius), eighths / 8, 12)


def test_draws_are_handed_on():
    draws = np.random.default_rng(0).normal(size=(400, 2))
    assert np.array_equal(sr.smallest_ball(draws).center, sr.smallest_ball_of_draws(draws).center)
    assert float(sr.ball_mass(draws, [0, 0], 1)) == np.mean(np.hypot(*draws.T) < 1)


@pytest.mark.parametrize(
    ("model", "truth", "metric", "epsilon"),
    [
        ("cauchy(theta, 1)", 2, "parameter", 0.7),
        ("poisson(theta)", 3, "hellinger", 0.12),
        ("bernoulli(theta)", 0.3, "tv", 0.15),
    ],
)
def test_the_estimate_is_within_twice_a_radius_that_holds_most_of_the_mass(model, truth, metric, epsilon):
    held = 0
    for seed in range(3 if metric == "parameter" else 1):
        found = sr.concentration(
            model, truth=truth, radius=epsilon, metric=metric, sizes=[3, 25, 60], seed=seed, digits=3
        )
        for step in (step for step in found.steps if step.mass > 0.5):
            laws = (sr.distribution(model).substitute(theta=t) for t in (truth, step.ball.center))
            gap = (
                abs(float(step.ball.center) - truth) if metric == "parameter" else sr.distance(*laws, metric)
            )
            assert gap <= 2 * epsilon
            assert step.ball.radius <= epsilon
            held += 1
    assert held >= 2


def test_prefixes_of_the_data():
    first, second = sr.concentration(
        "bernoulli(theta)", [1, 0, 1], "haldane", truth=0.5, radius=0.25, sizes=[1, 3]
    ).steps
    assert first.mass is None
    assert "improper" in first.reason
    assert_digits(second.mass, 0.5, 6)
    assert_digits(second.ball.radius, (1 - mp.sqrt(0.5)) / 2, 6)
    assert_digits(second.impact, mp.quad(lambda t: abs(t**2 - 4 * t**3 + 3 * t**4), [0, mp.mpf(1) / 3, 1]), 6)


@pytest.mark.parametrize(
    "spec", ["normal(-3, 2)", "gamma(0.1, rate=1)", "poisson(4)", "finite([-1.5, 0, 0.3])"]
)
def test_draws_follow_their_law(spec):
    law = sr.distribution(spec)
    sample = draw(law.law, 1000, 1)
    assert sr.distance(sample, law, "kolmogorov", digits=3) < 0.06
    assert np.array_equal(sample[:10], draw(law.law, 10, 1))


def test_a_simulation_on_the_command_line(tmp_path):
    arguments = (
        "prior",
        "poisson(theta)",
        "--prior",
        "jeffreys",
        "--simulate",
        30,
        "--truth",
        3,
        "--digits",
        4,
    )
    steps = json.loads(run(*arguments, "--json", "--plot", tmp_path / "growth.svg").stdout)["steps"]
    assert [(step["n"], float(step["impact"])) for step in steps] == [
        (n, float(f"{0.5 / n:.4g}")) for n in (1, 2, 5, 10, 20, 30)
    ]
    assert "impact against flat" in (tmp_path / "growth.svg").read_text()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sr.smallest_ball("normal", 1), "mass must be"),
        (lambda: sr.smallest_ball("normal", metric="kl"), "Unknown metric"),
        (lambda: sr.smallest_ball("normal", metric="tv"), "give model="),
        (lambda: sr.ball_mass("normal", 0, -1), "radius must be"),
        (lambda: sr.ball_mass(sr.posterior("poisson(theta)", 1), -1, 0.1, metric="tv"), "mu must be"),
        (lambda: sr.concentration("poisson(theta)", [1, 2], sizes=[5]), "only 2 rows"),
        (lambda: sr.concentration("poisson(theta)", truth=1, sizes=[10**8]), "A size must be"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(sr.InputError, match=message):
        call()
