"""One driver holds every family against SciPy, through the names that the family itself declares."""

import numpy as np
import pytest
from scipy import stats

import steinreg as sr

FAMILIES = {
    name: family
    for name, family in sr.default_registry().families.items()
    if family.__module__.startswith(("steinreg_continuous", "steinreg_discrete"))
}
SHAPES = {
    "bernoulli": [(0.3,)],
    "beta": [(2.3, 0.6)],
    "betabinom": [(12, 2.3, 0.6)],
    "betanbinom": [(5, 9.3, 1.4)],
    "betaprime": [(1.5, 6)],
    "binom": [(25, 0.4)],
    "boltzmann": [(0.3, 19)],
    "burr12": [(2.5, 4)],
    "chi": [(0.8,), (30,)],
    "chi2": [(5.5,)],
    "erlang": [(4,)],
    "f": [(7, 18)],
    "fisk": [(3.1,)],
    "gamma": [(1.9,)],
    "genextreme": [(-0.1,), (0,), (0.6,)],
    "gengamma": [(4.4, 3.1)],
    "gennorm": [(1.3,), (6,)],
    "genpareto": [(0.1,), (0,), (-0.5,), (-1,)],
    "geom": [(0.2,)],
    "gompertz": [(0.9,)],
    "hypergeom": [(30, 12, 21)],
    "invgamma": [(4.1,)],
    "invgauss": [(0.15,), (3,)],
    "invweibull": [(6.5,)],
    "johnsonsb": [(0.7, 1.8)],
    "loguniform": [(0.01, 1.25)],
    "lognorm": [(0.95,)],
    "logser": [(0.8,)],
    "lomax": [(3.9,)],
    "nakagami": [(4.9,)],
    "nbinom": [(5.5, 0.4)],
    "ncx2": [(3, 1.06)],
    "nhypergeom": [(20, 7, 3)],
    "pareto": [(3.6,)],
    "pearson3": [(0.7,), (-1.5,)],
    "planck": [(0.51,)],
    "poisson": [(6.2,)],
    "poisson_binom": [([0.1, 0.6, 0.7, 0.8, 0.35],)],
    "powerlaw": [(1.6,)],
    "rdist": [(3.6,)],
    "randint": [(7, 31)],
    "reciprocal": [(2, 5)],
    "skellam": [(15, 8)],
    "skewnorm": [(4,), (-0.7,)],
    "t": [(4.7,)],
    "triang": [(0.15,)],
    "truncexpon": [(4.7,)],
    "truncnorm": [(-1.1, 2.7), (0.5, np.inf)],
    "truncpareto": [(1.8, 5.3)],
    "vonmises": [(3.9,)],
    "vonmises_line": [(0.4,)],
    "weibull_max": [(2.9,)],
    "weibull_min": [(1.8,)],
    "yulesimon": [(4.2,)],
    "zipf": [(4.6,)],
    "zipfian": [(1.25, 10)],
}
# SciPy has no name for these, but builds them.
BUILT = {
    "half_student_t": (
        "half_student_t(df=4.5, scale=2)",
        lambda: abs(2 * stats.make_distribution(stats.t)(df=4.5)),
    ),
    "kumaraswamy": (
        "kumaraswamy(a=2.5, b=3)",
        lambda: stats.exp(stats.log(stats.make_distribution(stats.beta)(a=1, b=3)) / 2.5),
    ),
}
LEVELS = np.array([0.001, 0.03, 0.3, 0.55, 0.9, 0.999])
CASES = [
    pytest.param(name, shapes, id=f"{name}{shapes}")
    for family in FAMILIES.values()
    for name in family.scipy
    for shapes in SHAPES.get(name, [()])
]


def assert_matches(ours, x, log_density, cdf, sf):
    np.testing.assert_allclose(ours.log_density(x), log_density(x), rtol=1e-9, atol=1e-10)
    np.testing.assert_allclose(ours.cdf(x), cdf(x), rtol=1e-9)
    np.testing.assert_allclose(ours.sf(x), sf(x), rtol=1e-9, atol=1e-14)


def test_at_least_fifty_families_are_all_driven():
    assert len(FAMILIES) >= 50
    assert {name for name, family in FAMILIES.items() if not family.scipy} == BUILT.keys()


@pytest.mark.parametrize(("name", "shapes"), CASES)
def test_a_named_distribution(name, shapes):
    source = getattr(stats, name)
    on_lattice = isinstance(source, stats.rv_discrete)
    theirs = source(*shapes, loc=-2) if on_lattice else source(*shapes, loc=-0.7, scale=2.5)
    ours = sr.distribution(theirs)
    assert sr.distribution(str(ours)) == ours
    log_density = theirs.logpmf if on_lattice else theirs.logpdf
    assert_matches(ours, theirs.ppf(LEVELS), log_density, theirs.cdf, theirs.sf)
    if ours.law.has_moment(2):
        assert float(ours.mean()) == pytest.approx(theirs.mean(), rel=1e-7)
        assert float(ours.variance()) == pytest.approx(theirs.var(), rel=1e-7)
    else:
        assert not np.isfinite(theirs.var())


@pytest.mark.parametrize("name", BUILT)
def test_a_built_distribution(name):
    spec, build = BUILT[name]
    ours, theirs = sr.distribution(spec), build()
    assert_matches(ours, ours.quantile(LEVELS), theirs.logpdf, theirs.cdf, theirs.ccdf)
    assert float(ours.mean()) == pytest.approx(theirs.mean(), rel=1e-7)
    assert float(ours.variance()) == pytest.approx(theirs.variance(), rel=1e-7)
