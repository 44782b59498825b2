import steinreg as sr
from helpers import assert_digits, mp


def test_a_quantile_of_a_density_below_the_first_atom():
    found = sr.distribution("mixture([normal, poisson(2)])").quantile(0.001)
    assert_digits(found, mp.sqrt(2) * mp.erfinv(mp.mpf("0.004") - 1), 12)


def test_a_quantile_on_a_lattice_with_an_irrational_step():
    assert_digits(sr.distribution("affine(poisson(3), scale=sqrt(2))").quantile(0.999), 10 * mp.sqrt(2), 12)
