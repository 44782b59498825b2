"""A family given by its log-density alone matches its bundled twin in every metric and bound."""

import attrs
import pytest

import steinreg as sr
from helpers import assert_digits


@attrs.frozen
class PlainStudent(sr.Family):
    name = "plain_student"

    def support(self):
        return sr.interval()

    def log_density(self, x, m):
        return m.log(8 / (3 * m.pi * m.sqrt(5))) - 3 * m.log1p(m.square(x) / 5)


@attrs.frozen
class PlainBinomial(sr.Family):
    name = "plain_binomial"

    def support(self):
        return sr.integers(0, 12)

    def log_density(self, x, m):
        return m.log_choose(12, x) + (12 - x) * m.log(3) - 12 * m.log(4)


@pytest.mark.parametrize(
    ("family", "twin", "other"),
    [(PlainStudent, "student_t(5)", "normal"), (PlainBinomial, "binomial(12, 1/4)", "poisson(3)")],
)
def test_twins(family, twin, other):
    registry = sr.Registry()
    registry.register(family)
    plain, bundled = (
        sr.compare_each(p, other, sr.METRICS, digits=30, registry=registry) for p in (family.name, twin)
    )
    for found, want in zip(plain, bundled, strict=True):
        assert_digits(found.distance, str(want.distance), 30)
        for ours, theirs in zip(found.bounds, want.bounds, strict=True):
            assert (ours.method, ours.reason) == (theirs.method, theirs.reason)
            assert_digits(ours.value or 0, str(theirs.value or 0), 30)
