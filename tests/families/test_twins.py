import pytest

import steinreg as sr
from twins import density_only, disagreements


@pytest.mark.parametrize(
    ("spec", "other", "digits"),
    [("binomial(10, 0.4)", "hypergeometric(50, 20, 10)", 30), ("gumbel(0.2, 0.9)", "gumbel", 12)],
)
def test_the_log_density_alone_gives_every_figure(spec, other, digits):
    assert disagreements(spec, other, digits) == {}


def test_a_power_tail_on_a_lattice_needs_no_closed_form():
    bundled, bare = (sr.compare(p, "zipf(2.5)").bounds for p in ("zipf(4.5)", density_only("zipf(4.5)")))
    assert [str(bound.value) for bound in bare] == [str(bound.value) for bound in bundled]
