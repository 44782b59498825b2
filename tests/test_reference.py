"""Against values that were computed twice, by other programs."""

import pytest

import steinreg as sr
from helpers import assert_digits, reference

DISTANCES = reference("distances")


@pytest.mark.parametrize("case", DISTANCES, ids=lambda case: f"{case['p'][:40]}|{case['q'][:40]}")
def test_distances_to_12_digits(case):
    for metric, want in case["values"].items():
        assert_digits(sr.distance(case["p"], case["q"], metric), want, 12)


@pytest.mark.parametrize("case", DISTANCES[::3], ids=lambda case: f"{case['p'][:40]}|{case['q'][:40]}")
def test_distances_to_30_digits(case):
    for metric, want in case["values"].items():
        assert_digits(sr.distance(case["p"], case["q"], metric, digits=30), want, 30)


@pytest.mark.parametrize("case", reference("bounds"), ids=lambda case: "|".join(list(case.values())[:4]))
def test_bounds(case):
    bounds = sr.compare(case["target"], case["other"], case["metric"]).bounds
    (value,) = [b.value for b in bounds if (b.method, b.target) == (case["method"], "p")]
    assert_digits(value, case["value"], 11)
    assert float(value) >= float(case["value"]) * (1 - 1e-15)
