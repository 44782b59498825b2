import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import steinreg as sr
from helpers import assert_digits, mp, run

SHIFT = sr.lecam_test("normal(0, 1)", "normal(1, 1)")
COUNTS = sr.lecam_test("poisson(3)", "poisson(5)")
RUNS, SIZE = 500, 30


def rejection_rate(test, samples):
    return np.mean([test.decide(sample).reject for sample in samples])


def is_near(rate, chance):
    return abs(rate - float(chance)) < 4 * np.sqrt(float(chance) * (1 - float(chance)) / RUNS)


@pytest.mark.parametrize(
    ("test", "null", "alternative", "edge"),
    [(SHIFT, stats.norm(0), stats.norm(1), 0.5), (COUNTS, stats.poisson(3), stats.poisson(5), 3.5)],
    ids=["normal", "poisson"],
)
def test_simulated_errors_are_within_their_bounds(test, null, alternative, edge):
    random = np.random.default_rng(5)
    from_null, from_centre = (law.rvs((RUNS, SIZE), random_state=random) for law in (null, alternative))
    # The worst member of the ball moves a mass equal to the radius out of the rejection set.
    moved = (from_centre > edge) & (random.random((RUNS, SIZE)) < float(test.radius) / alternative.sf(edge))
    from_worst = np.where(moved, 0, from_centre)
    first, second = test.errors(SIZE)
    type_i, type_ii = rejection_rate(test, from_null), 1 - rejection_rate(test, from_worst)
    assert is_near(type_i, first)
    assert is_near(type_ii, second)
    assert 1 - rejection_rate(test, from_centre) < type_ii
    assert max(type_i, type_ii, first, second) < test.error_bound(SIZE)
    simple = test.simple
    errors = rejection_rate(simple, from_null[:, :8]), 1 - rejection_rate(simple, from_centre[:, :8])
    assert 0 < max(errors) < simple.error_bound(8) < simple.exponential_bound(8)


def test_the_simple_bounds():
    """Between N(0, 1) and N(d, 1), 1 − hellinger² is exp(−d²/8)."""
    assert_digits(SHIFT.simple.error_bound(100), mp.exp(-12.5), 12)
    assert_digits(SHIFT.simple.exponential_bound(100), mp.exp(100 * mp.expm1(-0.125)), 12)
    assert SHIFT.simple.sample_size(0.05) == mp.ceil(8 * mp.log(20))
    assert_digits(sr.lecam_test("normal", "normal(30, 1)").simple.error_bound(2), mp.exp(-225), 12)
    apart = sr.lecam_test("uniform(0, 1)", "uniform(2, 3)").simple
    assert (apart.error_bound(1), apart.sample_size(0.01)) == (0, 1)


def test_the_statistics():
    data = [0.1, 0.7, 0.7, 2.5]
    assert SHIFT.decide(data) == sr.Decision(reject=True, n=4, statistic=3, critical=1)
    assert SHIFT.simple.decide(data).statistic == 2
    assert SHIFT.simple.decide([0.2, 0.8]) == sr.Decision(reject=False, n=2, statistic=0, critical=0)


def test_an_observation_at_the_crossing_is_placed_exactly():
    assert SHIFT.decide([0.5, Fraction(1, 2) + Fraction(1, 10**40), "0.5 - 1e-40"]).statistic == 1


@pytest.mark.parametrize("container", [list, tuple, iter, np.array, pd.Series])
def test_weights_repeat_observations(container):
    for test in (COUNTS, COUNTS.simple):
        assert test.decide(container([7, 2, 7, -1]), container([2, 1, 1, 0])) == test.decide([7, 7, 7, 2])


def test_observations_on_edges_and_shifted_lattices():
    assert sr.lecam_test("exponential(rate=1)", "exponential(rate=2)").decide("-1, 0, 0.5, 1").statistic == 2
    shifted = sr.lecam_test(*(f"affine(poisson({mean}), shift=0.1, scale=0.2)" for mean in (3, 5)))
    data = [0.7, 0.9, 1.1, 1.1]
    assert shifted.decide([*data, 1]).statistic == 3
    assert_digits(shifted.simple.decide(data).statistic, 17 * mp.log(mp.mpf(5) / 3) - 8, 6)


def test_data_that_a_hypothesis_rules_out():
    test = sr.lecam_test("uniform(0, 2)", "uniform(1, 3)")
    assert test.simple.decide([1.5, 2.5]).statistic == float("inf")
    assert test.decide([0.5, 2.5, 7]).statistic == 1
    with pytest.raises(sr.InputError, match="each rules out an observation"):
        test.simple.decide([0.5, 2.5])
    with pytest.raises(sr.InputError, match=r"2\.5 is impossible under both"):
        COUNTS.simple.decide([2, 2.5])


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        (([],), "at least one value"),
        (([1.0, float("nan")],), "nan"),
        (([1.0, float("inf")],), "finite"),
        ((np.ones((2, 2)),), "one column"),
        (([[1, 2], [3, 4]],), "Expected a number"),
        (([1, 2], [1]), "each of the 2 rows"),
        (([1, 2], [1, 0.5]), "whole numbers"),
        (([1, 2], [1, -1]), "≥ 0"),
    ],
)
def test_bad_data(sample, message):
    with pytest.raises(sr.InputError, match=message):
        SHIFT.decide(*sample)


def test_the_command(tmp_path):
    file = tmp_path / "counts.csv"
    file.write_text("count,times\n2,60\n6,39\n2.5,1\n")
    arguments = "test", "poisson(3)", "poisson(5)", "--data", file, "--column", "count", "--weights", "times"
    found = json.loads(run(*arguments, "--json").stdout)
    alpha, beta = stats.poisson.sf(3, 3), stats.poisson.sf(3, 5)
    critical = int(100 * (3 * alpha + beta) / 4)
    assert found["rejection_set"] == "{4, …}"
    assert found["decision"] == {
        "ball": {"reject": False, "n": "100", "statistic": "39", "critical": str(critical)},
        "simple": None,
    }
    assert float(found["errors"][0]["type_i"]) == pytest.approx(stats.binom.sf(critical, 100, alpha))
    assert "2.5 is impossible under both" in run(*arguments).stdout


@pytest.mark.parametrize(
    "options", [["--level", "5"], ["--n", "0"], ["--radius", "1"], ["--column", "x"], ["--plot", "a.doc"]]
)
def test_the_command_refuses_bad_options(options):
    result = run("test", "normal", "normal(1, 1)", *options)
    assert (result.exit_code, result.stdout) == (2, "")
