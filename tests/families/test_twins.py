import pytest

from twins import disagreements


@pytest.mark.parametrize(
    ("spec", "other", "digits"),
    [("binomial(10, 0.4)", "hypergeometric(50, 20, 10)", 30), ("gumbel(0.2, 0.9)", "gumbel", 12)],
)
def test_the_log_density_alone_gives_every_figure(spec, other, digits):
    assert disagreements(spec, other, digits) == {}
