import numpy as np
import pytest
from scipy import special

import steinreg as sr
from helpers import assert_digits, mp

COV = np.array([[2, 0.5], [0.5, 1]])
NORMAL = "multivariate_normal([1, 0], [[2, 0.5], [0.5, 1]])"


def field(x):
    return [x[0] * x[1], np.sin(x[0]) + x[1] ** 2]


def test_score_and_kernel():
    points = np.array([[0.5, 2.0], [3.0, 1.0]])
    normal, product = sr.stein(NORMAL), sr.stein("product([gamma(3), poisson(2)])")
    assert normal.score(points) == pytest.approx(np.linalg.solve(COV, ([1, 0] - points).T).T, rel=1e-12)
    assert (normal.kernel(points) == COV).all() and normal.kernel([0, 0]).shape == (2, 2)
    assert product.score(points) == pytest.approx(np.array([[3, -1 / 3], [-1 / 3, 0]]), abs=1e-12)
    assert product.kernel(points[0]) == pytest.approx(np.diag([0.5, 2]))


def test_operators_of_a_correlated_normal_by_hand():
    x, y, calculus = mp.mpf("0.3"), mp.mpf(2), sr.stein(NORMAL)
    f, jacobian = mp.matrix([x * y, mp.sin(x) + y * y]), [y, x, mp.cos(x), 2 * y]
    towards = mp.matrix([1 - x, -y])
    assert_digits(
        calculus.T(field)([0.3, 2], 25), 3 * y + mp.fdot(f, mp.matrix(COV.tolist()) ** -1 * towards), 25
    )
    assert_digits(
        calculus.standard(field)([0.3, 2], 25), mp.fdot(COV.flat, jacobian) + mp.fdot(f, towards), 25
    )


def test_the_operator_of_a_product_has_mean_zero():
    calculus = sr.stein("product([binomial(2, 0.5), normal(0, 2)])")
    nodes, weights = np.polynomial.hermite_e.hermegauss(4)
    points = np.array([[[k, 2 * node] for node in nodes] for k in range(3)])
    values = calculus.standard(lambda x: x * x[::-1] ** 2 + x**2)(points)
    assert abs(values).max() > 1 and np.array([1, 2, 1]) @ values @ weights == pytest.approx(0, abs=1e-8)


def test_a_field_that_runs_only_on_floats_has_no_derivative():
    with pytest.raises(sr.ComputationError, match="can only be run on floats"):
        sr.stein(NORMAL).T(lambda x: special.erf(x.astype(float)))([0.3, 0.5], 6)


def test_bad_points_and_fields():
    calculus = sr.stein(NORMAL)
    with pytest.raises(sr.InputError, match="2 coordinates"):
        calculus.score([1, 2, 3])
    with pytest.raises(sr.InputError, match="2 numbers"):
        calculus.T(lambda x: x[0])([1, 2])
