import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import steinreg as sr
from helpers import assert_digits, mp


def test_masses_tails_quantiles_and_moments():
    d = sr.distribution("finite(values=[2.5, -1, 2.5, 7, 4], weights=[1, 2, 3, 2, 0])")
    assert [d.density(x) for x in (-1, 2.5, 4)] == [0.25, 0.5, 0]
    assert [d.cdf(x) for x in (-2, -1, 2.4, 2.5, 7)] == [0, 0.25, 0.25, 0.75, 1]
    assert [d.quantile(level) for level in (0.25, 0.26, 0.75, 0.76)] == [-1, 2.5, 2.5, 7]
    assert (d.mean(), d.variance()) == (2.75, 8.0625)


def test_a_long_array_is_a_distribution_like_any_other():
    values = np.random.default_rng(0).normal(size=30_000)
    d = sr.distribution(values)
    assert_digits(d.mean(25), sum(mp.mpf(repr(x)) for x in values.tolist()) / len(values), 25)
    assert_digits(d.cdf(0.3), np.mean(values <= 0.3), 12)
    assert_digits(d.quantile(0.5), np.sort(values)[14_999], 12)
    assert pickle.loads(pickle.dumps(d)) == d
    assert str(d).startswith("finite(30,000 values from -")


def test_long_samples_are_moved_but_not_mixed():
    values = np.random.default_rng(1).normal(size=30_000).round(9)
    moved = sr.distribution("affine", values, shift=1, scale=-2)
    assert sr.distance(moved, (1 - 2 * values).round(9), "wasserstein") == 0
    with pytest.raises(sr.ComputationError, match="one by one"):
        sr.distance(sr.distribution("mixture", [values, "normal"]), "normal")


def test_the_spec_of_a_sample_parses_back():
    d = sr.empirical(np.random.default_rng(2).normal(size=3000).round(2), np.arange(3000) / 10)
    assert sr.distance(str(d), d) == 0


@pytest.mark.parametrize("copies", [1, 600])
@pytest.mark.parametrize(
    "convert",
    [
        list,
        tuple,
        np.array,
        pd.Series,
        np.float32,
        lambda x: np.array(x)[:, None],
        lambda x: list(map(str, x)),
    ],
)
def test_every_kind_of_array(convert, copies):
    assert sr.distance(convert([0.1, 2.0] * copies), sr.empirical([Fraction(1, 10), Decimal(2)])) == 0


def test_a_spike_among_tiny_weights_is_not_lost():
    weights = np.full(5000, 1e-40)
    weights[[10, 3210]] = 1, 1e-6
    parts = [sr.empirical(np.arange(5000), weights), "finite([-1])"]
    tv = sr.distance(sr.distribution("mixture", parts), "finite([-1, 10, sqrt(2)], [1, 1, 1e-30])")
    assert_digits(tv, mp.mpf(1) / 2_000_002, 12)


def test_free_and_irrational_values():
    d = sr.distribution("finite([0, a], weights=[1, sqrt(2)])")
    assert d.free_parameters == ["a"]
    assert_digits(d.substitute(a="pi").mean(30), mp.pi * mp.sqrt(2) / (1 + mp.sqrt(2)), 30)


def test_bounds_apply_to_counts():
    found = sr.compare("finite([0, 1, 2, 3], weights=[8, 12, 6, 1])", "poisson(1)", "tv")
    twin = sr.compare("binomial(3, 1/3)", "poisson(1)", "tv")
    for method in ("score", "kernel"):
        ours, theirs = (
            [b.value for b in c.bounds if (b.method, b.target) == (method, "q")] for c in (found, twin)
        )
        assert_digits(ours[0], str(theirs[0]), 12)


@pytest.mark.parametrize(
    ("values", "weights", "message"),
    [
        ([], None, "must be a list"),
        (np.array([]), None, "must be a list"),
        (np.array([1, np.nan]), None, "item 1 is nan"),
        ([0.5] * 2000 + [np.inf], None, "item 2000 is inf"),
        ([1, None], None, "Expected a number"),
        ([1, None] * 600, None, "Expected a number"),
        (np.ones((3, 2)), None, "one column"),
        (np.ma.masked_invalid([1, np.nan]), None, "masked"),
        (range(10**7 + 1), None, "at most 10,000,000"),
        ([1, 2], [1], "2 values but 1 weights"),
        ([1, 2], [0, 0], "one weight must be positive"),
        ([1, 2], np.array([1, -1]), "item 1 is -1"),
    ],
    ids=lambda _: "",
)
def test_bad_data(values, weights, message):
    with pytest.raises(sr.InputError, match=message):
        sr.empirical(values, weights)
