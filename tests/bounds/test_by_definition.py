"""The bounds against their definitions, written out plainly over SciPy's distributions."""

import numpy as np
import pytest
from scipy import integrate, optimize, stats

METRICS = ("tv", "kolmogorov", "wasserstein")


def lattice_bounds(p, q, x):
    """From the masses at x, which run over the support of p."""
    drift = abs(p @ x - q @ x)

    def tails(mass):
        above = np.append(np.cumsum(mass[::-1])[-2::-1], 0)
        moment = (x - mass @ x) * mass
        balance = np.where(x < mass @ x, -np.cumsum(moment), np.append(np.cumsum(moment[::-1])[-2::-1], 0))
        return np.cumsum(mass), above, balance

    (below, above, balance), steps = tails(p), np.diff(q / p)
    gap = abs(q * np.append(0, balance[:-1]) / p - (q > 0) * np.append(0, tails(q)[2][:-1]))
    left, right = (np.maximum(side * (x[:, None] - x), 0) @ p for side in (1, -1))
    kernels = balance[:-2] * balance[1:-1] / p[1:-1]
    cross = (below - p) * right, above * left
    slopes = {"tv": np.add(*cross), "kolmogorov": np.maximum(*cross), "wasserstein": 2 * left * right}
    found = {}
    for metric in METRICS:
        envelope = (balance if metric == "wasserstein" else below * above)[:-1]
        slope, value = slopes[metric][1:-1] / kernels, envelope / balance[:-1]
        found["score", metric] = envelope @ abs(steps)
        found["score-uniform", metric] = max(envelope / p[:-1]) * (p[:-1] @ abs(steps))
        found["kernel", metric] = gap[1:-1] @ slope + drift * (q @ np.append(value, value[-1]))
        found["kernel-uniform", metric] = gap.sum() * max(slope) + drift * max(value)
    root_energy = balance[:-1] @ np.diff(np.sqrt(q / p)) ** 2
    found["poincare", "hellinger"] = np.sqrt(1 - np.sqrt(1 - root_energy))
    found["poincare", "kl"] = np.log1p(balance[:-1] @ steps**2)
    return found


@pytest.mark.parametrize("setting", ["forward", "backward", "poisson"])
@pytest.mark.parametrize(
    ("target", "p", "other", "q"),
    [
        ("binomial(12, 0.4)", stats.binom(12, 0.4), "beta_binomial(12, 9, 12)", stats.betabinom(12, 9, 12)),
        (
            "binomial(12, 0.5)",
            stats.binom(12, 0.5),
            "hypergeometric(20, 11, 12)",
            stats.hypergeom(20, 11, 12),
        ),
    ],
)
def test_lattice_bounds_in_every_setting(bound, target, p, other, q, setting):
    x = np.arange(13)
    for (method, metric), want in lattice_bounds(p.pmf(x), q.pmf(x), x).items():
        got = bound(method, target, other, metric, setting=setting)
        assert float(got.value) == pytest.approx(want, rel=1e-10), got


@pytest.mark.parametrize("setting", ["forward", "backward"])
@pytest.mark.parametrize("values", [[2, 4, 6], [0, 1, 2, 4, 6, 8]])
def test_a_law_on_some_of_the_targets_points(bound, values, setting):
    x = np.arange(9)
    with np.errstate(invalid="ignore"):
        wanted = lattice_bounds(stats.binom(8, 0.5).pmf(x), np.isin(x, values) / len(values), x)
    for key in [("score", "tv"), ("score-uniform", "wasserstein"), ("poincare", "kl")]:
        got = bound(key[0], "binomial(8, 0.5)", f"finite(values={values})", key[1], setting=setting)
        assert float(got.value) == pytest.approx(wanted[key], rel=1e-10)


@pytest.mark.parametrize("setting", ["derivative", "gaussian"])
def test_continuous_bounds_in_every_setting(bound, setting):
    p, q = stats.beta(3, 4), stats.beta(4, 4.5)

    def mean_of(g, kink):
        return integrate.quad(lambda x: g(x) * q.pdf(x), 0, 1, points=[kink], epsabs=1e-13)[0]

    def largest(f):
        return -optimize.minimize_scalar(lambda x: -f(x), bounds=(0, 1), options={"xatol": 1e-8}).fun

    def score_gap(x):
        return 1 / x - 0.5 / (1 - x)

    def kernel(x):
        return x * (1 - x) / 7

    def wasserstein_slope(x):
        balance, distance = kernel(x) * p.pdf(x), x - 3 / 7
        return 2 * (balance + distance * p.cdf(x)) * (balance - distance * p.sf(x)) / (kernel(x) * balance)

    scores, drift = mean_of(lambda x: abs(score_gap(x)), 2 / 3), 4 / 8.5 - 3 / 7
    root_energy = mean_of(lambda x: kernel(x) * score_gap(x) ** 2 / 4, 0.5)
    energy = mean_of(lambda x: kernel(x) * score_gap(x) ** 2 * q.pdf(x) / p.pdf(x), 0.5)
    wanted = {
        ("score-uniform", "tv"): scores * largest(lambda x: p.cdf(x) * p.sf(x) / p.pdf(x)),
        ("score-uniform", "wasserstein"): scores / 28,
        ("kernel", "wasserstein"): drift
        + mean_of(lambda x: kernel(x) * 1.5 / 8.5 * wasserstein_slope(x), 0.5),
        ("poincare", "hellinger"): np.sqrt(1 - np.sqrt(1 - root_energy)),
        ("poincare", "kl"): np.log1p(energy),
    }
    for (method, metric), want in wanted.items():
        got = bound(method, "beta(3, 4)", "beta(4, 4.5)", metric, setting=setting)
        assert float(got.value) == pytest.approx(want, rel=1e-9), got


@pytest.mark.parametrize("method", ["score", "kernel"])
@pytest.mark.parametrize("step", [1, 0.25])
def test_a_lattice_against_a_density(bound, method, step):
    dense, x = stats.beta(3, 3, loc=-0.5, scale=9), np.arange(9)
    on_lattice = lattice_bounds(dense.cdf(x + 0.5) - dense.cdf(x - 0.5), stats.binom(8, 0.5).pmf(x), x)
    moved = sum(
        integrate.quad(lambda t, k=k: abs(t - k) * dense.pdf(t), k - 0.5, k + 0.5, points=[k])[0] for k in x
    )
    rounding = {"kolmogorov": dense.cdf(4.5) - dense.cdf(4), "wasserstein": moved}
    target = f"affine(beta(3, 3), shift=0.1 - {step}/2, scale=9*{step})"
    for metric, error in rounding.items():
        got = bound(f"{method}-rounded", target, f"affine(binomial(8, 0.5), shift=0.1, scale={step})", metric)
        unit = step if metric == "wasserstein" else 1
        assert float(got.value) == pytest.approx(unit * (error + on_lattice[method, metric]), rel=1e-10)
