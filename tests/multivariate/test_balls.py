import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

import steinreg as sr


def test_ball_mass_against_the_chi_law():
    draws = np.random.default_rng(0).normal(size=(20_000, 5))
    mass = sr.ball_mass_of_draws(draws, np.zeros(5), 2)
    true = stats.chi(5).cdf(2)
    assert mass.standard_error == pytest.approx(np.sqrt(true * (1 - true) / 20_000), rel=0.1)
    assert abs(float(mass) - true) < 4 * mass.standard_error
    assert repr(sr.ball_mass_of_draws(draws, np.zeros(5), 99)) == "1.000000 ± 5e-05 (estimate)"


@pytest.mark.parametrize("dimension", [1, 2, 3, 25])
@pytest.mark.parametrize("shape", ["normal", "skewed", "two humps", "heavy"])
def test_no_draw_centres_a_smaller_ball(dimension, shape):
    rng = np.random.default_rng(dimension)
    draws = rng.normal(size=(601, dimension))
    draws = {
        "normal": draws + 1e6,
        "skewed": np.exp(draws),
        "two humps": draws + 30 * rng.choice([0, 1, 1, 1, 2], (601, 1)),
        "heavy": draws / rng.normal(size=(601, 1)),
    }[shape]
    ball = sr.smallest_ball_of_draws(draws)
    assert (np.linalg.norm(draws - ball.center, axis=1) <= float(ball.radius) * (1 + 1e-12)).sum() >= 301
    assert float(ball.radius) <= np.sort(cdist(draws, draws))[:, 300].min() * (1 + 1e-9)


def test_the_smallest_ball_of_a_normal_law():
    ball = sr.smallest_ball_of_draws(np.random.default_rng(1).normal(3, 1, (4000, 8)), mass=0.9)
    assert abs(float(ball.radius) - stats.chi(8).ppf(0.9)) < 4 * ball.radius.standard_error
    assert np.linalg.norm(ball.center - 3) < 3 * ball.center_error < 1


def posterior_of_mean(truth, n, rng):
    return rng.normal(rng.normal(truth, size=(n, 3)).mean(0), n**-0.5, (1000, 3))


def posterior_of_covariance(truth, n, rng):
    data = rng.multivariate_normal([0, 0], truth, n)
    return stats.invwishart(n + 3, np.eye(2) + data.T @ data).rvs(1000, random_state=rng)


@pytest.mark.parametrize(
    "posterior, truth", [(posterior_of_mean, [1, -2, 0.5]), (posterior_of_covariance, [[1, 0.5], [0.5, 2]])]
)
def test_consistency(posterior, truth):
    rng = np.random.default_rng(2)
    samples = [posterior(truth, n, rng) for n in (10, 100, 100_000)]
    masses = [float(sr.ball_mass_of_draws(draws, truth, 0.2)) for draws in samples]
    assert masses[0] < masses[1] < masses[2] == 1
    for draws in samples:
        distances = np.linalg.norm((draws - truth).reshape(1000, -1), axis=1)
        assert np.linalg.norm(sr.smallest_ball_of_draws(draws).center - truth) <= 3 * np.sort(distances)[500]


def test_equal_draws():
    ball = sr.smallest_ball_of_draws(np.ones((20, 2)))
    assert (ball.center.tolist(), ball.radius) == ([1, 1], 0)


def test_bad_input():
    draws = np.zeros((20, 2))
    for call, message in [
        (lambda: sr.ball_mass_of_draws(draws, [0, 0, 0], 1), r"shape \(2,\), but center has \(3,\)"),
        (lambda: sr.ball_mass_of_draws(draws, [0, 0], -1), "radius must be"),
        (lambda: sr.smallest_ball_of_draws(draws, 1.5), "mass must be"),
        (lambda: sr.smallest_ball_of_draws(draws + np.inf), "finite"),
        (lambda: sr.smallest_ball_of_draws([[1, 2], [3]]), "array of real numbers"),
    ]:
        with pytest.raises(sr.InputError, match=message):
            call()
