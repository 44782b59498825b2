import json

import numpy as np
import pytest
from scipy import stats

import steinreg as sr
from helpers import assert_digits, mp, run
from steinreg.arithmetic.doubled import DOUBLED
from steinreg.multivariate.matrices import spectrum, whitening
from steinreg.numerics.accuracy import FLOATS, precise, working


def normal(mean, cov):
    return sr.distribution("multivariate_normal", mean=mean, cov=cov)


def values(result):
    return {(b.method, b.target): b.value for b in result.bounds if b.value is not None}


def assert_holds(result, true, slack=0):
    assert not [bound.reason for bound in result.bounds if "failed" in (bound.reason or "")]
    assert float(result.lower) - slack <= true <= float(result.upper) + slack


def random_normal(rng, size):
    factor = rng.integers(-9, 10, (size, size + 2))
    return rng.integers(-5, 6, size), factor @ factor.T


def trace(matrix):
    return mp.fsum(matrix[i, i] for i in range(matrix.rows))


@pytest.mark.parametrize("size, digits", [(2, 40), (5, 12), (17, 12), (17, 20)])
def test_two_normals_against_mpmath(size, digits):
    rng = np.random.default_rng(size)
    moments = random_normal(rng, size), random_normal(rng, size)
    (a, p), (b, q) = ((mp.matrix(mean.tolist()), mp.matrix(cov.tolist())) for mean, cov in moments)
    shift, middle, root = a - b, (p + q) / 2, mp.cholesky(p)
    kl = (trace(q**-1 * p) - size + (shift.T * q**-1 * shift)[0] + mp.log(mp.det(q) / mp.det(p))) / 2
    affinity = mp.sqrt(mp.sqrt(mp.det(p * q)) / mp.det(middle)) * mp.exp(
        -(shift.T * middle**-1 * shift)[0] / 8
    )
    cross = mp.fsum(map(mp.sqrt, mp.eigsy(root.T * q * root, eigvals_only=True)))
    laws = [normal(*pair) for pair in moments]
    assert_digits(sr.distance(*laws, "kl", digits=digits), kl, digits)
    assert_digits(sr.distance(*laws, "hellinger", digits=digits), mp.sqrt(1 - affinity), digits)
    (result,) = sr.compare_each(*laws, ["wasserstein"], digits=digits, methods={"quadratic"})
    assert_digits(result.upper, mp.sqrt(mp.norm(shift) ** 2 + trace(p + q) - 2 * cross), digits)


@pytest.mark.parametrize("m", [FLOATS, DOUBLED, precise(160)], ids=["floats", "pairs", "precise"])
def test_matrix_errors_are_honest(m):
    factor = np.random.default_rng(1).normal(size=(16, 3))
    matrix = factor @ factor.T + np.eye(16) / 1000
    matrix = (matrix + matrix.T) / 2
    exact = mp.matrix(matrix.tolist())
    with working():
        found, log_det = spectrum(m.array(matrix), m)[0], whitening(m.array(matrix), m)[1]
        ordered = sorted((found[i] for i in range(16)), key=m.fraction)
        wanted = [*mp.eigsy(exact, eigvals_only=True), mp.log(mp.det(exact))]
        for number, true in zip([*ordered, log_det], wanted, strict=True):
            value = m.fraction(number)
            assert abs(mp.mpf(value.numerator) / value.denominator - true) <= 2 ** m.log2_error(number)
            assert m.log2_error(number) < 36 - m.bits


def test_shifted_normals():
    p, q = normal([0, 0], [[2, 1], [1, 2]]), normal([3, 4], np.array([[2.0, 1], [1, 2]]))
    true = {"tv": 2 * mp.ncdf(mp.sqrt(mp.mpf(26) / 3) / 2) - 1, "wasserstein": 5, "kl": mp.mpf(13) / 3}
    for result in sr.compare_each(p, q, true, digits=20):
        assert_digits(result.distance, true[result.metric], 20)
        assert_holds(result, float(true[result.metric]))
    # The scores differ by Σ⁻¹(3, 4) = (2, 5)/3, and the largest variance is 3.
    assert_digits(values(sr.compare(p, q, "wasserstein"))["log-concave", "p"], mp.sqrt(29), 12)
    shifted = "product(normal(0, 2), n=10000)", "product(normal(0.01, 2), n=10000)"
    assert_digits(sr.distance(*shifted, "tv"), 2 * mp.ncdf(0.25) - 1, 12)
    assert sr.distance(*shifted, "wasserstein") == 1


@pytest.mark.parametrize("cov", [[[1, 0, 0], [0, 1, 0], [0, 0, 1]], [[2, 1, 0], [1, 2, 0], [0, 0, 3]]])
def test_scaled_normals(cov):
    """Doubling the vector is the best coupling, so the distance is the mean length of the smaller."""
    p, q = normal([0, 0, 0], cov), normal([0, 0, 0], 4 * np.array(cov))
    draws = np.random.default_rng(0).multivariate_normal([0, 0, 0], cov, 100_000)
    assert_holds(sr.compare(p, q, "wasserstein"), np.linalg.norm(draws, axis=1).mean())
    cut = 3 * np.log(4) * 4 / 3
    assert_holds(sr.compare(p, q, "tv"), stats.chi2(3).cdf(cut) - stats.chi2(3).cdf(cut / 4))
    gap = np.linalg.norm(1.5 * draws @ np.linalg.inv(cov), axis=1).mean() * np.linalg.eigvalsh(cov)[-1]
    assert float(values(sr.compare(p, q, "wasserstein"))["log-concave", "p"]) == pytest.approx(gap, rel=0.01)


def test_the_mean_length_of_a_normal_vector_to_many_digits():
    (result,) = sr.compare_each(
        "product(normal, n=3)",
        "product(normal(0, 2), n=3)",
        ["wasserstein"],
        digits=25,
        methods={"log-concave"},
    )
    assert_digits(values(result)["log-concave", "p"], 3 * mp.sqrt(2 / mp.pi), 25)


def test_products_against_enumeration():
    p = np.einsum("i,j,k->ijk", *(stats.binom(4, x).pmf(range(5)) for x in (0.3, 0.3, 0.6)))
    q = np.einsum("i,j,k->ijk", *(stats.binom(4, x).pmf(range(5)) for x in (0.4, 0.4, 0.5)))
    true = {
        "tv": abs(p - q).sum() / 2,
        "kolmogorov": abs((p - q).cumsum(0).cumsum(1).cumsum(2)).max(),
        "hellinger": np.sqrt(1 - np.sqrt(p * q).sum()),
        "kl": (p * np.log(p / q)).sum(),
    }
    first = "product([binomial(4, 0.3), binomial(4, 0.3), binomial(4, 0.6)])"
    second = "product([binomial(4, 0.4), binomial(4, 0.4), binomial(4, 0.5)])"
    for result in sr.compare_each(first, second, true):
        assert_holds(result, true[result.metric])
        exact = result.metric in ("hellinger", "kl")
        assert (
            float(result.distance) == pytest.approx(true[result.metric], rel=1e-11)
            if exact
            else result.reason
        )
    moved = sr.compare(first, second, "wasserstein")
    assert_digits(moved.lower, mp.sqrt(3) * mp.mpf("0.4"), 11)
    assert_digits(moved.upper, "1.2", 11)


def test_shifted_products_meet_the_lower_bound():
    result = sr.compare("product(normal, n=4)", "product(logistic(0.5), n=4)", "wasserstein")
    assert_holds(result, float(result.lower))
    # E(ρ_q − ρ_p)² = 1/3 − 2 + E X² for the logistic.
    assert_digits(
        values(result)["log-concave", "p"], 2 * mp.sqrt(mp.mpf(1) / 3 - 2 + mp.pi**2 / 3 + 0.25), 11
    )
    shifted = sr.compare("product(laplace, n=4)", "product(laplace(0.5), n=4)", "wasserstein")
    assert_digits(shifted.lower, 1, 11)


def test_a_million_coordinates():
    p, q = "product(poisson(1), n=10**6)", "product(poisson(1.001), n=10**6)"
    assert_digits(
        sr.distance(p, q, "hellinger"), mp.sqrt(-mp.expm1(-(10**6) * (mp.sqrt("1.001") - 1) ** 2 / 2)), 12
    )


def test_a_correlated_normal_against_a_product():
    cov = [[2, 0.8], [0.8, 1]]
    x = np.linspace(-30, 30, 601)
    log_p = stats.multivariate_normal([0.5, 0], cov).logpdf(np.stack(np.meshgrid(x, x, indexing="ij"), -1))
    log_q = stats.logistic.logpdf(x)[:, None] + stats.norm(1, 2).logpdf(x)
    p, q, laws = (
        np.exp(log_p) / 100,
        np.exp(log_q) / 100,
        (normal([0.5, 0], cov), "product([logistic, normal(1, 2)])"),
    )
    assert float(sr.distance(*laws, "kl")) == pytest.approx((p * (log_p - log_q)).sum(), rel=1e-9)
    assert float(sr.distance(*laws[::-1], "kl")) == pytest.approx((q * (log_q - log_p)).sum(), rel=1e-9)
    assert_holds(sr.compare(*laws, "tv"), abs(p - q).sum() / 2)
    assert_holds(sr.compare(*laws, "hellinger"), np.sqrt(1 - np.sqrt(p * q).sum()))
    # Any 1-Lipschitz function gives a lower bound.
    witness = abs(x[:, None] - x) / np.sqrt(2)
    assert abs((witness * (p - q)).sum()) <= sr.compare(*laws, "wasserstein").upper < 3


def test_what_one_coordinate_settles():
    assert sr.distance("product([normal, gamma(2)])", "product([normal, gamma(3)])") == sr.distance(
        "gamma(2)", "gamma(3)"
    )
    assert sr.distance("product([laplace, poisson(1)])", "product(normal, n=2)") == 1
    assert sr.distance("product([laplace, cauchy])", "product(normal, n=2)", "wasserstein") == float("inf")
    assert sr.distance("product(normal, n=2)", "product(uniform, n=2)", "kl") == float("inf")
    assert sr.distance(normal([1, 0], [[4, 0], [0, 1]]), "product([normal(1, 2), normal])") == 0
    assert sr.distance(normal([1], [[4]]), "laplace") == sr.distance("normal(1, 2)", "laplace")


def test_nearly_equal_and_badly_scaled_normals():
    cov = [["1e-20", "0.5"], ["0.5", "1e20"]]
    p, q = normal([0, 0], cov), normal([0, 0], [["1e-20", "0.5 + 1e-30"], ["0.5 + 1e-30", "1e20"]])
    # The Fisher information of a correlation ρ is (1 + ρ²)/(1 − ρ²)².
    assert_digits(sr.distance(p, q, "kl"), mp.mpf("1e-60") * 10 / 9, 12)


@pytest.mark.parametrize(
    "p, message",
    [
        ("product(normal, n=3)", "dimensions differ.*has 3, but .* has 2"),
        ("normal", "dimensions differ"),
        ("multivariate_normal([0, 0, 0], [[1, 0], [0, 1]])", "2 × 2, but mean has 3"),
        ("multivariate_normal([0, 0], [[1, 0], [0]])", "square"),
        ("multivariate_normal([0, 0], [1, 1])", "cov must be a list"),
        ("multivariate_normal([0, 0], [[1, 0.5], [0.4, 1]])", "not symmetric"),
        ("multivariate_normal([0, 0], [[1, 2], [2, 1]])", "not positive definite"),
        ("multivariate_normal([0, 0], [[1, 1], [1, 1]])", "not positive definite: it is singular"),
        ("multivariate_normal([0, 0], [[2, sqrt(2)], [sqrt(2), 1]])", "singular"),
        ("multivariate_normal([0, 0], [[1, 0], [0, -1]])", r"not positive definite: cov\[1\]\[1\]"),
        ("multivariate_normal([0, t], [[1, 0], [0, 1]])", "free parameter"),
        ("product([product(normal, n=2)])", "law on the line"),
        ("product(normal, n=10**9)", "at most"),
    ],
)
def test_bad_vectors(p, message):
    with pytest.raises(sr.InputError, match=message):
        sr.distance(p, "product(normal, n=2)")


def test_command_line():
    output = run(
        "compare", "multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]])", "product(normal, n=2)", "--json"
    )
    results = {result["metric"]: result for result in json.loads(output.output)["results"]}
    assert_digits(results["kl"]["distance"], -mp.log("0.8"), 12)
    assert (
        results["tv"]["distance"] is None
        and 0 < float(results["tv"]["lower"]) < float(results["tv"]["upper"]) < 1
    )
