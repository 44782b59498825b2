"""Arguments of the wrong kind get an InputError, whichever function they are given to."""

import math

import numpy as np
import pytest

import steinreg as sr

DRAWS = np.arange(40.0).reshape(20, 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sr.compare("normal", "cauchy", setting=[]), "Unknown setting"),
        (lambda: sr.check("forward", registry="x"), "must be a Registry"),
        (lambda: sr.distance("normal", "cauchy", registry="x"), "must be a Registry"),
        (lambda: sr.distribution("poisson(lambda=3)"), "'lambda' cannot be a name"),
        (lambda: sr.distribution("student-t(5)"), "no hyphen"),
        (lambda: sr.distribution("@a.csv"), "read_table"),
        (lambda: sr.distribution(math.exp), "sr.density"),
        (lambda: sr.density("exp(-x*x)", breaks=object()), "breaks"),
        (lambda: sr.read_table(None), "name of a file"),
        (lambda: sr.read_table("a\0b"), "name of a file"),
        (lambda: sr.plot_laws("normal", "cauchy", 1), "name of a file"),
        (lambda: sr.plot_laws("normal", "cauchy", comparisons=None), "results of compare"),
        (lambda: sr.sweep("normal", "normal(m)", m=[1], output=1), "name of a file"),
        (lambda: sr.sweep("normal", "normal(m)", {"m": [1, 2]}), "by keyword"),
        (lambda: sr.sweep("normal", "normal(m)", m=[1], bounds=[[1]]), "Unknown tv bound"),
        (lambda: sr.stein("normal").solve("x", math.nan), "nan"),
        (lambda: sr.stein("normal").sample_residual([10**400, 1]), "finite numbers"),
        (lambda: sr.stein("normal").sample_residual([1, 2], None), "Expected a function"),
        (lambda: sr.ball_mass_of_draws(DRAWS, [10**400, 0], 1), "real numbers"),
        (lambda: sr.prior_impact_of_draws(DRAWS, -DRAWS, "1e-400"), "within 10"),
    ],
)
def test_refused(call, message):
    with pytest.raises(sr.InputError, match=message):
        call()


def test_a_natural_guess_leads_to_the_right_call():
    with pytest.raises(AttributeError, match=r"sr.distribution\("):
        sr.zero_bias("uniform")
    with pytest.raises(AttributeError, match="density"):
        sr.distribution("normal").pdf(0)


def test_a_comparison_prints_as_a_table():
    rows = [line.split() for line in str(sr.compare("normal", "normal(1)", "kl", digits=3)).splitlines()]
    assert ["distance", "0.500"] in rows
