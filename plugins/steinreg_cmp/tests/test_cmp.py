"""These run against the installed package."""

import pytest

import steinreg as sr


def test_conforms():
    sr.assert_conforms("cmp")


@pytest.mark.parametrize("metric", sr.METRICS)
def test_is_the_poisson_law_when_nu_is_one(metric):
    ours, bundled = (
        sr.distance(p, "binomial(20, 0.15)", metric, digits=30) for p in ("cmp(3, 1)", "poisson(3)")
    )
    assert ours == bundled
    assert sr.distance("cmp(3, 1)", "poisson(3)", metric) == 0
